"""The rules of one cell, in plain Python. Every model calls these, so a variant is written here once.

A rule reads whatever it needs from the design's parameters, `p`. Numba compiles each function as it stands.
"""

from aplysia.golden.temperon.formats import (
    DECAY,
    INCREMENT_BITS,
    INCREMENT_ROUNDS,
    LEVEL_FRACTION,
    LEVEL_MARK,
    LEVEL_STEP,
    MAX_AGE,
    RESCALE,
    RESCALE_LIMIT,
    WEIGHT_LIMIT,
    WEIGHT_STEP,
)
from aplysia.golden.temperon.params import TemperonParams


def exceeds(p: TemperonParams, total: int) -> bool:
    """The transfer function: whether a cell's sum is above the threshold."""
    return total > p.threshold


def oscillate(p: TemperonParams, excited: bool, was_on: bool) -> bool:
    """A cell's output. When oscillation is forced, a cell that was on is off now, whatever its sum."""
    return excited & ((not was_on) | (not p.forced_oscillation))


def stimulate(level: int, age: int) -> tuple[int, bool]:
    """Stimulate a source that was last active `age` steps ago. Returns its new level, and if it is marked."""
    left = int(DECAY[age if 0 <= age < MAX_AGE else MAX_AGE])
    level = (level * left + (1 << LEVEL_FRACTION - 1) >> LEVEL_FRACTION) + LEVEL_STEP
    marked = level >= LEVEL_MARK
    return LEVEL_STEP if marked else level, marked


def update(p: TemperonParams, weight: int, was_on: bool, key: int = 0, cell: int = 0, source: int = 0) -> int:
    """A marked weight moves away from zero if its cell was on, and towards zero, or across it, if not."""
    reinforce = was_on != p.swapped
    increment = random_increment(key, cell, source) if p.random_increment else WEIGHT_STEP
    up = (weight >= 0 or not p.sign_aware) == reinforce
    if p.rescale:
        return weight + increment if up else weight - increment
    if up:
        return min(weight, WEIGHT_LIMIT - increment) + increment
    return max(weight, increment - WEIGHT_LIMIT) - increment


def is_overgrown(weight: int) -> bool:
    """Whether a weight has passed 20, so that all of its cell's weights must be rescaled."""
    return abs(weight) > RESCALE_LIMIT


def rescaled(weight: int) -> int:
    """A weight divided by 20, to the nearest step."""
    return (weight + RESCALE // 2) // RESCALE


def random_increment(key: int, cell: int, source: int) -> int:
    """A random increment, spread evenly from 0 to 0.2. `key` is `formats.step_key` of the seed and the step.

    It is a hash and not a sequence, so the order of the work, and with it the number of lanes, changes
    nothing. The hash is some rounds of the Speck32 cipher, which need only additions, rotations and exclusive
    ors.
    """
    x, y = cell & 0xFFFF, source & 0xFFFF
    for number in range(INCREMENT_ROUNDS):
        x = (((x >> 7 | x << 9) + y) ^ key >> 16 * (number & 1) ^ number) & 0xFFFF
        y = ((y << 2 | y >> 14) ^ x) & 0xFFFF
    return y >> 16 - INCREMENT_BITS
