"""A sheet of neurons and its sigmoid: the report's LEVELPARM and SIGPARM."""

from dataclasses import dataclass

from aplysia.golden.lilarti.genome import checks
from aplysia.golden.lilarti.genome.checks import GenomeError

MAX_OUTPUT = 1023
"""A neuron's output has ten bits."""
MAX_NEURONS = 1_000_000

Pair = tuple[int, int]
SIZES = checks.pair(checks.whole(1, MAX_NEURONS))


@dataclass(frozen=True, kw_only=True)
class Sigmoid:
    """The S-shaped curve from a neuron's input to its output. Inputs are fractions of the sheet's `limit`."""

    onset: float = 0.1
    """The input below which a neuron is silent."""
    saturation: float = 0.4
    """The input at which it reaches the limit."""
    window: float = 0.097
    """On an output sheet, the error tolerated, as a fraction of saturation minus onset.

    On a hidden sheet, it is the size of the dither.
    """
    resolution: float = 256
    """Kept for the `.DAT` form; it has no effect."""
    least_output: float = 0
    """Kept for the `.DAT` form; it has no effect."""

    def __post_init__(self) -> None:
        checks.validate(
            self,
            onset=checks.FRACTION,
            saturation=checks.FRACTION,
            window=checks.FRACTION,
            resolution=checks.UNUSED,
            least_output=checks.UNUSED,
        )
        if self.saturation <= self.onset:
            raise GenomeError(
                f"saturation, {self.saturation}, must be above onset, {self.onset}", "saturation"
            )


STEEP = Sigmoid()
"""The response of a sheet that learns, unless it names another."""
GENTLE = Sigmoid(onset=0.015, saturation=0.985, window=0, resolution=128)
"""The response of a sheet that only passes signals on, unless it names another."""


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """A rectangle of neurons, like a layer in other nets. `shape` is its rows and columns."""

    name: str
    at: Pair
    """Its level, and its place on that level. Sheets are computed in this order."""
    shape: Pair
    limit: int = 1000
    """The largest output."""
    sigmoid: Sigmoid | None = None
    """Its neurons' response. None gives `Sigmoid()` if it learns or is taught, and else a gentler curve."""

    def __post_init__(self) -> None:
        checks.validate(
            self,
            name=checks.text,
            at=checks.pair(checks.whole(1, 9999)),
            shape=SIZES,
            limit=checks.whole(1, MAX_OUTPUT),
            sigmoid=checks.optional(checks.instance(Sigmoid)),
        )

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]


@dataclass(frozen=True, kw_only=True)
class Subsheet:
    """A rectangle within a sheet, which a bundle treats as if it were the whole sheet."""

    shape: Pair
    centre: Pair
    """Its middle row and column in the sheet, counted from 1. Of two middle positions, give the later."""

    def __post_init__(self) -> None:
        checks.validate(self, shape=SIZES, centre=SIZES)

    @classmethod
    def all_of(cls, sheet: Sheet) -> "Subsheet":
        return cls(shape=sheet.shape, centre=(sheet.shape[0] // 2 + 1, sheet.shape[1] // 2 + 1))

    @property
    def corner(self) -> Pair:
        """Its first row and column, counted from 0."""
        return self.centre[0] - 1 - self.shape[0] // 2, self.centre[1] - 1 - self.shape[1] // 2


@dataclass(frozen=True)
class Response:
    """A sheet's sigmoid in whole numbers."""

    limit: int
    onset: int
    saturation: int
    tolerance: int
    """The error that an I0 sheet tolerates in a neuron's input."""
    dither: int
    """The step with which a hidden sheet probes a neuron's output."""
    straight: bool = False
    """Whether the output rises in a straight line from onset to saturation."""
