"""The port's part in a recorded run, in which the host idles and stalls."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti.program import Stage
from aplysia.golden.lilarti.registers import Region
from aplysia.hdl.lilarti.port import Port
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import Numbers, expected, gated_rig, later
from aplysia.sim.lilarti.recording import PARAMS, Recording

_REQUEST = ("write", "address", "data")


def rig() -> Rig:
    part = Port(PARAMS)
    i, o = part.i, part.o
    inputs = {name: getattr(part, name) for name in ("done", "answer", "neuron", "connection")}
    inputs |= {"i_valid": i.valid, "o_ready": o.ready, **{f"i_{name}": i.payload[name] for name in _REQUEST}}
    outputs = {name: getattr(part, name) for name in ("load", "asked", "start")}
    return gated_rig(part, inputs, outputs | {"i_ready": i.ready, "o_valid": o.valid, "o_data": o.payload})


def trace(random: np.random.Generator) -> Trace:
    run = Recording(random)

    def word(region: Region, stage: int) -> Numbers:
        """The word that a read will give, in the one cycle in which the port is to take it."""
        return later(run["o_data"], stage - Stage.PEEK - 1) * later(run.reads(region), stage)

    return {
        **{name: run[name] for name in ("i_valid", "o_ready", *(f"i_{name}" for name in _REQUEST))},
        "done": run.done,
        "answer": later(run["o_data"], -1) * run.done,
        "neuron": word(Region.NEURON, Stage.INPUT),
        "connection": word(Region.CONNECTION, Stage.PEEK),
        **expected("load", run.load, 1),
        **expected("asked", run.asked, 1),
        **expected("start", run.reads(Region.TEACH), 1),
        **expected("i_ready", run["i_ready"], 1),
        **expected("o_valid", run["o_valid"], 1),
        **expected("o_data", run["o_data"], run["o_valid"]),
    }
