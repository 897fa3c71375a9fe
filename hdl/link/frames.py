"""Frames to and from bytes: flags, escapes and the CRC."""

from typing import Any

from amaranth import Module, ResetInserter, Signal, Value
from amaranth.lib import crc, data, stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.link import CRC_BYTES, ESCAPE, FLAG, FLIP, SEQUENCE_BITS
from aplysia.hdl.link.uart import BYTES

HEADER = data.StructLayout({"sequence": SEQUENCE_BITS, "kind": 8 - SEQUENCE_BITS})


def _checksum(m: Module, clear: Value) -> crc.Processor:
    checksum: crc.Processor = crc.catalog.CRC32_ISO_HDLC(data_width=8).create()
    # A reset is free in a flip-flop, where the processor's own `start` costs a gate for each bit.
    m.submodules.checksum = ResetInserter(clear)(checksum)
    return checksum


class FrameReceiver(wiring.Component):
    """Finds the frames in the bytes on `i`, which must come at least four cycles apart.

    `began` pulses when `header` holds that of a new frame. The body and the CRC then come out on `o`. Each
    byte has an `address`, counted from `first`, for a buffer of `depth` bytes. `ended` pulses after the
    closing flag, if the CRC is good and the whole frame fitted. `address` is then just past the CRC.
    """

    def __init__(self, *, depth: int, first: int) -> None:
        self._depth, self._first = depth, first
        super().__init__(
            {
                "i": In(BYTES),
                "began": Out(1),
                "header": Out(HEADER),
                "o": Out(BYTES),
                "address": Out(range(depth + 1), init=first),
                "ended": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        byte = Signal(8)
        arrived = Signal()
        flag = Signal()
        escaped = Signal()
        m.d.sync += [arrived.eq(0), flag.eq(0)]
        with m.If(self.i.valid):
            m.d.sync += [
                byte.eq(self.i.payload ^ escaped * FLIP),
                arrived.eq(~self.i.payload.matches(FLAG, ESCAPE)),
                flag.eq(self.i.payload == FLAG),
                escaped.eq(self.i.payload == ESCAPE),
            ]

        checksum = _checksum(m, clear=flag)
        intact = Signal()
        m.d.comb += [checksum.data.eq(byte), checksum.valid.eq(arrived), self.o.payload.eq(byte)]
        m.d.sync += intact.eq(checksum.match_detected)

        in_body = Signal()
        overflowed = Signal()
        full = self.address[-1]
        m.d.sync += [
            self.began.eq(arrived & ~in_body),
            self.o.valid.eq(arrived & in_body & ~full),
            self.ended.eq(flag & intact & ~overflowed),
        ]
        with m.If(flag):
            m.d.sync += [in_body.eq(0), overflowed.eq(0)]
        with m.Elif(arrived):
            m.d.sync += [in_body.eq(1), overflowed.eq(in_body & full)]
        with m.If(arrived & ~in_body):
            m.d.sync += self.header.eq(byte)
        with m.If(self.began):
            m.d.sync += self.address.eq(self._first)
        with m.Elif(self.o.valid):
            m.d.sync += self.address.eq(self.address + 1)
        return m


class FrameSender(wiring.Component):
    """Sends a frame for each `header` and `length` on `i`, which is ready only between frames.

    The body is the first `length` bytes of a buffer that gives `data` up to two cycles after `address`.
    """

    def __init__(self, *, depth: int) -> None:
        super().__init__(
            {
                "i": In(stream.Signature(data.StructLayout({"header": HEADER, "length": range(depth + 1)}))),
                "address": Out(range(depth + 1)),
                "data": In(8),
                "o": Out(stream.Signature(8)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        byte = Signal(8)
        length = Signal.like(self.address)
        special = Signal()
        more = Signal()
        trailer = Signal(range(CRC_BYTES + 1))
        checksum = _checksum(m, clear=self.i.ready)
        m.d.comb += checksum.data.eq(byte)
        m.d.sync += [checksum.valid.eq(0), more.eq(self.address != length)]

        def send(value: Value | int, then: str) -> None:
            m.d.comb += [self.o.payload.eq(value), self.o.valid.eq(1)]
            with m.If(self.o.ready):
                m.next = then

        with m.FSM():
            with m.State("IDLE"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += [byte.eq(self.i.payload.header), length.eq(self.i.payload.length)]
                m.d.sync += [self.address.eq(0), trailer.eq(0)]
                with m.If(self.i.valid):
                    m.next = "OPEN"
            with m.State("OPEN"):
                send(FLAG, then="CHECK")
            with m.State("CHECK"):
                m.d.sync += [special.eq(byte.matches(FLAG, ESCAPE)), checksum.valid.eq(trailer == 0)]
                m.next = "ESCAPE"
            with m.State("ESCAPE"):
                with m.If(special):
                    send(ESCAPE, then="BYTE")
                with m.Else():
                    m.next = "BYTE"
            with m.State("BYTE"):
                send(byte ^ special * FLIP, then="NEXT")
            with m.State("NEXT"):
                m.next = "CHECK"
                with m.If(more):
                    m.d.sync += [byte.eq(self.data), self.address.eq(self.address + 1)]
                with m.Else():
                    m.d.sync += [byte.eq(checksum.crc.word_select(trailer[:-1], 8)), trailer.eq(trailer + 1)]
                    with m.If(trailer[-1]):
                        m.next = "CLOSE"
            with m.State("CLOSE"):
                send(FLAG, then="IDLE")
        return m
