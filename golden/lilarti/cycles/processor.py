"""The dither processor behind its register bus, one clock cycle at a time."""

import enum
from typing import Any

import numpy as np

from aplysia.golden.bus import WORD_BITS, Requests
from aplysia.golden.host import PORTS, Host, Trace, columns, drive, observe
from aplysia.golden.jit import inline, jit
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.compiled import rule
from aplysia.golden.lilarti.cycles.chip import (
    PROBES,
    Chip,
    Records,
    Seen,
    bit_field,
    new_chip,
    wrapped,
    write_entry,
)
from aplysia.golden.lilarti.cycles.steps import Step, carry_out
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, DEPTH, PEEK, REPEAT_BITS, START, Op
from aplysia.golden.lilarti.registers import (
    CATALYST_BITS,
    INDEX_BITS,
    INVERSE_BITS,
    OUTPUT_BITS,
    ROW_BITS,
    STRUCTURE,
    WEIGHT_BITS,
    Region,
    offsets,
)

_HALF, _USUAL = WORD_BITS // 2, offsets(Region.SUCCESS)["usual"]


class _State(enum.IntEnum):
    EMPTYING = 0
    READY = 1
    TEACHING = 2
    LOOKING = 3
    OFFERING = 4


class DitherCycles:
    """The `CycleModel` of an `hdl.lilarti.processor.DitherProcessor` with the same arguments.

    The model of a larger design calls `begin`, then `tick` and `sense` from its own loop, and then `end`.
    """

    def __init__(
        self,
        params: LilartiParams,
        loaded: Requests | None = None,
        sense_width: int = 0,
        sealed: bool = False,
    ) -> None:
        self._lanes, self.chip = params.lanes, new_chip(params, sense_width)
        self.chip.registers["wait"] = DEPTH
        self._ahead = self._blank(0)
        if loaded is not None:
            _load(self.chip, loaded)
        self.chip.registers["sealed"] = sealed * sum(1 << region for region in STRUCTURE)

    def run(self, host: Host, cycles: int) -> Trace:
        """Run until `host` has finished, or for `cycles` cycles."""
        ports, seen = np.zeros(cycles, PORTS), self.begin(cycles)
        done = _run(self.chip, host, ports, seen)
        return columns(ports[:done]) | self.end(seen, done)

    def begin(self, cycles: int) -> Seen:
        """Rows for the probes of at most that many cycles."""
        seen = self._blank(cycles)
        seen.probes[:DEPTH], seen.weight[:DEPTH], seen.catalyst[:DEPTH] = self._ahead
        return seen

    def end(self, seen: Seen, done: int) -> Trace:
        """The probes of the cycles that were done. What their steps will still do is kept for `begin`."""
        self._ahead = Seen._make(rows[done : done + DEPTH] for rows in seen)
        return columns(seen.probes[:done]) | {"weight": seen.weight[:done], "catalyst": seen.catalyst[:done]}

    def place(self, trace: Trace, cycle: int) -> str:
        """The line of the program that the sequencer was on."""
        if not trace["teaching"][cycle]:
            return "between examples"
        passes = trace["passes"][cycle]
        return f"{f'pass {passes}' if passes else 'presentation'}, line {trace['line'][cycle]}"

    def _blank(self, cycles: int) -> Seen:
        shape = cycles + DEPTH, self._lanes
        return Seen(np.zeros(cycles + DEPTH, PROBES), np.zeros(shape, np.int16), np.zeros(shape, np.uint8))


@jit
def _run(chip: Chip, host: Host, ports: Records, seen: Seen) -> int:
    for now in range(len(ports)):
        drive(host, ports[now])
        tick(chip, ports[now], seen, now)
        if observe(host, ports[now]):
            return now + 1
    return len(ports)


@inline
def is_ready(chip: Chip) -> bool:
    """What the next `tick` will give for `i_ready`."""
    return bool(chip.registers[0]["state"] == _State.READY)


@inline
def is_offering(chip: Chip) -> bool:
    """What the next `tick` will give for `o_valid`."""
    return bool(chip.registers[0]["state"] == _State.OFFERING)


@inline
def tick(chip: Chip, ports: Any, seen: Seen, now: int) -> None:
    """One cycle. `ports` is a record of `PORTS` that has the inputs, and gets the outputs."""
    r = chip.registers[0]
    if r["state"] == _State.TEACHING:
        r["cycles"] += 1
        _sequence(chip, seen, now)
    elif r["state"] == _State.READY:
        ports["i_ready"], r["address"], r["data"] = 1, ports["i_address"], ports["i_data"]
        if ports["i_valid"] and ports["i_write"]:
            _write(chip, r["address"], r["data"])
        elif ports["i_valid"]:
            _read(chip, r["address"] >> INDEX_BITS, bit_field(r["address"], 0, INDEX_BITS))
    elif r["state"] == _State.OFFERING:
        ports["o_valid"], ports["o_data"] = 1, r["word"]
        if ports["o_ready"]:
            r["state"] = _State.READY.value
            r["cycles"] += r["reading"] == Region.TEACH
    else:
        r["wait"] -= 1
        if not r["wait"]:
            r["state"] = _State.READY.value if r["state"] == _State.EMPTYING else _State.OFFERING.value
    if ports["rst"]:
        r["state"], r["wait"], r["cycles"] = _State.EMPTYING.value, DEPTH, 0


