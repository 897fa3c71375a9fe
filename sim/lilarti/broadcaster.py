"""The broadcaster's part in a recorded run."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti.program import Op, Stage
from aplysia.hdl.lilarti.broadcaster import Broadcaster
from aplysia.hdl.lilarti.buses import VISITS
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import expected, gated_rig
from aplysia.sim.lilarti.recording import PARAMS, Recording

_ALTERING = {"drives": Stage.DRIVE, "lowest": Stage.LIMITS, "highest": Stage.LIMITS, "wears": Stage.WEAR}


def rig() -> Rig:
    part = Broadcaster(PARAMS)
    inputs = {name: getattr(part, name) for name in ("load", "step", "fired")}
    return gated_rig(part, inputs, {name: part.bus[name] for name in ("output", *_ALTERING)})


def trace(random: np.random.Generator) -> Trace:
    run = Recording(random)
    sent = run.step(Stage.OUTPUT, "feeds") | run.does(Stage.OUTPUT, *VISITS)
    cycles = {
        "load": run.load,
        "step": run.steps,
        "fired": run.fired,
        **expected("output", run["source_output"], sent),
    }
    for name, stage in _ALTERING.items():
        cycles |= expected(name, run[f"source_{name}"], run.does(stage, Op.ALTER) & run.step(stage, "feeds"))
    return cycles
