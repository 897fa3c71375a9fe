"""The actions of a host-link case: the real driver, over a faulty wire, to a ledger on a simulated board.

The link has no cycle model. The ledger shows any request that is lost, changed, repeated or out of order.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from aplysia.boards.core import BEATS_PER_SECOND
from aplysia.boards.link import TRIES, Link
from aplysia.golden.bus import Requests, reads
from aplysia.golden.errors import Failure, InputError
from aplysia.golden.host import Trace
from aplysia.golden.link import (
    ADDRESS_BYTES,
    BITS_PER_BYTE,
    ESCAPE,
    FLAG,
    MAX_BODY,
    SEQUENCE_BITS,
    VERSION,
    WORD_BYTES,
    Frame,
    FrameReader,
    Reply,
    batches,
)
from aplysia.golden.link import Request as Kind
from aplysia.golden.runner import Disagreement, agree
from aplysia.hdl.board import LEDS
from aplysia.hdl.link.link import request_bytes
from aplysia.hdl.link.uart import MIN_CYCLES_PER_BIT
from aplysia.sim.board import BUFFER_BYTES, SimulatedBoard
from aplysia.sim.checker.bench import Bench
from aplysia.sim.link.ledger import BALANCE, LEDGER, ROUTINE, audit
from aplysia.sim.regress.case import Action, Count, Request, as_requests
from aplysia.sim.regress.link.protocol import Board, Said
from aplysia.sim.regress.session import Bins, Hang, Session

BAUD = 115_200
MAX_SKEW = 20
HARMLESS = Frame(Kind.RUN, 1, bytes([*BALANCE.to_bytes(ADDRESS_BYTES, "little"), 0, FLAG]))
"""It only reads the balance. Its mode's spare bits make a byte that is escaped."""
_BEAT, _SLACK = BAUD * MIN_CYCLES_PER_BIT // BEATS_PER_SECOND, 4
"""The cycles between beats, which start at power-up, and how near a reset one may or may not be played."""

