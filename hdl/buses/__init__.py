"""Bridges from the memory buses of soft CPUs onto the register bus.

Each access is one request, and waits as long as that takes. A register is a whole word, so a write to only
some of its bytes gets the bus's error, and never reaches the processor.
"""

from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import WORD_BITS
from aplysia.hdl.bus import REQUEST

BYTE_LANES = WORD_BITS // 8


class Bridge(wiring.Component):
    """A bridge with the two streams that lead to a processor. Each subclass adds the ports of its own bus."""

    requests: Out(stream.Signature(REQUEST))
    words: In(stream.Signature(WORD_BITS))
