"""The Temperon's numbers in fixed point. Every width and table is stated here, once."""

import math

import numpy as np

WEIGHT_ONE = 10240
"""A weight of 1.0. On this scale the thesis's 0.1 is exact. With a power of two it would not be."""
WEIGHT_STEP = WEIGHT_ONE // 10
WEIGHT_LIMIT = 3 * WEIGHT_ONE
RESCALE = 20
RESCALE_LIMIT = RESCALE * WEIGHT_ONE

MAX_INCREMENT = 2 * WEIGHT_STEP
"""A random increment is below this."""
INCREMENT_BITS = (MAX_INCREMENT - 1).bit_length()
INCREMENT_ROUNDS = 9


def step_key(seed: int, step: int) -> int:
    """The 32-bit key of a step's random increments. It goes up by one with each step."""
    return (seed * 0x9E3779B9 + (seed >> 32) + step) % 2**32


LEVEL_FRACTION = 24
"""The fraction bits of a likelihood level. With 18 or fewer, some marks differ from the thesis's program's.
"""
LEVEL_STEP = round(0.1 * 2**LEVEL_FRACTION)
"""Where a level starts, and what each stimulus adds."""
LEVEL_MARK = round(0.5 * 2**LEVEL_FRACTION)
LEVEL_BITS = (LEVEL_MARK - 1).bit_length()

AGE_BITS = 8
MAX_AGE = 2**AGE_BITS - 1
"""An age, the steps since a source was active, stops counting here. By then any level has decayed to 0."""
DECAY = np.array([round(math.exp(-0.1 * age) * 2**LEVEL_FRACTION) for age in range(MAX_AGE + 1)])
"""For each age, the share of a level that is left."""

REWARD_ONE = 1024
"""A reward of 1.0. Rewards run from minus this to this."""
REWARD_BITS = 12
MEAN_SHIFT = 4
"""The mean reward is taken over about 2^4 steps, and is kept with 4 more bits than a reward."""
MEAN_BITS = REWARD_BITS + MEAN_SHIFT
CHANCE_BITS = 9
CHANCE_SHIFT = 7
"""A sum shifted right by this many bits is what it adds to the chance of firing, in 256ths."""
TRACE_BITS, TRACE_FRACTION = 16, 11
TRACE_SHIFT = 4
"""A trace lasts about 2^4 steps, so it stays below 16."""
RATE_SHIFT = 11
"""A surprise times a trace, shifted right by this many bits, is the change in a weight: a rate of 0.1."""
PATIENCE = 16
STILL_BITS = (2 * PATIENCE - 1).bit_length()
SENSED_BITS = 24
"""The last step's senses are remembered in this many bits. Any more are folded onto them by exclusive or."""

SINE_FRACTION = 14
STRIDE = 2**SINE_FRACTION
"""One step forward, 0.005. It is also 1.0 in the sine table, so a move just adds a table entry."""
WORLD_ONE = 200 * STRIDE
"""The world reaches this far from the origin along each axis."""
NEAR = WORLD_ONE // 5
NEAR_SHIFT = 8
"""To square a distance, one factor is first shifted right by this much, to fit the sines' multiplier."""
POSITION_BITS = 24

HEADINGS = 180
"""Headings count turns of 2 degrees to the right, from straight up."""
HEADING_BITS = 8


def direction(degrees: float) -> tuple[int, int]:
    """The sine and cosine of an angle."""
    return round(math.sin(math.radians(degrees)) * STRIDE), round(math.cos(math.radians(degrees)) * STRIDE)


DIRECTIONS = np.array([direction(360 * heading / HEADINGS) for heading in range(HEADINGS)])
CONE = direction(22.5)
"""The edge of the cone within which the turtle points at the dot."""

SENSES = ("ahead", "right", "pointing", "near", "left")
SENSE_SETS = {5: (0, 1, 2, 3, 4), 3: (0, 1, 3)}
"""For a turtle with 5 senses or with 3, which of `SENSES` it has."""
STOP, RIGHT, LEFT, FORWARD = range(4)
"""The turtle's actions, with cell 0 as bit 0 and cell 1 as bit 1."""
