"""Values that travel with a step, and arithmetic that several components share.

No pipeline register is reset. A reset stops the sequencer and lets the steps under way finish, so
that it never leaves a weight changed without its catalyst, or a neuron half written.
"""

from typing import Any

from amaranth import Module, Mux, Value

from aplysia.hdl.lib.pipeline import delayed


class Staged:
    """A value that is worked out in one stage, and passes through a register to each later one.

    After `total = Staged(m, "total", 5, a + b)`, `total[6]` is the sum for the step that is in stage 6.
    """

    def __init__(self, m: Module, name: str, stage: int, value: Any) -> None:
        self._m, self._name, self._first, self._values = m, name, stage, [value]

    def __getitem__(self, stage: int) -> Any:
        if stage < self._first:
            raise IndexError(f"{self._name} is not known before stage {self._first}")
        while (later := self._first + len(self._values)) <= stage:
            self._values.append(delayed(self._m, self._values[-1], name=f"{self._name}_{later}"))
        return self._values[stage - self._first]


def clamp(value: Value, low: Any, high: Any) -> Any:
    """`value`, or the bound that it passes."""
    return Mux(value < low, low, Mux(value > high, high, value))


def saturate(value: Value, bits: int) -> Any:
    """The nearest number of `bits` bits to a signed value. Unlike `clamp`, it needs no carry chain."""
    top = value[bits - 1 :]
    nearest = Mux(value[-1], -(1 << bits - 1), (1 << bits - 1) - 1)
    return Mux(top.any() & ~top.all(), nearest, value)[:bits].as_signed()


def limit_size(value: Value, most: int) -> Any:
    """A signed value, clamped to the range from `-most` to `most`, which is one less than a power of two."""
    within = saturate(value, most.bit_length() + 1)
    return within | (within == -most - 1)


def rounded(value: Value, shift: int) -> Any:
    """`value >> shift`, to the nearest; a half rounds up."""
    return value.shift_right(shift) + value[shift - 1]
