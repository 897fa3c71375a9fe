"""Many short runs on one engine, and a turtle's behaviour in each as a few numbers, taken from its trail."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.designs.temperon import TemperonDesign
from aplysia.golden.jit import inline, jit
from aplysia.golden.temperon.formats import FORWARD, HEADINGS, LEFT, NEAR, RIGHT, STOP, WORLD_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State, TemperonRunner
from aplysia.lab.engines import Engine, OnEngine, find_engine
from aplysia.lab.files.streams import rows_per_block

GRID = 40
"""The ground is counted in squares, this many to a side."""
REPEATS, LAST_PART = 3, 4
"""A cycle must come round this often, and fill at least the last quarter of the run."""

_PER_SQUARE = -(-(GRID << 48) // (2 * WORLD_ONE))
_index = np.uint32


class Behaviour(NamedTuple):
    """What one turtle did in one run."""

    near: float
    """The share of steps that began within 0.2 of the dot's place."""
    covered: float
    """The share of the ground's squares that it entered."""
    forward: float
    """The share of its actions that were steps forward."""
    cycle_start: int | None
    """The steps before its actions fell into the cycle in which they end, or None if they end in none."""
    cycle_period: int | None


class Tracker(OnEngine[TemperonRunner]):
    """An engine that runs one state after another for `steps` steps."""

    def __init__(self, params: TemperonParams, steps: int, engine: str | Engine) -> None:
        self._runner = find_engine(engine).open(TemperonDesign(params))
        self._poses = np.empty((steps, 3 * params.turtles), np.int32)
        size = min(steps, rows_per_block(params.sources))
        room, parts = Record.empty(params, size), np.split(self._poses, range(size, steps, size))
        self._blocks = [room.rows(0, len(part))._replace(pose=part) for part in parts]

    def trail(self, state: State) -> NDArray[np.int32]:
        """The pose before each step. The next trail overwrites it."""
        self._runner.load(state)
        for block in self._blocks:
            self._runner.run(block, replay=False)
        return self._poses


class Observer:
    """Measures the first turtle in trails of `steps` poses. It keeps its working space between them."""

    def __init__(self, steps: int) -> None:
        self._ground = np.empty(GRID * GRID, np.uint8)
        self._actions, self._borders = np.empty(steps - 1, np.uint8), np.empty(steps, np.uint32)

    def __call__(self, poses: NDArray[np.int32], dot: tuple[int, int]) -> Behaviour:
        near, covered, forward = _survey(poses, dot[0], dot[1], self._ground, self._actions)
        length, period = periodic_start(self._actions, self._borders)
        actions = len(self._actions)
        cycle = (actions - length, period) if length * LAST_PART >= actions else (None, None)
        return Behaviour(near / len(poses), covered / GRID**2, forward / actions, *cycle)


@jit
def _survey(
    poses: NDArray[np.int32], dot_x: int, dot_y: int, ground: NDArray[np.uint8], actions: NDArray[np.uint8]
) -> tuple[int, int, int]:
    """Count steps near the dot, squares entered and steps forward, and list the actions, last first."""
    for square in range(len(ground)):
        ground[square] = 0
    near = is_near = _arrive(int(poses[0, 0]), int(poses[0, 1]), dot_x, dot_y, ground)
    covered = forward = 0
    for step in range(len(actions)):
        before, after = poses[step], poses[_index(step + 1)]
        turn, action = int(after[2]) - int(before[2]), STOP
        if turn:
            action = RIGHT if turn == 1 or turn == 1 - HEADINGS else LEFT
        elif after[0] != before[0] or after[1] != before[1]:
            is_near = _arrive(int(after[0]), int(after[1]), dot_x, dot_y, ground)
            forward, action = forward + 1, FORWARD
        near += is_near
        actions[_index(len(actions) - 1 - step)] = action
    for square in range(len(ground)):
        covered += int(ground[square])
    return near, covered, forward


@inline
def _arrive(x: int, y: int, dot_x: int, dot_y: int, ground: NDArray[np.uint8]) -> int:
    """Mark the square, and return 1 if the place is near the dot."""
    ground[_index(_square(x) * GRID + _square(y))] = 1
    return int((x - dot_x) * (x - dot_x) + (y - dot_y) * (y - dot_y) < NEAR * NEAR)


@inline
def _square(position: int) -> int:
    return min((position + WORLD_ONE) * _PER_SQUARE >> 48, GRID - 1)


@jit
def periodic_start(values: NDArray[np.uint8], borders: NDArray[np.uint32]) -> tuple[int, int]:
    """The length and period of the longest start of `values` that repeats `REPEATS` times, or zeros.

    `borders` is room for Knuth, Morris and Pratt's table, which gives the period of every start.
    """
    best = (0, 0)
    border = borders[0] = borders[1] = 0
    for length in range(2, len(values) + 1):
        value = values[_index(length - 1)]
        while border and values[_index(border)] != value:
            border = int(borders[_index(border)])
        if values[_index(border)] == value:
            border += 1
        borders[length] = border
        period = length - border
        if length >= REPEATS * period:
            best = (length, period)
        elif REPEATS * period > len(values):
            break
    return best
