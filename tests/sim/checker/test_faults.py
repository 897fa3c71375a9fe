"""The checker catches faults that are planted in the hardware, and the simulators' traps."""

import contextlib
import dataclasses
import tempfile

import numpy as np
import pytest
import pywellen
from amaranth import Instance, Module, Mux, Signal
from amaranth.hdl import Fragment
from amaranth.lib.memory import Memory

from aplysia import Failure, Mismatch, TemperonParams
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.temperon.cycles.system import TemperonCycles
from aplysia.golden.temperon.state import Record, State, random_weights
from aplysia.hdl.temperon import likelihood, turtle, update
from aplysia.hdl.temperon.system import Temperon
from aplysia.hdl.temperon.threshold import Threshold
from aplysia.lab import doctor
from aplysia.sim.checker import tools
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.build import build
from aplysia.sim.checker.launch import run_tests
from aplysia.sim.checker.rig import Rig, Wrapper
from aplysia.sim.lockstep import LockStep, processor_rig

PARAMS = TemperonParams(cells=4)
GLITCH = 345


def caught(simulator, out, hardware=PARAMS, weight=None):
    bench = Bench(simulator, lambda: processor_rig(Temperon(hardware)), command="aplysia again", out=out)
    weights = random_weights(PARAMS, 4)
    if weight is not None:
        weights[4:] = weight
    with (
        contextlib.closing(LockStep(bench, TemperonCycles(PARAMS))) as bus,
        pytest.raises(Mismatch) as mismatch,
    ):
        driver = TemperonDriver(PARAMS, bus)
        driver.load(State.start(weights))
        driver.run(Record.empty(PARAMS, 200), replay=False)
    return mismatch.value


@pytest.mark.parametrize("simulator", ["amaranth", "icarus", "verilator"])
def test_a_glitch_of_one_cycle_is_caught_and_shown(simulator, monkeypatch, tmp_path):
    healthy = Threshold.elaborate

    def glitching(self, platform):
        m, shown, self.total = Module(), self.total, Signal.like(self.total)
        m.submodules.healthy = healthy(self, platform)
        cycle = Signal(16)
        m.d.sync += cycle.eq(cycle + 1)
        m.d.comb += shown.eq(self.total ^ (cycle == GLITCH))
        return m

    monkeypatch.setattr(Threshold, "elaborate", glitching)
    mismatch = caught(simulator, tmp_path)
    cycle, signal, model, hardware = mismatch.difference
    assert (cycle, signal, hardware) == (GLITCH, "sums[0]", model ^ 1)
    for words in (
        f"cycle {GLITCH}",
        "step ",
        "sums[0]",
        f"{hardware} in the hardware",
        f"{model} in the model",
        "aplysia again",
    ):
        assert words in str(mismatch)

    waves = {
        variable.full_name: variable.signal
        for variable in pywellen.Waveform(str(mismatch.waveform)).all_vars()
    }
    ours, theirs = waves["model.sums_0"], waves["hardware.sums_0"]
    assert [
        c for c in range(GLITCH - 60, GLITCH + 60) if ours.value_at(10 * c) != theirs.value_at(10 * c)
    ] == [GLITCH]


@pytest.mark.parametrize(
    ("module", "name", "value", "signal"),
    [
        (update, "_LIMIT", 31, "weights"),
        (likelihood, "LEVEL_MARK", 2**23 - 400_000, "marked"),
        (likelihood, "DECAY", likelihood.DECAY + 8, "level"),
        (turtle, "NEAR", turtle.WORLD_ONE, "senses"),
    ],
)
def test_a_wrong_constant_is_caught_where_it_first_shows(module, name, value, signal, monkeypatch, tmp_path):
    monkeypatch.setattr(module, name, value)
    assert caught("icarus", tmp_path, weight=30000).difference.signal.partition("[")[0] == signal


def test_a_missing_rule_is_caught(tmp_path):
    hardware = dataclasses.replace(PARAMS, forced_oscillation=False)
    assert caught("icarus", tmp_path, hardware, weight=30000).difference.signal == "outputs[0]"


