"""Cutting and making connections, and adding cells, between steps. The thesis leaves these as future work."""

import dataclasses

import numpy as np

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.state import EMPTY, SparseRunner, Wiring
from aplysia.golden.temperon.formats import LEVEL_STEP, WEIGHT_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import MAX_SEED, State
from aplysia.lab.temperon import units


def _check(params: TemperonParams) -> None:
    if isinstance(params, SparseParams):
        raise InputError("a sparse network keeps its number of cells; leave some unconnected in its wiring")
    if not params.masked:
        raise InputError("connections can only be changed in a design with growth=True")


def connect(params: TemperonParams, state: State, source: int, cell: int, weight: float | None) -> State:
    """Set one connection in `state`, or cut it if `weight` is None."""
    _check(params)
    set_weight(params, state, source, cell, weight)
    return state


def set_weight(params: TemperonParams, state: State, source: int, cell: int, weight: float | None) -> None:
    """The same in any dense design. Where connections cannot be cut, None only makes the weight 0."""
    place, fixed = _checked(params, source, cell, weight)
    state.weights[place] = fixed
    if params.masked:
        state.connected[place] = weight is not None


def rewire(
    params: TemperonParams, runner: SparseRunner, source: int, cell: int, weight: float | None
) -> None:
    """The same in a sparse network, where it touches only that source's row."""
    (source, cell), fixed = _checked(params, source, cell, weight)
    targets, weights = runner.row(source)
    slot = int((targets == cell).argmax()) if cell in targets else -1
    if weight is None and slot < 0:
        return
    if params.zero_diagonal and source == cell:
        raise InputError("a cell cannot be connected to itself")
    if targets[slot] not in (cell, EMPTY):
        raise InputError(f"source {source} has all its {len(targets)} connections; cut one first")
    targets[slot], weights[slot] = EMPTY if weight is None else cell, fixed
    runner.rewire(source, Wiring(targets, weights).in_order())


def _checked(
    params: TemperonParams, source: int, cell: int, weight: float | None
) -> tuple[tuple[int, int], int]:
    place = (
        whole_number("the source", source, 0, params.sources - 1),
        whole_number("the cell", cell, 0, params.cells - 1),
    )
    for _, cause in units.too_large(units.numbers([weight or 0], "weights"), params.weight_limit):
        raise InputError(cause)
    return place, round((weight or 0) * WEIGHT_ONE)


def set_aside(params: TemperonParams, state: State, count: int) -> None:
    """Cut every connection of the last `count` cells."""
    _check(params)
    spare = slice(params.cells - whole_number("spare", count, 0, params.cells - 2), params.cells)
    state.connected[spare], state.connected[:, spare] = False, False
    state.weights *= state.connected


def spare_cells(params: TemperonParams, state: State) -> list[int]:
    """The cells with no connection in or out."""
    _check(params)
    used = state.connected.any(axis=0) | state.connected[: params.cells].any(axis=1)
    return [int(cell) for cell in np.flatnonzero(~used)]


def enlarge(params: TemperonParams, state: State) -> tuple[TemperonParams, State]:
    """The same network with a spare cell after the others."""
    if params.turtles > 1:
        raise InputError("a network that several turtles share cannot grow")
    last = params.cells
    weights, connected = (
        np.insert(np.insert(table, last, 0, 0), last, 0, 1) for table in (state.weights, state.connected)
    )
    return dataclasses.replace(params, cells=last + 1), dataclasses.replace(
        state,
        weights=weights,
        connected=connected,
        outputs=np.append(state.outputs, False),
        levels=np.insert(state.levels, last, LEVEL_STEP),
        ages=np.insert(state.ages, last, 1),
    )


def add_cell(params: TemperonParams, state: State, seed: int) -> tuple[int, State]:
    """Connect the first spare cell both ways with every cell in use, and to the senses. It starts afresh."""
    spare = spare_cells(params, state)
    if not spare:
        raise InputError(f"all {params.cells} cells that the hardware was built with are in use")
    cell, *still_spare = spare
    state.connected[cell], state.connected[:, cell] = True, True
    state.connected[still_spare, cell], state.connected[cell, still_spare] = False, False
    generator = np.random.default_rng([whole_number("seed", seed, 0, MAX_SEED), cell])
    for line in (np.s_[cell], np.s_[:, cell]):
        drawn = generator.integers(-WEIGHT_ONE, WEIGHT_ONE, len(state.weights[line]), endpoint=True)
        state.weights[line] = drawn * state.connected[line]
    if params.zero_diagonal:
        state.weights[cell, cell] = 0
    state.outputs[cell], state.levels[cell], state.ages[cell] = False, LEVEL_STEP, 1
    return cell, state
