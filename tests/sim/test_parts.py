"""Our components inside a user's design, each checked there by its model."""

import numpy as np
import pytest
from amaranth import Module, Signal

from aplysia import Bench, CellModel, DitherModel, Mismatch, NetworkModel, Rig, TemperonParams, hdl
from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.golden.lilarti.cycles.processor import DitherCycles
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.temperon.state import random_weights
from aplysia.sim.checker.traces import joined
from aplysia.sim.lilarti.cases import small_case
from aplysia.sim.model_bus import ModelBus

WEIGHTS = [0, 3000, -2000, 30_719, -30_719, 500]


def inside(part, model, inputs):
    """The ports of a part in a design that drives them through a level of its own."""
    m, ports = Module(), Rig(part).inputs
    m.submodules.part = part
    outer = {name: Signal(len(port), name=f"outer_{name}") for name, port in ports.items()}
    m.d.comb += [ports[name].eq(signal) for name, signal in outer.items()]
    with Bench("icarus", Rig(m, outer), parts={"ours": (part, model)}) as bench:
        return {name.removeprefix("ours."): values for name, values in bench.check(inputs).items()}


def traffic(cycles, bits):
    random = np.random.default_rng(0)
    shares = {"rst": 0.004, "i_valid": 0.5, "o_ready": 0.5}
    senses = [
        sum(1 << int(bit) for bit in np.flatnonzero(row)) for row in random.random((cycles, bits)) < 0.8
    ]
    return {name: random.random(cycles) < share for name, share in shares.items()} | {"i_payload": senses}


def test_a_cell_learns_through_stalls_and_resets():
    cell = hdl.Cell(WEIGHTS)
    seen = inside(cell, model := CellModel(WEIGHTS), traffic(10_000, len(WEIGHTS)))
    assert 100 < seen["o_payload"].sum() < seen["o_valid"].sum() and model.weights != WEIGHTS


def test_a_cell_that_is_not_its_model_is_caught():
    with pytest.raises(Mismatch, match=r"ours\.o_payload"):
        inside(hdl.Cell(WEIGHTS), CellModel([-weight for weight in WEIGHTS]), traffic(500, len(WEIGHTS)))


@pytest.mark.parametrize("senses", [5, 70])
def test_a_network_steps_and_is_reached_between_steps(senses):
    params = TemperonParams(cells=3, lanes=2, turtle=False, senses=senses, random_increment=True)
    weights, random, cycles = random_weights(params, 1), np.random.default_rng(1), 4000
    inputs = traffic(cycles, senses) | {"key": 12345, "access_valid": random.random(cycles) < 0.5}
    inputs["i_valid"] &= random.random(cycles) < 0.2
    inputs["rst"] &= senses < 10
    inputs["access_payload_op"] = random.choice([0, 3, 3, 5], cycles)
    inputs["access_payload_index"] = random.integers(params.sources, size=cycles)
    seen = inside(hdl.Network(params, weights), NetworkModel(params, weights), inputs)
    assert seen["o_payload"].any() and seen["reply_valid"].sum() > 20


def test_the_dither_processor_learns_a_net():
    params, (net, examples), traces = LilartiParams(lanes=3), small_case(), []
    bus = ModelBus(DitherCycles(params))
    bus.watch = traces.append
    driver = LilartiDriver(params, bus)
    driver.load(net)
    driver.store(examples)
    passes = driver.teach(np.arange(2), 2, Criterion.WINDOW)
    driver.read()
    host = joined(traces)
    inputs = {f"i_payload_{name}": host[f"i_{name}"] for name in ("write", "address", "data")}
    seen = inside(
        hdl.DitherProcessor(params), DitherModel(params), inputs | {"i_valid": host["i_valid"], "o_ready": 1}
    )
    assert passes.any() and seen["o_valid"].sum() == host["o_valid"].sum() > 20
