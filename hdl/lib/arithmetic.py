"""Limits and rounding for fixed-point numbers."""

from typing import Any

from amaranth import Cat, Const, Mux, Value


def exceeds(value: Value, bound: Value | int) -> Any:
    """Whether `value` is above `bound`. A constant bound takes only a few gates, and no carry chain."""
    if not isinstance(bound, int):
        return value > bound
    if value.shape().signed:
        return exceeds(Cat(value[:-1], ~value[-1]), bound + (1 << len(value) - 1))
    above: Any = Const(bound < 0)
    if 0 <= bound < 1 << len(value):
        for place, bit in enumerate(value):
            above = above & bit if bound >> place & 1 else above | bit
    return above


def clamp(value: Value, low: Value | int, high: Value | int) -> Any:
    """`value` if it lies between the two bounds, and otherwise the nearer bound."""
    below = ~exceeds(value, low - 1) if isinstance(low, int) else value < low
    return Mux(below, low, Mux(exceeds(value, high), high, value))


def saturate(value: Value, bits: int) -> Any:
    """The nearest number of `bits` bits, signed if `value` is. Unlike `clamp`, it needs no carry chain."""
    if not value.shape().signed:
        return Mux(value[bits:].any(), (1 << bits) - 1, value[:bits])
    if len(value) <= bits:
        return value
    top = value[bits - 1 :]
    nearest = Mux(value[-1], -(1 << bits - 1), (1 << bits - 1) - 1)
    return Mux(top.any() & ~top.all(), nearest, value)[:bits].as_signed()


def limit_size(value: Value, most: int) -> Any:
    """A signed value, clamped to the range from `-most` to `most`, which is one less than a power of two."""
    within = saturate(value, most.bit_length() + 1)
    return (within | (within == -most - 1))[: len(within)].as_signed()


def rounded(value: Value, shift: int) -> Any:
    """`value >> shift`, to the nearest; a half rounds up."""
    return value.shift_right(shift) + value[shift - 1]