def test_an_x_is_a_mismatch_even_where_the_model_has_0(tmp_path):
    def rig():
        m, look = Module(), Signal()
        m.submodules.memory = memory = Memory(shape=8, depth=4, init=[])
        port = memory.read_port()
        m.d.comb += port.en.eq(0)
        return Rig(m, {"look": look}, {"data": Mux(look, port.data, 0)})

    with Bench("icarus", rig, out=tmp_path) as bench:
        bench.check({"look": np.zeros(5, int), "data": np.zeros(5, int)})
        with pytest.raises(Mismatch, match="cycle 6: data is X in the hardware and 0 in the model"):
            bench.check({"look": np.array([0, 1]), "data": np.zeros(2, int)})
    assert "bx" in (tmp_path / "mismatch.vcd").read_text()


def test_if_else_logic_is_not_x_under_g2012():
    def rig():
        m, never, output = Module(), Signal(), Signal(2)
        with m.If(never):
            m.d.comb += output.eq(1)
        with m.Else():
            m.d.comb += output.eq(2)
        m.d.sync += never.eq(never)
        return Rig(m, {}, {"output": output})

    with Bench("icarus", rig) as bench:
        assert bench.check({"output": np.full(3, 2)})["output"].tolist() == [2, 2, 2]


def test_a_simulator_that_stops_is_a_failure():
    quitter = {"quitter.v": "module quitter(output o); assign o = 0; initial #100 $finish; endmodule"}
    output = Signal()
    with Bench("icarus", lambda: Rig(Instance("quitter", o_o=output), {}, {"o": output}, quitter)) as bench:
        with pytest.raises(Failure, match=r"(?s)simulator has stopped(?!.*INFO)"):
            bench.check({"o": np.zeros(100, int)})


@pytest.mark.parametrize("source", ["", "import cocotb\n@cocotb.test()\nasync def fails(dut): assert False"])
def test_cocotb_tests_that_fail_or_are_missing_are_a_failure(source, tmp_path, monkeypatch):
    (tmp_path / "some_tests.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(Failure):
        run_tests(build("icarus", "top", {"top.v": "module top(input a); endmodule"}), "some_tests", tmp_path)


@pytest.mark.parametrize(
    ("said", "complaint"), [(None, "not installed"), ("Verilator 5.006 2023-01-22", "5.006 is too old")]
)
def test_an_unusable_simulator_gets_one_line(said, complaint, aplysia, tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "search_path", lambda: str(tmp_path))
    if said:
        (tmp_path / "verilator").write_text(f"#!/bin/sh\necho {said}")
        (tmp_path / "verilator").chmod(0o755)
    status, _, err = aplysia("turtle", "--engine", "verilator")
    assert (status, err.count("\n")) == (2, 1)
    assert complaint in err
    assert tools.fastest() == "amaranth"
    assert aplysia("doctor", "--quick", "--json").figures["verilator"]["state"] == "unavailable"


@pytest.mark.parametrize("lanes", [16, pytest.param(2048, marks=pytest.mark.signoff)])
def test_the_largest_advertised_network_elaborates(lanes):
    wrapper = Wrapper(processor_rig(Temperon(TemperonParams(cells=2048, lanes=lanes))))
    assert Fragment.get(wrapper, None).subfragments
    assert max(map(len, wrapper.probes.values())) <= 4096


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
def test_spaces_and_a_users_own_settings_do_no_harm(simulator, tmp_path, monkeypatch):
    (folder := tmp_path / "Jo's $files (new)").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    settings = {"TMPDIR": str(folder), "COCOTB_TEST_FILTER": "mine", "GPI_EXTRA": "mine", "RANDOM_SEED": "x"}
    for name, value in (settings | {"VERILATOR_ROOT": "/", "MAKEFLAGS": "-n", "COVERAGE": "1"}).items():
        monkeypatch.setenv(name, value)
    assert doctor._engine(simulator, try_out=True).state == "works"
    if simulator == "verilator":  # the doctor must see through the build that is now in the cache
        monkeypatch.setenv("CXXFLAGS", "-fno-such-option")
        state, detail = doctor._engine(simulator, try_out=True)
        assert state == "broken" and "no-such-option" in detail
