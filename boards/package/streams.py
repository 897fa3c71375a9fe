"""A design's two streams as AXI4-Stream ports, or behind the memory bus of a soft CPU."""

from typing import Any, NamedTuple

import numpy as np
from amaranth import Cat, Module, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from numpy.typing import NDArray

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS, Requests
from aplysia.hdl.bus import REQUEST, Processor
from aplysia.hdl.buses import Bridge
from aplysia.hdl.buses.axi_lite import AxiLite
from aplysia.hdl.buses.wishbone import Wishbone

BRIDGES = {"axi-lite": AxiLite, "wishbone": Wishbone}
BEAT = data.StructLayout({"data": WORD_BITS, "address": ADDRESS_BITS, "write": 1, "reserved": 7})
"""A request on `s_axis_tdata`. Each field starts on a byte, so that it reads in hexadecimal."""

Beats = NDArray[np.uint8]
"""A row of bytes for each transfer, in AXI's order: the lowest first."""


class Vectors(NamedTuple):
    """What a testbench sends and expects, and the most cycles that the model takes over one transfer."""

    inputs: Beats
    outputs: Beats
    longest_wait: int

    @property
    def patience(self) -> int:
        """The cycles after which the testbench gives up on a transfer."""
        return 4 * self.longest_wait + 100


def request_beats(requests: Requests) -> Beats:
    """Requests as they go on `s_axis_tdata`."""
    words = np.zeros(len(requests), "<u8")
    for name in REQUEST.members:
        words |= requests[name].astype(np.uint64) << BEAT[name].offset
    return words.view(np.uint8).reshape(-1, BEAT.size // 8)


def word_beats(words: NDArray[np.uint32]) -> Beats:
    """Words as they come on `m_axis_tdata`."""
    return words.astype("<u4").view(np.uint8).reshape(-1, WORD_BITS // 8)


def bit_beats(bits: NDArray[np.uint8]) -> Beats:
    """Rows of senses or outputs as a bare network takes or gives them."""
    padding = _whole_bytes(bits.shape[1]) - bits.shape[1]
    return np.packbits(np.pad(bits, ((0, 0), (0, padding))), axis=1, bitorder="little")


def framed_beats(
    words: NDArray[np.uint32], size: int, last: NDArray[Any], user: NDArray[Any] | None = None
) -> Beats:
    """Transfers of `size` bytes of `tdata`, then a byte for `tlast`, and then rows of the bits of `tuser`."""
    parts = [word_beats(words)[:, :size], bit_beats(last[:, np.newaxis])]
    return np.hstack(parts if user is None else [*parts, bit_beats(user)])


class Streams(wiring.Component):
    """A design's `hardware`, or its `bare` form, under AXI's names and widths. It adds no logic.

    A bare form that has packets names the fields of its payloads `data`, `last` and `user`.
    """

    def __init__(self, inner: wiring.Component) -> None:
        self._inner, self._wires, ports = inner, {}, {}
        for side, stream, flow in ("s_axis", inner.i, In), ("m_axis", inner.o, Out):
            fields = getattr(stream.payload.shape(), "members", {})
            framing = {name: Value.cast(stream.payload[name]) for name in ("last", "user") if name in fields}
            payload = Value.cast(stream.payload.data if framing else stream.payload)
            for name, wire in (
                {"valid": stream.valid, "ready": stream.ready, "data": payload} | framing
            ).items():
                way, bits = flow.flip() if name == "ready" else flow, len(wire)
                self._wires[f"{side}_t{name}"] = wire
                ports[f"{side}_t{name}"] = way(_whole_bytes(bits) if name == "data" else bits)
        if isinstance(inner, Processor):
            self._wires["s_axis_tdata"] = Cat(
                inner.i.payload[name] for name in BEAT.members if name != "reserved"
            )
        super().__init__(ports)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.processor = self._inner
        for name, wire in self._wires.items():
            port = getattr(self, name)
            m.d.comb += wire.eq(port) if self.signature.members[name].flow == In else port.eq(wire)
        return m


class Bridged(wiring.Component):
    """A processor and a bridge, with only the bus's ports showing."""

    def __init__(self, processor: Processor, bridge: Bridge) -> None:
        self._processor, self._bridge = processor, bridge
        super().__init__({name: port for name, port in bridge.signature.members.items() if port.is_port})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.processor = processor = self._processor
        m.submodules.bridge = bridge = self._bridge
        wiring.connect(m, bridge.requests, processor.i)
        wiring.connect(m, processor.o, bridge.words)
        for name, port in self.signature.members.items():
            outer, inner = getattr(self, name), getattr(bridge, name)
            m.d.comb += inner.eq(outer) if port.flow == wiring.In else outer.eq(inner)
        return m


def _whole_bytes(bits: int) -> int:
    return 8 * max(1, -(-bits // 8))
