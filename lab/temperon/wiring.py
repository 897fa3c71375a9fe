"""A sparse network's wiring as people keep it: a SciPy matrix, cells x sources, or a table of edges."""

import warnings
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.sparse.params import MAX_SPARSE_CELLS, SparseParams
from aplysia.golden.sparse.state import EMPTY, SparseState, Wiring
from aplysia.golden.temperon.formats import WEIGHT_ONE
from aplysia.golden.temperon.params import MAX_SENSES
from aplysia.lab.data.recipe import Choices, listed
from aplysia.lab.data.table import Table
from aplysia.lab.data.table.column import Column
from aplysia.lab.files import Archive
from aplysia.lab.temperon import units
from aplysia.lab.temperon.state_files import read_state
from aplysia.lab.temperon.weight_files import TABLES, read_weights, table_weights

_HEADINGS = (
    ("source", "from", "pre", "src"),
    ("target", "cell", "to", "post", "dst", "destination"),
    ("weight", "weights", "w"),
)
_MOST_DOUBLES = 1 << 25


def is_wiring(path: Path) -> bool:
    """Whether a file of a turtle's weights, or a saved run, says by its form that it is sparse."""
    if path.suffix.lower() in TABLES:
        return _holds_edges(Table(path, Choices()), {})
    return path.suffix.lower() == ".npz" and bool({"format", "state_targets"} & set(Archive(path).names()))


def read_any(path: Path, seed: int, decimal: str | None, design: dict[str, Any]) -> Any:
    """Weights in any of their forms: sparse ones as a SciPy matrix, and dense ones as an array."""
    if path.suffix.lower() in TABLES:
        table = Table(path, Choices(decimal=decimal))
        return _read_edges(table, seed, design) if _holds_edges(table, design) else table_weights(table)
    if not is_wiring(path):
        return read_weights(path)
    if not Archive(path).has("format"):
        return as_matrix(cast(SparseState, read_state(path)[1]))
    from scipy.sparse import load_npz

    with Archive(path).entry("format"):  # which names the file in any error
        try:
            matrix = load_npz(path)
        except (KeyError, AttributeError) as error:
            raise ValueError(error) from None
        getattr(matrix, "check_format", bool)(True)  # SciPy would follow a bad index out of its arrays
        return matrix


def as_matrix(state: SparseState) -> Any:
    """The connections as a SciPy array, cells x sources. A huge one is in single precision."""
    from scipy.sparse import csc_array  # SciPy takes a while to import

    made = state.targets != EMPTY
    starts = np.concatenate([[0], np.count_nonzero(made, axis=1).cumsum()]).astype(np.int32)
    real = np.divide(state.weights[made], WEIGHT_ONE, dtype="f4" if made.size > _MOST_DOUBLES else "f8")
    return csc_array((real, state.targets[made], starts), (len(state.outputs), len(made)))


def from_matrix(given: Any, design: dict[str, Any], seed: int) -> tuple[SparseParams, SparseState]:
    """Every entry that a sparse matrix stores is a connection, and of a dense one every entry but 0."""
    from scipy.sparse import csc_array

    params, sources = sizes_of(design), given.shape[1]
    matrix = csc_array(given, dtype=float, copy=True)
    matrix.sum_duplicates()
    source, cell, weight = np.repeat(np.arange(sources), np.diff(matrix.indptr)), matrix.indices, matrix.data
    for at, cause in units.too_large(weight):
        raise InputError(f"from source {source[at]} to cell {cell[at]}: {cause}")
    if params.zero_diagonal and (own := source == cell).any():
        if weight[own].any():
            warnings.warn("the weights' diagonal was not zero, and has been left out", stacklevel=4)
        source, cell, weight = source[~own], cell[~own], weight[~own]
    counts = np.bincount(source, minlength=sources)
    design = {"fan_out": max(1, int(counts.max()))} | design
    params = SparseParams(**design)
    if counts.max() > params.fan_out:
        has = f"source {counts.argmax()} has {counts.max():,} connections"
        raise InputError(f"{has}, which is more than the fan-out of {params.fan_out:,}")
    made = np.arange(params.fan_out) < counts[:, np.newaxis]
    wiring = Wiring(np.full(made.shape, EMPTY, np.int32), np.zeros(made.shape, np.int16))
    wiring.targets[made], wiring.weights[made] = cell, np.rint(weight * WEIGHT_ONE)
    return params, SparseState.wired(params, wiring, seed)


