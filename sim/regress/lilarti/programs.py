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
from aplysia.golden.lilarti.genome import MAX_OUTPUT
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, Instruction, Note, Op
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

WHOLE_BLOCK = 2**BLOCK - 1
_READ_BACK = 200
"""About how many connections are read at the end. The sums show the rest."""

Columns = dict[str, Ints]
Fields = dict[str, Sequence[Annotated[int, Meta(ge=-(1 << 30), le=1 << 30)]]]


class Run(Paced, kw_only=True):
    """Fill every RAM from `fields`, teach from the example blocks in `order`, and read the results.

    `fields` has a list for any name in `field_ranges`. A list runs down its RAM, and any numbers will do.
    """

    fields: Fields = {}  # noqa: RUF012
    presentation: Count = 0
    """How many lines come before the first `DECIDE`."""
    waves: Count = 0
    """How many the pass has, if there is room."""
    order: Annotated[Sequence[Count], Meta(max_length=4096)] = (0,)
    attempts: Annotated[int, Meta(ge=0, le=MAX_ATTEMPTS)] = 0
    recognize: bool = False


def field_ranges(p: LilartiParams) -> dict[str, tuple[int, int]]:
    """The least and the most of each field of the registers, and of a few more.

    `sheet` is that of each block of neurons. A line takes `example_block` for its block if it sweeps
    sensors, and `error_slot` for its slot if it notes errors or dithers.
    """
    whole = {
        name: (-(1 << bits - 1), (1 << bits - 1) - 1) if name in SIGNED else (0, (1 << bits) - 1)
        for region in (Region.CONNECTION, *LINE, *SHEET, *LINK)
        for name, bits in WORDS[region].items()
    }
    counts = {
        "row": p.rows,
        "lane": p.lanes,
        "block": p.neurons // BLOCK,
        "example_block": p.example_values // BLOCK,
        **dict.fromkeys(("slot", "into", "error_slot"), p.groups),
        "sheet": p.sheets,
        "link": p.links,
        "note": len(Note),
        "sigmoid": p.sigmoid_entries,
        "inverse": p.inverse_entries,
        **dict.fromkeys(("limit", "sigmoid_entry"), min(MAX_OUTPUT + 1, p.inverse_entries)),
        "sensor": MAX_OUTPUT + 1,
    }
    return {
        **whole,
        **{name: (0, count - 1) for name, count in counts.items()},
        "op": (Op.SWEEP, Op.REVIEW),
        "mask": (1, 2 ** min(BLOCK, p.rows) - 1),
        "inverse_entry": (-(1 << INVERSE_BITS - 1), (1 << INVERSE_BITS - 1) - 1),
    }


def as_fields(lines: Sequence[Instruction]) -> Fields:
    """Each field of those lines."""
    return dict(zip(Instruction._fields, np.array(lines).T.tolist(), strict=True))


