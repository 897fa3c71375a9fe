"""The host's end of the link: a `Bus` over a serial port."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.errors import Failure
from aplysia.golden.link import (
    BITS_PER_BYTE,
    MAX_FRAME,
    SEQUENCE_BITS,
    WORD_BYTES,
    Frame,
    FrameReader,
    Identity,
    Reply,
    Request,
    batches,
)

LATENCY = 0.1
"""Seconds of silence, beyond a frame's time on the wire, after which the frame is sent again."""
TRIES = 12
GREETINGS = 3
_LONGEST_IDENTITY = 1024


class Port(Protocol):
    """The part of pyserial's `Serial` that the link uses. A simulated one also has `now()`, its own time."""

    name: str | None
    baudrate: int
    timeout: float | None

    @property
    def in_waiting(self) -> int: ...
    def read(self, size: int = 1) -> bytes: ...
    def write(self, data: bytes, /) -> int | None: ...
    def close(self) -> None: ...


class NoAnswer(Failure):
    """A frame got no reply. `heard` counts the bytes that came instead."""

    def __init__(self, message: str, heard: int) -> None:
        super().__init__(message)
        self.heard = heard


class Link:
    """A board on an open port. Making one asks the board for its `identity`, and disturbs nothing.

    `reset` must come before the first `transact`. One frame is out at a time, and is sent again after each
    silence. A board that is still at work says so, and may take as long as it likes.
    """

    cycles_checked = 0

    def __init__(self, port: Port) -> None:
        self.port = port
        self.repeats = 0
        self._reader = FrameReader()
        self._unanswered: Frame | None = None
        self._now: Callable[[], float] = getattr(port, "now", time.monotonic)
        self._longest_reply = _LONGEST_IDENTITY
        reply = self._exchange(Frame(Request.IDENTIFY, 0), GREETINGS)
        self.identity = Identity.decode(reply.body)
        self._sequence = reply.sequence
        self._longest_reply = MAX_FRAME

    def reset(self) -> None:
        """Take the board over, abandon whatever it is doing, and reset its processor."""
        self._unanswered = None
        self._request(Request.RESET)

    def transact(self, *requests: Requests) -> NDArray[np.uint32]:
        """Carry out the requests in order, each exactly once, and return one word for each read."""
        words = bytearray()
        sizes = self.identity.request_bytes, self.identity.reply_bytes
        for batch in batches(np.concatenate(requests), *sizes) if requests else ():
            body = self._request(Request.RUN, batch.body)
            if len(body) != batch.reads * WORD_BYTES:
                raise Failure(f"{self.port.name}: {batch.reads} reads were answered with {len(body)} bytes")
            words += body
        return np.frombuffer(words, "<u4").astype(np.uint32)

    def close(self) -> None:
        """Release the port. The board keeps its state."""
        self.port.close()

    def _request(self, kind: Request, body: bytes = b"") -> bytes:
        if self._unanswered:  # cut short by Ctrl-C, say; the board takes no later number before this one
            self._exchange(self._unanswered, TRIES)
        self._sequence = (self._sequence + 1) % (1 << SEQUENCE_BITS)
        self._unanswered = Frame(kind, self._sequence, body)
        reply = self._exchange(self._unanswered, TRIES)
        self._unanswered = None
        if reply.kind == Reply.REFUSED:
            raise Failure(f"{self.port.name}: the board refused a frame that it could not run whole")
        return reply.body

    def _exchange(self, frame: Frame, tries: int) -> Frame:
        wire, failures, heard = frame.encode(), 0, 0
        while failures < tries:
            failures += 1
            for data in self._send(wire):
                heard += len(data)
                for reply in self._reader.feed(data):
                    if frame.kind == Request.IDENTIFY:
                        if reply.kind == Reply.IDENTITY:
                            return reply
                    elif reply.kind == Reply.REFUSED and not reply.body:
                        if frame.kind == Request.RUN:
                            raise Failure(f"{self.port.name}: the board was reset, and has lost its state")
                    elif reply.sequence == frame.sequence and reply.kind == Reply.BUSY:
                        failures = heard = 0
                    elif reply.sequence == frame.sequence and reply.kind != Reply.IDENTITY:
                        return reply
            self.repeats += 1
        what = f"{heard:,} bytes, but no reply," if heard else "nothing"
        raise NoAnswer(f"{self.port.name}: {what} came from the board in {tries} tries", heard)

    def _send(self, wire: bytes) -> Iterator[bytes]:
        """Write `wire`, then give what arrives until the line falls silent or the reply is overdue."""
        byte_time = BITS_PER_BYTE / self.port.baudrate
        patience = LATENCY + round(len(wire) * byte_time, 1)
        with self._port_errors():
            if self.port.timeout != patience:  # pyserial sets up the whole port again on each change
                self.port.timeout = patience
            self.port.write(wire)
            overdue = self._now() + patience + self._longest_reply * byte_time
            while self._now() < overdue and (data := self.port.read(max(1, self.port.in_waiting))):
                yield data

    @contextlib.contextmanager
    def _port_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:  # pyserial's own errors are of this kind too
            raise Failure(f"{self.port.name}: the port was lost; is the board unplugged? ({error})") from None
