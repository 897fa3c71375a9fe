"""What the last release stored still opens, whole. There is a test for each row of released/README.md."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from aplysia import load_network, read_genome, wire
from aplysia.golden.lilarti.program import Note, Op
from aplysia.sim.regress.run import saved_job

RELEASED = Path(__file__).with_name("released")
ANSWERS = json.loads((RELEASED / "answers.json").read_text())


@pytest.fixture(autouse=True)
def copies(aplysia):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


def succeeded(outcome):
    assert outcome.status == 0, outcome.err
    return outcome.figures


def test_a_run_goes_on_as_it_did(aplysia):
    succeeded(aplysia("turtle", "--resume", "temperon-run.npz", "--steps", 300, "--out", "on", "--json"))
    with np.load("on/run.npz") as now, np.load("temperon-run-continued.npz") as then:
        for name in ("outputs", "pose", "final_weights"):
            np.testing.assert_array_equal(now[name], then[name], name, strict=True)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_network_gives_the_same_answers(aplysia, name):
    named = succeeded(aplysia("recognize", name, ANSWERS[name]["data"], "--json"))
    assert named["answers"] == ANSWERS[name]["answers"]


def test_an_unfinished_network_goes_on_learning(aplysia):
    name, options = "figures-network-unfinished.npz", ("--data", "figures", "--examples", 40, "--epochs", 6)
    done = succeeded(aplysia("train", "--resume", name, *options, "--out", "on", "--json"))
    before, after = load_network(name), load_network("on/network.npz")
    assert done["passes"] > before.record.passes
    assert (after.net.wiring.weight != before.net.wiring.weight).any()


def test_a_network_still_knows_the_table_that_it_learned(aplysia):
    succeeded(aplysia("train", "--resume", "wine-network.npz", "--data", "wine.csv", "--out", "on", "--json"))


def test_a_genome_grows_the_same_net():
    genome = read_genome("genome.toml")
    neurons = sum(len(genome.span(sheet.name)) for sheet in genome.sheets)
    assert (neurons, len(wire(genome).target)) == (181, 1179)


def test_a_journal_gives_its_table_with_no_row_run_again(aplysia):
    Path("sweep/table.csv").unlink()
    done = succeeded(aplysia("sweep", "sweep.toml", "--out", "sweep", "--workers", 1, "--json"))
    assert done["rows_kept"] == done["rows"] == 6
    assert Path("sweep/table.csv").read_bytes() == (RELEASED / "sweep/table.csv").read_bytes()


def test_a_verilog_package_passes(aplysia):
    succeeded(
        aplysia(
            "regress", "--verilog", "verilog", "--seeds", 1, "--engine", "icarus", "--workers", 1, "--json"
        )
    )


@pytest.mark.parametrize(
    "case", [path.name for glob in ("*.case.json", "raw-*") for path in sorted(RELEASED.glob(glob))]
)
def test_a_case_passes(aplysia, case):
    succeeded(aplysia("regress", "--replay", case, "--engine", "icarus", "--workers", 1, "--json"))


def test_a_raw_program_keeps_its_contents_and_its_operations():
    [old] = json.loads(Path("raw-program.json").read_text())["actions"]
    [new] = saved_job(Path("raw-program.json")).saved.actions
    assert new["do"] == "program" and new["attempts"] == old["attempts"]
    assert new["fields"]["op"] == [Op.SWEEP, Op.AIM, Op.FIRE, Op.FIRE]
    assert new["fields"]["note"] == [Note.NONE, Note.NONE, Note.ERROR, Note.ERROR]
    assert all(new["fields"][name] == old["fields"][name] for name in ("mask", "weight", "sensor"))


@pytest.mark.parametrize("engine", ["icarus", pytest.param("verilator", marks=pytest.mark.signoff)])
def test_a_package_of_the_first_dither_processor_is_held_to_its_own_vectors(aplysia, engine):
    shutil.unpack_archive("lilarti-verilog.zip")
    command = "regress", "--verilog", "lilarti-verilog", "--engine", engine, "--workers", 1
    passed = aplysia(*command, "--out", "good")
    assert passed.status == 0 and "PASS" in passed.out and "Only the package's own testbench" in passed.out
    assert 'tests="1" failures="0"' in Path("good/junit.xml").read_text()

    wrapper = Path("lilarti-verilog/rtl/lilarti_axis.v").read_text()
    Path("mine.v").write_text(wrapper.replace("(s_axis_tdata)", "(s_axis_tdata ^ 64'h100)"))
    failed = aplysia(*command[:3], "mine.v", *command[3:])
    assert failed.status == 1 and "FAIL in cycle" in failed.out
    assert aplysia(*command, "--replay", "raw-program.json").status == 2


def test_a_lilarti_sweep_gives_its_table_but_takes_no_rows_of_another_rule(aplysia):
    shutil.copytree(RELEASED / "lilarti-sweep", "old")
    table = Path("old/table.csv").read_text()
    Path("old/table.csv").unlink()
    assert aplysia("sweep", "old/sweep.toml", "--out", "old", "--workers", 1).status == 0
    assert Path("old/table.csv").read_text() == table
    Path("more.toml").write_text(Path("old/sweep.toml").read_text().replace("seeds = 2", "seeds = 3"))
    refused = aplysia("sweep", "more.toml", "--out", "old", "--workers", 1)
    assert refused.status == 2 and "earlier release's learning rule" in refused.err
