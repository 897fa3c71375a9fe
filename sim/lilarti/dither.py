"""The dither unit's part in a recorded run."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti.program import Op, Stage
from aplysia.hdl.lilarti.dither import Dither
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import expected, gated_rig, later
from aplysia.sim.lilarti.recording import PARAMS, Recording


def rig() -> Rig:
    part = Dither(PARAMS)
    inputs = {name: getattr(part, name) for name in ("load", "step", "input", "clamped", "output")}
    inputs |= {"first": part.returned.first, "second": part.returned.second}
    return gated_rig(
        part, inputs, {"desired": part.desired, "valid": part.found.valid, "error": part.found.error}
    )


def trace(random: np.random.Generator) -> Trace:
    run = Recording(random)
    closes = run.does(Stage.DESIRE, Op.DITHER) & run.step(Stage.DESIRE, "closes")
    found = later(closes, Stage.HIDDEN_ERROR - Stage.DESIRE)
    return {
        "load": run.load,
        "step": run.steps,
        "input": run["input"],
        "clamped": run.clamped,
        "output": later(run.fired, 1),
        "first": run["return_first"],
        "second": run["return_second"],
        **expected("desired", run["desired"], closes),
        **expected("valid", found, 1),
        **expected("error", run["hidden_error"], found),
    }
