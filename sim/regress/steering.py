"""The steering design's suite: its exercise, and raw requests for the switch and the pilot."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from aplysia.boards.designs.steering import SteeringDesign, SteeringSizes
from aplysia.golden.bus import WORD_BITS
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.registers import INDEX_BITS, MAX_ATTEMPTS, OUTPUT_BITS, Region
from aplysia.golden.steering.params import PATTERNS, WORLD, SteeringParams
from aplysia.golden.steering.registers import COORDINATES, NEURON_BITS, PILOT, TEMPERON, Line, Phase, Register
from aplysia.golden.temperon import registers as temperon_registers
from aplysia.sim.regress import generic
from aplysia.sim.regress.bus_bins import BUS_BINS, on
from aplysia.sim.regress.case import Action, Request, Send
from aplysia.sim.regress.draw import Rng, near_misses, one_of, pace, size, values
from aplysia.sim.regress.lilarti import program_tests
from aplysia.sim.regress.lilarti import session as lilarti
from aplysia.sim.regress.lilarti.programs import Contents, Program
from aplysia.sim.regress.session import Bins
from aplysia.sim.regress.temperon import session as temperon

_RUN, _FIRST_OUTPUT, _SENSES, _PASSES, _TEACHER = (PILOT + register for register in Register)
_EFFORT = Region.EFFORT << INDEX_BITS

BINS: Bins = {
    "contest.tie": lambda t: (
        on(t, "best")
        & (t["phase"] == Phase.ANSWERING)
        & (t["line"] < Line.RECORD)
        & (t["line"] > Line.OUTPUTS)
        & (t["word"] >> 16 == t["best"])
    ),
    "count.long_lesson": lambda t: (
        (t["line"] == Line.TEACH) & (t["phase"] == Phase.ANSWERING) & (t["word"] & MAX_ATTEMPTS >= 200)
    ),
    "count.top_bit_of_the_passes": lambda t: t["passes"] >> WORD_BITS - 1,
    "count.top_bit_of_the_steps": lambda t: t["steps"] >> WORD_BITS - 1,
    "reset.in_a_step": lambda t: on(t, "rst", "steps", "line"),
}


def is_allowed(p: SteeringParams, request: Request) -> bool:
    """Whether a request keeps to its part's contract, and leaves the dither processor's program alone."""
    write, address, data = request
    if address >= PILOT:
        return address - PILOT not in COORDINATES or temperon.is_allowed(
            WORLD, (write, address - PILOT, data)
        )
    if address >= TEMPERON:
        return temperon.is_allowed(p.temperon, (write, address - TEMPERON, data))
    return address == _EFFORT or (
        lilarti.is_allowed(p.lilarti, request) and not lilarti.changes_a_ram(request)
    )


class SteeringSession(generic.TrafficSession):
    """A `Program` gives the dither processor outputs and passes that no pupil's net would."""

    cycle_bins = {**BUS_BINS, **BINS}  # noqa: RUF012
    _loaded = False

    def is_allowed(self, request: Request) -> bool:
        if not self._loaded:
            raise InputError("a whole `exercise` or `program` must come first")
        return is_allowed(self._parts, request)

    def do(self, action: Any) -> None:
        if isinstance(action, Send):
            return super().do(action)
        self._loaded, self._parts = False, SteeringDesign(self.params).parts
        if isinstance(action, Program):
            self.transact(*Contents(action, self._parts.lilarti).requests())
        else:
            super().do(action)
        self._loaded = True


def _word(rng: Rng) -> int:
    return int(rng.integers(1 << WORD_BITS))


def _burst(rng: Rng) -> Iterator[Request]:
    """Some of them may break their contracts."""
    coordinate = one_of(rng, *COORDINATES)
    place = values(rng, 1, *temperon.data_range(WORLD, coordinate))[0] % 2**WORD_BITS
    dense = one_of(rng, *temperon_registers.Register, temperon_registers.Register.WEIGHT)
    yield from one_of(
        rng,
        [(1, _RUN, size(rng, 0, 3))],
        [(1, one_of(rng, _FIRST_OUTPUT, _PASSES), _word(rng)), (1, _RUN, 1)],
        [(1, _TEACHER + int(pattern), _word(rng)) for pattern in rng.integers(PATTERNS, size=20)],
        [(1, PILOT + coordinate, place), (0, PILOT + coordinate, _word(rng)), (0, _SENSES, 0)],
        [(0, PILOT + one_of(rng, *Register, *COORDINATES), _word(rng))],
        [(1, TEMPERON + dense, one_of(rng, _word(rng), 1) if dense > 2 else 1), (0, TEMPERON + dense, 0)],
        [(1, TEMPERON + temperon_registers.Register.LIKELIHOOD, _word(rng) >> 1)],
        [
            (
                int(rng.integers(2)),
                int(rng.integers(TEMPERON)) & ~one_of(rng, 0, 2**INDEX_BITS - 2),
                _word(rng),
            )
        ],
    )


