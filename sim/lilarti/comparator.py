"""The comparator's part in a recorded run."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti.program import Op, Stage
from aplysia.hdl.lilarti.comparator import HIDDEN_ERROR, Comparator
from aplysia.hdl.lilarti.soma import RANGE
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import expected, gated_rig
from aplysia.sim.lilarti.recording import PARAMS, Recording, packed


def rig() -> Rig:
    part = Comparator(PARAMS)
    inputs = {name: getattr(part, name) for name in ("step", "input", "scale", "range", "clamped", "hidden")}
    return gated_rig(part, inputs, {"misses": part.misses, "note": part.note})


def trace(random: np.random.Generator) -> Trace:
    run = Recording(random)
    stage = Stage.HIDDEN_ERROR
    valid = run.does(stage, Op.DITHER) & run.step(stage, "closes")
    hidden = {"valid": valid, "neuron": run.step(stage, "neuron"), "error": run["hidden_error"]}
    return {
        "step": run.steps,
        "input": run["input"],
        "scale": run["scale"],
        "range": packed(RANGE, {name: run.sheet(Stage.INPUT, name) for name in RANGE.members}),
        "clamped": run.clamped,
        "hidden": packed(HIDDEN_ERROR, hidden),
        **expected("misses", run["misses"], run.step(Stage.OUTPUT, "judges")),
        **expected("note", run["source_note"], run.step(Stage.NOTE, "note")),
    }
