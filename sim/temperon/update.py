"""Every whole tenth, its two neighbours and a random weight beyond it, with the cell on and off."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.temperon.formats import WEIGHT_LIMIT, WEIGHT_STEP
from aplysia.golden.temperon.update import update
from aplysia.hdl.temperon.update import Update
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of


def rig() -> Rig:
    part = Update()
    return Rig(part, {"weight": part.weight, "was_on": part.was_on}, {"updated": part.updated})


def trace(random: np.random.Generator) -> Trace:
    tenths = range(-WEIGHT_LIMIT, WEIGHT_LIMIT + 1, WEIGHT_STEP)
    weights = [tenth + offset for tenth in tenths for offset in (-1, 0, 1, int(random.integers(WEIGHT_STEP)))]
    return trace_of(
        [
            {"weight": weight, "was_on": was_on, "updated": update(weight, was_on)}
            for weight in weights
            for was_on in (False, True)
            if abs(weight) <= WEIGHT_LIMIT
        ]
    )
