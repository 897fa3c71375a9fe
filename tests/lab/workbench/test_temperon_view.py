import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aplysia import Temperon, write_weights_dat
from aplysia.golden.temperon.formats import WEIGHT_ONE, WORLD_ONE
from aplysia.golden.temperon.state import Record
from aplysia.lab.temperon.recording import record
from aplysia.lab.temperon.temperon import first_state
from aplysia.lab.workbench.history import RASTER_STEPS, TRAIL_MOVES, History


def test_a_frame_shows_the_run_that_the_library_gives(temperon):
    frame = temperon().run(3000)
    network = Temperon(seed=1)
    first, run = network.weights, network.run(3000)
    assert frame["count"] == 3000
    np.testing.assert_array_equal(frame["outputs"].T, run.outputs[-RASTER_STEPS:])
    np.testing.assert_array_equal(frame["senses"].T, run.senses[-RASTER_STEPS:])
    np.testing.assert_allclose(frame["weights"], run.final_weights, atol=1e-6)
    shade = frame["change_limit"] / 127
    np.testing.assert_allclose(frame["change"] * shade, run.final_weights - first, atol=shade)
    poses = np.vstack([run.pose, network.run(1).pose])
    np.testing.assert_array_equal(frame["poses"][0], poses[-1])
    assert len(frame["trail0"]) > 10
    assert np.abs(frame["trail0"][:, None] - poses[:, :2]).max(axis=2).min(axis=1).max() < 1e-6


