"""Learning a row at a time: OnlineLilarti, and `aplysia train --mode stream`."""

import pickle
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from river import checks

from aplysia import InputError, OnlineLilarti, load_network
from aplysia.lab.data import table
from aplysia.lab.lilarti import stream_study

RNG = np.random.default_rng(0)
VALUES = (RNG.normal(size=(6000, 3)) * [1, 100, 0.01] + [0, 1e4, 0]).round(4)
LABELS = np.where(VALUES[:, 0] * (VALUES[:, 1] - 1e4) > 0, "same", "unlike")
ROWS = [dict(zip("abc", row, strict=True)) for row in VALUES.tolist()]


def met(model, rows, labels):
    """Whether each row was answered rightly before it was learned."""
    return np.array(
        [(model.predict_one(x) == y, model.learn_one(x, y))[0] for x, y in zip(rows, labels, strict=True)]
    )


def write(labels, name="rows.csv"):
    lines = [",".join(map(str, [*row, label])) for row, label in zip(VALUES.tolist(), labels, strict=False)]
    Path(name).write_text("\n".join(["a,b,c,label", *lines, ""]))


def state(path):
    network = load_network(path)
    return network.net.wiring.weight.tolist(), network.coding.step.tolist(), network.record


def test_rivers_own_checks():
    checks.check_estimator(OnlineLilarti())


def test_it_learns_a_bent_border_in_any_units_and_then_its_opposite():
    model = OnlineLilarti()
    assert met(model, ROWS[:3000], LABELS[:3000])[-1000:].mean() > 0.93
    assert met(model, ROWS[3000:], np.where(LABELS == "same", "unlike", "same")[3000:])[-1000:].mean() > 0.9


def test_a_new_class_and_a_new_flag_are_learned_and_the_old_ones_kept():
    model = OnlineLilarti()
    met(model, ROWS[:3000], LABELS[:3000])
    model.learn_one(ROWS[0] | {"A": 1}, "new")
    assert np.mean([model.predict_one(x) for x in ROWS[-300:]] == LABELS[-300:]) > 0.9
    flagged = np.arange(3000) % 3 == 0
    rows = [x | {"A": 1} if flag else x for x, flag in zip(ROWS[3000:], flagged, strict=True)]
    assert met(model, rows, np.where(flagged, "new", LABELS[3000:]))[-500:].mean() > 0.9


def test_asking_pickling_and_saving_change_nothing(tmp_path):
    quiet, busy = OnlineLilarti(), OnlineLilarti()
    for number, (x, y) in enumerate(zip(ROWS[:200], LABELS, strict=False)):
        quiet.learn_one(x, y)
        busy.learn_one(x, y)
        busy = pickle.loads(pickle.dumps(busy)) if number % 50 == 7 else busy
        busy.predict_one(ROWS[-number] if number % 2 else {"a": 1e300, "b": None})
    quiet.save(tmp_path / "a.npz")
    saved = load_network(tmp_path / "a.npz")
    assert np.array_equal(saved.net.wiring.weight, busy.network.net.wiring.weight)
    firing = saved.outputs(VALUES[-100:]) + [
        np.sum(LABELS[:200] == name) / 201 for name in saved.form.classes[0]
    ]
    shares = [list(busy.predict_proba_one(x).values()) for x in ROWS[-100:]]
    assert np.allclose(firing / firing.sum(axis=1, keepdims=True), shares, rtol=1e-12, atol=0)


@pytest.mark.parametrize("odd", [None, pd.NA, np.nan, np.inf, -1e12])
def test_one_odd_value_does_not_spoil_the_scaling(odd):
    rows = [*ROWS[:500], ROWS[500] | {"a": odd}, *ROWS[501:2500]]
    assert met(OnlineLilarti(), rows, LABELS[:2500])[-500:].mean() > 0.9


def test_a_word_is_refused_and_teaches_nothing():
    model, clean = OnlineLilarti(), OnlineLilarti()
    for each in model, clean:
        met(each, ROWS[:20], LABELS[:20])
    for row in ROWS[0] | {"a": "red"}, {"d": "red"}:
        with pytest.raises(InputError, match="'red', not a number"):
            model.learn_one(row, "same")
    for value, label in (1j, "same"), (10**400, "new"), (1, pd.NA), (1, np.nan):
        with pytest.raises(InputError, match=r"not a number|needs a label"):
            model.learn_one(ROWS[0] | {"a": value}, label)
    with pytest.raises(InputError, match="seed must be"):
        OnlineLilarti(seed=-1).learn_one(ROWS[0], "same")
    assert model.predict_proba_one(ROWS[1]) == clean.predict_proba_one(ROWS[1])


