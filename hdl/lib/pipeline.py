"""Small tools for pipelined logic."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from amaranth import Module, Signal, Value, ValueLike

Item = TypeVar("Item")


def _shape(value: Any) -> Any:
    """A value's shape, which for a view is its layout."""
    return value.shape() if hasattr(value, "shape") else Value.cast(value).shape()


def delayed(m: Module, value: ValueLike, cycles: int = 1, *, name: str, reset_less: bool = True) -> Any:
    """`value` as it was `cycles` ago. Give `reset_less=False` for a control signal that reset must clear."""
    for stage in range(cycles):
        register = Signal(
            _shape(value), name=name if cycles == 1 else f"{name}_{stage + 1}", reset_less=reset_less
        )
        m.d.sync += register.eq(value)
        value = register
    return value


def copied(m: Module, value: ValueLike, *, name: str) -> Any:
    """`value` a cycle later, in a register that synthesis may not merge with other copies of it."""
    register = Signal(_shape(value), name=name, reset_less=True, attrs={"keep": 1})
    m.d.sync += register.eq(value)
    return register


def tree(combine: Callable[[Item, Item], Item], items: Sequence[Item]) -> Item:
    """Reduce `items` pairwise. A chain would be slower in hardware, and overflow Python's stack."""
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    return combine(tree(combine, items[:half]), tree(combine, items[half:]))


def stretched(m: Module, trigger: Value, cycles: int, *, name: str, at_reset: bool = False) -> Value:
    """A registered flag that is set for `cycles` cycles after each cycle in which `trigger` is set."""
    left = Signal(cycles, name=name, init=(1 << cycles) - 1 if at_reset else 0)
    m.d.sync += left.eq(left[1:] | trigger.replicate(cycles))
    return left[0]


class Staged:
    """A value that is worked out in one stage of a pipeline, and passes through a register to each later one.

    After `total = Staged(m, "total", ADD, a + b)`, `total[STORE]` is the sum for the work in stage `STORE`.
    """

    def __init__(self, m: Module, name: str, stage: int, value: Any) -> None:
        self._m, self._name, self._first, self._values = m, name, stage, [value]

    def __getitem__(self, stage: int) -> Any:
        if stage < self._first:
            raise IndexError(f"{self._name} is not known before stage {self._first}")
        while (later := self._first + len(self._values)) <= stage:
            self._values.append(self._register(f"{self._name}_{later}"))
        return self._values[stage - self._first]

    def _register(self, name: str) -> Any:
        return delayed(self._m, self._values[-1], name=name)


class Held(Staged):
    """A `Staged` value in a single register, which takes the value when it is `valid` and then holds it."""

    def __init__(self, m: Module, name: str, stage: int, value: Any, valid: Value) -> None:
        super().__init__(m, name, stage, value)
        self._held = Signal(_shape(value), name=f"held_{name}", reset_less=True)
        with m.If(valid):
            m.d.sync += self._held.eq(value)

    def _register(self, name: str) -> Any:
        return self._held


def pipelined_tree(
    m: Module, combine: Callable[[Value, Value], Value], items: Sequence[Value], cycles: int, *, name: str
) -> Value:
    """Reduce `items` as `tree` does, but over `cycles` cycles. Neighbours are combined first."""
    for left in range(cycles, 0, -1):
        fan_in = next(count for count in itertools.count(1) if count**left >= len(items))
        near = (items[first : first + fan_in] for first in range(0, len(items), fan_in))
        items = [delayed(m, tree(combine, some), name=name) for some in near]
    return items[0]
