"""The design of a dither processor: its lanes, and how large a net its RAMs hold."""

from dataclasses import dataclass, fields

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.program import BLOCK, mask_bits
from aplysia.golden.params import Params, parameter


@dataclass(frozen=True, kw_only=True)
class LilartiParams(Params):
    """One design runs any net that fits it, and every design gives the same bits.

    The defaults hold the report's example and its 81 figures with room to spare.
    """

    lanes: int = parameter(18, "neurons that the hardware works on at once, which sets only its speed", 1, 64)
    rows: int = parameter(512, "connections that each lane holds", 2, 8192)
    groups: int = parameter(16, "sums that each lane holds", 2, 1024)
    neurons: int = parameter(64, "room for neurons, not counting the sensors", 2, 4096)
    sheets: int = parameter(16, "room for layers of those; hidden ones that are alike count as one", 2, 64)
    links: int = parameter(8, "room for learning links between layers; those alike count as one", 2, 64)
    instructions: int = parameter(512, "lines of the program that a net compiles to", 4, 65536)
    sigmoid_entries: int = parameter(2048, "entries in all the distinct sigmoid tables", 2, 65536)
    inverse_entries: int = parameter(1024, "entries in the inverse tables of the hidden sheets", 2, 65536)
    example_values: int = parameter(
        16384, "sensor values in all the examples held on the chip, a multiple of 16", 2 * BLOCK, 1 << 19
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.example_values % BLOCK:
            raise InputError(f"example_values must be a multiple of {BLOCK}, not {self.example_values}")

    @property
    def field_bits(self) -> dict[str, int]:
        """How many bits this design keeps of those fields that number something."""
        entries = {
            "neuron": max(self.neurons, self.example_values),
            "row": self.rows,
            "lane": self.lanes,
            "slot": self.groups,
            "into": self.groups,
            "constants": max(self.sheets, self.links),
            "first": self.instructions,
            "last": self.instructions,
            "sigmoid": self.sigmoid_entries,
            "inverse": self.inverse_entries,
        }
        bits = {name: address_bits(count) for name, count in entries.items()}
        return bits | {"mask": mask_bits(self.lanes), "bank": int(self.lanes > mask_bits(self.lanes))}


LIMITS = {field.name: field.metadata["range"] for field in fields(LilartiParams)}
"""The least and the most of each parameter."""


def address_bits(entries: int) -> int:
    """The width of a field that picks one of so many entries."""
    return max(1, (entries - 1).bit_length())
