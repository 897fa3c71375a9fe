"""Turns the bursts in a frame into requests to a processor."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS
from aplysia.golden.link import BURST_BYTES, MAX_BURST, WORD_BYTES
from aplysia.hdl.bus import REQUEST
from aplysia.hdl.link.uart import BYTES

BURST = data.StructLayout(
    {"address": ADDRESS_BITS, "remaining": range(MAX_BURST), "write": 1, "consecutive": 1, "spare": 6}
)


class BurstPlayer(wiring.Component):
    """Carries out the bursts that lie from `first` up to `end` in a buffer, one request at a time.

    A transfer on `i` starts the work. Its payload must not change until `i` is ready again, which says that
    all is done. The buffer has `depth` bytes, and must give `data` two cycles after `address`. The words that
    are read come out on `o`, a byte at a time, and `stored` counts those bytes.

    The player first goes through the bursts without making any request, and what it gives on `o` meanwhile
    means nothing. If a burst is unfinished, or the words would take more than `depth` bytes, it stops there
    with `refused` set. So either all the bursts run or none does.

    Only the state machine waits on the processor's handshakes, and only registers drive the processor's
    inputs. The link therefore adds nothing to a processor's slowest path.
    """

    def __init__(self, *, depth: int) -> None:
        span = data.StructLayout({"first": range(depth), "end": range(depth)})
        super().__init__(
            {
                "i": In(stream.Signature(span)),
                "address": Out(range(depth)),
                "data": In(8),
                "requests": Out(stream.Signature(REQUEST)),
                "words": In(stream.Signature(WORD_BITS)),
                "o": Out(BYTES),
                "stored": Out(range(depth + 1)),
                "refused": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        burst = Signal(BURST, reset_less=True)
        word = Signal(WORD_BITS, reset_less=True)
        rehearsing = self.refused
        rewind = Signal()
        more = Signal()
        in_head = Signal()
        bytes_left = Signal(range(BURST_BYTES))
        last = Signal()
        take_head = Signal()
        take_data = Signal()
        step = Signal()
        m.d.comb += [
            self.requests.payload.write.eq(burst.write),
            self.requests.payload.address.eq(burst.address),
            self.requests.payload.data.eq(word),
            self.o.payload.eq(word[:8]),
        ]

        m.d.sync += [take_head.eq(0), take_data.eq(0), step.eq(0), rewind.eq(0)]
        m.d.sync += [more.eq(self.address != self.i.payload.end), last.eq(burst.remaining == 0)]
        with m.If(take_head):
            m.d.sync += burst.eq(Cat(burst.as_value()[8:], self.data))
        with m.Elif(step):
            m.d.sync += burst.remaining.eq(burst.remaining - 1)
            m.d.sync += burst.address[:8].eq(burst.address[:8] + burst.consecutive)
        with m.If(self.words.ready):
            m.d.sync += word.eq(self.words.payload)
        with m.Elif(take_data | self.o.valid):
            m.d.sync += word.eq(Cat(word[8:], self.data))
        with m.If(rewind):
            m.d.sync += self.address.eq(self.i.payload.first)
        with m.Elif(take_head | take_data):
            m.d.sync += self.address.eq(self.address + 1)
        with m.If(rewind):
            m.d.sync += self.stored.eq(0)
        with m.Elif(self.o.valid):
            m.d.sync += self.stored.eq(self.stored + 1)

        with m.FSM():
            with m.State("IDLE"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(self.i.valid):
                    m.d.sync += [rehearsing.eq(1), rewind.eq(1)]
                    m.next = "BURST"
            with m.State("BURST"):
                m.d.sync += [in_head.eq(1), bytes_left.eq(BURST_BYTES - 1)]
                m.next = "FETCH"
            with m.State("FETCH"):
                m.next = "CHECK"
            with m.State("CHECK"):
                with m.If(more):
                    m.d.sync += [take_head.eq(in_head), take_data.eq(~in_head)]
                    m.next = "TAKE"
                with m.Elif(rehearsing & (bytes_left == BURST_BYTES - 1)):  # between two bursts
                    m.d.sync += [rehearsing.eq(0), rewind.eq(1)]
                    m.next = "BURST"
                with m.Else():
                    m.next = "IDLE"
            with m.State("TAKE"):
                m.d.sync += bytes_left.eq(bytes_left - 1)
                with m.If(bytes_left != 0):
                    m.next = "FETCH"
                with m.Elif(in_head):
                    m.next = "REQUEST"
                with m.Else():
                    m.d.sync += self.requests.valid.eq(~rehearsing)
                    m.next = "OFFER"
            with m.State("REQUEST"):
                m.d.sync += [in_head.eq(0), bytes_left.eq(WORD_BYTES - 1)]
                with m.If(burst.write):
                    m.next = "FETCH"
                with m.Elif(self.stored[-1]):
                    m.next = "IDLE"
                with m.Else():
                    m.d.sync += self.requests.valid.eq(~rehearsing)
                    m.next = "OFFER"
            with m.State("OFFER"):
                with m.If(~self.requests.valid):
                    m.d.sync += self.words.ready.eq(~burst.write & ~rehearsing)
                    m.next = "AWAIT"
            with m.State("AWAIT"):
                with m.If(burst.write):
                    m.next = "NEXT"
                with m.Elif(~self.words.ready):
                    m.d.sync += self.o.valid.eq(1)
                    m.next = "STORE"
            with m.State("STORE"):
                m.d.sync += bytes_left.eq(bytes_left - 1)
                with m.If(bytes_left == 0):
                    m.d.sync += self.o.valid.eq(0)
                    m.next = "NEXT"
            with m.State("NEXT"):
                with m.If(last):
                    m.next = "BURST"
                with m.Else():
                    m.d.sync += step.eq(1)
                    m.next = "REQUEST"

        with m.If(self.requests.valid & self.requests.ready):
            m.d.sync += self.requests.valid.eq(0)
        with m.If(self.words.valid & self.words.ready):
            m.d.sync += self.words.ready.eq(0)
        return m
