"""A single cell that learns for 150 steps, with idling and backpressure."""

from typing import Any

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.temperon.formats import LEVEL_STEP, WEIGHT_LIMIT
from aplysia.golden.temperon.likelihood import stimulate
from aplysia.golden.temperon.oscillation import oscillate
from aplysia.golden.temperon.threshold import exceeds
from aplysia.golden.temperon.update import update
from aplysia.hdl.temperon.cell import Cell
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of

_WEIGHTS = (0, 3000, -2000, WEIGHT_LIMIT - 1, -WEIGHT_LIMIT + 1)


def rig() -> Rig:
    cell = Cell(_WEIGHTS)
    inputs = {"i_valid": cell.i.valid, "inputs": cell.i.payload, "o_ready": cell.o.ready}
    probes = {"i_ready": cell.i.ready, "o_valid": cell.o.valid, "output": cell.o.payload}
    return Rig(cell, inputs, {**probes, "total": cell.threshold.total})


def trace(random: np.random.Generator) -> Trace:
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
                weights[source] = update(weights[source], on)
            wait(1, total=total)
        on = oscillate(exceeds(total), on, True)
        wait(stall := random.integers(3), o_valid=1, output=on)
        wait(1, o_valid=1, output=on, o_ready=1)
        wait(int(stall == 0))
    return trace_of(cycles)
