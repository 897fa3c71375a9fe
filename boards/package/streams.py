"""A design's two streams as AXI4-Stream ports."""

from typing import NamedTuple

import numpy as np
from amaranth import Module
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from numpy.typing import NDArray

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS, Requests
from aplysia.hdl.bus import REQUEST, Processor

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


class Streams(wiring.Component):
    """A design's `hardware`, or its `bare` form, under AXI's names and widths. It adds no logic."""

    def __init__(self, inner: wiring.Component) -> None:
        self._inner, bare = inner, not isinstance(inner, Processor)
        super().__init__(
            {
                "s_axis_tvalid": In(1),
                "s_axis_tready": Out(1),
                "s_axis_tdata": In(_whole_bytes(len(self._inner.i.payload)) if bare else BEAT),
                "m_axis_tvalid": Out(1),
                "m_axis_tready": In(1),
                "m_axis_tdata": Out(_whole_bytes(len(self._inner.o.payload))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.processor = self._inner
        i, o = self._inner.i, self._inner.o
        m.d.comb += [i.valid.eq(self.s_axis_tvalid), self.s_axis_tready.eq(i.ready)]
        m.d.comb += [self.m_axis_tvalid.eq(o.valid), o.ready.eq(self.m_axis_tready)]
        m.d.comb += self.m_axis_tdata.eq(o.payload)
        if isinstance(self._inner, Processor):
            m.d.comb += [i.payload[name].eq(self.s_axis_tdata[name]) for name in REQUEST.members]
        else:
            m.d.comb += i.payload.eq(self.s_axis_tdata)
        return m


def _whole_bytes(bits: int) -> int:
    return 8 * max(1, -(-bits // 8))
