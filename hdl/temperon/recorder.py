"""Holds the record of one step while the host reads it, so that the next step need not wait."""

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import WORD_BITS


class Recorder(wiring.Component):
    """Takes a record of `words` bus words in one transfer on `i`, and gives them one by one on `o`.

    The lowest word is offered first, in the next cycle. The recorder is ready again in the cycle after the
    last word is taken, or after `drop`, which throws the rest away.
    """

    def __init__(self, words: int) -> None:
        self._words = words
        super().__init__(
            {
                "i": In(stream.Signature(words * WORD_BITS)),
                "o": Out(stream.Signature(WORD_BITS)),
                "drop": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        record = Signal.like(self.i.payload, name="record", reset_less=True)
        left = Signal(range(self._words), reset_less=True)
        m.d.comb += [self.i.ready.eq(~self.o.valid), self.o.payload.eq(record)]
        # Loading in every empty cycle keeps `i.valid`, which comes late, away from hundreds of registers.
        with m.If(~self.o.valid):
            m.d.sync += [record.eq(self.i.payload), left.eq(self._words - 1), self.o.valid.eq(self.i.valid)]
        with m.Else():
            with m.If(self.o.ready):
                m.d.sync += [record.eq(record[WORD_BITS:]), left.eq(left - 1)]
            with m.If(self.drop | self.o.ready & (left == 0)):
                m.d.sync += self.o.valid.eq(0)
        return m
