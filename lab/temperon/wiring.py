"""A sparse network's wiring as people keep it: a SciPy matrix, cells x sources, or a table of edges."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.sparse.params import MAX_SPARSE_CELLS, SparseParams
from aplysia.golden.sparse.state import EMPTY, SparseState, Wiring, seeded_wiring
from aplysia.golden.temperon.formats import WEIGHT_LIMIT, WEIGHT_ONE
from aplysia.golden.temperon.params import MAX_SENSES
from aplysia.lab.data.recipe import Choices
from aplysia.lab.data.table import Table
from aplysia.lab.data.table.column import Column
from aplysia.lab.files import Archive
from aplysia.lab.temperon.state_files import read_state
from aplysia.lab.temperon.weight_files import read_weights

_TABLES = (".csv", ".tsv", ".txt", ".xlsx")
_HEADINGS = (("source", "from", "pre"), ("target", "cell", "to", "post"), ("weight", "w"))
_MOST_DOUBLES = 1 << 25


def is_wiring(weights: object) -> bool:
    """Whether these starting weights say by their form that they are sparse."""
    if not isinstance(weights, str | PathLike):
        return hasattr(weights, "tocsc")
    path = Path(weights)
    if path.suffix.lower() in _TABLES:
        return None not in _named(Table(path, Choices()))[:2]
    return path.suffix.lower() == ".npz" and any(map(Archive(path).has, ("format", "state_targets")))


def first_sparse_state(
    weights: Any, seed: int, decimal: str | None, design: dict[str, Any]
) -> tuple[SparseParams, SparseState]:
    """A design and its state before the first step. Sizes that `design` leaves open follow from `weights`."""
    if weights is None:
        params = SparseParams(**design)
        return params, SparseState.wired(params, seeded_wiring(params, seed), seed)
    is_file = isinstance(weights, str | PathLike)
    matrix = _read(Path(weights), seed, decimal, design) if is_file else weights
    try:
        params, wiring = _from_matrix(matrix if hasattr(matrix, "tocsc") else np.asarray(matrix), design)
    except InputError as error:
        raise InputError(f"{weights}: {error}" if is_file else error) from None
    return params, SparseState.wired(params, wiring, seed)


def as_matrix(state: SparseState) -> Any:
    """The connections as a SciPy array, cells x sources. A huge one is in single precision."""
    from scipy.sparse import csc_array  # SciPy takes a while to import

    made = state.targets != EMPTY
    starts = np.concatenate([[0], np.count_nonzero(made, axis=1).cumsum()]).astype(np.int32)
    real = np.divide(state.weights[made], WEIGHT_ONE, dtype="f4" if made.size > _MOST_DOUBLES else "f8")
    return csc_array((real, state.targets[made], starts), (len(state.outputs), len(made)))


def _from_matrix(given: Any, design: dict[str, Any]) -> tuple[SparseParams, Wiring]:
    """Every entry that a sparse matrix stores is a connection, and of a dense one every entry but 0."""
    from scipy.sparse import csc_array

    if given.ndim != 2 or given.dtype.kind not in "biuf":
        raise InputError(f"weights must be a table of numbers, not {given.dtype} of shape {given.shape}")
    cells, sources = given.shape
    design = (
        {"cells": cells}
        | ({} if design.get("turtle", True) else {"senses": max(0, sources - cells)})
        | design
    )
    params = _sizes(design)
    if given.shape != (params.cells, params.sources):
        needed = (
            f"{params.cells:,} rows and {params.sources:,} columns, the last {params.senses} for the senses"
        )
        raise InputError(f"{params.cells:,} cells need {needed}, not {cells:,} and {sources:,}")
    matrix = csc_array(given, dtype=float, copy=True)
    matrix.sum_duplicates()
    source, cell, weight = np.repeat(np.arange(sources), np.diff(matrix.indptr)), matrix.indices, matrix.data
    for at in np.flatnonzero(_is_too_large(weight))[:1]:
        raise InputError(f"from source {source[at]} to cell {cell[at]}: {_too_large(weight[at])}")
    if params.zero_diagonal and (own := source == cell).any():
        if weight[own].any():
            warnings.warn("the weights' diagonal was not zero, and has been left out", stacklevel=5)
        source, cell, weight = source[~own], cell[~own], weight[~own]
    counts = np.bincount(source, minlength=sources)
    design.setdefault("fan_out", max(1, int(counts.max())))
    params = SparseParams(**design)
    if counts.max() > params.fan_out:
        has = f"source {counts.argmax()} has {counts.max():,} connections"
        raise InputError(f"{has}, which is more than the fan-out of {params.fan_out:,}")
    made = np.arange(params.fan_out) < counts[:, np.newaxis]
    wiring = Wiring(np.full(made.shape, EMPTY, np.int32), np.zeros(made.shape, np.int16))
    wiring.targets[made], wiring.weights[made] = cell, np.rint(weight * WEIGHT_ONE)
    return params, wiring


def _sizes(design: dict[str, Any]) -> SparseParams:
    """A design that has the cells and senses of one whose fan-out may not be known yet."""
    design = design | {"fan_out": 1, "lanes": 0}
    return SparseParams(**design)


def _is_too_large(weights: NDArray[Any]) -> NDArray[np.bool_]:
    return ~(np.abs(weights) < (WEIGHT_LIMIT + 0.5) / WEIGHT_ONE)


def _too_large(weight: float) -> str:
    limit = WEIGHT_LIMIT / WEIGHT_ONE
    return f"a weight must be from {-limit:g} to {limit:g}, not {weight:g}"


def _read(path: Path, seed: int, decimal: str | None, design: dict[str, Any]) -> Any:
    from scipy.sparse import load_npz

    if path.suffix.lower() in _TABLES:
        table = Table(path, Choices(decimal=decimal))
        if table.width <= len(_HEADINGS) or is_wiring(path):
            return _read_edges(table, seed, design)
    elif is_wiring(path):
        if not Archive(path).has("format"):
            _, state = read_state(path)
            assert isinstance(state, SparseState)
            return as_matrix(state)
        with Archive(path).entry("format"):  # which names the file in any error
            try:
                matrix = load_npz(path)
            except (KeyError, AttributeError) as error:
                raise ValueError(error) from None
            getattr(matrix, "check_format", bool)(True)  # SciPy would follow a bad index out of its arrays
            return matrix
    return read_weights(path, decimal)


def _named(table: Table) -> list[int | None]:
    """The columns of the sources, the cells and the weights, by their headings."""
    headings = [heading.casefold() for heading in table.header or ()]
    return [next((headings.index(name) for name in names if name in headings), None) for names in _HEADINGS]


def _read_edges(table: Table, seed: int, design: dict[str, Any]) -> Any:
    """A row for each connection: its source, its cell, and its weight unless that is to be drawn."""
    from scipy.sparse import coo_array

    columns, named = table.columns(), _named(table) if table.header else [0, 1, 2][: table.width]
    unused = [column for at, column in enumerate(columns) if at not in named and column.heading]
    if len(named) < 2 or None in named[:2] or (None in named and unused):
        raise InputError(f"{table.path}: a table of edges needs the columns source, target and maybe weight")
    sources, targets, *weighed = (columns[at] for at in named if at is not None)
    source, cell = (_numbers(column, MAX_SPARSE_CELLS + MAX_SENSES) for column in (sources, targets))
    cells = design.get("cells", int(cell.max()) + 1)
    beyond = max(0, int(source.max()) + 1 - cells) if "cells" in design else 0
    senses = {} if design.get("turtle", True) else {"senses": beyond}
    params = _sizes(senses | design | {"cells": max(2, cells)})
    if "cells" not in design and source.max() + 1 != params.sources:
        raise InputError(
            f"{table.path}: it does not show where the cells end and the senses start; give --cells"
        )
    _numbers(sources, params.sources), _numbers(targets, params.cells)
    _, firsts = np.unique(source * params.cells + cell, return_index=True)
    for at in np.setdiff1d(np.arange(len(cell)), firsts, assume_unique=True)[:1]:
        raise targets.complaint(at, f"source {source[at]} is connected to cell {cell[at]} a second time")
    if not weighed:
        warnings.warn(f"{table.path} has no weights, so they are drawn from the seed", stacklevel=6)
    weight = weighed[0].checked() if weighed else np.random.default_rng(seed).uniform(-1, 1, len(cell))
    for at in np.flatnonzero(_is_too_large(weight))[:1]:
        raise weighed[0].complaint(at, _too_large(weight[at]))
    return coo_array((weight, (cell, source)), (params.cells, params.sources))


def _numbers(column: Column, count: int) -> NDArray[np.int64]:
    """A column of sources or cells, of which there are `count`."""
    values = column.checked()
    for at in np.flatnonzero((values < 0) | (values >= count) | (values % 1 != 0))[:1]:
        raise column.complaint(
            at, f"it must be a whole number from 0 to {count - 1:,}, not {values[at]:.15g}"
        )
    return values.astype(np.int64)
