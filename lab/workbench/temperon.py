"""The Temperon's view: the thesis's applet."""

import dataclasses
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.temperon import formats
from aplysia.golden.temperon.formats import WEIGHT_ONE, WORLD_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import State
from aplysia.lab.engines import Engine, EngineOptions
from aplysia.lab.files import Archive, named, replacing
from aplysia.lab.files.streams import add_streams
from aplysia.lab.temperon import growth, units
from aplysia.lab.temperon.state_files import resumed, state_entries
from aplysia.lab.temperon.temperon import Temperon, first_state
from aplysia.lab.temperon.wiring import is_wiring
from aplysia.lab.workbench import actions
from aplysia.lab.workbench.history import History
from aplysia.lab.workbench.view import check_file

MAX_CELLS = 1024
"""Every frame carries every weight."""
_POINTING = formats.SENSES.index("pointing")


class Start(NamedTuple):
    """A network for the view to take over, with the past that its file holds."""

    params: TemperonParams
    state: State
    history: History

    @classmethod
    def of(
        cls, path: Path | None = None, seed: int = 0, decimal: str | None = None, **design: Any
    ) -> "Start":
        """A saved state or run, changed by `design`. Or else `design`, with a file's weights or a seed's."""
        saved = path is not None and path.suffix.lower() == ".npz"
        if path and is_wiring(path):
            raise InputError(f"{path}: the workbench cannot show a sparse network; `aplysia turtle` runs one")
        if path:
            check_file(path, TemperonView.name)
        params, state = (
            resumed(path, design) if path and saved else first_state(path, seed, decimal, **design)
        )
        with named(path):
            if params.cells > MAX_CELLS:
                raise InputError(f"the workbench shows at most {MAX_CELLS:,} cells, not {params.cells:,}")
            if not params.turtle:
                raise InputError("the workbench needs a network with a turtle")
        history = History(params, state)
        if path and saved:
            history.recall(Archive(path))
        return cls(params, state, history)


class TemperonView:
    """The `View` of a Temperon and its turtle. `decimal` is the decimal mark in any table that it loads."""

    name, overhead = "temperon", 0.0

    def __init__(
        self,
        start: Start,
        engine: str | Engine = "golden",
        options: EngineOptions | None = None,
        decimal: str | None = None,
    ) -> None:
        self.engine, self._options, self._decimal = engine, options, decimal
        self._network: Temperon | None = None
        self._checked = 0
        self._begin(start)

    @property
    def seed(self) -> int:
        return self._state.seed

    @property
    def usual_speed(self) -> float:
        """A rewarded turtle goes straight, so it would cross the world too soon to be followed."""
        return 400 if self._params.reward else 1000

    @property
    def cycles_checked(self) -> int:
        return self._checked + (self._network.cycles_checked if self._network else 0)

    def advance(self, count: int) -> int:
        network = self._opened()
        self.changed = self._stale = True
        for block in network.blocks(count):
            self._history.add(block)
            self.count += len(block.outputs)
        return count

    def edit(self, edit: actions.Edit) -> None:
        params = self._params
        if isinstance(edit, actions.Randomise):
            cells = whole_number("cells", params.cells if edit.cells is None else edit.cells, 2, MAX_CELLS)
            design: dict[str, Any] = self._variant() | {"cells": cells}
            if edit.reward not in (None, params.reward):  # a design with reward turns this off for itself
                design |= {"reward": edit.reward, "forced_oscillation": True}
            start = Start.of(None, int(edit.seed), **design)
            start.state.dot = self._state.dot
            self._replace(start)
            return
        self.look()
        state = self._state.copy()
        match edit:
            case actions.Dot() | actions.Nudge() if not params.has_dot:
                raise InputError("this world has no dot")
            case actions.Dot(x, y):
                state.dot = units.fixed_point((x, y), "the dot")
            case actions.Nudge(x, y):
                moved = np.clip(np.divide(state.dot, WORLD_ONE) + np.array([x, y]), -1, 1)
                state.dot = units.fixed_point(moved.tolist(), "the dot")
            case actions.Cut() if not params.masked:
                raise InputError("to cut connections, start the workbench with --growth")
            case actions.Cut(cell, source):
                growth.connect(params, state, source, cell, None)
            case actions.Weight(cell, source, value):
                growth.set_weight(params, state, source, cell, value)
            case actions.Output(cell, on):
                state.outputs[whole_number("the cell", cell, 0, params.cells - 1)] = on
            case _:
                raise actions.unsuited(edit, self.name)
        self._opened().state = state
        self._note(state)
        self.changed = True

    def look(self) -> None:
        network = self._opened()
        if self._stale:
            self._note(network.state)

    def picture(self) -> dict[str, Any]:
        params, state, history = self._params, self._state, self._history
        weights = state.weights.T.astype(np.float32) / WEIGHT_ONE
        change = weights - history.first
        if params.masked:
            weights[~state.connected.T] = np.nan
        largest = max(float(np.abs(change).max()), formats.WEIGHT_STEP / WEIGHT_ONE)
        return {
            "cells": params.cells,
            "learning": params.learning,
            "reward": params.reward,
            "sense_names": params.sense_names,
            "poses": units.real_poses(history.poses),
            "dot": [value / WORLD_ONE for value in state.dot] if params.has_dot else None,
            "near": formats.NEAR / WORLD_ONE,
            "cone": math.radians(params.cone / 2) if _POINTING in params.dot_senses else 0,
            **{f"trail{turtle}": trail.points() for turtle, trail in enumerate(history.trails)},
            "outputs": history.outputs.T,
            "senses": history.senses.T,
            "weights": weights,
            "masked": params.masked,
            "weight_limit": params.weight_limit / WEIGHT_ONE,
            "change": np.rint(change * (127 / largest)).astype(np.int8),
            "change_limit": largest,
            "altered": self._altered.astype(np.uint8),
        }

    def load(self, path: Path) -> None:
        if path.suffix.lower() == ".npz":
            start = Start.of(path)
        else:
            start = Start.of(path, self.seed, self._decimal, **self._variant())
            start.state.dot = self._state.dot
        self._replace(start)

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            add_streams(temporary, state_entries(self._params, self._last_known()) | self._history.entries())

    def close(self) -> None:
        if network := self._network:
            self._note(self._last_known())
            self._network, self._checked = None, self.cycles_checked
            network.close()

    def _last_known(self) -> State:
        network = self._network
        return network.last_known().copy() if network and self._stale else self._state

    def _variant(self) -> dict[str, Any]:
        """The design, less its size."""
        return {name: value for name, value in vars(self._params).items() if name not in ("cells", "lanes")}

    def _opened(self) -> Temperon:
        if self._network is None:
            self._network = Temperon.from_state(self._params, self._state.copy(), self.engine, self._options)
        return self._network

    def _replace(self, start: Start) -> None:
        """Take another network. If the engine refuses its design, the present one is kept."""
        params, state, _ = start
        if params.cells == self._params.cells:
            params = dataclasses.replace(params, lanes=self._params.lanes)
        if self._network and params == self._params:
            self._network.state = state
        else:
            self.close()  # a board's port cannot be opened twice
            self._network = Temperon.from_state(params, state.copy(), self.engine, self._options)
        self._begin(start._replace(params=params))

    def _begin(self, start: Start) -> None:
        self._params, self._state, self._history = start
        self._note(start.state)
        self.changed = False

    def _note(self, state: State) -> None:
        self._altered = (state.weights != self._state.weights).any(axis=1)
        self._history.reach(state)
        self._state, self._stale = state, False
        self.count: int = state.step
