"""The two turtles as a user meets them, and `aplysia reproduce steering`."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aplysia import InputError, Steering, Temperon, to_the_dot
from aplysia.golden.temperon.formats import WORLD_ONE
from aplysia.lab.experiments.steering import measures, school

places = st.tuples(st.floats(-1, 1), st.floats(-1, 1), st.floats(-7, 7))


def test_a_taught_turtle_reaches_the_dot_alone():
    row = measures(school("golden", (2, 20, 20), 1000, seed=0)[0])
    assert row["alone_reached"] >= 0.95
    assert (
        row["untaught_reached"] == row["untaught_passes"] == row["alone_passes"] == 0 < row["taught_passes"]
    )


@pytest.mark.parametrize(("move", "turn"), [("right", 1), ("left", -1)])
def test_the_pupil_does_what_it_was_taught_and_not_what_is_built_in(move, turn):
    world = Steering()
    world.listen_to(lambda senses: move)
    world.run(360)
    taught = world.net.wiring.weight
    world.listen_to(None)
    headings = world.run(180).pose[:, 0, 2]
    assert set(np.diff(headings) % 180) == {turn % 180}
    assert np.array_equal(world.net.wiring.weight, taught)


@settings(max_examples=10)
@given(pupil=places, other=places, seed=st.integers(0, 99))
def test_the_other_turtle_is_an_ordinary_temperon_that_senses_the_pupil(pupil, other, seed):
    world = Steering(seed=seed)
    world.place(pupil, other)
    world.listen_to(to_the_dot)
    steps = world.run(60)
    gaps = np.hypot(*(steps.pose[:-1, 0, :2] - steps.pose[:-1, 1, :2]).T) / WORLD_ONE
    clear = np.abs(gaps - 0.2) > 0.001
    for turtle in 0, 1:
        assert np.array_equal((steps.senses[1:, turtle] >> 5)[clear], gaps[clear] < 0.2)

    alone = Temperon(seed=seed, turtle=False, senses=6)
    run = alone.run(senses=steps.senses[:, 1:] >> np.arange(6) & 1)
    assert np.array_equal(run.final_weights, world.temperon_weights)
    right, left = run.outputs[:-1, :2].astype(int).T
    assert np.array_equal(np.diff(steps.pose[:, 1, 2]) % 180, (right - left) % 180)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Steering(engine="board"), "a board needs --port"),
        (lambda: Steering(hidden=0), "hidden"),
        (lambda: Steering(cells=1), "cells"),
        (lambda: Steering(seed=-1), "seed"),
        (lambda: Steering().run(-1), "steps"),
        (lambda: Steering().place((2, 0, 0), (0, 0, 0)), "from -1 to 1"),
        (lambda: Steering().place((0, 0), (0, 0, 0)), "a heading"),
        (lambda: Steering().place((0, 0, math.nan), (0, 0, 0)), "a heading"),
        (lambda: Steering().listen_to(lambda senses: "back"), "not 'back'"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def reproduce(aplysia, *options):
    outcome = aplysia("reproduce", "steering", "--workers", 1, "--json", *options)
    assert outcome.status == 0, outcome.err
    return outcome.figures


def test_the_experiment_writes_a_figure_and_a_row_for_each_seed(aplysia, tmp_path):
    assert [row["seed"] for row in reproduce(aplysia, "--small", "--out", "here")["table"]] == [0, 1]
    assert {path.name for path in (tmp_path / "here").iterdir()} == {"figure.png", "table.csv"}


@pytest.mark.signoff
def test_the_experiment_gives_the_same_table_in_rtl(aplysia):
    rtl = reproduce(aplysia, "--small", "--engine", "verilator")
    assert rtl["table"] == reproduce(aplysia, "--small")["table"]
    assert rtl["cycles_checked"] > 100_000


@pytest.mark.signoff
def test_the_taught_turtle_reaches_the_dot_from_95_percent_of_new_starts(aplysia):
    table = reproduce(aplysia)["table"]
    assert len(table) == 10
    assert np.mean([row["alone_reached"] for row in table]) >= 0.95
