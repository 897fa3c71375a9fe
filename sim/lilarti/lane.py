"""A lane's part in a recorded run: it hears the source bus, and must offer what the return bus then has."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.hdl.lilarti.lane import Lane
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import expected, gated_rig, later
from aplysia.sim.lilarti.recording import PARAMS, Recording

_HEARD = ("connection", "drives", "output", "lowest", "highest", "wears", "note")


def rig() -> Rig:
    part = Lane(PARAMS, 0)
    altered = {"weight": part.alter.altered.weight, "catalyst": part.alter.altered.catalyst}
    offer = {"first": part.offer.first, "second": part.offer.second}
    return gated_rig(part, {name: part.bus[name] for name in ("step", *_HEARD)}, offer | altered)


def trace(random: np.random.Generator) -> Trace:
    run = Recording(random)
    cycles = {"step": run.steps, **{name: run[f"source_{name}"] for name in _HEARD}}
    for name in ("first", "second"):
        cycles |= expected(name, later(run[f"return_{name}"], -2), 1)
    for name in ("weight", "catalyst"):
        cycles |= expected(name, run[name], run["catalyst"])
    return cycles
