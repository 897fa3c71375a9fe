"""A UART with eight data bits, no parity and one stop bit."""

import itertools
from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import cdc, stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.link import BITS_PER_BYTE

MIN_CYCLES_PER_BIT = 8
RATE_TOLERANCE = 0.002

BYTES = stream.Signature(8, always_ready=True)
"""A stream of bytes from a wire. It has no backpressure, since the wire cannot wait."""


def _bit_ticks(m: Module, cycles_per_bit: float, running: Value | int, start: float = 0) -> Signal:
    """One pulse a bit while `running`, counted from `start` of the way through a bit.

    A phase accumulator, unlike a divider, keeps the rate when the clock is no multiple of it.
    """
    assert cycles_per_bit >= MIN_CYCLES_PER_BIT
    for width in itertools.count(3):
        step = round(2**width / cycles_per_bit)
        if abs(step * cycles_per_bit / 2**width - 1) <= RATE_TOLERANCE:
            break
    phase = Signal(width, reset_less=True)
    tick = Signal(reset_less=True)
    with m.If(running):
        m.d.sync += Cat(phase, tick).eq(phase + step)
    with m.Else():
        m.d.sync += Cat(phase, tick).eq(round(start * 2**width))
    return tick


class Receiver(wiring.Component):
    """Receives bytes from the asynchronous pin `rx`, sampling each bit in its middle.

    It looks for the next start bit from the middle of the stop bit, so bytes that come without a gap may be
    3% fast or slow. It drops a byte whose stop bit is low, and ignores a start bit that is shorter than half
    a bit.
    """

    rx: In(1, init=1)
    o: Out(BYTES)

    def __init__(self, *, cycles_per_bit: float) -> None:
        self._cycles_per_bit = cycles_per_bit
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        line = Signal(init=1)
        was_high = Signal(init=1)
        running = Signal()
        bit = Signal(range(BITS_PER_BYTE))
        m.submodules.synchronizer = cdc.FFSynchronizer(self.rx, line, init=1)
        # Seeing the edge and registering the tick take two cycles of the first half bit.
        tick = _bit_ticks(m, self._cycles_per_bit, running, start=0.5 + 2 / self._cycles_per_bit)

        m.d.sync += [was_high.eq(line), self.o.valid.eq(0)]
        with m.If(~running):
            m.d.sync += [running.eq(was_high & ~line), bit.eq(0)]
        with m.Elif(tick & (bit == BITS_PER_BYTE - 1)):
            m.d.sync += [running.eq(0), self.o.valid.eq(line)]
        with m.Elif(tick):
            m.d.sync += [bit.eq(bit + 1), self.o.payload.eq(Cat(self.o.payload[1:], line))]
            with m.If((bit == 0) & line):
                m.d.sync += running.eq(0)
        return m


class Transmitter(wiring.Component):
    """Sends bytes on the pin `tx`. It takes the next byte during a stop bit, so bytes leave without gaps."""

    i: In(stream.Signature(8))
    tx: Out(1, init=1)

    def __init__(self, *, cycles_per_bit: float) -> None:
        self._cycles_per_bit = cycles_per_bit
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        tick = _bit_ticks(m, self._cycles_per_bit, running=1)
        bits = Signal(BITS_PER_BYTE - 1)
        sent = Signal(range(BITS_PER_BYTE))
        running = Signal()

        m.d.comb += self.i.ready.eq(~running)
        with m.If(~running):
            m.d.sync += [running.eq(self.i.valid), bits.eq(Cat(0, self.i.payload)), sent.eq(0)]
        with m.Elif(tick):
            m.d.sync += [Cat(self.tx, bits).eq(Cat(bits, 1)), sent.eq(sent + 1)]
            m.d.sync += running.eq(sent != BITS_PER_BYTE - 1)
        return m