def sizes_of(design: dict[str, Any]) -> SparseParams:
    """A design that has the cells and senses of one whose fan-out may not be known yet."""
    design = design | {"fan_out": 1, "lanes": 0}
    return SparseParams(**design)


def _holds_edges(table: Table, design: dict[str, Any]) -> bool:
    """By its headings or its width. Only without a turtle can dense weights have as few as three columns."""
    narrow = table.width <= len(_HEADINGS) and ("fan_out" in design or design.get("turtle", True))
    return narrow or None not in _named(table)[:2]


def _named(table: Table) -> list[int | None]:
    """The columns of the sources, the cells and the weights, by their headings. NumPy puts a # first."""
    headings = [heading.lstrip("# ").casefold() for heading in table.header or ()]
    return [next((headings.index(name) for name in names if name in headings), None) for names in _HEADINGS]


def _read_edges(table: Table, seed: int, design: dict[str, Any]) -> Any:
    """A row for each connection: its source, its cell, and its weight unless that is to be drawn."""
    from scipy.sparse import coo_array

    columns, named = table.columns(), _named(table) if table.header else [0, 1, 2][: table.width]
    if len(named) < 2 or None in named[:2]:
        found = f", not {listed(table.header)}" if table.header else ""
        raise InputError(
            f"{table.path}: a table of edges needs the columns source, target and maybe weight{found}"
        )
    if not table.header and [column.cells[0] for column in columns] == ["0", "1", "2"]:
        raise InputError(
            f"{table.path}: its first row may be a connection, or the headings that pandas makes up; "
            "head the columns source, target and weight"
        )
    for column in columns if None in named else ():
        if column.place - 1 not in named and column.heading and column.numeric:
            raise InputError(
                f"{table.path}: if {column} has the weights, head it `weight`; if not, remove it"
            )
    sources, targets, *weighed = (columns[at] for at in named if at is not None)
    source, cell = (_numbers(column, MAX_SPARSE_CELLS + MAX_SENSES) for column in (sources, targets))
    cells = design.get("cells", int(cell.max()) + 1)
    beyond = max(0, int(source.max()) + 1 - cells) if "cells" in design else 0
    senses = {} if design.get("turtle", True) else {"senses": beyond}
    params = sizes_of(senses | design | {"cells": max(2, cells)})
    if "cells" not in design and source.max() + 1 != params.sources:
        raise InputError(
            f"{table.path}: it does not show where the cells end and the senses start; give --cells"
        )
    _numbers(sources, params.sources), _numbers(targets, params.cells)
    _, firsts = np.unique(source * params.cells + cell, return_index=True)
    for at in np.setdiff1d(np.arange(len(cell)), firsts, assume_unique=True)[:1]:
        raise targets.complaint(at, f"source {source[at]} is connected to cell {cell[at]} a second time")
    if not weighed:
        warnings.warn(f"{table.path} has no weights, so they are drawn from the seed", stacklevel=5)
    weight = weighed[0].checked() if weighed else np.random.default_rng(seed).uniform(-1, 1, len(cell))
    for at, cause in units.too_large(weight):
        raise weighed[0].complaint(at, cause)
    return coo_array((weight, (cell, source)), (params.cells, params.sources))


def _numbers(column: Column, count: int) -> NDArray[np.int64]:
    """A column of sources or cells, of which there are `count`."""
    values = column.checked(hint="; number the cells from 0, and the senses after them")
    for at in np.flatnonzero((values < 0) | (values >= count) | (values % 1 != 0))[:1]:
        raise column.complaint(
            at, f"it must be a whole number from 0 to {count - 1:,}, not {values[at]:.15g}"
        )
    return values.astype(np.int64)
