"""The report's 81 test figures, and its images of scattered dots."""

import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError, whole_number

Images = NDArray[np.int32]
"""A stack of images, as an array of images x rows x columns."""

LIT = 500
"""The value of a lit pixel."""
MAX_SIDE = 256

PARAMETERS = {"A": (0, 45, 90), "B": (1, 1.5, 2), "C": (0, 60, 120), "D": (0.4, 0.8, 1.2)}
"""The values that describe a figure; A and C are in degrees. The report gives the formula but no values."""

LABELS = np.array(list(itertools.product(range(3), repeat=4)))
"""A row for each figure, which says which of the three values of A, B, C and D it has."""
LABELS.flags.writeable = False

_POINTS = 4096


def _checked(shape: tuple[int, int]) -> tuple[int, int]:
    return whole_number("rows", shape[0], 1, MAX_SIDE), whole_number("columns", shape[1], 1, MAX_SIDE)


def figures(shape: tuple[int, int] = (11, 11)) -> Images:
    """Draw the report's 81 figures as images of that `shape`, in the order of `LABELS`.

    Each is the curve `R = sqrt|sin BT| - D |sin T| cos^4(T/2 - C)`, turned by A. All have the same scale, at
    which the set as a whole just fills the image.
    """
    rows, columns = _checked(shape)
    a, b, c, d = np.array(list(itertools.product(*PARAMETERS.values()))).T[:, :, None]
    t = (np.arange(_POINTS) + 0.5) * (2 * np.pi / _POINTS)
    radius = np.sqrt(np.abs(np.sin(b * t))) - d * np.abs(np.sin(t)) * np.cos(t / 2 - np.radians(c)) ** 4
    points = np.abs(radius) * np.exp(1j * (t - np.radians(a)))

    def pixels(x: NDArray[np.float64], side: int) -> NDArray[np.intp]:
        return np.floor((x - x.min()) / np.ptp(x) * (side - 1) + 0.5).astype(np.intp)

    images = np.zeros((len(points), rows, columns), np.int32)
    images[np.arange(len(points))[:, None], pixels(points.imag, rows), pixels(points.real, columns)] = LIT
    return images


def dots(counts: ArrayLike, shape: tuple[int, int] = (11, 11), seed: int | np.random.Generator = 0) -> Images:
    """Draw an image for each N in `counts`, with N lit pixels in random places, to teach a net to count."""
    rows, columns = _checked(shape)
    wanted = np.ravel(counts)
    if wanted.dtype.kind not in "iu" or not ((wanted >= 0) & (wanted <= rows * columns)).all():
        raise InputError(f"counts of dots must be whole numbers from 0 to {rows * columns:,}")
    lit = np.random.default_rng(seed).permuted(np.arange(rows * columns) < wanted[:, None], axis=1)
    return lit.reshape(-1, rows, columns).astype(np.int32) * LIT
