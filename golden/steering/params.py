"""The parameters of the steering design, and the world that it holds."""

from dataclasses import dataclass

from aplysia.golden.errors import whole_number
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.temperon import formats
from aplysia.golden.temperon.params import MAX_HARDWARE_CELLS, TemperonParams

WORLD = TemperonParams(cells=4, turtles=2)
"""The parameters of the world. No network is built from them.

Turtle 0 is the *pupil*, which LILARTI drives, and the Temperon drives turtle 1.
"""
SENSES = (*formats.SENSES, "company")
"""Each turtle's senses, from bit 0 up."""
PATTERNS = 1 << len(SENSES)
MOVES = (formats.RIGHT, formats.LEFT, formats.FORWARD)
"""What each of the pupil's output neurons stands for."""

SMALL_LILARTI = LilartiParams(
    lanes=4,
    rows=64,
    groups=8,
    neurons=32,
    sheets=2,
    links=2,
    instructions=64,
    sigmoid_entries=512,
    inverse_entries=256,
    example_values=32,
)


@dataclass(frozen=True, kw_only=True)
class SteeringParams:
    """The sizes of the two processors."""

    lilarti: LilartiParams = SMALL_LILARTI
    cells: int = 16
    """The Temperon's cells."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "cells", whole_number("cells", self.cells, 2, MAX_HARDWARE_CELLS))

    @property
    def temperon(self) -> TemperonParams:
        """The Temperon's parameters. It has no turtle of its own, since the pilot holds both."""
        return TemperonParams(cells=self.cells, turtle=False, senses=len(SENSES))
