"""The files of the thesis's program: `weightsN.dat` and `netdataN.dat`."""

import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.temperon.formats import SENSES
from aplysia.golden.temperon.params import MAX_CELLS
from aplysia.lab.files import MAX_ARRAY_BYTES, refuse_to_replace, replacing

NETDATA_CELLS = 32


def read_weights_dat(path: str | PathLike[str]) -> NDArray[np.float64]:
    """Big-endian doubles, a row of N + 5 for each of N cells. The file's size gives N."""
    size = Path(path).stat().st_size
    cells = (math.isqrt(len(SENSES) ** 2 + size // 2) - len(SENSES)) // 2
    if cells < 1 or 8 * cells * (cells + len(SENSES)) != size:
        raise InputError(f"{path}: {size:,} bytes is not N x (N + 5) doubles for any N; is the file cut off?")
    if cells > MAX_CELLS:
        raise InputError(f"{path}: it holds {cells:,} cells, and the limit is {MAX_CELLS:,}")
    return np.fromfile(path, ">f8").reshape(cells, -1)


def write_weights_dat(path: str | PathLike[str], weights: ArrayLike, force: bool = False) -> None:
    """Write weights, cells x sources, as the thesis's `weightsN.dat`. Only `force` replaces a file."""
    refuse_to_replace([Path(path)], force)
    table = np.asarray(weights, ">f8")
    if table.ndim != 2 or table.shape[1] != len(table) + len(SENSES):
        raise InputError(f"{path}: the format holds N x (N + 5) weights, not {table.shape}")
    with replacing(Path(path)) as temporary:
        table.tofile(temporary)


def check_netdata_cells(cells: int) -> None:
    """Refuse a network that a netdata file cannot describe."""
    if cells > NETDATA_CELLS:
        raise InputError(f"a netdata file holds at most {NETDATA_CELLS} cells, not {cells}")


def read_netdata(path: str | PathLike[str], cells: int) -> NDArray[np.uint8]:
    """Read the thesis's `netdataN.dat`, and return the outputs from *before* each step, steps x cells."""
    check_netdata_cells(cells)
    size = Path(path).stat().st_size
    if size % 4:
        raise InputError(
            f"{path}: {size:,} bytes is not a whole number of 4-byte steps; is the file cut off?"
        )
    if size // 4 * cells > MAX_ARRAY_BYTES:
        raise InputError(f"{path}: its outputs would take more than the limit of {MAX_ARRAY_BYTES:,} bytes")
    words = np.fromfile(path, ">u4").astype("<u4")
    if int(words.max(initial=0)) >> cells:
        raise InputError(
            f"{path}: it has outputs of {int(words.max()).bit_length()} cells or more, not {cells}"
        )
    return np.unpackbits(words.view(np.uint8).reshape(-1, 4), 1, cells, "little")


def write_netdata(path: str | PathLike[str], outputs: ArrayLike, force: bool = False) -> None:
    """Write a run's `outputs` as the thesis's `netdataN.dat`. Only `force` replaces a file.

    The outputs are those from *after* each step, as in a `Run`. The run must have started with all cells off.
    """
    table = np.asarray(outputs)
    if table.ndim != 2 or not np.isin(table, (0, 1)).all():
        raise InputError(f"{path}: outputs must be a table of 0 and 1, steps x cells")
    refuse_to_replace([Path(path)], force)
    write_netdata_blocks(Path(path), np.zeros(table.shape[1], np.uint8), [table])


def write_netdata_blocks(path: Path, before: NDArray[Any], blocks: Iterable[NDArray[Any]]) -> None:
    """The same, from the outputs `before` the run, and blocks of those after each step."""
    check_netdata_cells(len(before))
    with replacing(path) as temporary, temporary.open("wb") as file:
        for block in blocks:
            rows = np.vstack([before, block]).astype(np.uint8)
            bits = np.pad(rows[:-1], ((0, 0), (0, NETDATA_CELLS - len(before))))
            file.write(np.packbits(bits, bitorder="little").view("<u4").astype(">u4").tobytes())
            before = rows[-1]
