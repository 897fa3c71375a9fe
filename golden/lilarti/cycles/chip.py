"""What the dither processor holds, and what the checker sees of it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import inline
from aplysia.golden.lilarti.params import LilartiParams, address_bits
from aplysia.golden.lilarti.program import BLOCK
from aplysia.golden.lilarti.registers import LINE, LINK, SHEET, SIGNED, WORDS, Region, offsets

Numbers = NDArray[np.int64]
Records = NDArray[Any]

PROBES = np.dtype(
    [(name, np.int64) for name in ("return_first", "return_second")]
    + [(f"source_{name}", np.uint32) for name in ("neuron", "connection", "drives")]
    + [(f"source_{name}", np.uint16) for name in ("row", "slot", "into", "flags", "output", "wears")]
    + [(f"source_{name}", np.int16) for name in ("lowest", "highest", "note")]
    + [(name, np.int16) for name in ("input", "desired", "hidden_error")]
    + [(name, np.uint16) for name in ("line", "passes")]
    + [(f"source_{name}", np.uint8) for name in ("op", "lane", "sheet", "link")]
    + [(name, np.uint8) for name in ("scale", "misses", "verdict", "teaching")],
    align=True,
)
"""The hardware's probes that are not per lane; and `line`, `passes` and `teaching`, for messages."""


class Seen(NamedTuple):
    """The probes, a row for each cycle. `weight` and `catalyst` are what each lane's `ALTER` writes."""

    probes: Records
    weight: NDArray[np.int16]
    catalyst: NDArray[np.uint16]


def _record(*names: str) -> np.dtype[Any]:
    return np.dtype([(name, np.int64) for name in names])


_NEURON = _record("input", "scale", "output", "goal")
_REGISTERS = _record(
    *("state", "wait", "address", "data", "reading", "word", "cycles"),  # the port
    *("attempts", "recognize", "first", "last", "example", "passes"),  # the task
    *("line", "mask", "pause", "picking", "fresh"),  # the line being carried out
    *("missed", "wrong", "most", "wanted", "rival"),  # the verdict
    *("above", "below"),  # the dither
    *("neuron_mask", "lane_mask"),  # the widths of two fields of a step
)


class Table(NamedTuple):
    """Records that the host writes a word at a time, and the same memory as rows of numbers."""

    records: Records
    numbers: Numbers


class Chip(NamedTuple):
    """Every RAM and register. Each RAM's depth is rounded up to a power of two, as its address is."""

    registers: Records
    lines: Table
    sheets: Table
    links: Table
    sigmoids: Numbers
    inverses: Numbers
    examples: NDArray[np.int16]
    active_sensors: Numbers
    active_neurons: Numbers
    neurons: Records
    taught: Numbers
    # The rest have a column for each lane.
    weight: NDArray[np.int32]
    catalyst: NDArray[np.int32]
    running_total: Numbers
    running_activity: Numbers
    totals: Numbers
    activities: Numbers
    notes: Numbers


def new_chip(params: LilartiParams) -> Chip:
    """A processor at power-up."""

    def ram(depth: int, *width: int, kind: Any = np.int64) -> NDArray[Any]:
        return np.zeros((1 << address_bits(depth), *width), kind)

    def table(regions: tuple[Region, ...], depth: int) -> Table:
        records = ram(depth, kind=_record(*_names(regions)))
        return Table(records, records.view(np.int64).reshape(len(records), -1))

    registers = np.zeros(1, _REGISTERS)
    registers["neuron_mask"] = 2 ** address_bits(max(params.neurons, params.example_values)) - 1
    registers["lane_mask"] = 2 ** address_bits(params.lanes) - 1
    return Chip(
        registers=registers,
        lines=table(LINE, params.instructions),
        sheets=table(SHEET, params.sheets),
        links=table(LINK, params.links),
        sigmoids=ram(params.sigmoid_entries),
        inverses=ram(params.inverse_entries),
        examples=ram(params.example_values, kind=np.int16),
        active_sensors=ram(params.example_values // BLOCK),
        active_neurons=ram(params.neurons // BLOCK),
        neurons=ram(params.neurons, kind=_NEURON),
        taught=ram(params.sheets),
        **{name: ram(params.rows, params.lanes, kind=np.int32) for name in ("weight", "catalyst")},
        running_total=np.zeros(params.lanes, np.int64),
        running_activity=np.zeros(params.lanes, np.int64),
        **{name: ram(params.groups, params.lanes) for name in ("totals", "activities", "notes")},
    )


def _names(regions: tuple[Region, ...]) -> list[str]:
    return [name for region in regions for name in WORDS[region]]


_FIELDS = np.array(
    [
        (region, _names(regions).index(name), low, WORDS[region][name], name in SIGNED)
        for regions in (LINE, SHEET, LINK)
        for region in regions
        for name, low in offsets(region).items()
    ]
)


@inline
def wrapped(ram: NDArray[Any], address: int) -> int:
    """The part of an address that reaches a RAM."""
    return address & len(ram) - 1


@inline
def bit_field(word: int, low: int, bits: int, signed: int = 0) -> int:
    """Some bits of a word, as a number."""
    value = word >> low & (1 << bits) - 1
    return value - (value >> bits - 1 << bits) if signed else value


@inline
def write_record(table: Table, region: int, index: int, word: int) -> None:
    """Set the fields of a record that a region's word holds."""
    for n in range(len(_FIELDS)):
        if _FIELDS[n, 0] == region:
            value = bit_field(word, _FIELDS[n, 2], _FIELDS[n, 3], _FIELDS[n, 4])
            table.numbers[wrapped(table.numbers, index), _FIELDS[n, 1]] = value