@jit
def sense(chip: Chip, word: int, outputs: Ints) -> None:
    """A write to the `sense` port. Call it before that cycle's `tick`."""
    first = word * chip.registers[0]["sense_width"]
    block = wrapped(chip.activity, first // BLOCK)
    if not first % BLOCK:
        chip.activity[block] = 0
    for place in range(len(outputs)):
        chip.examples[wrapped(chip.examples, first + place)] = outputs[place]
        chip.activity[block] |= int(outputs[place] != 0) << first % BLOCK + place


# The port


@inline
def _lane(chip: Chip, index: int) -> int:
    return int(index >> ROW_BITS & chip.registers[0]["lane_mask"])


@jit
def _load(chip: Chip, requests: Requests) -> None:
    r = chip.registers[0]
    for request in requests:
        r["address"], r["data"] = request["address"], request["data"]
        if request["write"]:
            _write(chip, r["address"], r["data"])


@jit
def _write(chip: Chip, address: int, word: int) -> None:
    region, index = address >> INDEX_BITS, bit_field(address, 0, INDEX_BITS)
    if chip.registers[0]["sealed"] >> region & 1:
        return
    if region == Region.CONNECTION:
        row, lane = wrapped(chip.weight, index), _lane(chip, index)
        if lane < len(chip.running_total):
            chip.weight[row, lane] = bit_field(word, 0, WEIGHT_BITS, 1)
            chip.catalyst[row, lane] = bit_field(word, WEIGHT_BITS, CATALYST_BITS) & -f.CATALYST_GRAIN
    elif region == Region.EXAMPLES:
        chip.examples[wrapped(chip.examples, index)] = bit_field(word, 0, OUTPUT_BITS)
    elif region == Region.ACTIVITY:
        chip.activity[wrapped(chip.activity, index)] = bit_field(word, 0, BLOCK)
    elif region == Region.SIGMOIDS:
        chip.sigmoids[wrapped(chip.sigmoids, index)] = bit_field(word, 0, OUTPUT_BITS)
    elif region == Region.INVERSES:
        chip.inverses[wrapped(chip.inverses, index)] = bit_field(word, 0, INVERSE_BITS, 1)
    else:
        setting = region == Region.EFFORT or region == Region.LOOP or region == Region.SUCCESS
        write_entry(chip, region, 0 if setting else index, word)


@inline
def _read(chip: Chip, region: int, index: int) -> None:
    r = chip.registers[0]
    r["reading"], r["word"], r["state"], r["wait"] = region, 0, _State.LOOKING.value, PEEK
    if region == Region.TEACH:
        _start(chip, index)
    elif region == Region.CYCLES:
        r["word"] = bit_field(r["cycles"], 0, WORD_BITS)
    elif region == Region.CONNECTION and _lane(chip, index) < len(chip.running_total):
        row, lane = wrapped(chip.weight, index), _lane(chip, index)
        r["word"] = (
            bit_field(int(chip.weight[row, lane]), 0, WEIGHT_BITS) | int(chip.catalyst[row, lane]) << _HALF
        )
    elif region == Region.NEURON:
        r["word"] = chip.neurons[wrapped(chip.neurons, index)]["output"] << _HALF
    elif region == Region.SUCCESS:
        r["word"] = chip.entries[0]["recent"] | chip.entries[0]["usual"] << _USUAL


# The sequencer


@jit
def _start(chip: Chip, block: int) -> None:
    """Nothing is left of any work that a reset has cut short."""
    r = chip.registers[0]
    r["state"], r["wait"], r["cycles"] = _State.TEACHING.value, START - 1, r["cycles"] + 1
    r["example"], r["passes"], r["missed"], r["wrong"], r["taught"] = block * BLOCK, 0, 0, 0, 0
    r["demanded"] = r["aiming"] = r["judging"] = r["times"] = 0
    r["neuron"] = r["row"] = r["slot"] = r["into"] = 0
    for lane in range(len(chip.running_total)):
        chip.running_total[lane] = chip.running_activity[lane] = 0
    _take_line(chip, 0)


@inline
def _sequence(chip: Chip, seen: Seen, now: int) -> None:
    """One cycle of a line: a step for its lowest bit, or a cycle of its pause."""
    r = chip.registers[0]
    line, where = chip.entries[r["line"]], seen.probes[now]
    where["teaching"], where["line"], where["passes"] = 1, r["line"], r["passes"]
    if r["wait"]:
        r["wait"] -= 1
        return
    rest = r["mask"] & r["mask"] - 1
    if r["picking"] and line["op"] == Op.DECIDE:
        where["verdict"] = 1 | r["missed"] << 1 | r["wrong"] << 2 | r["taught"] << 3
        _decide(chip)
    elif r["picking"] and line["op"] != Op.REPEAT:
        carry_out(chip, _step(chip, line, rest == 0), seen, now)
    r["mask"], r["picking"] = rest, rest != 0
    if not rest and r["pause"]:
        r["pause"] -= 1
    elif not rest:
        _take_line(chip, _next_line(chip))


@inline
def _next_line(chip: Chip) -> int:
    r, settings = chip.registers[0], chip.entries[0]
    if r["line"] == r["end"] and r["times"]:
        r["times"] -= 1
        repeat, again = chip.entries[r["repeat"]], r["times"] != 0
        r["neuron"], r["row"] = (r["neuron"] + repeat["neuron"]) * again, (r["row"] + repeat["row"]) * again
        r["slot"], r["into"] = (r["slot"] + repeat["slot"]) * again, (r["into"] + repeat["into"]) * again
        if again:
            return int(r["repeat"] + 1)
    return int(settings["first"] if r["line"] == settings["last"] else wrapped(chip.entries, r["line"] + 1))


@inline
def _take_line(chip: Chip, number: int) -> None:
    r, line = chip.registers[0], chip.entries[number]
    r["line"], r["mask"], r["pause"], r["picking"] = number, line["mask"], line["pause"], 1
    if line["op"] == Op.REPEAT:
        r["repeat"], r["end"] = number, number + 1 + bit_field(line["mask"], 0, REPEAT_BITS)
        r["times"], r["mask"] = 1 + bit_field(line["mask"], REPEAT_BITS, REPEAT_BITS), 0
    elif line["example"]:
        block = (r["example"] + line["neuron"]) // BLOCK & -(r["mask_bits"] // BLOCK)
        low, high = (
            chip.activity[wrapped(chip.activity, block)],
            chip.activity[wrapped(chip.activity, block + 1)],
        )
        r["mask"] &= low | high << BLOCK
    elif line["skips"] and not r["slim"]:
        inputs, first = (
            chip.inputs[wrapped(chip.inputs, line["slot"] + r["slot"])],
            line["bank"] * r["mask_bits"],
        )
        awake = 0
        for lane in range(first, min(first + r["mask_bits"], len(inputs))):
            awake |= int(inputs[lane] >= 0) << lane - first
        r["mask"] &= awake


@inline
def _ones(mask: int) -> int:
    count = 0
    while mask:
        mask, count = mask & mask - 1, count + 1
    return count


@inline
def _step(chip: Chip, line: Any, last: bool) -> Step:
    """The step for the lowest bit left in a line."""
    r = chip.registers[0]
    below = (r["mask"] & -r["mask"]) - 1 if r["mask"] else 0
    bit = _ones(below)
    return Step(
        op=line["op"],
        neuron=(line["neuron"] + (r["example"] if line["example"] else r["neuron"]) + bit) & r["neuron_mask"],
        row=wrapped(chip.weight, line["row"] + r["row"] + _ones(line["mask"] & below)),
        lane=(line["bank"] * r["mask_bits"] + bit) & r["lane_mask"],
        slot=wrapped(chip.inputs, line["slot"] + r["slot"]),
        into=wrapped(chip.inputs, line["into"] + r["into"]),
        constants=line["constants"],
        named=int(r["mask"] != 0),
        example=line["example"],
        closes=line["closes"] & (last or line["op"] == Op.DITHER),
        keeps=line["keeps"],
        note=line["note"],
    )


@inline
def _decide(chip: Chip) -> None:
    """There is no learning switch: a pass follows whenever an output misses its I0."""
    r, settings = chip.registers[0], chip.entries[0]
    if not r["passes"] and settings["attempts"] and r["taught"]:
        right = not (r["missed"] and r["wrong"])
        settings["recent"] = rule.remembered(settings["recent"], right, f.RECENT_SPAN)
        settings["usual"] = rule.remembered(settings["usual"], right, f.USUAL_SPAN)
    learned = not r["missed"] or (settings["recognize"] != 0 and not r["wrong"])
    if learned or r["passes"] == settings["attempts"]:
        r["state"], r["word"] = _State.OFFERING.value, r["passes"] | (r["missed"] | r["wrong"] << 1) << _HALF
    else:
        r["passes"] += 1
    r["missed"] = r["wrong"] = r["taught"] = 0