def _allowed(p: SteeringParams, requests: list[Request]) -> list[Request]:
    """Random words would also ask for endless runs."""
    counts = (_EFFORT, *range(TEMPERON, TEMPERON + temperon_registers.Register.SENSES), _RUN)
    return [
        (w, int(at), data)
        for w, at, data in requests
        if is_allowed(p, (w, at, data)) and (at not in counts or data < 4)
    ]


def traffic(rng: Rng, sizes: SteeringSizes) -> Iterator[Action]:
    """Requests for all three parts in any order, with steps between them and resets at any moment."""
    yield generic.Exercise(seed=int(rng.integers(1 << 30)))
    for _ in range(8):
        requests = _allowed(SteeringDesign(sizes).parts, [r for _ in range(20) for r in _burst(rng)])
        yield Send(requests=requests, reset_at=one_of(rng, None, int(rng.integers(1000))), **pace(rng))


def addresses(rng: Rng, sizes: SteeringSizes) -> Iterator[Action]:
    """A read and a write of addresses that just miss one of the pilot's, and steps to show what they did."""
    yield generic.Exercise(seed=int(rng.integers(1 << 30)))
    requests: list[Request] = []
    for known in (*Register, *COORDINATES):
        for address in near_misses(
            rng, PILOT + known + int(rng.integers(PATTERNS)) * (known == Register.TEACHER)
        ):
            requests += [(1, address, int(rng.integers(1, 4))), (0, address, 0)]
        requests.append((1, _RUN, 1))
    yield Send(requests=_allowed(SteeringDesign(sizes).parts, requests))


def contests(rng: Rng, sizes: SteeringSizes) -> Iterator[Action]:
    """Any three neurons as the outputs, which are often the same or differ in a single bit."""
    for _ in range(3):
        base = int(rng.integers(1 << OUTPUT_BITS))
        flips = (1 << rng.integers(OUTPUT_BITS, size=(2, 61))) * (rng.random((2, 61)) < 0.5)
        program = program_tests.any_outputs(
            rng, SteeringDesign(sizes).parts.lilarti, (base ^ flips[0] ^ flips[1]).tolist()
        )
        firsts = values(rng, 24, 0, 2**NEURON_BITS - 1, [1 << int(rng.integers(NEURON_BITS))])
        yield program
        yield Send(
            requests=[request for first in firsts for request in ((1, _FIRST_OUTPUT, first), (1, _RUN, 1))]
        )


def counts(rng: Rng, sizes: SteeringSizes) -> Iterator[Action]:
    """Lessons that are never learned, so that the passes run high; then each bit of both counts."""
    attempts = MAX_ATTEMPTS - size(rng, 0, 9999) if rng.random() < 1 / 12 else size(rng, 200, 1000)
    yield program_tests.never_learned(attempts=1)
    yield Send(requests=[(1, _EFFORT, attempts), *5 * [(1, _RUN, 1), (0, _PASSES, 0)]])
    for bit in range(WORD_BITS):
        for passes in _word(rng) | (2 << bit) - 1, _word(rng):
            requests = [(1, _EFFORT, size(rng, 1, 3)), (1, _PASSES, passes), (0, _PASSES, 0), (1, _RUN, 1)]
            yield Send(requests=[*requests, (0, _PASSES, 0)])
    for steps in (*(1 << bit for bit in range(WORD_BITS)), *(_word(rng) for _ in range(8))):
        yield Send(requests=[(1, _EFFORT, 1), (1, _RUN, steps), (0, _PASSES, 0)], reset_at=400)


_PLAIN = generic.suite_for("steering")
SUITE = dataclasses.replace(
    _PLAIN,
    session=SteeringSession,
    actions=generic.Exercise | Send | Program,
    tests=(traffic, addresses, contests, counts, *_PLAIN.tests),
    other_bins=(*_PLAIN.other_bins, BINS),
)
