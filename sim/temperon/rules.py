"""Testbenches for the four parts of a cell, and for a cell that is made of them."""

import bisect
from typing import Any

import numpy as np
from amaranth import Mux

from aplysia.golden.host import Trace
from aplysia.golden.temperon.formats import LEVEL_MARK, LEVEL_STEP, MAX_AGE, WEIGHT_LIMIT, WEIGHT_STEP
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.rules import exceeds, oscillate, stimulate, update
from aplysia.golden.temperon.timing import LANE_STAGE, LEVEL_STAGE
from aplysia.hdl.temperon.cell import Cell
from aplysia.hdl.temperon.likelihood import Likelihood
from aplysia.hdl.temperon.oscillation import Oscillation
from aplysia.hdl.temperon.threshold import Threshold
from aplysia.hdl.temperon.update import Update
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of

_THESIS = TemperonParams()


_TERMS = 32
_LOWEST, _HIGHEST = -(2**15), 2**15 - 1


def threshold_rig() -> Rig:
    part = Threshold(sources=_TERMS)
    inputs = {"weight": part.weight, "add": part.add, "clear": part.clear}
    return Rig(part, inputs, {"total": part.total, "excited": part.excited})


def threshold_trace(random: np.random.Generator) -> Trace:
    """Sums that land on and next to the threshold, and the largest of either sign."""
    choices = ([_LOWEST], [_HIGHEST], [-1, 0, 1], [_LOWEST, -1, 0, 1, _HIGHEST], range(_LOWEST, _HIGHEST + 1))
    cycles, total = [], 0
    for values in choices * 4:
        busy = 1 if len(values) == 1 else 0.7
        for number, weight in enumerate(random.choice(values, _TERMS + 1)):
            add, clear = random.random() < busy, number == _TERMS
            cycles.append(
                {
                    "weight": weight,
                    "add": add,
                    "clear": clear,
                    "total": total,
                    "excited": exceeds(_THESIS, total),
                }
            )
            total = 0 if clear else total + int(weight) * add
    return trace_of(cycles)


_CHANCES = {"excited": 0.7, "fire": 0.7, "value": 0.5, "load": 0.2, "wipe": 0.03}


def oscillation_rig() -> Rig:
    part = Oscillation(cells=3)
    inputs = {name: getattr(part, name) for name in _CHANCES}
    return Rig(part, inputs, {"was_on": part.was_on, "outputs": list(part.outputs)})


def oscillation_trace(random: np.random.Generator) -> Trace:
    """Three cells that take turns, under every mix of controls."""
    cycles, outputs = [], [False] * 3
    for _ in range(400):
        given = {name: bool(random.random() < chance) for name, chance in _CHANCES.items()}
        cycles.append({**given, "was_on": outputs[0], "outputs": outputs})
        if given["wipe"]:
            outputs = [False] * 3
        elif given["fire"]:
            outputs = [*outputs[1:], oscillate(_THESIS, given["excited"], outputs[0])]
        elif given["load"]:
            outputs = [*outputs[1:], given["value"]]
    return trace_of(cycles)


Op: Any = Likelihood.Op
_SOURCES = 6
_SILENCE = 513
"""A stamp has 9 bits here, so one that wrapped would make this look like the very next step."""


def likelihood_rig() -> Rig:
    part = Likelihood(sources=_SOURCES)
    inputs = {
        "op": part.op,
        "source": part.source,
        "new_age": part.new_entry.age,
        "new_level": part.new_entry.level,
    }
    written = Mux(part.levels.write, part.levels.write_data, 0)
    return Rig(part, inputs, {"ready": part.ready, "marked": part.marked, "written": written})


