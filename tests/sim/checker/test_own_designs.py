"""`Bench` and `Rig` in the hands of a user, who makes mistakes."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import pywellen
from amaranth import Module, Signal, signed
from amaranth.lib import data, enum, stream, wiring
from amaranth.lib.fifo import AsyncFIFO
from amaranth.lib.wiring import In, Out
from hypothesis import given
from hypothesis import strategies as st

from aplysia import Bench, InputError, Mismatch, Rig
from aplysia.sim.checker import tools
from aplysia.sim.checker.player import Options
from aplysia.sim.checker.traces import Field

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")


class Op(enum.Enum, shape=1):
    ADD = 0
    SUBTRACT = 1


class Job(data.Struct):
    op: Op
    terms: data.ArrayLayout(signed(8), 3)
    wide: signed(100)


class Totaller(wiring.Component):
    i: In(stream.Signature(Job, always_ready=True))
    scale: In(2, init=1)
    total: Out(signed(102))
    echo: Out(signed(8)).array(3)

    def elaborate(self, platform):
        m, job = Module(), self.i.payload
        m.d.comb += [echo.eq(term) for echo, term in zip(self.echo, job.terms, strict=True)]
        with m.If(self.i.valid & (job.op == Op.ADD)):
            m.d.sync += self.total.eq(job.wide * self.scale + sum(job.terms))
        with m.Elif(self.i.valid):
            m.d.sync += self.total.eq(job.wide - sum(job.terms))
        return m


class Adder(wiring.Component):
    a: In(8)
    b: In(signed(4))
    total: Out(signed(10))

    def __init__(self, error=0):
        super().__init__()
        self.error = error

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.total.eq(self.a + self.b + self.error)
        return m


@pytest.mark.parametrize("simulator", tools.SIMULATORS)
def test_streams_layouts_and_wide_signals_against_a_function(simulator, tmp_path):
    random, state = np.random.default_rng(0), {"total": 0}
    inputs = {
        "rst": np.arange(200) == 50,
        "i_valid": random.integers(2, size=200),
        "i_payload_op": [Op(bit) for bit in random.integers(2, size=200)],
        "i_payload_terms": random.integers(-128, 128, (200, 3)),
        "i_payload_wide": [int(n) << 40 | 5 for n in random.integers(-(2**59), 2**59, 200)],
    }

    def model(rst, i_valid, i_payload_op, i_payload_terms, i_payload_wide):
        answer = {"total": state["total"], "echo": i_payload_terms}
        if i_valid or rst:
            state["total"] = (not rst) * (i_payload_wide + (-1) ** i_payload_op * sum(i_payload_terms))
        return answer

    with Bench(simulator, Totaller(), out=tmp_path) as bench:
        seen = bench.check(inputs, model)
        assert bench.cycles_checked == 200 and max(seen["total"]) > 2**90 < -min(seen["total"])
        with pytest.raises(Mismatch, match=f"cycle 201: total is {state['total']} in the hardware") as caught:
            bench.check({"total": [None, state["total"] ^ 1 << 80], "echo": None})
    waves = {each.full_name: each.signal for each in pywellen.Waveform(str(caught.value.waveform)).all_vars()}
    assert waves["inputs.scale"].value_at(2000) == 1
    assert waves["hardware.echo_2"].value_at(1500) == inputs["i_payload_terms"][150, 2] % 256


def test_a_long_check_names_the_first_wrong_cycle_and_the_bench_keeps_its_order():
    a = np.random.default_rng(0).integers(256, size=600_000)
    total = np.ma.array(a - 1)
    total[[200_000, 400_001, 500_000]] += 1
    total[200_000] = np.ma.masked
    with Bench("verilator", Adder()) as bench:
        assert np.array_equal(bench.check({"a": a, "b": 0}, {"total": a})["total"], a)
        with pytest.raises(Mismatch, match="cycle 1000001:"):
            bench.check({"a": a, "b": -1, "total": total})


@pytest.mark.parametrize(
    ("signals", "model", "complaint"),
    [
        (
            {"a": [1], "total": [1], "carry": [0]},
            None,
            "no input or probe 'carry'; choose from rst, a, b, total",
        ),
        ({"a": [1], "totl": [1]}, None, "did you mean 'total'"),
        ({"a": [1]}, None, "nothing checks total"),
        (
            {"a": [1, 256], "total": [1, 0]},
            None,
            "a is 256 in cycle 1, but its 8 unsigned bits hold 0 to 255",
        ),
        ({"a": [-1], "total": [255]}, None, "a is -1 in cycle 0"),
        ({"b": np.array([8], np.uint8), "total": [-8]}, None, "4 signed bits hold -8 to 7"),
        ({"a": [2**64], "total": [0]}, None, f"a is {2**64}"),
        ({"a": [1, 1.5], "total": [1, 1]}, None, "is 1.5 in cycle 1"),
        ({"a": [1], "total": np.array([np.nan])}, None, "not an array of float64"),
        ({"a": ["1"], "total": [1]}, None, "whole number"),
        ({"a": [1, None], "total": [1, 0]}, None, "a has no value in cycle 1"),
        ({"a": [1, 1], "total": [1]}, None, "total has 1 but a has 2"),
        ({"a": [[1, 1]], "total": [1]}, None, "one number for each cycle"),
        ({"a": [], "total": []}, None, "no cycles"),
        ({"a": 1, "total": 1}, None, "no cycles"),
        ({"a": [1], "total": None}, None, "nothing was compared"),
        ({"a": [1], "total": [1]}, {"total": [2]}, "given twice"),
        ({"a": [1]}, np.array([1]), "a model is"),
        ({"a": [1]}, lambda a: None, "nothing was compared"),
        ({"a": [1]}, lambda a: {}, "nothing checks total"),
        ({"a": [1]}, lambda x: x, "parameter 'x'"),
        ({"a": [1]}, lambda a: a / 1, "is 1.0 in cycle 0"),
        ({"a": [1]}, lambda a: {"total": a, "sum": a}, "no input or probe 'sum'"),
        ({"a": [1]}, lambda a: {"total": a, "a": 2}, "given twice"),
        ({"a": [1, 0]}, lambda a: {"total": a} if a else {}, "in only one of cycles 0 and 1"),
    ],
)
def test_a_mistake_gets_one_line(signals, model, complaint):
    with Bench("amaranth", Adder()) as bench, pytest.raises(InputError, match=complaint) as caught:
        bench.check(signals, model)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("simulator", "rig", "complaint"),
    [
        ("iverilog", Adder, "no simulator 'iverilog'"),
        ("amaranth", lambda: Rig(Module()), "no probes"),
        ("amaranth", lambda: "adder.v", "use Rig.of_verilog"),
        (
            "amaranth",
            lambda: Rig(Module(), [Signal(name="x")], [Signal(name="x")]),
            "two signals are named x",
        ),
        (
            "icarus",
            lambda: Rig(fifo := AsyncFIFO(width=1, depth=2), [], [fifo.r_rdy]),
            "clock the domain 'read'",
        ),
    ],
)
def test_a_rig_that_cannot_be_checked_is_refused(simulator, rig, complaint):
    with pytest.raises(InputError, match=complaint):
        Bench(simulator, rig)


def test_a_model_may_choose_the_inputs_and_reuse_its_dict():
    row = {"a": 0, "total": 0}

    def model():
        row["a"] = row["total"] = row["a"] + 1
        return row

    with Bench("amaranth", Adder()) as bench:
        assert bench.check({}, model, cycles=3)["total"].tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="closed"):
        bench.check({"total": [0]})


def test_a_design_that_changes_under_one_key_is_built_again():
    with Bench("icarus", lambda: Rig(Adder()), Options(key="adder")) as bench:
        bench.check({"total": [0]})
    with Bench("icarus", lambda: Rig(Adder(1)), Options(key="adder")) as bench, pytest.raises(Mismatch):
        bench.check({"total": [0]})


@given(st.integers(1, 200), st.booleans(), st.data())
def test_a_field_gives_back_what_it_stored(bits, is_signed, draws):
    low = -is_signed << bits - 1
    numbers = [low, low + 2**bits - 1, *draws.draw(st.lists(st.integers(low, low + 2**bits - 1)))]
    field = Field("x", is_signed, None, bits)
    field.store(np.array(numbers, object), stored := np.zeros(len(numbers), field.type))
    assert field.load(stored).tolist() == numbers


def test_the_checker_imports_neither_numba_nor_a_processor():
    code = "import sys; from aplysia import Bench, Rig; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "checker" in modules and not any(word in modules for word in ("numba", "temperon", "lilarti"))


# Verilog

SCALER = """\
`timescale 1ns/1ps
`default_nettype none
`include "gain table.vh"  // module decoy;
module rig #(parameter W = 4, parameter [71:0] BIAS = 0) (
  input wire ck, aresetn, input wire signed [W-1:0] in, output reg signed [71:0] out);
  wire signed [7:0] gain;
  harness lookup (in[0], gain);
  always @(posedge ck or negedge aresetn)
    if (!aresetn) out <= 0; else out <= in * gain + $signed(BIAS) + `EXTRA;
