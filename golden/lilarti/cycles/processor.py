"""The dither processor behind its register bus, one clock cycle at a time."""

import enum
from typing import Any

import numpy as np

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.host import PORTS, Host, Trace, columns, drive, observe
from aplysia.golden.jit import inline, jit
from aplysia.golden.lilarti.cycles.chip import (
    PROBES,
    Chip,
    Records,
    Seen,
    bit_field,
    new_chip,
    wrapped,
    write_record,
)
from aplysia.golden.lilarti.cycles.steps import Step, carry_out
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, DEPTH, START, Op, Stage
from aplysia.golden.lilarti.registers import (
    CATALYST_BITS,
    INDEX_BITS,
    INPUT_BITS,
    INVERSE_BITS,
    OUTPUT_BITS,
    ROW_BITS,
    WEIGHT_BITS,
    Region,
)

_HALF = WORD_BITS // 2


class _State(enum.IntEnum):
    EMPTYING = 0
    READY = 1
    TEACHING = 2
    LOOKING = 3
    OFFERING = 4


class DitherCycles:
    """The `CycleModel` of `hdl.lilarti.processor.DitherProcessor`."""

    def __init__(self, params: LilartiParams) -> None:
        self._lanes, self.chip = params.lanes, new_chip(params)
        self.chip.registers["wait"] = DEPTH
        self._ahead = self.blank(0)

    def run(self, host: Host, cycles: int) -> Trace:
        """Run until `host` has finished, or for `cycles` cycles."""
        ports, seen = np.zeros(cycles, PORTS), self.blank(cycles)
        for rows, ahead in zip(seen, self._ahead, strict=True):
            rows[:DEPTH] = ahead
        done = run_cycles(self.chip, host, ports, seen)
        self._ahead = Seen._make(rows[done : done + DEPTH] for rows in seen)
        trace = {**columns(ports), **columns(seen.probes), "weight": seen.weight, "catalyst": seen.catalyst}
        return {name: values[:done] for name, values in trace.items()}

    def place(self, trace: Trace, cycle: int) -> str:
        """The line of the program that the sequencer was on."""
        if not trace["teaching"][cycle]:
            return "between examples"
        passes = trace["passes"][cycle]
        return f"{f'pass {passes}' if passes else 'presentation'}, line {trace['line'][cycle]}"

    def blank(self, cycles: int) -> Seen:
        """Rows for that many cycles, and for what their steps will still do after them."""
        shape = cycles + DEPTH, self._lanes
        return Seen(np.zeros(cycles + DEPTH, PROBES), np.zeros(shape, np.int16), np.zeros(shape, np.uint16))


@jit
def run_cycles(chip: Chip, host: Host, ports: Records, seen: Seen) -> int:
    """Fill in a row of `ports` for each cycle, until the host has finished. Returns the cycles."""
    r = chip.registers[0]
    for now in range(len(ports)):
        drive(host, ports[now])
        _tick(chip, ports[now], seen, now)
        if ports[now]["rst"]:
            r["state"], r["wait"], r["cycles"] = _State.EMPTYING.value, DEPTH, 0
        if observe(host, ports[now]):
            return now + 1
    return len(ports)


@inline
def _tick(chip: Chip, ports: Any, seen: Seen, now: int) -> None:
    r = chip.registers[0]
    if r["state"] == _State.TEACHING:
        r["cycles"] += 1
        _sequence(chip, seen, now)
    elif r["state"] == _State.READY:
        ports["i_ready"] = 1
        r["address"], r["data"] = ports["i_address"], ports["i_data"]
        region, index = r["address"] >> INDEX_BITS, bit_field(r["address"], 0, INDEX_BITS)
        if ports["i_valid"] and ports["i_write"]:
            _write(chip, region, index, r["data"], seen, now)
        elif ports["i_valid"]:
            _read(chip, region, index, seen, now)
    elif r["state"] == _State.OFFERING:
        ports["o_valid"], ports["o_data"] = 1, r["word"]
        if ports["o_ready"]:
            r["state"] = _State.READY.value
            r["cycles"] += r["reading"] == Region.TEACH
    else:
        r["wait"] -= 1
        if not r["wait"]:
            r["state"] = _State.READY.value if r["state"] == _State.EMPTYING else _State.OFFERING.value


