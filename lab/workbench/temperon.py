"""The Temperon's view: the thesis's applet."""

import dataclasses
import math
from pathlib import Path
from typing import Any

import numpy as np

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.temperon import formats
from aplysia.golden.temperon.formats import WEIGHT_ONE, WORLD_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import State
from aplysia.lab.engines import Engine, EngineOptions
from aplysia.lab.temperon import growth, units
from aplysia.lab.temperon.state_files import read_state, write_state
from aplysia.lab.temperon.temperon import Temperon, first_state
from aplysia.lab.workbench import actions
from aplysia.lab.workbench.history import History

MAX_CELLS = 1024
"""Every frame carries every weight."""
_POINTING = formats.SENSES.index("pointing")


def read_network(path: Path, seed: int, design: dict[str, Any]) -> tuple[TemperonParams, State]:
    """A saved state or run as it was, or else a file of weights in `design`."""
    params, state = read_state(path) if path.suffix.lower() == ".npz" else first_state(path, seed, **design)
    try:
        check_design(params)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return params, state


def check_design(params: TemperonParams) -> None:
    if params.cells > MAX_CELLS:
        raise InputError(f"the workbench shows at most {MAX_CELLS:,} cells, not {params.cells:,}")
    if not params.turtle or hasattr(params, "fan_out"):
        raise InputError("the workbench needs a network with a turtle, and not a sparse one")


class TemperonView:
    """The `Subject` that is a Temperon and its turtle."""

    usual_speed = 1000.0

    def __init__(
        self,
        params: TemperonParams,
        state: State,
        engine: str | Engine = "golden",
        options: EngineOptions | None = None,
    ) -> None:
        check_design(params)
        self.engine, self._options = engine, options
        self._network: Temperon | None = None
        self._checked = 0
        self._begin(params, state)

    @property
    def cycles_checked(self) -> int:
        return self._checked + (self._network.cycles_checked if self._network else 0)

    def advance(self, count: int) -> int:
        network = self._opened()
        self.changed = self._stale = True
        for block in network.blocks(count):
            self._history.add(block)
        self._step += count
        return count

    def edit(self, edit: actions.Edit) -> None:
        params = self._params
        if isinstance(edit, actions.Randomise):
            cells = whole_number("cells", params.cells if edit.cells is None else edit.cells, 2, MAX_CELLS)
            params, state = first_state(None, edit.seed, cells=cells, **self._variant())
            state.dot = self._state.dot
            self._replace(params, state)
            return
        self.look()
        state = self._state.copy()
        match edit:
            case actions.Dot(x, y):
                if not params.has_dot:
                    raise InputError("this world has no dot")
                state.dot = units.fixed_point((x, y), "the dot")
            case actions.Cut(cell, source):
                growth.connect(params, state, source, cell, None)
            case actions.Weight(cell, source, value) if params.masked:
                growth.connect(params, state, source, cell, value)
            case actions.Weight(cell, source, value):
                if abs(value) > (limit := params.weight_limit / WEIGHT_ONE):
                    raise InputError(f"a weight must be from {-limit:g} to {limit:g}, not {value:g}")
                source = whole_number("the source", source, 0, params.sources - 1)
                cell = whole_number("the cell", cell, 0, params.cells - 1)
                state.weights[source, cell] = round(value * WEIGHT_ONE)
            case actions.Output(cell, on):
                state.outputs[whole_number("the cell", cell, 0, params.cells - 1)] = on
            case _:
                raise actions.unsuited(edit, "temperon")
        self._opened().state = state
        self._history.outputs[-1] = state.outputs
        self._note(state)
        self.changed = True

    def look(self) -> None:
        network = self._opened()
        if self._stale:
            self._note(network.state)

    def picture(self) -> dict[str, Any]:
        params, state, history = self._params, self._state, self._history
        weights = state.weights.T.astype(np.float32)
        change = weights - self._first
        if params.masked:
            weights[~state.connected.T] = np.nan
        largest = max(float(np.abs(change).max()), formats.WEIGHT_STEP)
        return {
            "count": self._step,
            "cells": params.cells,
            "seed": state.seed,
            "sense_names": params.sense_names,
            "poses": units.real_poses(history.poses),
            "dot": [value / WORLD_ONE for value in state.dot] if params.has_dot else None,
            "near": formats.NEAR / WORLD_ONE,
            "cone": math.radians(params.cone / 2) if _POINTING in params.dot_senses else 0,
            **{f"trail{turtle}": trail.points() for turtle, trail in enumerate(history.trails)},
            "outputs": history.outputs.T,
            "senses": history.senses.T,
            "weights": weights / WEIGHT_ONE,
            "masked": params.masked,
            "weight_limit": params.weight_limit / WEIGHT_ONE,
            "change": np.rint(change * (127 / largest)).astype(np.int8),
            "change_limit": largest / WEIGHT_ONE,
            "altered": self._altered.astype(np.uint8),
        }

    def load(self, path: Path) -> None:
        params, state = read_network(path, self._state.seed, self._variant())
        if path.suffix.lower() != ".npz":
            state.dot = self._state.dot
        self._replace(params, state)

    def save(self, path: Path) -> None:
        if self._network:
            self.look()
        write_state(path, self._params, self._state)

    def close(self) -> None:
        network, self._network = self._network, None
        if network:
            self._checked += network.cycles_checked
            if self._stale:
                self._rewind()
            network.close()

    def _variant(self) -> dict[str, Any]:
        """The design, less its size."""
        return {name: value for name, value in vars(self._params).items() if name not in ("cells", "lanes")}

    def _opened(self) -> Temperon:
        if self._network is None:
            self._network = Temperon.from_state(self._params, self._state.copy(), self.engine, self._options)
        return self._network

    def _replace(self, params: TemperonParams, state: State) -> None:
        """Take another network. If the engine refuses its design, the present one is kept."""
        if params.cells == self._params.cells:
            params = dataclasses.replace(params, lanes=self._params.lanes)
        if self._network and params == self._params:
            self._network.state = state
        else:
            if self._network:
                self.look()
            self.close()  # a board's port cannot be opened twice
            self._network = Temperon.from_state(params, state.copy(), self.engine, self._options)
        self._begin(params, state)

    def _begin(self, params: TemperonParams, state: State) -> None:
        self._params, self._state, self._first = params, state, state.weights.T
        self.changed = False
        self._rewind()

    def _rewind(self) -> None:
        """Forget whatever has happened since the state was last read back."""
        state = self._state
        self._history = History(state.outputs, self._params.senses, np.array(state.pose, np.int32))
        self._step, self._stale = state.step, False
        self._altered = np.zeros(self._params.sources, np.bool_)

    def _note(self, state: State) -> None:
        self._altered = (state.weights != self._state.weights).any(axis=1)
        self._history.visit(np.array([state.pose], np.int32))
        self._state, self._stale = state, False
