import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import pywellen
from PIL import Image

from aplysia import Temperon

QUICK = ("turtle", "--engine", "golden", "--no-pictures")
RUN4 = Path(__file__).parents[1] / "vectors" / "temperon" / "run4"


def test_the_default_run_is_checked_on_the_fastest_simulator(aplysia):
    figures = aplysia("turtle", "--steps", 500, "--seed", 27, "--json").figures
    assert (figures["engine"], figures["steps"], figures["mismatches"]) == ("verilator", 500, 0)
    assert figures["cycles_checked"] > 16 * 500
    saved = np.load("runs/turtle-1/run.npz")
    for name, expected in Temperon(seed=27).run(500)._asdict().items():
        np.testing.assert_array_equal(saved[name], expected)
    for name in ("trail", "outputs", "weights"):
        assert len(Image.open(f"runs/turtle-1/{name}.png").getcolors(1 << 24)) > 100


def test_a_thesis_run_is_replayed_and_written_back(aplysia):
    words = (
        "--weights",
        RUN4 / "weights1.dat",
        "--senses",
        RUN4 / "run.npz",
        "--expect",
        RUN4 / "netdata1.dat",
    )
    assert aplysia(*QUICK, *words, "--thesis-files", "--out", "a").status == 0
    assert Path("a/netdata1.dat").read_bytes() == (RUN4 / "netdata1.dat").read_bytes()
    status, out, _ = aplysia(*QUICK, *words, "--no-forced-oscillation")
    assert status == 1
    assert "part from" in out


def test_a_run_resumes_on_another_engine_and_lane_count(aplysia):
    aplysia(*QUICK, "--cells", 6, "--steps", 300, "--dot", -0.2, 0.1, "--out", "a")
    aplysia(*QUICK, "--resume", "a/run.npz", "--steps", 40, "--engine", "icarus", "--lanes", 4, "--out", "b")
    whole = Temperon(cells=6, dot=(-0.2, 0.1))
    np.testing.assert_array_equal(np.load("b/run.npz")["pose"], whole.run(340).pose[300:])
    assert Temperon.load("b/run.npz").state == whole.state


@pytest.mark.parametrize(
    "engine", ["amaranth", "icarus", pytest.param("verilator", marks=pytest.mark.signoff)]
)
def test_waves(aplysia, engine):
    assert (
        aplysia(*QUICK, "--engine", engine, "--cells", 2, "--steps", 3, "--waves", "--out", "a").status == 0
    )
    (waves,) = Path("a").glob("waves.*")
    assert any("likelihood" in variable.full_name for variable in pywellen.Waveform(str(waves)).all_vars())


