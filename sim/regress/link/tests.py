"""The host link's tests."""

from collections.abc import Iterator
from typing import Any

from aplysia.golden.bus import writes
from aplysia.golden.errors import InputError
from aplysia.golden.link import (
    ADDRESS_BYTES,
    BITS_PER_BYTE,
    BURST_BYTES,
    CRC_BYTES,
    ESCAPE,
    FLAG,
    MAX_BODY,
    SEQUENCE_BITS,
    WORD_BYTES,
    Mode,
    Request,
    batches,
)
from aplysia.hdl.link.link import request_bytes
from aplysia.hdl.link.uart import MIN_CYCLES_PER_BIT
from aplysia.sim.board import BUFFER_BYTES, board_rig
from aplysia.sim.link.ledger import BALANCE, LEDGER, WAIT, LedgerParams, random_requests
from aplysia.sim.regress.case import Action
from aplysia.sim.regress.draw import Rng, one_of, size, values
from aplysia.sim.regress.link.protocol import FOR_EVER, Said
from aplysia.sim.regress.link.session import (
    ACTIONS,
    BAUD,
    BINS,
    FLOOD_BINS,
    FRAME_BINS,
    HARMLESS,
    MAX_SKEW,
    NEGLECT_BINS,
    NOISE_BINS,
    Exchange,
    Flood,
    LinkSession,
    Neglect,
    Noise,
    Speak,
)
from aplysia.sim.regress.suite import Suite

_BYTE = BITS_PER_BYTE * MIN_CYCLES_PER_BIT


