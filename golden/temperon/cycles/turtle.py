"""The turtles, one clock cycle at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import inline
from aplysia.golden.temperon.cycles.network import signed
from aplysia.golden.temperon.formats import HEADING_BITS, POSITION_BITS, REWARD_BITS, STOP, WORLD_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import TURTLE_STRIDE, Register
from aplysia.golden.temperon.timing import POSE_LATENCY, REWARD_LATENCY, TURTLE_LATENCY
from aplysia.golden.temperon.world import World, distance, move, reward_for, senses_of

PROBES = [("senses_valid", np.uint8), ("senses", np.int64)]
_REGISTERS = ("latency", "reward_at", "since", "senses", "reward", "moving")


class Turtles(NamedTuple):
    """Everything that the world's hardware holds."""

    world: World
    first_xs: NDArray[np.int32]
    pose: NDArray[np.int32]
    dots: NDArray[np.int64]
    actions: NDArray[np.int64]
    registers: NDArray[Any]
    """`since` counts the cycles since the last move. `reward_at` is 0, or any reward's place in `senses`."""


def new_turtles(params: TemperonParams, apart: bool = True) -> Turtles:
    """Turtles that have yet to be reset. Unless they start `apart`, a reset puts them all at the origin."""
    count = params.turtles
    registers = np.zeros(1, [(name, np.int64) for name in _REGISTERS])
    registers["latency"] = REWARD_LATENCY if params.reward else TURTLE_LATENCY
    registers["reward_at"] = params.senses * params.reward
    return Turtles(
        World.of(params),
        np.array(params.first_xs, np.int32) * apart,
        np.zeros(3 * count, np.int32),
        np.zeros((count, 2), np.int64),
        np.zeros(count, np.int64),
        registers,
    )


@inline
def reset(turtles: Turtles) -> None:
    """The turtles in the cycle after a reset."""
    turtles.pose[:], turtles.dots[:], turtles.actions[:] = 0, WORLD_ONE // 2, STOP
    for turtle, x in enumerate(turtles.first_xs):
        turtles.pose[3 * turtle] = x
    r = turtles.registers[0]
    r["since"], r["reward"], r["moving"] = 1, 0, 0


@inline
def is_ready(turtles: Turtles) -> bool:
    """Whether the senses are valid."""
    return bool(turtles.registers[0]["since"] >= turtles.registers[0]["latency"])


@inline
def start_moving(turtles: Turtles) -> None:
    """Start on the moves in `actions`."""
    turtles.registers[0]["since"], turtles.registers[0]["moving"] = 0, 1


@inline
def place(turtles: Turtles, address: int, word: int) -> None:
    """Set the coordinate at this address, if there is one, and start to sense again."""
    turtle, coordinate = divmod(address - Register.X.value, TURTLE_STRIDE)
    r = turtles.registers[0]
    if not 0 <= turtle < len(turtles.actions) or coordinate > 4 + (r["reward_at"] > 0):
        return
    value = word % (1 << HEADING_BITS) if coordinate == 2 else signed(word, POSITION_BITS)
    if coordinate < 3:
        turtles.pose[3 * turtle + coordinate] = value
    elif coordinate < 5:
        turtles.dots[turtle, coordinate - 3] = value
    else:
        r["reward"] = value
    turtles.actions[:] = STOP
    r["since"] = r["moving"] = 0


@inline
def probe(turtles: Turtles, probes: Any, pose: NDArray[np.int32]) -> None:
    """Fill in what the checker sees of this cycle."""
    for number in range(len(pose)):
        pose[number] = turtles.pose[number]
    if is_ready(turtles):
        probes["senses_valid"], probes["senses"] = 1, turtles.registers[0]["senses"]


@inline
def end_cycle(turtles: Turtles) -> None:
    """The clock edge."""
    r, pose, dots = turtles.registers[0], turtles.pose, turtles.dots
    r["since"] += 1
    if r["since"] == POSE_LATENCY:
        before = _distance(turtles)
        for turtle in range(len(dots)):
            x, y, heading = 3 * turtle, 3 * turtle + 1, 3 * turtle + 2
            action = int(turtles.actions[turtle])
            pose[x], pose[y], pose[heading] = move(int(pose[x]), int(pose[y]), int(pose[heading]), action)
        r["senses"] = 0
        for turtle in range(len(dots)):
            r["senses"] |= senses_of(turtles.world, pose, turtle, int(dots[turtle, 0]), int(dots[turtle, 1]))
        if r["moving"]:
            r["reward"] = reward_for(before, _distance(turtles))
        if r["reward_at"] and turtles.world.has_dot:
            r["senses"] |= r["reward"] % 2**REWARD_BITS << r["reward_at"]


@inline
def _distance(turtles: Turtles) -> int:
    return distance(int(turtles.dots[0, 0] - turtles.pose[0]), int(turtles.dots[0, 1] - turtles.pose[1]))
