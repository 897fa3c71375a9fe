"""What a board must answer to any frame, for a host that sends what no driver would."""

import zlib
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from aplysia.golden.bus import REQUEST, Requests
from aplysia.golden.link import (
    ADDRESS_BYTES,
    BURST_BYTES,
    CRC_BYTES,
    ESCAPE,
    FLAG,
    FLIP,
    MAX_BODY,
    SEQUENCE_BITS,
    VERSION,
    WORD_BYTES,
    Frame,
    Identity,
    Mode,
    Reply,
    Request,
)
from aplysia.sim.link.ledger import WAIT, audit
from aplysia.sim.regress.case import Count, Word

FOR_EVER = 1 << 23
"""A ledger that waits this many cycles is still waiting when any case ends."""
_POLYNOMIAL = 0xEDB88320

Byte = Annotated[int, Meta(ge=0, le=255)]


class Said(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A frame whose number is `step` past the board's. It sets the bits `wrong` of the board's CRC wrong."""

    kind: Annotated[int, Meta(ge=0, le=Request.RUN.value)]
    step: Count = 1
    body: Annotated[Sequence[Byte], Meta(max_length=MAX_BODY)] = ()
    wrong: Word = 0


class Board:
    """A claimed board with a ledger, frame by frame. It knows nothing of time."""

    def __init__(self, identity: Identity, sequence: int, word: int) -> None:
        self._identity, self._report, self.word = identity, Frame(Reply.DONE, sequence), word

    def hear(self, said: Said) -> tuple[bytes, Frame | None]:
        """The frame's bytes on the wire, and any reply."""
        number = (self._report.sequence + said.step) % 2**SEQUENCE_BITS
        content = bytes([said.kind << SEQUENCE_BITS | number, *said.body])
        content += (zlib.crc32(content) ^ _unwound(said.wrong)).to_bytes(CRC_BYTES, "little")
        for special in (ESCAPE, FLAG):
            content = content.replace(bytes([special]), bytes([ESCAPE, special ^ FLIP]))
        return bytes([FLAG, *content, FLAG]), self._reply(said, number)

    def _reply(self, said: Said, number: int) -> Frame | None:
        if said.wrong or not said.kind or len(said.body) > self._identity.request_bytes:
            return None
        if said.kind == Request.IDENTIFY:
            return Frame(Reply.IDENTITY, self._report.sequence, self._identity.encode())
        if said.kind == Request.RESET:
            self._report = Frame(Reply.DONE, number)
        elif said.step % 2**SEQUENCE_BITS == 1 and self._report.kind != Reply.BUSY:
            self._report = self._run(_requests(bytes(said.body)), number)
            return None if self._report.kind == Reply.BUSY else self._report
        return self._report

    def _run(self, requests: Requests | None, number: int) -> Frame:
        if requests is None or np.sum(requests["write"] == 0) * WORD_BYTES > self._identity.reply_bytes:
            return Frame(Reply.REFUSED, number, bytes([VERSION]))
        waits = (requests["write"] == 1) & (requests["address"] == WAIT) & (requests["data"] & FOR_EVER > 0)
        stuck = np.flatnonzero(waits[:-1])
        words, self.word = audit(requests[: stuck[0] + 1] if len(stuck) else requests, self.word)
        return (
            Frame(Reply.BUSY, number)
            if len(stuck)
            else Frame(Reply.DONE, number, np.array(words, "<u4").tobytes())
        )


def _requests(body: bytes) -> Requests | None:
    """Those of a frame's bursts, or None if the last is unfinished."""
    requests, at = [], 0
    while at + BURST_BYTES <= len(body):
        first = int.from_bytes(body[at : at + ADDRESS_BYTES], "little")
        more, mode = body[at + ADDRESS_BYTES : at + BURST_BYTES]
        at, write = at + BURST_BYTES, mode & Mode.WRITE
        for number in range(more + 1):
            address = first & ~0xFF | first + number * bool(mode & Mode.CONSECUTIVE) & 0xFF
            requests.append((write, address, int.from_bytes(body[at : at + WORD_BYTES * write], "little")))
            at += WORD_BYTES * write
    return np.array(requests, REQUEST) if at == len(body) else None


def _unwound(bits: int) -> int:
    """The error in a frame's last four bytes that leaves the receiver's CRC wrong in just those bits."""
    for _ in range(8 * CRC_BYTES):
        bits = (bits ^ _POLYNOMIAL) << 1 | 1 if bits >> 31 else bits << 1
    return bits
