"""The parameters of a classifier core. All the rest follows from the network that it holds."""

from dataclasses import dataclass, fields

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.params import parameter

WIDTHS = (1, 2, 4)
"""How many inputs a beat may carry. Four pixels fill a word of the register bus."""


@dataclass(frozen=True, kw_only=True)
class ClassifierParams(LilartiParams):
    """The parameters of the core's dither processor, and two of its own."""

    width: int = parameter(1, "pixels in each transfer of a sample: 1, 2 or 4", 1, max(WIDTHS))
    synthetic: int = parameter(1, "with no --network, the seed of a random one for tests", 0, 2**31 - 1)
    """The seed of a random network, for tests. It is 0 in a core that holds a user's network."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width not in WIDTHS:
            raise InputError(f"width must be 1, 2 or 4, not {self.width}")

    @property
    def processor(self) -> LilartiParams:
        return LilartiParams(**{field.name: getattr(self, field.name) for field in fields(LilartiParams)})
