"""Writes the program for a placed net: a presentation, then a pass that repeats until the net is right."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from aplysia.golden.lilarti.compiler.hazards import with_pauses
from aplysia.golden.lilarti.compiler.placement import Fan, Group, Part, Placement, bits
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.program import BLOCK, Instruction, Note, Op


class Program(NamedTuple):
    """Both sections end in `DECIDE`."""

    presentation: list[Instruction]
    waves: list[Instruction]


def schedule(placement: Placement) -> Program:
    """The program that does what the pass model does, with every pause that the pipeline needs."""
    return Program(with_pauses(_Writer(placement).presentation()), with_pauses(_Writer(placement).waves()))


class _Writer:
    """Writes one section.

    A visit to a run of neurons is put off until a sum needs them. The visit then feeds that sum as it
    goes, and the work in between has filled the time that its own sums took to come through.
    """

    def __init__(self, placement: Placement) -> None:
        self._placement = placement
        self._lines: list[Instruction] = []
        self._visits: deque[Instruction] = deque()
        by_level = defaultdict(list)
        for part in placement.parts:
            by_level[part.level].append(part)
        self._levels = [set(by_level[level]) for level in sorted(by_level)]
        dithered = {part for part in placement.parts if part.dithered}
        self._asked = {part for part in placement.parts if part.has_error and part.sources & dithered}

    def presentation(self) -> list[Instruction]:
        for level in self._levels:
            self._aim(level)
            self._settle(level)
        return self._decide()

    def waves(self) -> list[Instruction]:
        for level in reversed(self._levels):
            hidden = {part for part in level if part.dithered}
            self._dither(hidden)
            self._review(hidden & self._asked, Note.ERROR)

        changed: set[Part] = set()
        for level in self._levels:
            learners = {part for part in level if part.learns}
            stale = {part for part in level if part.sources & changed}
            self._aim({part for part in level if part.teachers & changed})
            self._review(learners - stale, Note.GAIN)
            self._settle(learners & stale, note=Note.GAIN)
            self._settle(stale - learners)
            self._review({part for part in level - stale - learners if part.teachers})
            if learners:
                self._flush()
            self._settle(learners, Op.ALTER)
            changed |= learners | stale
        return self._decide()

    def _aim(self, parts: set[Part]) -> None:
        groups = self._groups(parts, Kind.I0)
        for group in groups:
            self._add_up(group)
        self._visit(groups, Op.AIM, Note.NONE)

    def _settle(self, parts: set[Part], op: Op = Op.SWEEP, note: Note | None = None) -> None:
        groups = self._groups(parts, Kind.INPUT)
        for group in groups:
            self._add_up(group, op)
        self._visit(groups, Op.FIRE, note)
        # Every sum over a sheet's own links comes before any of its outputs changes again.
        groups = self._groups(parts, Kind.LATERAL)
        for group in groups:
            self._add_up(group)
        self._visit(groups, Op.REFIRE, note)

    def _review(self, parts: set[Part], note: Note | None = None) -> None:
        self._visit(self._groups(parts, Kind.INPUT), Op.REVIEW, note)

    def _visit(self, groups: list[Group], op: Op, note: Note | None) -> None:
        """Without a `note`, a sheet with teachers is judged, and leaves its errors for the next pass."""
        for group in groups:
            for run in group.runs:
                part = run.part
                final = op != Op.AIM and not (op == Op.FIRE and part.lateral)
                judges = final and note is None and bool(part.teachers)
                error = Note.ERROR if judges and part in self._asked else Note.NONE
                visit = Instruction(
                    op, run.block, run.mask, sheet=part.number, lane=run.lane, slot=group.slot
                )
                self._visits.append(
                    visit._replace(
                        into=self._placement.home(run).slot,
                        note=note if final and note else error,
                        judges=judges,
                        begins=run.block * BLOCK + bits(run.mask)[0] == part.neurons.start,
                        ends=run.block * BLOCK + run.mask.bit_length() == part.neurons.stop,
                    )
                )

    def _add_up(self, group: Group, op: Op = Op.SWEEP) -> None:
        """Broadcast a group's sources, by the visits still owed to them where that can be done."""
        unsent = {fan: fan.mask for fan in group.fans}
        needed = [
            place for place, visit in enumerate(self._visits, 1) if any(_fires(visit, f) for f in unsent)
        ]
        lines = []
        for _ in range(max(needed, default=0)):
            visit = self._visits.popleft()
            fan = next((fan for fan in unsent if _fires(visit, fan) and not visit.mask & ~fan.span), None)
            # Only the neurons' last visit gives the outputs to add up, and a note needs `into` for itself.
            again = any(later.op != Op.AIM and _overlap(visit, later) for later in self._visits)
            if fan and not again and not visit.note:
                visit = visit._replace(feeds=True, row=fan.row, into=group.slot)
                unsent[fan] &= ~visit.mask
            lines.append(visit)
        sweep = Instruction(op, slot=group.slot, into=group.slot)
        lines += [
            sweep._replace(
                example=fan.example, block=fan.block, mask=mask, feeds=True, row=fan.row, link=fan.link
            )
            for fan, mask in unsent.items()
            if mask
        ]
        if not (lines and lines[-1].feeds):
            lines.append(sweep)
        first = next((place for place, line in enumerate(lines) if line.feeds), -1)
        lines[first] = lines[first]._replace(opens=True)
        lines[-1] = lines[-1]._replace(closes=True)
        self._lines += lines

    def _dither(self, parts: set[Part]) -> None:
        """Each neuron asks every group that it drives. Neighbours that ask just one share an instruction."""
        if not parts:
            return
        self._flush()
        asks = defaultdict(list)
        for group in self._groups(self._asked, Kind.INPUT):
            for fan in group.fans:
                for bit in bits(0 if fan.example else fan.mask):
                    asks[fan.block * BLOCK + bit].append((group.slot, fan.row))
        for part in sorted(parts, key=lambda part: part.number):
            shared = None
            for neuron in part.neurons:
                block, bit = divmod(neuron, BLOCK)
                ask = Instruction(Op.DITHER, block, sheet=part.number)
                lines = [ask._replace(feeds=True, slot=slot, row=row) for slot, row in asks[neuron]] or [ask]
                lines[0] = lines[0]._replace(opens=True)
                lines[-1] = lines[-1]._replace(closes=True)
                mask = self._lines.pop().mask if lines == [shared] else 0
                self._lines += [line._replace(mask=mask | 1 << bit) for line in lines]
                shared = lines[0] if len(lines) == 1 else None

    def _groups(self, parts: Iterable[Part], kind: Kind) -> list[Group]:
        return [group for group in self._placement.groups if group.kind == kind and group.part in parts]

    def _flush(self) -> None:
        self._lines += self._visits
        self._visits.clear()

    def _decide(self) -> list[Instruction]:
        self._flush()
        return [*self._lines, Instruction(Op.DECIDE)]


def _fires(visit: Instruction, fan: Fan) -> bool:
    return visit.op != Op.AIM and not fan.example and _overlap(visit, fan)


def _overlap(one: Instruction, other: Instruction | Fan) -> bool:
    return one.block == other.block and bool(one.mask & other.mask)
