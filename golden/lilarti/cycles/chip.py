"""What the dither processor holds, and what the checker sees of it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import inline
from aplysia.golden.lilarti.params import LilartiParams, address_bits
from aplysia.golden.lilarti.program import BLOCK, STRIDES, is_slim, mask_bits
from aplysia.golden.lilarti.registers import SIGNED, WORDS, Region, offsets

Numbers = NDArray[np.int64]
Records = NDArray[Any]

PROBES = np.dtype(
    [("return_demand", np.int32), ("step_neuron", np.uint32), ("source_drives", np.uint32)]
    + [
        (name, np.uint16)
        for name in ("step_slot", "step_into", "source_row", "source_output", "source_wears")
    ]
    + [(name, np.int16) for name in ("source_lowest", "source_highest", "source_note", "return_input")]
    + [(name, np.uint16) for name in ("desired", "judged_output", "line", "passes", "fed")]
    + [(f"step_{name}", np.uint8) for name in ("op", "lane", "constants", "flags")]
    + [
        (name, np.uint8)
        for name in ("return_scale", "judged_valid", "judged_last", "verdict", "teaching", "margin")
    ],
    align=True,
)
"""The hardware's probes that are not per lane, and a few of the model's own. `line`, `passes` and `teaching`
are for messages. `fed` is 1 more than the row whose weights are being added up. `margin` is `MARGIN_ZERO`,
plus a dithered neuron's work, less what its better probe gains."""
MARGIN_ZERO = 128


class Seen(NamedTuple):
    """The probes, a row for each cycle. `weight` and `catalyst` are what each lane's `ALTER` writes."""

    probes: Records
    weight: NDArray[np.int16]
    catalyst: NDArray[np.uint8]


def _record(*names: str) -> np.dtype[Any]:
    return np.dtype([(name, np.int64) for name in names])


_FIELD_NAMES = [name for region in WORDS if region >= Region.EFFORT for name in WORDS[region]]
_ENTRY = _record(*_FIELD_NAMES)
"""The fields of all the words that the host writes to a line, a sheet, a link or a setting."""

_REGISTERS = _record(
    *("state", "wait", "address", "data", "reading", "word", "cycles"),  # the port
    *("example", "passes", "missed", "wrong", "taught"),  # the task
    *("line", "mask", "pause", "picking"),  # the line being carried out
    *("times", "start", "end", "repeat", *STRIDES),  # the repeat, and how far it has strode
    *("demanded", "aiming", "most", "judging", "wanted", "rival"),  # the hub; a flag is up within a sheet
    *("lanes", "mask_bits", "neuron_mask", "lane_mask", "slim", "sense_width", "sealed"),  # the design
)


class Chip(NamedTuple):
    """Every RAM and register. Each RAM's depth is rounded up to a power of two, as its address is."""

    registers: Records
    entries: Records
    """Line, sheet and link `n` share entry `n`, and the settings are in the first."""
    entry_fields: Numbers
    """The same memory as rows of numbers."""
    kept_bits: Numbers
    """For each of those, the bits that the design keeps."""
    sigmoids: NDArray[np.int16]
    inverses: NDArray[np.int16]
    examples: NDArray[np.int16]
    activity: Numbers
    neurons: Records
    taught: Numbers
    # The rest have a column for each lane.
    weight: NDArray[np.int32]
    catalyst: NDArray[np.int32]
    running_total: Numbers
    running_activity: Numbers
    inputs: Numbers
    activities: Numbers
    notes: Numbers


def new_chip(params: LilartiParams, sense_width: int) -> Chip:
    """A processor at power-up, with empty RAMs."""

    def ram(depth: int, *width: int, kind: Any = np.int64) -> NDArray[Any]:
        return np.zeros((1 << address_bits(depth), *width), kind)

    lanes, bits, registers = params.lanes, params.field_bits, np.zeros(1, _REGISTERS)
    design = (
        lanes,
        mask_bits(lanes),
        (1 << bits["neuron"]) - 1,
        (1 << bits["lane"]) - 1,
        is_slim(lanes),
        sense_width,
    )
    registers[["lanes", "mask_bits", "neuron_mask", "lane_mask", "slim", "sense_width"]] = design
    entries = ram(max(params.instructions, params.sheets, params.links), kind=_ENTRY)
    return Chip(
        registers=registers,
        entries=entries,
        entry_fields=entries.view(np.int64).reshape(len(entries), -1),
        kept_bits=np.array([bits.get(name, 64) for name in _FIELD_NAMES]),
        sigmoids=ram(params.sigmoid_entries, kind=np.int16),
        inverses=ram(params.inverse_entries, kind=np.int16),
        examples=ram(params.example_values, kind=np.int16),
        activity=ram(params.example_values // BLOCK),
        neurons=ram(params.neurons, kind=_record("output", "goal", "leads")),
        taught=ram(max(params.sheets, params.links)),
        **{name: ram(params.rows, lanes, kind=np.int32) for name in ("weight", "catalyst")},
        running_total=np.zeros(lanes, np.int64),
        running_activity=np.zeros(lanes, np.int64),
        **{name: ram(params.groups, lanes) for name in ("inputs", "activities", "notes")},
    )


_FIELDS = np.array(
    [
        (region, low, WORDS[region][name], name in SIGNED)
        for region in WORDS
        if region >= Region.EFFORT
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
def write_entry(chip: Chip, region: int, index: int, word: int) -> None:
    """Set the fields of an entry that a region's word holds."""
    for n in range(len(_FIELDS)):
        if _FIELDS[n, 0] == region:
            value = bit_field(word, _FIELDS[n, 1], min(_FIELDS[n, 2], chip.kept_bits[n]), _FIELDS[n, 3])
            chip.entry_fields[wrapped(chip.entries, index), n] = value
