"""The one object that fixes a sparse Temperon, for the model and the hardware alike."""

import dataclasses

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.errors import InputError
from aplysia.golden.params import parameter
from aplysia.golden.temperon.params import MAX_HARDWARE_CELLS, TemperonParams

MAX_SPARSE_CELLS = 10_000_000
MAX_CONNECTIONS = 500_000_000

_FREE = (
    *("cells", "fan_out", "lanes", "growth", "turtle", "senses", "cone", "has_dot"),
    *("forced_oscillation", "fire_on_tie", "bias", "learning", "swapped", "sign_aware", "zero_diagonal"),
)
"""Every other parameter of a Temperon must keep its default."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class SparseParams(TemperonParams):
    """A network in which each source has room for `fan_out` connections. They can be changed between steps.

    The cells are dealt into as many *banks* as the fan-out, and the hardware has a lane for each bank. Cell
    `c` is in bank `c % fan_out`, and its *place* there is `c // fan_out`.
    """

    cells: int = parameter(16, "cells in the network", 2, MAX_SPARSE_CELLS)
    fan_out: int = parameter(4, "connections from each source", 1, MAX_SPARSE_CELLS)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if field.name not in _FREE and getattr(self, field.name) != field.default:
                raise InputError(f"a sparse network cannot have {field.name}={getattr(self, field.name)}")
        lanes = self.lanes
        self._set("lanes", 0)
        super().__post_init__()
        if self.fan_out > self.cells:
            raise InputError(f"a fan-out of {self.fan_out:,} needs as many cells, not {self.cells:,}")
        if lanes not in (0, self.fan_out):
            raise InputError(f"a fan-out of {self.fan_out:,} has as many lanes, not {lanes}")
        if (count := self.sources * self.fan_out) > MAX_CONNECTIONS:
            raise InputError(f"a network has room for at most {MAX_CONNECTIONS:,} connections, not {count:,}")
        self._set("lanes", self.fan_out)
        self._set("growth", False)

    @property
    def place_bits(self) -> int:
        """The width of a cell's place in its bank. A bank has `groups` places."""
        return max(1, (self.groups - 1).bit_length())

    @property
    def word_bits(self) -> int:
        """The width of a connection in the hardware: its weight, its cell's place, and a 1 if it exists."""
        return self.weight_bits + self.place_bits + 1

    def check_hardware(self) -> None:
        if self.cells > MAX_HARDWARE_CELLS or not 2 <= self.fan_out <= WORD_BITS or self.senses > WORD_BITS:
            raise InputError(
                f"sparse hardware holds up to {MAX_HARDWARE_CELLS:,} cells, a fan-out of 2 to {WORD_BITS} "
                f"and {WORD_BITS} senses, not {self.cells:,}, {self.fan_out:,} and {self.senses:,}"
            )
