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
from aplysia.lab.data.table.workbook import WORKBOOKS
from aplysia.lab.files import DAMAGED_ARRAY, Archive
from aplysia.lab.temperon.state_files import read_state
from aplysia.lab.temperon.thesis import read_weights_dat
from aplysia.lab.temperon.units import real_weights

TABLES = {".csv", ".tsv", ".txt", *WORKBOOKS}


def read_weights(path: str | PathLike[str], decimal: str | None = None) -> NDArray[Any]:
    """Read a Temperon's weights, cells x sources, from a table, an `.npy` or the thesis's `.dat`.

    A saved run or state gives its last weights. `decimal` is "point" or "comma", for a table that could be
    read either way.
    """
    path = Path(path)
    match path.suffix.lower():
        case ".dat":
            return read_weights_dat(path)
        case ".npz":
            return _read_npz(Archive(path))
        case ".npy":
            return _read_npy(path)
        case suffix if suffix in TABLES:
            return table_weights(Table(path, Choices(decimal=decimal)))
    raise InputError(f"{path}: weights must be in a .dat, .npy, .npz, .csv, .tsv or .txt file, or a workbook")


def _read_npz(archive: Archive) -> NDArray[Any]:
    if archive.has("state_targets"):
        raise InputError(f"{archive.path}: its network is sparse; take the `weights` of `Temperon.load`")
    if archive.has("state_weights") and not archive.has("final_weights"):
        return real_weights(read_state(archive.path)[1].weights)
    return archive.array("final_weights")


def _read_npy(path: Path) -> NDArray[Any]:
    try:
        return np.lib.format.open_memmap(path, "r")  # so that nothing is read before its size is checked
    except DAMAGED_ARRAY as error:
        raise InputError(f"{path}: not a whole .npy file of numbers ({error})") from None


def table_weights(table: Table) -> NDArray[np.float64]:
    """A row for each cell."""
    if table.width > MAX_CELLS + MAX_SENSES:
        raise InputError(
            f"{table.path}: it has {table.width:,} columns, and the limit is {MAX_CELLS + MAX_SENSES:,}"
        )
    columns = table.columns(most_rows=table.width + 1)
    if table.header and not (columns[0].heading and columns[0].numeric):
        del columns[0]  # a column of names, or one with no heading as pandas and R write it, labels the rows
    if not columns or len(columns[0]) > len(columns):
        raise InputError(
            f"{table.path}: it has more rows than columns; each cell needs a row of all its sources, "
            "unless it is a table of edges, with columns headed source and target"
        )
    return np.column_stack([column.checked() for column in columns])
