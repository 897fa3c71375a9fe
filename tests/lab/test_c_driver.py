"""The C drivers, compiled and run against the cycle models, which the regression holds to the RTL."""

import ctypes
import subprocess

import numpy as np
import pytest

import aplysia as api
from aplysia.boards import designs
from aplysia.boards.drivers.temperon import input_bits
from aplysia.golden.bus import reads, writes
from aplysia.golden.sparse.state import SparseState, seeded_wiring
from aplysia.golden.temperon.state import Record, State
from aplysia.sim.checker.tools import find
from aplysia.sim.model_bus import ModelBus

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2", "-ffreestanding"]
HOOKS = """
#include <stdint.h>
uint32_t (*hook)(uint32_t, int, uint32_t);
#define X_READ(core, reg) ((void)core, hook(reg, 0, 0))
#define X_WRITE(core, reg, word) ((void)core, (void)hook(reg, 1, word))
"""
HOOK = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_uint32, ctypes.c_int, ctypes.c_uint32)


class Cpu:
    """Calls a package's driver, whose accesses go to a core that has just powered up."""

    def __init__(self, folder, processor, **options):
        self.design = api.write_verilog(
            processor, folder, prefix="x", bus="wishbone", **options
        ).package.design
        (folder / "hooks.h").write_text(HOOKS)
        command = [find("cc"), *STRICT, "-include", "hooks.h", "-shared", "-fPIC", "sw/x.c", "-o", "x.so"]
        subprocess.run(command, cwd=folder, check=True)
        self._library, self._header = ctypes.CDLL(str(folder / "x.so")), (folder / "sw/x.h").read_text()
        self._hook = HOOK(self._access)
        ctypes.c_void_p.in_dll(self._library, "hook").value = ctypes.cast(self._hook, ctypes.c_void_p).value
        self.power_up()

    def power_up(self):
        self.bus = ModelBus(self.design.cycle_model())

    def _access(self, address, write, word):
        return int(self.bus.transact(writes(address, word) if write else reads(address)).sum())

    def constant(self, name):
        return int(self._header.split(f"#define X_{name} ")[1].split()[0])

    def words(self, name):
        """An array of the length that the header gives."""
        return np.zeros(self.constant(f"{name}_WORDS"), np.uint32)

    def __call__(self, function, *values):
        given = (value.ctypes if isinstance(value, np.ndarray) else value for value in values)
        return getattr(self._library, f"x_{function}")(None, *given)


def packed(bits):
    return np.packbits(np.pad(bits, (0, -len(bits) % 32)), bitorder="little").view("<u4")


@pytest.mark.parametrize(
    "options",
    [
        {"cells": 6, "lanes": 4, "turtles": 2},
        {"cells": 3, "reward": True, "turtle": False, "senses": 25},
        pytest.param({"cells": 35, "fan_out": 4}, marks=pytest.mark.signoff),
        pytest.param({"cells": 33, "lanes": 5, "turtle": False, "senses": 40}, marks=pytest.mark.signoff),
        pytest.param({"cells": 32, "turtle": False, "senses": 3, "growth": True}, marks=pytest.mark.signoff),
    ],
    ids=str,
)
def test_a_temperon_steps_as_the_model_does_through_a_save_and_a_power_cut(tmp_path, options):
    cpu = Cpu(tmp_path, "sparse" if (sparse := "fan_out" in options) else "temperon", **options)
    params, model, outputs = cpu.design.params, cpu.design.model(), cpu.words("OUTPUT")
    start = (
        SparseState.wired(params, seeded_wiring(params, 0))
        if sparse
        else State.start(cpu.design.weights, params)
    )
    model.load(start.copy())
    cpu.design.driver(cpu.bus).load(start)
    record = Record.empty(params, 40)
    record.senses[:] = np.random.default_rng(0).random(record.senses.shape) < 0.7
    record.rewards[:] = np.random.default_rng(0).integers(-1024, 1024, len(record.rewards))
    model.run(record, replay=True)
    assert record.outputs.any()
    for step, (senses, expected) in enumerate(zip(input_bits(params, record), record.outputs, strict=True)):
        cpu("step", packed(senses), outputs)
        assert outputs.tolist() == packed(expected).tolist(), step
        if step == 24:
            cpu("save", state := cpu.words("STATE"))
            cpu.power_up()
            (driver := cpu.design.driver(cpu.bus)).load(start)
            cpu("load", state)
    if params.turtle:
        cpu("run", 30)
        model.run(Record.empty(params, 30), replay=False)
    found, expected = driver.state(), model.state()
    names = ("weights", "targets" if sparse else "connected", "outputs", "levels", "ages", "pose")
    for name in (*names, "traces", "key"):
        assert np.array_equal(getattr(found, name), getattr(expected, name)), name


@pytest.mark.signoff
@pytest.mark.parametrize("name", designs.names())
def test_every_driver_compiles_with_no_library_and_its_header_in_cpp(tmp_path, name):
    api.write_verilog(name, tmp_path, prefix="x", bus="axi-lite", **designs.find(name).samples[0])
    link = ["-nostdlib", "-shared", "-fPIC", "-fno-stack-protector", "-Wl,--no-undefined"]
    subprocess.run([find("cc"), *STRICT, *link, "sw/x.c"], cwd=tmp_path, check=True)
    subprocess.run(
        [find("c++"), "-Wall", "-Werror", "-fsyntax-only", "-xc++", "sw/x.h"], cwd=tmp_path, check=True
    )
