"""The cell's transfer function: a sum of weights, and a threshold."""

from amaranth import Module, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2


class Threshold(wiring.Component):
    """Adds up the weights of active sources, one a cycle, and says whether the sum is above `threshold`.

    A `weight` is added in each cycle with `add` set, and shows in `total` and `excited` from the next.
    `clear` zeroes the sum, even if `add` is set too, and reset does not. The sum is wide enough for `sources`
    weights of any value.
    """

    def __init__(self, *, weight_bits: int = 16, sources: int, threshold: int = 0) -> None:
        self._threshold = threshold
        super().__init__(
            {
                "weight": In(signed(weight_bits)),
                "add": In(1),
                "clear": In(1),
                "total": Out(signed(weight_bits + ceil_log2(sources))),
                "excited": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        total = Signal.like(self.total, name="sum", reset_less=True)
        with m.If(self.clear):
            m.d.sync += total.eq(0)
        with m.Elif(self.add):
            m.d.sync += total.eq(total + self.weight)
        m.d.comb += [self.total.eq(total), self.excited.eq(is_above(total, self._threshold))]
        return m


def is_above(total: Value, threshold: int) -> Value:
    """Whether `total` is above `threshold`. At the usual 0 this needs no comparator, which saves logic."""
    return total > threshold if threshold else ~total[-1] & total[:-1].any()
