"""The sparse Temperon's registers, and the timing that its hardware and its cycle model share."""

from enum import IntEnum

from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.temperon.registers import Register as Dense
from aplysia.golden.temperon.timing import TURTLE_LATENCY

INDEX_BITS = 16


class Register(IntEnum):
    """Addresses. From `LIKELIHOOD` on, each is the first of a region, with an index in its low bits."""

    RUN = Dense.RUN
    REPLAY = Dense.REPLAY
    SENSES = Dense.SENSES
    CONNECTION = Dense.WEIGHT
    X = Dense.X
    Y = Dense.Y
    HEADING = Dense.HEADING
    DOT_X = Dense.DOT_X
    DOT_Y = Dense.DOT_Y
    LIKELIHOOD = 1 << INDEX_BITS
    FETCH = 2 << INDEX_BITS
    STORE = 3 << INDEX_BITS
    OUTPUTS = 4 << INDEX_BITS


DESCRIPTIONS = {
    Register.RUN: ("write", "Run this many steps. The next request waits until they have ended."),
    Register.REPLAY: ("write", "The same, on the senses that were written in place of the turtle's."),
    Register.SENSES: ("both", "Write the senses for REPLAY or a network with no turtle. Read the turtle's."),
    Register.CONNECTION: ("both", "Shift a word into the row buffer, or rotate one out; bank 0 comes first."),
    Register.X: ("both", "The turtle's x."),
    Register.Y: ("both", "The turtle's y."),
    Register.HEADING: ("both", "The turtle's heading."),
    Register.DOT_X: ("write", "The dot's x."),
    Register.DOT_Y: ("write", "The dot's y."),
    Register.LIKELIHOOD: ("both", "Plus a source: its level in bits 30 to 8, and its age in bits 7 to 0."),
    Register.FETCH: ("write", "Plus a source: copy its connections into the row buffer."),
    Register.STORE: ("write", "Plus a source: make the row buffer its connections."),
    Register.OUTPUTS: ("both", "Plus a place: the outputs of the cells there, with bank 0 as bit 0."),
}


class Op(IntEnum):
    """What a *token*, one cycle's work, does. It enters the pipeline at stage 0, with a source or place."""

    NOTHING = 0
    VISIT = 1
    """Add the source's weights to its cells' sums, and update them if it is marked."""
    FIRE = 2
    """Decide the outputs of the cells at this place, and clear their sums."""
    LOAD = 3
    """The same, with the outputs that the host has given."""
    FETCH = 4
    STORE = 5
    PUSH = 6
    ROTATE = 7
    SET_LIKELIHOOD = 8


SOURCE_STAGE = 1
"""The token is sent to the likelihoods and the lanes. From here on a reset does not stop it."""
MARK_STAGE = 5
"""The source's mark is known. A reset before this leaves it unmarked."""
SUM_STAGE = 8
"""Each lane holds its cell's new sum, or its new output."""
WRITE_STAGE = 9
"""The row buffer holds the token's row, which may be written back."""
REST = WRITE_STAGE + 1
"""The cycles allowed for a step or a request to leave the pipeline. Only a `PUSH` needs none."""


def likelihood_entries(params: SparseParams) -> int:
    """How many likelihoods the hardware holds. Clearing them after a reset takes as many cycles.

    It is rounded up to a power of two, so that the RAM needs no multiplexer before its output register.
    """
    return 1 << (params.sources - 1).bit_length()


def step_cycles(params: SparseParams, active: int) -> int:
    """How long a step takes: a cycle for each active source, and two for each place in a bank."""
    return max(active + 2 * params.groups + 2 + REST, TURTLE_LATENCY * params.turtle)
