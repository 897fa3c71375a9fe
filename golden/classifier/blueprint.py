"""A classifier core as tables of whole numbers, from which its hardware and its cycle model are made."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK

KEY = np.dtype([(name, np.int32) for name in ("question", "label", "held")])
"""A sensor that follows no input, and so is a key or a bias.

A key's output is `held` while its `label` is being taught for its `question`. A bias's output always is.
"""
BIAS = -1
"""The `question` of a `KEY` that is a bias."""
LATENCY = 5
"""The cycles from the start of a row to the write of its sensors."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Blueprint:
    """All that is fixed when a classifier core is built.

    The core works out one row of `width` sensors in a cycle: first the rows of `ramps`, and then those of
    `keys`.
    """

    processor: LilartiParams
    loaded: Requests
    """The writes that load the net. The processor powers up as if they had been made."""
    bits: int
    signed: bool
    width: int
    ramps: NDArray[Any]
    """A `RAMP` for each row. All the sensors of a row use it, each on its own word."""
    keys: NDArray[Any]
    """For each further row, a `KEY` for each of its sensors."""
    classes: tuple[int, ...]
    """How many classes each question has."""
    order: tuple[int, ...]
    """The questions, in the order in which the processor gives their outputs."""
    example_blocks: int
    """The blocks of sensors in an example. The processor holds two examples, and works on one at a time."""
    connection_rows: int
    fingerprint: int

    @property
    def rows(self) -> int:
        return len(self.ramps) + len(self.keys)

    @property
    def example_rows(self) -> int:
        """How far the rows of the second example lie beyond those of the first."""
        return self.example_blocks * BLOCK // self.width

    @property
    def opens(self) -> NDArray[np.bool_]:
        """For each row, whether it needs a new beat. One more entry follows, for the end of the sample."""
        return np.pad(np.diff(self.ramps["input"], prepend=-1) != 0, (0, len(self.keys) + 1))

    @property
    def final_row(self) -> int:
        """The row that takes a sample's last beat."""
        return int(np.flatnonzero(self.opens)[-1])
