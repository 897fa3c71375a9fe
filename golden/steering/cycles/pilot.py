"""The pilot, one clock cycle at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.jit import inline
from aplysia.golden.lilarti.cycles.chip import bit_field
from aplysia.golden.lilarti.registers import ANSWER, OUTPUT_BITS, Region, offsets
from aplysia.golden.steering import pupil
from aplysia.golden.steering.params import MOVES, PATTERNS, WORLD
from aplysia.golden.steering.registers import NEURON_BITS, POSES, SCRIPT, Line, Register
from aplysia.golden.temperon.cycles import turtle as turtle_cycles
from aplysia.golden.temperon.formats import STOP

REGISTERS = np.dtype(
    [(name, np.int64) for name in ("steps", "line", "asked", "move", "best", "first_output", "passes")]
)
_SCRIPT, _POSES, _PASS_BITS = np.array(SCRIPT), np.array(POSES), ANSWER["passes"]
_OUTPUT_AT = offsets(Region.NEURON)["output"]


class Pilot(NamedTuple):
    """Everything that the pilot's hardware holds."""

    registers: NDArray[Any]
    teacher: NDArray[np.int64]
    turtles: turtle_cycles.Turtles


def new_pilot() -> Pilot:
    """A pilot that has yet to be reset."""
    turtles = turtle_cycles.new_turtles(WORLD, apart=False)
    return Pilot(np.zeros(1, REGISTERS), np.full(PATTERNS, STOP), turtles)


@inline
def reset(pilot: Pilot) -> None:
    """Reset the pilot, but keep the teacher's table."""
    r = pilot.registers[0]
    r["steps"] = r["line"] = r["asked"] = r["move"] = r["best"] = r["first_output"] = r["passes"] = 0
    turtle_cycles.reset(pilot.turtles)


@inline
def next_request(pilot: Pilot) -> tuple[int, int, int]:
    """Take the line's request: whether it writes, its address and its data."""
    r, sensed = pilot.registers[0], int(pilot.turtles.registers[0]["senses"])
    line, address, data = int(r["line"]), int(_SCRIPT[r["line"]]), 0
    if line == Line.SENSES:
        data = sensed // PATTERNS
    elif line == Line.STEP:
        data = 1
    elif line == Line.SENSORS:
        data = pupil.sensors(sensed % PATTERNS, int(pilot.teacher[sensed % PATTERNS]))
    elif Line.OUTPUTS.value <= line < Line.RECORD.value:
        address += r["first_output"]
    write = int(line < Line.TEACH.value)
    r["line"], r["asked"] = line + write, 1 - write
    return write, address, data


@inline
def hear(pilot: Pilot, word: int) -> None:
    """Take the answer to a read. The last one of a step moves both turtles."""
    r = pilot.registers[0]
    line = int(r["line"])
    r["line"], r["asked"] = (line + 1) % len(_SCRIPT), 0
    if line == Line.TEACH:
        r["passes"] = bit_field(r["passes"] + bit_field(word, 0, _PASS_BITS), 0, WORD_BITS)
        r["move"], r["best"] = STOP, 0
    elif line < Line.RECORD.value:
        rival, output = MOVES[line - Line.OUTPUTS.value], bit_field(word, _OUTPUT_AT, OUTPUT_BITS)
        r["move"], r["best"] = pupil.contest(int(r["move"]), int(r["best"]), rival, output)
    elif line == Line.MOTORS:
        r["steps"] -= 1
        pilot.turtles.actions[0], pilot.turtles.actions[1] = r["move"], bit_field(word, 0, 2)
        turtle_cycles.start_moving(pilot.turtles)


@inline
def write(pilot: Pilot, index: int, data: int) -> None:
    """Set one of the pilot's registers."""
    if index == Register.RUN:
        pilot.registers[0]["steps"] = data
    elif index == Register.FIRST_OUTPUT:
        pilot.registers[0]["first_output"] = bit_field(data, 0, NEURON_BITS)
    elif index == Register.PASSES:
        pilot.registers[0]["passes"] = data
    elif 0 <= index - Register.TEACHER.value < PATTERNS:
        pilot.teacher[index - Register.TEACHER.value] = bit_field(data, 0, 2)
    else:
        turtle_cycles.place(pilot.turtles, index, data)


@inline
def read(pilot: Pilot, index: int) -> int:
    """One of the pilot's registers, or 0."""
    for number in range(len(_POSES)):
        if index == _POSES[number]:
            return bit_field(int(pilot.turtles.pose[number]), 0, WORD_BITS)
    if index == Register.SENSES:
        return int(pilot.turtles.registers[0]["senses"])
    return int(pilot.registers[0]["passes"]) if index == Register.PASSES else 0
