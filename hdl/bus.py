"""The register bus of `golden.bus` as hardware ports, which both processors share."""

from collections.abc import Mapping, Sequence

from amaranth import Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS

REQUEST = data.StructLayout({"write": 1, "address": ADDRESS_BITS, "data": WORD_BITS})

Probes = Mapping[str, Value | Sequence[Value]]
"""Signals for the checker by name, each at most 64 bits wide. A sequence holds one per lane or word."""


class Processor(wiring.Component):
    """A processor behind the register bus: requests come in on `i`, and each read gives a word on `o`."""

    i: In(stream.Signature(REQUEST))
    o: Out(stream.Signature(WORD_BITS))

    def probes(self) -> Probes:
        """The inner signals that the checker compares with the model on every cycle, by the model's names.

        A value that means nothing in some cycles, such as a RAM's read data, must be 0 in them. Only
        testbenches ask for probes, so they add no logic to a build.
        """
        raise NotImplementedError