# The port


@inline
def _write(chip: Chip, region: int, index: int, word: int, seen: Seen, now: int) -> None:
    r = chip.registers[0]
    if region == Region.CONNECTION:
        row, lane = _ask_lane(chip, Op.LOAD.value, index, seen, now)
        seen.probes[now + Stage.STEP.value]["source_connection"] = bit_field(
            word, 0, WEIGHT_BITS + CATALYST_BITS
        )
        if lane < len(chip.running_total):
            chip.weight[row, lane] = bit_field(word, 0, WEIGHT_BITS, 1)
            chip.catalyst[row, lane] = bit_field(word, WEIGHT_BITS, CATALYST_BITS)
    elif region == Region.EFFORT:
        r["attempts"], r["recognize"] = bit_field(word, 0, _HALF), bit_field(word, _HALF, 1)
    elif region == Region.LOOP:
        r["first"], r["last"] = wrapped(chip.lines.records, word), wrapped(chip.lines.records, word >> _HALF)
    elif region == Region.EXAMPLES:
        chip.examples[wrapped(chip.examples, index)] = bit_field(word, 0, OUTPUT_BITS)
    elif region == Region.ACTIVITY:
        chip.active_sensors[wrapped(chip.active_sensors, index)] = bit_field(word, 0, BLOCK)
    elif region == Region.SIGMOIDS:
        chip.sigmoids[wrapped(chip.sigmoids, index)] = bit_field(word, 0, OUTPUT_BITS)
    elif region == Region.INVERSES:
        chip.inverses[wrapped(chip.inverses, index)] = bit_field(word, 0, INVERSE_BITS, 1)
    elif region >= Region.LINK_RATES:
        write_record(chip.links, region, index, word)
    elif region >= Region.SHEET_RANGES:
        write_record(chip.sheets, region, index, word)
    else:
        write_record(chip.lines, region, index, word)


@inline
def _read(chip: Chip, region: int, index: int, seen: Seen, now: int) -> None:
    r = chip.registers[0]
    r["reading"], r["word"] = region, 0
    r["state"], r["wait"] = _State.LOOKING.value, Stage.PEEK.value
    if region == Region.TEACH:
        r["state"], r["wait"] = _State.TEACHING.value, START - 1
        r["example"], r["passes"], r["missed"], r["wrong"] = wrapped(chip.active_sensors, index), 0, 0, 0
        r["cycles"] += 1
        _take_line(chip, 0)
    elif region == Region.CYCLES:
        r["word"] = bit_field(r["cycles"], 0, WORD_BITS)
    elif region == Region.CONNECTION:
        r["word"] = _peek(chip, index, seen, now)
    elif region == Region.NEURON:
        _peek(chip, 0, seen, now)
        seen.probes[now + Stage.STEP.value]["source_neuron"] = index & r["neuron_mask"]
        neuron = chip.neurons[wrapped(chip.neurons, index)]
        r["word"] = bit_field(neuron["input"], 0, INPUT_BITS) | neuron["output"] << INPUT_BITS


@inline
def _peek(chip: Chip, index: int, seen: Seen, now: int) -> int:
    row, lane = _ask_lane(chip, Op.PEEK.value, index, seen, now)
    if lane >= len(chip.running_total):
        return 0
    weight, catalyst = int(chip.weight[row, lane]), int(chip.catalyst[row, lane])
    bus = seen.probes[now + Stage.PEEK.value]
    bus["return_first"], bus["return_second"] = weight, catalyst
    return bit_field(weight, 0, WEIGHT_BITS) | catalyst << WEIGHT_BITS