endmodule
"""
TABLE = """\
module harness (input wire row, output wire [7:0] gain);
  reg [7:0] gains [0:1];
  initial $readmemh("gains.hex", gains);
  assign gain = gains[row];
endmodule
"""


@pytest.fixture
def scaler(tmp_path):
    folder = tmp_path / "my rtl"
    folder.mkdir()
    (folder / "gain table.vh").write_text(TABLE)
    (folder / "gains.hex").write_text("03 fe\n")
    (folder / "a scaler.v").write_text(SCALER + "// \xb5", "utf-8-sig", newline="\r\n")
    return folder / "a scaler.v"


def only(monkeypatch, program):
    find = tools.find
    monkeypatch.setattr(
        tools, "find", lambda name: None if name in {"iverilog", "verilator"} - {program} else find(name)
    )


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
def test_a_verilog_file_with_either_simulator_alone(simulator, scaler, monkeypatch):
    only(monkeypatch, tools.NEEDS[simulator].program)
    rig = Rig.of_verilog(scaler, parameters={"W": 6, "BIAS": 2**66}, defines={"EXTRA": 7})
    x = np.arange(-32, 32)
    out = [0, *(int(n) * (-2 if n % 2 else 3) + 2**66 + 7 for n in x[:-1])]
    with Bench(simulator, rig) as bench:
        assert (bench.inputs, bench.probes) == (["aresetn", "in"], ["out"])
        bench.check({"in": x, "out": out})
        bench.check({"aresetn": [0, 1, 1], "out": [0, 0, 2**66 + 7]})
        with pytest.raises(Mismatch, match="cycle 67"):
            bench.check({"out": [7]})


def test_an_edit_to_an_included_file_is_seen(scaler):
    for table, answer in ((TABLE, 6), (TABLE.replace("[row]", "[!row]"), -4)):
        scaler.with_name("gain table.vh").write_text(table)
        with Bench("icarus", Rig.of_verilog(scaler, defines={"EXTRA": 0})) as bench:
            assert bench.check({"in": 2, "out": [0, answer]})["out"][1] == answer


def test_verilog_with_no_clock_or_with_a_reset_that_must_be_named(tmp_path):
    (file := tmp_path / "two.sv").write_text(
        "typedef struct packed {logic [2:0] a; logic [1:0][1:0] b;} pair;\n"
        "module flip (input pair x, output [6:0] y); assign y = ~x; endmodule\n"
        "module count (input clk_i, go, output reg [3:0] n);\n"
        "always @(posedge clk_i) n <= go ? n + 1 : 0; endmodule"
    )
    flip = Rig.of_verilog(file, top="flip")
    for x in (range(128), [5]):  # one rig serves any number of benches
        with Bench("icarus", flip) as bench:
            bench.check({"x": x}, lambda x: 127 - x)
    with Bench("icarus", Rig.of_verilog(file, top="count", reset="go", reset_level=0)) as bench:
        bench.check({"n": np.arange(40) % 16})
    with Bench("icarus", Rig.of_verilog(file, top="count")) as bench, pytest.raises(Mismatch, match="n is X"):
        bench.check({"n": [0]})
    with pytest.raises(InputError, match="cannot run Verilog"):
        Bench("amaranth", flip)


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        (None, {}, "mine.v: No such file"),
        ("", {}, "no Verilog module"),
        ("module a (output y);\n  assign y = ;\nendmodule", {}, "mine.v:2"),
        ("module a; endmodule module b; endmodule", {}, "which module to check: a, b"),
        ("module adder; endmodule", {"top": "addr"}, "did you mean 'adder'"),
        ("module a #(parameter WIDTH = 1) (); endmodule", {"parameters": {"WIDHT": 2}}, "WIDHT"),
        ("module a (input clk); endmodule", {"clock": "clock"}, "no one-bit input 'clock'"),
        ("module a (input rd_clk, wr_clk); endmodule", {}, "which input is the clock: rd_clk or wr_clk"),
        ("module a (inout pin); endmodule", {}, "pin is an inout"),
        ("module a (input [7:0] rows [0:3]); endmodule", {}, "rows is not a packed vector"),
    ],
)
def test_verilog_that_cannot_be_checked_gets_one_line(text, options, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if text is not None:
        Path("mine.v").write_text(text)
    with pytest.raises(InputError, match=complaint) as caught:
        Rig.of_verilog("mine.v", **options)
    assert "\n" not in str(caught.value)
