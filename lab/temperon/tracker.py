"""Many short runs on one engine, keeping only the turtle's trail."""

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.designs.temperon import TemperonDesign
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State, TemperonRunner
from aplysia.lab.engines import Engine, OnEngine, find_engine
from aplysia.lab.files.streams import rows_per_block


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
