"""The dither processor's address map, and the fields of the words behind it.

An address is a `Region` above an index. A write to a region that is only read does nothing, and a
read of one that is only written gives 0. An index beyond the design's capacity is reserved.
"""

import enum
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.bus import Requests, reads, writes
from aplysia.golden.lilarti.formats import CATALYST_GRAIN
from aplysia.golden.lilarti.program import DEPTH

INDEX_BITS = 19
ROW_BITS = 13
"""The index of a connection is its lane above this many bits of row."""

OUTPUT_BITS = 10
INPUT_BITS = 16
WEIGHT_BITS = 16
CATALYST_BITS = 15
GRAIN_BITS = CATALYST_GRAIN.bit_length() - 1
"""The low bits of a catalyst, which are not stored."""
INVERSE_BITS = 13


class Region(enum.IntEnum):
    """What an address reaches."""

    CYCLES = 0
    """Read: the cycles spent teaching since reset, modulo 2^32."""
    TEACH = 1
    """Read: present the example that starts at this block, and learn it. The word is an `ANSWER`."""
    NEURON = 2
    """Read: an output neuron's output."""
    CONNECTION = 3
    """Read and write: a weight and its catalyst."""
    EFFORT = 4
    """Write: how far `TEACH` goes."""
    LOOP = 5
    """Write: the first and last line of a pass. The presentation is the lines before them."""
    EXAMPLES = 6
    """Write: a sensor's output in an example. That of a silent sensor is never read."""
    ACTIVITY = 7
    """Write: the mask of the sensors that are not silent, in one block of an example."""
    SIGMOIDS = 8
    """Write: an entry of a sigmoid table."""
    INVERSES = 9
    """Write: an entry of an inverse table."""
    LINE_ROWS = 10
    """Write: with the next two and `LINE_MASKS`, an instruction."""
    LINE_NEURONS = 11
    LINE_SLOTS = 12
    SHEET_RANGES = 13
    """Write: with the next two, a sheet's constants."""
    SHEET_PROBES = 14
    SHEET_TABLES = 15
    LINK_RATES = 16
    """Write: with the next, a link's constants."""
    LINK_LIMITS = 17
    LINE_MASKS = 18
    SUCCESS = 19
    """Read and write: the net's two counts of right answers."""


Word = Mapping[str, int]
"""The fields of a word and their widths, from bit 0 up."""

ANSWER: Word = {"passes": 16, "missed": 1, "wrong": 1}
"""The passes made; then whether an output still misses its window, and whether a wrong one dominates."""

WORDS: Mapping[Region, Word] = {
    Region.TEACH: ANSWER,
    Region.NEURON: {"reserved": 16, "output": OUTPUT_BITS},
    Region.CONNECTION: {"weight": WEIGHT_BITS, "catalyst": CATALYST_BITS},
    Region.EFFORT: {"attempts": ANSWER["passes"], "recognize": 1},
    Region.LOOP: {"first": 16, "last": 16},
    Region.SUCCESS: {"recent": 11, "usual": 16},
    # Each word of a line has a RAM of its own. In a small design, each then fits 16 bits.
    Region.LINE_MASKS: {"mask": 32},
    Region.LINE_ROWS: {"row": ROW_BITS, "pause": DEPTH.bit_length()},
    Region.LINE_NEURONS: {"neuron": 15, "note": 2, "bank": 1}
    | dict.fromkeys(("example", "skips", "closes", "keeps"), 1),
    Region.LINE_SLOTS: {"slot": 10, "into": 10, "constants": 6, "op": 3},
    Region.SHEET_RANGES: {"onset": 10, "saturation": 10, "tolerance": 10, "compares": 1},
    Region.SHEET_PROBES: {"limit": 10, "dither": 10},
    # `sigmoid` is where the table would have its entry for an input of 0.
    Region.SHEET_TABLES: {"sigmoid": 16, "inverse": 16},
    Region.LINK_RATES: {
        "excitation_rate": 9,
        "inhibition_rate": 9,
        "excitation_wear": 5,
        "inhibition_wear": 5,
    },
    Region.LINK_LIMITS: {"lowest": WEIGHT_BITS, "highest": WEIGHT_BITS},
}

LINE = (Region.LINE_MASKS, Region.LINE_ROWS, Region.LINE_NEURONS, Region.LINE_SLOTS)
SHEET = (Region.SHEET_RANGES, Region.SHEET_PROBES, Region.SHEET_TABLES)
LINK = (Region.LINK_RATES, Region.LINK_LIMITS)

SIGNED = frozenset({"weight", "lowest", "highest"})
"""The fields that are two's complement."""

MAX_ATTEMPTS = 2 ** ANSWER["passes"] - 1
MAX_SENSORS = 1 << WORDS[Region.LINE_NEURONS]["neuron"]


def offsets(region: Region) -> dict[str, int]:
    """The lowest bit of each field."""
    word = WORDS[region]
    return {name: sum(list(word.values())[:place]) for place, name in enumerate(word)}


def write(region: Region, index: ArrayLike, words: ArrayLike) -> Requests:
    """Requests that write words to a region."""
    return writes(np.add(region << INDEX_BITS, index), words)


def write_fields(region: Region, index: ArrayLike, fields: Mapping[str, Any]) -> Requests:
    """Requests that write words made of those `fields` that the region has."""
    parts = [
        np.asarray(fields[name], np.int64) % (1 << WORDS[region][name]) << low
        for name, low in offsets(region).items()
    ]
    return write(region, index, sum(parts))


def read(region: Region, index: ArrayLike = 0) -> Requests:
    """Requests that read from a region."""
    return reads(np.add(region << INDEX_BITS, index))


STRUCTURE = (Region.LOOP, Region.SIGMOIDS, Region.INVERSES, *LINE, *SHEET, *LINK)
"""The regions that follow from a net's genome, and that learning leaves alone."""


class Contents:
    """What a processor powers up with: `contents[region]` is the words that the writes in `loaded` leave
    there.

    If it is `sealed`, no later write changes the `STRUCTURE`.
    """

    def __init__(self, loaded: Requests | None = None, sealed: bool = False) -> None:
        self._writes, self.sealed = reads([]) if loaded is None else loaded[loaded["write"] != 0], sealed

    def __getitem__(self, region: Region) -> NDArray[np.uint32]:
        own = self._writes[self._writes["address"] >> INDEX_BITS == region]
        index = own["address"].astype(np.int64) % (1 << INDEX_BITS)
        words = np.zeros(index.max(initial=-1) + 1, np.uint32)
        words[index] = own["data"]
        return words


def field(region: Region, name: str, words: NDArray[np.uint32]) -> NDArray[np.int64]:
    """One field of the words that a region gave."""
    bits = WORDS[region][name]
    values = words.astype(np.int64) >> offsets(region)[name] & (1 << bits) - 1
    return values - (values >> bits - 1 << bits) if name in SIGNED else values
