"""The soma's part in a recorded run."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti.program import Op, Stage
from aplysia.hdl.lilarti.buses import VISITS
from aplysia.hdl.lilarti.soma import Soma
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import expected, gated_rig
from aplysia.sim.lilarti.recording import PARAMS, Recording


def rig() -> Rig:
    part = Soma(PARAMS)
    inputs = {
        "load": part.load,
        "step": part.step,
        "first": part.returned.first,
        "second": part.returned.second,
    }
    return gated_rig(
        part, inputs, {name: getattr(part, name) for name in ("input", "scale", "clamped", "output")}
    )


def trace(random: np.random.Generator) -> Trace:
    run = Recording(random)
    return {
        "load": run.load,
        "step": run.steps,
        "first": run["return_first"],
        "second": run["return_second"],
        **expected("input", run["input"], run.does(Stage.INPUT, Op.AIM, *VISITS)),
        **expected("scale", run["scale"], run.does(Stage.INPUT, *VISITS)),
        **expected("clamped", run.clamped, run.does(7, *VISITS)),
        **expected("output", run.fired, run.does(8, *VISITS)),
    }
