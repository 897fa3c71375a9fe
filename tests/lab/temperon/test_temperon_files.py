import io
import struct

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import aplysia
from aplysia import InputError, Temperon

WEIGHTS = np.array([[0, 0.5, -1.25, 3, -3, 0.1, 2], [-0.75, 0, 1, 1.5, 0.25, -0.1, 0]])
ROWS = [",".join(map(str, row)) for row in WEIGHTS]
reusing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def test_the_thesis_files_are_written_back_byte_for_byte(thesis_run, tmp_path):
    recorded = np.load(thesis_run / "run.npz")
    aplysia.write_weights_dat(tmp_path / "weights1.dat", aplysia.read_weights(thesis_run / "weights1.dat"))
    aplysia.write_netdata(tmp_path / "netdata1.dat", recorded["outputs"])
    for name in ("weights1.dat", "netdata1.dat"):
        assert (tmp_path / name).read_bytes() == (thesis_run / name).read_bytes()
    before = aplysia.read_netdata(thesis_run / "netdata1.dat", int(recorded["cells"]))
    np.testing.assert_array_equal(before[1:], recorded["outputs"][:-1])


def test_netdata_holds_32_cells_and_no_more(tmp_path):
    aplysia.write_netdata(tmp_path / "n.dat", np.ones((2, 32)))
    assert struct.unpack(">2i", (tmp_path / "n.dat").read_bytes()) == (0, -1)
    with pytest.raises(InputError, match="at most 32"):
        aplysia.write_netdata(tmp_path / "m.dat", np.ones((2, 33)))


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(ROWS),
        "\ufeff" + "\r\n".join(ROWS) + "\r\n\r\n",
        "\n\n".join(ROWS).replace(",", "\t"),
        "\n".join(ROWS).replace(",", " "),
        "\n".join(ROWS).replace(",", ";").replace(".", ","),
        "My weights\n\nc0,c1,ahead,right,pointing,near,left\n" + "\n".join(ROWS),
        f",0,1,2,3,4,5,6\n0,{ROWS[0]}\n1,{ROWS[1]}\n",
        f"cell,a,b,c,d,e,f,g\nfirst,{ROWS[0]}\nsecond,{ROWS[1]}\n",
        "0,1,2,3,4,5,6\n" + "\n".join(ROWS),
    ],
)
def test_tables_as_people_save_them(text, tmp_path):
    (tmp_path / "W.CSV").write_text(text, newline="")
    np.testing.assert_array_equal(Temperon(weights=tmp_path / "W.CSV").weights, WEIGHTS)


def test_weights_are_rounded_and_the_diagonal_is_zeroed_with_a_note():
    with pytest.warns(UserWarning, match="diagonal"):
        weights = Temperon(weights=np.full((2, 7), 1 / 3)).weights
    np.testing.assert_array_equal(weights * 10240, 3413 * (1 - np.eye(2, 7)))


@given(st.lists(st.integers(0, 60), min_size=1, max_size=4), st.integers(2, 20), st.integers(0, 2**32))
@reusing_folder
def test_saving_and_resuming_gives_the_same_bits(tmp_path, parts, cells, seed):
    whole, network = (Temperon(cells=cells, seed=seed, dot=(0.1, -0.1)) for _ in range(2))
    outputs = []
    for steps in parts:
        outputs.append(network.run(steps).outputs)
        network.save(tmp_path / "state.npz", force=True)
        network = Temperon.load(tmp_path / "state.npz")
    np.testing.assert_array_equal(np.concatenate(outputs), whole.run(sum(parts)).outputs)
    assert network.state == whole.state


def test_no_writer_replaces_a_file_unasked(tmp_path):
    earlier = tmp_path / "earlier.npz"
    earlier.write_text("kept")
    for write in (
        lambda path: Temperon().save(path),
        lambda path: aplysia.record(Temperon(), path, 1),
        lambda path: aplysia.write_weights_dat(path, WEIGHTS),
        lambda path: aplysia.write_netdata(path, [[0, 1]]),
    ):
        for path in (earlier, earlier / "below"):
            with pytest.raises(InputError):
                write(path)
    assert earlier.read_text() == "kept"


def test_a_recording_of_many_blocks_is_the_run(tmp_path):
    aplysia.record(Temperon(cells=11, seed=2), tmp_path / "run.npz", 70_001)
    saved = np.load(tmp_path / "run.npz")
    for name, expected in Temperon(cells=11, seed=2).run(70_001)._asdict().items():
        np.testing.assert_array_equal(saved[name], expected)


@given(st.sampled_from(["w.dat", "w.npy", "w.csv", "w.npz"]), st.data())
@settings(reusing_folder, max_examples=300)
@pytest.mark.filterwarnings("ignore:the weights' diagonal")
def test_a_damaged_file_gives_a_network_or_our_own_error(tmp_path, bounded, name, data):
    path = tmp_path / name
    array = io.BytesIO()
    np.save(array, WEIGHTS)
    aplysia.record(Temperon(weights=WEIGHTS), tmp_path / "run.npz", 3, force=True)
    good = {
        ".dat": WEIGHTS.astype(">f8").tobytes(),
        ".npy": array.getvalue(),
        ".csv": "\n".join(ROWS).encode(),
    }
    content = good.get(path.suffix, (tmp_path / "run.npz").read_bytes())
    at, patch = data.draw(st.integers(0, len(content))), data.draw(st.binary(max_size=4))
    path.write_bytes(content[:at] + patch + content[at + len(patch) :] * data.draw(st.booleans()))
    for read in (lambda: Temperon(weights=path), lambda: Temperon.load(path)):
        try:
            with bounded():
                network = read()
            assert network.run(2).outputs.shape[0] == 2
        except InputError as error:
            assert name in str(error)


def test_a_saved_state_gives_its_weights(tmp_path):
    (network := aplysia.Temperon(seed=3)).save(tmp_path / "state.npz")
    assert np.array_equal(aplysia.Temperon(weights=tmp_path / "state.npz").weights, network.weights)


def test_a_recording_takes_rows_of_senses_and_their_rewards(tmp_path):
    recorded, run = (aplysia.Temperon(reward=True, turtle=False, senses=2) for _ in range(2))
    senses, rewards = [[0, 1], [1, 0]] * 9, [1, -0.5] * 9
    aplysia.record(recorded, tmp_path / "run.npz", 18, senses, rewards=rewards)
    assert np.array_equal(run.run(senses=senses, rewards=rewards).final_weights, recorded.weights)
    with pytest.raises(aplysia.InputError, match="unequal length"):
        run.run(senses=[[0, 1], [1]])


@pytest.mark.parametrize("plot", ["plot_trail", "plot_outputs"])
def test_a_run_of_no_steps_is_not_drawn(tmp_path, plot):
    aplysia.record(aplysia.Temperon(), tmp_path / "run.npz", 0)
    with pytest.raises(aplysia.InputError, match="no steps to draw"):
        getattr(aplysia, plot)(tmp_path / "run.npz", tmp_path / "picture.png")
