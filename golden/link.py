"""What the host and a board say to each other over the UART. docs/host-link.md has the full account.

    frame    FLAG, then escaped (header, body, CRC-32), then FLAG: the framing of RFC 1662
    header   one byte: a `Request` or `Reply` kind above a sequence number
    RUN      its body is bursts, each (address: 3 bytes, count - 1, mode), then a word for each write
    DONE     its body is a word for each read

Numbers are little-endian.
"""

import enum
import itertools
import zlib
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import msgspec

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS, Requests
from aplysia.golden.errors import Failure, InputError

VERSION = 1
BITS_PER_BYTE = 10
"""On the wire: a start bit, eight data bits and a stop bit."""
FLAG, ESCAPE, FLIP = 0x7E, 0x7D, 0x20
CRC_BYTES = 4
SEQUENCE_BITS = 6
WORD_BYTES = WORD_BITS // 8
ADDRESS_BYTES = ADDRESS_BITS // 8
BURST_BYTES = ADDRESS_BYTES + 2
MAX_BURST = 256
MAX_BODY = 4096
MAX_FRAME = 2 * (1 + MAX_BODY + CRC_BYTES)
"""The most bytes between two flags: the longest frame, with every byte escaped."""


class Request(enum.IntEnum):
    """What a host asks. None is 0, because four zero bytes alone have a good CRC."""

    IDENTIFY = 1
    RESET = 2
    RUN = 3


class Reply(enum.IntEnum):
    """What a board answers, always with the number of the last frame that it took."""

    REFUSED = 0
    """With no body, the board is unclaimed. With one, the frame could not run whole, and none of it ran."""
    BUSY = 1
    DONE = 2
    IDENTITY = 3


class Mode(enum.IntFlag):
    """The last byte of a burst's head. A `CONSECUTIVE` burst steps only its address's low byte."""

    WRITE = 1
    CONSECUTIVE = 2


class Frame(NamedTuple):
    """A frame in either direction."""

    kind: int
    sequence: int
    body: bytes = b""

    def encode(self) -> bytes:
        """The bytes on the wire."""
        content = bytes([self.kind << SEQUENCE_BITS | self.sequence]) + self.body
        content += zlib.crc32(content).to_bytes(CRC_BYTES, "little")
        for special in (ESCAPE, FLAG):
            content = content.replace(bytes([special]), bytes([ESCAPE, special ^ FLIP]))
        return bytes([FLAG, *content, FLAG])


class FrameReader:
    """Finds the intact frames in any stream of bytes, and holds at most `MAX_FRAME + 1` of them."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Frame]:
        """The frames that end in `data`."""
        *pieces, rest = (self._unfinished + data).split(bytes([FLAG]))
        self._unfinished = rest[: MAX_FRAME + 1]
        return [frame for piece in pieces if len(piece) <= MAX_FRAME and (frame := _decode(piece))]


def _decode(content: bytes) -> Frame | None:
    for special in (FLAG, ESCAPE):
        content = content.replace(bytes([ESCAPE, special ^ FLIP]), bytes([special]))
    content, crc = content[:-CRC_BYTES], content[-CRC_BYTES:]
    if not content or zlib.crc32(content) != int.from_bytes(crc, "little"):
        return None
    return Frame(*divmod(content[0], 1 << SEQUENCE_BITS), content[1:])


class Identity(msgspec.Struct, frozen=True, kw_only=True):
    """What a bitstream says about itself: its design, and the longest body it takes and gives."""

    processor: str
    params: dict[str, Any]
    board: str
    mhz: float
    request_bytes: Annotated[int, msgspec.Meta(ge=BURST_BYTES + WORD_BYTES, le=MAX_BODY)]
    reply_bytes: Annotated[int, msgspec.Meta(ge=WORD_BYTES, le=MAX_BODY)]
    revision: int = 1

    def encode(self) -> bytes:
        """The link's version, then JSON, compressed so that it fits the smallest block RAM."""
        return bytes([VERSION]) + zlib.compress(msgspec.json.encode(self), 9)

    @classmethod
    def decode(cls, body: bytes) -> "Identity":
        """Read the body of an `IDENTITY` reply."""
        if body[:1] != bytes([VERSION]):
            raise Failure(f"the board's host link is not version {VERSION}; build and flash it again")
        try:
            return msgspec.json.decode(zlib.decompressobj().decompress(body[1:], MAX_BODY), type=cls)
        except (zlib.error, ValueError, RecursionError) as error:
            raise Failure(f"the board's identity cannot be read: {error}") from None


class Batch(NamedTuple):
    """The body of one `RUN` frame, and the number of words that it reads."""

    body: bytes
    reads: int


def batches(requests: Requests, request_bytes: int, reply_bytes: int) -> Iterator[Batch]:
    """Pack `requests` into bursts, and those into bodies that fit a board's two buffers."""
    if len(requests) and requests["address"].max() >> ADDRESS_BITS:
        raise InputError(
            f"a bus address has {ADDRESS_BITS} bits, and {requests['address'].max():#x} has more"
        )
    body, reads = bytearray(), 0
    count, writing, first, stride, head_end = 0, 0, 0, 0, 0
    rows = (requests[start : start + MAX_BODY].tolist() for start in range(0, len(requests), MAX_BODY))
    for write, address, data in itertools.chain.from_iterable(rows):
        if count == 1:
            stride = int(address != first)
        joins = (
            0 < count < MAX_BURST
            and write == writing
            and address == first + stride * count
            and address >> 8 == first >> 8
        )
        growth = BURST_BYTES * (not joins) + WORD_BYTES * write
        if len(body) + growth > request_bytes or (reads + 1 - write) * WORD_BYTES > reply_bytes:
            yield Batch(bytes(body), reads)
            body, reads, joins = bytearray(), 0, False
        if not joins:
            body += address.to_bytes(BURST_BYTES, "little")
            count, writing, first, stride, head_end = 0, write, address, 0, len(body)
        body[head_end - 2 : head_end] = count, write * Mode.WRITE + stride * Mode.CONSECUTIVE
        count += 1
        if write:
            body += data.to_bytes(WORD_BYTES, "little")
        else:
            reads += 1
    if body:
        yield Batch(bytes(body), reads)
