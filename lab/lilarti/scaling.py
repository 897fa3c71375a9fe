"""Fitting the sensors to data: the words that its values become, and a ramp for each sensor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.lilarti.coding import GENTLE_SHIFT, MAX_FACTOR, RAMP, STEEP_SHIFT, WORDS, Coding, Reals

BRIGHTEST = 0.5
"""The output, as a share of the limit, for the largest value in training. A lit pixel of a figure has it."""
DEVIATION = 0.35
"""The output for a value one standard deviation from the mean, when each input has two sensors."""
ROUNDING = 1e-12
"""An input whose spread is within this share of its size differs only by rounding, and counts as constant."""
STRAYS = 0.005
"""This share of the values at each end of a column has no say in the size of its step."""


@dataclass(frozen=True)
class Scaling:
    """A sensor's output, as a share of its limit, is (value - origin) x factor, held from 0 to 1.

    With `paired`, a second set of sensors answers to values below the origin. An ordinary value then leaves
    both of its sensors nearly silent, so examples overlap less and learning one disturbs the others less.
    A net works from the `coding` of this in whole numbers, unless release 0.1.0 saved it.
    """

    origin: tuple[float, ...]
    factor: tuple[float, ...]
    paired: bool

    @classmethod
    def fitted(cls, values: Reals, pixels: bool, paired: bool | None = None) -> "Scaling":
        """Fit to the training rows. `pixels` share one unit, and need no pairs on a plain background."""
        axis = None if pixels else 0
        low, high = np.asarray(values.min(axis)), np.asarray(values.max(axis))
        dark, light = (
            np.mean(np.abs(values - end) <= (high - low) / 10) if pixels else 0 for end in (low, high)
        )
        if paired is None:
            paired = bool(max(dark, light) < 1 / 3)
        if paired:
            origin = values.mean(axis=0)
            spread = np.sqrt(np.mean(((values - origin) / _or_one(high - low)) ** 2, axis))
            return cls._of(origin, spread * (high - low) / DEVIATION, paired=True)
        origin, end = (high, low) if light > dark else (low, high)
        return cls._of(np.broadcast_to(origin, values.shape[1:]), (end - origin) / BRIGHTEST, paired=False)

    @classmethod
    def _of(cls, origin: Reals, unit: Reals, paired: bool) -> "Scaling":
        # An input that never varied in training says nothing, so its sensors stay silent.
        factor = (np.abs(unit) > ROUNDING * np.abs(origin)) / _or_one(unit)
        return cls(tuple(origin.tolist()), tuple(factor.tolist()), paired)

    @property
    def sensors(self) -> int:
        return len(self.origin) * (1 + self.paired)

    def coding(self, pixels: bool, limits: ArrayLike, values: Reals | None = None) -> Coding:
        """The same in whole numbers, for sensors with those limits, in words that suit the `values`."""
        origin, factor = np.array(self.origin), np.array(self.factor)
        if values is None:
            unit = (factor != 0) / _or_one(factor)
            ends = [origin - unit, origin + unit] if self.paired else [origin, origin + BRIGHTEST * unit]
            values = np.round(ends, 9) if pixels and not self.paired else np.array(ends)
        bits, step, offset = _pixel_words(values) if pixels else (16, *column_words(values))
        step, offset = np.broadcast_to(step, origin.shape), np.broadcast_to(offset, origin.shape)
        sensor = np.arange(self.sensors)
        below, source = np.divmod(sensor, len(origin))
        start = np.rint((origin - offset) / step).clip(*WORDS[bits])
        slope = (factor * step)[source] * np.where(below, -1, 1) * np.asarray(limits)
        return Coding(bits, step, offset, in_order(ramps(source, sensor, start[source], slope, limits)))

    def __call__(self, values: Reals) -> Reals:
        share = (values - np.array(self.origin)) * np.array(self.factor)
        return np.asarray((np.hstack([share, -share]) if self.paired else share).clip(0, 1))


def ramps(
    source: ArrayLike, sensor: ArrayLike, origin: ArrayLike, slope: Reals, top: ArrayLike, less: ArrayLike = 0
) -> NDArray[Any]:
    """`RAMP`s that rise by `slope` for each step of their words. None is gentler than asked."""
    shift = np.where(np.abs(slope) * (1 << GENTLE_SHIFT) > MAX_FACTOR, STEEP_SHIFT, GENTLE_SHIFT)
    factor = np.ceil(np.abs(slope) * 2.0**shift - 1e-6).clip(0, MAX_FACTOR)
    columns = np.broadcast_arrays(source, sensor, origin, slope < 0, factor, shift, top, less)
    return np.column_stack(columns).astype(np.int32).view(RAMP)[:, 0]


def in_order(table: NDArray[Any]) -> NDArray[Any]:
    return table[np.argsort(table["input"], kind="stable")]


def column_words(values: Reals) -> tuple[Reals, Reals]:
    """Each column's step and offset, for 16 bits that reach its own width beyond it on either side.

    Both are round numbers, and whole numbers that fit are their own words.
    """
    low, high = np.quantile(values, [STRAYS, 1 - STRAYS], axis=0, method="nearest")
    low, high = np.where(low < high, [low, high], [values.min(axis=0), values.max(axis=0)])
    middle, reach, most = (low + high) / 2, 1.5 * _or_one(high - low), WORDS[16][1]
    step = 10 ** np.ceil(np.log10(np.maximum(reach / (most - 500), 1e-300)))
    step = np.where((values == np.rint(values)).all(axis=0), np.maximum(step, 1), step)
    return step, np.where(np.abs(middle) + reach > most * step, np.round(middle / step, -3) * step, 0)


def constant(values: Reals) -> NDArray[np.bool_]:
    """Which columns say nothing."""
    return np.asarray(np.ptp(values, axis=0) <= ROUNDING * np.abs(values).max(axis=0))


def _pixel_words(values: Reals) -> tuple[int, ArrayLike, ArrayLike]:
    """Pixels from 0 to 1, or whole ones up to 255, are their own 8 bits. Any others share one format."""
    low, high = values.min(), values.max()
    if low >= 0 and low + 0.25 <= high <= 1:
        return 8, 1 / 255, 0.0
    if low >= 0 and high <= 255 and (values == np.rint(values)).all():
        return 8, 1.0, 0.0
    step, offset = column_words(np.array([[low], [low / 3 + high / 1.5], [high]]))
    return 16, step, offset


def _or_one(values: Reals) -> Reals:
    return np.where(values == 0, 1, values)
