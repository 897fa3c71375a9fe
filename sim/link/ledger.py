"""A tiny processor in which any request that is lost, changed, repeated or out of order shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from amaranth import Cat, Module, Mux, Signal

from aplysia.boards.designs import Design
from aplysia.golden.bus import REQUEST, WORD_BITS, Requests, reads, writes
from aplysia.golden.params import Params
from aplysia.hdl.bus import Processor

BALANCE, WAIT = 0xFF_FFFF, 0xFF_FFFE
ROUTINE = np.concatenate([writes(0, 1), reads(BALANCE)])
_WAIT_BITS = 24


@dataclass(frozen=True)
class LedgerParams(Params):
    """A ledger has nothing to choose."""


class Ledger(Processor):
    """One word, into which each request is folded. Like a RAM, it outlives a reset.

    A read gives the word as it was, and at `BALANCE` leaves it so. A write to `WAIT` holds off the next
    request for as many cycles. Both streams pause at random.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        request = self.i.payload
        word = Signal(WORD_BITS, reset_less=True)
        wait = Signal(_WAIT_BITS)
        owed = Signal()
        noise = Signal(7, init=1)
        m.d.sync += noise.eq(Cat(noise[5] ^ noise[6], noise))
        m.d.comb += self.i.ready.eq(noise[0] & (wait == 0) & ~owed)
        with m.If(wait != 0):
            m.d.sync += wait.eq(wait - 1)
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += [owed.eq(~request.write), self.o.payload.eq(word)]
            with m.If(request.address != BALANCE):
                m.d.sync += word.eq(
                    (word.rotate_left(1) ^ request.address) + Mux(request.write, request.data, 1)
                )
            with m.If(request.write & (request.address == WAIT)):
                m.d.sync += wait.eq(request.data)
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [self.o.valid.eq(0), owed.eq(0)]
        with m.Elif(owed & noise[3]):
            m.d.sync += self.o.valid.eq(1)
        return m


class LedgerDesign(Design[LedgerParams, Any]):
    """As much of a design as a board needs."""

    name, params_type = "ledger", LedgerParams

    def hardware(self) -> Processor:
        return Ledger()

    def routine(self) -> Requests:
        return ROUTINE


LEDGER = LedgerDesign(LedgerParams())


def audit(requests: Requests, word: int = 0) -> tuple[list[int], int]:
    """The words that a ledger which holds `word` gives for `requests`, and the word it is left with."""
    given = []
    for write, address, data in requests.tolist():
        if not write:
            given.append(word)
        if address != BALANCE:
            rotated = word << 1 | word >> WORD_BITS - 1
            word = ((rotated ^ address) + (data if write else 1)) % 2**WORD_BITS
    return given, word


def random_requests(rng: np.random.Generator, count: int) -> Requests:
    """Bursts of every kind, rich in the bytes that need escaping, ending with a read of the balance."""

    def awkward(size: int) -> Any:
        special = rng.choice([0x7E, 0x7D, 0x5E, 0x5D, 0x00, 0xFF], (size, 4))
        octets = np.where(rng.random((size, 4)) < 0.5, special, rng.integers(256, size=(size, 4)))
        return octets.astype(np.uint8).view("<u4").ravel()

    bursts = [np.zeros(0, REQUEST)]
    while sum(map(len, bursts)) < count:
        length = int(rng.choice([1, 1, 2, 3, 20, 300]))
        addresses = (awkward(1) + rng.integers(2) * np.arange(length)) % WAIT
        bursts.append(writes(addresses, awkward(length)) if rng.integers(2) else reads(addresses))
    return np.concatenate([np.concatenate(bursts)[:count], reads(BALANCE)])
