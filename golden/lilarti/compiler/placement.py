"""Where a net's neurons and connections go: neurons to lanes, and connections to rows of the lanes' RAMs."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.program import Instruction, Op, is_slim, mask_bits


class Run(NamedTuple):
    """Neurons of one sheet in neighbouring lanes of one bank."""

    sheet: int
    lanes: range
    ends: bool
    """Whether the last of them is the last of the sheet."""


@dataclass(eq=False)
class Group:
    """Neurons, one to a lane, whose sums are added up together and kept in `slot`."""

    slot: int
    first: int
    """The number of the neuron in lane 0."""
    level: int
    role: Role
    runs: list[Run] = field(default_factory=list)
    aim_slot: int = 0
    """Where the sums to an output group's I0 are kept."""

    @property
    def size(self) -> int:
        return self.runs[-1].lanes.stop if self.runs else 0


class Fan(NamedTuple):
    """A group's connections by one link from some sources that one instruction can name."""

    line: Instruction
    """A `SWEEP` over them, with the constants of their sheet."""
    link: int
    """The number of the constants that they learn by."""


def bits(mask: int) -> list[int]:
    """The places of a mask's set bits, lowest first."""
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]


class Placement:
    """The groups of a net on `lanes` lanes, and the `row` and `lane` of each of its connections.

    `sheet_constants` and `link_constants` give the number of each sheet's and each link's constants.
    """

    def __init__(self, net: Net, lanes: int, sheet_constants: Ints, link_constants: Ints) -> None:
        self.net, self.lanes, self.sheet_constants = net, lanes, sheet_constants
        self.groups: list[Group] = []
        self.numbers = np.zeros(net.genome.neurons, np.int64)
        """Each neuron's number among the sensors, or among the other neurons."""
        self.slots = np.zeros(net.genome.neurons, np.int64)
        """The slot of each neuron's group."""
        sensors = net.neurons(Role.SENSOR)
        self.numbers[sensors] = np.arange(len(sensors))
        for level, role, sheet in self._in_order():
            self._deal(sheet, level, role)
        outputs = [group for group in self.groups if group.role == Role.OUTPUT]
        for slot, group in enumerate(outputs, len(self.groups)):
            group.aim_slot = slot
        self.slot_count = len(self.groups) + len(outputs)
        self._connect(link_constants)

    def _in_order(self) -> list[tuple[int, Role, int]]:
        """The sheets that have connections, each on a higher level than any that reaches it."""
        genome, roles = self.net.genome, self.net.sheets["role"]
        place = {sheet.name: index for index, sheet in enumerate(genome.sheets)}
        levels = [0] * len(place)
        for source, target in sorted((place[link.source], place[link.target]) for link in genome.links):
            if source != target and roles[target] != Role.SENSOR:
                levels[target] = max(levels[target], levels[source] + 1)
        return sorted((levels[n], Role(role), n) for n, role in enumerate(roles) if role != Role.SENSOR)

    def _deal(self, sheet: int, level: int, role: Role) -> None:
        """Give a sheet's neurons the next lanes. It joins a like group unless that would split it more."""
        left = range(*self.net.sheets[sheet][["first", "stop"]].tolist())
        group, width = self.groups[-1] if self.groups else Group(0, 0, -1, role), mask_bits(self.lanes)
        joins = (group.level, group.role) == (level, role) and group.size <= -len(left) % self.lanes
        while left:
            if not joins or group.size == self.lanes:
                self.groups.append(group := Group(len(self.groups), group.first + group.size, level, role))
            lane, joins = group.size, True
            count = min(len(left), self.lanes - lane, width - lane % width)
            self.numbers[left[:count]] = group.first + lane + np.arange(count)
            self.slots[left[:count]], left = group.slot, left[count:]
            group.runs.append(Run(sheet, range(lane, lane + count), not left))

    def _connect(self, link_constants: Ints) -> None:
        """Connections to a group from one source share a row, and each fan's rows follow one another."""
        net, wiring, width = self.net, self.net.wiring, mask_bits(self.lanes)
        sensor = net.sheets["role"][net.sheet_of] == Role.SENSOR
        lane = self.numbers - np.array([group.first for group in self.groups] or [0])[self.slots]
        # Sources are named by their numbers, or by their lanes if the sequencer is to skip them by their
        # sums.
        seated = ~sensor & (not is_slim(self.lanes))
        bank, bit = np.divmod(np.where(seated, lane, self.numbers), width)
        names = [~sensor, self.numbers - bit, self.slots, bank, self.sheet_constants[net.sheet_of]]
        self._sources, source = np.unique(
            np.column_stack([*names[:2], *(name * seated for name in names[2:])]), axis=0, return_inverse=True
        )
        # A second connection between the same two neurons needs a row of its own.
        place = np.arange(len(wiring))
        new = np.diff([wiring.target, wiring.kind, wiring.source], prepend=-1).any(axis=0)
        twin = place - np.maximum.accumulate(place * new)
        columns = (
            self.slots[wiring.target],
            wiring.kind,
            source[wiring.source],
            link_constants[wiring.link],
            twin,
        )
        self._shape = [int(column.max(initial=0)) + 1 for column in columns]
        keys = np.ravel_multi_index(columns, self._shape) * width + bit[wiring.source]
        self._keys, self.row = np.unique(keys, return_inverse=True)
        self.lane = lane[wiring.target]
        self.blank_row = len(self._keys)
        """A row without connections, for a hidden neuron that has no targets to ask."""
        drives = (wiring.kind == Kind.INPUT) & (
            net.sheets["role"][net.sheet_of[wiring.target]] >= Role.HIDDEN
        )
        self.rows = self.blank_row + (not np.isin(net.neurons(Role.HIDDEN), wiring.source[drives]).all())

    @cached_property
    def fans(self) -> dict[tuple[int, Kind], list[Fan]]:
        """The fans of each kind into the group in each slot, those from sensors first."""
        fans = defaultdict(list)
        for slot, kind, fan in self._each_fan():
            fans[slot, kind].append(fan)
        return fans

    def _each_fan(self) -> Iterator[tuple[int, Kind, Fan]]:
        key, bit = np.divmod(self._keys, mask_bits(self.lanes))
        rows = np.flatnonzero(np.diff(key, prepend=-1))
        columns = (*np.unravel_index(key[rows], self._shape), rows, np.add.reduceat(1 << bit, rows))
        for into, kind, source, link, _, row, mask in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            inner, neuron, slot, bank, constants = self._sources[source].tolist()
            line = Instruction(Op.SWEEP, mask, neuron, row, slot, into, bank, constants, example=not inner)
            yield into, Kind(kind), Fan(line, link)

    def sources(self, group: Group, kind: Kind) -> set[Group]:
        """The groups that reach a group by connections of a kind."""
        return self._reaching[group.slot, kind]

    @cached_property
    def _reaching(self) -> dict[tuple[int, int], set[Group]]:
        net, wiring = self.net, self.net.wiring
        inner = net.sheets["role"][net.sheet_of[wiring.source]] != Role.SENSOR
        shape = len(self.groups), len(Kind), len(self.groups)
        columns = self.slots[wiring.target[inner]], wiring.kind[inner], self.slots[wiring.source[inner]]
        joins = np.unravel_index(np.unique(np.ravel_multi_index(columns, shape)), shape)
        reaching = defaultdict(set)
        for slot, kind, source in zip(*(column.tolist() for column in joins), strict=True):
            reaching[slot, kind].add(self.groups[source])
        return reaching

    def levels(self) -> list[list[Group]]:
        """The groups, from the bottom up."""
        return [list(groups) for _, groups in itertools.groupby(self.groups, lambda group: group.level)]
