"""`aplysia selftest` and `--engine board`, on simulated boards."""

import collections
import pickle
from pathlib import Path

import numpy as np
import pytest
import serial

from aplysia.boards.designs import design_of
from aplysia.boards.link import Link
from aplysia.golden.lilarti.compiler import Image
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State, random_weights
from aplysia.lab.engines.board import OnBoard
from aplysia.sim.protocol_sim import url

TEMPERON = "sim://temperon?cells=8&lanes=3"
LILARTI = "sim://lilarti?lanes=2&rows=1024&groups=64"


@pytest.mark.parametrize(
    "port", [TEMPERON, LILARTI, pytest.param("sim://steering", marks=pytest.mark.signoff)]
)
def test_selftest_passes_a_good_board(aplysia, port):
    tested = aplysia("selftest", "--port", port, "--json")
    assert tested.status == 0 and tested.figures["baud"] == 3_000_000 and tested.figures["repeats"] == 0
    assert int(tested.figures["checked"].split()[0]) > 8


@pytest.mark.parametrize("port", [TEMPERON, LILARTI])
def test_selftest_notices_a_stuck_bit(aplysia, port, monkeypatch):
    transact = Link.transact
    monkeypatch.setattr(Link, "transact", lambda *args: transact(*args) | 0x200)
    failed = aplysia("selftest", "--port", port, "--json")
    assert failed.status == 1 and failed.figures["diagnosis"] == "mismatch"


@pytest.mark.parametrize(
    ("options", "diagnosis", "words"),
    [
        (["--baud", 2_000_000], "wrong baud rate", "answers at 3,000,000, not at 2,000,000"),
        (["temperon", "--board", "icebreaker"], "wrong design", "it holds temperon (cells=8, lanes=3), not"),
        (["lilarti"], "wrong design", "not lilarti"),
    ],
)
def test_selftest_says_what_is_wrong(aplysia, options, diagnosis, words):
    failed = aplysia("selftest", *options, "--port", TEMPERON, "--json")
    assert failed.status == 1 and failed.figures["diagnosis"] == diagnosis and words in failed.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["selftest"], "a board needs --port"),
        (["turtle", "--engine", "board"], "a board needs --port"),
        (["turtle", "--port", "sim://"], "need --engine board"),
        (["selftest", "--port", "sim://snail"], "no processor 'snail'"),
        (["selftest", "--port", "sim://temperon?cells=many"], "a number"),
        (["selftest", "--port", "sim://temperon?cells=1"], "cells must be"),
        (["selftest", "--port", "sim://temperon?turtle=[]"], "a number, true or false"),
        (["selftest", "--port", "snail://"], "cannot open"),
    ],
)
def test_a_bad_port_gets_one_line(aplysia, words, cause):
    failed = aplysia(*words)
    assert failed.status == 2 and cause in failed.err and failed.err.count("\n") == 1


def test_the_turtle_takes_the_boards_size_and_gives_the_models_bits(aplysia):
    run = ("turtle", "--steps", 300, "--no-pictures")
    assert (
        aplysia(*run, "--engine", "board", "--port", TEMPERON, "--out", "board", "--json").figures["lanes"]
        == 3
    )
    aplysia(*run, "--engine", "golden", "--cells", 8, "--out", "model")
    with np.load("board/run.npz") as board, np.load("model/run.npz") as model:
        assert all(np.array_equal(board[name], model[name]) for name in ("outputs", "pose", "final_weights"))
    assert aplysia(*run, "--engine", "board", "--port", TEMPERON, "--cells", 8).status == 0
    refused = aplysia(*run, "--engine", "board", "--port", TEMPERON, "--cells", 9)
    assert refused.status == 1 and "wrong design" in refused.err


def test_a_sweep_takes_the_boards_sizes_and_gives_the_models_rows(aplysia):
    Path("board.toml").write_text('processor = "temperon"\nseeds = 2\nsteps = 40')
    Path("model.toml").write_text(f"cells = 8\nlanes = 3\nweight_bits = 16\n{Path('board.toml').read_text()}")
    assert aplysia("sweep", "board.toml", "--engine", "board", "--port", TEMPERON).status == 0
    assert aplysia("sweep", "model.toml", "--workers", 1).status == 0
    assert Path("runs/sweep-board/table.csv").read_text() == Path("runs/sweep-model/table.csv").read_text()


def test_training_on_a_board_gives_the_models_figures_and_does_nothing_twice(aplysia, monkeypatch):
    done = collections.Counter()
    for owner, name in ((Link, "__init__"), (Image, "__init__"), (Image, "requests")):
        real = getattr(owner, name)

        def counted(*arguments, real=real):
            done[real.__qualname__] += 1
            return real(*arguments)

        monkeypatch.setattr(owner, name, counted)
    run = ("train", "--examples", 4, "--epochs", 3, "--json")
    board, model = aplysia(*run, "--engine", "board", "--port", LILARTI).figures, aplysia(*run).figures
    assert len(done) == 3 and set(done.values()) == {1}
    assert board["engine"] == "board" and board["passes"] == model["passes"] > 0
    assert board["train_accuracy"] == model["train_accuracy"]
    refused = aplysia(*run, "--engine", "board", "--port", TEMPERON)
    assert refused.status == 1 and "not a lilarti" in refused.err


def test_without_a_host_the_turtle_runs_and_the_leds_show_its_cells():
    params, steps, beat = TemperonParams(cells=8, lanes=3), 4, 9600
    model, record = Model(params), Record.empty(params, steps)
    model.load(State.start(random_weights(params, 0)))
    model.run(record, replay=False)
    with serial.serial_for_url(f"{url(design_of(params))}&baud=9600&simulator=icarus") as port:
        leds = port.board.run(steps * beat + beat // 2)["leds"]
    expected = np.packbits(record.outputs, axis=1, bitorder="little").ravel().tolist()
    assert leds[beat // 4 :: beat].tolist() == [0, *expected] and any(expected)


def test_the_engine_keeps_its_port_in_another_process():
    engine = pickle.loads(pickle.dumps(OnBoard("COM3", 9600)))
    assert engine == OnBoard("COM3", 9600) != OnBoard("COM4", 9600)
