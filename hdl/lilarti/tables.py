"""The tables and settings that the host writes, and that a design may power up with."""

from typing import Any

import numpy as np
from amaranth import Cat, Module, Shape, Signal, Value
from amaranth.lib import data

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.registers import INDEX_BITS, SIGNED, STRUCTURE, WORDS, Contents, Region, field
from aplysia.hdl.lib.ram import QuickRam, Ram, written

ACCESS = data.StructLayout(
    {"index": INDEX_BITS, "region": ADDRESS_BITS - INDEX_BITS, "word": WORD_BITS, "writes": 1, "reads": 1}
)
"""The host's request, as the other components see it from the cycle after the port took it.

A write lasts one cycle, and a read lasts until its word is known. Neither comes while a step that it could
disturb is under way.
"""


def layout(region: Region) -> data.StructLayout:
    """The fields of a region's words."""
    return data.StructLayout({name: Shape(bits, name in SIGNED) for name, bits in WORDS[region].items()})


def fields(region: Region, word: Value) -> Any:
    """A bus word as those fields."""
    return layout(region)(word[: layout(region).size])


def writes(access: Any, region: Region) -> Any:
    """Whether the host is writing to a region."""
    return access.writes & (access.region == region)


class Tables:
    """Adds to a module the RAMs and registers that `access` writes, starting with `contents`."""

    def __init__(self, m: Module, params: LilartiParams, contents: Contents, access: Any) -> None:
        self._m, self._bits, self._contents, self._access = m, params.field_bits, contents, access

    def words(self, region: Region, shape: Shape, depth: int, address: Value) -> Any:
        """A word of a long table, `Ram.LATENCY` cycles later."""
        init = (self._contents[region] & (1 << shape.width) - 1).tolist()
        self._m.submodules[region.name.lower()] = ram = Ram(shape.width, depth, init, self._sealed(region))
        self._m.d.comb += ram.read_address.eq(address)
        self._m.d.comb += written(ram, self._access.index, self._access.word, self._writes(region))
        return ram.read_data.as_signed() if shape.signed else ram.read_data

    def entry(self, region: Region, depth: int, address: Value, *names: str, enable: Any = 1) -> Any:
        """These fields of a region's word, or all of them, a cycle later."""
        kept, word, init = self._kept(region, names)
        ram = QuickRam(kept.size, depth, init, read_only=self._sealed(region))
        self._m.submodules[f"{region.name.lower()}_{next(iter(kept.members))}"] = ram
        self._m.d.comb += [ram.read_address.eq(address), ram.read.eq(enable)]
        self._m.d.comb += written(ram, self._access.index, word, self._writes(region))
        return kept(ram.read_data)

    def setting(self, region: Region) -> Any:
        """The fields of a region that has only one word."""
        kept, word, init = self._kept(region, ())
        register = Signal(kept.size, init=init[-1] if init else 0, name=region.name.lower(), reset_less=True)
        with self._m.If(self._writes(region)):
            self._m.d.sync += register.eq(word)
        return kept(register)

    def _sealed(self, region: Region) -> bool:
        return self._contents.sealed and region in STRUCTURE

    def _writes(self, region: Region) -> Any:
        return 0 if self._sealed(region) else writes(self._access, region)

    def _kept(self, region: Region, names: tuple[str, ...]) -> tuple[data.StructLayout, Value, list[int]]:
        """How these fields are stored: their layout, the host's word cut to it, and the first values."""
        word, given = WORDS[region], fields(region, self._access.word)
        bits = {name: min(word[name], self._bits.get(name, WORD_BITS)) for name in names or word}
        kept = data.StructLayout({name: Shape(width, name in SIGNED) for name, width in bits.items()})
        init = sum(
            field(region, name, self._contents[region]) % (1 << f.width) << f.offset for name, f in kept
        )
        return kept, Cat(given[name][:width] for name, width in bits.items()), np.asarray(init).tolist()
