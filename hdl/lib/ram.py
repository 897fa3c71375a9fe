"""Block RAM for a fast clock."""

from collections.abc import Iterable

from amaranth import Module, ShapeLike
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from aplysia.hdl.lib.pipeline import delayed


class Ram(wiring.Component):
    """A RAM with a read port and a write port, whose output is registered at once.

    `read_data` is the word that was at `read_address` two cycles ago. A read in the same cycle as
    a write to that address gives an undefined word. Reset leaves the contents alone.

    The output register is a plain one, so that an ECP5 build can move it into the block RAM.
    """

    LATENCY = 2

    def __init__(self, shape: ShapeLike, depth: int, init: Iterable[int] = ()) -> None:
        self._shape, self._depth, self._init = shape, depth, init
        super().__init__(
            {
                "read_address": In(range(depth)),
                "read_data": Out(shape),
                "write_address": In(range(depth)),
                "write_data": In(shape),
                "write": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        attrs = {"no_rw_check": 1, "ram_style": "block"}
        m.submodules.words = memory = Memory(
            shape=self._shape, depth=self._depth, init=self._init, attrs=attrs
        )
        reader, writer = memory.read_port(), memory.write_port()
        m.d.comb += [
            reader.addr.eq(self.read_address),
            self.read_data.eq(delayed(m, reader.data, name="read_register")),
            writer.addr.eq(self.write_address),
            writer.data.eq(self.write_data),
            writer.en.eq(self.write),
        ]
        return m
