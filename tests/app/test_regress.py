"""`aplysia regress`, as a user runs it."""

import html
import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import pywellen

from aplysia import write_verilog
from aplysia.sim.regress import regression
from aplysia.sim.regress.run import Result
from aplysia.sim.regress.stand import Verdict
from aplysia.sim.regress.suites import SUITES

ONE_CASE = ("--test", "ties", "--seeds", 1, "--workers", 1)


def junit(figures):
    return ElementTree.parse(Path(figures["out"], "junit.xml")).getroot()


@pytest.mark.parametrize("suite", SUITES)
def test_the_quick_regression(aplysia, suite):
    tests = len(SUITES[suite].tests) - ("long" in SUITES[suite].test_names)
    seeds = 4 if suite in ("temperon", "lilarti", "link") else 2  # every two seeds take another build
    run = aplysia("regress", suite, "--seeds", seeds, "--workers", 1, "--json")
    figures = run.figures
    assert run.status == 0, [failure.attrib for failure in junit(figures).iterfind(".//testcase/*")]
    assert figures["engine"] == "verilator"
    assert figures["passed"] == len(junit(figures).findall(".//testcase")) == seeds * tests
    assert figures["cycles_checked"] > 4000 * seeds * tests or suite == "link"
    assert figures["bins_hit"] > 0.7 * figures["bins"]
    bins = ElementTree.parse(Path(figures["out"], "coverage.xml")).getroot()
    assert (int(bins.get("coverage")), int(bins.get("size"))) == (figures["bins_hit"], figures["bins"])
    assert f"{suite}.resets" in Path(figures["out"], "report.html").read_text()


def test_the_report_says_how_to_repeat_the_run_and_each_case_has_its_waves(aplysia):
    words = "regress temperon --test ties --seeds 2 --workers 1 --engine icarus --waves --out out"
    assert aplysia(*words.split()).status == 0
    page, suite = html.unescape(Path("out/report.html").read_text()), SUITES["temperon"]
    purpose = suite.tests[suite.test_names.index("ties")].__doc__
    for fact in (
        f"aplysia {words}",
        json.dumps(suite.designs[0]),
        "0, 1",
        purpose,
        f"numpy {np.__version__}",
    ):
        assert fact in page
    for seed in (0, 1):
        waves = pywellen.Waveform(f"out/waves/temperon-ties-{seed}.fst")
        assert any(".hardware.network." in signal.full_name for signal in waves.all_vars())


def test_ctrl_c_exits_with_130_and_keeps_the_results_so_far(aplysia, monkeypatch):
    def cut_short(setup, jobs, *_):
        yield Result(jobs[0], Verdict(checked=5))
        raise KeyboardInterrupt

    monkeypatch.setattr(regression, "run", cut_short)
    run = aplysia("regress", "link", "--json")
    assert (run.status, run.figures["passed"], len(junit(run.figures).findall(".//testcase"))) == (130, 1, 1)
    assert "<h1>Interrupted</h1>" in Path(run.figures["out"], "report.html").read_text()


@pytest.mark.parametrize("words", [("--test", "nothing*"), ("--seeds", 0), ("link", "--test", "ties")])
def test_an_empty_selection_fails(aplysia, words):
    run = aplysia("regress", *words)
    assert run.status == 1 and "nothing was checked" in run.err and not Path("runs").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("turtle",), "there is no suite 'turtle'"),
        (("--seeds", -1), "--seeds must be"),
        (("--engine", "golden"), "invalid choice"),
        (("--replay", "missing.json"), "missing.json: No such file"),
        (("--replay", __file__), "not a regression case"),
        (("--verilog", __file__), "name one folder from `aplysia verilog`"),
    ],
)
def test_bad_input_gets_one_line(aplysia, words, cause):
    run = aplysia("regress", *words)
    assert run.status == 2 and cause in run.err and run.err.count("\n") == 1


@pytest.fixture
def core(tmp_path):
    write_verilog("temperon", tmp_path / "mine", prefix="mine", reset="low", cells=3)
    return tmp_path / "mine/rtl/mine_core.v"


def test_a_fault_in_a_users_verilog_is_shrunk_to_a_case_that_replays(aplysia, core):
    good = core.read_text()
    assert "16'h7800" in good
    Path("my <edit>.v").write_text(good.replace("16'h7800", "16'h77ff"))  # the clamp at +3
    edited = ("--verilog", "mine", "my <edit>.v")
    run = aplysia("regress", *edited, "--test", "extremes", "--seeds", 1, "--shrink", 60, "--out", "bad")
    assert run.status == 1 and "o_data is 30719 in the hardware and 30720 in the model" in run.out

    case = Path("bad/temperon-extremes-0.case.json")
    assert [action["do"] for action in json.loads(case.read_text())["actions"]] == ["load", "run", "read"]
    assert case.stat().st_size < 800 and Path("bad/temperon-extremes-0.vcd").read_text().count("o_data") == 2
    assert junit({"out": "bad"}).find(".//failure").get("type") == "mismatch"
    assert "my &lt;edit&gt;.v" in Path("bad/report.html").read_text()

    again = aplysia(*shlex.split(run.out.split("repeat with: aplysia ")[1].splitlines()[0]))
    assert again.status == 1 and "o_data is 30719" in again.out
    assert aplysia("regress", "--replay", case, "--verilog", core, "--engine", "icarus").status == 0


@pytest.mark.parametrize(
    ("fault", "problem", "count"),
    [
        ("initial #500 $finish;", "crash", "crashes"),
        ("not Verilog", "crash", "crashes"),
        ("reg spin = 0; initial #500 forever spin = !spin;", "hang", "hangs"),
    ],
)
def test_a_crash_or_a_hang_fails(aplysia, core, fault, problem, count):
    core.write_text(core.read_text().replace("endmodule", f"{fault}\nendmodule", 1))
    timeout = 4 if problem == "hang" else 900
    run = aplysia(
        "regress", "--verilog", core, *ONE_CASE, "--engine", "icarus", "--timeout", timeout, "--json"
    )
    assert (run.status, run.figures[count], run.figures["passed"]) == (1, 1, 0)
    assert junit(run.figures).find(".//error").get("type") == problem
    assert Path(run.figures["saved_cases"][0]).exists()


def test_verilog_that_would_go_unchecked_is_refused(aplysia, core):
    Path("other.v").write_text("// module mine_core\nmodule other; endmodule\n")
    assert "it defines neither mine_axis nor" in aplysia("regress", "--verilog", "mine", "other.v").err
    assert "only that suite" in aplysia("regress", "link", "--verilog", "mine").err
    assert "needs Icarus or Verilator" in aplysia("regress", "--verilog", "mine", "--engine", "amaranth").err
