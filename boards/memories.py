"""What a design's memories become on a chip, worked out as Yosys's `memory_libmap` does it.

Yosys prices each way of building a memory and takes the cheapest. The prices are in its library files.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from amaranth import Elaboratable, Fragment, Shape
from amaranth.hdl import MemoryInstance

from aplysia.boards.families import Family
from aplysia.boards.families.ice40 import Ice40

_MUX_PRICE, _ROM_BIT_PRICE = 0.5, 1 / 16
_LUT_RAM_WIDTH, _LUT_RAM_DEPTH, _LUT_RAM_LUTS = 4, 16, 6
_REGISTER_PRICE = 2
"""For the output register that a LUT RAM lacks."""
_WORDS_IN_A_ROW = 8
"""The most that share one row of an iCE40's block RAM."""


class Memory(NamedTuple):
    """A memory with at most one write port."""

    width: int
    depth: int
    attrs: dict[str, Any]
    readers: int = 1
    clocked: bool = True
    """Whether every read takes a cycle."""
    written: bool = True


class Mapping(NamedTuple):
    """One way of building a memory: Yosys's price, and what it takes."""

    price: float
    luts: float
    block_rams: int = 0
    shape: tuple[int, int, int] = (0, 0, 0)
    """Of each block RAM: its width, its depth and the fewest bits that one memory's word can take of it."""


def memories(hardware: Elaboratable) -> list[Memory]:
    """Every memory in the hardware."""

    def within(fragment: Any) -> Iterator[Memory]:
        if isinstance(fragment, MemoryInstance):  # Amaranth has no public view of one
            data, readers = fragment._data, fragment._read_ports
            clocked = all(port._domain != "comb" for port in readers)
            width = Shape.cast(data.shape).width
            yield Memory(
                width, data.depth, fragment._attrs, len(readers), clocked, bool(fragment._write_ports)
            )
        for part, *_ in fragment.subfragments:
            yield from within(part)

    return list(within(Fragment.get(hardware, None)))


def mapping(memory: Memory, family: Family) -> Mapping:
    """The way that Yosys takes."""
    if family.has_single_port_ram and memory.attrs.get("single_port"):
        return Mapping(0, 0)
    grain = family.lut_ram_grain
    ways = {
        "logic": [_in_logic(memory)],
        "distributed": [_in_lut_ram(memory, grain)] if grain and memory.written else [],
        "block": list(_in_block_ram(memory, family)) if memory.clocked else [],
    }
    style = memory.attrs.get("ram_style")
    return min(
        ways[style] if style else [way for kind in ways.values() for way in kind], key=lambda way: way.price
    )


def padded(memory: Memory, constant: int) -> tuple[int, int]:
    """The least width and depth at which a plain `synth_ice40` keeps a memory's initial contents.

    Yosys 0.71 lets each unused bit of a block RAM spoil a neighbour in its row of 16. So no block may hold
    both bits that we read and bits that the memory lacks. Blocks that hold only padding are dropped.

    Yosys first removes any column that can never change. `constant` columns have one value in every row, so
    each may go, unless a spare row gives it the other value.
    """
    family, (width, depth) = Ice40(), memory[:2]
    if not mapping(memory, family).block_rams:
        return width, depth

    def is_safe(spare: int, rows: int) -> bool:
        going = constant * (rows == depth)
        cases = [(width - gone, True) for gone in range(going + 1) if memory.written]
        cases.append((width - going, False))  # a ROM, which is also what a RAM is if nothing writes to it
        return all(
            _fills(memory._replace(width=used + spare, depth=rows, written=written), spare, family)
            for used, written in cases
            if used
        )

    whole = -(-depth // _WORDS_IN_A_ROW) * _WORDS_IN_A_ROW
    full = max(1 << (depth - 1).bit_length(), whole)
    depths = {whole, min(whole + _WORDS_IN_A_ROW, full), full}
    blocks = {rows: mapping(memory._replace(depth=rows), family).block_rams for rows in depths}
    choices = sorted(itertools.product(range(16), depths), key=lambda choice: (blocks[choice[1]], choice))
    spare, rows = next(choice for choice in choices if is_safe(*choice))
    return width + spare, rows


def _fills(memory: Memory, spare: int, family: Family) -> bool:
    """Whether each block that the memory does not fill holds only its top `spare` columns."""
    ways = list(_in_block_ram(memory, family))
    cheapest = min(way.price for way in ways)
    for width, depth, grain in (way.shape for way in ways if way.price < cheapest + 1):  # Yosys rounds prices
        sharing = math.ceil(memory.depth / depth) if grain == 1 and memory.width % width else 1
        if memory.width * sharing % width > spare or (sharing > 1 and memory.depth % depth):
            return False
    return True


def _in_logic(memory: Memory) -> Mapping:
    bits = memory.width * memory.depth
    if not memory.written:
        return Mapping(bits * _ROM_BIT_PRICE * memory.readers, bits / 10 * memory.readers)
    # A cell for each flip-flop, a gate for each word's write, and two LUTs for each choice among four.
    choosing = memory.width * math.ceil(2 * (memory.depth - 1) / 3) * memory.readers
    return Mapping(bits, bits + memory.depth + choosing)


def _in_lut_ram(memory: Memory, grain: int) -> Mapping:
    ranks = math.ceil(memory.depth / _LUT_RAM_DEPTH)
    columns, muxes = ranks * memory.readers, _muxes(memory, ranks)
    price = (
        math.ceil(memory.width / grain) * grain * columns
        + muxes * _MUX_PRICE
        + memory.clocked * _REGISTER_PRICE
    )
    return Mapping(price, math.ceil(memory.width / _LUT_RAM_WIDTH) * columns * _LUT_RAM_LUTS + muxes)


def _in_block_ram(memory: Memory, family: Family) -> Iterator[Mapping]:
    for width, depth, byte in family.block_ram_shapes:
        # Slices of different ranks can share a block if each has its own write enable.
        grain = byte if memory.written else 1
        ranks = math.ceil(memory.depth / depth)
        blocks = math.ceil(math.ceil(memory.width / grain) * grain * ranks / width) * memory.readers
        muxes = _muxes(memory, ranks)
        yield Mapping(
            blocks * family.block_ram_price + muxes * _MUX_PRICE, muxes, blocks, (width, depth, grain)
        )


def _muxes(memory: Memory, ranks: int) -> int:
    return (ranks - 1) * memory.width * memory.readers + (ranks if ranks > 1 and memory.written else 0)
