"""The steering design's address map, and the requests that its pilot makes in each step.

LILARTI keeps its own addresses. The Temperon and the pilot take two regions that LILARTI leaves free.
"""

from enum import IntEnum

from aplysia.golden.lilarti.registers import INDEX_BITS, Region
from aplysia.golden.steering.params import MOVES, WORLD
from aplysia.golden.temperon import registers as temperon

TEMPERON, PILOT = 30 << INDEX_BITS, 31 << INDEX_BITS
"""What to add to an address of the Temperon, and to a `Register`."""
NEURON_BITS = 12


class Register(IntEnum):
    """The pilot's own registers. The turtles' coordinates are at the same addresses as in a Temperon."""

    RUN = 0x00
    FIRST_OUTPUT = 0x01
    SENSES = 0x02
    PASSES = 0x03
    TEACHER = 0x40


DESCRIPTIONS = {
    Register.RUN: ("write", "Take this many steps. Every later request waits for them."),
    Register.FIRST_OUTPUT: ("write", "The number of the first of LILARTI's three output neurons."),
    Register.SENSES: ("read", "The pupil's senses, and above them the other turtle's."),
    Register.PASSES: ("both", "Counts the passes that LILARTI makes for the pilot, modulo 2^32."),
    Register.TEACHER: (
        "write",
        "Plus a pattern of senses: the move that the teacher asks for, or 0 for none.",
    ),
}

COORDINATES = temperon.coordinates(WORLD)
POSES = [address for address in COORDINATES if address % temperon.TURTLE_STRIDE < 3]
"""The coordinates that can also be read: x, y and heading, for each turtle in turn."""


class Line(IntEnum):
    """The pilot's requests in a step. The writes come first, so that both processors work at once."""

    SENSES = 0
    STEP = 1
    SENSORS = 2
    TEACH = 3
    OUTPUTS = 4
    """This line and the next two read LILARTI's three outputs."""
    RECORD = OUTPUTS + len(MOVES)
    MOTORS = RECORD + temperon.POSE_WORDS
    """The word of the Temperon's record that has its outputs from before the step."""


SCRIPT = (
    TEMPERON + temperon.Register.SENSES,
    TEMPERON + temperon.Register.REPLAY,
    Region.ACTIVITY << INDEX_BITS,
    Region.TEACH << INDEX_BITS,
    *((Region.NEURON << INDEX_BITS) + output for output in range(len(MOVES))),
    *[TEMPERON + temperon.Register.RECORD] * (temperon.POSE_WORDS + 1),
)
"""The address of each `Line`. The pilot adds `FIRST_OUTPUT` to those of LILARTI's outputs."""


class Phase(IntEnum):
    """How far the switch has come with the one request that it holds."""

    TAKING = 0
    SENDING = 1
    WAITING = 2
    ANSWERING = 3
