"""The sparse Temperon's suite: its exercise, and raw requests that reach what no seeded wiring does."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.registers import INDEX_BITS, Register, likelihood_entries, step_cycles
from aplysia.golden.temperon import formats as f
from aplysia.sim.regress import generic
from aplysia.sim.regress.bus_bins import BUS_BINS, on
from aplysia.sim.regress.case import Action, Request, Send, tiled
from aplysia.sim.regress.draw import Rng, near_misses, one_of, pace, scattered, size, values
from aplysia.sim.regress.session import Bins
from aplysia.sim.regress.temperon import session as dense
from aplysia.sim.regress.temperon.tests import ripe_levels, some_weights

_RUN, _REPLAY, _SENSES, _CONNECTION, *_ = map(int, Register)
_ALL = 2**WORD_BITS - 1

BINS: Bins = {
    "age.at_its_limit": lambda t: t["likelihood"] & f.MAX_AGE == f.MAX_AGE,
    "sum.beyond_one_weight": lambda t: abs(t["cells"]) > 4 * f.WEIGHT_LIMIT,
    "reset.as_a_row_is_written": lambda t: on(t, "rst", "writing"),
}


def is_allowed(p: SparseParams, request: Request) -> bool:
    """Whether a request keeps to the contract of its register."""
    write, address, data = request
    if write and address == Register.CONNECTION:
        made, place = divmod(data % 2**p.word_bits >> p.weight_bits, 2**p.place_bits)
        return not made or (place < p.groups and abs((data + 2**15) % 2**16 - 2**15) <= p.weight_limit)
    has_a_range = Register.X <= address <= Register.DOT_Y or 0 <= address - Register.LIKELIHOOD < p.sources
    return not has_a_range or dense.is_allowed(p, request)


class SparseSession(generic.TrafficSession):
    cycle_bins = {**BUS_BINS, **BINS}  # noqa: RUF012

    def is_allowed(self, request: Request) -> bool:
        return is_allowed(self.params, request)


def _connections(rng: Rng, p: SparseParams, weights: Sequence[int], alike: bool = False) -> Iterator[Request]:
    """Often they crowd on one place, so that each sum meets the one before it in the pipeline."""
    spread, made = (1, 1) if alike else (one_of(rng, 1, 2, 9), one_of(rng, 1, 1, 0.7))
    places = values(rng, spread, 0, p.groups - 1)
    for weight in weights:
        place = (rng.random() < made) << p.place_bits | one_of(rng, *places)
        yield 1, _CONNECTION, place << p.weight_bits | weight % 2**p.weight_bits


def _likelihood(rng: Rng, source: int, level: int) -> Request:
    age = values(rng, 1, 1, one_of(rng, 2, 3, 20, f.MAX_AGE))[0]
    return 1, Register.LIKELIHOOD + source, level << f.AGE_BITS | age


def _levels(rng: Rng, p: SparseParams) -> Iterator[Request]:
    levels = values(rng, p.sources, 0, f.LEVEL_MARK - 1, ripe_levels(rng), 0.6)
    return (_likelihood(rng, source, level) for source, level in enumerate(levels))


def _wiring(rng: Rng, p: SparseParams, weights: Sequence[int], alike: bool = False) -> Iterator[Request]:
    """The weights repeat if there are too few. With `alike`, every source reaches the same cells."""
    every = tiled(weights, p.sources * p.fan_out).tolist()
    for number, word in enumerate(_connections(rng, p, every, alike), 1):
        yield word
        if number % p.fan_out == 0:
            yield 1, Register.STORE + number // p.fan_out - 1, 0


def _start(rng: Rng, p: SparseParams) -> Iterator[Request]:
    """Any likelihoods, outputs and senses."""
    yield from _levels(rng, p)
    share = one_of(rng, 1, 0.5, 0.1)
    for address in (*range(Register.OUTPUTS, Register.OUTPUTS + p.groups), _SENSES):
        yield 1, address, sum(1 << bit for bit in range(WORD_BITS) if rng.random() < share)


def _look(p: SparseParams) -> Iterator[Request]:
    """Every row comes into the buffer, which is a probe."""
    for source in range(p.sources):
        yield from (
            (1, Register.FETCH + source, 0),
            (0, _CONNECTION, 0),
            (0, Register.LIKELIHOOD + source, 0),
        )
    yield from ((0, Register.OUTPUTS + place, 0) for place in range(p.groups))


def corners(rng: Rng, p: SparseParams) -> Iterator[Action]:
    """Weights at their limits, of any size or so small that sums tie, and levels on the edge of a mark."""
    limit, count = p.weight_limit, p.sources * p.fan_out
    for weights in (
        [one_of(rng, limit, -limit)],
        some_weights(rng, p, limit, 0.7),
        scattered(rng, count, -limit, limit),
        [one_of(rng, 1, f.WEIGHT_STEP) * n for n in values(rng, count, -2, 2)],
        [1 << int(bit) for bit in rng.integers(limit.bit_length(), size=count)],
    ):
        requests = list(_wiring(rng, p, weights))
        for _ in range(1 + 60 // p.sources):
            requests += [*_start(rng, p), (1, one_of(rng, _RUN, _REPLAY), size(rng, 1, 8))]
        yield Send(requests=[*requests, *_look(p)], **pace(rng))
    requests = list(_wiring(rng, p, [1 << limit.bit_length() - 1], alike=True))
    for bit in range((p.sources - 1).bit_length()):  # the sum is a single bit, above those of a weight
        active = sum(1 << int(source) for source in rng.permutation(p.sources)[: 1 << bit])
        requests += [(1, Register.OUTPUTS + n, active >> n * p.fan_out & _ALL) for n in range(p.groups)]
        requests += [(1, _SENSES, active >> p.cells), (1, _REPLAY, 1)]
    yield Send(requests=[*requests, *_look(p)])


def silence(rng: Rng, p: SparseParams) -> Iterator[Action]:
    """Senses that return as their ages saturate, or just when a counter of any width would have wrapped."""
    yield Send(requests=list(_wiring(rng, p, [-f.WEIGHT_ONE])))
    for gap in (f.MAX_AGE + int(rng.integers(-3, 3)), one_of(rng, 512, 1024) + int(rng.integers(-3, 3))):
        steps = [(1, _SENSES, 0), (1, _REPLAY, gap), (1, _SENSES, _ALL), (1, _REPLAY, 2)]
        yield Send(requests=[*_levels(rng, p), *steps, *_look(p)])


def traffic(rng: Rng, p: SparseParams) -> Iterator[Action]:
    """Requests in any order, and resets at any moment of them or of a step that learns."""
    yield Send(requests=list(_wiring(rng, p, some_weights(rng, p, p.weight_limit, 0.3))))
    for _ in range(4):
        requests = [request for _ in range(30) for request in _burst(rng, p) if is_allowed(p, request)]
        yield Send(requests=requests, reset_at=one_of(rng, None, size(rng, 0, 1000)), **pace(rng))
    for _ in range(1 + 200 // p.sources):
        yield Send(requests=[*_start(rng, p), (0, _SENSES, 0)])
        request = one_of(rng, (1, _REPLAY, 3), (1, _REPLAY, 3), *_burst(rng, p))
        reset_at = int(rng.integers(one_of(rng, 16, step_cycles(p, p.sources))))
        yield Send(requests=[request, (0, _SENSES, 0)], reset_at=reset_at, **pace(rng))
        yield Send(requests=[(1, _REPLAY, 1), (0, Register.OUTPUTS.value, 0)])
    yield Send(requests=list(_look(p)))


def _burst(rng: Rng, p: SparseParams) -> Iterator[Request]:
    """Some of them may break their contracts."""
    known, write = int(one_of(rng, *Register)), int(rng.random() < 0.7)
    for _ in range(size(rng, 1, 4)):
        address = known + int(rng.integers(p.sources + 1)) * bool(known >> INDEX_BITS)
        if known == _CONNECTION and write:
            yield from _connections(rng, p, scattered(rng, 1, -p.weight_limit, p.weight_limit))
        elif known == Register.LIKELIHOOD and write:
            yield _likelihood(rng, address - known, int(rng.integers(f.LEVEL_MARK)))
        else:
            low, high = (0, 4) if known <= _REPLAY else dense.data_range(p, known % 2**INDEX_BITS or _SENSES)
            yield write, address, values(rng, 1, low, high)[0] % 2**WORD_BITS


def addresses(rng: Rng, p: SparseParams) -> Iterator[Action]:
    """A read and a write of addresses that just miss a register, and then a look at what they did."""
    requests = [*_wiring(rng, p, some_weights(rng, p, p.weight_limit, 0)), *_start(rng, p)]
    for known in map(int, Register):
        if p.turtle or not Register.X <= known <= Register.DOT_Y:
            index = int(rng.integers(p.groups if known == Register.OUTPUTS else p.sources))
            for address in near_misses(rng, known + index * bool(known >> INDEX_BITS)):
                requests += [(1, address, int(rng.integers(1, 4))), (0, address, 0)]
                requests += [(1, _REPLAY, 1)] * (known == _SENSES)
    yield Send(requests=[request for request in requests if is_allowed(p, request)] + [*_look(p)])


def counts(rng: Rng, p: SparseParams) -> Iterator[Action]:
    """Runs of up to 100,000 steps, and then one with each bit of the count, cut off by a reset."""

    def run(steps: int, **fields: Any) -> Send:
        return Send(requests=[(1, _REPLAY, steps), (0, _SENSES, 0)], **fields)

    most = 2_000_000 // step_cycles(p, 0)
    yield from (run(size(rng, 1, 40)) for _ in range(4))
    yield run(int(rng.integers(most if rng.random() < 0.05 else most // 100)))
    few_steps = likelihood_entries(p) + 30 + 6 * step_cycles(p, 0)
    for bit in range(WORD_BITS):
        yield run((1 << bit) + one_of(rng, 0, 1, 2, 3), reset_at=few_steps)


_PLAIN = generic.suite_for("sparse")
SUITE = dataclasses.replace(
    _PLAIN,
    designs=[*_PLAIN.designs, {"cells": 14, "fan_out": 4, "turtle": False, "senses": 32}],
    session=SparseSession,
    actions=generic.Exercise | Send,
    tests=(corners, silence, traffic, addresses, counts, *_PLAIN.tests),
    other_bins=(*_PLAIN.other_bins, BINS),
)
