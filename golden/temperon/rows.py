"""How the weights lie in the hardware's RAM: a row for each group and source, a column for each lane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.temperon.params import TemperonParams


def to_rows(params: TemperonParams, by_cell: NDArray[Any]) -> NDArray[Any]:
    """Rows of one value per cell as rows of one per lane, group by group. Lanes with no cell get 0."""
    padded = np.pad(by_cell, ((0, 0), (0, params.groups * params.lanes - params.cells)))
    return padded.reshape(len(by_cell), params.groups, params.lanes).swapaxes(0, 1).reshape(-1, params.lanes)


def first_connections(params: TemperonParams) -> NDArray[np.bool_]:
    """The mask at the start, sources x cells: a cell hears its own turtle's cells and senses."""
    if not params.masked:
        return np.zeros((0, 0), np.bool_)
    cells, senses = (
        np.arange(size) * params.turtles // max(size, 1) for size in (params.cells, params.senses)
    )
    return np.asarray(np.equal.outer(np.concatenate([cells, senses]), cells))


def to_words(
    params: TemperonParams,
    weights: NDArray[Any],
    connected: NDArray[np.bool_] | None = None,
    traces: NDArray[np.int16] | int = 0,
) -> NDArray[Any]:
    """The RAM's rows for these weights, sources x cells. `connected` defaults to the mask at the start."""
    words = weights.astype(np.int32)
    if params.reward:
        words = np.asarray(traces, np.int32) << params.weight_bits | words % 2**params.weight_bits
    if params.masked:
        words = np.where(first_connections(params) if connected is None else connected, words << 1, 1)
    return to_rows(params, words)


def from_rows(params: TemperonParams, rows: NDArray[Any]) -> NDArray[Any]:
    """The inverse of `to_rows`."""
    padded = (
        rows.reshape(params.groups, -1, params.lanes).swapaxes(0, 1).reshape(-1, params.groups * params.lanes)
    )
    return padded[:, : params.cells]
