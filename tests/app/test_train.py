import os
import signal
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imsave
from sklearn.datasets import load_iris

from aplysia.golden.lilarti.fast import PassModel
from aplysia.lab.lilarti.figures import figures
from aplysia.lab.lilarti.network_files import load_network


def weights(folder):
    return load_network(f"{folder}/network.npz").net.wiring.weight.tolist()


def test_the_figures_are_learned_and_then_named(aplysia):
    done = aplysia("train", "--data", "figures", "--out", "run", "--json").figures
    assert (done["ending"], done["train_accuracy"], done["test_accuracy"]) == ("learned", 1, None)
    assert done["passes_per_example"] == done["passes"] / 81 and done["seconds"] > 0
    assert Path("run/learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert aplysia("recognize", "run/network.npz", "figures", "--json").figures["accuracy"] == 1

    imsave("last.png", figures()[-1], cmap="gray")
    np.savetxt("rows.csv", [figures()[1].ravel(), np.zeros(121)], "%d", ",")
    lines = aplysia("recognize", "run/network.npz", "last.png", "rows.csv").out.splitlines()
    assert [*lines[:4], lines[-1]] == [
        "last.png: A=90 B=2 C=120 D=1.2",
        "rows.csv, row 1: A=0 B=1 C=0 D=0.8",
        "rows.csv, row 2: I don't know",
        "Read 2 examples from rows.csv",
        "Named 2 of 3 on engine golden",
    ]
    assert "not trained on data like the digits" in aplysia("recognize", "run/network.npz", "digits").err
    assert "already exists" in aplysia("train", "--out", "run").err


def test_a_table_needs_no_genome_and_is_tested_on_a_quarter_held_back(aplysia):
    iris = load_iris()
    rows = [
        ",".join([*map(str, row), iris.target_names[n]])
        for row, n in zip(iris.data, iris.target, strict=True)
    ]
    Path("iris.csv").write_text("\n".join(["a,b,c,d,kind", *rows]))
    Path("two.csv").write_text("\n".join(["a,b,c,d,kind", rows[0], rows[-10]]))
    done = aplysia("train", "--data", "iris.csv", "--out", "run", "--json").figures
    assert (done["examples"], done["test_examples"]) == (113, 37) and done["test_accuracy"] > 0.85
    assert np.trace(done["confusion"][0]) == round(37 * done["test_accuracy"])
    named = aplysia("recognize", "run/network.npz", "two.csv", "--json").figures
    assert (named["answers"], named["accuracy"]) == (["setosa", "virginica"], 1)
    summary = aplysia("train", "--data", "iris.csv", "--test", "two.csv").out
    assert "TRAIN on 150 examples" in summary and "100.0% of 2 untrained" in summary


def test_ctrl_c_saves_and_resume_ends_with_the_same_bits(aplysia, monkeypatch):
    options = "train", "--mode", "tutor", "--examples", 24, "--seed", 3, "--json"
    whole = aplysia(*options, "--out", "whole").figures
    teach = PassModel.teach

    def interrupted(model, order, *rest):
        if 10 in order:
            os.kill(os.getpid(), signal.SIGINT)
        return teach(model, order, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(PassModel, "teach", interrupted)
        part = aplysia(*options, "--out", "part")
    assert part.status == 130 and 0 < part.figures["passes"] < whole["passes"]
    assert "not the examples" in aplysia("train", "--resume", "part/network.npz").err
    assert (
        "--seed 3, which cannot change" in aplysia(*options, "--seed", 4, "--resume", "part/network.npz").err
    )
    rest = aplysia(*options, "--resume", "part/network.npz", "--out", "rest").figures
    assert rest["passes"] == whole["passes"] and weights("rest") == weights("whole")


def test_a_folder_with_the_name_of_built_in_data_is_pointed_out(aplysia):
    assert not aplysia("train", "--passes", 10, "--out", "figures").err
    assert not aplysia("recognize", "figures/network.npz", "figures").err
    Path("figures/round").mkdir()
    imsave("figures/round/1.png", figures()[0])
    assert "write ./figures" in aplysia("recognize", "figures/network.npz", "figures").err


def test_near_duplicates_are_left_out_and_reported(aplysia):
    done = aplysia("train", "--similarity", 0.8, "--passes", 10, "--json").figures
    assert done["left_out"] and done["examples"] + len(done["left_out"]) == 81


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--examples 82", "examples must be a whole number from 1 to 81"),
        ("--passes 0", "passes must be"),
        ("--data nothing.csv", "nothing.csv"),
        ("example --data digits", "the data has 64 inputs"),
        ("example --hidden 9", "cannot be used with one that is given"),
        ("--similarity 2", "similarity must be"),
        ("--resume nothing.npz", "nothing.npz"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(aplysia, options, cause):
    outcome = aplysia("train", *options.split())
    assert outcome.status == 2 and cause in outcome.err and outcome.err.count("\n") == 1
    assert not list(Path().iterdir())


def test_the_network_holds_no_example_and_takes_only_its_own_from_beside_it(aplysia):
    for name, seed in ("a", 0), ("b", 1):
        rows = "".join(f"{x:.3f},{x > 0.5}\n" for x in np.random.default_rng(seed).random(40).round(2))
        Path(f"{name}.csv").write_text(f"x,label\n{rows}")
        assert aplysia("train", "--data", f"{name}.csv", "--epochs", 1, "--out", name).status == 0
    assert {"words", "labels"}.isdisjoint(np.load("a/network.npz"))
    assert len(load_network("a/network.npz").samples.words) == 30
    Path("b/network.samples.npz").replace("a/network.samples.npz")
    assert load_network("a/network.npz").samples is load_network("b/network.npz").samples is None
