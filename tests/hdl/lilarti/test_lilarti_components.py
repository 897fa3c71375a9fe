import functools
import importlib
import pkgutil

import numpy as np
import pytest
from amaranth import Module

from aplysia.hdl import lilarti as hardware
from aplysia.sim import lilarti
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.rig import Rig

PLUMBING = {"buses", "pipeline", "processor", "ram"}
NAMES = sorted({module.name for module in pkgutil.iter_modules(hardware.__path__)} - PLUMBING)


def bench_of(name):
    return importlib.import_module(f"{lilarti.__name__}.{name}")


@functools.cache
def trace_of(name, seed=3):
    return bench_of(name).trace(np.random.default_rng(seed))


def assert_kept(simulator, rig, trace):
    with Bench(simulator, rig) as bench:
        seen = bench.check(trace)
    assert bench.cycles_checked > 300
    unchanging = [name for name, values in seen.items() if values.min() == values.max()]
    assert not unchanging


@pytest.mark.parametrize("name", NAMES)
def test_a_component_keeps_its_contract_on_icarus(name):
    assert_kept("icarus", bench_of(name).rig, trace_of(name))


def test_every_component_keeps_its_contract_on_verilator():
    """They stand side by side in one rig, since a build takes far longer than a run."""

    def rig():
        m, inputs, probes = Module(), {}, {}
        for name in NAMES:
            part = bench_of(name).rig()
            m.submodules[name] = part.hardware
            inputs |= {f"{name}_{port}": value for port, value in part.inputs.items()}
            probes |= {f"{name}_{port}": value for port, value in part.probes.items()}
        return Rig(m, inputs, probes)

    cycles = max(len(values) for name in NAMES for values in trace_of(name).values())
    trace = {
        f"{name}_{port}": np.pad(values, (0, cycles - len(values)))
        for name in NAMES
        for port, values in trace_of(name).items()
    }
    assert_kept("verilator", rig, trace)
