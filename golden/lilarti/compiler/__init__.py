"""Turns a net into the contents of the dither processor's RAMs."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti import registers
from aplysia.golden.lilarti.compiler.placement import Connection, Part, Placement
from aplysia.golden.lilarti.compiler.schedule import Program, schedule
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.params import LIMITS, LilartiParams, address_bits
from aplysia.golden.lilarti.program import BLOCK, Instruction
from aplysia.golden.lilarti.registers import MAX_SENSORS, ROW_BITS, Region, write, write_fields


class Image:
    """A net laid out for a design with `lanes` lanes."""

    def __init__(self, net: Net, lanes: int) -> None:
        self.net, self.lanes = net, lanes
        self._sensors = net.neurons(Role.SENSOR)
        self._is_sensor = np.isin(np.arange(net.genome.neurons), self._sensors)
        self.numbers = np.where(self._is_sensor, np.cumsum(self._is_sensor), np.cumsum(~self._is_sensor)) - 1
        """Each neuron's number among the sensors, or among the other neurons."""
        self.example_blocks = -(-len(self._sensors) // BLOCK)
        self._sheets = np.flatnonzero(net.sheets["role"] != Role.SENSOR)
        learning = np.unique(net.wiring.link[net.wiring.catalyst > 0])
        self._links = _distinct(net.links[link].tobytes() for link in learning)
        self._sigmoids, self._inverses = _Tables(), _Tables()
        self._constants = [self._sheet_constants(index) for index in self._sheets.tolist()]

    @cached_property
    def placement(self) -> Placement:
        """Where each neuron and connection is."""
        wiring = self.net.wiring
        # A link that never learns may share rows with any.
        link = np.array([self._links.get(row.tobytes(), 0) for row in self.net.links], np.int64)
        columns = (
            self.numbers[wiring.target],
            wiring.kind,
            self._is_sensor[wiring.source],
            self.numbers[wiring.source],
            link[wiring.link],
        )
        return Placement(self._parts(), map(Connection, *(column.tolist() for column in columns)), self.lanes)

    @cached_property
    def program(self) -> Program:
        """What the sequencer runs."""
        return schedule(self.placement)

    def needs(self) -> Iterable[tuple[str, int]]:
        """How much the net takes of each capacity of `LilartiParams`, the quickest to work out first."""
        if len(self._sensors) > MAX_SENSORS:
            raise InputError(
                f"the net has {len(self._sensors):,} sensors, and a design takes {MAX_SENSORS:,}"
            )
        yield "neurons", self.net.genome.neurons - len(self._sensors)
        yield "sheets", len(self._sheets)
        yield "links", len(self._links)
        yield "sigmoid_entries", len(self._sigmoids.entries)
        yield "inverse_entries", len(self._inverses.entries)
        yield "example_values", self.example_blocks * BLOCK
        yield "groups", len(self.placement.groups)
        yield "rows", self.placement.rows
        yield "instructions", sum(map(len, self.program))

    def check(self, params: LilartiParams) -> None:
        """Refuse a design that is too small, naming the figure that is too big."""
        for name, need in self.needs():
            if need > (have := getattr(params, name)):
                raise InputError(
                    f"the net does not fit: it needs {name} = {need:,}, and the design has {have:,}"
                )

    @property
    def connections(self) -> Ints:
        """The index of each connection in `Region.CONNECTION`, in the order of the net's wiring."""
        return self.placement.lane << ROW_BITS | self.placement.row

    def requests(self) -> Requests:
        """The writes that load the net. They leave nothing that it uses as it was before."""
        lines = [*self.program.presentation, *self.program.waves]
        rates = np.frombuffer(b"".join(self._links), self.net.links.dtype).reshape(-1, 2)
        links = {
            f"{sign}_{name}": rates[name][:, negative]
            for negative, sign in enumerate(("excitation", "inhibition"))
            for name in ("rate", "wear")
        } | {name: rates[name][:, 0] for name in ("lowest", "highest")}
        sheets = {name: [row[name] for row in self._constants] for name in _fields(registers.SHEET)}
        program = dict(zip(Instruction._fields, zip(*lines, strict=True), strict=True))
        loop = {"first": len(self.program.presentation), "last": len(lines) - 1}
        tables = (Region.SIGMOIDS, self._sigmoids.entries), (Region.INVERSES, self._inverses.entries)
        return np.concatenate(
            [
                self._connection_requests(),
                *(
                    write(region, np.arange(len(table)), np.array(table, np.int64))
                    for region, table in tables
                ),
                *(write_fields(region, np.arange(len(self._sheets)), sheets) for region in registers.SHEET),
                *(write_fields(region, np.arange(len(rates)), links) for region in registers.LINK),
                *(write_fields(region, np.arange(len(lines)), program) for region in registers.LINE),
                write_fields(Region.LOOP, 0, loop),
            ]
        )

    def sensor_outputs(self, examples: Ints) -> NDArray[np.int16]:
        """Rows of EXT as the processor stores them: the sensors' outputs, in whole blocks."""
        sheet = self.net.sheet_of[self._sensors]
        onset, saturation = self.net.sheets["onset"][sheet], self.net.sheets["saturation"][sheet]
        outputs = self.net.sigmoids[
            sheet, self.net.checked_examples(examples).clip(onset, saturation) - onset
        ]
        return np.pad(outputs, ((0, 0), (0, self.example_blocks * BLOCK - len(sheet))))

    def _connection_requests(self) -> Requests:
        """Every lane of every row in use, since a place without a connection must hold zeros."""
        placement, wiring = self.placement, self.net.wiring
        weight, catalyst = np.zeros((2, self.lanes, placement.rows), np.int64)
        weight[placement.lane, placement.row] = wiring.weight
        catalyst[placement.lane, placement.row] = wiring.catalyst
        lane, row = np.indices(weight.shape)
        return write_fields(
            Region.CONNECTION, lane << ROW_BITS | row, {"weight": weight, "catalyst": catalyst}
        )

    def _sheet_constants(self, index: int) -> dict[str, int]:
        sheet = dict(zip(self.net.sheets.dtype.names or (), self.net.sheets[index].tolist(), strict=True))
        sigmoid = self.net.sigmoids[index, : sheet["saturation"] - sheet["onset"] + 1]
        inverse = self.net.inverses[index, : sheet["limit"] + 1]
        return sheet | {
            "compares": sheet["role"] == Role.OUTPUT,
            "sigmoid": self._sigmoids.place(sigmoid) - sheet["onset"],
            "inverse": self._inverses.place(inverse) if sheet["role"] == Role.HIDDEN else 0,
        }

    def _parts(self) -> list[Part]:
        net, wiring = self.net, self.net.wiring
        target = net.sheet_of[wiring.target]
        joins = np.unique(np.stack([target, wiring.kind, net.sheet_of[wiring.source]]), axis=1)
        feeding = defaultdict(list)
        for sheet, kind, source in joins.T.tolist():
            feeding[sheet, kind].append(source)
        learners = set(np.unique(target[wiring.catalyst > 0]).tolist())
        parts: dict[int, Part] = {}
        for number, index in enumerate(self._sheets.tolist()):
            sheet = net.sheets[index]
            parts[index] = Part(
                number=number,
                neurons=range(self.numbers[sheet["first"]], self.numbers[sheet["stop"] - 1] + 1),
                sources=frozenset(parts.get(source, source) for source in feeding[index, Kind.INPUT]),
                teachers=frozenset(parts.get(source, source) for source in feeding[index, Kind.I0]),
                lateral=bool(sheet["lateral"]),
                learns=index in learners,
            )
        return list(parts.values())


@lru_cache(maxsize=1)
def compiled(net: Net, lanes: int) -> Image:
    """The net's image. The latest is kept, since a net is sized, checked and loaded one after another."""
    return Image(net, lanes)


def example_requests(outputs: NDArray[np.int16], first_block: int) -> Requests:
    """The writes that store rows of `Image.sensor_outputs`, one after another from a block."""
    active = np.flatnonzero(outputs)
    masks = np.packbits(outputs.ravel() != 0, bitorder="little").view("<u2")
    return np.concatenate(
        [
            write(Region.ACTIVITY, first_block + np.arange(len(masks)), masks),
            write(Region.EXAMPLES, first_block * BLOCK + active, outputs.ravel()[active]),
        ]
    )


def design_for(net: Net, base: LilartiParams | None = None) -> LilartiParams:
    """`base`, or the default design, with each capacity that the net exceeds raised to a power of two."""
    base = base or LilartiParams()
    larger = {}
    for name, need in compiled(net, base.lanes).needs():
        if need > (most := LIMITS[name][1]):
            raise InputError(f"the net does not fit: it needs {name} = {need:,}, and the most is {most:,}")
        if need > getattr(base, name):
            larger[name] = 1 << address_bits(need)
    return replace(base, **larger)


class _Tables:
    """Look-up tables one after another, each distinct one once."""

    def __init__(self) -> None:
        self.entries: list[int] = []
        self._starts: dict[bytes, int] = {}

    def place(self, table: NDArray[Any]) -> int:
        if table.tobytes() not in self._starts:
            self._starts[table.tobytes()] = len(self.entries)
            self.entries += table.tolist()
        return self._starts[table.tobytes()]


def _distinct(items: Iterable[Hashable]) -> dict[Any, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def _fields(regions: Sequence[Region]) -> list[str]:
    return [name for region in regions for name in registers.WORDS[region]]
