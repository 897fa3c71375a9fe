"""Many short runs on one engine, keeping only the turtle's trail."""

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Engine, Record, State
from aplysia.lab.engines import OnEngine
from aplysia.lab.files.streams import rows_per_block
from aplysia.lab.temperon.engine import open_engine


class Tracker(OnEngine[Engine]):
    """An engine that runs one state after another for `steps` steps."""

    def __init__(self, params: TemperonParams, steps: int, engine: str) -> None:
        self._engine = open_engine(engine, params)
        self._poses = np.empty((steps, 3 * params.turtles), np.int32)
        size = min(steps, rows_per_block(params.sources))
        room, parts = Record.empty(params, size), np.split(self._poses, range(size, steps, size))
        self._blocks = [room.rows(0, len(part))._replace(pose=part) for part in parts]

    def trail(self, state: State) -> NDArray[np.int32]:
        """The pose before each step. The next trail overwrites it."""
        self._engine.load(state)
        for block in self._blocks:
            self._engine.run(block, replay=False)
        return self._poses
