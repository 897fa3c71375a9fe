"""Random values that favour the corners."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from aplysia.golden.bus import ADDRESS_BITS

Rng = np.random.Generator
Option = TypeVar("Option")


def one_of(rng: Rng, *options: Option) -> Option:
    """One of `options`, as it is. Name one twice to favour it."""
    return options[rng.integers(len(options))]


def size(rng: Rng, low: int, high: int) -> int:
    """From `low` to `high`, with every order of magnitude as likely as the next."""
    return low - 1 + int(math.exp(rng.uniform(0, math.log(high - low + 2))))


def values(
    rng: Rng, count: int, low: int, high: int, corners: Sequence[int] = (), share: float = 0.3
) -> list[int]:
    """Numbers from `low` to `high`, of which `share` lie on or next to either end or one of `corners`."""
    near = rng.choice([low, high, *corners], count) + rng.choice([-1, 0, 0, 0, 1], count)
    drawn = np.where(rng.random(count) < share, near, rng.integers(low, high, count, endpoint=True))
    return [int(value) for value in drawn.clip(low, high)]


def scattered(rng: Rng, count: int, low: int, high: int) -> list[int]:
    """Numbers from `low` to `high` that are small, of any size, round in binary or near an end; or a mixture.

    A fault in one bit of a comparison shows only if all the bits above it agree, as they often do here.
    """
    top = one_of(rng, high, high, size(rng, 1, max(high, 1)))
    sizes = np.exp2(rng.uniform(0, math.log2(top + 2), count)).astype(int) - 1
    powers = 1 << rng.integers(max(high.bit_length(), 1), size=(2, count))
    kinds = [
        rng.integers(top, size=count, endpoint=True),
        sizes,
        powers[0] + rng.choice([-1, 0, 0], count) + powers[1] * (rng.random(count) < 0.3),
        high - np.where(rng.random(count) < 0.5, sizes, 0),
    ]
    drawn = np.choose(rng.choice(len(kinds), count, p=rng.dirichlet([0.6, 0.6, 0.3, 0.3])), kinds)
    negative = rng.random(count) < (low < 0) * one_of(rng, 0, 0.5, 0.5, 0.5, 1)
    return [int(value) for value in np.where(negative, ~drawn, drawn).clip(low, high)]


def near_misses(rng: Rng, address: int) -> list[int]:
    """Every address that is one bit away, and as many that are two away."""
    bits = [1 << bit for bit in range(ADDRESS_BITS)]
    return [address ^ bit ^ other for bit in bits for other in (0, one_of(rng, *bits))]


def bits(rng: Rng, count: int) -> list[int]:
    """Bits that are all clear, all set, sparse, dense or even."""
    return [int(bit) for bit in rng.random(count) < one_of(rng, 0, 0.1, 0.5, 0.5, 0.9, 1)]


def pace(rng: Rng) -> dict[str, Any]:
    """The `idle` and `stall` of an action: none, a flicker, or pauses that fill any queue."""

    def pauses() -> list[int]:
        longest = one_of(rng, 0, 0, 2, 6, 60)
        return [size(rng, 1, longest) for _ in range(6)] if longest else []

    return {name: lengths for name in ("idle", "stall") if (lengths := pauses())}