@pytest.mark.parametrize("engine", ["golden", "verilator"])
def test_edits_steer_the_network(temperon, tmp_path, engine):
    client, network = temperon(engine), Temperon(seed=1)
    client.run(20)
    network.run(20)
    state = network.state
    state.dot = (-WORLD_ONE // 4, WORLD_ONE)
    state.weights[17, 3] = -5 * WEIGHT_ONE // 2
    state.outputs[2] ^= True
    network.state = state
    network.run(31)

    client.act("dot", x=-0.25, y=1)
    client.act("weight", cell=3, source=17, value=-2.5)
    client.act("output", cell=2, on=bool(state.outputs[2]))
    client.act("step")
    assert (client.run(30)["cycles_checked"] > 0) == (engine != "golden")
    assert Temperon.load(client.save(tmp_path / "saved.npz")).state == network.state


def test_a_bad_edit_is_named_and_changes_nothing(temperon, tmp_path):
    client = temperon()
    assert "from -3 to 3, not 3.5" in client.refusal("weight", cell=0, source=1, value=3.5)
    assert "from itself must be 0" in client.refusal("weight", cell=1, source=1, value=1)
    assert "from 0 to 20, not -1" in client.refusal("weight", cell=1, source=-1, value=1)
    assert "from 0 to 15, not 16" in client.refusal("output", cell=16, on=True)
    assert "from -1 to 1, not 2.0 0.0" in client.refusal("dot", x=2, y=0)
    assert "from 2 to 1,024, not 1025" in client.refusal("randomise", seed=0, cells=1025)
    assert "growth" in client.refusal("cut", cell=0, source=1)
    assert "seed must be" in client.refusal("randomise", seed=-1)
    assert Temperon.load(client.save(tmp_path / "saved.npz")).state == Temperon(seed=1).state


def test_randomising_keeps_the_dot_and_the_variant(temperon, tmp_path):
    client = temperon(forced_oscillation=False)
    client.run(10)
    client.act("dot", x=0.1, y=0.2)
    client.act("randomise", seed=7, cells=9)
    saved = Temperon.load(client.save(tmp_path / "saved.npz"))
    expected = Temperon(seed=7, cells=9, dot=(0.1, 0.2), forced_oscillation=False)
    assert (saved.params, saved.state) == (expected.params, expected.state)


@pytest.mark.parametrize(
    "design", [{"turtles": 2}, {"senses": 3, "has_dot": False}, {"rescale": True, "random_increment": True}]
)
def test_variants_are_shown_as_they_run(temperon, design):
    client, network = temperon(seed=0, **design), Temperon(seed=4, **design)
    client.act("randomise", seed=4)
    frame, run = client.run(2000), network.run(2000)
    np.testing.assert_allclose(np.nan_to_num(frame["weights"]), run.final_weights, atol=1e-5)
    assert np.nanmax(np.abs(frame["weights"])) <= frame["weight_limit"]
    assert len(frame["sense_names"]) == len(frame["senses"]) == run.senses.shape[1]
    assert (frame["dot"] is not None) == network.params.has_dot
    for turtle, pose in enumerate(network.run(1).pose.reshape(-1, 3)):
        np.testing.assert_array_equal(frame["poses"][turtle], pose)
        np.testing.assert_allclose(frame[f"trail{turtle}"][-1], pose[:2], atol=1e-6)


def test_a_cut_connection_stays_cut_until_it_is_set(temperon):
    client = temperon(growth=True)
    client.act("cut", cell=3, source=5)
    assert np.argwhere(np.isnan(client.run(500)["weights"])).tolist() == [[3, 5]]
    client.act("weight", cell=3, source=5, value=0.5)
    assert client.frame()["weights"][3, 5] == 0.5


def test_a_loaded_run_goes_on_as_if_unbroken(temperon, tmp_path):
    first, second, whole = temperon(cells=9), temperon(), Temperon(seed=1, cells=9)
    first.run(400)
    assert second.load(first.save(tmp_path / "half.npz")) == (204, b"")
    assert second.run(600)["count"] == 1000
    whole.run(1000)
    assert Temperon.load(second.save(tmp_path / "whole.npz")).state == whole.state


def test_weights_load_and_a_cut_file_is_refused_by_its_name(temperon, tmp_path):
    client, weights, path = temperon(), Temperon(cells=4).weights, tmp_path / "my weights.DAT"
    write_weights_dat(path, weights)
    assert client.load(path) == (204, b"")
    path.write_bytes(path.read_bytes()[:-1])
    status, cause = client.load(path)
    assert (status, cause.split(b" is ")[0]) == (400, b"my weights.DAT: 287 bytes")
    np.testing.assert_allclose(client.frame()["weights"], weights, atol=1e-6)


def test_a_saved_state_and_a_recorded_run_bring_their_past(temperon, tmp_path):
    first, second = temperon(turtles=2), temperon()
    frame = first.run(2000)
    record(Temperon(turtles=2, seed=1), tmp_path / "run.npz", 2000)
    for path in (first.save(tmp_path / "saved.npz"), tmp_path / "run.npz"):
        assert second.load(path) == (204, b"")
        loaded = second.frame()
        for name in ("outputs", "senses", "change", "trail0", "trail1"):
            np.testing.assert_allclose(loaded[name], frame[name], atol=1e-6)


def test_undo_comes_round_to_every_network_that_was_replaced(temperon, tmp_path):
    client, counts = temperon(), []
    client.run(10)
    for seed in (5, 6, str(2**63 - 1)):
        client.act("randomise", seed=seed, cells=9)
    client.run(20)
    assert "from 2 to" in client.refusal("randomise", seed=0, cells=1)
    for _ in range(3):
        client.act("undo")
        counts.append((client.frame()["count"], client.frame()["seed_digits"]))
    assert counts == [(10, "1"), (20, str(2**63 - 1)), (10, "1")]
    (kept,) = (tmp_path / "out/earlier").iterdir()
    assert Temperon.load(kept).state.step == 20


@given(st.lists(st.integers(0, 40_000), max_size=5))
def test_the_history_is_bounded_and_the_same_however_a_run_is_cut(cuts):
    steps = np.arange(40_000)
    bits = (steps[:, None] % [3, 7, 5] == 0).astype(np.uint8)
    run = Record(bits[:, :2], bits, (steps[:, None] // [2, 4, 1]).astype(np.int32))
    whole, parts = (History(*first_state(cells=2, senses=3)) for _ in range(2))
    whole.add(run)
    edges = sorted({0, *cuts, len(steps)})
    for start, stop in itertools.pairwise(edges):
        parts.add(run.rows(start, stop))
    np.testing.assert_array_equal(parts.trails[0].points(), whole.trails[0].points())
    np.testing.assert_array_equal(parts.senses, bits[-RASTER_STEPS:])
    assert np.ptp(whole.trails[0].points()[:, 0]) * WORLD_ONE == pytest.approx(TRAIL_MOVES, abs=4)
