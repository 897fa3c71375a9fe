"""What joins two sheets: the report's CORTPARM, and its connection classes, CONNPARM."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from aplysia.golden.lilarti.formats import FULL_CATALYST
from aplysia.golden.lilarti.genome import checks
from aplysia.golden.lilarti.genome.sheet import MAX_NEURONS, SIZES, Pair, Sheet, Subsheet

WEIGHT_ONE = 16384
"""The whole number that stands for a weight of 1."""
MAX_BUNDLES = 4096

_EXPONENT = checks.real(-100, 100)


@dataclass(frozen=True, kw_only=True)
class Bundle:
    """Says which neurons a link connects: each target takes its sources from a region of the source sheet.

    The default joins every source to every target with a small trainable weight. The report calls this a
    connection class.
    """

    reach: Pair | None = None
    """How far the region extends on each side of its centre. None is the whole source."""
    follow: tuple[bool, bool] = (True, True)
    """Whether each target's region moves across the source sheet with the target's own position.

    Otherwise every region is centred on the middle of the source sheet. It needs a `reach`.
    """
    period: Pair = (1, 1)
    """The step between the sources taken, from the region's first row and column."""
    offset: Pair = (0, 0)
    """A shift of the region (the report's parity)."""
    inset: bool = False
    """Keep each region's centre one `reach` from the edges of the source sheet, so that none is cut off.

    The report calls this the edge factor.
    """
    fan_in: int | None = None
    """How many sources each target draws at random from its region.

    With None, or with a number that is less than two short of the region's size, it takes them all.
    """
    terminal: Literal["input", "i0"] = "input"
    """Whether the connections drive their targets ("input") or teach them what to do ("i0")."""
    self_links: bool = False
    """Whether a neuron may be its own source."""
    source_part: Subsheet | None = None
    """A part of the source sheet that stands in for the whole."""
    target_part: Subsheet | None = None
    """The same for the target sheet."""
    weight: float = 0.05
    """The starting weight, as a signed fraction of the link's largest."""
    local_radial: float = 0
    """The weight grows by exp(this x the source's distance from the region's centre)."""
    global_radial: float = 0
    """The weight grows by exp(this x the source's distance from the middle of its sheet)."""
    local_azimuthal: float = 0
    """The weight grows by exp(this x the angle, seen from the target, between the middle and the source)."""
    global_azimuthal: float = 0
    """The weight grows by exp(this x the angle between the vertical and the line from target to middle)."""
    side: Literal["both", "inner", "outer"] = "both"
    """Keep only the sources nearer the middle than the target is ("inner"), or only the rest ("outer")."""
    catalyst: float = 1
    """The starting catalyst, as a fraction of a full one. With 0 the connections never learn."""
    dummy: float = 0
    """Kept for the `.DAT` form; it has no effect."""

    def __post_init__(self) -> None:
        checks.validate(
            self,
            reach=checks.optional(checks.pair(checks.whole(0, MAX_NEURONS))),
            follow=checks.pair(checks.FLAG),
            period=SIZES,
            offset=checks.pair(checks.whole(-MAX_NEURONS, MAX_NEURONS)),
            inset=checks.FLAG,
            fan_in=checks.optional(checks.whole(1, MAX_NEURONS)),
            terminal=checks.one_of("input", "i0"),
            self_links=checks.FLAG,
            source_part=checks.optional(checks.instance(Subsheet)),
            target_part=checks.optional(checks.instance(Subsheet)),
            weight=checks.real(-1, 1),
            local_radial=_EXPONENT,
            global_radial=_EXPONENT,
            local_azimuthal=_EXPONENT,
            global_azimuthal=_EXPONENT,
            side=checks.one_of("both", "inner", "outer"),
            catalyst=checks.FRACTION,
            dummy=checks.UNUSED,
        )


@dataclass(frozen=True, kw_only=True)
class Link:
    """Everything that joins one sheet to another, or to itself, and how those connections learn."""

    source: str
    target: str
    bundles: Sequence[Bundle] = (Bundle(),)
    max_excitation: float = 1
    """The largest positive weight."""
    max_inhibition: float = 1
    """The size of the largest negative weight."""
    rate: float = 0.5
    """The learning rate, from 0 to 1."""
    asymmetry: float = 1
    """How much faster negative weights learn than positive ones."""
    excitation_cost: float = 2500
    """How much catalyst a positive weight uses up in changing by 1. A full catalyst is 32,000.

    A connection learns more slowly as its catalyst runs down.
    """
    inhibition_cost: float = 2500
    """The catalyst that a negative weight uses in changing by 1."""
    decanting: float = 0
    """Kept for the `.DAT` form; it has no effect."""
    algorithmic: float = 0
    """Kept for the `.DAT` form; it has no effect."""
    mediating: float = 0
    """Kept for the `.DAT` form; it has no effect."""

    def __post_init__(self) -> None:
        checks.validate(
            self,
            source=checks.text,
            target=checks.text,
            bundles=checks.several(Bundle, 0, MAX_BUNDLES),
            max_excitation=checks.FRACTION,
            max_inhibition=checks.FRACTION,
            rate=checks.FRACTION,
            asymmetry=checks.real(0, 100),
            excitation_cost=checks.real(0, FULL_CATALYST),
            inhibition_cost=checks.real(0, FULL_CATALYST),
            decanting=checks.UNUSED,
            algorithmic=checks.UNUSED,
            mediating=checks.UNUSED,
        )

    def catalyst(self, bundle: Bundle) -> int:
        """The catalyst that a bundle's connections start with.

        It is 0, so that they never learn, for connections that carry a teaching signal or stay within one
        sheet.
        """
        fixed = bundle.terminal == "i0" or self.source == self.target
        return 0 if fixed else round(bundle.catalyst * FULL_CATALYST)


@dataclass(frozen=True)
class Layout:
    """A bundle's geometry between two given sheets, with every default spelt out."""

    source: Subsheet
    target: Subsheet
    reach: Pair
    follow: tuple[bool, bool]
    area: int
    """The positions in a region that no edge cuts."""
    draws: int | None
    """The sources drawn at random for each target, or None if it takes them all."""
    most: int
    """The most connections that the bundle can make."""

    @classmethod
    def of(cls, bundle: Bundle, source_sheet: Sheet, target_sheet: Sheet) -> "Layout":
        source = bundle.source_part or Subsheet.all_of(source_sheet)
        target = bundle.target_part or Subsheet.all_of(target_sheet)
        reach = bundle.reach or (source.shape[0] // 2, source.shape[1] // 2)
        sides = [2 * reach[axis] // bundle.period[axis] + 1 for axis in (0, 1)]
        area = math.prod(sides)
        room = math.prod(min(sides[axis], -(-source.shape[axis] // bundle.period[axis])) for axis in (0, 1))
        draws = bundle.fan_in if bundle.fan_in and bundle.fan_in < area - 1 else None
        most = min(room, draws or room) * math.prod(target.shape)
        return cls(
            source, target, reach, bundle.follow if bundle.reach else (False, False), area, draws, most
        )
