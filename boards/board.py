"""What aplysia needs to know about a board. Each file in `boards.catalog` states one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from amaranth.build import Pins, Platform, Resource, Subsignal

from aplysia.boards.families import Family, Resources
from aplysia.golden.errors import InputError

RESOURCE_NAMES = ("LUTs", "block RAMs", "multipliers")


class Preset(NamedTuple):
    """A design that fits a board: the parameters that are not defaults, and a clock that it meets."""

    params: Mapping[str, Any]
    mhz: float
    variants: Sequence[tuple[str, "Preset"]] = ()
    """Presets that take its place when a switch of that name is on."""


@dataclass(frozen=True, kw_only=True)
class Board:
    """A board whose Amaranth `platform` has a default clock, a `uart` and some `led` resources."""

    name: str
    platform: Callable[[], Platform]
    family: Family
    capacity: Resources
    baud: int
    programmer: tuple[str, ...]
    """The command that writes a bitstream to the board's flash memory, less the file's name."""
    presets: Mapping[str, Preset]
    """By the design's name."""
    flashed: str = ""
    """A pattern that the programmer prints only after a good write, if it exits with 0 after a bad one."""
    after_bootloader: int = 0
    """On an ECP5 board whose flash may start with a bootloader, the address of the user's bitstream."""
    pulled: tuple[Resource, ...] = ()
    """Pins that the design must leave as inputs, for the sake of their pull resistors."""
    source: bytes = b""
    """The file of a user's own board, which `catalog.find` fills in so that a build can keep a copy."""

    def with_uart(self, pins: str) -> "Board":
        """The board with its UART on the chip's pins `RX,TX`, for an adapter of the user's own."""
        if not (named := re.fullmatch(r"([A-Z]{0,2}\d+), ?([A-Z]{0,2}\d+)", pins.upper(), re.ASCII)):
            raise InputError(f"the UART's pins must be the chip's, as RX,TX (such as B11,C11), not {pins!r}")
        rx, tx = named.groups()
        wired, clock = self.platform().resources, self.platform().default_clk
        kept = [part for (name, _), part in wired.items() if name in ("led", clock)]
        taken = {pin: part.name for part in (*kept, *self.pulled) for pin in part.ios[0].names}
        for end, pin in (("RX", rx), ("TX", tx)):
            if taken.setdefault(pin, end) != end:
                raise InputError(f"pin {pin} of {self.name} is taken by {taken[pin]}")

        def platform() -> Platform:
            moved = self.platform()
            ends = Subsignal("rx", Pins(rx, dir="i")), Subsignal("tx", Pins(tx, dir="o"))
            moved.resources["uart", 0] = Resource("uart", 0, *ends, wired["uart", 0].attrs)
            return moved

        return replace(self, platform=platform)

    def preset(self, design: str, chosen: Mapping[str, Any] | None = None) -> Preset:
        """A design's preset. One that has none gets its defaults, at the slowest clock of the others."""
        found = self.presets.get(design) or Preset({}, min(preset.mhz for preset in self.presets.values()))
        return next((other for switch, other in found.variants if (chosen or {}).get(switch)), found)

    def shortfall(self, used: Resources) -> str:
        """What a design needs more of than the board has, in words. It is empty if the design fits."""
        return "; ".join(
            f"it needs {needed:,} {name}, and {self.name} has {there:,}"
            for name, needed, there in zip(RESOURCE_NAMES, used, self.capacity, strict=True)
            if needed > there
        )
