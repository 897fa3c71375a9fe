"""The Temperon's pool of designs, and its tests."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS
from aplysia.golden.temperon import formats as f
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import TURTLE_STRIDE, Register, coordinates, shared_words
from aplysia.golden.temperon.state import Record
from aplysia.golden.temperon.timing import step_cycles
from aplysia.sim.regress.case import Action, Request, Send
from aplysia.sim.regress.draw import Rng, bits, near_misses, one_of, pace, scattered, size, values
from aplysia.sim.regress.suite import Suite, of_design
from aplysia.sim.regress.temperon.bins import CYCLE_BINS, DESIGN_BINS, PLACE_BINS, RUN_BINS
from aplysia.sim.regress.temperon.places import at_a_wall, on_a_boundary
from aplysia.sim.regress.temperon.session import (
    ACTIONS,
    MAX_STEPS,
    Load,
    Read,
    Run,
    TemperonSession,
    Visit,
    data_range,
    is_allowed,
)

_SOCIAL = {"turtles": 2, "sight": 0.5, "senses": 3, "cone": 30}
_RESTLESS = {"forced_oscillation": False, "random_increment": True}
DESIGNS: list[dict[str, Any]] = [
    {"cells": 3},
    {"cells": 10, "lanes": 4, **_SOCIAL, **_RESTLESS, "rescale": True, "bias": 0.1, "fire_on_tie": True},
    {"cells": 16},
    {"cells": 2, "lanes": 1, "turtle": False, "senses": 37, "weight_bits": 19, "swapped": True},
    {"cells": 35, "lanes": 18},
    {"cells": 5, "lanes": 2, "turtle": False, "senses": 0, **_RESTLESS, "sign_aware": False, "growth": True},
    {"cells": 7, "lanes": 3, "has_dot": False, "learning": False, "bias": -0.2},
    {"cells": 4, "rescale": True, "zero_diagonal": False, "forced_oscillation": False, "fire_on_tie": True},
    {"cells": 5, "lanes": 2, "reward": True},
    {"cells": 17, "reward": True, "turtle": False, "senses": 26, "zero_diagonal": False},
    {"cells": 2, "reward": True, "senses": 3, "has_dot": False, "learning": False},
]

_MOST_WEIGHTS = 1999
"""A larger network's weights repeat. It is prime, so that no two rows or lanes come out alike."""


def some_weights(rng: Rng, p: TemperonParams, limit: int, share: float) -> list[int]:
    """Up to `limit` either way. That share of them lie where a step or two meets the limit or zero."""
    steps = (0, f.WEIGHT_STEP, limit - f.WEIGHT_STEP, limit - 2 * f.WEIGHT_STEP)
    corners = [sign * weight for sign in (1, -1) for weight in steps]
    return values(rng, min(p.sources * p.cells, _MOST_WEIGHTS), -limit, limit, corners, share)


def ripe_levels(rng: Rng) -> list[int]:
    """The least levels that earn a mark, and the nearest for which one bit decides the comparison."""
    ripe = [math.ceil((f.LEVEL_MARK - f.LEVEL_STEP) * 2**f.LEVEL_FRACTION / f.DECAY[age]) for age in (1, 2)]
    bit = int(rng.integers(f.LEVEL_BITS))
    return ripe + [(level >> bit) + above << bit for level in ripe for above in (0, 1)]


def _load(rng: Rng, p: TemperonParams, **fixed: Any) -> Load:
    """Any state, but for the `fixed` fields."""
    ripe = ripe_levels(rng)
    places = [tuple(values(rng, 2, -f.WORLD_ONE, f.WORLD_ONE)) for _ in range(1 + p.turtles)]
    drawn: dict[str, Any] = {
        "weights": some_weights(rng, p, one_of(rng, f.WEIGHT_ONE, p.weight_limit), one_of(rng, 0, 0.3)),
        "cut": one_of(rng, (), bits(rng, 53)) if p.masked else (),
        "outputs": bits(rng, p.cells),
        "levels": values(rng, p.sources, 0, f.LEVEL_MARK - 1, ripe, 0.6),
        "ages": values(rng, p.sources, 1, one_of(rng, 2, 3, 20, f.MAX_AGE)),
        "pose": [value for place in places[1:] for value in (*place, *values(rng, 1, 0, f.HEADINGS - 1))],
        "dot": places[0],
        "seed": int(rng.integers(1 << 30)) * (p.random_increment or p.reward),
    }
    if p.reward:
        most = one_of(rng, 40, 2**15 - 1)
        drawn["traces"] = values(rng, min(p.sources * p.cells, _MOST_WEIGHTS), -most - 1, most)
        earned, mean = _rewards(rng, 2)
        still, sensed = (
            one_of(rng, 0, f.PATIENCE - 1, 2 * f.PATIENCE - 1),
            int(rng.integers(1 << f.SENSED_BITS)),
        )
        drawn["shared"] = earned * (p.turtle and p.has_dot), mean << f.MEAN_SHIFT, still, sensed
    return Load(**drawn | fixed, **pace(rng))


