"""Testbenches for the scanner, and for a network without its register bus."""

from typing import Any

import numpy as np
from amaranth import Mux

from aplysia.golden.host import Trace
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State, random_weights
from aplysia.golden.temperon.timing import REST, SCAN_LATENCY, step_cycles
from aplysia.hdl.temperon.network import Network
from aplysia.hdl.temperon.scanner import Scanner
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of

_BITS, _ROUNDS = 48, 3


def scanner_rig() -> Rig:
    part = Scanner(sources=_BITS, rounds=_ROUNDS)
    probes = {"valid": part.valid, "end": part.end, "source": Mux(part.valid, part.source, 0)}
    probes["last_round"] = part.last_round & (part.valid | part.end)
    return Rig(part, {"start": part.start, "active": part.active}, probes)


def scanner_trace(random: np.random.Generator) -> Trace:
    """No bit set, every bit set, and every density between, over three rounds."""
    cycles: list[dict[str, Any]] = []

    def cycle(**signals: int) -> None:
        noise = random.integers(1 << _BITS)
        cycles.append(
            {"start": 0, "active": noise, "valid": 0, "end": 0, "source": 0, "last_round": 0} | signals
        )

    for density in (0, 1, 0.02, 0.05, 0.1, 0.3, 0.6, 0.9) * 2:
        sources = np.flatnonzero(random.random(_BITS) < density).tolist()
        cycle(start=1, active=sum(1 << source for source in sources))
        for _ in range(SCAN_LATENCY - 1):
            cycle()
        for rounds_left in reversed(range(_ROUNDS)):
            for source in sources:
                cycle(valid=1, source=source, last_round=not rounds_left)
            cycle(end=1, last_round=not rounds_left)
    return trace_of(cycles)


_PARAMS = TemperonParams(cells=7, lanes=3, turtle=False, senses=12)


def network_rig() -> Rig:
    network = Network(_PARAMS, random_weights(_PARAMS, 1))
    i, o = network.i, network.o
    inputs = {"i_valid": i.valid, "senses": list(i.payload), "o_ready": o.ready}
    outputs = [Mux(o.valid, output, 0) for output in o.payload]
    return Rig(network, inputs, {"i_ready": i.ready, "o_valid": o.valid, "outputs": outputs})


def network_trace(random: np.random.Generator) -> Trace:
    """A network alone on its streams, with idling and backpressure, against the model by step."""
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
