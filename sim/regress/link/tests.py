"""The host link's tests."""

from collections.abc import Iterator
from typing import Any

from aplysia.golden.errors import InputError
from aplysia.golden.link import BITS_PER_BYTE, ESCAPE, FLAG, MAX_BODY, WORD_BYTES
from aplysia.hdl.link.uart import MIN_CYCLES_PER_BIT
from aplysia.sim.board import BUFFER_BYTES, board_rig
from aplysia.sim.link.ledger import BALANCE, LEDGER, WAIT, LedgerParams, random_requests
from aplysia.sim.regress.case import Action
from aplysia.sim.regress.draw import Rng, one_of, size, values
from aplysia.sim.regress.link.session import (
    ACTIONS,
    BAUD,
    BINS,
    FLOOD_BINS,
    MAX_SKEW,
    NOISE_BINS,
    Exchange,
    Flood,
    LinkSession,
    Noise,
)
from aplysia.sim.regress.suite import Suite

_BYTE = BITS_PER_BYTE * MIN_CYCLES_PER_BIT


def _exchange(rng: Rng, count: int, wait: int = 0, **fields: Any) -> Exchange:
    """About `count` requests, in the middle of which the processor is busy for `wait` cycles."""
    requests = random_requests(rng, count).tolist()
    requests.insert(len(requests) // 2, (1, WAIT, wait))
    return Exchange(requests=requests, skew=values(rng, 1, -MAX_SKEW, MAX_SKEW, [0], 0.6)[0], **fields)


def bursts(rng: Rng, _: LedgerParams) -> Iterator[Action]:
    """Frames of every length, and enough of them to use every sequence number."""
    yield Flood(reads=BUFFER_BYTES // WORD_BYTES + one_of(rng, -1, 0, 1, 300))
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
    tests=(bursts, damage, resets),
    design_bins={},
    other_bins=(BINS, NOISE_BINS, FLOOD_BINS),
)
