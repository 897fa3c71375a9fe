"""What each variant does to a run."""

import math

import numpy as np
import pytest

from aplysia import InputError, Temperon, TemperonParams
from aplysia.golden.temperon.rules import random_increment


def test_random_increments_are_even_and_unrelated():
    draws = np.array(
        [
            [[random_increment(key, cell, source) for key in range(64)] for cell in range(16)]
            for source in range(16)
        ]
    )
    assert (draws.min(), draws.max()) == (0, 2047)
    assert np.abs(np.bincount(draws.ravel() // 256) / draws.size - 1 / 8).max() < 0.01
    for axis in range(3):
        assert abs(np.corrcoef(draws.ravel(), np.roll(draws, 1, axis).ravel())[0, 1]) < 0.03


def test_symmetry_is_only_a_start():
    network = Temperon(symmetric=True, seed=1)
    assert (network.weights[:, :16] == network.weights[:, :16].T).all()
    after = network.run(500).final_weights[:, :16]
    assert (after != after.T).any()


@pytest.mark.parametrize(
    ("design", "senses"),
    [
        ({}, [1, 1, 1, 1, 0]),
        ({"cone": 30}, [1, 1, 0, 1, 0]),
        ({"senses": 3}, [1, 1, 1]),
        ({"has_dot": False}, [0] * 5),
    ],
)
def test_a_dot_20_degrees_to_the_right(design, senses):
    dot = (0.1 * math.sin(math.radians(20)), -0.1 * math.cos(math.radians(20)))
    assert Temperon(dot=dot, **design).run(1).senses[0].tolist() == senses


def test_several_turtles_are_separate_networks_that_sense_each_other():
    together = Temperon(cells=24, turtles=3, sight=0.6, seed=27)
    weights = together.weights
    run = together.run(6000)
    places = run.pose.reshape(-1, 3, 3)[..., :2]
    gaps = np.linalg.norm(places[:, :, None] - places[:, None], axis=-1) + 9 * np.eye(3)
    company, clear = run.senses[:, 5::6], np.abs(gaps.min(axis=2) - 0.6) > 1e-3
    assert 0 < company.mean() < 1
    np.testing.assert_array_equal(company[clear], (gaps.min(axis=2) < 0.6)[clear])
    own = np.r_[8:16, 30:36]
    alone = Temperon(weights=weights[8:16, own], turtle=False).run(senses=run.senses[:, 6:12])
    np.testing.assert_array_equal(alone.outputs, run.outputs[:, 8:16])


def test_a_cut_connection_stays_cut_where_a_zero_grows_again():
    network = Temperon(growth=True)
    network.cut(16, 3)
    network.connect(17, 3, 0)
    weights = network.run(senses=np.ones((6, 5))).final_weights
    assert (weights[3, 16], abs(weights[3, 17])) == (0, 0.1)
    network.connect(16, 3, -2)
    assert network.weights[3, 16] == -2


def test_the_model_grows_past_its_size_as_if_it_had_a_spare_cell():
    roomy = Temperon(cells=5, growth=True, spare=1, seed=3)
    tight = Temperon(weights=np.delete(roomy.weights[:4], 4, axis=1), growth=True)
    for network in (roomy, tight):
        network.run(100)
        assert network.add_cell(seed=8) == 4
    ours, theirs = roomy.run(300), tight.run(300)
    assert ours.outputs[:, 4].any()
    np.testing.assert_array_equal(ours.outputs, theirs.outputs)
    np.testing.assert_array_equal(ours.final_weights, theirs.final_weights)


@pytest.mark.parametrize(
    "design",
    [
        {"senses": 4},
        {"turtles": 3},
        {"turtles": 9},
        {"bias": math.nan},
        {"rescale": "no"},
        {"rescale": True, "weight_bits": 18},
        {"cells": 2.5},
    ],
)
def test_a_design_that_makes_no_sense_is_refused(design):
    with pytest.raises(InputError):
        TemperonParams(**design)
