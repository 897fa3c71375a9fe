"""Each of the thesis's experiments on a few seeds, held to its findings and to its controls."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from aplysia import Temperon
from aplysia.golden.temperon.formats import WORLD_ONE
from aplysia.lab.experiments import Setting, experiment
from aplysia.lab.experiments._turtles import RandomWalk, parting
from aplysia.sim.executor import Executor


@pytest.fixture(scope="module")
def executor():
    with Executor(1) as opened:
        yield opened


@pytest.fixture
def small(executor, tmp_path):
    def run(name, **setting):
        result = experiment(name).run(Setting(executor=executor, **{"small": True} | setting))
        result.figure.set_layout_engine("none")  # laying out takes most of a figure's time
        result.save(tmp_path)
        return {tuple(row.values())[:3]: row["value"] for row in result.table}

    return run


def near(seeds=range(4), place=(0.5, 0.5), **design):
    poses = np.array([Temperon(seed=seed, **design).run(300).pose[:, :2] for seed in seeds])
    return pytest.approx(np.mean(np.linalg.norm(poses - place, axis=2) < 0.2 - 1e-7), abs=1e-6)


def test_likelihood_marks_as_the_listing_does_and_tends_to_the_closed_form(aplysia):
    outcome = aplysia("reproduce", "likelihood", "--small", "--out", "here", "--json")
    table = outcome.figures["table"]
    assert [row["stimuli_to_first_mark"] for row in table[:4]] == [6, 11, None, None]
    assert all(row["last_level"] == pytest.approx(row["limit_without_marks"], abs=1e-5) for row in table[2:])
    assert next(csv.DictReader(Path("here/table.csv").read_text().splitlines()))["marks"] == str(140 // 6)
    assert np.array(Image.open("here/figure.png")).std() > 10
    assert "already exists" in aplysia("reproduce", "likelihood", "--out", "here").err


def test_the_findings_on_the_rules(small):
    found = small("rules", small=False, seeds=40)
    covered, cycles = (
        {rule: value for (rule, arm, key), value in found.items() if (arm, key) == ("learning", measure)}
        for measure in ("covered", "cycles")
    )
    assert covered["the listing"] > 2 * found["the listing", "learning off", "covered"]
    assert cycles["push up/down"] == 1 and covered["push up/down"] < covered["the listing"] / 5
    assert cycles["random increment"] < cycles["the listing"] < cycles["swapped"]
    assert covered["no forced oscillation"] > 3 * covered["the listing"]
    for rule in ("swapped", "push up/down", "random increment"):
        assert found[rule, "learning off", "covered"] == found["the listing", "learning off", "covered"]


def test_a_larger_net_is_slower_to_settle_into_a_cycle(small):
    found = small("cell-count", seeds=100)
    assert found["4 cells", "learning", "cycles"] > 2 * found["16 cells", "learning", "cycles"] > 0
    assert found["4 cells", "random walk", "covered"] == found["16 cells", "random walk", "covered"]


def test_five_senses_keep_the_turtle_near_the_dot_for_longer_than_three(small):
    found = small("senses", small=False, seeds=40)
    three, five = (
        sum(found[f"{count} senses, {cells} cells", "learning", "near"] for cells in (4, 16, 64))
        for count in (3, 5)
    )
    assert five > 1.5 * three > 0


def test_dot_position_measures_each_arm_at_the_same_place(small):
    found, name, place = small("dot-position", seeds=20), "dot at (0, -0.5)", (0, -0.5)
    assert 0 < found[name, "learning", "near"] == near(range(20), place, dot=place)
    assert found[name, "learning off", "near"] == near(range(20), place, dot=place, learning=False)
    assert found[name, "dot opposite", "near"] == near(range(20), place, dot=(0, 0.5))


def test_sensitive_dependence_needs_a_dot(small):
    found = small("sensitive-dependence", seeds=20)
    assert found[10, "learning", "differ"] > found[10, "no dot", "differ"] == 0


def test_trails_on_either_side_of_an_edge_are_close():
    first = np.array([(0, 0, 0), (0, 0, 0), (WORLD_ONE, 0, 0), (WORLD_ONE, 0, 0)], np.int32)
    second = np.array([(0, 0, 0), (0, 0, 1), (-WORLD_ONE, 0, 0), (0, 0, 0)], np.int32)
    assert (parting(first, second), parting(first, first)) == ((1, 3), (None, None))


def test_a_random_walk_goes_forward_a_quarter_of_the_time():
    ((_, _, forward, cycle_start, _),) = RandomWalk({}).run([0], "golden").rows
    assert (forward, cycle_start) == (pytest.approx(0.25, abs=0.02), None)


def test_the_experiments_are_listed(aplysia):
    assert "sensitive-dependence" in aplysia("reproduce").out
    assert aplysia("reproduce", "rule").status == 2
    assert "takes no --data" in aplysia("reproduce", "rules", "--data", ".").err
