"""A classifier core as tables of whole numbers, from which its hardware and its cycle model are made."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK

KEY = np.dtype([(name, np.int32) for name in ("question", "label", "held")])
"""A sensor that follows no input. It gives `held` in a lesson with that label, or always if it is a bias."""
BIAS = -1
"""In place of a key's question."""
LATENCY = 5
"""The cycles from the start of a row to the write of its sensors."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Blueprint:
    """The core works out one row of `width` sensors a cycle: first those of `ramps`, then those of `keys`."""

    processor: LilartiParams
    loaded: Requests
    """The writes that count as done to the processor at power-up."""
    bits: int
    signed: bool
    width: int
    ramps: NDArray[Any]
    """A `RAMP` for each row. The sensors of a row differ only in their words."""
    keys: NDArray[Any]
    """`width` of `KEY` for each row."""
    classes: tuple[int, ...]
    """How many each question has."""
    order: tuple[int, ...]
    """The questions, in the order in which the processor gives their outputs."""
    example_blocks: int
    """The processor holds two examples. One is filled while it works on the other."""
    connection_rows: int
    fingerprint: int

    @property
    def rows(self) -> int:
        return len(self.ramps) + len(self.keys)

    @property
    def example_rows(self) -> int:
        """From a row of the first example to the same row of the second."""
        return self.example_blocks * BLOCK // self.width

    @property
    def opens(self) -> NDArray[np.bool_]:
        """Whether each row takes a new beat. There is one more entry, for the row at which a sample ends."""
        return np.pad(np.diff(self.ramps["input"], prepend=-1) != 0, (0, len(self.keys) + 1))

    @property
    def final_row(self) -> int:
        """The row that takes a sample's last beat."""
        return int(np.flatnonzero(self.opens)[-1])
