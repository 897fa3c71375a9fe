"""Sums that land on and next to the threshold, and the largest of either sign."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.temperon.threshold import exceeds
from aplysia.hdl.temperon.threshold import Threshold
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of

SOURCES = 32
_LOWEST, _HIGHEST = -(2**15), 2**15 - 1


def rig() -> Rig:
    part = Threshold(sources=SOURCES)
    inputs = {"weight": part.weight, "add": part.add, "clear": part.clear}
    return Rig(part, inputs, {"total": part.total, "excited": part.excited})


def trace(random: np.random.Generator) -> Trace:
    choices = ([_LOWEST], [_HIGHEST], [-1, 0, 1], [_LOWEST, -1, 0, 1, _HIGHEST], range(_LOWEST, _HIGHEST + 1))
    cycles, total = [], 0
    for values in choices * 4:
        busy = 1 if len(values) == 1 else 0.7
        for number, weight in enumerate(random.choice(values, SOURCES + 1)):
            add, clear = random.random() < busy, number == SOURCES
            cycles.append(
                {"weight": weight, "add": add, "clear": clear, "total": total, "excited": exceeds(total)}
            )
            total = 0 if clear else total + int(weight) * add
    return trace_of(cycles)
