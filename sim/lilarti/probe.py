"""Weights, probes and errors from their extremes inwards, against the rule's own functions."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti import rule
from aplysia.hdl.lilarti.probe import Probe
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import corners, later

_COUNT = 2000


def rig() -> Rig:
    part = Probe()
    return Rig(
        part, {"product": part.product, "error": part.error}, {"above": part.above, "below": part.below}
    )


def trace(random: np.random.Generator) -> Trace:
    weight, error = corners(random, -32768, 32767, _COUNT), corners(random, -f.MAX_ERROR, f.MAX_ERROR, _COUNT)
    probe = corners(random, 0, rule.probe_size(511, 1023, 1023), _COUNT)
    weight[-2:] = 0
    nudge, answer = np.vectorize(rule.nudge)(weight, probe), np.vectorize(rule.received_error)
    above, below = later(answer(nudge, error), 2), later(answer(-nudge, error), 2)
    return {"product": weight * probe, "error": later(error, 1), "above": above, "below": below}
