import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

from aplysia import read_genome, wire
from aplysia.lab.evolution.running import JOURNAL
from aplysia.sim.executor import Executor
from aplysia.sim.executor.worker import Outcome

DATA = "--data", "iris.csv", "--test", "test.csv", "--label", "kind", "--epochs", "5", "--seed", "3"
EVOLVE = "evolve", *DATA, "--population", "4", "--connections", "90"


def save(name, rows, shift=0):
    values, labels = load_iris(return_X_y=True)
    table = np.c_[values, (labels + shift) % 3][np.random.default_rng(0).permutation(150)[rows]]
    np.savetxt(name, table, "%g", ",", header="a,b,c,d,kind", comments="")


def results(folder):
    return {
        file.name: file.read_bytes() for file in Path(folder).glob("*") if file.suffix in (".toml", ".csv")
    }


@pytest.fixture(autouse=True)
def iris_in_this_process(aplysia, monkeypatch):
    save("iris.csv", slice(100))
    save("test.csv", slice(100, None))
    monkeypatch.setattr(Executor, "map", lambda _, call, items: ((i, Outcome(call(i))) for i in items))


def test_train_takes_the_genomes_and_gets_the_same_score(aplysia):
    assert "iris.csv" in aplysia(*EVOLVE, "--generations", 2).out.splitlines()[0]
    found = aplysia(*EVOLVE, "--generations", 3, "--json").figures
    folder = Path("runs/evolve-iris")
    assert (found["trials"], found["trials_kept"], len(found["read"])) == (12, 8, 2)
    assert set(results(folder)) == {"best.toml", "trials.csv", *(row["file"] for row in found["front"])}
    for row in found["front"]:
        assert len(wire(read_genome(folder / row["file"]), 3)) == row["connections"] <= 90
    for genome, row in ([folder / "best.toml"], found["best"]), ([], found["sized"]):
        assert aplysia("train", *genome, *DATA, "--json").figures["test_accuracy"] == row["test"] > 0.6


def test_the_test_rows_do_not_steer_the_search(aplysia):
    right = aplysia(*EVOLVE, "--generations", 2, "--out", "right", "--json").figures
    save("test.csv", slice(100, None), shift=1)
    wrong = aplysia(*EVOLVE, "--generations", 2, "--out", "wrong", "--json").figures
    assert results("right") == results("wrong") and wrong["best"]["test"] < 0.5 < right["best"]["test"]


def test_two_workers_killed_and_resumed_give_what_one_gives_unbroken(aplysia):
    words, log = [*EVOLVE, "--generations", "8"], Path("killed", f"{JOURNAL}-wal")
    with subprocess.Popen(
        [sys.executable, "-m", "aplysia", *words, "--workers", "2", "--out", "killed"]
    ) as run:
        while run.poll() is None and not (log.exists() and log.stat().st_size > 100_000):
            time.sleep(0.002)
        run.kill()
    assert 4 < aplysia(*words, "--out", "killed", "--json").figures["trials_kept"] < 32
    aplysia(*words, "--out", "whole")
    assert results("killed") == results("whole")


@pytest.mark.signoff
def test_a_board_bounds_the_genomes(aplysia):
    np.savez("noise.npz", x=np.random.default_rng(0).random((12, 12, 12)), y=np.arange(12) % 2)
    data, board = ("--data", "noise.npz", "--epochs", 1), ("--board", "icebreaker")
    for out, bound in ("free", ()), ("bound", board):
        aplysia("evolve", *data, *bound, "--population", 4, "--generations", 1, "--out", out)
    free, bound = (
        np.loadtxt(f"{o}/trials.csv", delimiter=",", skiprows=1, usecols=1) for o in ("free", "bound")
    )
    assert 500 < bound.max() < free.max() / 2
    assert aplysia("train", "bound/best.toml", *data, *board).status == 0


def test_earlier_work_is_replaced_only_with_force(aplysia):
    Path("out").mkdir()
    Path("out/genome-7.toml").write_text("mine")
    Path("out/genome-mine.toml").write_text("mine")
    words = *EVOLVE, "--generations", 1, "--out", "out"
    assert "genome-7.toml already exists" in aplysia(*words).err
    assert aplysia(*words, "--force").status == 0
    before = results("out")
    assert "genome-mine.toml" in before and "genome-7.toml" not in before
    assert "other data, settings" in aplysia(*words, "--connections", 80).err
    save("iris.csv", slice(99))
    assert "other data, settings" in aplysia(*words).err
    assert results("out") == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--connections", 5), "small enough"),
        (("--examples", 7), "8 training examples"),
        (("--population", 1), "--population"),
        (("--generations", 10**6), "--generations"),
    ],
)
def test_a_search_that_cannot_run_gets_the_cause(aplysia, options, cause):
    refused = aplysia(*EVOLVE, *options)
    assert refused.status == 2 and cause in refused.err
