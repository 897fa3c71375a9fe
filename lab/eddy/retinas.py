"""Traces, which are paths in the impedance plane, and the report's line-crossing images of them."""

import re
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError, whole_number
from aplysia.lab.data.recipe import Choices, listed
from aplysia.lab.data.table import Table
from aplysia.lab.lilarti.figures import LIT, MAX_SIDE, Images

MAX_POINTS = 1_000_000
_STEPS = 16
"""The path is followed in this many steps a pixel."""


def read_trace(path: str | Path, decimal: str | None = None) -> NDArray[np.complex128]:
    """Read an eddy-current trace from a table, as complex numbers R + jX that start at 0.

    It takes the columns named R and X, or else the last two of two or three columns. The first reading is
    subtracted from them all.
    """
    table = Table(Path(path), Choices(decimal=decimal))
    names = [name.casefold() for name in table.header or ()]
    timed = any(re.match(r"(t|time|timestamp)(\b|_)", name) for name in names[-2:])
    if "r" in names and "x" in names:
        places = [names.index("r"), names.index("x")]
    elif table.width in (2, 3) and not timed:
        places = [table.width - 2, table.width - 1]
    else:
        has = listed(table.header) if table.header else table.width
        raise InputError(f"{path}: a trace has the columns time, R and X, or R and X; this has {has}")
    columns = table.columns(most_rows=MAX_POINTS + 1)
    if len(columns[0]) > MAX_POINTS:
        raise InputError(f"{path}: longer than the limit of {MAX_POINTS:,} readings; cut it into pieces")
    trace = columns[places[0]].checked() + 1j * columns[places[1]].checked()
    return np.asarray(trace - trace[0])


def retinas(
    traces: ArrayLike,
    full_scale: ArrayLike,
    grey: bool = False,
    side: int = 11,
    *,
    smoothing: int = 5,
    framing: ArrayLike | None = None,
) -> Images:
    """Draw eddy-current traces as small images, which a LILARTI net can learn.

    A trace is the path that a probe's impedance, R + jX, takes during a scan. `traces` is a complex array of
    examples x frequencies x readings. Each frequency gets a row of three squares, for the pixels that the
    path crosses once, twice and more often. Zero is in the middle of a square, and X points up.

    `full_scale` is, for each frequency, the size of signal that reaches the edge. A signal's distance from
    the middle goes as the square root of its size, which enlarges small ones. With `grey`, a pixel counts the
    length of path near it, in pixels, and a count between two whole numbers lights both squares in part.

    `smoothing` is the number of readings in a running mean, without which noise would add crossings of its
    own. If you give the training traces as `framing`, each square shows only the rectangle that they fill.
    """
    side, smoothing = whole_number("side", side, 3, MAX_SIDE), whole_number("smoothing", smoothing, 1, 1000)
    paths = _expanded(traces, full_scale, smoothing)
    if framing is not None:
        paths = _framed(paths, _expanded(framing, full_scale, smoothing))
    count = _lengths if grey else _crossings
    counts = np.array([count(path, side) for path in paths.reshape(-1, paths.shape[2])])
    squares = np.concatenate([np.interp(counts, range(4), lit) for lit in LIT * np.eye(4)[1:]], axis=2)
    return np.rint(squares).astype(np.int32).reshape(len(paths), -1, 3 * side)


def _expanded(traces: ArrayLike, full_scale: ArrayLike, smoothing: int) -> NDArray[np.complex128]:
    """The smoothed paths within the unit circle."""
    paths, scale = np.asarray(traces, np.complex128), np.asarray(full_scale, np.float64)
    if paths.ndim != 3 or not paths.size or paths.shape[2] <= smoothing or not np.isfinite(paths).all():
        raise InputError(
            f"traces must be numbers, as examples x frequencies x readings, with over {smoothing} readings"
        )
    if scale.shape not in ((), paths.shape[1:2]) or not np.all((scale > 0) & np.isfinite(scale)):
        raise InputError("full_scale must be a number above 0, or one for each frequency")
    smooth = sliding_window_view(paths, smoothing, axis=2).mean(axis=3) / scale[..., None]
    return np.asarray(np.sqrt(np.abs(smooth).clip(0, 1)) * np.exp(1j * np.angle(smooth)))


def _framed(paths: NDArray[np.complex128], framing: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """The paths, stretched so that at each frequency those of `framing` run from -1 to 1 in R and in X."""
    if framing.shape[1] != paths.shape[1]:
        raise InputError("framing must be traces at as many frequencies as the others")

    def stretched(part: NDArray[np.float64], filling: NDArray[np.float64]) -> NDArray[np.float64]:
        low, high = filling.min(axis=(0, 2))[:, None], filling.max(axis=(0, 2))[:, None]
        return np.asarray((2 * part - low - high) / np.where(high > low, high - low, 2)).clip(-1, 1)

    return stretched(paths.real, framing.real) + 1j * stretched(paths.imag, framing.imag)


def _crossings(path: NDArray[np.complex128], side: int) -> NDArray[np.float64]:
    rows, columns = np.rint(_followed(path * side / 2, side)).astype(int)
    pixels = rows * side + columns
    entered = pixels[np.diff(pixels, prepend=-1) != 0]
    return np.bincount(entered, minlength=side * side).reshape(side, side).astype(np.float64)


def _lengths(path: NDArray[np.complex128], side: int) -> NDArray[np.float64]:
    """Each step is shared among the four nearest pixels."""
    places = _followed(path * (side - 1) / 2, side)
    lengths = np.zeros((side, side))
    for part in np.array_split(places, 1 + places.shape[1] // 4096, axis=1):
        rows, columns = (1 - np.abs(part[:, :, None] - np.arange(side))).clip(0)
        lengths += rows.T @ columns / _STEPS
    return lengths


def _followed(path: NDArray[np.complex128], side: int) -> NDArray[np.float64]:
    """The row and column of even steps along a path that is given in pixels from the middle."""
    along = np.append(0, np.cumsum(np.abs(np.diff(path))))
    steps = np.interp(np.arange(0, along[-1], 1 / _STEPS), along, path)
    return np.asarray(((side - 1) / 2 + np.array([-steps.imag, steps.real])).clip(0, side - 1))
