"""Where a net's neurons and connections go: neurons to lanes, and connections to rows of the lanes' RAMs."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.program import BLOCK


@dataclass(eq=False, kw_only=True)
class Part:
    """A sheet that has connections, as the compiler sees it."""

    number: int
    """Its place among such sheets."""
    neurons: range
    """Its neurons, numbered among those of such sheets."""
    sources: frozenset[Hashable]
    """The sheets that drive it: a `Part`, or the number of a sheet of sensors."""
    teachers: frozenset[Hashable]
    """Likewise those that reach its I0 terminals."""
    lateral: bool
    learns: bool
    level: int = field(init=False)

    def __post_init__(self) -> None:
        below = [sheet.level for sheet in self.sources | self.teachers if isinstance(sheet, Part)]
        self.level = 1 + max(below, default=0)

    @property
    def dithered(self) -> bool:
        """Whether the backward wave gives it a goal, as I0 gives one to a sheet with teachers."""
        return self.learns and not self.teachers

    @property
    def has_error(self) -> bool:
        """Whether the sheets below dither against it."""
        return self.learns or bool(self.teachers)


class Connection(NamedTuple):
    """The target is numbered as in `Part.neurons`, and so is the source unless it is among the sensors."""

    target: int
    kind: int
    example: bool
    source: int
    link: int
    """The number of the constants that it learns by."""


class Run(NamedTuple):
    """Neighbouring neurons of one sheet and one block. That of bit `b` is in lane `lane + b`."""

    part: Part
    block: int
    mask: int
    lane: int


class Fan(NamedTuple):
    """A group's connections by one link from one block. Those from bit `b` are in row `row + b`."""

    example: bool
    block: int
    mask: int
    row: int
    link: int

    @property
    def span(self) -> int:
        """The bits that have a row: those of the mask, and any gaps between them."""
        return (1 << self.mask.bit_length()) - (self.mask & -self.mask)


@dataclass(eq=False)
class Group:
    """Neurons, one to a lane, whose sums of one kind are added up together and kept in `slot`."""

    kind: Kind
    slot: int
    runs: list[Run]
    fans: list[Fan] = field(default_factory=list)

    @property
    def part(self) -> Part:
        """One of its sheets. They are all alike in what the schedule asks of a group."""
        return self.runs[0].part


def bits(mask: int) -> list[int]:
    """The places of a mask's set bits, lowest first."""
    return [bit for bit in range(BLOCK) if mask >> bit & 1]


def teams(parts: Iterable[Part], kind: Kind = Kind.INPUT) -> list[list[Part]]:
    """The sheets that can share lanes for sums of a kind, because one broadcast serves them all."""
    likeness: Callable[[Part], Hashable] = {
        Kind.INPUT: lambda part: (part.level, part.sources, part.teachers, part.learns),
        Kind.I0: lambda part: (part.level, part.teachers),
    }[kind]
    alike = defaultdict(list)
    for part in parts:
        alike[likeness(part)].append(part)
    return list(alike.values())


class Placement:
    """The groups of a net on `lanes` lanes, and the `row` and `lane` of each of its connections."""

    def __init__(self, parts: list[Part], connections: Iterable[Connection], lanes: int) -> None:
        self.parts = parts
        self.groups: list[Group] = []
        for team in teams(parts):
            for runs in _deal(team, lanes):
                self._add(Kind.INPUT, runs)
                # A neuron keeps its lane for its own sheet's links, so that its note goes to the right one.
                for part, own in itertools.groupby(runs, key=lambda run: run.part):
                    if part.lateral:
                        self._add(Kind.LATERAL, list(own))
        for team in teams((part for part in parts if part.teachers), Kind.I0):
            for runs in _deal(team, lanes):
                self._add(Kind.I0, runs)
        self._seats = {
            (group.kind, run.block * BLOCK + bit): (group, run.lane + bit)
            for group in self.groups
            for run in group.runs
            for bit in bits(run.mask)
        }
        self.rows = 0
        self.row, self.lane = np.array(self._connect(connections), np.int64).reshape(-1, 2).T

    def home(self, run: Run) -> Group:
        """The group that adds up a run's inputs, and so holds its notes."""
        return self._seats[Kind.INPUT, run.block * BLOCK + bits(run.mask)[0]][0]

    def _add(self, kind: Kind, runs: list[Run]) -> None:
        self.groups.append(Group(kind, len(self.groups), runs))

    def _connect(self, connections: Iterable[Connection]) -> list[tuple[int, int]]:
        masks: dict[tuple[int, bool, int, int, int], int] = defaultdict(int)
        seen: Counter[Connection] = Counter()
        places = []
        for connection in connections:
            target, kind, example, source, link = connection
            group, lane = self._seats[Kind(kind), target]
            block, bit = divmod(source, BLOCK)
            # A second connection between the same two neurons needs a row of its own.
            key = (group.slot, example, block, link, seen[connection])
            seen[connection] += 1
            masks[key] |= 1 << bit
            places.append((key, bit, lane))
        fans = {}
        for key, mask in sorted(masks.items()):
            slot, example, block, link, _ = key
            fans[key] = fan = Fan(example, block, mask, self.rows - bits(mask)[0], link)
            self.groups[slot].fans.append(fan)
            self.rows += fan.span.bit_count()
        return [(fans[key].row + bit, lane) for key, bit, lane in places]


def _deal(team: list[Part], lanes: int) -> Iterator[list[Run]]:
    """Deal a team's neurons to the lanes, a round at a time."""
    neurons = [(part, *divmod(neuron, BLOCK)) for part in team for neuron in part.neurons]
    for first in range(0, len(neurons), lanes):
        runs = []
        dealt = enumerate(neurons[first : first + lanes])
        for (part, block), members in itertools.groupby(dealt, key=lambda seat: seat[1][:2]):
            seats = [(lane, bit) for lane, (_, _, bit) in members]
            lane, bit = seats[0]
            runs.append(Run(part, block, sum(1 << bit for _, bit in seats), lane - bit))
        yield runs
