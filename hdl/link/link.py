"""The whole link, and its rules for which frame runs and what is answered.

rx -> Receiver -> FrameReceiver -> request buffer -> BurstPlayer <-> processor
                                                         |
tx <- Transmitter <- FrameSender <-  reply buffer  <-----+
"""

from typing import Any

from amaranth import Cat, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import memory, stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.link import CRC_BYTES, SEQUENCE_BITS, Reply, Request
from aplysia.hdl.bus import REQUEST
from aplysia.hdl.link.bursts import BurstPlayer
from aplysia.hdl.link.frames import FrameReceiver, FrameSender
from aplysia.hdl.link.uart import Receiver, Transmitter

ROUTINE_BYTES = 32
"""Room at the start of the request buffer for a `Link`'s `routine`, where no frame can overwrite it."""


def request_bytes(depth: int) -> int:
    """The longest body that a link with buffers of `depth` bytes takes."""
    return depth - ROUTINE_BYTES - CRC_BYTES


class Link(wiring.Component):
    """Carries the register bus over a UART. Its two buffers have `depth` bytes, which must be a power of two.

    After a reset no host has *claimed* the link. It then runs no frame, and each pulse of `beat` plays the
    bursts in `routine`. The host can send three kinds of frame.

    - `IDENTIFY` is answered with `identity`, and changes nothing.
    - `RESET` claims the link, sets its sequence number and abandons any work. It also pulses `restart`, which
      must reset the processor.
    - `RUN` is carried out only if it has the next sequence number, and is answered when it is done. If it
      cannot run whole, none of it runs and the answer is `REFUSED`. A `RUN` with any other number is answered
      at once with the state of the last one, and with that one's words if it is done.
    """

    rx: In(1, init=1)
    tx: Out(1, init=1)
    requests: Out(stream.Signature(REQUEST))
    words: In(stream.Signature(WORD_BITS))
    restart: Out(1)
    beat: In(1)

    def __init__(self, *, cycles_per_bit: float, depth: int, identity: bytes, routine: bytes = b"") -> None:
        assert depth.bit_count() == 1 and len(identity) <= depth and len(routine) <= ROUTINE_BYTES
        self._cycles_per_bit, self._depth = cycles_per_bit, depth
        self._identity, self._routine = identity, routine
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        depth = self._depth
        m.submodules.receiver = receiver = Receiver(cycles_per_bit=self._cycles_per_bit)
        m.submodules.incoming = incoming = FrameReceiver(depth=depth, first=ROUTINE_BYTES)
        player = BurstPlayer(depth=depth)
        m.submodules.player = ResetInserter(self.restart)(player)
        m.submodules.outgoing = outgoing = FrameSender(depth=depth)
        m.submodules.transmitter = transmitter = Transmitter(cycles_per_bit=self._cycles_per_bit)
        wiring.connect(m, receiver.o, incoming.i)
        wiring.connect(m, player.requests, wiring.flipped(self.requests))
        wiring.connect(m, wiring.flipped(self.words), player.words)
        wiring.connect(m, outgoing.o, transmitter.i)
        m.d.comb += [receiver.rx.eq(self.rx), self.tx.eq(transmitter.tx)]

        claimed = Signal()
        busy = Signal()
        sequence = Signal(SEQUENCE_BITS)
        wanted = Signal()
        waiting = Signal()
        owes_report = Signal()
        owes_identity = Signal()
        identifying = Signal()

        write, data = _buffer(m, "request_buffer", depth, self._routine, player.address)
        m.d.comb += [write.addr.eq(incoming.address), write.data.eq(incoming.o.payload)]
        m.d.comb += [write.en.eq(incoming.o.valid & wanted), player.data.eq(data)]
        # The identity is the reply buffer's upper half, which the player cannot reach.
        address = Cat(outgoing.address[:-1], identifying)
        write, data = _buffer(m, "reply_buffer", 2 * depth, bytes(depth) + self._identity, address)
        m.d.comb += [write.addr.eq(player.stored[:-1]), write.data.eq(player.o.payload)]
        m.d.comb += [write.en.eq(player.o.valid), outgoing.data.eq(data)]

        # Sending. The player waits for an earlier reply to leave before it overwrites the buffer.
        report = outgoing.i.payload
        m.d.comb += [
            outgoing.i.valid.eq((owes_report | owes_identity) & ~self.restart),
            report.header.sequence.eq(sequence),
        ]
        with m.If(owes_identity):
            m.d.comb += [report.header.kind.eq(Reply.IDENTITY), report.length.eq(len(self._identity))]
        with m.Elif(~claimed):
            m.d.comb += report.header.kind.eq(Reply.REFUSED)
        with m.Elif(busy):
            m.d.comb += report.header.kind.eq(Reply.BUSY)
        with m.Elif(player.refused):  # the body is the identity's first byte, the link's version
            m.d.comb += [report.header.kind.eq(Reply.REFUSED), report.length.eq(1)]
        with m.Else():
            m.d.comb += [report.header.kind.eq(Reply.DONE), report.length.eq(player.stored)]
        with m.If(outgoing.i.valid & outgoing.i.ready):
            m.d.sync += [identifying.eq(owes_identity | player.refused), owes_identity.eq(0)]
            m.d.sync += owes_report.eq(owes_report & owes_identity)

        # Running.
        end = Signal(range(depth), init=len(self._routine))
        m.d.comb += [player.i.payload.first.eq(Mux(claimed, ROUTINE_BYTES, 0)), player.i.payload.end.eq(end)]
        m.d.sync += player.i.valid.eq(Mux(claimed, waiting & outgoing.i.ready, self.beat))
        with m.If(waiting & outgoing.i.ready):
            m.d.sync += waiting.eq(0)
        with m.If(busy & ~waiting & ~player.i.valid & player.i.ready):
            m.d.sync += [busy.eq(0), owes_report.eq(1)]

        # Receiving.
        header = incoming.header
        with m.If(incoming.began):
            is_next = header.sequence == (sequence + 1)[:SEQUENCE_BITS]
            m.d.sync += wanted.eq(claimed & ~busy & is_next)
        m.d.sync += self.restart.eq(0)
        with m.If(incoming.ended), m.Switch(header.kind):
            with m.Case(Request.IDENTIFY):
                m.d.sync += owes_identity.eq(1)
            with m.Case(Request.RESET):
                m.d.sync += [self.restart.eq(1), claimed.eq(1), sequence.eq(header.sequence)]
                m.d.sync += [busy.eq(0), waiting.eq(0), owes_report.eq(1)]
            with m.Case(Request.RUN):
                with m.If(wanted):
                    m.d.sync += [busy.eq(1), waiting.eq(1), sequence.eq(header.sequence)]
                    m.d.sync += end.eq(incoming.address - CRC_BYTES)
                with m.Else():
                    m.d.sync += owes_report.eq(1)
        return m


def _buffer(m: Module, name: str, depth: int, init: bytes, address: Value) -> tuple[memory.WritePort, Signal]:
    """A block RAM of bytes: its write port, and the byte at `address` two cycles later."""
    # Nothing uses a byte in the cycle that writes it, so synthesis need not settle that collision.
    attrs: dict[str, Any] = {"ram_style": "block", "no_rw_check": 1}
    m.submodules[name] = ram = memory.Memory(shape=8, depth=depth, init=init, attrs=attrs)
    read = ram.read_port()
    data = Signal(8, name=f"{name}_data", reset_less=True)
    m.d.comb += read.addr.eq(address)
    m.d.sync += data.eq(read.data)
    return ram.write_port(), data
