"""A pipelined multiplier whose partial products each fit one DSP block of any family we build for."""

from amaranth import Module, Shape, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.hdl.lib.pipeline import delayed

_DSP_BITS = 16
_LOW_BITS = 12


class Multiplier(wiring.Component):
    """`product` is `a * b` of three cycles ago, for operands of up to 28 bits. It takes a pair a cycle."""

    LATENCY = 3

    def __init__(self, a: Shape, b: Shape) -> None:
        product = Shape(a.width + b.width, a.signed or b.signed)
        super().__init__({"a": In(a), "b": In(b), "product": Out(product)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        rows = []
        for b, b_shift in _pieces(self.b):
            partials = [delayed(m, a * b, name="partial") << a_shift for a, a_shift in _pieces(self.a)]
            rows.append(delayed(m, sum(partials[1:], partials[0]), name="row") << b_shift)
        m.d.comb += self.product.eq(delayed(m, sum(rows[1:], rows[0]), name="total"))
        return m


def _pieces(value: Value) -> list[tuple[Value, int]]:
    if len(value) <= _DSP_BITS:
        return [(value, 0)]
    return [(value[:_LOW_BITS], 0), (value.shift_right(_LOW_BITS), _LOW_BITS)]
