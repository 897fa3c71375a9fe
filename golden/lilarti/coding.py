"""From a raw sample, which is one whole number (a word) for each input, to the sensors' outputs.

Each sensor follows one input along a ramp. That takes one multiplication, so a small chip can do it too.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.jit import inline, jit
from aplysia.golden.lilarti.genome import MAX_OUTPUT
from aplysia.golden.lilarti.net import Ints

Reals = NDArray[np.float64]

WORDS = {8: (0, 255), 16: (-32768, 32767)}
"""The least and the most that a word of so many bits holds. Pixels have 8."""
MAX_FACTOR = 65535
STEEP_SHIFT, GENTLE_SHIFT = 6, 16
"""The bits after a factor's point: few if the ramp rises by more than one for each step of its word."""

RAMP = np.dtype(
    [(name, np.int32) for name in ("input", "sensor", "origin", "falling", "factor", "shift", "top", "less")]
)
"""The `input` that a `sensor` follows, and the arguments of `ramp`.

With `less`, the level of the ramp before it is taken from its own, which makes a bump of the two.
"""


@inline
def nearest_word(value: float, step: float, offset: float, lowest: int, highest: int) -> int:
    """The word for a value. One beyond a word's range gets the end of that range."""
    return int(min(max(np.rint((value - offset) / step), lowest), highest))


@inline
def ramp(word: int, origin: int, falling: int, factor: int, shift: int, top: int) -> int:
    """A level that is 0 at `origin`, and grows up to `top` as the word rises from there, or falls."""
    way = origin - word if falling else word - origin
    return min(max(way, 0) * factor >> shift, top)


@inline
def code(ramps: NDArray[Any], words: Ints, outputs: Ints) -> None:
    """Set the sensors' outputs for one sample."""
    before = 0
    for r in ramps:
        word, origin = int(words[r["input"]]), int(r["origin"])
        level = ramp(word, origin, int(r["falling"]), int(r["factor"]), int(r["shift"]), int(r["top"]))
        outputs[r["sensor"]] = max(level - before, 0) if r["less"] else level
        before = level


@jit
def _code_each(ramps: NDArray[Any], words: Ints, outputs: Ints) -> None:
    for row in range(len(words)):
        code(ramps, words[row], outputs[row])


@jit
def _word_each(values: Reals, step: Reals, offset: Reals, lowest: int, highest: int, words: Ints) -> None:
    for row in range(len(words)):
        for place in range(len(step)):
            words[row, place] = nearest_word(values[row, place], step[place], offset[place], lowest, highest)


@dataclass(frozen=True, eq=False)
class Coding:
    """The format of a net's samples, and a ramp for each of its input sensors.

    An input's word stands for the value `offset + step * word`, in the data's own units.
    """

    bits: int
    step: Reals
    offset: Reals
    ramps: NDArray[Any]
    """In order of input, so that a chip can code each word as it arrives. Every input has at least one."""

    def __post_init__(self) -> None:
        kinds = [(array.dtype, array.ndim) for array in (self.step, self.offset, self.ramps)]
        if self.bits not in WORDS or kinds != [(np.float64, 1), (np.float64, 1), (RAMP, 1)]:
            raise InputError("the coding has no known format")
        r, first = self.ramps, np.diff(self.ramps["input"], prepend=-1) != 0
        checks = {
            "step": np.isfinite(self.step) & (self.step > 0),
            "offset": self.offset.shape == self.step.shape and np.isfinite(self.offset),
            "input": np.array_equal(r["input"][first], np.arange(self.step.size)),
            "sensor": np.sort(r["sensor"]) == np.arange(len(r)),
            "origin": (self.lowest <= r["origin"]) & (r["origin"] <= self.highest),
            "falling": (r["falling"] == 0) | (r["falling"] == 1),
            "factor": (r["factor"] >= 0) & (r["factor"] <= MAX_FACTOR),
            "shift": (r["shift"] == STEEP_SHIFT) | (r["shift"] == GENTLE_SHIFT),
            "top": (r["top"] >= 0) & (r["top"] <= MAX_OUTPUT),
            "less": (r["less"] == 0) | (r["less"] == 1) & ~first,
        }
        for name, fine in checks.items():
            if not np.all(fine):
                raise InputError(f"the coding's `{name}` is out of range")

    @property
    def lowest(self) -> int:
        return WORDS[self.bits][0]

    @property
    def highest(self) -> int:
        return WORDS[self.bits][1]

    @property
    def inputs(self) -> int:
        return len(self.step)

    @property
    def sensors(self) -> int:
        return len(self.ramps)

    @property
    def uniform(self) -> bool:
        """Whether each input has the one sensor of its own number, and all have the same ramp."""
        shapes = self.ramps[["origin", "falling", "factor", "shift", "top"]]
        return bool(np.all(self.ramps["sensor"] == self.ramps["input"]) and np.all(shapes == shapes[0]))

    def words(self, values: Reals) -> Ints:
        """The nearest words to rows of values."""
        return nearest_words(values, self.step, self.offset, self.bits)

    def outputs(self, words: Ints) -> NDArray[np.int16]:
        """The input sensors' outputs, a row for each row of words."""
        if words.ndim != 2 or words.shape[1] != self.inputs:
            raise InputError(f"samples must be rows of {self.inputs:,} words, not of shape {words.shape}")
        if words.dtype.kind not in "iu" or np.any((words < self.lowest) | (words > self.highest)):
            raise InputError(f"words must be whole numbers from {self.lowest:,} to {self.highest:,}")
        outputs = np.empty((len(words), self.sensors), np.int16)
        _code_each(self.ramps, np.array(words, np.int16, order="C"), outputs)
        return outputs


def nearest_words(values: Reals, step: Reals, offset: Reals, bits: int) -> NDArray[np.int16]:
    if values.ndim != 2 or values.shape[1] != len(step) or np.isnan(values).any():
        raise InputError(f"values must be rows of {len(step):,} numbers")
    words = np.empty(values.shape, np.int16)
    _word_each(np.array(values, np.float64, order="C"), np.array(step), np.array(offset), *WORDS[bits], words)
    return words