def _rewards(rng: Rng, count: int) -> list[int]:
    """Rewards of every size."""
    return [
        reward >> one_of(rng, 0, int(rng.integers(11)))
        for reward in values(rng, count, -f.REWARD_ONE, f.REWARD_ONE)
    ]


def _run(rng: Rng, p: TemperonParams, most: int) -> Run:
    steps = one_of(rng, size(rng, 0, most), int(rng.integers(most)))
    replay = not p.turtle or rng.random() < 0.4
    senses = bits(rng, p.senses * size(rng, 1, 16)) if replay else ()
    return Run(steps=steps, senses=senses, rewards=_rewards(rng, 23 * p.reward), **pace(rng))


def mixed(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """Any state, and then runs in and out of the world."""
    for _ in range(3):
        yield _load(rng, p)
        yield from (_run(rng, p, 200) for _ in range(3))
        yield Read(**pace(rng))


def ties(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """Weights of so few values that sums tie, or miss by the least amount, and weights pass through zero."""
    for unit in (1, f.WEIGHT_STEP, f.WEIGHT_STEP):
        yield _load(
            rng, p, weights=[unit * n for n in values(rng, min(p.sources * p.cells, _MOST_WEIGHTS), -2, 2)]
        )
        yield from (_run(rng, p, 20) for _ in range(4))
        yield Read()
    for _ in range(4):  # one source at a time is active, and each weight is a single bit
        weights = 1 << rng.integers(p.weight_limit.bit_length(), size=min(p.sources * p.cells, _MOST_WEIGHTS))
        yield _load(rng, p, weights=weights.tolist(), outputs=[0])
        yield Run(steps=1, senses=[int(n == 0) for n in rng.permutation(p.senses)] or [0])
    for bit in range((p.sources - 1).bit_length()):  # the sum is a single bit, above those of a weight
        active = [int(n < 1 << bit) for n in rng.permutation(p.sources)]
        yield _load(rng, p, weights=[1 << p.weight_limit.bit_length() - 1], cut=(), outputs=active[: p.cells])
        yield Run(steps=1, senses=active[p.cells :] or [0])


def extremes(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """Every source active, on weights at or next to their limits."""
    near = some_weights(rng, p, p.weight_limit, 1)
    for weights in ([p.weight_limit], [-p.weight_limit], near, [abs(weight) for weight in near]):
        yield _load(rng, p, weights=weights, cut=(), outputs=[1])
        yield Run(steps=size(rng, 10, 80), senses=[1], **pace(rng))
        yield Read()


def limits(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """One weight of each cell moves to its limit, or just short of it or past it, whatever its increment."""
    for _ in range(1 + 60 // p.sources):
        weights, source = np.zeros((p.sources, p.cells), int), int(rng.integers(p.sources))
        weights[source] = rng.choice([-1, 1], p.cells) * (p.weight_limit // 2)
        load = _load(rng, p, weights=weights.ravel().tolist(), cut=(), levels=[f.LEVEL_MARK - 1], ages=[1])
        model, record = Model(p), Record.empty(p, 1)
        record.senses[:] = 1
        model.load(load.state(p))
        model.run(record, replay=True)
        moves = model.state().weights[source] - weights[source]
        past = np.array(scattered(rng, p.cells, -f.WEIGHT_STEP, f.WEIGHT_STEP))
        weights[source] = np.sign(weights[source]) * (p.weight_limit + past) - moves
        load.weights = weights.clip(-p.weight_limit, p.weight_limit).ravel().tolist()
        yield from (load, Run(steps=2, senses=[1]))
    yield Read()


def silence(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """Senses that return as their ages saturate, or just when a counter of any width would have wrapped."""
    for gap in (f.MAX_AGE + int(rng.integers(-1, 3)), one_of(rng, 512, 1024) + int(rng.integers(3))):
        yield _load(rng, p, weights=[-f.WEIGHT_ONE], levels=[f.LEVEL_MARK - 1], ages=[1], outputs=[0])
        yield Run(steps=gap + 8, senses=[0] * p.senses * (gap - 1) + [1] * p.senses * 9 or [0])
        yield Read()


def world(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """A turtle about to cross an edge or to turn through up, and a dot on the boundary of a sense."""
    for _ in range(24):
        heading = values(rng, 1, 0, f.HEADINGS - 1, (0, 45, 90, 135), 0.7)[0]
        edges = (f.WORLD_ONE - f.STRIDE, f.STRIDE - f.WORLD_ONE)
        x, y = values(rng, 2, -f.WORLD_ONE, f.WORLD_ONE, edges, one_of(rng, 0, 1))
        yield _load(
            rng,
            p,
            weights=values(rng, 7, -f.WEIGHT_STEP, f.WEIGHT_ONE),
            outputs=one_of(rng, [1], [1], [1, 0], [0, 1]),
            pose=(x, y, heading, *_seen_from(rng, p, x, y, heading, round(p.sight * f.WORLD_ONE)), heading),
            dot=_seen_from(rng, p, x, y, heading, f.NEAR),
        )
        yield Run(steps=size(rng, 2, 12))


def _seen_from(rng: Rng, p: TemperonParams, x: int, y: int, heading: int, radius: int) -> tuple[int, ...]:
    """A place that is often on the edge of a half-plane or of the cone, or about `radius` away."""
    turn = one_of(rng, 0, 90, -90, 180, p.cone / 2, -p.cone / 2, rng.uniform(0, 360))
    bearing = math.radians(360 * heading / f.HEADINGS + turn)
    away = one_of(rng, 0, 1, radius, radius + int(rng.integers(-300, 300)), size(rng, 1, f.WORLD_ONE))
    place = (x + round(away * math.sin(bearing)), y - round(away * math.cos(bearing)))
    return tuple(min(max(value, -f.WORLD_ONE), f.WORLD_ONE) for value in place)


def boundaries(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """Hundreds of places at which the last bit of a sum decides a sense, or whether a wall is crossed."""
    # The cells are on together, in every other step if they oscillate, so each visit makes one move forward.
    yield _load(rng, p, weights=[p.weight_limit // 2], cut=(), outputs=[1])
    if p.turtle:
        turtle, steps = int(rng.integers(p.turtles)), 1 + p.forced_oscillation
        yield Visit(places=[at_a_wall(rng) for _ in range(50)], steps=steps, turtle=turtle)
        yield Visit(places=[on_a_boundary(rng, p.cone) for _ in range(400)], turtle=turtle)
    if p.turtles > 1:
        yield Send(requests=[request for _ in range(100) for request in _just_in_sight(rng, p)])
    yield Read()


def _just_in_sight(rng: Rng, p: TemperonParams) -> Iterator[Request]:
    """Put two of the turtles where the last bit of their distance decides whether they sense each other."""
    x, y, _, *other = on_a_boundary(rng, p.cone, ["near"], round(p.sight * f.WORLD_ONE))
    for turtle, place in zip(sorted(rng.permutation(p.turtles)[:2].tolist()), ((x, y), other), strict=True):
        for axis, value in enumerate(place):
            yield 1, Register.X + TURTLE_STRIDE * turtle + axis, value % 2**WORD_BITS


def resets(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """A reset at any moment of a load, a run or a read, and more work straight after it."""
    yield _load(rng, p)
    for _ in range(12):
        yield _load(rng, p, levels=[f.LEVEL_MARK - 1], ages=[1], outputs=[1])
        yield Run(steps=3, senses=[1], reset_at=int(rng.integers(one_of(rng, 40, 200))))
        for _ in range(2):
            cut = one_of(rng, _load(rng, p), _run(rng, p, 50), _run(rng, p, 50), Read(**pace(rng)))
            cut.reset_at = one_of(rng, size(rng, 0, 400), int(rng.integers(40)))
            yield cut
        yield one_of(rng, _run(rng, p, 12), Read())
    yield Read()


def traffic(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """Requests in any order, which load weights in mid-run and leave records unread."""
    yield _load(rng, p)
    for _ in range(8):
        requests = [request for _ in range(30) for request in _burst(rng, p) if is_allowed(p, request)]
        yield Send(requests=requests, reset_at=one_of(rng, None, size(rng, 0, 3000)), **pace(rng))
    yield Read()
    yield from (_load(rng, p), _run(rng, p, 30), Read())


def _burst(rng: Rng, p: TemperonParams) -> Iterator[Request]:
    known = int(
        one_of(rng, *Register, *coordinates(p)[5:], Register.RECORD, Register.WEIGHT, Register.LIKELIHOOD)
    )
    address = known ^ 1 << int(rng.integers(ADDRESS_BITS)) if rng.random() < 0.2 else known
    write = int(rng.random() < (0.2 if known in (Register.RECORD, Register.CYCLES) else 0.7))
    for _ in range(one_of(rng, 1, 1, 2, size(rng, 1, 40))):
        at = address + int(rng.integers(shared_words(p))) * (known == Register.LIKELIHOOD)
        low, high = (0, 8) if at <= Register.REPLAY else data_range(p, at)
        yield write, at, values(rng, 1, low, high)[0] % 2**WORD_BITS


def addresses(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """A read and a write of addresses that just miss a register, and then a look at what they did."""
    yield _load(rng, p)
    requests: list[Request] = []
    for known in sorted({*map(int, Register), *coordinates(p)}):
        requests.append((1, Register.SENSES.value, 0))
        for address in near_misses(rng, known):
            requests += [
                (1, address, int(rng.integers(1, 4))),
                (0, Register.WEIGHT.value, 0),
                (0, address, 0),
            ]
        requests.append((1, Register.REPLAY.value, 1))
    yield Send(requests=[request for request in requests if is_allowed(p, request)], **pace(rng))
    yield Read()


def counts(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """Runs of up to 150,000 steps, and then one with each bit of the count, cut off by a reset."""

    def run(steps: int, reset_at: int | None = None) -> Send:
        return Send(
            requests=[(1, Register.RUN.value, steps), (0, Register.CYCLES.value, 0)], reset_at=reset_at
        )

    yield _load(rng, p, weights=[-f.WEIGHT_ONE], outputs=[0])
    yield from (run(size(rng, 1, 200)) for _ in range(8))
    scale = 50 if rng.random() < 0.05 else one_of(rng, 1, 1, 2, 4)
    yield run(size(rng, 1000, 3000) * scale + int(rng.integers(scale)))
    few_steps = 2 * p.sources + 6 * step_cycles(p, min(p.senses, 4))
    for bit in range(WORD_BITS):
        yield run((1 << bit) + one_of(rng, 0, 1, 2, 3), few_steps)
    yield run(2**WORD_BITS - 1, size(rng, few_steps, 2000 + few_steps))
    yield Read()


def long(rng: Rng, p: TemperonParams) -> Iterator[Action]:
    """Millions of cycles of learning, from several starts."""
    steps = min(MAX_STEPS, 16_000_000 // ((p.lanes + 8) * (step_cycles(p, p.sources // 2) + 10)))
    for _ in range(6):
        yield _load(rng, p)
        yield Run(steps=steps, senses=() if p.turtle else bits(rng, 1009))
        yield _run(rng, p, steps // 20 + 1)
        yield Read()


SUITE = Suite(
    **of_design("temperon"),
    designs=DESIGNS,
    session=TemperonSession,
    actions=ACTIONS,
    tests=(
        mixed,
        ties,
        extremes,
        limits,
        silence,
        world,
        boundaries,
        resets,
        traffic,
        addresses,
        counts,
        long,
    ),
    design_bins=DESIGN_BINS,
    other_bins=(CYCLE_BINS, PLACE_BINS, RUN_BINS),
)
