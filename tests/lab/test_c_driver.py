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
REFUSED = -2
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
        pytest.param({"cells": 6, "lanes": 4, "reward": True}, marks=pytest.mark.signoff),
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


def check_classifier(cpu):
    """Answer, learn, save, lose power, load, and go on, all beside the model."""
    trained, model = cpu.design.trained, cpu.design.model()
    words, labels = trained.random_samples(np.random.default_rng(0), 12)
    samples = words.astype(np.int16 if trained.coding.bits == 16 else np.uint8)
    answers = np.zeros((cpu.constant("QUESTIONS"), 2), np.intc)

    def compare(taught):
        expected = model.answer(words, labels if taught else None)
        for row, sample in enumerate(samples):
            given = ["teach", sample, labels[row].astype(np.intc)] if taught else ["classify", sample]
            assert cpu(*given, answers) == expected.classes[row, 0]
            assert answers.T.tolist() == [expected.classes[row].tolist(), expected.strengths[row].tolist()]

    cpu("save", fresh := cpu.words("STATE"))
    compare(taught=False)
    compare(taught=True)
    for no_class in (-1, 65536, max(map(len, trained.classes))):
        assert cpu("teach", samples[0], np.full(len(answers), no_class, np.intc), None) == REFUSED
    cpu("save", state := cpu.words("STATE"))
    assert not np.array_equal(state, fresh)
    cpu.power_up()
    assert cpu("load", state) == 0 and cpu("load", fresh ^ (np.arange(len(fresh)) == 0)) == REFUSED
    compare(taught=True)
    cpu("save", state)
    assert np.array_equal(cpu.design.layout.learned(state).wiring.weight, model.read().wiring.weight)


def test_a_trained_network_classifies_and_learns_as_the_model_does_and_its_names_stay_text(tmp_path):
    names, points = ['a "b" \\', "c\n*/ ??/ Ω1"], np.random.default_rng(0).normal(size=(60, 2))
    data = api.Data.of(points, np.where(points[:, 0] > points[:, 1], *names))
    network = api.Network.for_data(data, hidden=3)
    network.train(data, epochs=5)
    check_classifier(Cpu(tmp_path, "lilarti", network=network, lanes=2))

    (tmp_path / "names.c").write_text(
        '#include "sw/x.h"\nconst char *names[] = X_CLASS_NAMES;'
        "double scales[][X_INPUTS] = {X_STEPS, X_OFFSETS};\n"
    )
    subprocess.run(
        [find("cc"), *STRICT, "-shared", "-fPIC", "names.c", "-o", "names.so"], cwd=tmp_path, check=True
    )
    library = ctypes.CDLL(str(tmp_path / "names.so"))
    assert [name.decode() for name in (ctypes.c_char_p * 2).in_dll(library, "names")] == names
    assert list((ctypes.c_double * 4).in_dll(library, "scales")) == [
        *network.coding.step,
        *network.coding.offset,
    ]


@pytest.mark.signoff
@pytest.mark.parametrize(
    "options", designs.find("classifier").samples, ids=lambda options: str(options["lanes"])
)
def test_classifiers_of_every_width_and_with_several_questions(tmp_path, options):
    check_classifier(Cpu(tmp_path, "classifier", **options))


@pytest.mark.signoff
@pytest.mark.parametrize("name", designs.names())
def test_every_driver_compiles_with_no_library_and_its_header_in_cpp(tmp_path, name):
    api.write_verilog(name, tmp_path, prefix="x", bus="axi-lite", **designs.find(name).samples[0])
    link = ["-nostdlib", "-shared", "-fPIC", "-fno-stack-protector", "-Wl,--no-undefined"]
    subprocess.run([find("cc"), *STRICT, *link, "sw/x.c"], cwd=tmp_path, check=True)
    subprocess.run(
        [find("c++"), "-Wall", "-Werror", "-fsyntax-only", "-xc++", "sw/x.h"], cwd=tmp_path, check=True
    )
