"""From the data's own units to sensor outputs, which are never negative."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

BRIGHTEST = 0.5
"""The output, as a share of the limit, for the largest value in training. A lit pixel of a figure has it."""
DEVIATION = 0.35
"""The output for a value one standard deviation from the mean, when each input has two sensors."""
ROUNDING = 1e-12
"""An input whose spread is within this share of its size differs only by rounding, and counts as constant."""


@dataclass(frozen=True)
class Scaling:
    """A sensor's output, as a share of its limit, is (value - origin) x factor, held from 0 to 1.

    With `paired`, a second set of sensors answers to values below the origin. An ordinary value then leaves
    both of its sensors nearly silent, so examples overlap less and learning one disturbs the others less.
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
            return cls.standard(origin, spread * (high - low))
        origin, end = (high, low) if light > dark else (low, high)
        return cls._of(np.broadcast_to(origin, values.shape[1:]), (end - origin) / BRIGHTEST, paired=False)

    @classmethod
    def standard(cls, mean: Reals, deviation: Reals) -> "Scaling":
        """Two sensors for each input that has this mean and standard deviation."""
        return cls._of(mean, deviation / DEVIATION, paired=True)

    @classmethod
    def _of(cls, origin: Reals, unit: Reals, paired: bool) -> "Scaling":
        # An input that never varied in training says nothing, so its sensors stay silent.
        factor = (np.abs(unit) > ROUNDING * np.abs(origin)) / _or_one(unit)
        return cls(tuple(origin.tolist()), tuple(factor.tolist()), paired)

    @property
    def sensors(self) -> int:
        return len(self.origin) * (1 + self.paired)

    def __call__(self, values: Reals) -> Reals:
        share = (values - np.array(self.origin)) * np.array(self.factor)
        return np.asarray((np.hstack([share, -share]) if self.paired else share).clip(0, 1))


def _or_one(values: Reals) -> Reals:
    return np.where(values == 0, 1, values)
