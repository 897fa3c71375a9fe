"""The rule that learns from reward, against its statement in real numbers, and what it learns."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aplysia import InputError, Temperon, TemperonParams
from aplysia.golden.temperon import reward
from aplysia.golden.temperon.formats import REWARD_ONE, WEIGHT_LIMIT, WEIGHT_ONE
from aplysia.golden.temperon.state import Record

PARAMS = TemperonParams(reward=True)


@given(st.integers(-WEIGHT_LIMIT, WEIGHT_LIMIT), st.integers(-(2**15), 2**15 - 1), st.integers(-2048, 2048))
def test_a_rewarded_weight_moves_by_trace_times_surprise(weight, trace, difference):
    surprise = reward.surprise(difference, 0)
    assert surprise * difference >= 0 and min(abs(difference) / 2, 2048) <= abs(surprise) <= abs(difference)
    for source, rate in ((PARAMS.cells, 0.1), (0, 0.1 / PARAMS.cells)):
        real = weight / WEIGHT_ONE + rate * surprise / REWARD_ONE * trace / 2048
        moved = reward.rewarded(weight, trace, reward.rate(PARAMS, surprise, source), surprise < 0)
        assert moved / WEIGHT_ONE == pytest.approx(np.clip(real, -3, 3), abs=0.51 / WEIGHT_ONE)


@pytest.mark.parametrize(("weight", "chance"), [(-3, 0), (-0.8, 0.25), (0, 0.5), (1.2, 0.875), (3, 1)])
def test_a_cell_fires_as_often_as_its_chance(weight, chance):
    weights = np.hstack([np.zeros((16, 16)), np.full((16, 2), weight)])
    network = Temperon(weights=weights, reward=True, learning=False, turtle=False)
    outputs = network.run(senses=np.tile(np.eye(2), (2000, 1))).outputs
    assert outputs.mean() == pytest.approx(chance, abs=0.01) and 0 < outputs.mean() < 1


def test_draws_are_kept_once_the_senses_stand_still():
    network = Temperon(weights=np.zeros((32, 33)), reward=True, learning=False, turtle=False)
    outputs = network.run(senses=np.zeros((70, 1))).outputs
    assert np.flatnonzero(np.diff(outputs, axis=0).any(axis=1)).tolist() == [*range(15), 30, 46, 62]


def test_the_turtle_earns_the_fall_in_distance():
    network = Temperon(reward=True, dot=(0.99, -0.3), seed=1)
    record = Record._make(map(np.copy, next(network.blocks(6000))))
    away = np.hypot(*(record.pose[:, :2] - network.state.dot).T) / 2**14
    np.testing.assert_allclose(record.rewards[1:] / REWARD_ONE, (-np.diff(away) / 16).clip(-1, 1), atol=0.002)
    assert abs(record.rewards).max() == REWARD_ONE


@pytest.mark.parametrize("seed", range(3))
def test_the_turtle_finds_the_dot_and_stays_only_if_it_learns(seed):
    def near(**design):
        pose = Temperon(reward=True, seed=seed, **design).run(20_000).pose[10_000:]
        return np.mean([math.dist(place, (0.5, 0.5)) < 0.2 for place in pose[::20, :2]])

    assert near() > 0.95 and near(learning=False) < 0.3


def test_a_cell_learns_the_answer_that_a_caller_rewards():
    network, rng, right = Temperon(reward=True, turtle=False, senses=2), np.random.default_rng(0), [0.0]
    for cue in rng.integers(2, size=3000):
        right.append(float(network.step([cue, 1 - cue], reward=right[-1] / 4)[0] == cue))
    assert np.mean(right[-500:]) > 0.95


def test_a_saved_run_goes_on_bit_for_bit(tmp_path):
    network = Temperon(reward=True, seed=5)
    network.run(333)
    network.save(tmp_path / "state.npz")
    again = Temperon.load(tmp_path / "state.npz")
    np.testing.assert_equal(again.run(500), network.run(500))
    assert again.state == network.state


@pytest.mark.parametrize(
    "design", [{"swapped": True}, {"turtles": 2}, {"growth": True}, {"turtle": False, "senses": 0}]
)
def test_a_design_that_reward_does_not_suit_is_refused(design):
    with pytest.raises(InputError, match="reward"):
        TemperonParams(reward=True, **design)


@pytest.mark.parametrize(
    ("is_rewarded", "given"),
    [
        (False, {"senses": np.ones((1, 5)), "rewards": [1]}),
        (True, {"steps": 1, "rewards": [1]}),
        *((True, {"senses": np.ones((1, 5)), "rewards": bad}) for bad in ([1.5], [math.nan], [0, 0], ["1"])),
    ],
)
def test_a_reward_that_cannot_be_heard_is_refused(is_rewarded, given):
    with pytest.raises(InputError, match="reward"):
        Temperon(reward=is_rewarded).run(**given)
