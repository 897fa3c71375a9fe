"""The genome: sheets of neurons, and the plan from which their connections grow.

    Genome(
        sheets=[
            Sheet(name="retina", at=(1, 1), shape=(11, 11)),
            Sheet(name="hidden", at=(2, 1), shape=(3, 3)),
        ],
        links=[Link(source="retina", target="hidden", bundles=[Bundle(reach=(3, 3), inset=True)])],
    )

Pairs are (rows, columns), the report's I and J, and positions count from 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti.formats import FULL_CATALYST
from aplysia.golden.lilarti.genome import checks
from aplysia.golden.lilarti.genome.checks import GenomeError
from aplysia.golden.lilarti.genome.link import MAX_BUNDLES, WEIGHT_ONE, Bundle, Layout, Link
from aplysia.golden.lilarti.genome.sheet import (
    GENTLE,
    MAX_NEURONS,
    MAX_OUTPUT,
    STEEP,
    Response,
    Sheet,
    Sigmoid,
    Subsheet,
)

__all__ = [
    "FULL_CATALYST",
    "MAX_NEURONS",
    "MAX_OUTPUT",
    "WEIGHT_ONE",
    "Bundle",
    "Genome",
    "GenomeError",
    "Layout",
    "Link",
    "Response",
    "Sheet",
    "Sigmoid",
    "Subsheet",
]
"""All that is needed to write a genome or to read one."""

MAX_SHEETS = 256
MAX_CONNECTIONS = 5_000_000


@dataclass(frozen=True, kw_only=True)
class Genome:
    """The plan of a LILARTI net: its sheets of neurons, and the links from which their connections grow.

    Give it to `Network.for_data`. `sheets` is kept in the order in which they are computed, which is also the
    order of the neurons' numbers.
    """

    sheets: Sequence[Sheet]
    links: Sequence[Link] = ()

    def __post_init__(self) -> None:
        checks.validate(
            self, sheets=checks.several(Sheet, 1, MAX_SHEETS), links=checks.several(Link, 0, MAX_BUNDLES)
        )
        self._check_sheets()
        self._check_links()
        object.__setattr__(self, "sheets", tuple(sorted(self.sheets, key=lambda sheet: sheet.at)))

    @cached_property
    def _by_name(self) -> dict[str, Sheet]:
        return {sheet.name: sheet for sheet in self.sheets}

    def sheet(self, name: str) -> Sheet:
        if name not in self._by_name:
            raise InputError(
                f"there is no sheet {name!r}; the sheets are {', '.join(map(repr, self._by_name))}"
            )
        return self._by_name[name]

    def span(self, name: str) -> range:
        """The numbers of a sheet's neurons, which lie row by row."""
        sheet = self.sheet(name)
        first = sum(other.size for other in self.sheets if other.at < sheet.at)
        return range(first, first + sheet.size)

    def neuron(self, name: str, row: int, column: int) -> int:
        """The number of the neuron at that row and column of a sheet, counted from 1."""
        rows, columns = self.sheet(name).shape
        row, column = whole_number("the row", row, 1, rows), whole_number("the column", column, 1, columns)
        return self.span(name)[(row - 1) * columns + column - 1]

    @property
    def neurons(self) -> int:
        return sum(sheet.size for sheet in self.sheets)

    def layout(self, link: Link, bundle: Bundle) -> Layout:
        return Layout.of(bundle, self.sheet(link.source), self.sheet(link.target))

    def sigmoid(self, name: str) -> Sigmoid:
        """The sheet's own sigmoid, or the default for its part in the net."""
        learns = (
            link.catalyst(bundle) or bundle.terminal == "i0"
            for link in self.links
            if link.target == name
            for bundle in link.bundles
        )
        return self.sheet(name).sigmoid or (STEEP if any(learns) else GENTLE)

    def response(self, name: str) -> Response:
        sigmoid, limit = self.sigmoid(name), self.sheet(name).limit
        onset, saturation = round(sigmoid.onset * limit), round(sigmoid.saturation * limit)
        tolerance, dither = round(sigmoid.window * (saturation - onset)), round(sigmoid.window * limit)
        return Response(limit, onset, saturation, tolerance, dither)

    def _check_sheets(self) -> None:
        neurons = 0
        for index, sheet in enumerate(self.sheets):
            for field in ("at", "name"):
                value = getattr(sheet, field)
                if any(getattr(other, field) == value for other in self.sheets[:index]):
                    raise GenomeError(f"two sheets have {field} = {value!r}", "sheets", index, field)
            neurons += sheet.size
            if neurons > MAX_NEURONS:
                message = (
                    f"sheet {sheet.name!r} brings the neurons to {neurons:,}; the limit is {MAX_NEURONS:,}"
                )
                raise GenomeError(message, "sheets", index, "shape")
        for index, sheet in enumerate(self.sheets):
            response = self.response(sheet.name)
            if response.saturation == response.onset:
                message = f"with a limit of {sheet.limit}, onset and saturation are both {response.onset}"
                raise GenomeError(message, "sheets", index, "sigmoid", "saturation")

    def _check_links(self) -> None:
        pairs, bundles, connections = set(), 0, 0
        for index, link in enumerate(self.links):
            for end in ("source", "target"):
                try:
                    self.sheet(getattr(link, end))
                except InputError as error:
                    raise GenomeError(str(error), "links", index, end) from None
            if (link.source, link.target) in pairs:
                message = f"{link.source!r} is already linked to {link.target!r}; add a bundle to that link"
                raise GenomeError(message, "links", index)
            pairs.add((link.source, link.target))
            for number, bundle in enumerate(link.bundles):
                path = ("links", index, "bundles", number)
                bundles += 1
                connections += self._check_bundle(link, bundle, path).most
                if bundles > MAX_BUNDLES:
                    raise GenomeError(f"there are more bundles than the limit of {MAX_BUNDLES:,}", *path)
                if connections > MAX_CONNECTIONS:
                    message = (
                        f"this brings the connections to {connections:,}; the limit is {MAX_CONNECTIONS:,}"
                    )
                    raise GenomeError(message, *path)

    def _check_bundle(self, link: Link, bundle: Bundle, path: tuple[str | int, ...]) -> Layout:
        layout = self.layout(link, bundle)
        for field, part, sheet in (
            ("source_part", layout.source, self.sheet(link.source)),
            ("target_part", layout.target, self.sheet(link.target)),
        ):
            if not all(0 <= part.corner[axis] <= sheet.shape[axis] - part.shape[axis] for axis in (0, 1)):
                message = (
                    f"a subsheet of {part.shape[0]} x {part.shape[1]} centred on {part.centre} does not fit "
                    f"in sheet {sheet.name!r}, which is {sheet.shape[0]} x {sheet.shape[1]}"
                )
                raise GenomeError(message, *path, field)
        if bundle.fan_in and bundle.fan_in > layout.area:
            message = f"fan_in is {bundle.fan_in:,}, but the source region holds only {layout.area:,}"
            raise GenomeError(message, *path, "fan_in")
        return layout
