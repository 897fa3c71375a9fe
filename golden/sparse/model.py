"""The sparse Temperon's model. It gives the same bits as a dense network with the other connections cut."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import for_each, inline, jit, prefetch
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.state import EMPTY, SparseRunner, SparseState, Wiring
from aplysia.golden.temperon.compiled import readable
from aplysia.golden.temperon.fast import act, fire, list_active
from aplysia.golden.temperon.formats import MAX_AGE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.rules import stimulate, update
from aplysia.golden.temperon.state import Record, State
from aplysia.golden.temperon.world import World, all_senses

_index = np.uint32
"""Marks an index as not negative, which spares Numba a test in the innermost loops."""
_AHEAD = 6
"""How many visits ahead a source's row is prefetched. Waiting for memory would take longer than the work."""


class _Network(NamedTuple):
    params: TemperonParams
    targets: NDArray[np.int32]
    weights: NDArray[np.int16]
    counts: NDArray[np.int32]
    """How many connections each source has."""
    levels: NDArray[np.int64]
    stimulated: NDArray[np.int64]
    """The step in which each source was last active."""
    active: NDArray[np.uint32]
    sums: NDArray[Any]


@jit
def _run(
    network: _Network,
    world: World,
    was_on: NDArray[np.uint8],
    pose: NDArray[np.int32],
    dot: tuple[int, int],
    first_step: int,
    replay: bool,
    record: Record,
) -> None:
    """Take a step for each row of `record`, and fill it in."""
    p, active, sums = network.params, network.active, network.sums
    for row in range(len(record.outputs)):
        senses, outputs = record.senses[row], record.outputs[row]
        if not replay:
            sensed = all_senses(world, pose, dot)
            for number in range(len(senses)):
                senses[number] = sensed >> number & 1

        act(world, pose, was_on, p.turtle, record.pose[row])
        count = list_active(active, list_active(active, 0, was_on, 0), senses, p.cells)
        for number in range(count):
            targets, weights = _row(network, number, count)
            for slot in range(len(targets)):
                sums[_index(targets[slot])] += weights[slot]

        count = _keep_marked(network, count, first_step + row)
        for number in range(count if p.learning else 0):
            targets, weights = _row(network, number, count)
            _update(len(targets), p, targets, weights, was_on)
        fire(p.cells, p, sums, was_on, outputs)
        was_on = outputs


@inline
def _row(network: _Network, number: int, count: int) -> tuple[NDArray[np.int32], NDArray[np.int16]]:
    """The connections of one of the first `count` sources in `active`."""
    source, coming = network.active[number], network.active[min(number + _AHEAD, count - 1)]
    prefetch(network.targets[coming][: network.counts[coming]])
    prefetch(network.weights[coming][: network.counts[coming]])
    return network.targets[source][: network.counts[source]], network.weights[source]


@inline
def _keep_marked(network: _Network, count: int, step: int) -> int:
    """Stimulate the active sources, and leave in `active` those that this marks. Returns how many."""
    active, levels, stimulated, kept = network.active, network.levels, network.stimulated, 0
    for number in range(count):
        source = active[_index(kept)] = active[number]
        levels[source], marked = stimulate(int(levels[source]), step - int(stimulated[source]))
        stimulated[source] = step
        kept += marked
    return kept


@for_each
def _update(
    slot: int,
    p: TemperonParams,
    targets: NDArray[np.int32],
    weights: NDArray[np.int16],
    was_on: NDArray[np.uint8],
) -> None:
    weights[slot] = update(p, int(weights[slot]), bool(was_on[_index(targets[slot])]))


@jit
def _count(targets: NDArray[np.int32], counts: NDArray[np.int32], fan_in: NDArray[np.int32]) -> None:
    """Add up the connections that leave each source, and those that reach each cell."""
    for source in range(len(targets)):
        for cell in targets[source]:
            if cell != EMPTY:
                counts[source] += 1
                fan_in[_index(cell)] += 1


class Model(SparseRunner):
    """Runs a sparse Temperon in software, with no clock."""

    def __init__(self, params: SparseParams) -> None:
        self._params, self._world = params, World.of(params)

    def load(self, state: State) -> None:
        """Take over this state, and go on to change its connections in place."""
        assert isinstance(state, SparseState)
        params, self._state = self._params, state
        targets = np.ascontiguousarray(state.targets, np.int32)
        counts, self._fan_in = np.zeros(params.sources, np.int32), np.zeros(params.cells, np.int32)
        _count(targets, counts, self._fan_in)
        self._network = _Network(
            readable(params),
            targets,
            np.ascontiguousarray(state.weights, np.int16),
            counts,
            state.levels.astype(np.int64),
            state.step - state.ages.astype(np.int64),
            np.zeros(params.sources + 1, np.uint32),
            np.zeros(params.cells, np.int32),
        )
        self._make_room(self._fan_in)

    def _make_room(self, fan_in: NDArray[np.int32]) -> None:
        """Widen the sums if a cell's could overflow. They start narrow so as to stay in the CPU's cache."""
        sums = self._network.sums
        if int(fan_in.max(initial=0)) * self._params.weight_limit >= np.iinfo(sums.dtype).max:
            self._network = self._network._replace(sums=sums.astype(np.int64))

    def run(self, record: Record, replay: bool) -> None:
        state = self._state
        was_on, pose = state.outputs.astype(np.uint8), np.array(state.pose, np.int32)
        _run(self._network, self._world, was_on, pose, state.dot, state.step, replay, record)
        state.pose, state.step = tuple(pose.tolist()), state.step + len(record.outputs)
        if len(record.outputs):
            state.outputs = record.outputs[-1].astype(np.bool_)

    def state(self) -> SparseState:
        """The present state, which shares its largest arrays with the model."""
        network = self._network
        ages = np.minimum(self._state.step - network.stimulated, MAX_AGE)
        return dataclasses.replace(
            self._state, targets=network.targets, weights=network.weights, levels=network.levels, ages=ages
        )

    def row(self, source: int) -> Wiring:
        return Wiring(self._network.targets[source].copy(), self._network.weights[source].copy())

    def rewire(self, source: int, row: Wiring) -> None:
        network, cells = self._network, row.targets[row.targets != EMPTY]
        self._fan_in[network.targets[source, : network.counts[source]]] -= 1
        self._fan_in[cells] += 1
        network.targets[source], network.weights[source], network.counts[source] = *row, len(cells)
        self._make_room(self._fan_in[cells])