class Contents:
    """What a `Run` puts in a design."""

    def __init__(self, run: Run, params: LilartiParams) -> None:
        self._run, self._params, self._ranges = run, params, field_ranges(params)
        if unknown := run.fields.keys() - self._ranges.keys():
            raise InputError(f"there is no field {min(unknown)!r}; choose from {', '.join(self._ranges)}")
        self._sigmoids = self._column("sigmoid_entry", params.sigmoid_entries)
        self._sheets = self._sheet_constants()
        self._homes = self._column("sheet", params.neurons // BLOCK)

    def requests(self) -> Iterator[Requests]:
        """The writes, the lessons and the reads."""
        run, p = self._run, self._params
        lane, row = np.indices((p.lanes, p.rows)).reshape(2, -1)
        places, inverses = lane << ROW_BITS | row, self._column("inverse_entry", p.inverse_entries)
        links = self._columns(LINK, p.links)
        links["lowest"], links["highest"] = np.sort([links["lowest"], links["highest"]], 0)
        yield write_fields(Region.CONNECTION, places, self._columns([Region.CONNECTION], len(places)))
        yield write(Region.SIGMOIDS, np.arange(p.sigmoid_entries), self._sigmoids)
        yield write(Region.INVERSES, np.arange(p.inverse_entries), inverses)
        yield example_requests(self._column("sensor", p.example_values).astype(np.int16), 0)
        yield from (write_fields(region, np.arange(p.sheets), self._sheets) for region in SHEET)
        yield from (write_fields(region, np.arange(p.links), links) for region in LINK)
        yield write_fields(Region.EFFORT, 0, {"attempts": run.attempts, "recognize": run.recognize})

        lines = self._lines(min(run.presentation + run.waves, p.instructions - 2))
        yield from self._program(list(self._opening(lines)), [])
        yield read(Region.TEACH)
        yield from self._program(lines[: run.presentation], lines[run.presentation :])
        starts = p.example_values // BLOCK - max((line.block for line in lines if line.example), default=0)
        for start in run.order:
            yield from (read(Region.TEACH, start % starts), read(Region.CYCLES))
        yield read(Region.NEURON, np.arange(p.neurons))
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
            "inverse": np.minimum(sheets["inverse"], p.inverse_entries - 1 - limit),
        }

    def _lines(self, count: int) -> list[Instruction]:
        """A sheet that compares is aimed, and any other dithered. Only a visit judges or leaves a note."""
        line, error_slot = self._columns(LINE, count), self._column("error_slot", count)
        op, sheet = line["op"], self._homes[line["block"]]
        seeks = np.where(self._sheets["compares"][sheet], Op.AIM, Op.DITHER)
        op = np.where((op == Op.AIM) | (op == Op.DITHER), seeks, op)
        visits, example = op >= Op.FIRE, line["example"] & (op <= Op.ALTER)
        # A dither would take a gain for an error.
        note = np.where(np.isin(line["into"], error_slot), line["note"].clip(0, Note.ERROR), line["note"])
        line |= {
            "op": op,
            "sheet": sheet,
            "example": example,
            "block": np.where(example, self._column("example_block", count), line["block"]),
            "row": np.minimum(line["row"], self._params.rows - np.frexp(line["mask"])[1]),
            "slot": np.where(op == Op.DITHER, error_slot, line["slot"]),
            "into": np.where(note * visits == Note.ERROR, error_slot, line["into"]),
            "feeds": line["feeds"] & (op != Op.AIM),
            "note": note * visits,
            "judges": line["judges"] & visits,
        }
        rows = np.array([line[name] for name in Instruction._fields]).T.tolist()
        return [Instruction._make(row) for row in rows]

    def _opening(self, lines: list[Instruction]) -> Iterator[Instruction]:
        """What runs first, to replace the outputs, hidden errors and gains that another program has left."""
        for block in sorted({0} | {line.block for line in lines if not line.example}):
            review = Instruction(Op.REVIEW, block, WHOLE_BLOCK, sheet=int(self._homes[block]))
            yield review
            if not self._sheets["compares"][review.sheet]:
                yield review._replace(op=Op.DITHER, opens=True, closes=True)
        for slot in sorted({line.slot for line in lines if line.op == Op.DITHER}):
            for lane in range(0, self._params.lanes, BLOCK):
                yield review._replace(lane=lane, into=slot, note=Note.ERROR)

    def _section(self, lines: list[Instruction]) -> list[Instruction]:
        """No sum has more terms than there are rows, and no pause is shorter than the pipeline needs."""
        rows, opened = self._params.rows, []
        terms = dict.fromkeys((False, True), rows + 1)
        for line in lines:
            dithers, more = line.op == Op.DITHER, line.mask.bit_count() * line.feeds
            opens = line.opens or terms[dithers] + more > rows
            terms[dithers] = more if opens else terms[dithers] + more
            opened.append(line._replace(opens=opens))
        opened.append(Instruction(Op.DECIDE))
        safe = zip(opened, with_pauses(opened), strict=True)
        return [line._replace(pause=max(line.pause, least.pause)) for line, least in safe]
