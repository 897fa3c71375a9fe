"""Reading starting weights from any of the files that people keep them in."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.temperon.params import MAX_CELLS, MAX_SENSES
from aplysia.lab.data.recipe import Choices
from aplysia.lab.data.table import Table
from aplysia.lab.files import DAMAGED_ARRAY, Archive
from aplysia.lab.temperon.thesis import read_weights_dat


def read_weights(path: str | PathLike[str], decimal: str | None = None) -> NDArray[Any]:
    """Read a Temperon's weights, cells x sources, from a CSV table, an `.npy` or the thesis's `.dat`.

    A run's `.npz` gives its final weights. `decimal` is "point" or "comma", for a table that could be read
    either way.
    """
    path = Path(path)
    match path.suffix.lower():
        case ".dat":
            return read_weights_dat(path)
        case ".npz":
            return Archive(path).array("final_weights")
        case ".npy":
            return _read_npy(path)
        case ".csv" | ".tsv" | ".txt":
            return _read_table(Table(path, Choices(decimal=decimal)))
    raise InputError(f"{path}: weights must be in a .dat, .npy, .npz, .csv, .tsv or .txt file")


def _read_npy(path: Path) -> NDArray[Any]:
    try:
        return np.lib.format.open_memmap(path, "r")  # so that nothing is read before its size is checked
    except DAMAGED_ARRAY as error:
        raise InputError(f"{path}: not a whole .npy file of numbers ({error})") from None


def _read_table(table: Table) -> NDArray[np.float64]:
    if table.width > MAX_CELLS + MAX_SENSES:
        raise InputError(
            f"{table.path}: it has {table.width:,} columns, and the limit is {MAX_CELLS + MAX_SENSES:,}"
        )
    columns = table.columns(most_rows=table.width + 1)
    if table.header and not (columns[0].heading and columns[0].numeric):
        del columns[0]  # a column of names, or one with no heading as pandas and R write it, labels the rows
    if not columns or len(columns[0]) > len(columns):
        raise InputError(
            f"{table.path}: it has more rows than columns; each cell needs a row of all its sources"
        )
    return np.column_stack([column.checked() for column in columns])
