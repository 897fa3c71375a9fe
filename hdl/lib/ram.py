"""Block RAM for a fast clock."""

from collections.abc import Iterable
from typing import Any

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

    def __init__(
        self, shape: ShapeLike, depth: int, init: Iterable[int] = (), read_only: bool = False
    ) -> None:
        self._shape, self._depth, self._init, self._read_only = shape, depth, init, read_only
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
        reader = memory.read_port()
        m.d.comb += [
            reader.addr.eq(self.read_address),
            self.read_data.eq(delayed(m, reader.data, name="read_register")),
            *([] if self._read_only else _write_port(self, memory)),
        ]
        return m


class QuickRam(wiring.Component):
    """A RAM that answers in one cycle.

    `read_data` is the word that was at `read_address` in the last cycle with `read` set. A read in the same
    cycle as a write to that address gives an undefined word. Reset leaves the contents alone. Synthesis may
    make a shallow one out of logic.

    A `single_port` one must be given the same address on both ports, and must never read and write at once.
    It may then become an iCE40's large single-port RAM, the SPRAM, which has no initial contents.
    """

    _SHALLOW = 64

    def __init__(
        self,
        shape: ShapeLike,
        depth: int,
        init: Iterable[int] = (),
        single_port: bool = False,
        read_only: bool = False,
    ) -> None:
        self._shape, self._depth, self._init, self._single_port = shape, depth, init, single_port
        self._read_only = read_only
        super().__init__(
            {
                "read_address": In(range(depth)),
                "read": In(1, init=1),
                "read_data": Out(shape),
                "write_address": In(range(depth)),
                "write_data": In(shape),
                "write": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        attrs: dict[str, int | str] = {"no_rw_check": 1}
        attrs |= {"ram_style": "block"} if self._depth > self._SHALLOW else {}
        attrs |= {"single_port": 1} if self._single_port else {}
        m.submodules.words = memory = Memory(
            shape=self._shape, depth=self._depth, init=self._init, attrs=attrs
        )
        reader = memory.read_port()
        m.d.comb += [
            reader.addr.eq(self.read_address),
            reader.en.eq(self.read),
            self.read_data.eq(reader.data),
            *([] if self._read_only else _write_port(self, memory)),
        ]
        return m


def _write_port(ram: Ram | QuickRam, memory: Memory) -> list[Any]:
    port = memory.write_port()
    return [port.addr.eq(ram.write_address), port.data.eq(ram.write_data), port.en.eq(ram.write)]


def written(ram: Ram | QuickRam, address: Any, word: Any, enable: Any) -> list[Any]:
    """The statements that drive a RAM's write port."""
    return [ram.write_address.eq(address), ram.write_data.eq(word), ram.write.eq(enable)]
