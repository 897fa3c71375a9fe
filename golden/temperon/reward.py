"""The rule of a cell that learns from reward, in plain Python. It is ours, and not the thesis's.

A cell fires by chance, and more readily the higher its sum. Each connection keeps a trace of how much more
often than expected the cell has fired while its source was active. When the reward is better than usual,
every weight moves the way of its trace, and when it is worse, the other way.
"""

from aplysia.golden.temperon.formats import (
    CHANCE_BITS,
    CHANCE_SHIFT,
    INCREMENT_BITS,
    MEAN_SHIFT,
    PATIENCE,
    RATE_SHIFT,
    TRACE_BITS,
    TRACE_FRACTION,
    TRACE_SHIFT,
    WEIGHT_LIMIT,
)
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.rules import random_increment


def chance(total: int) -> int:
    """A cell's chance of firing, in 512ths: a half, plus its sum over 3.2, and never quite 0 or 1."""
    half = 1 << CHANCE_BITS - 2
    return 2 * (min(max(total >> CHANCE_SHIFT, -half), half - 1) + half) + 1


def draw(key: int, cell: int) -> int:
    """A cell's random number, below 512. The cell fires if this is below its chance."""
    return random_increment(key, cell, 0) >> INCREMENT_BITS - CHANCE_BITS


def stillness(still: int, senses_changed: bool) -> int:
    """The new count of steps for which the senses have not changed. After 31 it goes back to 16."""
    return 0 if senses_changed else still + 1 if still < 2 * PATIENCE - 1 else PATIENCE


def draws_afresh(still: int) -> bool:
    """Whether the cells get new random numbers. After 16 steps of still senses, only every 16th step does."""
    return still <= PATIENCE


def surprise(reward: int, mean: int) -> int:
    """The reward less its recent mean, rounded towards zero to a power of two so as to need no multiplier.

    `mean` is kept 16 times too large, so adding the surprise to it moves it a sixteenth of the way to the
    reward.
    """
    difference = reward - (mean >> MEAN_SHIFT)
    size = 1 << _top_bit(abs(difference)) if difference else 0
    return size if difference > 0 else -size


def rate(p: TemperonParams, surprise: int, source: int) -> int:
    """By how many bits a trace is shifted down to give the change in its weight.

    Weights from cells learn about `cells` times as slowly as those from senses. Most of what the other
    cells do is chance, and in a large net it would drown the senses.
    """
    shift = RATE_SHIFT - _top_bit(abs(surprise)) + (p.cell_shift if source < p.cells else 0)
    return min(shift, TRACE_BITS) if surprise else TRACE_BITS


def rewarded(weight: int, trace: int, shift: int, is_worse: bool) -> int:
    """A weight moves by its trace times the surprise, rounded, and stops at 3 either way."""
    change = (2 * trace >> shift) + 1 >> 1
    return min(max(weight - change if is_worse else weight + change, -WEIGHT_LIMIT), WEIGHT_LIMIT)


def luck(fired: bool, chance: int) -> int:
    """A cell's output less its chance of firing, on the scale of a trace."""
    return ((int(fired) << CHANCE_BITS) - chance) << TRACE_FRACTION - CHANCE_BITS


def traced(trace: int, luck: int, active: bool) -> int:
    """A trace loses a sixteenth, and gains the cell's luck if its source was active."""
    return trace - (trace + (1 << TRACE_SHIFT - 1) >> TRACE_SHIFT) + (luck if active else 0)


def _top_bit(size: int) -> int:
    top = 0
    for bit in range(1, RATE_SHIFT + 1):
        top += size >> bit != 0
    return top