Fault = tuple[Count, Literal["flip", "drop", "double"]]
"""The number of a byte among those that go one way during the action, and what befalls it."""
Faults = Annotated[Sequence[Fault], Meta(max_length=TRIES // 3)]


class Exchange(Action, kw_only=True):
    """Send requests through the driver, with the host's baud rate out by `skew` thousandths."""

    requests: Sequence[Request] = ()
    to_board: Faults = ()
    to_host: Faults = ()
    skew: Annotated[int, Meta(ge=-MAX_SKEW, le=MAX_SKEW)] = 0


class Noise(Action, kw_only=True):
    """Send bytes that hold no whole frame, at `speed` times the baud rate: at the most, as mere glitches."""

    data: Sequence[Annotated[int, Meta(ge=0, le=255)]] = ()
    speed: Annotated[int, Meta(ge=1, le=MIN_CYCLES_PER_BIT)] = 1


class Flood(Action, kw_only=True):
    """Without the driver, send three frames back to back. The last may read more than a reply holds.

    If it is to `identify` first, the reset's reply has to wait for that one, and then finds the board busy.
    """

    reads: Annotated[int, Meta(ge=0, le=4096)] = 0
    identify: bool = False


class Speak(Action, kw_only=True):
    """Without the driver, send any frames.

    Each waits for the replies before it, unless its CRC is wrong or the only one due is an identity.
    """

    frames: Sequence[Said] = ()


class Neglect(Action, kw_only=True):
    """Reset the board, and leave it unclaimed for that many `cycles`. It must refuse to run a frame.

    The reset comes `delay` cycles after the first bytes of the frame `HARMLESS` have been `sent`.
    """

    sent: Count = 0
    delay: Annotated[int, Meta(ge=0, le=MIN_CYCLES_PER_BIT)] = 0
    cycles: Count = 0


ACTIONS = Exchange | Noise | Flood | Speak | Neglect


class _Wire(SimulatedBoard):
    """A board whose wire damages bytes, and whose reset button is pressed, as an action says."""

    def __init__(self, session: "LinkSession") -> None:
        super().__init__(session.bench.player, LEDGER, baud=BAUD)
        self._session = session
        self.begin(Exchange())

    def begin(self, action: Exchange) -> None:
        self.action, self.was_reset = action, False
        self.sent, self.heard = bytearray(), bytearray()
        self.baudrate = BAUD * (1000 + action.skew) // 1000
        self._reset_at = -1 if action.reset_at is None else self.cycles + action.reset_at

    def write(self, data: bytes, /) -> int:
        return super().write(_damaged(data, self.sent, self.action.to_board))

    def read(self, size: int = 1) -> bytes:
        return _damaged(super().read(size), self.heard, self.action.to_host)

    def run(self, cycles: int, *, reset: bool = False) -> Trace:
        self._session.check_time()
        if not 0 <= self._reset_at - self.cycles < cycles:
            return super().run(cycles, reset=reset)
        super().run(self._reset_at - self.cycles)
        self.was_reset = True
        return super().run(1, reset=True)


def _damaged(data: bytes, passed: bytearray, faults: Sequence[Fault]) -> bytes:
    pieces = [bytes([byte]) for byte in data]
    for number, fault in faults:
        if 0 <= (at := number - len(passed)) < len(data):
            flipped = bytes([data[at] ^ 1 << number % 8])
            pieces[at] = {"flip": flipped, "drop": b"", "double": pieces[at] * 2}[fault]
    passed += data
    return b"".join(pieces)


@dataclass
class _Talk:
    wire: _Wire
    replies: list[Frame]
    done: float = 1
    """The share of the requests that was carried out, among those that leave a trace in the ledger."""

    def befell(self, way: str, fault: str) -> bool:
        passed = self.wire.sent if way == "to_board" else self.wire.heard
        return any(number < len(passed) and kind == fault for number, kind in getattr(self.wire.action, way))


BINS: Bins = {
    **{
        f"{way}.{fault}": lambda t, way=way, fault=fault: t.befell(way, fault)
        for way in ("to_board", "to_host")
        for fault in ("flip", "drop", "double")
    },
    "to_board.escapes": lambda t: (
        bytes([ESCAPE, 0x5E]) in t.wire.sent and bytes([ESCAPE, 0x5D]) in t.wire.sent
    ),
    "to_host.escapes": lambda t: (
        bytes([ESCAPE, 0x5E]) in t.wire.heard and bytes([ESCAPE, 0x5D]) in t.wire.heard
    ),
    "baud.fast": lambda t: t.wire.action.skew == MAX_SKEW,
    "baud.slow": lambda t: t.wire.action.skew == -MAX_SKEW,
    "frames.several": lambda t: len({reply.sequence for reply in t.replies}) > 1,
    "frames.last_number": lambda t: [reply.sequence == 2**SEQUENCE_BITS - 1 for reply in t.replies],
    "frames.answered_twice": lambda t: (
        len(set(t.replies)) < len(t.replies) and t.replies[-1] == t.replies[-2]
    ),
    "frames.busy": lambda t: [reply.kind == Reply.BUSY for reply in t.replies],
    "reset.before_the_work": lambda t: t.wire.was_reset and t.done == 0,
    "reset.in_the_work": lambda t: t.wire.was_reset and 0 < t.done < 1,
    "reset.after_the_work": lambda t: t.wire.was_reset and t.done == 1,
}
NOISE_BINS: Bins = {
    "noise.glitches": lambda noise: noise.speed > 2 and 0x55 in noise.data,
    "noise.longer_than_the_buffer": lambda noise: (
        noise.speed == 1 and len(noise.data) > BUFFER_BYTES and FLAG not in noise.data
    ),
}
FRAME_BINS: Bins = {
    "raw.crc_wrong_in_one_bit": lambda t: t[0].wrong.bit_count() == 1,
    "raw.too_long": lambda t: len(t[0].body) > request_bytes(BUFFER_BYTES),
    "raw.refused": lambda t: bool(t[1]) and t[1].kind == Reply.REFUSED,
    "raw.next_while_busy": lambda t: bool(t[1]) and t[1].kind == Reply.BUSY and t[0].step == 1,
}
NEGLECT_BINS: Bins = {"unclaimed.for_a_whole_beat": lambda beats: beats > 0}
FLOOD_BINS: Bins = {
    "reply.fills_the_buffer": lambda size: size == BUFFER_BYTES,
    "reply.would_overflow": lambda size: size > BUFFER_BYTES,
}


class LinkSession(Session):
    """Claims the board, and keeps its own copy of the ledger's word."""

    def __init__(self, params: Any, bench: Bench, limit: int) -> None:
        super().__init__(params, bench, limit)
        self._wire = _Wire(self)
        self._link: Link | None = None

    @property
    def cycles(self) -> int:
        return self._wire.cycles

    def play(self, action: ACTIONS) -> None:
        try:
            if self._link is None:
                self._link = Link(self._wire)
                self._word = self._claim(self._link)
            if isinstance(action, Noise):
                self._noise(action)
            elif isinstance(action, Flood):
                self._flood(self._link, action.reads, action.identify)
            elif isinstance(action, Speak):
                self._speak(self._link, action.frames)
            elif isinstance(action, Neglect):
                self._neglect(self._link, action)
            else:
                self._exchange(self._link, action)
        except (Disagreement, Hang):
            raise
        except Failure as failure:
            raise Disagreement(str(failure)) from None

    def _claim(self, link: Link) -> int:
        self._wire.begin(Exchange())
        link.reset()
        return int(link.transact(reads(BALANCE))[0])

    def _noise(self, noise: Noise) -> None:
        if FrameReader().feed(bytes([*noise.data, FLAG])):
            raise InputError("the noise holds a frame")
        self._wire.begin(Exchange())
        self._wire.baudrate *= noise.speed
        self._wire.write(bytes(noise.data))
        self.sample(NOISE_BINS, noise)

    def _flood(self, link: Link, count: int, identify: bool) -> None:
        requests = reads(np.arange(count))
        body = b"".join(batch.body for batch in batches(requests, MAX_BODY, MAX_BODY))
        kinds = (Kind.IDENTIFY, Kind.RESET) if identify else (Kind.RESET, Kind.IDENTIFY)
        frames = [*(Frame(kind, 0) for kind in kinds), Frame(Kind.RUN, 1, body)]
        self._wire.begin(Exchange())
        self._wire.write(b"".join(frame.encode() for frame in frames))
        while self._wire.read(MAX_BODY):
            pass
        replies = FrameReader().feed(bytes(self._wire.heard))
        last, answer = Reply.REFUSED, bytes([VERSION])
        if count * WORD_BYTES <= BUFFER_BYTES:
            words, self._word = audit(requests, self._word)
            last, answer = Reply.DONE, np.array(words, "<u4").tobytes()
        first = (Reply.IDENTITY, Reply.BUSY) if identify else (Reply.DONE, Reply.IDENTITY)
        agree("replies", [*first, last], [reply.kind for reply in replies])
        agree("reply", list(answer), list(replies[-1].body))
        agree("balance", self._word, self._claim(link))
        self.sample(FLOOD_BINS, count * WORD_BYTES)

    def _expect(self, *replies: Frame | None) -> None:
        """A reply that is not due shows in place of the next one that is."""
        due = b"".join(reply.encode() for reply in replies if reply)
        agree("replies", list(due), list(self._wire.read(len(due))))

    def _speak(self, link: Link, frames: Sequence[Said]) -> None:
        self._wire.begin(Exchange())
        board, reset = Board(link.identity, 0, self._word), Said(Kind.RESET, 0)
        due: list[Frame | None] = []
        for said in (reset, *frames, reset):
            if not said.wrong and [reply and reply.kind for reply in due] != [Reply.IDENTITY]:
                self._expect(*due)
                due = []
            sent, reply = board.hear(said)
            self._wire.write(sent)
            due.append(reply)
            self.sample(FRAME_BINS, (said, reply))
        self._expect(*due)
        self._word = board.word
        agree("balance", self._word, self._claim(link))
        agree("leds", self._word % 2**LEDS, int(self._wire.run(1)["leds"][0]))

    def _neglect(self, link: Link, action: Neglect) -> None:
        wire, word, frame = self._wire, self._word, HARMLESS.encode()
        wire.begin(Exchange())
        wire.write(Frame(Kind.RESET, 0).encode())
        self._expect(Frame(Reply.DONE, 0))
        wire.run(wire.write(frame[: action.sent]) * BITS_PER_BYTE * MIN_CYCLES_PER_BIT + action.delay)
        wire.run(1, reset=True)
        began = wire.cycles
        wire.write(frame[1:])  # the reset must have done all that a flag does
        self._expect(Frame(Reply.REFUSED, 0))
        wire.run(action.cycles)
        least = wire.cycles // _BEAT - (began + _SLACK) // _BEAT
        self._word = self._claim(link)
        most = wire.cycles // _BEAT - (began - _SLACK) // _BEAT
        words = [word := audit(ROUTINE, word)[1] if beat else word for beat in range(most + 1)]
        if self._word not in words[max(least, 0) :]:
            raise Disagreement("the unclaimed board did not play its routine once a beat")
        self.sample(NEGLECT_BINS, least)

    def _exchange(self, link: Link, action: Exchange) -> None:
        wire, requests, began = self._wire, as_requests(action.requests), self._wire.now()
        wire.begin(action)
        try:
            words = link.transact(requests)
        except Failure as failure:
            if not (wire.was_reset and "the board was reset" in str(failure)):
                raise
        else:
            agree("words", np.array(audit(requests, self._word)[0], np.uint32), words)
        talk = _Talk(copy.copy(wire), FrameReader().feed(bytes(wire.heard)))
        if wire.was_reset:
            before, self._word = self._word, self._claim(link)
            beats = int((wire.now() - began) * BEATS_PER_SECOND) + 1
            talk.done = _done(requests[requests["address"] != BALANCE], before, self._word, beats)
        else:
            self._word = audit(requests, self._word)[1]
        self.sample(BINS, talk)


def _done(requests: Requests, before: int, after: int, beats: int) -> float:
    """The share that ran before a reset. An unclaimed board may then play its routine on each beat."""
    for done in range(len(requests) + 1):
        word = before
        for _ in range(beats + 1):
            if word == after:
                return done / len(requests) if len(requests) else math.nan
            word = audit(ROUTINE, word)[1]
        before = audit(requests[done : done + 1], before)[1]
    raise Disagreement("after the reset, the ledger shows something other than the first few requests")
