import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aplysia.golden.temperon.fast import walk
from aplysia.golden.temperon.formats import FORWARD, LEFT, RIGHT, STOP, WORLD_ONE
from aplysia.lab.temperon.behaviour import Observer

ACTIONS = st.lists(st.integers(0, 3), min_size=1, max_size=12)


def trail(actions):
    poses = np.zeros((len(actions) + 1, 3), np.int32)
    walk(np.array(actions, np.uint8), poses)
    return poses


def observe(actions, dot=(0, 0)):
    return Observer(len(actions) + 1)(trail(actions), dot)


def test_a_turtle_that_walks_straight_crosses_one_column_of_squares():
    seen = observe([FORWARD] * 400, dot=(0, -WORLD_ONE // 2))
    assert seen == (79 / 401, 1 / 40, 1, 0, 1)  # 79 strides of 0.005 lie strictly within 0.2 either way


def test_a_turn_through_north_is_a_turn_like_any_other():
    assert observe([STOP] * 7 + [LEFT, FORWARD] * 400)[3:] == (7, 2)
    assert observe([RIGHT] * 400)[3:] == (0, 1)


def test_ground_is_what_a_histogram_counts():
    actions = np.random.default_rng(1).integers(0, 4, 20_000)
    counts, *_ = np.histogram2d(*trail(actions)[:, :2].T, 40, [(-WORLD_ONE, WORLD_ONE)] * 2)
    assert observe(actions).covered == np.mean(counts > 0)


@given(ACTIONS, ACTIONS, st.integers(0, 6))
def test_the_cycle_is_the_one_that_trying_every_start_and_period_finds(lead_in, cycle, repeats):
    actions = lead_in + cycle * repeats
    count = len(actions)
    found = (
        (start, period)
        for start in range(3 * count // 4 + 1)
        for period in range(1, (count - start) // 3 + 1)
        if actions[start:-period] == actions[start + period :]
    )
    assert observe(actions)[3:] == next(found, (None, None))
