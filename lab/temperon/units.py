"""Between people's numbers and the hardware's. Nothing wraps or saturates on the way in."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.temperon.formats import HEADINGS, REWARD_ONE, WEIGHT_LIMIT, WEIGHT_ONE, WORLD_ONE
from aplysia.golden.temperon.params import TemperonParams

_POSE_UNITS = np.array([1 / WORLD_ONE, 1 / WORLD_ONE, math.tau / HEADINGS], np.float32)


def numbers(values: ArrayLike, what: str) -> NDArray[Any]:
    """As an array, which must be of real numbers."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{what} have rows of unequal length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be real numbers, not {array.dtype}")
    return array


def too_large(weights: NDArray[Any], limit: int = WEIGHT_LIMIT) -> Iterator[tuple[int, str]]:
    """The index of each real weight that would not round to within `limit`, and that in words."""
    most = limit / WEIGHT_ONE
    for index in np.flatnonzero(~(np.abs(weights.astype(float)) < most + 0.5 / WEIGHT_ONE)):
        yield int(index), f"a weight must be from {-most:g} to {most:g}, not {weights[index]:g}"


def fixed_weights(real: NDArray[Any], params: TemperonParams) -> NDArray[Any]:
    """Real weights, cells x sources, rounded to the nearest step and turned to sources x cells."""
    fixed = np.empty(real.shape[::-1], params.weight_type)
    for cell, row in enumerate(real):
        for source, cause in too_large(row, params.weight_limit):
            raise InputError(f"row {cell + 1}, column {source + 1}: {cause}")
        fixed[:, cell] = np.rint(row.astype(float) * WEIGHT_ONE)
    return fixed


def real_weights(weights: NDArray[Any]) -> NDArray[np.float64]:
    """The inverse of `fixed_weights`."""
    return np.ascontiguousarray(weights.T / WEIGHT_ONE)


def fixed_point(point: Sequence[float], name: str) -> tuple[int, int]:
    """A place in the world."""
    if len(point) != 2 or not all(-1 <= value <= 1 for value in point):
        raise InputError(f"{name} must be an x and a y from -1 to 1, not {' '.join(map(str, point))}")
    return round(point[0] * WORLD_ONE), round(point[1] * WORLD_ONE)


def real_poses(poses: NDArray[np.int32]) -> NDArray[np.float32]:
    """Rows of x, y and heading, the last in radians. Single precision tells every pose from the next."""
    flat = poses.astype(np.float32).reshape(-1)
    flat *= _pose_units(len(flat) // 3)
    return flat.reshape(poses.shape)


@functools.lru_cache(1)
def _pose_units(poses: int) -> NDArray[np.float32]:
    """NumPy is slow over rows of three, so the units are laid out as long as the poses."""
    return np.tile(_POSE_UNITS, poses)


def fixed_rewards(rewards: ArrayLike, steps: int) -> NDArray[np.int16]:
    """A reward for each step, rounded to the nearest 1/1024."""
    if (values := numbers(rewards, "rewards")).shape != (steps,):
        raise InputError(f"each step needs one number as its reward: shape {(steps,)}, not {values.shape}")
    if not (right := (values >= -1) & (values <= 1)).all():
        raise InputError(f"a reward must be from -1 to 1, not {values[right.argmin()]:g}; scale it down")
    return np.asarray(np.rint(values * np.float64(REWARD_ONE)), np.int16)


def sense_bits(senses: ArrayLike, width: int) -> NDArray[np.uint8]:
    """A row of `width` senses for each step."""
    values = numbers(senses, "senses")
    if values.ndim != 2 or values.shape[1] != width:
        raise InputError(f"senses must have a row of {width} for each step, not shape {values.shape}")
    if values.dtype != np.bool_ and (wrong := values[(values != 0) & (values != 1)]).size:
        raise InputError(f"a sense must be 0 or 1, not {wrong[0]}")
    return values.astype(np.uint8)
