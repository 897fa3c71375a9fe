"""LILARTI's tests that need no net: they write the program and the RAMs themselves."""

from collections.abc import Iterator

import numpy as np

from aplysia.golden.lilarti.genome import FULL_CATALYST, MAX_OUTPUT, WEIGHT_ONE
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, SHORTEST_REPEAT, Instruction, Note, Op, Stage
from aplysia.golden.lilarti.registers import CATALYST_BITS, MAX_ATTEMPTS
from aplysia.sim.regress.case import Action
from aplysia.sim.regress.draw import Rng, one_of, pace, scattered, size, values
from aplysia.sim.regress.lilarti.programs import Fields, Program, as_fields, field_ranges

_CHOICES = ("op", "note", "row", "bank", "page", "sheet", "link", "sigmoid", "inverse")
"""The fields that pick one of several things, where the others measure something."""
_WHOLE_MASK = 2**32 - 1
_SWEEP = Instruction(Op.SWEEP, mask=_WHOLE_MASK, example=True, closes=True)
_SHORTEST_PASS = Stage.NOTE + 1
_PATIENCE = 4_500_000
"""The most cycles, times lanes, that a lesson may take: a second or two of simulation."""


def _flags(rng: Rng, share: float) -> list[int]:
    return [int(flag) for flag in rng.random(_length(rng)) < share]


def _length(rng: Rng) -> int:
    """A prime, so that lists which repeat side by side keep meeting in new ways."""
    return one_of(rng, 47, 53, 59, 61, 67, 71, 73, 79)


def _anything(rng: Rng, p: LilartiParams) -> Fields:
    """Lines share a few slots, so that one takes up what another has left."""
    fields: Fields = {}
    for name, (low, high) in field_ranges(p).items():
        if name in _CHOICES:
            fields[name] = values(rng, _length(rng), low, high, share=0.1)
        elif high == 1:
            fields[name] = _flags(rng, one_of(rng, 0.1, 0.5, 0.5, 0.9))
        else:
            fields[name] = scattered(rng, _length(rng), low, high)
    slots = values(rng, one_of(rng, 3, 6, 40), 0, p.groups - 1, share=0.1)
    return fields | {
        **{name: rng.choice(slots, _length(rng)).tolist() for name in ("slot", "into")},
        "sensor_page": values(rng, 7, 0, size(rng, 0, field_ranges(p)["sensor_page"][1])),
        "pause": [0] * _length(rng) + [fields["pause"][0]],
        "sensor": [value * (rng.random() < 0.8) for value in fields["sensor"]],
    }


