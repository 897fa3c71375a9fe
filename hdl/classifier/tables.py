"""Tables that are fixed when the core is built."""

from typing import Any

from amaranth import Const, Module, Shape, Value
from amaranth.lib.memory import Memory
from numpy.typing import NDArray


def look_up(m: Module, name: str, values: NDArray[Any], address: Value, *, at_once: bool = False) -> Any:
    """An entry, a cycle later or `at_once`. A table whose entries are all alike takes no logic."""
    entries = [int(value) for value in values]
    if min(entries) == max(entries):
        return Const(entries[0])
    shape = Shape.cast(range(min(entries), max(entries) + 1))
    m.submodules[name] = memory = Memory(shape=shape, depth=len(entries), init=entries)
    port = memory.read_port(domain="comb" if at_once else "sync")
    m.d.comb += port.addr.eq(address)
    return port.data
