"""Hardware with named inputs and probes, laid out so that one cycle is one NumPy record."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from amaranth import Cat, ClockDomain, Elaboratable, Module, Mux, Shape, Signal, Value, ValueLike

from aplysia.hdl.bus import Processor

_LANES_PER_PORT = 64
"""Amaranth and Verilator both limit the width of a value, so a long row of lanes takes several ports."""


@dataclass(frozen=True)
class Rig:
    """What a testbench sets and what it looks at. `rst`, the synchronous reset, is always an input."""

    hardware: Elaboratable
    inputs: Mapping[str, ValueLike]
    probes: Mapping[str, Any]
    """A value of up to 64 bits, or a list of them with one for each lane."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The Verilog of any `Instance` in the hardware, by file name."""

    @classmethod
    def of_processor(cls, processor: Processor, sources: Mapping[str, str] | None = None) -> "Rig":
        """The register bus of a processor, under the names in `golden.host.PORTS`, and all its probes."""
        i, o = processor.i, processor.o
        inputs = {"i_valid": i.valid, "o_ready": o.ready}
        inputs |= {f"i_{name}": i.payload[name] for name in ("write", "address", "data")}
        ports = {"i_ready": i.ready, "o_valid": o.valid, "o_data": Mux(o.valid, o.payload, 0)}
        return cls(processor, inputs, {**ports, **processor.probes()}, sources or {})


class Field(NamedTuple):
    """One input or probe in a cycle's record."""

    name: str
    type: str
    lanes: int | None
    bits: int


def record_type(fields: Sequence[Field]) -> np.dtype[Any]:
    """The fields one after another, padded to whole 32-bit words."""
    packed = np.dtype([(f.name, f.type, () if f.lanes is None else (f.lanes,)) for f in fields])
    formats = [packed[f.name] for f in fields]
    return np.dtype(
        {"names": [f.name for f in fields], "formats": formats, "itemsize": -(-packed.itemsize // 4) * 4}
    )


def _field(name: str, value: Any) -> Field:
    lanes = len(value) if isinstance(value, list | tuple) else None
    shape = Value.cast(value if lanes is None else value[0]).shape()
    size = next(size for size in (1, 2, 4, 8) if shape.width <= 8 * size)
    return Field(name, f"<{'i' if shape.signed else 'u'}{size}", lanes, shape.width)


class Wrapper(Elaboratable):
    """A rig behind plain ports, `inputs` and `probes`, each as wide as its part of a record."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self.domain = ClockDomain("sync")
        self._inputs = {"rst": self.domain.rst, **rig.inputs}
        self.input_fields = [_field(name, value) for name, value in self._inputs.items()]
        self.probe_fields = [_field(name, value) for name, value in rig.probes.items()]
        self._driven = {f"in_{name}": value for name, value in _ports(self.input_fields, self._inputs)}
        self._watched = {f"probe_{name}": value for name, value in _ports(self.probe_fields, rig.probes)}
        self.inputs = {
            name: Signal(len(lanes) * bits, name=name) for name, (lanes, bits) in self._driven.items()
        }
        self.probes = {
            name: Signal(len(lanes) * bits, name=name) for name, (lanes, bits) in self._watched.items()
        }

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.domains.sync = self.domain
        m.submodules.hardware = self._rig.hardware
        for name, (lanes, bits) in self._driven.items():
            m.d.comb += [lane.eq(self.inputs[name].word_select(n, bits)) for n, lane in enumerate(lanes)]
        for name, (lanes, bits) in self._watched.items():
            m.d.comb += self.probes[name].eq(Cat(_extended(lane, bits) for lane in lanes))
        return m


def _ports(
    fields: Sequence[Field], values: Mapping[str, Any]
) -> Iterator[tuple[str, tuple[list[Value], int]]]:
    for name, kind, count, _ in fields:
        bits = 8 * np.dtype(kind).itemsize
        lanes = [Value.cast(lane) for lane in ([values[name]] if count is None else values[name])]
        for first in range(0, len(lanes), _LANES_PER_PORT):
            yield f"{name}_{first}" if first else name, (lanes[first : first + _LANES_PER_PORT], bits)


def _extended(value: Value, bits: int) -> Value:
    shape: Shape = value.shape()
    return Cat(value, (value[-1] if shape.signed else Value.cast(0)).replicate(bits - shape.width))
