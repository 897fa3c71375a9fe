"""Writes the program for a placed net: a presentation, then a pass that repeats until the net is right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aplysia.golden.lilarti.compiler.hazards import with_pauses
from aplysia.golden.lilarti.compiler.placement import Group, Placement, bits
from aplysia.golden.lilarti.compiler.repeats import rolled_up
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.program import Instruction, Note, Op, is_slim, mask_bits

Lines = Iterator[Instruction]


class Program(NamedTuple):
    """Both sections end in `DECIDE`."""

    presentation: list[Instruction]
    waves: list[Instruction]


def write_program(placement: Placement) -> Program:
    """The program that does what `spec` does, with every pause that the pipeline needs."""
    writer = _Writer(placement)
    sections = ([*lines, Instruction(Op.DECIDE)] for lines in (writer.presentation(), writer.waves()))
    return Program(*(rolled_up(with_pauses(lines, is_slim(placement.lanes))) for lines in sections))


class _Writer:
    """A neuron's state is its sum, in its lane. Its output is worked out when a target's sum needs it."""

    def __init__(self, placement: Placement) -> None:
        self._placement, self._slim = placement, is_slim(placement.lanes)
        self._levels = placement.levels()
        self._split = {
            member
            for group in placement.groups
            if (own := placement.sources(group, Kind.LATERAL)) and (self._slim or own != {group})
            for member in (group, *own)
        }
        """The groups whose links within a sheet cannot be fed straight from their own sums."""

    def presentation(self) -> Lines:
        for level in self._levels:
            outputs = _with(Role.OUTPUT, level)
            yield from self._add_up_aims(outputs)
            yield from self._settle(level)
            yield from self._visit(outputs, Op.AIM)
            yield from self._finish(level)

    def waves(self) -> Lines:
        sources = self._placement.sources
        learners = {group for group in self._placement.groups if group.role >= Role.HIDDEN}
        stale: set[Group] = set()
        for level in self._levels:
            changed = learners | stale
            stale |= {group for group in level if sources(group, Kind.INPUT) & changed}
            if stale & self._split.intersection(level):
                stale |= self._split.intersection(level)
        changed = learners | stale

        # A hidden group whose sources cannot change has no dither below it, so it can have its gains at once.
        asks = self._asks()
        for level in reversed(self._levels):
            for group in _with(Role.HIDDEN, level):
                yield from self._dither(group, asks, Note.ERROR if group in stale else Note.GAIN)

        for level in self._levels:
            aiming = [group for group in _with(Role.OUTPUT, level) if sources(group, Kind.I0) & changed]
            learning = [group for group in level if group in learners]
            yield from self._add_up_aims(aiming)
            yield from self._settle([group for group in level if group in stale])
            yield from self._visit(aiming, Op.AIM)
            late = [group for group in learning if group in stale or group.role == Role.OUTPUT]
            yield from self._visit(late, Op.FIRE, Note.GAIN)
            yield from self._settle(learning, altering=True)
            yield from self._finish([group for group in level if group in changed])

    def _finish(self, groups: list[Group]) -> Lines:
        """Judge the outputs. A slim design also stores the rest, since its sweeps do not call."""
        yield from self._visit(
            [group for group in groups if group.role != Role.OUTPUT and self._slim], Op.FIRE
        )
        yield from self._visit(_with(Role.OUTPUT, groups), Op.FIRE, Note.ERROR)

    def _add_up_aims(self, groups: list[Group]) -> Lines:
        for group in groups:
            yield from _closed([line._replace(into=group.aim_slot) for line in self._sweep(group, Kind.I0)])

    def _settle(self, groups: list[Group], altering: bool = False) -> Lines:
        """Add up the groups' inputs, and then the links within their sheets."""
        lateral = [group for group in groups if self._placement.fans[group.slot, Kind.LATERAL]]
        apart = [group for group in groups if group in self._split]
        for group in groups:
            at_once = group in lateral and group not in apart
            yield from _closed(self._sweep(group, Kind.INPUT, altering), keeps=at_once)
            if at_once:
                yield from _closed(self._sweep(group, Kind.LATERAL))
        # The groups of a split sheet need each other's first outputs, which their sums will not keep.
        yield from self._visit(apart, Op.FIRE)
        for group in apart:
            if group in lateral:
                yield from _closed(self._sweep(group, Kind.INPUT), keeps=True)
                fans = self._placement.fans[group.slot, Kind.LATERAL]
                yield from _closed([fan.line._replace(slot=0, bank=0, constants=0) for fan in fans])

    def _sweep(self, group: Group, kind: Kind, altering: bool = False) -> list[Instruction]:
        """The lines that broadcast a group's sources. There is at least one, to close the sums."""
        lines = []
        for line, link in self._placement.fans[group.slot, kind]:
            calls = not (line.example or self._slim)
            # A line that skips has to wait longer for its sums. That pays where learning has made many
            # negative.
            skips = calls and self._placement.groups[line.slot].role == Role.HIDDEN
            if altering:
                lines.append(line._replace(op=Op.ALTER, constants=link, skips=skips))
            else:
                lines.append(line._replace(op=Op.FEED if calls else Op.SWEEP, skips=skips))
        return lines or [Instruction(Op.SWEEP, into=group.slot)]

    def _visit(self, groups: Iterable[Group], op: Op, note: Note = Note.NONE) -> Lines:
        width = mask_bits(self._placement.lanes)
        for group in groups:
            for sheet, lanes, ends in group.runs:
                bank, first = divmod(lanes.start, width)
                yield Instruction(
                    op,
                    mask=(1 << len(lanes)) - 1 << first,
                    neuron=group.first + bank * width,
                    slot=group.aim_slot if op == Op.AIM else group.slot,
                    bank=bank,
                    constants=int(self._placement.sheet_constants[sheet]),
                    closes=ends and (op == Op.AIM or note == Note.ERROR),
                    note=note,
                )

    def _asks(self) -> dict[int, list[tuple[int, int]]]:
        """For each neuron, the slot and the row of each group that it drives and that has errors."""
        asks = defaultdict(list)
        for group in self._placement.groups:
            for line, _ in self._placement.fans[group.slot, Kind.INPUT]:
                if group.role >= Role.HIDDEN and not line.example:
                    for row, bit in enumerate(bits(line.mask), line.row):
                        asks[line.neuron + bit].append((group.slot, row))
        return asks

    def _dither(self, group: Group, asks: dict[int, list[tuple[int, int]]], note: Note) -> Lines:
        """Each neuron asks every group that it drives. Neighbours that ask just one share an instruction."""
        for visit in self._visit([group], Op.DITHER):
            lines: list[Instruction] = []
            follows = None
            for bit in bits(visit.mask):
                targets = asks[visit.neuron + bit] or [(0, self._placement.blank_row)]
                if targets == follows and not self._slim:
                    lines[-1] = lines[-1]._replace(mask=lines[-1].mask | 1 << bit)
                else:
                    lines += [visit._replace(mask=1 << bit, into=into, row=row) for into, row in targets]
                    lines[-1] = lines[-1]._replace(closes=True, note=note)
                follows = [(into, row + 1) for into, row in targets] if len(targets) == 1 else None
            yield from lines


def _with(role: Role, groups: list[Group]) -> list[Group]:
    return [group for group in groups if group.role == role]


def _closed(lines: list[Instruction], keeps: bool = False) -> list[Instruction]:
    return [*lines[:-1], lines[-1]._replace(closes=True, keeps=keeps)]
