"""The Temperon's registers on the bus, and the layout of a step's record."""

from enum import IntEnum

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.temperon.formats import MEAN_SHIFT
from aplysia.golden.temperon.params import TemperonParams


class Register(IntEnum):
    """The addresses. Every request waits for the run before it to end, except a read of `RECORD`."""

    RUN = 0x00
    RUN_RECORDED = 0x01
    REPLAY = 0x02
    SENSES = 0x03
    RECORD = 0x04
    CYCLES = 0x05
    KEY = 0x06
    FETCH = 0x08
    WEIGHT = 0x09
    STORE = 0x0A
    OUTPUTS = 0x0B
    X = 0x10
    Y = 0x11
    HEADING = 0x12
    DOT_X = 0x13
    DOT_Y = 0x14
    REWARD = 0x15
    LIKELIHOOD = 0x10000


class Shared(IntEnum):
    """With `reward` there are no likelihoods. These words take their place, from `LIKELIHOOD` on."""

    KEY = 0
    MEAN = 1
    STILL = 2


DESCRIPTIONS = {
    Register.RUN: ("write", "Run this many steps."),
    Register.RUN_RECORDED: (
        "write",
        "Run this many steps, each waiting until the record before it has been read.",
    ),
    Register.REPLAY: ("write", "As RUN_RECORDED, on the senses in SENSES in place of the turtle's."),
    Register.SENSES: (
        "write",
        "Shift in 32 senses, lowest word first. Without a turtle every run uses them.",
    ),
    Register.RECORD: ("read", "The next word of the oldest record; with no run going, of the present state."),
    Register.CYCLES: ("read", "The clock cycles that the last run took, modulo 2^32."),
    Register.KEY: ("write", "With a random increment: the key of the step before the next."),
    Register.FETCH: ("write", "Copy this row of the weight RAM into the row buffer."),
    Register.WEIGHT: ("both", "Shift a word into the row buffer, or rotate one out; lane 0 comes first."),
    Register.STORE: ("write", "Copy the row buffer into this row of the weight RAM."),
    Register.OUTPUTS: (
        "write",
        "Set the next group's outputs from bit 0 of the row buffer. Write once per group.",
    ),
    Register.X: ("write", "The turtle's x."),
    Register.Y: ("write", "The turtle's y."),
    Register.HEADING: ("write", "The turtle's heading."),
    Register.DOT_X: ("write", "The dot's x."),
    Register.DOT_Y: ("write", "The dot's y."),
    Register.LIKELIHOOD: (
        "both",
        "Plus a source's number: its level in bits 30 to 8, and its age in bits 7 to 0.",
    ),
}

REWARD_DESCRIPTIONS = {
    Register.REWARD.value: ("REWARD", "write", "What the turtle's last move earned."),
    Register.LIKELIHOOD + Shared.KEY: ("DRAW", "both", "The key of the cells' last random draws."),
    Register.LIKELIHOOD + Shared.MEAN: ("MEAN", "both", f"The mean reward, times {2**MEAN_SHIFT}."),
    Register.LIKELIHOOD + Shared.STILL: (
        "STILL",
        "both",
        "The last senses in bits 28 to 5, and how long they have stood still in bits 4 to 0.",
    ),
}

TURTLE_STRIDE = 8
"""Each further turtle has its own `X` to `DOT_Y`, this many addresses on."""

POSE_WORDS = 2
"""The words of a record that each turtle takes.

The first has x above the heading, and the second has y above 8 zeros. After the turtles come the outputs, and
then the inputs.
"""


def coordinates(params: TemperonParams) -> list[int]:
    """The addresses of `X` to `DOT_Y` for each turtle in turn, and of any `REWARD`."""
    first = range(Register.X, Register.DOT_Y + 1 + params.reward)
    return [address + TURTLE_STRIDE * turtle for turtle in range(params.turtles) for address in first]


def shared_words(params: TemperonParams) -> int:
    """How many words there are from `LIKELIHOOD` on."""
    return len(Shared) if params.reward else params.sources


def words_for(bits: int) -> int:
    """How many bus words hold that many bits."""
    return -(-bits // WORD_BITS)


def record_words(params: TemperonParams) -> int:
    """How many bus words a step's record has. It describes the state in which the step starts."""
    return POSE_WORDS * params.turtles + words_for(params.cells + params.inputs)
