"""The whole state of a sparse Temperon between steps, and its seeded wiring."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.temperon.formats import LEVEL_STEP, WEIGHT_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import MAX_SEED, State, TemperonRunner, check_array

EMPTY = -1
"""Stands in `targets` where a source has room for another connection. The weight there is 0."""

_BLOCK_CONNECTIONS = 1 << 16


class Wiring(NamedTuple):
    """The connections of one source, or a row for each of several sources.

    `targets` has the cells that are reached, in rising order and then any `EMPTY`. `weights` has their
    weights.
    """

    targets: NDArray[np.int32]
    weights: NDArray[np.int16]

    def in_order(self) -> "Wiring":
        """The same connections, from rows that were in any order."""
        order = np.argsort(self.targets.view(np.uint32))
        return Wiring(
            np.take_along_axis(self.targets, order, -1), np.take_along_axis(self.weights, order, -1)
        )


@dataclass(eq=False)
class SparseState(State):
    """A `State` whose `weights` are sources x fan-out. With `targets` they make a `Wiring`."""

    targets: NDArray[np.int32] = field(kw_only=True)

    @classmethod
    def wired(cls, params: SparseParams, wiring: Wiring, seed: int = 0) -> "SparseState":
        """The state before the first step. It keeps `wiring` without copying it."""
        levels, ages = np.full(params.sources, LEVEL_STEP), np.ones(params.sources, np.int64)
        outputs, seed = np.zeros(params.cells, np.bool_), whole_number("seed", seed, 0, MAX_SEED)
        return cls(wiring.weights, outputs, levels, ages, seed=seed, targets=wiring.targets)

    def check_connections(self, params: TemperonParams) -> None:
        shape, limit = (params.sources, params.lanes), params.weight_limit
        check_array("weights", self.weights, shape, -limit, limit)
        check_array("targets", self.targets, shape, EMPTY, params.cells - 1)
        for rows, sources in _blocks(*shape):
            targets = self.targets[rows]
            before, after = targets[:, :-1], targets[:, 1:]
            if ((after != EMPTY) & ((after <= before) | (before == EMPTY))).any():
                raise InputError(
                    f"each row of `targets` must have its cells in rising order, then any {EMPTY}"
                )
            if self.weights[rows][targets == EMPTY].any():
                raise InputError("the weight of a cut connection must be 0")
            if params.zero_diagonal and (targets == sources[:, np.newaxis]).any():
                raise InputError("a cell cannot be connected to itself")


def seeded_wiring(params: SparseParams, seed: int) -> Wiring:
    """Random wiring, in which each source reaches one cell of each bank with a weight from -1 to 1."""
    rng = np.random.default_rng(whole_number("seed", seed, 0, MAX_SEED))
    shape = params.sources, params.fan_out
    wiring, banks = Wiring(np.empty(shape, np.int32), np.empty(shape, np.int16)), np.arange(params.fan_out)
    sizes = (params.cells - banks - 1) // params.fan_out + 1
    for rows, sources in _blocks(*shape):
        places = (rng.random((len(sources), len(banks))) * sizes).astype(np.int32)
        targets = places * np.int32(len(banks)) + banks.astype(np.int32)
        if params.zero_diagonal:  # one that drew itself takes another of its bank, if there is one
            row, bank = np.nonzero(targets == sources[:, np.newaxis])
            other = (places[row, bank] + rng.integers(1, np.maximum(sizes[bank], 2))) % sizes[bank]
            targets[row, bank] = np.where(sizes[bank] > 1, other * len(banks) + bank, EMPTY)
        targets.view(np.uint32).sort()
        weights = rng.integers(-WEIGHT_ONE, WEIGHT_ONE, targets.shape, np.int16, endpoint=True)
        wiring.targets[rows], wiring.weights[rows] = targets, weights * (targets != EMPTY)
    return wiring


def _blocks(sources: int, fan_out: int) -> Iterator[tuple[slice, NDArray[Any]]]:
    """Yields a few rows at a time, with their sources' numbers, which keeps temporary arrays small."""
    size = max(1, _BLOCK_CONNECTIONS // fan_out)
    for first in range(0, sources, size):
        yield slice(first, first + size), np.arange(first, min(first + size, sources), dtype=np.int32)


class SparseRunner(TemperonRunner, Protocol):
    """What runs a sparse Temperon. Its states are `SparseState`s."""

    def row(self, source: int) -> Wiring:
        """A copy of one source's connections."""

    def rewire(self, source: int, row: Wiring) -> None:
        """Replace one source's connections, between two steps."""
