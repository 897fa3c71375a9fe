"""Turns a net into the contents of the dither processor's RAMs."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti import registers
from aplysia.golden.lilarti.compiler.placement import Placement
from aplysia.golden.lilarti.compiler.schedule import Program, write_program
from aplysia.golden.lilarti.formats import DESIRE_SHIFT, Role
from aplysia.golden.lilarti.net import Ints, Net, Success
from aplysia.golden.lilarti.params import LIMITS, LilartiParams
from aplysia.golden.lilarti.program import BLOCK, Instruction, mask_bits
from aplysia.golden.lilarti.registers import MAX_SENSORS, ROW_BITS, Region, field, read, write, write_fields


class Image:
    """A net laid out for a design with `lanes` lanes."""

    def __init__(self, net: Net, lanes: int) -> None:
        self.net, self.lanes = net, lanes
        self._sensors = net.neurons(Role.SENSOR)
        self.example_blocks = _round_up(len(self._sensors), mask_bits(lanes)) // BLOCK
        learning = np.unique(net.wiring.link[net.wiring.catalyst > 0])
        self._links = _distinct(net.links[link].tobytes() for link in learning)
        self._sigmoids, self._inverses = _Tables(), _Tables()
        sheets = [self._sheet_constants(index) for index in range(len(net.sheets))]
        self._sheets = _distinct(filter(None, sheets))
        self.placement = Placement(
            net,
            lanes,
            np.array([self._sheets.get(constants, 0) for constants in sheets]),
            # A link that never learns may share rows with any.
            np.array([self._links.get(row.tobytes(), 0) for row in net.links], np.int64),
        )
        """Where each neuron and connection is."""
        self.numbers = self.placement.numbers
        """Each neuron's number among the sensors, or among the other neurons."""

    @cached_property
    def program(self) -> Program:
        """What the sequencer runs."""
        return write_program(self.placement)

    def needs(self) -> dict[str, int]:
        """How much the net takes of each capacity. If no design can hold it, no program is written for it."""
        if len(self._sensors) > MAX_SENSORS:
            raise InputError(
                f"the net has {len(self._sensors):,} sensors, and a design takes {MAX_SENSORS:,}"
            )
        needs = {
            "rows": self.placement.rows,
            "groups": self.placement.slot_count,
            "neurons": self.net.genome.neurons - len(self._sensors),
            "sheets": len(self._sheets),
            "links": len(self._links),
            "sigmoid_entries": len(self._sigmoids.entries),
            "inverse_entries": len(self._inverses.entries),
            "example_values": self.example_blocks * BLOCK,
        }
        if all(need <= LIMITS[name][1] for name, need in needs.items()):
            needs["instructions"] = sum(map(len, self.program))
        return needs

    def check(self, params: LilartiParams) -> None:
        """Refuse a design that is too small, naming every capacity that falls short."""
        _refuse_shortfalls(self.needs(), vars(params), "the design has")

    @property
    def connections(self) -> Ints:
        """The index of each connection in `Region.CONNECTION`, in the order of the net's wiring."""
        return np.asarray(self.placement.lane << ROW_BITS | self.placement.row)

    def state_requests(self) -> Requests:
        """The reads of all that learning changes."""
        return np.concatenate([read(Region.CONNECTION, self.connections), read(Region.SUCCESS)])

    def learned(self, words: NDArray[np.uint32]) -> Net:
        """The net as it is in a processor that answers `state_requests` with these words."""
        weight, catalyst = (field(Region.CONNECTION, name, words[:-1]) for name in ("weight", "catalyst"))
        success = (int(field(Region.SUCCESS, name, words)[-1]) for name in Success._fields)
        return self.net.learned(weight, catalyst, Success(*success))

    def requests(self) -> Requests:
        """The writes that load the net. They leave nothing that it uses as it was before."""
        lines = [*self.program.presentation, *self.program.waves]
        rates = np.frombuffer(b"".join(self._links), self.net.links.dtype).reshape(-1, 2)
        links = {
            f"{sign}_{name}": rates[name][:, negative]
            for negative, sign in enumerate(("excitation", "inhibition"))
            for name in ("rate", "wear")
        } | {name: rates[name][:, 0] for name in ("lowest", "highest")}
        sheets = {name: [dict(row)[name] for row in self._sheets] for name in _fields(registers.SHEET)}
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
                write_fields(Region.SUCCESS, 0, self.net.success._asdict()),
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

    def _sheet_constants(self, index: int) -> tuple[tuple[str, int], ...]:
        """What the hub knows of a sheet. An output sheet shares with none, since only some may be taught."""
        sheet = dict(zip(self.net.sheets.dtype.names or (), self.net.sheets[index].tolist(), strict=True))
        if sheet["role"] == Role.SENSOR:
            return ()
        sigmoid = self.net.sigmoids[index, : sheet["saturation"] - sheet["onset"] + 1]
        inverse = self.net.desired_inputs[index, : (sheet["limit"] >> DESIRE_SHIFT) + 1]
        sheet |= {
            "compares": sheet["role"] == Role.OUTPUT,
            "sigmoid": self._sigmoids.place(sigmoid) - sheet["onset"],
            "inverse": self._inverses.place(inverse) if sheet["role"] == Role.HIDDEN else 0,
        }
        return ("own", index * sheet["compares"]), *((name, sheet[name]) for name in _fields(registers.SHEET))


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
    """`base`, or the default design, with each capacity that the net exceeds raised.

    It goes up in steps of at most a quarter, so that like nets share a design and its build.
    """
    base = base or LilartiParams()
    needs = _possible_needs(net, base.lanes)
    short = {name: need for name, need in needs.items() if need > getattr(base, name)}
    return replace(base, **{name: _round_up(n, 1 << max(n.bit_length() - 3, 0)) for name, n in short.items()})


def smallest_design(net: Net, lanes: int, examples: int = 2) -> LilartiParams:
    """The design with no room to spare for a net and that many of its examples."""
    needs = _possible_needs(net, lanes)
    needs["example_values"] *= examples
    return LilartiParams(lanes=lanes, **{name: max(need, LIMITS[name][0]) for name, need in needs.items()})


def _possible_needs(net: Net, lanes: int) -> dict[str, int]:
    needs = compiled(net, lanes).needs()
    _refuse_shortfalls(needs, {name: most for name, (_, most) in LIMITS.items()}, "the most is")
    return needs


def _refuse_shortfalls(needs: dict[str, int], room: dict[str, int], has: str) -> None:
    short = [
        f"{name} = {need:,}, and {has} {room[name]:,}" for name, need in needs.items() if need > room[name]
    ]
    if short:
        raise InputError(f"the net does not fit: it needs {'; '.join(short)}")


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step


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