def test_the_command_answers_before_it_learns(aplysia):
    write(LABELS)
    figures = aplysia("train", "--data", "rows.csv", "--mode", "stream", "--out", "a", "--json").figures
    assert figures["examples"] == 6000 and figures["latest_accuracy"] > 0.93
    assert Path("a/learning-curve.png").exists() and len(state("a/network.npz")[2].tallies) <= 512
    write(RNG.choice(["x", "y"], 6000))
    chance = aplysia("train", "--data", "rows.csv", "--mode", "stream", "--attempts", 9, "--json").figures
    assert chance["stream_accuracy"] < 0.53
    assert aplysia("inspect", "a/network.npz").status == 0


def test_a_late_class_and_ctrl_c_leave_the_bits_of_an_unbroken_run(aplysia, monkeypatch):
    monkeypatch.setattr(stream_study, "HEAD", 100)
    write([*LABELS[:250], "late", *LABELS[251:600]])
    command = "train", "--data", "rows.csv", "--mode", "stream", "--json"
    assert aplysia(*command, "--out", "whole").figures["classes"] == [["same", "unlike", "late"]]
    count = stream_study._count
    with monkeypatch.context() as patch:
        patch.setattr(
            stream_study, "_count", lambda *given: (count(*given), signal.raise_signal(signal.SIGINT))
        )
        assert aplysia(*command, "--out", "part").status == 130
    again = "--resume", "part/network.npz", "--out", "part"
    assert aplysia(*command, *again, "--examples", 333).figures["examples"] == 333
    assert aplysia(*command, *again).status == 0
    assert state("part/network.npz") == state("whole/network.npz")
    write(LABELS[1:700])
    assert "does not start with the 600 rows" in aplysia(*command[:-1], *again).err


def test_a_simulator_follows_a_stream_with_the_same_bits(aplysia):
    write(LABELS[:40])
    for engine in "golden", "verilator":
        options = "--mode", "stream", "--hidden", 8, "--engine", engine, "--out", engine, "--json"
        done = aplysia("train", "--data", "rows.csv", *options)
    assert state("golden/network.npz") == state("verilator/network.npz") and done.figures["cycles_checked"]


@pytest.mark.parametrize(
    ("group", "key"), [("streams", "rows_stream_accuracy"), ("tables", "rows_test_accuracy")]
)
def test_the_bench_measures_a_users_folder(aplysia, group, key):
    write(LABELS[:600])
    assert aplysia("bench", group, "--quick", "--data", ".", "--json").figures[key] > 0.75
    assert "no folder of" in aplysia("bench", group, "--data", "rows.csv").err


def test_its_network_takes_the_array_whose_rows_it_learned():
    values, model = np.random.default_rng(1).normal(size=(600, 12)), OnlineLilarti()
    labels = np.where(values[:, 2] > 0, "up", "down")
    met(model, [dict(enumerate(row)) for row in values], labels)
    assert np.mean(model.network.names(values) == labels) > 0.9


def test_rows_of_a_data_frame_are_met_as_dicts_are():
    series = [row for _, row in pd.DataFrame(ROWS[:200]).iterrows()]
    assert all(met(OnlineLilarti(), series, LABELS[:200]) == met(OnlineLilarti(), ROWS[:200], LABELS[:200]))


def test_its_saved_network_fills_gaps_as_it_does(tmp_path):
    model = OnlineLilarti()
    met(model, [x | {"d": 1} if n % 3 else x for n, x in enumerate(ROWS[:300])], LABELS[:300])
    model.save(tmp_path / "a.npz")
    saved = load_network(tmp_path / "a.npz")
    counts = [np.sum(LABELS[:300] == name) / 301 for name in saved.form.classes[0]]
    firing = saved.outputs([[0.5, np.nan, 0, np.nan]])[0] + counts
    assert list(model.predict_proba_one({"a": 0.5, "c": 0}).values()) == pytest.approx(firing / firing.sum())


def test_a_stream_of_arrays_with_gaps_takes_up_added_rows_and_their_new_label(aplysia):
    values, labels = VALUES[:90].copy(), [*LABELS[:80], *["late"] * 10]
    values[::7, 1] = np.nan
    command = "train", "--data", "rows.npz", "--mode", "stream", "--out", "a", "--json"
    np.savez("rows.npz", x=values[:60], y=labels[:60])
    aplysia(*command)
    np.savez("rows.npz", x=values, y=labels)
    assert aplysia(*command, "--resume", "a/network.npz").figures["classes"] == [["same", "unlike", "late"]]


def test_a_table_is_read_alike_wherever_its_blocks_end(aplysia, monkeypatch):
    monkeypatch.setattr(stream_study, "HEAD", 50)
    monkeypatch.setattr(table, "_BLOCK_CELLS", 4 * 64)
    write([*["ok"] * 64, *["Worn", "ok"] * 32, *[""] * 128, *["worn", "ok"] * 64, "Total"])
    command = "train", "--data", "rows.csv", "--mode", "stream"
    figures = aplysia(*command, "--json").figures
    assert (figures["classes"], figures["examples"]) == ([["ok", "Worn"]], 256)
    assert figures["rows_left_out"] == {"it has no label": 128, "it sums up other rows": 1}
    assert "Left out 128 of the rows: it has no label" in aplysia(*command).out
