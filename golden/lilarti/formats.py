"""The learning rule's number formats. No limit here depends on the size of a net or of a processor."""

from enum import IntEnum

WEIGHT_SHIFT = 14
"""A weight is signed, with this many bits after the point, and lies from -1 to 1."""
MAX_INPUT = 32767
"""A neuron's input (POIN) and its I0 saturate at 16 signed bits."""
MAX_ERROR = 2047
"""An error (PSIE) saturates at this size, of either sign."""

PROBE_SHIFT = 3
"""A probe is counted in eighths of an output step."""
DEMAND_DROP = 10
"""A target's demand on its source is weight x error, less this many bits."""
MAX_DEMAND = 32767
"""The sum of a neuron's targets' demands saturates at this size."""
RECEIVED_DROP = 6
"""That times the probe, less this many bits, is the change in their squared errors."""
DESIRE_SHIFT = 2
"""The desired output (DN) moves by 4 for each unit of difference between the two outer probes."""
SHARE_SHIFT = 9
"""A hidden neuron's share in the correction has this many bits after the point."""
SHARE_DROP = 4
"""The share is the difference between the outer probes, less this many bits."""
MAX_SHARE = 767

LEAST_ACTIVITY_BITS = 8
"""Sources whose outputs sum to less than 2 to this power count as that much."""
GAIN_SHIFT = 15
MAX_GAIN = 32767
"""A gain is signed, with `GAIN_SHIFT` bits after the point, and saturates at this size."""
RATE_SHIFT = 8
MAX_RATE = 511
"""A learning rate has `RATE_SHIFT` bits after the point."""
DRIVE_DROP, DRIVE_BITS = 4, 15
"""Output times rate, less so many bits, fits in so many."""
STEP_DROP = 14
"""That times the gain, less this many bits, is the change of weight with a full catalyst."""
ERROR_NOTE_BITS = GAIN_SHIFT - STEP_DROP + DEMAND_DROP
"""The gain for an activity of this many bits, times a weight, less `STEP_DROP` bits, is a demand."""

FULL_CATALYST = 32000
CATALYST_GRAIN = 128
"""A catalyst is a whole number of these, and so takes 8 bits."""
MAX_STIFFNESS = 5
STIFFENS_BELOW = 3 << 13
"""A catalyst below this halves its connection's steps, and does so again below each half of this."""
LEAST_CATALYST = 1 << 15 - MAX_STIFFNESS
"""Wear stops here. Only a connection that can never learn has less, and it has 0."""
WEAR_BITS = 5
NO_WEAR = 2**WEAR_BITS - 1
"""The wear shift of a connection that uses no catalyst. Every other is from 0 to 15."""
RECOVERY = 32 * CATALYST_GRAIN
"""What an alteration gives back to a catalyst while the net is surprised."""

RIGHT_ANSWER = 32
"""What a right answer adds to each of a net's two counts of success."""
RECENT_SPAN, USUAL_SPAN = 5, 10
"""The counts cover about 2 to these powers of examples."""
SURPRISE = (RIGHT_ANSWER << RECENT_SPAN) // 4
"""How far the recent count must lag for the net to be surprised."""


class Role(IntEnum):
    """A sheet's part in the net, which follows from the connections that end on it."""

    SENSOR = 0
    """None: its input is EXT."""
    FIXED = 1
    """None that can learn, and none to I0."""
    HIDDEN = 2
    """Some that can learn, and none to I0: it dithers."""
    OUTPUT = 3
    """Some to I0: it compares."""


class Criterion(IntEnum):
    """When an example counts as learned."""

    WINDOW = 0
    """No output misses its I0 by more than the window."""
    RECOGNIZE = 1
    """That, or sooner: on every sheet with an I0 signal, the right neuron dominates."""
