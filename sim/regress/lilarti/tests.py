"""LILARTI's pool of designs, and its tests."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.compiler import Image
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import FULL_CATALYST, MAX_OUTPUT, WEIGHT_ONE, Genome
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.genome.sizing import sized_genome
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import mask_bits
from aplysia.golden.lilarti.registers import INDEX_BITS, MAX_ATTEMPTS, ROW_BITS, Region
from aplysia.sim.regress.case import Action, Request, Send, plain
from aplysia.sim.regress.draw import Rng, bits, one_of, pace, size, values
from aplysia.sim.regress.lilarti.bins import CYCLE_BINS, DESIGN_BINS, LESSON_BINS, NET_BINS, RUN_BINS
from aplysia.sim.regress.lilarti.program_tests import contests, patience, programs, repeats
from aplysia.sim.regress.lilarti.saved import Run, migrated
from aplysia.sim.regress.lilarti.session import (
    ACTIONS,
    LilartiSession,
    Load,
    Present,
    Read,
    Store,
    Teach,
    capacity,
    changes_a_ram,
    is_allowed,
)
from aplysia.sim.regress.suite import Suite, of_design

_REGIONS = 1 << ADDRESS_BITS - INDEX_BITS
_ROOMY = {"groups": 64, "links": 16, "sigmoid_entries": 4096, "inverse_entries": 4096}
DESIGNS: list[dict[str, Any]] = [
    {"lanes": 2, **_ROOMY, "example_values": 256},
    {"lanes": 5, "rows": 300, "groups": 21, "neurons": 48, "sheets": 5, "links": 11, "instructions": 400},
    {"lanes": 1, **_ROOMY, "rows": 1024, "example_values": 64},
    {},
    {"lanes": 35, "rows": 200, "example_values": 512},
]


def _written(value: Any) -> Any:
    """A genome, or part of one, with its defaults left out."""
    if is_dataclass(value):
        given = (field for field in fields(value) if getattr(value, field.name) != field.default)
        return {field.name: _written(getattr(value, field.name)) for field in given}
    return [_written(item) for item in value] if isinstance(value, tuple) else value


def _any_genome(rng: Rng, room: int) -> Genome:
    """Now and then its last hidden sheet cannot learn, so that a backward wave stops short."""
    side = one_of(rng, 2, 3, 4, 5, 5) * room // 6 or 1
    genome = random_genome(int(rng.integers(2**32)), side=side, hidden=room // 2)
    fixed = [sheet.name for sheet in genome.sheets if sheet.name.startswith("hidden")][-1:]
    if rng.random() < 0.8:
        return genome
    links = [
        replace(link, bundles=[replace(bundle, catalyst=0) for bundle in link.bundles])
        if link.target in fixed
        else link
        for link in genome.links
    ]
    return replace(genome, links=links)


def _dense_genome(rng: Rng, room: int) -> Genome:
    """With room, enough sources to saturate an input."""
    return sized_genome((room, room + 1), [size(rng, 1, room)], size(rng, 1, room))


def _broad_genome(rng: Rng, room: int) -> Genome:
    """With room, more neurons than a mask has bits, and enough groups alike for the program to repeat."""
    return sized_genome((size(rng, 1, room), 1), [size(rng, 1, room)], int(rng.integers(room, 8 * room)))


def _load(
    rng: Rng, p: LilartiParams, genome: Callable[[Rng, int], Genome] = _any_genome, **fixed: Any
) -> tuple[Load, int]:
    """A net that fits the design, and the number of its sensors. Each net that does not leaves less room."""
    for tried in range(48):
        load = Load(
            genome=plain(_written(genome(rng, max(6 - tried // 4, 1)))), seed=tried, **fixed, **pace(rng)
        )
        with contextlib.suppress(InputError):
            Image(net := load.net(), p.lanes).check(p)
            return load, len(net.neurons(Role.SENSOR))
    raise InputError("the design is too small for any of the regression's nets")


def _store(rng: Rng, sensors: int, examples: int = 6) -> Store:
    def example() -> list[int]:
        levels = one_of(
            rng, [500] * sensors, [MAX_OUTPUT] * sensors, *2 * [values(rng, sensors, 0, MAX_OUTPUT)]
        )
        return [level * lit for level, lit in zip(levels, bits(rng, sensors), strict=True)]

    rows = [value for _ in range(min(examples, 29)) for value in example()]
    return Store(examples=examples, values=rows, **pace(rng))


def _order(rng: Rng, turns: int) -> list[int]:
    return values(rng, turns, 0, 4095, share=0)


def _teach(rng: Rng, turns: int = 4, attempts: int = 8) -> Teach:
    recognize = one_of(rng, False, True)
    return Teach(order=_order(rng, turns), attempts=size(rng, 1, attempts), recognize=recognize, **pace(rng))


def _lessons(rng: Rng, load: Load, sensors: int, examples: int = 6) -> Iterator[Action]:
    yield from (load, _store(rng, sensors, examples))
    yield from (_teach(rng, one_of(rng, 1, 4)) for _ in range(4))
    yield from (Present(order=_order(rng, 3), **pace(rng)), Read(**pace(rng)))


def mixed(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """Random genomes as they grow, one over the other."""
    for _ in range(3):
        yield from _lessons(rng, *_load(rng, p))
    yield from _lessons(rng, *_load(rng, p, _broad_genome))


def extremes(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """Weights at their limits or at zero, and so many sources active that inputs and errors saturate."""
    corners = values(rng, 101, -WEIGHT_ONE, WEIGHT_ONE, [0], 0.8)
    for weights in ([WEIGHT_ONE], [-WEIGHT_ONE], corners):
        load, sensors = _load(rng, p, _dense_genome, weights=weights)
        yield from (load, Store(values=[MAX_OUTPUT]), Teach(attempts=2))
        yield from (_store(rng, sensors), _teach(rng), Read())
    yield from _lessons(rng, *_load(rng, p, weights=corners))


def ties(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """Neurons that start alike, so that outputs and their I0 tie while the net must recognize."""
    for _ in range(2):
        load, sensors = _load(
            rng, p, one_of(rng, _any_genome, _dense_genome), weights=[one_of(rng, 0, 200, 2000)]
        )
        yield from (
            load,
            Store(examples=5, values=[500 * bit for _ in range(5) for bit in bits(rng, sensors)]),
        )
        yield from (Teach(order=[example], attempts=size(rng, 1, 6), recognize=True) for example in range(5))
        yield Read()


def wear(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """Worn catalysts, a net that is or is nearly surprised, and an example that is taught on and on."""
    catalysts = values(rng, 53, 1, one_of(rng, 2000, 8000, FULL_CATALYST), share=0.5)
    for recent in (0, int(rng.integers(740, 820))):
        yield from _lessons(rng, *_load(rng, p, catalysts=catalysts, success=(recent, 2**15)))
    load, sensors = _load(rng, p, lambda rng, room: _any_genome(rng, min(room, 2)), catalysts=catalysts)
    yield from (load, _store(rng, sensors), Teach(order=_order(rng, 2), attempts=size(rng, 100, 600)), Read())


def margins(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """Many passes on weights of every size that hardly move, so that benefit and work are often close."""
    for limit in (WEIGHT_ONE, WEIGHT_ONE // 3, WEIGHT_ONE // 10):
        weights = values(rng, 211, -limit, limit, share=0)
        catalysts = values(rng, 53, 1, one_of(rng, 300, 3000), share=0)
        load, sensors = _load(rng, p, _dense_genome, weights=weights, catalysts=catalysts)
        yield from (load, _store(rng, sensors, 24))
        yield from (
            Teach(order=_order(rng, 24), attempts=2),
            Teach(order=_order(rng, 1), attempts=40),
            Read(),
        )


def streaming(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """About as many examples as the chip holds, or more."""
    load, sensors = _load(rng, p)
    room = p.example_values // (sensors + -sensors % mask_bits(p.lanes))
    yield from _lessons(rng, load, sensors, min(max(one_of(rng, room, room + 1, 3 * room), 1), 4096))


def resets(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """A reset at any moment of a load, a lesson or a read, and more work straight after it."""
    load, sensors = _load(rng, p)
    yield from (load, _store(rng, sensors))
    for _ in range(10):
        lesson = Teach(order=_order(rng, 4), attempts=one_of(rng, 9, MAX_ATTEMPTS), **pace(rng))
        cut = one_of(rng, lesson, lesson, Present(order=_order(rng, 4), **pace(rng)), Read(**pace(rng)))
        cut.reset_at = one_of(rng, size(rng, 0, 3000), int(rng.integers(1500)))
        yield from (cut, _teach(rng, 1, 2))
    yield from (Read(), _load(rng, p, reset_at=size(rng, 0, 3000))[0], load)
    yield Store(examples=9, values=[MAX_OUTPUT], reset_at=size(rng, 0, 30))
    yield from (_store(rng, sensors), _teach(rng), Read())


def traffic(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """Any word written anywhere, and read back. A net must notice neither the remains nor stray requests."""
    for _ in range(2):
        for _ in range(4):
            requests = [request for _ in range(40) for request in _burst(rng, p) if is_allowed(p, request)]
            yield Send(requests=requests, reset_at=one_of(rng, None, size(rng, 0, 1000)), **pace(rng))
        load, store, *lessons = _lessons(rng, *_load(rng, p))
        yield from (load, store, Send(requests=list(_strays(rng, p)), **pace(rng)), *lessons)


def _burst(rng: Rng, p: LilartiParams) -> Iterator[Request]:
    region = int(one_of(rng, *Region, *4 * [int(rng.integers(_REGIONS)), Region.CONNECTION, Region.NEURON]))
    lane = int(rng.integers(p.lanes)) * (region == Region.CONNECTION)
    for index in values(rng, size(rng, 1, 6), 0, capacity(p, region) - 1):
        for write in one_of(rng, [0], [1], [1], [1, 0]):
            yield write, region << INDEX_BITS | lane << ROW_BITS | index, int(rng.integers(1 << WORD_BITS))


def _strays(rng: Rng, p: LilartiParams) -> Iterator[Request]:
    """To every region, the requests that are to change nothing, at indices that any net uses."""
    for region, write, index in itertools.product(range(_REGIONS), (0, 1), (0, 1)):
        request = write, region << INDEX_BITS | index, int(rng.integers(1 << WORD_BITS))
        if is_allowed(p, request) and not changes_a_ram(request):
            yield request


def long(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """Millions of cycles of learning, on several nets."""
    for genome in (_any_genome, _any_genome, _any_genome, _dense_genome):
        load, sensors = _load(rng, p, genome)
        yield from (load, _store(rng, sensors, 24))
        yield Teach(order=_order(rng, 3000 // (p.lanes + 4)), attempts=4, recognize=one_of(rng, False, True))
        yield from (Present(order=list(range(24))), Read())


SUITE = Suite(
    **of_design("lilarti"),
    designs=DESIGNS,
    session=LilartiSession,
    actions=ACTIONS | Run,
    tests=(
        mixed,
        extremes,
        ties,
        wear,
        margins,
        streaming,
        resets,
        traffic,
        programs,
        repeats,
        contests,
        patience,
        long,
    ),
    migrated=migrated,
    design_bins=DESIGN_BINS,
    other_bins=(CYCLE_BINS, NET_BINS, LESSON_BINS, RUN_BINS),
)
