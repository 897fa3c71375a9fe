"""The recent past of a Temperon run, in memory that does not grow."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.temperon.formats import WORLD_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State
from aplysia.lab.files import Archive
from aplysia.lab.files.streams import open_stream
from aplysia.lab.temperon import units

RASTER_STEPS = 160
TRAIL_MOVES = 12_000
"""Several turtles share these."""
_MOVES_A_POINT = 3
_PREFIX = "workbench_"


class History:
    """The weights at the start, the last steps' outputs and senses, and each turtle's trail."""

    def __init__(self, params: TemperonParams, state: State) -> None:
        self.first = units.real_weights(state.weights).astype(np.float32)
        self.outputs = np.zeros((RASTER_STEPS, params.cells), np.uint8)
        self.senses = np.zeros((RASTER_STEPS, params.senses), np.uint8)
        self.trails = [Trail(TRAIL_MOVES // params.turtles) for _ in range(params.turtles)]

    def add(self, block: Record) -> None:
        self.outputs = _latest(self.outputs, block.outputs, RASTER_STEPS)
        self.senses = _latest(self.senses, block.senses, RASTER_STEPS)
        self._visit(block.pose)

    def reach(self, state: State) -> None:
        """Bring it up to this state, which may have been edited."""
        self.outputs[-1] = state.outputs
        self._visit(np.array([state.pose], np.int32))

    def _visit(self, rows: NDArray[np.int32]) -> None:
        poses = rows.reshape(len(rows), -1, 3)
        for turtle, trail in enumerate(self.trails):
            trail.extend(poses[:, turtle, :2])
        self.poses = poses[-1].copy()

    def entries(self) -> dict[str, NDArray[Any]]:
        """For a saved state: the arrays of a recorded run, as far as they are remembered."""
        longest = max(len(trail.places) for trail in self.trails)
        poses = [np.pad(t.places, ((longest - len(t.places), 0), (0, 0)), "edge") for t in self.trails]
        pose = units.real_poses(np.hstack([np.pad(places, ((0, 0), (0, 1))) for places in poses]))
        arrays = {"outputs": self.outputs, "senses": self.senses, "pose": pose, "initial_weights": self.first}
        return {_PREFIX + name: np.asarray(array) for name, array in arrays.items()}

    def recall(self, archive: Archive) -> None:
        """Take the past from such a file, or from a recorded run. Other saved states have none."""
        prefix = _PREFIX if archive.has(f"{_PREFIX}pose") else ""
        if not archive.has(f"{prefix}pose"):
            return

        def blocks(name: str, width: int) -> Iterable[NDArray[Any]]:
            stream = open_stream(archive, prefix + name)
            if stream.shape[1] != width:
                raise InputError(f"{archive.path}: its record of {name} does not fit its network")
            return map(np.nan_to_num, stream.blocks)

        cells, sources = self.first.shape
        for block in blocks("initial_weights", sources):
            self.first = _latest(self.first, block.astype(np.float32), cells)
        for block in blocks("outputs", cells):
            self.outputs = _latest(self.outputs, block[-RASTER_STEPS:] != 0, RASTER_STEPS)
        for block in blocks("senses", sources - cells):
            self.senses = _latest(self.senses, block[-RASTER_STEPS:] != 0, RASTER_STEPS)
        for block in blocks("pose", 3 * len(self.trails)):
            self._visit(np.rint(block.clip(-1, 1).astype(float) * WORLD_ONE).astype(np.int32))


class Trail:
    """The places of a turtle's last moves. Standing and turning take up none of it."""

    def __init__(self, length: int) -> None:
        self.places, self._length, self._moves = np.zeros((0, 2), np.int32), length, 0

    def extend(self, places: NDArray[np.int32]) -> None:
        if not len(self.places):
            self.places = places[:1].copy()
        x, y = (np.diff(places[:, axis], prepend=self.places[-1, axis]) for axis in range(2))
        moved = np.flatnonzero(x | y)
        self.places = _latest(self.places, places[moved[-self._length :]], self._length)
        self._moves += len(moved)

    def points(self) -> NDArray[np.float32]:
        """Rows of x and y. The same moves are kept from frame to frame, so that the line does not shiver."""
        first = (len(self.places) - 1 - self._moves) % _MOVES_A_POINT
        points = np.concatenate([self.places[first::_MOVES_A_POINT], self.places[-1:]])
        return np.asarray(points / WORLD_ONE, np.float32)


def _latest(old: NDArray[Any], new: NDArray[Any], most: int) -> NDArray[Any]:
    return np.concatenate([old, new[-most:]])[-most:]
