"""A sparse network's wiring from files, and its runs in them."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from aplysia import InputError, Temperon, record

EDGES = [(0, 1, 0.5), (7, 2, -3), (7, 0, 0), (2, 1, 1.25)]
MATRIX = sparse.coo_array(([0.5, -3, 0, 1.25], ([1, 2, 0, 1], [0, 7, 7, 2])), (3, 8))


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\n" + "".join(f"{s},{t},{w}\n" for s, t, w in EDGES),
        ",Weight,To,From\n" + "".join(f"{n},{w},{t},{s}\n" for n, (s, t, w) in enumerate(EDGES)),
        "\ufeffpre;post;w\r\n" + "".join(f"{s};{t};{w}\r\n".replace(".", ",") for s, t, w in EDGES),
        "".join(f"{s} {t} {w}\n" for s, t, w in EDGES),
        "# source,destination,weights\n" + "".join(f"{s:e},{t:e},{w:e}\n" for s, t, w in EDGES),
    ],
)
def test_a_table_of_edges_gives_the_wiring_of_its_matrix(tmp_path, text):
    (tmp_path / "edges.csv").write_text(text, "utf-8")
    network = Temperon(weights=tmp_path / "edges.csv")
    assert network.state == Temperon(weights=MATRIX).state
    assert network.weights.nnz == 4 and np.array_equal(network.weights.toarray(), MATRIX.toarray())


def test_edges_with_no_weights_get_them_from_the_seed(tmp_path):
    (tmp_path / "edges.csv").write_text("Source,Target,Type\n0,1,Directed\n7,2,Directed\n")
    with pytest.warns(UserWarning, match="drawn from the seed"):
        first, second = (Temperon(weights=tmp_path / "edges.csv", seed=seed).weights for seed in (1, 2))
    assert first.nnz == second.nnz == (first != second).nnz == 2


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_a_file_of_scipys_gives_the_wiring_of_its_matrix(tmp_path, layout):
    sparse.save_npz(tmp_path / "w.npz", MATRIX.asformat(layout))
    assert Temperon(weights=tmp_path / "w.npz").state == Temperon(weights=MATRIX).state


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (
            "0,1,1\n7,2,1\n0,1,2",
            (),
            "row 4, column 2 ('target'): source 0 is connected to cell 1 a second time",
        ),
        ("0,1,1\n7,2,3.5", (), "row 3, column 3 ('weight'): a weight must be from -3 to 3"),
        ("ADAL,1,1\n7,2,1", (), "'ADAL' is not a number; number the cells from 0"),
        ("0,1,1\n7,2,1", ("--seed", -1), "seed must be"),
        ("0,1.5,1\n7,2,1", (), "row 2, column 2 ('target'): it must be a whole number"),
        ("0,1,1\n8,2,1", ("--cells", 3), "from 0 to 7, not 8"),
        ("0,1,1\n2,2,1", (), "give --cells"),
        ("7,1,1\n7,2,1", ("--fan-out", 1), "source 7 has 2 connections, which is more than the fan-out of 1"),
        ("0,1,1\n7,2,1", ("--thesis-files",), "cannot hold a sparse network"),
    ],
)
def test_bad_edges_get_one_line(aplysia, rows, options, cause):
    Path("edges.csv").write_text(f"source,target,weight\n{rows}\n")
    failed = aplysia("turtle", "--weights", "edges.csv", *options)
    assert failed.status == 2 and cause in failed.err and failed.err.count("\n") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,2\n3,2,1.0\n7,2,0.5\n", "may be a connection, or the headings that pandas makes up"),
        ("i,j,w\n3,2,1\n7,2,1\n", "source, target and maybe weight, not .*i.*j.*w"),
        (",a,b,c\n" + "".join(f"{n},{n},2,1\n" for n in range(8)), "columns headed source and target"),
    ],
)
def test_edges_whose_columns_are_in_doubt_are_refused(tmp_path, text, cause):
    (tmp_path / "edges.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        Temperon(weights=tmp_path / "edges.csv")


def test_edges_in_memory_are_not_taken_for_a_matrix():
    with pytest.raises(InputError, match="a table of edges must be in a CSV file"):
        Temperon(weights=EDGES)


def test_the_command_says_what_wiring_it_read(aplysia):
    sparse.save_npz("w.npz", MATRIX)
    said = aplysia("turtle", "--weights", "w.npz", "--steps", 1, "--no-pictures").out
    assert said.startswith("w.npz gives 3 cells and 4 connections, with a fan-out of 2\n")


def test_numbers_under_a_strange_heading_are_not_passed_over(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target,strength\n0,1,0.5\n7,2,1\n")
    with pytest.raises(InputError, match="if column 'strength' has the weights"):
        Temperon(weights=tmp_path / "edges.csv")


def test_a_damaged_matrix_or_state_is_refused(tmp_path):
    matrix = MATRIX.tocsr()
    matrix.indices[0] = 10**6
    sparse.save_npz(tmp_path / "w.npz", matrix)
    with pytest.raises(InputError, match=r"w\.npz: not a whole"):
        Temperon(weights=tmp_path / "w.npz")
    network = Temperon(weights=MATRIX)
    for row, cause in (([2, 0], "rising order"), ([-1, 0], "rising order"), ([0, 3], "from -1 to 2")):
        state = network.state
        state.targets[7] = row
        with pytest.raises(InputError, match=cause):
            network.state = state


def test_a_resumed_run_gives_the_bits_of_a_whole_one(aplysia):
    first = aplysia("turtle", "--cells", 1500, "--fan-out", 10, "--steps", 37, "--out", "a", "--json")
    assert first.figures["engine"] == "golden" and len(list(Path("a").glob("*.png"))) == 3
    assert (
        aplysia("turtle", "--resume", "a/run.npz", "--steps", 63, "--out", "b", "--no-pictures").status == 0
    )
    whole = Temperon(cells=1500, fan_out=10)
    run = whole.run(100)
    with np.load("a/run.npz") as a, np.load("b/run.npz") as b:
        assert all(
            np.array_equal(np.concatenate([a[name], b[name]]), getattr(run, name)) for name in run._fields[:3]
        )
        assert run.outputs.mean() > 0.2 and (b["first_weights"] != b["state_weights"]).any()
    assert Temperon.load("b/run.npz").state == whole.state
    assert (Temperon(weights="b/run.npz").weights != run.final_weights).nnz == 0
    assert "its own fan_out" in aplysia("turtle", "--resume", "a/run.npz", "--fan-out", 5).err


def test_a_run_that_ends_early_is_kept(tmp_path):
    network = Temperon(cells=20, fan_out=3)
    assert record(network, tmp_path / "run.npz", 50, np.ones((30, 5))).steps == 30
    assert Temperon.load(tmp_path / "run.npz").state == network.state
