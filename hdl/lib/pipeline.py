"""Small tools for pipelined logic."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from amaranth import Module, Signal, Value, ValueLike

Item = TypeVar("Item")


def _shape(value: Any) -> Any:
    """A value's shape, which for a view is its layout."""
    return value.shape() if hasattr(value, "shape") else Value.cast(value).shape()


def delayed(m: Module, value: ValueLike, cycles: int = 1, *, name: str, reset_less: bool = True) -> Any:
    """`value` as it was `cycles` ago. Data needs no reset, so only control should ask for one."""
    for stage in range(cycles):
        register = Signal(
            _shape(value), name=name if cycles == 1 else f"{name}_{stage + 1}", reset_less=reset_less
        )
        m.d.sync += register.eq(value)
        value = register
    return value


def copied(m: Module, value: ValueLike, *, name: str) -> Any:
    """`value` a cycle later, in a register that synthesis may not merge with its twins elsewhere."""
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
    """A registered flag that is up for `cycles` cycles after each one in which `trigger` is."""
    left = Signal(cycles, name=name, init=(1 << cycles) - 1 if at_reset else 0)
    m.d.sync += left.eq(left[1:] | trigger.replicate(cycles))
    return left[0]
