import importlib
import pkgutil

import numpy as np
import pytest

from aplysia.sim import temperon
from aplysia.sim.checker.bench import Bench


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(temperon.__path__)])
def test_a_component_keeps_its_contract(name, simulator):
    testbench = importlib.import_module(f"{temperon.__name__}.{name}")
    trace = testbench.trace(np.random.default_rng(1))
    with Bench(simulator, testbench.rig) as bench:
        seen = bench.check(trace)
    assert bench.cycles_checked > 300
    assert all(values.min() < values.max() for values in seen.values()), "a probe never changed"