@inline
def _ask_lane(chip: Chip, op: int, index: int, seen: Seen, now: int) -> tuple[int, int]:
    row, lane = wrapped(chip.weight, index), (index >> ROW_BITS) & chip.registers[0]["lane_mask"]
    bus = seen.probes[now + Stage.STEP.value]
    bus["source_op"], bus["source_row"], bus["source_lane"] = op, row, lane
    return row, lane


# The sequencer


@inline
def _sequence(chip: Chip, seen: Seen, now: int) -> None:
    """One cycle of a line: a step for its lowest bit, or a cycle of its pause."""
    r = chip.registers[0]
    line, where = chip.lines.records[r["line"]], seen.probes[now]
    where["teaching"], where["line"], where["passes"] = 1, r["line"], r["passes"]
    if r["wait"]:
        r["wait"] -= 1
        return
    rest = r["mask"] & r["mask"] - 1
    if r["picking"] and line["op"] == Op.DECIDE:
        where["verdict"] = 1 | r["missed"] << 1 | r["wrong"] << 2
        _decide(chip)
    elif r["picking"]:
        carry_out(chip, _step(chip, line, rest == 0), seen, now)
    r["mask"], r["picking"], r["fresh"] = rest, rest != 0, 0
    if not rest and r["pause"]:
        r["pause"] -= 1
    elif not rest:
        _take_line(chip, r["first"] if r["line"] == r["last"] else wrapped(chip.lines.records, r["line"] + 1))


@inline
def _take_line(chip: Chip, number: int) -> None:
    r, line = chip.registers[0], chip.lines.records[number]
    r["line"], r["mask"], r["pause"], r["picking"], r["fresh"] = number, line["mask"], line["pause"], 1, 1
    if line["op"] == Op.SWEEP or line["op"] == Op.ALTER:
        active = chip.active_sensors if line["example"] else chip.active_neurons
        r["mask"] &= active[wrapped(active, _block(chip, line))]


@inline
def _block(chip: Chip, line: Any) -> int:
    return int(line["block"] + (chip.registers[0]["example"] if line["example"] else 0))


@inline
def _step(chip: Chip, line: Any, last: bool) -> Step:
    """The step for the lowest bit left in a line. With none left, it still opens or closes the sums."""
    r = chip.registers[0]
    bit = 0
    while r["mask"] and not r["mask"] >> bit & 1:
        bit += 1
    feeds, each = line["feeds"] & (r["mask"] != 0), line["op"] == Op.DITHER
    return Step(
        op=line["op"],
        neuron=(_block(chip, line) * BLOCK + bit) & r["neuron_mask"],
        row=wrapped(chip.weight, line["row"] + bit) * feeds,
        lane=(line["lane"] + bit) & r["lane_mask"],
        slot=wrapped(chip.totals, line["slot"]),
        into=wrapped(chip.totals, line["into"]),
        sheet=wrapped(chip.sheets.records, line["sheet"]),
        link=wrapped(chip.links.records, line["link"]),
        example=line["example"],
        feeds=feeds,
        opens=line["opens"] & (r["fresh"] | each),
        closes=line["closes"] & (last | each),
        judges=line["judges"],
        begins=line["begins"] & r["fresh"],
        ends=line["ends"] & last,
        note=line["note"],
    )


@inline
def _decide(chip: Chip) -> None:
    """There is no learning switch: a pass follows whenever an output misses its I0."""
    r = chip.registers[0]
    learned = not r["missed"] or (r["recognize"] != 0 and not r["wrong"])
    if learned or r["passes"] == r["attempts"]:
        r["state"], r["word"] = _State.OFFERING.value, r["passes"] | (r["missed"] | r["wrong"] << 1) << _HALF
    else:
        r["passes"] += 1
    r["missed"] = r["wrong"] = 0
