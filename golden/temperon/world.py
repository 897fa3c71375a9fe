"""The TurtleMouse's world, in plain Python: how a turtle moves, and what it senses.

Up is -y, as on the thesis's screen. A pose is x, y and heading, turtle by turtle.
"""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from aplysia.golden.temperon.formats import (
    CONE,
    DIRECTIONS,
    FORWARD,
    HEADINGS,
    LEFT,
    NEAR,
    NEAR_SHIFT,
    REWARD_ONE,
    RIGHT,
    SENSE_SETS,
    SENSES,
    SINE_FRACTION,
    WORLD_ONE,
    direction,
)
from aplysia.golden.temperon.params import TemperonParams

_ALL = len(SENSES)
_FEW = SENSE_SETS[3]


def wrap(position: int) -> int:
    """Past an edge, the turtle is put on the opposite edge."""
    return -WORLD_ONE if position > WORLD_ONE else WORLD_ONE if position < -WORLD_ONE else position


def move(x: int, y: int, heading: int, action: int) -> tuple[int, int, int]:
    """The pose after one action."""
    if action == FORWARD:
        x, y = x + int(DIRECTIONS[heading, 0]), y - int(DIRECTIONS[heading, 1])
    elif action == RIGHT:
        heading = heading + 1 if heading < HEADINGS - 1 else 0
    elif action == LEFT:
        heading = heading - 1 if heading > 0 else HEADINGS - 1
    return wrap(x), wrap(y), heading


def within(dx: int, dy: int, radius: int) -> bool:
    """Whether something at (dx, dy) is nearer than `radius`."""
    return _squared(dx, dy) < _squared(radius, 0)


def distance(dx: int, dy: int) -> int:
    """How far away something at (dx, dy) is, in 64ths of a stride."""
    return int(math.sqrt(_squared(dx, dy) >> NEAR_SHIFT))


def _squared(dx: int, dy: int) -> int:
    return dx * (dx >> NEAR_SHIFT) + dy * (dy >> NEAR_SHIFT)


def reward_for(before: int, after: int) -> int:
    """The reward for a move, from the distances to the dot before and after it.

    A whole stride towards the dot earns 1/16. Crossing an edge of the world earns or costs at most 1.
    """
    return min(max(before - after, -REWARD_ONE), REWARD_ONE)


def sense(dx: int, dy: int, heading: int, cone: tuple[int, int] = CONE) -> int:
    """The senses of a dot at (dx, dy) from the turtle, a bit each in the order of `formats.SENSES`."""
    sin, cos = int(DIRECTIONS[heading, 0]), int(DIRECTIONS[heading, 1])
    ahead = dx * sin - dy * cos
    right = dx * cos + dy * sin
    off_cone = abs(right >> SINE_FRACTION) * cone[1] - (ahead >> SINE_FRACTION) * cone[0]
    near = within(dx, dy, NEAR)
    return (ahead > 0) | (right > 0) << 1 | (off_cone < 0) << 2 | near << 3 | (right <= 0) << 4


class World(NamedTuple):
    """The parameters that the senses depend on, in a form that Numba can read."""

    motors: tuple[int, ...]
    """For each turtle, the first of the two cells that drive it."""
    has_dot: bool
    dot_senses: int
    cone: tuple[int, int]
    sight: int

    @classmethod
    def of(cls, params: TemperonParams) -> "World":
        """The world of a design."""
        motors = tuple(range(0, params.cells, params.cells // params.turtles))
        sight = round(params.sight * WORLD_ONE)
        return cls(motors, params.has_dot, len(params.dot_senses), direction(params.cone / 2), sight)


def senses_of(world: World, pose: NDArray[Any], turtle: int, dot_x: int, dot_y: int) -> int:
    """One turtle's senses, a bit each, shifted to their place among those of all the turtles."""
    x, y, heading = int(pose[3 * turtle]), int(pose[3 * turtle + 1]), int(pose[3 * turtle + 2])
    bits = sense(dot_x - x, dot_y - y, heading, world.cone) if world.has_dot else 0
    if world.dot_senses != _ALL:
        bits = (bits >> _FEW[0] & 1) | (bits >> _FEW[1] & 1) << 1 | (bits >> _FEW[2] & 1) << 2
    for other in range(len(world.motors)):
        a, b = 3 * min(turtle, other), 3 * max(turtle, other)  # in one order, so that both agree
        if other != turtle and within(int(pose[b] - pose[a]), int(pose[b + 1] - pose[a + 1]), world.sight):
            bits |= 1 << world.dot_senses
    return bits << turtle * (world.dot_senses + 1)


def all_senses(world: World, pose: NDArray[Any], dot: tuple[int, int]) -> int:
    """Every turtle's senses, a bit each."""
    sensed = 0
    for turtle in range(len(world.motors)):
        sensed |= senses_of(world, pose, turtle, dot[0], dot[1])
    return sensed
