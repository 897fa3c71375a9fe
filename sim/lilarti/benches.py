"""A testbench for each component that computes, against the rule's own functions and the stages' names.

Each takes a random generator, and returns the component and a trace for `Bench.check`. Values run from their
extremes inwards. The components that only steer are held by the probes of the whole processor.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from amaranth.lib import wiring
from numpy.typing import ArrayLike

from aplysia.golden.host import Trace
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti import rule
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import DEPTH, Note, Op, Stage
from aplysia.golden.lilarti.registers import SHEET, Contents, Region, write, write_fields
from aplysia.hdl.lilarti.alter import Alter
from aplysia.hdl.lilarti.collector import Collector
from aplysia.hdl.lilarti.comparator import Comparator
from aplysia.hdl.lilarti.dither import Dither
from aplysia.hdl.lilarti.sequencer import Sequencer
from aplysia.hdl.lilarti.soma import Soma
from aplysia.hdl.lilarti.verdict import Verdict
from aplysia.sim.lilarti.cases import corners

Rng = np.random.Generator
Tested = tuple[wiring.Component, Trace]
Timed = Mapping[str, tuple[ArrayLike, int]]
"""For each port, its value for each step, and the stage in which it has that value."""

_STEPS = 1024
_PARAMS = LilartiParams(lanes=20, neurons=_STEPS, sheets=64, sigmoid_entries=1024, inverse_entries=256)


def _trace(inputs: Timed, outputs: Timed) -> Trace:
    """Step `n` is picked in cycle `n`. An output does not matter where it is masked, or outside the steps."""
    steps = max(np.shape(values)[0] for values, _ in outputs.values())
    trace: Trace = {}
    for ports, blank in (inputs, np.zeros), (outputs, np.ma.masked_all):
        for name, (values, stage) in ports.items():
            trace[name] = blank((steps + DEPTH, *np.shape(values)[1:]), np.int64)
            trace[name][stage : stage + steps] = values
    return trace


def _each(function: Callable[..., Any], *arguments: ArrayLike) -> Ints:
    return np.asarray(np.vectorize(function)(*arguments), np.int64)


def _where(counts: ArrayLike, values: ArrayLike) -> Any:
    return np.ma.masked_where(np.logical_not(counts), values)


def _sheets(random: Rng) -> tuple[Contents, dict[str, Ints], Ints, Ints]:
    """Random sheets and tables; each step's sheet's constants and number; and the tables."""
    count = _PARAMS.sheets
    onset, saturation = np.sort([corners(random, 0, 1023, count) for _ in range(2)], 0)
    sheets = {"onset": onset, "saturation": saturation, "compares": np.arange(count) % 2}
    sheets |= {name: corners(random, 0, 1023, count) for name in ("tolerance", "limit", "dither")}
    sheets |= {name: random.integers(256, size=count) for name in ("sigmoid", "inverse")}
    sigmoids, inverses = random.integers(1024, size=1024), corners(random, -4096, 4095, 256)
    loaded = [write_fields(region, np.arange(count), sheets) for region in SHEET]
    loaded += [
        write(Region.SIGMOIDS, np.arange(1024), sigmoids),
        write(Region.INVERSES, np.arange(256), inverses),
    ]
    number = random.integers(count, size=_STEPS)
    own = {name: column[number] for name, column in sheets.items()} | {"number": number}
    return Contents(np.concatenate(loaded)), own, sigmoids, inverses


def alter(random: Rng) -> Tested:
    old, lowest, highest = (corners(random, -32768, 32767, _STEPS) for _ in range(3))
    grains, note = random.integers(256, size=_STEPS), corners(random, -f.MAX_GAIN, f.MAX_GAIN, _STEPS)
    drives = corners(random, 0, rule.drive(1023, f.MAX_RATE), 2 * _STEPS).reshape(-1, 2)
    wears = random.choice([*range(16), f.NO_WEAR], (_STEPS, 2))
    op, surprised = random.choice([Op.ALTER] * 6 + [Op.DITHER, Op.SWEEP], _STEPS), random.random(_STEPS) < 0.2
    moves, sign = (op == Op.ALTER) & (note != 0) & (grains != 0), (np.arange(_STEPS), (old < 0).astype(int))
    step = _each(rule.weight_step, note, drives[sign], grains * f.CATALYST_GRAIN)
    new = np.where(moves, _each(rule.altered_weight, old, step, note, lowest, highest), old)
    left = _each(rule.altered_catalyst, grains * f.CATALYST_GRAIN, step, new, wears[sign], surprised)
    inputs = {"connection_weight": (old, Stage.CONNECTION), "connection_catalyst": (grains, Stage.CONNECTION)}
    inputs |= {"alters": (op == Op.ALTER, Stage.NOTES), "dithers": (op == Op.DITHER, Stage.NOTES)}
    inputs |= {"note": (note, Stage.DRIVE), "drives": (drives, Stage.DRIVE), "wears": (wears, Stage.PUSH)}
    inputs |= {"lowest": (lowest, Stage.PUSH), "highest": (highest, Stage.PUSH)}
    outputs = {
        "demand": (_where(op == Op.DITHER, _each(rule.rounded, old * note, f.STEP_DROP)), Stage.MOVED),
        "weight": (_where(op != Op.DITHER, new), Stage.WEIGHT),
        "trainable": (grains != 0, Stage.WEIGHT),
        "moves": (moves, Stage.STORE),
        "altered_weight": (_where(moves, new), Stage.STORE),
        "altered_catalyst": (_where(moves, left // f.CATALYST_GRAIN), Stage.STORE),
    }
    return Alter(), _trace(inputs | {"surprised": (surprised, Stage.MOVED)}, outputs)


def soma(random: Rng) -> Tested:
    contents, sheet, sigmoids, _ = _sheets(random)
    value = corners(random, -32768, 32767, _STEPS)
    clamped = value.clip(sheet["onset"], sheet["saturation"])
    inputs = {"step_constants": (sheet["number"], Stage.STEP), "input": (value, Stage.RETURN)}
    output = sigmoids[(sheet["sigmoid"] + clamped) % len(sigmoids)]
    return Soma(_PARAMS, contents), _trace(
        inputs, {"clamped": (clamped, Stage.CLAMPED), "output": (output, Stage.FIRED)}
    )


def dither(random: Rng) -> Tested:
    contents, sheet, _, inverses = _sheets(random)
    value, demand = corners(random, -32768, 32767, _STEPS), corners(random, -(2**20), 2**20, _STEPS)
    output, closes = corners(random, 0, 1023, _STEPS).clip(0, sheet["limit"]), random.random(_STEPS) < 0.7
    turn = np.cumsum(closes) - closes
    demanded = np.bincount(turn, demand).astype(int)[turn]
    probe = _each(rule.probe_size, output, sheet["limit"], sheet["dither"])
    above, below = _each(rule.received_error, demanded, probe), _each(rule.received_error, demanded, -probe)
    benefit = _each(rule.benefit, above, below, _each(rule.work, value, sheet["onset"], sheet["saturation"]))
    desired = _each(rule.desired_output, output, benefit, sheet["limit"])
    inverse = inverses[(sheet["inverse"] + (desired >> f.DESIRE_SHIFT)) % len(inverses)]
    error = _each(rule.hidden_error, value, inverse, benefit) * (desired != output)
    step = {"op": Op.DITHER, "closes": closes, "constants": sheet["number"], "neuron": np.arange(_STEPS)}
    inputs: dict[str, Any] = {f"step_{name}": (values, Stage.STEP) for name, values in step.items()}
    inputs |= {
        "sum_input": (value, Stage.RETURN),
        "output": (output, Stage.OUTPUT),
        "demand": (demand, Stage.DEMAND),
    }
    inputs["clamped"] = value.clip(sheet["onset"], sheet["saturation"]), Stage.CLAMPED
    found = {"dithered": closes, "error": _where(closes, error), "neuron": step["neuron"]}
    outputs: dict[str, Any] = {
        f"found_{name}": (values, Stage.HIDDEN_ERROR - 1) for name, values in found.items()
    }
    return Dither(_PARAMS, contents), _trace(
        inputs, outputs | {"desired": (_where(closes, desired), Stage.DESIRE)}
    )


def comparator(random: Rng) -> Tested:
    """Each of 32 sheets has one neuron. They are all aimed and then all fired, again and again."""
    contents, sheet, _, _ = _sheets(random)
    turn, neuron = np.divmod(np.arange(_STEPS), 32)
    step_of = np.array([np.argmax(sheet["number"] == number) for number in range(1, 64, 2)])[neuron]
    sheet, fires = {name: column[step_of] for name, column in sheet.items()}, turn % 2 == 1
    value, scale = corners(random, -32768, 32767, _STEPS) >> turn % 7, random.integers(16, size=_STEPS)
    i0, note = np.roll(value, 32), random.choice([Note.ERROR, Note.GAIN], _STEPS) * fires
    error = _each(rule.output_error, value, i0, sheet["onset"], sheet["saturation"], sheet["tolerance"]) * (
        i0 > 0
    )
    bits = np.where(note == Note.GAIN, f.LEAST_ACTIVITY_BITS + scale, f.ERROR_NOTE_BITS)
    step = {
        "op": np.where(fires, Op.FIRE, Op.AIM),
        "neuron": neuron,
        "constants": sheet["number"],
        "note": note,
    }
    inputs: dict[str, Any] = {f"step_{name}": (values, Stage.STEP) for name, values in step.items()}
    inputs |= {
        "step_closes": (1, Stage.STEP),
        "sum_input": (value, Stage.RETURN),
        "sum_scale": (scale, Stage.RETURN),
    }
    inputs["clamped"] = value.clip(sheet["onset"], sheet["saturation"]), Stage.CLAMPED
    outputs = {
        "taught": (_where(fires, i0 > 0), Stage.MISS),
        "error": (_where(fires, error), Stage.ERROR),
        "note_valid": (fires, Stage.NOTE - 1),
        "note_value": (_where(fires, _each(rule.gain, error, bits)), Stage.NOTE - 1),
    }
    return Comparator(_PARAMS, contents), _trace(inputs, outputs)


def verdict(random: Rng) -> Tested:
    """Sheets of three neurons, full of ties. Each is followed by a wait and a decision."""
    shape = 100, 3 + Stage.VERDICT + 1
    judges = np.broadcast_to(np.arange(shape[1]) < 3, shape)
    i0, output = random.integers(-1, 2, shape) * judges, random.choice([0, 1, 1022, 1023], shape) * judges
    error = corners(random, -f.MAX_ERROR, f.MAX_ERROR, i0.size).reshape(shape) * (random.random(shape) < 0.3)
    leads = i0 > np.maximum.accumulate(np.pad(i0, ((0, 0), (1, 0)), constant_values=-2), 1)[:, :-1]
    taught, wanted = i0.max(1, keepdims=True) > 0, np.arange(shape[1]) == i0.argmax(1, keepdims=True)
    wrong = taught & ((output * wanted).max(1, keepdims=True) <= (output * ~wanted).max(1, keepdims=True))
    missed, deciding = (error * judges).any(1, keepdims=True), np.arange(shape[1]) == shape[1] - 1
    inputs = {
        "step_op": (judges * Op.FIRE, Stage.STEP),
        "step_note": (Note.ERROR, Stage.STEP),
        "step_closes": (np.arange(shape[1]) == 2, Stage.STEP),
        "leads": (leads, Stage.CLAMPED),
        "taught": (taught, Stage.MISS),
        "error": (error, Stage.ERROR),
        "output": (output, Stage.OUTPUT),
        "deciding": (deciding, 0),
    }
    flat = {name: (np.broadcast_to(values, shape).ravel(), stage) for name, (values, stage) in inputs.items()}
    found = {"answer_missed": missed, "answer_wrong": wrong, "done": ~missed}
    outputs = {
        name: (_where(flat["deciding"][0], np.repeat(flags, shape[1])), 0) for name, flags in found.items()
    }
    effort = write_fields(Region.EFFORT, 0, {"attempts": 1000, "recognize": 0})
    return Verdict(_PARAMS, Contents(effort)), _trace(flat, outputs)


def collector(random: Rng) -> Tested:
    """Demands from every lane at once, up to the largest of either sign."""
    demands = corners(random, -(2**16), 2**16 - 1, _STEPS * 8).reshape(_STEPS, 8)
    demands[:2] = [[-(2**16)], [2**16 - 1]]
    inputs = {f"offers_{lane}_demand": (demands[:, lane], Stage.MOVED) for lane in range(8)}
    return Collector(LilartiParams(lanes=8)), _trace(inputs, {"bus_demand": (demands.sum(1), Stage.DEMAND)})


def sequencer(random: Rng) -> Tested:
    """A line takes a cycle for each live neuron, at least one, and then its pause."""
    offered: list[tuple[int, int, int, int]] = []
    picked: list[tuple[int, ...]] = []
    while len(picked) < _STEPS:
        mask, other, third = random.integers(2**32, size=3).tolist()
        live = mask & other & third & 2 ** int(random.integers(33)) - 1
        pause = int(random.choice([0, 0, 1, 5]))
        row = int(random.integers(400))
        steps = [(1, bit, row + (mask % 2**bit).bit_count()) for bit in range(32) if live >> bit & 1]
        cycles = [*(steps or [(0, 0, 0)]), *[(0, 0, 0)] * pause]
        offered += [(mask, live, pause, row)] * len(cycles)
        picked += [(*cycle, place + 1 == len(cycles)) for place, cycle in enumerate(cycles)]
    line = dict(zip(("line_mask", "live", "line_pause", "line_row"), np.array(offered).T, strict=True))
    inputs = {
        name: (values, 0) for name, values in (line | {"valid": 1, "running": 1, "line_op": Op.SWEEP}).items()
    }
    named, bit, rows, advance = np.array(picked).T
    outputs = {"step_named": (named, 1 + Stage.STEP), "step_lane": (bit, 1 + Stage.STEP)}
    return Sequencer(_PARAMS), _trace(inputs, outputs | {"row": (rows, Stage.ROW), "advance": (advance, 1)})


BENCHES = (alter, soma, dither, comparator, verdict, collector, sequencer)
