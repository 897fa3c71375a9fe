import numpy as np
import pytest

from aplysia.sim.checker.bench import Bench
from aplysia.sim.lilarti.benches import BENCHES


@pytest.mark.parametrize("simulator", ["icarus", pytest.param("verilator", marks=pytest.mark.signoff)])
@pytest.mark.parametrize("tested", BENCHES)
def test_a_component_keeps_its_contract(simulator, tested):
    component, trace = tested(np.random.default_rng(3))
    with Bench(simulator, component) as bench:
        bench.check(dict.fromkeys(bench.probes) | trace)
    assert bench.cycles_checked > 1000
    assert all(np.ma.ptp(trace[name]) for name in bench.probes if name in trace)