def likelihood_trace(random: np.random.Generator) -> Trace:
    """Sources that are active on every step, every second, every third, at random, and after long silences.

    Some steps also set a level on or next to the edge of a mark.
    """
    quiet = {
        "op": Op.IDLE.value,
        "source": 0,
        "new_age": 0,
        "new_level": 0,
        "ready": 1,
        "marked": 0,
        "written": 0,
    }
    cycles: list[dict[str, Any]] = [dict(quiet) for _ in range(30 * _SILENCE)]
    for now in range(_SOURCES):
        cycles[now]["ready"], cycles[now + 1]["written"] = 0, LEVEL_STEP
    now, levels, ages = _SOURCES + 2, [LEVEL_STEP] * _SOURCES, [1] * _SOURCES

    for step in range(_SILENCE + 8):
        if step % 4 == 0:
            ages[4] = int(random.choice([1, 2, 3, MAX_AGE]))
            edge = bisect.bisect_left(range(LEVEL_MARK), True, key=lambda level: stimulate(level, ages[4])[1])
            levels[4] = min(edge - int(random.integers(2)), LEVEL_MARK - 1)
            cycles[now] |= {"op": Op.WRITE.value, "source": 4, "new_age": ages[4], "new_level": levels[4]}
            cycles[now + 1]["written"] = levels[4]
            now += 2
        active = [
            True,
            step % 2 == 0,
            step % 3 == 0,
            random.random() < 0.6,
            True,
            not 4 < step < 4 + _SILENCE,
        ]
        for source in map(int, np.flatnonzero(active)):
            op = Op.PEEK if source == 3 and random.random() < 0.2 else Op.STIMULATE
            level, cycles[now + LANE_STAGE]["marked"] = stimulate(levels[source], ages[source])
            cycles[now] |= {"op": op.value, "source": source}
            if op is Op.STIMULATE:
                cycles[now + LEVEL_STAGE]["written"], levels[source], ages[source] = level, level, 0
            now += 1
        cycles[now]["op"], ages = Op.TICK.value, [age + 1 for age in ages]
        now += LEVEL_STAGE
    return trace_of(cycles[:now])


def update_rig() -> Rig:
    part = Update(_THESIS)
    return Rig(part, {"weight": part.weight, "was_on": part.was_on}, {"updated": part.updated})


def update_trace(random: np.random.Generator) -> Trace:
    """Every whole tenth, its two neighbours and a random weight beyond it, with the cell on and off."""
    tenths = range(-WEIGHT_LIMIT, WEIGHT_LIMIT + 1, WEIGHT_STEP)
    weights = [tenth + offset for tenth in tenths for offset in (-1, 0, 1, int(random.integers(WEIGHT_STEP)))]
    return trace_of(
        [
            {"weight": weight, "was_on": was_on, "updated": update(_THESIS, weight, was_on)}
            for weight in weights
            for was_on in (False, True)
            if abs(weight) <= WEIGHT_LIMIT
        ]
    )


_WEIGHTS = (0, 3000, -2000, WEIGHT_LIMIT - 1, -WEIGHT_LIMIT + 1)


def cell_rig() -> Rig:
    cell = Cell(_WEIGHTS)
    inputs = {"i_valid": cell.i.valid, "inputs": cell.i.payload, "o_ready": cell.o.ready}
    probes = {"i_ready": cell.i.ready, "o_valid": cell.o.valid, "output": cell.o.payload}
    return Rig(cell, inputs, {**probes, "total": cell.threshold.total})


def cell_trace(random: np.random.Generator) -> Trace:
    """A single cell that learns for 150 steps, with idling and backpressure."""
    cycles: list[dict[str, Any]] = []

    def wait(count: Any, **signals: int) -> None:
        idle = dict.fromkeys(("i_valid", "inputs", "o_ready", "i_ready", "o_valid", "output", "total"), 0)
        cycles.extend([idle | signals] * count)

    weights, levels, stimulated, on = list(_WEIGHTS), [LEVEL_STEP] * 5, [0] * 5, False
    wait(len(weights))
    for step in range(1, 151):
        active = np.flatnonzero(random.random(len(weights)) < 0.8).tolist()
        wait(random.integers(3), i_ready=1)
        wait(1, i_ready=1, i_valid=1, inputs=sum(1 << source for source in active))
        wait(8)
        total = 0
        for source in active:
            total += weights[source]
            levels[source], marked = stimulate(levels[source], step - stimulated[source])
            stimulated[source] = step
            if marked:
                weights[source] = update(_THESIS, weights[source], on)
            wait(1, total=total)
        on = oscillate(_THESIS, exceeds(_THESIS, total), on)
        wait(stall := random.integers(3), o_valid=1, output=on)
        wait(1, o_valid=1, output=on, o_ready=1)
        wait(int(stall == 0))
    return trace_of(cycles)
