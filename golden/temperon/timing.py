"""The Temperon's pipeline, in clock cycles. The hardware is built to it and the cycle model follows it.

One piece of work, called a *token*, enters the pipeline in each cycle. It is a visit to an active source, the
end of a group of cells, or an access by the host. It enters at stage 0, and moves on by a stage in each
cycle.
"""

from aplysia.golden.temperon.params import TemperonParams

SCAN_LATENCY = 4
"""From the start of a step to its first token."""
READ_STAGE = 2
"""The weight RAM sees the token's row."""
LANE_STAGE = 4
"""The lanes see the weights, and the source's mark is known."""
WRITE_STAGE = 5
"""A changed row is written back, or a read is answered."""
SETTLED_STAGE = 6
"""After the last token of a step: the new outputs are valid, and the next step may start."""
LEVEL_STAGE = 9
"""The source's new level is written."""

REST = 6
"""After an access that changes a RAM or the outputs, and after a step, the next access waits this long."""
TURTLE_LATENCY = 16
"""From one move to the senses of the next."""
REWARD_LATENCY = 30
"""The same with a reward, which takes a square root."""
POSE_LATENCY = 3
"""From a move to the new pose."""
REPLY_DEPTH = 16
"""How many reads may be under way or waiting for the host."""
REPLY_LATENCY = 2
"""From an answer to its word on the bus."""


def step_cycles(params: TemperonParams, active: int) -> int:
    """How long a step with that many active sources takes, unless it stalls or has to rescale."""
    tokens = 2 * (params.sources + 1) if params.reward else active + 1
    network = SCAN_LATENCY + params.groups * tokens - 1 + SETTLED_STAGE
    return max(network, REWARD_LATENCY if params.reward else TURTLE_LATENCY) if params.turtle else network