def _lively(rng: Rng) -> Fields:
    """Outputs that favour a limit and its half, and windows so narrow that most neurons have an error."""
    limit = one_of(rng, MAX_OUTPUT, int(rng.integers(64, MAX_OUTPUT)))
    return {
        "closes": _flags(rng, 0.8),
        "keeps": _flags(rng, 0.1),
        "sensor": values(rng, 251, 0, MAX_OUTPUT, share=0.1),
        "sigmoid_entry": values(rng, 251, 0, limit, [limit // 2]),
        "limit": [limit, limit + 1, limit + 2],
        "mask": values(rng, _length(rng), 1, 2**BLOCK - 1, share=0),
        "onset": [size(rng, 0, 50) for _ in range(3)],
        "saturation": [MAX_OUTPUT - size(rng, 0, 900) for _ in range(3)],
        "tolerance": [size(rng, 0, 20)],
        "sheet": rng.permutation(3).tolist(),
        "compares": [1, 0, 1],
    }


def _bordering(rng: Rng) -> Fields:
    """Sigmoids anywhere, and windows about as wide: an input past one end just meets an I0 past the other."""
    onset, saturation = np.sort(rng.integers(MAX_OUTPUT, size=(2, _length(rng)), endpoint=True), 0)
    ranges = {"onset": onset, "saturation": saturation, "tolerance": saturation - onset}
    ranges["tolerance"] += rng.integers(-2, 2, len(onset))
    lively = {name: column for name, column in _lively(rng).items() if name != "sheet"}
    return lively | {name: column.tolist() for name, column in ranges.items()}


def _summing(rng: Rng) -> Fields:
    """Sums of as many terms as there are rows, with outputs that are mostly the greatest."""
    outputs = [MAX_OUTPUT, MAX_OUTPUT, *values(rng, 1, 0, MAX_OUTPUT, share=0.9)]
    return _lively(rng) | {
        "sensor": outputs,
        "sigmoid_entry": outputs,
        "op": [Op.SWEEP, Op.SWEEP, Op.FIRE, Op.SWEEP, Op.FEED, Op.AIM, Op.ALTER],
        "mask": [_WHOLE_MASK],
        "keeps": [1],
    }


def _dithering(rng: Rng) -> Fields:
    """Small probes, and weights of one order of size, so that benefit and work are often close."""
    most = 2 * WEIGHT_ONE // size(rng, 1, 300)
    return _lively(rng) | {
        "dither": [size(rng, 0, 30)],
        "sigmoid_entry": [size(rng, 0, MAX_OUTPUT) for _ in range(251)],
        "op": [Op.DITHER, Op.FIRE, Op.DITHER, Op.SWEEP, Op.DITHER],
        "note": [Note.ERROR],
        "weight": values(rng, 251, -most, most, [0], 0.1),
    }


def _altering(rng: Rng) -> Fields:
    """Limits that the weights keep meeting, and catalysts of every stiffness."""
    most = 2 * WEIGHT_ONE // size(rng, 1, 100)
    return _lively(rng) | {
        "op": [Op.ALTER, Op.FIRE, Op.ALTER, Op.AIM, Op.ALTER],
        "note": [Note.GAIN, Note.GAIN, Note.ERROR],
        "compares": [1],
        "weight": values(rng, 251, -most, most, [0], 0.1),
        "lowest": values(rng, 7, -most, 0),
        "highest": values(rng, 7, 0, most),
        **{f"{sign}_wear": [size(rng, 0, 15) for _ in range(5)] for sign in ("excitation", "inhibition")},
        "catalyst": [(3 << bit) - less for bit in range(CATALYST_BITS - 1) for less in (0, 1)]
        + values(rng, 22, 0, FULL_CATALYST),
    }


def programs(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """Random instructions on random weights, tables and constants, which use every bit of each RAM."""
    for bent in ({}, *(draw(rng) for draw in (_bordering, _summing, _dithering, _altering))):
        lines = one_of(rng, p.instructions, 100, 100)
        yield Program(
            fields=_anything(rng, p) | bent,
            presentation=(first := int(rng.integers(lines // 4, lines))),
            waves=lines - first,
            period=one_of(rng, 0, 0, size(rng, 1, 12)),
            order=values(rng, 1 + 600 // lines, 0, p.example_values // BLOCK - 1),
            attempts=2,
            recognize=one_of(rng, False, False, True),
            **pace(rng),
        )


def repeats(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """A program that is all one repeat: of a few lines very many times, or of very many lines."""
    lines = p.instructions - 8
    period = one_of(rng, SHORTEST_REPEAT, int(rng.integers(lines // 2)))
    fields = _anything(rng, p) | _lively(rng) | {"row": [0, 1, 2], "closes": [1], "keeps": [0]}
    yield Program(fields=fields, presentation=lines, period=period, stride=0)


def contests(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """A few neurons whose I0 is of any size, and often the same, so that each comparison can decide."""
    for _ in range(3):
        lines, rivals = [], one_of(rng, 2, 2, 3, 4)
        for rival in range(rivals):
            visit = Instruction(Op.FIRE, mask=1 << rival % p.lanes, slot=1, closes=rival == rivals - 1)
            if not rival or rng.random() < 0.6:
                rows = rng.integers(p.rows, size=one_of(rng, 1, 3)).tolist()
                lines += [
                    _SWEEP._replace(row=row, keeps=term + 1 < len(rows)) for term, row in enumerate(rows)
                ]
            lines += [
                _SWEEP._replace(row=int(rng.integers(p.rows)), mask=1 << rival, into=1),
                visit._replace(op=Op.AIM, slot=0),
                visit._replace(note=Note.ERROR),
            ]
        most = 2 * WEIGHT_ONE // one_of(rng, 1, size(rng, 1, 1000))
        weights = values(rng, 251, -most // one_of(rng, 1, 8, 8), most)
        fields = _anything(rng, p) | _lively(rng) | as_fields(lines)
        fields |= {"weight": weights, "compares": [1], "page": [0], "sensor_page": [0]}
        fields["sheet"] = [int(rng.integers(p.sheets))]
        yield Program(fields=fields, presentation=len(lines), order=list(range(16)), **pace(rng))


def patience(rng: Rng, p: LilartiParams) -> Iterator[Action]:
    """A pass of one step that always misses, so that the counts of passes and cycles run high."""
    cycles = (_PATIENCE if rng.random() < 1 / 12 else size(rng, 1000, _PATIENCE // 50)) // p.lanes
    attempts = min(cycles // _SHORTEST_PASS, MAX_ATTEMPTS)
    yield never_learned(attempts, pause=cycles // MAX_ATTEMPTS)


def never_learned(attempts: int, pause: int = 0) -> Program:
    """A lesson that takes all its attempts, each a pass of one step and that pause."""
    judge = Instruction(Op.FIRE, mask=1, slot=1, note=Note.ERROR, pause=pause)
    lines = [_SWEEP, Instruction(Op.AIM, mask=1), judge, judge]
    constants: Fields = {"weight": [WEIGHT_ONE], "sensor": [1], "saturation": [MAX_OUTPUT], "compares": [1]}
    return Program(fields=as_fields(lines) | constants, presentation=3, waves=1, attempts=attempts)


def any_outputs(rng: Rng, p: LilartiParams, outputs: list[int]) -> Program:
    """A presentation that gives each neuron one of those outputs, at random."""
    pages = range(field_ranges(p)["page"][1] + 1)
    rows = rng.integers(p.rows, size=len(pages)).tolist()
    lines = [line for row in rows for line in (_SWEEP._replace(row=row), Instruction(Op.FIRE, _WHOLE_MASK))]
    fields: Fields = {"weight": values(rng, 251, 0, WEIGHT_ONE // 40), "sensor": [MAX_OUTPUT]}
    fields |= {"saturation": [MAX_OUTPUT], "sigmoid_entry": outputs, "page": np.repeat(pages, 2).tolist()}
    return Program(fields=as_fields(lines) | fields, presentation=len(lines))
