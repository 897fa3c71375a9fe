"""What goes into a classifier core and what comes out, on its streams and through its registers.

A sample is a packet of transfers, or *beats*, the last of which says whether to learn it. The reply is a
packet with one answer for each question. A *dump* is a packet with the core's fingerprint, its number of
lanes, and all that it has learned.
"""

import enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.lilarti.registers import OUTPUT_BITS, Word

CLASS_BITS = 16
NO_CLASS = (1 << CLASS_BITS) - 1
"""The class that stands for "I don't know"."""
ANSWER: Word = {"choice": CLASS_BITS, "strength": OUTPUT_BITS, "reserved": 2, "fault": 3}
"""The class, the output of the strongest neuron, and a `Fault`."""
STRENGTH_AT, FAULT_AT = CLASS_BITS, sum(ANSWER.values()) - ANSWER["fault"]
DUMP_HEAD = 2
"""How many words at the start of a dump say which core it came from."""


class Fault(enum.IntEnum):
    """What was wrong with a sample. Nothing is learned from a faulty one."""

    NONE = 0
    SHORT = 1
    LONG = 2
    LABEL = 3
    """A label is not one of the classes. The sample is still answered."""
    NO_SAMPLE = 4
    """`Register.ANSWER` was read when no answer was owed."""


class Register(enum.IntEnum):
    """The core's own addresses. Those below them are its dither processor's."""

    SAMPLE = 0xF00000
    """Write a beat here. The next three addresses are this one with the flags `LAST`, `TEACH` or `DUMPS`."""
    ASK = 0xF00001
    LESSON = 0xF00003
    DUMP = 0xF00005
    ANSWER = 0xF00008
    LABEL = 0xF00100


LAST, TEACH, DUMPS = 1, 2, 4
MOST_OWED = 2
"""How many packets a host may send before it must read the reply to the first."""

Beats = NDArray[Any]
"""A one-dimensional array of `beat_type`."""


def beat_type(questions: int) -> np.dtype[Any]:
    """One transfer into the core. Its `flags` are `LAST`, `TEACH` and `DUMPS`."""
    return np.dtype([("data", "<u4"), ("flags", np.uint8), ("labels", "<u2", (questions,))])


class Framing(enum.IntEnum):
    """Where the framer is in a sample."""

    CODING = 0
    DRAINING = 1
    """The sample is too long, and its beats are thrown away until it ends."""
    DONE = 2


class Conducting(enum.IntEnum):
    """What the front end is having the processor do."""

    IDLE = 0
    STARTING = 1
    PRESENTING = 2
    NAMING = 3
    """The fingerprint goes out as a dump's first word. In `SIZING`, the number of lanes follows."""
    SIZING = 4
    ASKING = 5
    GIVING = 6
    """The processor's word goes out, in a dump or to the host that asked for it."""
