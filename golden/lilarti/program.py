"""The dither processor's instructions, and the stages of its pipeline.

An instruction names some neurons with a mask. The sequencer turns it into one *step* for each, a step a
cycle, and every step passes through the same stages whatever it does.
"""

import enum
from typing import NamedTuple

BLOCK = 16
"""Examples are stored in blocks of this many sensors, each with a mask of those that are not silent."""


def mask_bits(lanes: int) -> int:
    """The neurons that one instruction can name."""
    return BLOCK if lanes <= BLOCK else 2 * BLOCK


def is_slim(lanes: int) -> bool:
    """Whether a design saves logic before time: it skips only sensors, and dithers one neuron at a time."""
    return lanes <= 2


class Op(enum.IntEnum):
    """What a step does with its neuron. The last four *call* its lane for its sum."""

    DECIDE = 0
    """Stop if the net has the example right or has had its attempts; otherwise make a pass. It has no
    step."""
    REPEAT = 1
    """Run the next lines several times. It has no step."""
    SWEEP = 2
    """Broadcast its stored output, which every lane multiplies by a weight and adds to its running sum."""
    ALTER = 3
    """The same, but each lane first alters that weight."""
    FEED = 4
    """Work out its output and store it, and go on as `SWEEP` does."""
    FIRE = 5
    """Work out its output and store it."""
    AIM = 6
    """Take the sum as its I0."""
    DITHER = 7
    """Ask its targets what they demand of it, and after the last of them work out its error."""


SUMS = (Op.SWEEP, Op.ALTER, Op.FEED)
CALLS = (Op.FEED, Op.FIRE, Op.AIM, Op.DITHER)


class Note(enum.IntEnum):
    """What a `FIRE` or a `DITHER` leaves with its neuron's lane."""

    NONE = 0
    ERROR = 1
    """For the backward wave. A `FIRE` with this note also counts towards the next `DECIDE`."""
    GAIN = 2
    """For the forward wave."""


class Instruction(NamedTuple):
    """One line of the program.

    The step for bit `b` of `mask` is for neuron `neuron + b`, whose sum is in lane `b` of a `bank` of lanes.
    The lowest bit's connections are in `row`, and each further bit's in the next row.

    In a `REPEAT`, the mask's low byte is one less than the lines that repeat, and its high byte is how many
    more times they run. Each time, their `STRIDES` are greater by those of the `REPEAT`.
    """

    op: Op
    mask: int = 0
    neuron: int = 0
    row: int = 0
    slot: int = 0
    """Where the lanes hold the neuron's own sum and note."""
    into: int = 0
    """Where they hold those of its targets."""
    bank: int = 0
    constants: int = 0
    """The link's that an `ALTER` learns by, or else the sheet's."""
    example: bool = False
    """The neurons are sensors, whose outputs are in the example. A silent one takes no step."""
    skips: bool = False
    """A neuron whose sum is below 0, which must be silent, takes no step."""
    closes: bool = False
    """The last step ends the running sums, or the sheet. In a `DITHER`, each step asks the last targets."""
    keeps: bool = False
    """The running sums go on after they close, rounded, so that a sheet's own links can add to them."""
    note: Note = Note.NONE
    pause: int = 0
    """Idle cycles after the last step."""


STRIDES = ("neuron", "row", "slot", "into")
REPEAT_BITS = 8
SHORTEST_REPEAT = 3
"""The sequencer has fetched this many lines by the time that it has read a `REPEAT`."""

_RAM = 2
"""The cycles from a block RAM's address to its word."""


class Stage(enum.IntEnum):
    """When things happen to a step, in cycles after the sequencer picks it.

    The hardware, the compiler and the cycle model all take their timing from here. Each stage follows from
    those that it waits for, so a longer wait is one edit. The lanes hear the source bus a cycle after the
    hub drives it.
    """

    AWAKE = -2
    """The sequencer looks up which sums are below 0."""
    STEP = 1
    """The hub has the step, and addresses the neuron's stored output."""

    # A call, and the neuron's output
    CALL = STEP + 1
    """The lanes address their sums."""
    OFFER = CALL + 1
    RETURN = OFFER + 2
    """The sum is on the return bus."""
    CLAMPED = RETURN + 1
    """It addresses the sigmoid. An I0 is written, or compared with it."""
    GOAL = CLAMPED - _RAM
    FIRED = CLAMPED + _RAM

    # A stored output, and the change of a weight
    STORED = STEP + _RAM
    SOURCE = STORED + 1
    """It is multiplied by the link's rates."""
    ROW = STEP + 2
    """The lanes address their connections."""
    CONNECTION = ROW + _RAM
    DRIVE = max(CONNECTION, SOURCE + 1) + 1
    """They hear output x rate, and shift it by their catalysts."""
    NOTES = DRIVE - 1
    """They address their notes."""
    PULL = DRIVE + 1
    """They multiply that by their gains; or, for a dither, their weights by their errors."""
    PUSH = PULL + 1
    """They hear the link's limits and wear."""
    MOVED = PUSH + 1
    """The weight has moved, and is held to its limit. For a dither, a lane offers its demand."""

    # The running sums
    OUTPUT = max(FIRED + 1, MOVED)
    """The hub has the neuron's output. It stores it, judges it and drives the bus with it."""
    WEIGHT = OUTPUT + 1
    """The lanes multiply it by their weights."""
    PRODUCT = WEIGHT + 1
    STORE = MOVED + 2
    """An altered connection is written."""
    SUM = PRODUCT + 1
    """Sums that have closed are written."""
    VERDICT = OUTPUT + 1

    # A neuron's error, and its note
    MISS = CLAMPED + 1
    ERROR = MISS + 1
    """The error is divided by the activity."""
    GAIN = ERROR + 1
    NOTE = GAIN + 2
    """The lanes hear the note, and write it."""

    # The rest of a dither
    DEMAND = MOVED + 3
    """The sum of the lanes' demands is on the return bus."""
    DEMANDED = DEMAND + 1
    PROBE = DEMANDED + 1
    """The sum over all the targets is multiplied by the probe."""
    RECEIVED = PROBE + 1
    BENEFIT = RECEIVED + 1
    WISH = BENEFIT + 1
    DESIRE = WISH + 1
    """The desired output addresses the inverse of the sigmoid."""
    INVERSE = DESIRE + _RAM
    WAY = INVERSE + 1
    SHARED = WAY + 1
    HIDDEN_ERROR = SHARED + 2
    """The error is written, and goes the way of any other from `ERROR` on."""
    HIDDEN_NOTE = HIDDEN_ERROR + NOTE - ERROR


DEPTH = max(Stage) + 1
"""Any step has left the pipeline this many cycles after it was picked."""

START = 6
"""Cycles from taking a request to teach until the first step is picked."""

PEEK = 2 + (Stage.CONNECTION - Stage.ROW) + (Stage.RETURN - Stage.OFFER)
"""Cycles from taking any other read until its word is known."""
