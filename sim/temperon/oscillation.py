"""Three cells that take turns, under every mix of controls."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.temperon.oscillation import oscillate
from aplysia.hdl.temperon.oscillation import Oscillation
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of

_CHANCES = {"excited": 0.7, "fire": 0.7, "value": 0.5, "load": 0.2, "wipe": 0.03}


def rig() -> Rig:
    part = Oscillation(cells=3)
    inputs = {name: getattr(part, name) for name in _CHANCES}
    return Rig(part, inputs, {"was_on": part.was_on, "outputs": list(part.outputs)})


def trace(random: np.random.Generator) -> Trace:
    cycles, outputs = [], [False] * 3
    for _ in range(400):
        given = {name: bool(random.random() < chance) for name, chance in _CHANCES.items()}
        cycles.append({**given, "was_on": outputs[0], "outputs": outputs})
        if given["wipe"]:
            outputs = [False] * 3
        elif given["fire"]:
            outputs = [*outputs[1:], oscillate(given["excited"], outputs[0], True)]
        elif given["load"]:
            outputs = [*outputs[1:], given["value"]]
    return trace_of(cycles)
