"""`aplysia inspect`."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from aplysia.golden.lilarti.genome import Genome, Sheet
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.golden.lilarti.net import Net
from aplysia.lab.lilarti.genomes import example_genome, write_genome
from aplysia.lab.lilarti.inspect import pictures as inspect_pictures
from aplysia.lab.lilarti.inspect.facts import Specimen

MANUAL = Path(__file__).parents[3] / "docs" / "genomes.md"


def grown(genome):
    return Specimen(Net(genome, wire(genome)))


def test_the_example_has_the_counts_of_the_reports_sample_run(aplysia):
    summary = aplysia("inspect", "example").out
    assert summary.startswith("181 neurons (136 only sources, 45 targets), 1,179 connections (990 trainable)")
    facts = aplysia("inspect", "example", "--json").figures
    assert [(sheet["role"], sheet["fan_in"][1]) for sheet in facts["sheets"]] == [
        *[("sensor", 0)] * 2,
        ("fixed", 1),
        *[("hidden", 49 + 9)] * 2,
        *[("output", 9 + 1)] * 4,
    ]
    assert [sum(link[kind] for link in facts["links"]) for kind in ("trainable", "fixed", "i0")] == [
        990,
        177,
        12,
    ]
    assert not Path("runs").exists()


def test_one_neuron_is_listed_with_both_ends(aplysia):
    neuron = aplysia("inspect", "example", "--neuron", "2,10", 3, 2, "--json").figures["neuron"]
    ends = [(end["sheet"], end["position"], end["kind"]) for end in neuron["inputs"] + neuron["outputs"]]
    assert ends == [("keyboard", [3, 2], "input"), ("6,10", [3, 1], "i0")]
    assert re.search(
        r"6,10 +i0 +3 +1 +0\.5237 +0", aplysia("inspect", "example", "--neuron", "2,10", 3, 2).out
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--neuron", "4,1", 4, 1], "the row must be a whole number from 1 to 3"),
        (["--neuron", "4,1", "x", 1], "a row and a column"),
        (["--example", 2], "--example needs --input"),
        (["--input", "figures", "--example", 0], "--example must be a whole number from 1 to 81"),
        (["--wiring", "--sheet", "eye"], "no sheet 'eye'; the sheets are 'retina'"),
    ],
)
def test_a_bad_option_gets_its_cause_and_nothing_is_written(aplysia, options, cause):
    outcome = aplysia("inspect", "example", *options)
    assert outcome.status == 2 and cause in outcome.err
    assert not Path("runs").exists()


def test_pictures_are_written_once_whatever_a_sheet_is_called(aplysia):
    name = r"../$\oops$"
    write_genome(Genome(sheets=[Sheet(name=name, at=(1, 2), shape=(2, 9))]), "net.toml")
    words = ["inspect", "net.toml", "--wiring", "--sheet", name, "--sigmoid", name, "--out", "art", "--json"]
    written = aplysia(*words).figures["pictures"]
    assert written == ["art/wiring.png", "art/sheet-1-2.png", "art/sigmoid-1-2.png"]
    assert all(np.asarray(Image.open(path)).std() > 5 for path in written)
    assert "already exists" in aplysia(*words).err


def test_the_sheet_picture_shows_each_neurons_patch_of_the_retina():
    figure = inspect_pictures.sheet_picture(grown(example_genome()), "4,1")
    (axes,) = [axes for axes in figure.axes if axes.get_title() == "Weights from retina"]
    tiles = axes.images[0].get_array().filled(0).reshape(3, 11, 3, 11)
    patch = np.zeros((11, 11))
    patch[:7, 4:] = 0.045
    assert tiles[0, :, 2] == pytest.approx(patch, abs=0.0005)


@pytest.mark.parametrize("seed", range(3))
def test_the_diagram_counts_every_connection(seed):
    specimen = grown(random_genome(seed))
    labels = [text.get_text() for text in inspect_pictures.wiring_diagram(specimen).axes[0].texts]
    assert sum(int(label) for label in labels if label.isdigit()) == len(specimen.wiring)


def test_the_manuals_examples_work(aplysia):
    blocks = dict(re.findall(r"```(toml|python)\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
    Path("net.toml").write_text(blocks["toml"])
    assert aplysia("inspect", "net.toml", "--json").figures["connections"] == 16 * 25 + 16 * 10 + 10
    exec(blocks["python"], {})
    assert aplysia("inspect", "sparse.dat", "--json").figures["links"][0]["random"]


def test_a_saved_network_shows_its_training_and_its_terminals(aplysia):
    trained = aplysia("train", "--out", "run", "--json").figures
    facts = aplysia("inspect", "run/network.npz", "--json").figures
    assert facts["training"]["passes"] == sum(facts["training"]["passes_by_example"]) == trained["passes"]
    assert all(0 < link["catalyst"] < 1 for link in facts["links"] if link["trainable"])
    assert f"{trained['passes']:,} passes" in aplysia("inspect", "run/network.npz").out

    words = ["inspect", "run/network.npz", "--input", "figures", "--example", 81, "--neuron", "6,9", 3, 1]
    assert aplysia(*words).out.endswith("Shown figure 81, it answers: A=90 B=2 C=120 D=1.2\n")
    neuron = aplysia(*words, "--sheet", "6,9", "--json").figures["neuron"]
    terminals, sources = neuron["terminals"], [end for end in neuron["inputs"] if end["kind"] == "input"]
    assert terminals["input"] == pytest.approx(sum(end["weight"] * end["output"] for end in sources), abs=0.5)
    assert abs(terminals["input"] - terminals["i0"]) <= 29 and terminals["error"] == 0


def test_a_genome_shown_an_input_has_errors_to_learn_from(aplysia):
    words = ["inspect", "example", "--input", "figures", "--json", "--neuron"]
    firsts = [aplysia(*words, f"6,{place}", 1, 1).figures["neuron"]["terminals"] for place in range(9, 13)]
    assert all(terminals["i0"] > 100 for terminals in firsts)
    assert any(terminals["error"] for terminals in firsts)
