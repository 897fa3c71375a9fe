"""The sign-aware weight update, and the thesis's variants of it."""

from typing import NamedTuple

from aplysia.golden.jit import inline
from aplysia.golden.temperon.formats import RESCALE, WEIGHT_LIMIT, WEIGHT_STEP
from aplysia.golden.temperon.increment import random_increment
from aplysia.golden.temperon.params import TemperonParams


@inline
def update(
    weight: int,
    reinforce: bool,
    sign_aware: bool = True,
    increment: int = WEIGHT_STEP,
    limit: int = WEIGHT_LIMIT,
) -> int:
    """A marked weight moves away from zero if its cell was on, and towards zero, or across it, if not."""
    if (weight >= 0 or not sign_aware) == reinforce:
        return min(weight, limit - increment) + increment
    return max(weight, increment - limit) - increment


@inline
def rescaled(weight: int) -> int:
    """A weight divided by 20, to the nearest step."""
    return (weight + RESCALE // 2) // RESCALE


class Rules(NamedTuple):
    """The parameters that a cell's rules depend on, in a form that Numba can read."""

    threshold: int
    forced_oscillation: bool
    learning: bool
    plain: bool
    """Whether `update` with its defaults is the whole learning rule."""
    swapped: bool
    sign_aware: bool
    random_increment: bool
    zero_diagonal: bool
    rescale: bool
    masked: bool
    limit: int

    @classmethod
    def of(cls, params: TemperonParams) -> "Rules":
        """The rules of a design."""
        p = params
        plain = p.sign_aware and not (p.swapped or p.random_increment or p.rescale or p.masked)
        limit = 2 ** (p.weight_bits - 1) - 1 if p.rescale else p.weight_limit  # `rescale` has no clamp
        named = {name: getattr(p, name) for name in cls._fields if name not in ("plain", "limit")}
        return cls(plain=plain, limit=limit, **named)


@inline
def update_variant(rules: Rules, weight: int, was_on: bool, key: int, cell: int, source: int) -> int:
    """`update` under any rules."""
    increment = random_increment(key, cell, source) if rules.random_increment else WEIGHT_STEP
    return update(weight, was_on != rules.swapped, rules.sign_aware, increment, rules.limit)
