"""Offers from every lane at once, up to the largest of either sign."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.hdl.lilarti.buses import TERM
from aplysia.hdl.lilarti.collector import Collector
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import corners, later

_LANES, _COUNT, _FIELDS = 8, 400, ("first", "second")


def rig() -> Rig:
    part = Collector(LilartiParams(lanes=_LANES))
    inputs = {f"{name}_{lane}": offer[name] for name in _FIELDS for lane, offer in enumerate(part.offers)}
    return Rig(part, inputs, {name: part.bus[name] for name in _FIELDS})


def trace(random: np.random.Generator) -> Trace:
    cycles: Trace = {}
    most = 2 ** (TERM.width - 1)
    for name in _FIELDS:
        offers = corners(random, -most, most - 1, _LANES * _COUNT).reshape(_LANES, _COUNT)
        offers[:, :2], offers[:, -2:] = (-most, most - 1), 0
        cycles |= {f"{name}_{lane}": values for lane, values in enumerate(offers)}
        cycles[name] = later(offers.sum(0), 2)
    return cycles
