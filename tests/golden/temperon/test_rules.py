"""Each rule against the thesis's own numbers, in floating point."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aplysia import TemperonParams
from aplysia.golden.temperon import formats
from aplysia.golden.temperon.formats import LEVEL_MARK, LEVEL_STEP, WEIGHT_LIMIT, WEIGHT_ONE, WORLD_ONE
from aplysia.golden.temperon.rules import exceeds, oscillate, stimulate, update
from aplysia.golden.temperon.world import move, sense

THESIS = TemperonParams()


@pytest.mark.parametrize(("period", "stimuli"), [(1, 6), (2, 11), (3, None)])
def test_stimuli_until_a_mark(period, stimuli):
    level, marks = LEVEL_STEP, []
    for count in range(1, 500):
        level, marked = stimulate(level, period)
        marks += [count] * marked
    assert marks == ([] if stimuli is None else list(range(stimuli, 500, stimuli)))


@given(st.integers(0, LEVEL_MARK - 1), st.integers(1, 300) | st.integers(1, 2**40))
def test_a_level_decays_exponentially_at_any_age(level, age):
    real = level / 2**24 * math.exp(-0.1 * age) + 0.1
    new, marked = stimulate(level, age)
    assert new / 2**24 == pytest.approx(0.1 if marked else real, abs=2**-23)
    assert marked == (real >= 0.5) or abs(real - 0.5) < 2**-23


@pytest.mark.parametrize(
    ("before", "was_on", "after"),
    [
        (1, 1, 1.1),
        (-1, 1, -1.1),
        (1, 0, 0.9),
        (-1, 0, -0.9),
        (0.05, 0, -0.05),
        (-0.05, 0, 0.05),
        (0, 1, 0.1),
        (0, 0, -0.1),
        (2.95, 1, 3),
        (3, 1, 3),
        (-2.95, 1, -3),
        (-3, 0, -2.9),
    ],
)
def test_a_weight_moves_by_its_sign(before, was_on, after):
    assert update(THESIS, round(before * WEIGHT_ONE), bool(was_on)) == round(after * WEIGHT_ONE)


@pytest.mark.parametrize(
    ("variant", "before", "was_on", "after"),
    [
        ({"swapped": True}, -1, 1, -0.9),
        ({"swapped": True}, -1, 0, -1.1),
        ({"sign_aware": False}, -1, 1, -0.9),
        ({"sign_aware": False}, -2.95, 0, -3),
        ({"sign_aware": False, "swapped": True}, -1, 1, -1.1),
        ({"rescale": True}, 2.95, 1, 3.05),
        ({"rescale": True}, -20, 1, -20.1),
    ],
)
def test_the_variants_of_the_update(variant, before, was_on, after):
    moved = update(TemperonParams(**variant), round(before * WEIGHT_ONE), bool(was_on))
    assert moved == round(after * WEIGHT_ONE)


@given(st.integers(-WEIGHT_LIMIT, WEIGHT_LIMIT), st.booleans())
def test_a_weight_stays_within_its_limit(weight, was_on):
    assert abs(update(THESIS, weight, was_on)) <= WEIGHT_LIMIT


@pytest.mark.parametrize(
    ("variant", "least"), [({}, 1), ({"fire_on_tie": True}, 0), ({"bias": -0.5}, 1 - WEIGHT_ONE // 2)]
)
def test_the_least_sum_that_excites(variant, least):
    assert [exceeds(TemperonParams(**variant), total) for total in (least - 1, least)] == [False, True]


def test_no_cell_fires_twice_unless_it_is_free_to():
    assert [oscillate(THESIS, True, was_on) for was_on in (False, True)] == [True, False]
    assert oscillate(TemperonParams(forced_oscillation=False), True, True)


def test_moves():
    assert move(0, 0, 0, formats.FORWARD) == (0, round(-0.005 * WORLD_ONE), 0)
    assert move(0, 0, 45, formats.FORWARD) == (round(0.005 * WORLD_ONE), 0, 45)
    assert move(0, 0, 0, formats.LEFT) == (0, 0, 179)
    assert move(0, 0, 179, formats.RIGHT) == (0, 0, 0)
    assert move(5, 6, 7, formats.STOP) == (5, 6, 7)
    assert move(WORLD_ONE - 1, 0, 45, formats.FORWARD) == (-WORLD_ONE, 0, 45)
    assert move(0, -WORLD_ONE, 0, formats.FORWARD) == (0, WORLD_ONE, 0)


def test_a_dot_dead_ahead_is_seen():
    assert sense(0, -WORLD_ONE, 0) == 0b10101


def test_moving_the_dot_by_a_thousandth_of_a_percent_is_a_change():
    assert round(0.5 * 1.00001 * WORLD_ONE) > WORLD_ONE // 2


def test_the_world_gives_the_recorded_senses(thesis_run):
    run = np.load(thesis_run / "run.npz")
    for (x, y, angle), recorded in zip(run["pose"], run["senses"], strict=True):
        dx, dy = run["dot"] - (x, y)
        bits = sense(round(dx * WORLD_ONE), round(dy * WORLD_ONE), round(math.degrees(angle) / 2) % 180)
        if [bits >> number & 1 for number in range(5)] != recorded.tolist():
            ahead, right = (
                dx * math.sin(angle) - dy * math.cos(angle),
                dx * math.cos(angle) + dy * math.sin(angle),
            )
            margins = (ahead, right, abs(right) - ahead * math.tan(math.pi / 8), math.hypot(dx, dy) - 0.2)
            assert min(map(abs, margins)) < 1e-4
