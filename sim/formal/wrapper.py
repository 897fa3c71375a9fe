"""A wrapper around a component, in which its properties are stated. The component is left as it is."""

from typing import Any

from amaranth import Cat, ClockDomain, Fragment, Module, Mux, Signal, Value
from amaranth.back import rtlil
from amaranth.hdl import Assert, Assume, Const, Cover
from amaranth.lib import wiring

from aplysia.hdl.lib.pipeline import delayed

TOP = "wrapper"
UNNAMED = "$signal"
"""What Amaranth calls signals that are made several to a line; on some Pythons, all but the last."""


class Wrapper:
    """Any input of `component`, and `reset`, may take any value in any cycle, unless assumed not to.

    `wrapper["bank0.lane1.held"]` is a signal inside it, which the lemmas of an induction need.
    """

    def __init__(self, component: wiring.Component) -> None:
        self.m = Module()
        self.m.domains.sync = self._domain = ClockDomain("sync")
        self.reset: Any = self._domain.rst
        self.m.submodules.component = self._fragment = Fragment.get(component, None)
        members = component.signature.flatten(component)
        ports = (Value.cast(port) for _, member, port in members if member.flow == wiring.In)
        self._inputs = [port for port in ports if isinstance(port, Signal) and len(port)]

    def _part(self, path: list[str]) -> Any:
        part = self._fragment
        for name in path:
            part = part.find_subfragment(name)
        return part

    def __getitem__(self, path: str) -> Any:
        [signal] = self.namesakes(path)
        return signal

    def namesakes(self, path: str) -> list[Any]:
        """The signals that a part drives under one name, narrowest first."""
        *parts, name = path.split(".")
        driven = (statements._lhs_signals() for statements in self._part(parts).statements.values())
        return sorted((signal for signals in driven for signal in signals if signal.name == name), key=len)

    def read_data(self, path: str) -> Any:
        """What a RAM's first read port gives."""
        return self._part(path.split("."))._read_ports[0]._data

    def words(self, path: str) -> list[Value]:
        """Every word of a RAM, each through a read port of its own."""
        ram = self._part(path.split("."))
        words: list[Value] = []
        for address in range(ram._data.depth):
            words.append(Signal(len(Value.cast(ram._data[0])), name=f"word_{address}"))
            at = Const(address, range(ram._data.depth))
            ram.read_port(domain="comb", addr=at, data=words[-1], en=Const(1), transparent_for=())
        return words

    def past(self, value: Any, cycles: int = 1) -> Any:
        """`value` as it was that many cycles ago, or 0 before power-up."""
        return delayed(self.m, value, cycles, name="past")

    def check(self, claim: Any, when: Any = 1) -> None:
        """To be proved of every cycle in which `when` holds."""
        self.m.d.comb += Assert(Mux(when, claim, 1), src_loc_at=1)

    def assume(self, promise: Any, when: Any = 1) -> None:
        """What the component's surroundings promise."""
        self.m.d.comb += Assume(Mux(when, promise, 1), src_loc_at=1)

    def cover(self, *events: Any) -> None:
        """Each must be reachable from power-up under the assumptions, or the proof says nothing."""
        self.m.d.comb += [Cover(event, src_loc_at=1) for event in events]

    def check_stream(self, stream: Any) -> None:
        """Until a reset, what the stream offers stays as it is until it is taken."""
        payload = Value.cast(stream.payload)
        stalled = self.past(stream.valid & ~stream.ready & ~self.reset)
        self.check(stream.valid & (payload == self.past(payload)), when=stalled)
        self.cover(stalled & stream.ready)

    def rtlil(self) -> str:
        """The netlist with its properties."""
        ports = [self._domain.clk, self.reset, *self._inputs]
        return str(rtlil.convert(self.m, TOP, ports=ports))


def taken(stream: Any) -> Any:
    """Whether a transfer happens in this cycle."""
    return stream.valid & stream.ready


def how_many(*flags: Any) -> Any:
    """How many of these bits are set."""
    return sum(Cat(flags))


def within(value: Value, limit: int) -> Any:
    """Whether a signed value is from `-limit` to `limit`."""
    return (value.as_signed() >= -limit) & (value.as_signed() <= limit)
