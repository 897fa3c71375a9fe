"""All of a bitstream but its PLL and pins: a processor, the host link, the LEDs and the reset."""

from typing import Any

from amaranth import Module, Mux, ResetInserter, Signal, signed
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out

from aplysia.hdl.bus import Processor
from aplysia.hdl.link.link import Link

LEDS = 8


class BoardCore(wiring.Component):
    """Joins `processor` to the serial `link`. The LEDs show the low bits of the last word that was read.

    Until a host takes over, the link sends the processor a fixed list of requests once every
    `cycles_per_beat` cycles, so that a board does something on its own.
    """

    rx: In(1, init=1)
    tx: Out(1, init=1)
    leds: Out(LEDS)

    def __init__(self, processor: Processor, link: Link, *, cycles_per_beat: int) -> None:
        self._processor, self._link, self._cycles_per_beat = processor, link, cycles_per_beat
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        processor, link = self._processor, self._link
        m.submodules.link = link
        m.submodules.processor = ResetInserter(link.restart)(processor)
        wiring.connect(m, link.requests, processor.i)
        wiring.connect(m, processor.o, link.words)
        m.d.comb += [link.rx.eq(self.rx), self.tx.eq(link.tx)]

        # Counting down through zero makes the sign bit the beat, with no wide comparison. A reset as
        # well as the reload would give the bits different controls, which breaks an iCE40's carry chain.
        timer = Signal(signed(self._cycles_per_beat.bit_length() + 1), reset_less=True)
        m.d.comb += link.beat.eq(timer[-1])
        m.d.sync += timer.eq(timer - 1)
        with m.If(link.beat):
            m.d.sync += timer.eq(self._cycles_per_beat - 2)

        with m.If(processor.o.valid & processor.o.ready):
            m.d.sync += self.leds.eq(processor.o.payload)
        return m


class PowerOnReset(wiring.Component):
    """Holds `reset` from power-up until the PLL's `locked` has been high for `cycles` cycles in a row."""

    locked: In(1)
    reset: Out(1, init=1)

    def __init__(self, *, cycles: int) -> None:
        self._cycles = cycles
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        locked = Signal()
        waited = Signal(self._cycles.bit_length() + 1, reset_less=True)
        reset = Signal(init=1, reset_less=True)
        m.submodules.synchronizer = cdc.FFSynchronizer(self.locked, locked)
        m.d.sync += [waited.eq(Mux(locked, waited + reset, 0)), reset.eq(~waited[-1])]
        m.d.comb += self.reset.eq(reset)
        return m