def _exchange(rng: Rng, count: int, wait: int = 0, **fields: Any) -> Exchange:
    """About `count` requests, in the middle of which the processor is busy for `wait` cycles."""
    requests = random_requests(rng, count).tolist()
    requests.insert(len(requests) // 2, (1, WAIT, wait))
    return Exchange(requests=requests, skew=values(rng, 1, -MAX_SKEW, MAX_SKEW, [0], 0.6)[0], **fields)


def _burst(rng: Rng, most: int) -> list[int]:
    """Any address, and any spare bits in its mode."""
    *address, mode = values(rng, ADDRESS_BYTES + 1, 0, 254, (FLAG, ESCAPE))
    more = size(rng, 0, most - 1)
    return [*address, more, mode, *values(rng, WORD_BYTES * (more + 1) * (mode & Mode.WRITE), 0, 255)]


def _any_frame(rng: Rng) -> Said:
    body = [byte for _ in range(rng.integers(4)) for byte in _burst(rng, 4)]
    body = body[: one_of(rng, None, None, None, -size(rng, 1, 9))]
    step = one_of(
        rng, 1, 1, 1, 0, 1 ^ 1 << int(rng.integers(SEQUENCE_BITS)), int(rng.integers(2**SEQUENCE_BITS))
    )
    return Said(one_of(rng, 0, *Request, *8 * [Request.RUN]), step, body)


def frames(rng: Rng, _: LedgerParams) -> Iterator[Action]:
    """Frames of any kind and number, unfinished or with a CRC that is nearly right; also while it is busy."""
    yield Speak(frames=[_any_frame(rng) for _ in range(16)])
    stuck = next(batches(writes([WAIT, 0], FOR_EVER), MAX_BODY, MAX_BODY)).body
    yield Speak(
        frames=[Said(Request.RUN, 1, [*stuck]), Said(Request.RUN), *(_any_frame(rng) for _ in range(4))]
    )
    slow = next(
        batches(writes([WAIT, 0, 1, 2], [4000, *values(rng, 3, 0, 2**32 - 1)]), MAX_BODY, MAX_BODY)
    ).body
    meanwhile = Said(Request.RUN, 1, values(rng, len(slow), 0, 255), wrong=1)
    yield Speak(
        frames=[Said(Request.RUN, 1, [*slow]), meanwhile, Said(Request.IDENTIFY), Said(Request.RUN, 0)]
    )
    bits = [1 << bit for bit in range(8 * CRC_BYTES)]
    yield Speak(
        frames=[Said(Request.RUN, wrong=bit | one_of(rng, *bits) * two) for bit in bits for two in (0, 1, 1)]
    )
    whole = len(HARMLESS.encode())
    for sent in (whole, whole, int(rng.integers(whole))):
        yield Neglect(sent=sent, delay=int(rng.integers(MIN_CYCLES_PER_BIT)))
    yield Neglect(sent=HARMLESS.encode().index(ESCAPE) + 1, delay=4, cycles=one_of(rng, 0, 0, 250_000))


def lengths(rng: Rng, _: LedgerParams) -> Iterator[Action]:
    """A frame of any length, or one that just fits or is just too long; then a long burst of reads."""
    room = request_bytes(BUFFER_BYTES)
    length, body = one_of(rng, room, room + 1, room + size(rng, 2, 300), size(rng, 1, room)), list[int]()
    while len(body) < length:
        body += [*_burst(rng, one_of(rng, 8, 8, 256))[: BURST_BYTES - 1], Mode.WRITE.value]
        body += values(rng, WORD_BYTES * (body[-2] + 1), 0, 255)
    reads = [*_burst(rng, 1)[:ADDRESS_BYTES], int(rng.integers(256)), Mode.CONSECUTIVE.value]
    yield Speak(frames=[Said(Request.RUN, 1, body[:length]), Said(Request.RUN, 1, reads), _any_frame(rng)])


def bursts(rng: Rng, _: LedgerParams) -> Iterator[Action]:
    """Frames of every length, and enough of them to use every sequence number."""
    yield Flood(reads=BUFFER_BYTES // WORD_BYTES + one_of(rng, -1, 0, 1, 300), identify=rng.random() < 0.5)
    yield _exchange(rng, 900)
    yield Exchange(requests=[(0, address, 0) for address in range(size(rng, 400, 700))])
    yield from (_exchange(rng, size(rng, 0, 8)) for _ in range(64))


def damage(rng: Rng, _: LedgerParams) -> Iterator[Action]:
    """Bytes that are changed, lost or doubled in either direction, and noise between frames."""

    def faults() -> list[tuple[int, str]]:
        return [(size(rng, 0, 60), one_of(rng, "flip", "drop", "double")) for _ in range(rng.integers(3))]

    short, long = values(rng, size(rng, 1, 40), 0, 255, (FLAG, ESCAPE)), values(rng, MAX_BODY, 0, FLAG - 1)
    glitches = Noise(data=[0x55, *short], speed=size(rng, 2, MIN_CYCLES_PER_BIT))
    for noise in (Noise(data=short), glitches, Noise(data=long[: rng.integers(MAX_BODY)])):
        yield from (noise, _exchange(rng, size(rng, 1, 20), to_board=faults(), to_host=faults()))
    yield _exchange(rng, 4, wait=size(rng, 250_000, 500_000))


def resets(rng: Rng, _: LedgerParams) -> Iterator[Action]:
    """The board's reset in a request, in the work and in the reply."""
    for first, last in ((0, 50), (50, 70), (70, 100)):
        yield _exchange(rng, 4, wait=20 * _BYTE, reset_at=int(rng.integers(first * _BYTE, last * _BYTE)))
    yield Exchange(requests=[(0, BALANCE, 0)])


def _params(design: dict[str, Any]) -> LedgerParams:
    if design:
        raise InputError("the link's bench has no parameters")
    return LedgerParams()


SUITE = Suite(
    name="link",
    designs=[{}],
    params=_params,
    rig=lambda _: board_rig(LEDGER, BAUD),
    session=LinkSession,
    actions=ACTIONS,
    tests=(frames, lengths, bursts, damage, resets),
    design_bins={},
    other_bins=(BINS, NOISE_BINS, FRAME_BINS, NEGLECT_BINS, FLOOD_BINS),
)