def bad_files():
    good = np.fromfile(RUN4 / "weights1.dat", ">f8")
    good[:-1].tofile("cut.dat")
    for name, value in (("nan", np.nan), ("big", 3.001)):
        np.where(np.arange(len(good)) == 14, value, good).astype(">f8").tofile(f"{name}.dat")
    Temperon().save("state.npz")
    Temperon(turtle=False, reward=True).save("agent.npz")
    np.save("square.npy", np.zeros((4, 4)))
    np.savez("two.npz", senses=np.full((3, 5), 2))
    np.savez("narrow.npz", senses=np.zeros((3, 4)))
    Path("cut.npz").write_bytes((RUN4 / "run.npz").read_bytes()[:900])
    Path("word.csv").write_text("0,1,1,1,1,1,1\n1,0,1,one,1,1,1\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--weights cut.dat", "cut.dat: 824 bytes"),
        ("--weights nan.dat", "nan.dat: row 2, column 2: a weight must be from -3 to 3, not nan"),
        ("--weights big.dat", "not 3.001"),
        ("--weights square.npy", "4 rows of 9"),
        ("--weights word.csv", "row 2, column 4"),
        ("--weights absent.dat", "absent.dat: No such file"),
        ("--senses two.npz", "0 or 1"),
        ("--senses narrow.npz", "4 columns"),
        ("--senses cut.npz", "cut.npz: not a whole"),
        ("--resume two.npz", "two.npz"),
        ("--resume state.npz --rescale", "its own rescale"),
        ("--resume state.npz --seed 5", "its own seed"),
        ("--resume agent.npz", "agent.npz has no turtle"),
        ("--thesis-files --sense-count 3", "for 5 senses"),
        ("--cells 0", "cells must be"),
        ("--cells 1000000", "20,000"),
        ("--cells 5000 --engine icarus", "4,096"),
        ("--lanes 17", "lanes must be"),
        ("--lanes 0", "lanes must be"),
        ("--steps 0", "steps must be"),
        ("--steps ten", "invalid int"),
        ("--seed -1", "seed must be"),
        ("--dot 2 0", "from -1 to 1"),
        ("--dot nan 0", "from -1 to 1"),
        ("--cells 40 --thesis-files", "at most 32"),
        ("--waves", "need a simulator"),
    ],
)
def test_bad_input_gets_one_line_and_keeps_earlier_results(aplysia, words, cause):
    bad_files()
    Path("a").mkdir()
    Path("a/run.npz").write_text("earlier")
    status, out, err = aplysia(*QUICK, *words.split(), "--out", "a", "--force", "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert {path.name: path.read_text() for path in Path("a").iterdir()} == {"run.npz": "earlier"}


def test_an_earlier_result_is_replaced_only_when_asked(aplysia):
    assert [aplysia(*QUICK, "--steps", n, "--out", "a").status for n in (5, 6)] == [0, 2]
    assert len(np.load("a/run.npz")["outputs"]) == 5
    assert aplysia(*QUICK, "--steps", 7, "--out", "a", "--force").status == 0
    assert len(np.load("a/run.npz")["outputs"]) == 7


def test_a_forced_run_drops_the_pictures_and_waves_of_the_last_but_no_weight_file(aplysia):
    Path("a").mkdir()
    for name in ("trail.png", "waves.fst", "weights1.dat"):
        Path("a", name).write_text("earlier")
    assert aplysia(*QUICK, "--steps", 7, "--out", "a", "--force").status == 0
    assert {path.name for path in Path("a").iterdir()} == {"run.npz", "weights1.dat"}


@pytest.mark.parametrize("engine", ["golden", "verilator"])
def test_ctrl_c_keeps_what_was_done(engine, tmp_path):
    # The run says when it is under way, and Ctrl-C goes to its whole process group, as from a terminal.
    announcing = (
        "import sys, tqdm, aplysia.cli; tqdm.tqdm.update = lambda *_: print(flush=True);"
        "sys.exit(aplysia.cli.main())"
    )
    words = [*QUICK, "--engine", engine, "--steps", str(10**9), "--out", tmp_path]
    with subprocess.Popen(
        [sys.executable, "-c", announcing, *words], stdout=subprocess.PIPE, start_new_session=True
    ) as run:
        run.stdout.readline()
        os.killpg(run.pid, signal.SIGINT)
        assert b"--resume" in run.stdout.read()
    assert run.returncode == 130
    steps, whole = len(np.load(tmp_path / "run.npz")["outputs"]), Temperon()
    whole.run(steps)
    assert Temperon.load(tmp_path / "run.npz").state == whole.state


def test_doctor_tries_every_engine(aplysia):
    figures = aplysia("doctor", "--json").figures
    assert {figures[engine]["state"] for engine in ("golden", "amaranth", "icarus", "verilator")} == {"works"}


def test_a_rewarded_run_goes_on_without_its_dot(aplysia):
    network = Temperon(reward=True)
    while not network.peek().reward:
        network.step()
    network.save("paid.npz")
    words = "--resume", "paid.npz", "--no-has-dot", "--engine", "golden", "--no-pictures"
    assert aplysia("turtle", *words).status == 0
