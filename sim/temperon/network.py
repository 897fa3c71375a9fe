"""A network alone on its streams, with idling and backpressure, against the model by step."""

from typing import Any

import numpy as np
from amaranth import Mux

from aplysia.golden.host import Trace
from aplysia.golden.temperon.network import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State, random_weights
from aplysia.golden.temperon.timing import REST, step_cycles
from aplysia.hdl.temperon.network import Network
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of

_PARAMS = TemperonParams(cells=7, lanes=3, turtle=False, senses=12)


def rig() -> Rig:
    network = Network(_PARAMS, random_weights(_PARAMS, 1))
    i, o = network.i, network.o
    inputs = {"i_valid": i.valid, "senses": list(i.payload), "o_ready": o.ready}
    outputs = [Mux(o.valid, output, 0) for output in o.payload]
    return Rig(network, inputs, {"i_ready": i.ready, "o_valid": o.valid, "outputs": outputs})


def trace(random: np.random.Generator) -> Trace:
    record, model = Record.empty(_PARAMS, 60), Model(_PARAMS)
    record.senses[:] = random.random(record.senses.shape) < 0.7
    model.load(State.start(random_weights(_PARAMS, 1)))
    model.run(record, replay=True)

    cycles: list[dict[str, Any]] = []
    was_on = np.zeros(_PARAMS.cells, np.uint8)
    idle = {
        "i_valid": 0,
        "senses": record.senses[0],
        "o_ready": 0,
        "i_ready": 0,
        "o_valid": 0,
        "outputs": was_on,
    }
    cycles += [idle] * (_PARAMS.sources + REST)
    taking: dict[str, Any] = {}
    for senses, outputs in zip(record.senses, record.outputs, strict=True):
        if random.random() < 0.5:  # or else this step starts in the cycle that takes the last one's outputs
            cycles += [idle | taking | {"i_ready": 1}, idle | {"i_ready": 1}]
            taking = {}
        cycles += [idle | taking | {"i_ready": 1, "i_valid": 1, "senses": senses}]
        cycles += [idle] * (step_cycles(_PARAMS, int(was_on.sum() + senses.sum())) - 1)
        cycles += [idle | {"o_valid": 1, "outputs": outputs}] * int(random.integers(3))
        taking, was_on = {"o_valid": 1, "outputs": outputs, "o_ready": 1}, outputs
    return trace_of(cycles)
