"""The sequencer's part in a recorded run."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti.program import BLOCK
from aplysia.golden.lilarti.registers import Region
from aplysia.hdl.lilarti.sequencer import Sequencer
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import expected, gated_rig, later
from aplysia.sim.lilarti.recording import PARAMS, Recording


def rig() -> Rig:
    part = Sequencer(PARAMS)
    names = ("load", "asked", "start", "example", "output", "missed", "wrong")
    outputs = {name: getattr(part, name) for name in ("step", "deciding", "done", "passes")}
    return gated_rig(part, {name: getattr(part, name) for name in names}, outputs)


def trace(random: np.random.Generator) -> Trace:
    run = Recording(random)
    return {
        "load": run.load,
        "asked": run.asked,
        "start": run.reads(Region.TEACH),
        "example": run["i_address"] % (PARAMS.example_values // BLOCK),
        "output": later(run.fired, 1),
        "missed": run["verdict"] >> 1 & 1,
        "wrong": run["verdict"] >> 2,
        **expected("step", run.steps, 1),
        **expected("deciding", run["verdict"] & 1, 1),
        **expected("done", run.done, 1),
        **expected("passes", run["passes"], run["teaching"]),
    }
