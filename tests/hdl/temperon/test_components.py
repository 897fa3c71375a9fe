import gc

import numpy as np
import pytest

from aplysia import InputError, TemperonParams
from aplysia.hdl.temperon.cell import Cell
from aplysia.hdl.temperon.network import Network
from aplysia.hdl.temperon.system import Temperon
from aplysia.sim.checker.bench import Bench
from aplysia.sim.temperon.benches import BENCHES


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
@pytest.mark.parametrize("tested", BENCHES)
def test_a_component_keeps_its_contract(tested, simulator):
    component, trace = tested(np.random.default_rng(1))
    with Bench(simulator, component) as bench:
        seen = bench.check(trace)
    assert bench.cycles_checked > 300
    assert all(values.min() < values.max() for values in seen.values()), "a probe never changed"


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
@pytest.mark.parametrize("part", [Network, Temperon])
@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        (0.5 * (1 - np.eye(7, 2)), "whole numbers from -30,720 to 30,720.*1.0 is 10,240"),
        (30_721 * (1 - np.eye(7, 2, dtype=int)), "whole numbers"),
        (np.zeros((2, 7), int), r"shape \(2, 7\).*sources x cells"),
        ([[0, 1], [1]], "unequal length"),
        (np.ones((7, 2), int), "from itself"),
    ],
)
def test_a_network_refuses_weights_that_it_cannot_hold(part, weights, cause):
    with pytest.raises(InputError, match=cause):
        part(TemperonParams(cells=2), weights)
    gc.collect(0)


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
@pytest.mark.parametrize("weights", [[0.5, 1.0], [0, -30_721], np.zeros((2, 2), int), []])
def test_a_cell_refuses_them_too(weights):
    with pytest.raises(InputError, match="weights"):
        Cell(weights)
    gc.collect(0)
