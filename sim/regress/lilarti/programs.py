"""Programs and RAM contents that no net compiles to, brought within what the dither processor asks of them.

A net uses small weights, smooth tables and the bottom of each RAM. These use every bit of every field.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from aplysia.golden.bus import Requests
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.compiler import example_requests
from aplysia.golden.lilarti.compiler.hazards import with_pauses
from aplysia.golden.lilarti.compiler.repeats import rolled_up
from aplysia.golden.lilarti.formats import DESIRE_SHIFT
from aplysia.golden.lilarti.genome import MAX_OUTPUT
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, SUMS, Instruction, Note, Op, is_slim, mask_bits
from aplysia.golden.lilarti.registers import (
    INVERSE_BITS,
    LINE,
    LINK,
    MAX_ATTEMPTS,
    ROW_BITS,
    SHEET,
    SIGNED,
    WORDS,
    Region,
    read,
    write,
    write_fields,
)
from aplysia.sim.regress.case import Count, Paced, tiled

_READ_BACK = 200
"""About how many connections are read at the end. The sums show the rest."""

Columns = dict[str, Ints]
Fields = dict[str, Sequence[Annotated[int, Meta(ge=-(1 << 32), le=1 << 32)]]]


class Program(Paced, kw_only=True):
    """Fill every RAM from `fields`, teach from the examples in `order`, and read the results.

    `fields` has a list for any name in `field_ranges`. A list runs down its RAM, and any numbers will do.
    """

    fields: Fields = {}  # noqa: RUF012
    presentation: Count = 0
    """How many lines come before the first `DECIDE`."""
    waves: Count = 0
    """How many the pass has, if there is room."""
    period: Count = 0
    """If not 0, the lines start again after this many, each time one row and `stride` slots further on."""
    stride: Count = 1
    order: Annotated[Sequence[Count], Meta(max_length=4096)] = (0,)
    attempts: Annotated[int, Meta(ge=0, le=MAX_ATTEMPTS)] = 0
    recognize: bool = False


def field_ranges(p: LilartiParams) -> dict[str, tuple[int, int]]:
    """The least and the most of each field of the registers, and of a few more.

    A line names the neurons of a `page`, or the sensors of a `sensor_page`: as many as a mask has bits.
    `sheet` is that of each page of neurons, and `link` is what a line alters by.
    """
    whole = {
        name: (-(1 << bits - 1), (1 << bits - 1) - 1) if name in SIGNED else (0, (1 << bits) - 1)
        for region in (Region.CONNECTION, Region.SUCCESS, *LINE, *SHEET, *LINK)
        for name, bits in WORDS[region].items()
    }
    width = mask_bits(p.lanes)
    counts = {
        "row": p.rows,
        "bank": -(-p.lanes // width),
        "page": max(p.neurons // width, 1),
        "sensor_page": p.example_values // width,
        **dict.fromkeys(("slot", "into"), p.groups),
        "sheet": p.sheets,
        "link": p.links,
        "note": len(Note),
        "sigmoid": p.sigmoid_entries,
        "inverse": p.inverse_entries,
        **dict.fromkeys(("limit", "sigmoid_entry"), min(MAX_OUTPUT + 1, p.inverse_entries << DESIRE_SHIFT)),
        "sensor": MAX_OUTPUT + 1,
    }
    return {
        **whole,
        **{name: (0, count - 1) for name, count in counts.items()},
        "op": (Op.SWEEP, Op.DITHER),
        "mask": (1, 2 ** min(width, p.rows, p.neurons) - 1),
        "inverse_entry": (-(1 << INVERSE_BITS - 1), (1 << INVERSE_BITS - 1) - 1),
    }


def as_fields(lines: Sequence[Instruction]) -> Fields:
    """Each field of those lines."""
    return dict(zip(Instruction._fields, np.array(lines).T.tolist(), strict=True))


class Contents:
    """What a `Program` puts in a design."""

    def __init__(self, run: Program, params: LilartiParams) -> None:
        self._run, self._params, self._ranges = run, params, field_ranges(params)
        if unknown := run.fields.keys() - self._ranges.keys():
            raise InputError(f"there is no field {min(unknown)!r}; choose from {', '.join(self._ranges)}")
        self._width = mask_bits(params.lanes)
        self._sigmoids = self._column("sigmoid_entry", params.sigmoid_entries)
        self._sheets = self._sheet_constants()
        self._homes = self._column("sheet", self._ranges["page"][1] + 1)

    def requests(self) -> Iterator[Requests]:
        """The writes, the lessons and the reads."""
        run, p = self._run, self._params
        lane, row = np.indices((p.lanes, p.rows)).reshape(2, -1)
        places, inverses = lane << ROW_BITS | row, self._column("inverse_entry", p.inverse_entries)
        yield write_fields(Region.CONNECTION, places, self._columns([Region.CONNECTION], len(places)))
        yield write(Region.SIGMOIDS, np.arange(p.sigmoid_entries), self._sigmoids)
        yield write(Region.INVERSES, np.arange(p.inverse_entries), inverses)
        yield example_requests(self._column("sensor", p.example_values).astype(np.int16), 0)
        yield from (write_fields(region, np.arange(p.sheets), self._sheets) for region in SHEET)
        yield from (write_fields(region, np.arange(p.links), self._columns(LINK, p.links)) for region in LINK)
        yield write_fields(Region.EFFORT, 0, {"attempts": run.attempts, "recognize": run.recognize})
        yield write_fields(Region.SUCCESS, 0, self._columns([Region.SUCCESS], 1))

        lines = self._lines(min(run.presentation + run.waves, p.instructions - 2))
        yield from self._program(self._opening(lines), [])
        yield read(Region.TEACH)
        yield from self._program(lines[: run.presentation], lines[run.presentation :])
        pages = (
            p.example_values - max((line.neuron for line in lines if line.example), default=0)
        ) // self._width
        for page in run.order:
            yield from (read(Region.TEACH, page % pages * self._width // BLOCK), read(Region.CYCLES))
        yield from (read(Region.NEURON, np.arange(p.neurons)), read(Region.SUCCESS))
        yield read(Region.CONNECTION, places[:: len(places) // _READ_BACK + 1])

    def _program(self, presentation: list[Instruction], waves: list[Instruction]) -> Iterator[Requests]:
        first = self._section(presentation)
        lines = [*first, *self._section(waves)]
        if len(lines) > self._params.instructions:
            raise InputError("the design has too few instructions for this program")
        fields = as_fields(lines)
        yield from (write_fields(region, np.arange(len(lines)), fields) for region in LINE)
        yield write_fields(Region.LOOP, 0, {"first": len(first), "last": len(lines) - 1})

    def _column(self, name: str, count: int) -> Ints:
        return tiled(self._run.fields.get(name, ()), count).clip(*self._ranges[name])

    def _columns(self, regions: Sequence[Region], count: int) -> Columns:
        return {name: self._column(name, count) for region in regions for name in WORDS[region]}

    def _sheet_constants(self) -> Columns:
        """A sheet's tables lie within their RAMs, and no output is above its limit."""
        p, sheets = self._params, self._columns(SHEET, self._params.sheets)
        onset, saturation = np.sort([sheets["onset"], sheets["saturation"]], 0)
        width = np.minimum(saturation - onset, p.sigmoid_entries - 1)
        limit = np.maximum(sheets["limit"], self._sigmoids.max())
        return sheets | {
            "onset": onset,
            "saturation": onset + width,
            "sigmoid": np.minimum(sheets["sigmoid"], p.sigmoid_entries - 1 - width) - onset,
            "limit": limit,
            "inverse": np.minimum(sheets["inverse"], p.inverse_entries - 1 - (limit >> DESIRE_SHIFT)),
        }

    def _lines(self, count: int) -> list[Instruction]:
        """A sheet that compares is aimed, and any other dithered. Only a line that adds up skips neurons."""
        p, (turn, place) = self._params, np.divmod(np.arange(count), self._run.period or max(count, 1))
        names = (*Instruction._fields, "page", "sensor_page", "link")
        line = {name: self._column(name, count)[place] for name in names}
        op, sheet = line["op"], self._homes[line["page"]]
        op = np.where(op >= Op.AIM, np.where(self._sheets["compares"][sheet], Op.AIM, Op.DITHER), op)
        example = line["example"] & (op <= Op.ALTER)
        line |= {
            "op": op,
            "neuron": np.where(example, line["sensor_page"], line["page"]) * self._width,
            "row": np.minimum(line["row"] + turn, p.rows - self._width).clip(0),
            **{name: (line[name] + turn * self._run.stride) % p.groups for name in ("slot", "into")},
            "constants": np.where(op == Op.ALTER, line["link"], sheet),
            "example": example,
            "skips": line["skips"] & (op <= Op.FEED) & ~example,
        }
        # No pause could part a neuron's note from the next step of its own line.
        line["note"] *= (op != Op.DITHER) | (line["slot"] != line["into"])
        return [
            Instruction._make(row)
            for row in np.array([line[name] for name in Instruction._fields]).T.tolist()
        ]

    def _opening(self, lines: list[Instruction]) -> list[Instruction]:
        """What runs first, so that no neuron of a sheet that compares has a goal from another program."""
        pages = sorted({line.neuron // self._width for line in lines if not line.example})
        aim = Instruction(Op.AIM, self._ranges["mask"][1])
        return [aim._replace(neuron=page * self._width, constants=int(self._homes[page])) for page in pages]

    def _section(self, lines: list[Instruction]) -> list[Instruction]:
        """No sum has more terms than there are rows, and no pause is shorter than the pipeline needs."""
        lines = list(lines)
        for ops in SUMS, (Op.DITHER,):
            terms, adding = 0, [place for place, line in enumerate(lines) if line.op in ops]
            for place in adding:
                terms += lines[place].mask.bit_count()
                if terms + self._width > self._params.rows or place == adding[-1]:
                    lines[place] = lines[place]._replace(closes=True, keeps=False)
                if lines[place].closes and not lines[place].keeps:
                    terms = 0
        # A slim design has no time to dither two neurons in one line.
        slim = is_slim(self._params.lanes)
        lines = [n._replace(mask=n.mask & -n.mask) if slim and n.op == Op.DITHER else n for n in lines]
        lines.append(Instruction(Op.DECIDE))
        safe = zip(lines, with_pauses(lines, slim), strict=True)
        return rolled_up([line._replace(pause=max(line.pause, least.pause)) for line, least in safe])
