"""Arrays too long for memory, written to and read from `.npz` files a block of rows at a time."""

import math
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from aplysia.golden.errors import InputError
from aplysia.lab.files import MAX_ARRAY_BYTES, Archive

BLOCK_BYTES = 1 << 19
"""Small enough for a block to stay in the processor's cache."""


class Blocks(NamedTuple):
    """An array that comes a block of rows at a time."""

    shape: tuple[int, ...]
    dtype: DTypeLike
    blocks: Iterable[NDArray[Any]]
    by_column: bool = False
    """Whether the blocks are instead rows of its transpose, as in Fortran order."""


def rows_per_block(row_bytes: int) -> int:
    """How many such rows make a block."""
    return max(1, BLOCK_BYTES // max(1, row_bytes))


def add_streams(path: Path, arrays: Mapping[str, NDArray[Any] | Blocks]) -> None:
    """Add arrays and `Blocks` to an `.npz` file, which may be new."""
    with zipfile.ZipFile(path, "a") as archive:
        for name, array in arrays.items():
            if isinstance(array, Blocks):
                with adding(archive, name, array.shape, array.dtype, array.by_column) as add:
                    for block in array.blocks:
                        add(block)
            else:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, array, allow_pickle=False)


@contextmanager
def adding(
    archive: zipfile.ZipFile, name: str, shape: tuple[int, ...], dtype: DTypeLike, by_column: bool = False
) -> Iterator[Callable[[NDArray[Any]], None]]:
    """A function that adds the next block of an array to an `.npz` file.

    A block is written while the next is being made, so no block may be changed once it has been given.
    """
    with archive.open(f"{name}.npy", "w", force_zip64=True) as file, ThreadPoolExecutor(1) as writer:
        header = {"descr": np.dtype(dtype).str, "fortran_order": by_column, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        writing = writer.submit(int)

        def add(block: NDArray[Any]) -> None:
            nonlocal writing
            content = np.ascontiguousarray(block, dtype).reshape(-1).view(np.uint8).data
            writing.result()
            writing = writer.submit(file.write, content)

        yield add
        writing.result()


def open_stream(archive: Archive, name: str, either_way: bool = False, rows: int | None = None) -> Blocks:
    """A table of numbers in an archive. Its blocks are read as they are asked for.

    One that is stored by column comes as a single block, unless the caller takes it `either_way`.
    `rows` is how many rows it has, if that is fewer than it claims.
    """
    with archive.entry(name) as (_, shape, fortran_order, dtype):
        if len(shape) != 2 or dtype.kind not in "biuf":
            raise InputError(
                f"{archive.path}: `{name}` must be a table of numbers, not {dtype} of shape {shape}"
            )
    shape = (shape[0] if rows is None else rows, shape[1])
    length, width = shape[::-1] if fortran_order else shape

    def blocks() -> Iterator[NDArray[Any]]:
        if fortran_order and not either_way:
            yield archive.array(name)
            return
        if width * dtype.itemsize > MAX_ARRAY_BYTES:
            raise InputError(f"{archive.path}: a row of `{name}` is larger than {MAX_ARRAY_BYTES:,} bytes")
        size = rows_per_block(width * dtype.itemsize)
        with archive.entry(name) as (file, *_):
            for start in range(0, length, size):
                part = (min(size, length - start), width)
                yield np.frombuffer(file.read(math.prod(part) * dtype.itemsize), dtype).reshape(part)

    return Blocks(shape, dtype, blocks(), fortran_order and either_way)
