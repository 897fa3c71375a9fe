"""The Temperon's model, tuned for speed. It gives the same bits as `spec`, which is the one to read."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import for_each, inline, jit
from aplysia.golden.temperon import reward
from aplysia.golden.temperon.compiled import THESIS, is_plain, readable
from aplysia.golden.temperon.formats import MAX_AGE, SENSED_BITS, STOP, step_key
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.rules import exceeds, is_overgrown, oscillate, rescaled, stimulate, update
from aplysia.golden.temperon.state import Record, State, TemperonRunner
from aplysia.golden.temperon.world import World, all_senses, distance, move, reward_for

_index = np.uint32
"""Marks an index as not negative, which spares Numba a test in the innermost loops."""


class _Network(NamedTuple):
    params: TemperonParams
    weights: NDArray[Any]
    levels: NDArray[np.int64]
    stimulated: NDArray[np.int64]
    """The step in which each source was last active."""
    sums: NDArray[Any]
    active: NDArray[np.uint32]
    """The numbers of the active sources: first the senses, then the cells."""
    zeros: NDArray[Any]
    """A row of zero weights. Rows are added four at a time, and this one pads the last four."""


class _Variant(NamedTuple):
    """What the variants of the learning rule need. With None in its place, they are not even compiled."""

    connected: NDArray[np.bool_]
    overgrown: NDArray[np.bool_]
    """The cells with a weight that has passed 20 in this step."""


@jit
def _run(
    network: _Network,
    variant: _Variant | None,
    world: World,
    was_on: NDArray[np.uint8],
    pose: NDArray[np.int32],
    dot: tuple[int, int],
    key: int,
    replay: bool,
    record: Record,
) -> None:
    """Take a step for each row of `record`, and fill it in. `key` is the first step's."""
    p, cells = network.params, len(was_on)
    sensed, listed, active_senses = all_senses(world, pose, dot), -1, 0
    for step in range(len(record.outputs)):
        senses, outputs = record.senses[step], record.outputs[step]

        # 1. The senses are read. They and the cells that were on are the active sources.
        if not replay:
            for number in range(len(senses)):
                senses[number] = sensed >> number & 1
        if replay or sensed != listed:
            listed, active_senses = sensed, list_active(network.active, 0, senses, cells)
        count = list_active(network.active, active_senses, was_on, 0)

        # 2. Each turtle acts on the outputs from before this step.
        if act(world, pose, was_on, p.turtle, record.pose[step]):
            sensed = all_senses(world, pose, dot)

        # 3. Each cell sums its weights. 4 and 5. Marked sources' weights change. 6. The cells fire.
        _add_weights(network, count)
        _learn(network, variant, count, was_on, step, key + step)
        fire(cells, p, network.sums, was_on, outputs)
        was_on = outputs


@inline
def act(
    world: World,
    pose: NDArray[np.int32],
    was_on: NDArray[np.uint8],
    has_turtle: bool,
    before: NDArray[np.int32],
) -> bool:
    """Note each turtle's pose in `before`, and move it. Returns whether any has moved."""
    moved = False
    for turtle in range(len(world.motors)):
        at, motor = 3 * turtle, world.motors[turtle]
        x, y, heading = int(pose[at]), int(pose[at + 1]), int(pose[at + 2])
        before[at], before[at + 1], before[at + 2] = x, y, heading
        action = int(was_on[_index(motor)]) | int(was_on[_index(motor + 1)]) << 1
        if has_turtle and action != STOP:
            pose[at], pose[at + 1], pose[at + 2] = move(x, y, heading, action)
            moved = True
    return moved


@inline
def list_active(active: NDArray[np.uint32], count: int, on: NDArray[np.uint8], first_source: int) -> int:
    """Append the sources that are `on`. Writing every one and keeping only some is quicker than a branch."""
    for number in range(len(on)):
        active[_index(count)] = first_source + number
        count += int(on[number])
    return count


@inline
def _add_weights(network: _Network, count: int) -> None:
    """Add the active sources' rows to the sums. Taking four at a time saves trips through the sums."""
    weights, active, sums = network.weights, network.active, network.sums
    for first in range(0, count, 4):
        a = weights[active[_index(first)]]
        b = weights[active[_index(first + 1)]] if first + 1 < count else network.zeros
        c = weights[active[_index(first + 2)]] if first + 2 < count else network.zeros
        d = weights[active[_index(first + 3)]] if first + 3 < count else network.zeros
        _add(len(sums), sums, a, b, c, d)


@for_each
def _add(
    cell: int, sums: NDArray[Any], a: NDArray[Any], b: NDArray[Any], c: NDArray[Any], d: NDArray[Any]
) -> None:
    sums[cell] += int(a[cell]) + int(b[cell]) + int(c[cell]) + int(d[cell])


@inline
def _learn(
    network: _Network, variant: _Variant | None, count: int, was_on: NDArray[np.uint8], step: int, key: int
) -> None:
    """Stimulate each active source, and update every cell's weight from those that this marks."""
    p, levels, stimulated = network.params, network.levels, network.stimulated
    overgrown = False
    for number in range(count):
        source = network.active[number]
        levels[source], marked = stimulate(int(levels[source]), step - int(stimulated[source]))
        stimulated[source] = step
        if marked and p.learning:
            row = network.weights[source]
            if variant is None:
                _update(len(row), row, was_on)
            else:
                overgrown |= _update_variant(p, variant, row, int(source), was_on, key)
            if source < len(row) and p.zero_diagonal:
                row[source] = 0
    if variant is not None and overgrown:
        _rescale(network.weights, variant.overgrown)


@for_each
def _update(cell: int, row: NDArray[Any], was_on: NDArray[np.uint8]) -> None:
    row[cell] = update(THESIS, int(row[cell]), bool(was_on[cell]))


@inline
def _update_variant(
    p: TemperonParams, variant: _Variant, row: NDArray[Any], source: int, was_on: NDArray[np.uint8], key: int
) -> bool:
    """Update a marked source's weights under any rules. Returns whether one has passed 20."""
    overgrown = False
    for cell in range(len(row)):
        if not p.masked or variant.connected[source, cell]:
            row[cell] = weight = update(p, int(row[cell]), bool(was_on[cell]), key, cell, source)
            if is_overgrown(weight):
                variant.overgrown[cell] = overgrown = True
    return overgrown


@inline
def _rescale(weights: NDArray[Any], overgrown: NDArray[np.bool_]) -> None:
    for cell in range(len(overgrown)):
        if overgrown[cell]:
            overgrown[cell] = False
            for row in weights:
                row[cell] = rescaled(int(row[cell]))


@for_each
def fire(
    cell: int, p: TemperonParams, sums: NDArray[Any], was_on: NDArray[np.uint8], outputs: NDArray[np.uint8]
) -> None:
    """Set a cell's output, and clear its sum."""
    outputs[cell] = oscillate(p, exceeds(p, sums[cell]), bool(was_on[cell]))
    sums[cell] = 0


class _Learner(NamedTuple):
    """The further state of a network that learns from reward."""

    traces: NDArray[np.int16]
    registers: NDArray[Any]
    """The fields of `State` that `_REGISTERS` names."""
    draws: NDArray[np.int16]
    luck: NDArray[np.int16]


_REGISTERS = ("reward", "mean", "key", "still", "sensed")


@jit
def _run_rewarded(
    network: _Network,
    learner: _Learner,
    world: World,
    was_on: NDArray[np.uint8],
    pose: NDArray[np.int32],
    dot: tuple[int, int],
    replay: bool,
    record: Record,
) -> None:
    """`_run` for a design with `reward`."""
    p, r, cells = network.params, learner.registers[0], len(was_on)
    sensed, away = all_senses(world, pose, dot), distance(dot[0] - int(pose[0]), dot[1] - int(pose[1]))
    for step in range(len(record.outputs)):
        senses, outputs, folded = record.senses[step], record.outputs[step], 0
        if not replay:
            record.rewards[step] = r["reward"]
        for number in range(len(senses)):
            if not replay:
                senses[number] = sensed >> number & 1
            folded ^= int(senses[number]) << number % SENSED_BITS

        r["reward"] = 0
        if act(world, pose, was_on, p.turtle, record.pose[step]):
            before, away = away, distance(dot[0] - int(pose[0]), dot[1] - int(pose[1]))
            sensed, r["reward"] = all_senses(world, pose, dot), reward_for(before, away) * p.has_dot

        surprise = reward.surprise(int(record.rewards[step]), int(r["mean"]))
        r["mean"] += surprise
        r["still"], r["sensed"] = reward.stillness(int(r["still"]), folded != r["sensed"]), folded
        if reward.draws_afresh(int(r["still"])) or step == 0:
            r["key"] = (r["key"] + reward.draws_afresh(int(r["still"]))) % 2**32
            _draw(cells, int(r["key"]), learner.draws)

        count = list_active(network.active, list_active(network.active, 0, senses, cells), was_on, 0)
        _add_weights(network, count)
        _fire_by_chance(cells, network.sums, learner.draws, learner.luck, outputs)
        if p.learning:
            _teach_from(network, learner, surprise, was_on, 0)
            _teach_from(network, learner, surprise, senses, cells)
        was_on = outputs


@for_each
def _draw(cell: int, key: int, draws: NDArray[np.int16]) -> None:
    draws[cell] = reward.draw(key, int(cell))


@for_each
def _fire_by_chance(
    cell: int,
    sums: NDArray[Any],
    draws: NDArray[np.int16],
    luck: NDArray[np.int16],
    outputs: NDArray[np.uint8],
) -> None:
    chance = reward.chance(int(sums[cell]))
    outputs[cell] = fired = draws[cell] < chance
    luck[cell], sums[cell] = reward.luck(fired, chance), 0


@inline
def _teach_from(
    network: _Network, learner: _Learner, surprise: int, on: NDArray[np.uint8], first: int
) -> None:
    """Change the weights and traces from the cells, or from the senses."""
    p, luck = network.params, learner.luck
    shift = reward.rate(p, surprise, first) & 31  # which lets the compiler shift in 32 bits
    for number in range(len(on)):
        weights, traces = network.weights[first + number], learner.traces[first + number]
        _teach(len(luck), weights, traces, luck, shift, surprise < 0, on[number] != 0)
        if first + number < len(luck) and p.zero_diagonal:
            traces[number] = 0


@for_each
def _teach(
    cell: int,
    weights: NDArray[Any],
    traces: NDArray[np.int16],
    luck: NDArray[np.int16],
    shift: int,
    is_worse: bool,
    active: bool,
) -> None:
    trace = int(traces[cell])
    weights[cell] = reward.rewarded(int(weights[cell]), trace, shift, is_worse)
    traces[cell] = reward.traced(trace, int(luck[cell]), active)


@jit
def walk(actions: NDArray[np.uint8], poses: NDArray[np.int32]) -> None:
    """Move a turtle that has no network. The first row has its pose, and each action fills in the next."""
    x, y, heading = int(poses[0, 0]), int(poses[0, 1]), int(poses[0, 2])
    for step in range(len(actions)):
        x, y, heading = move(x, y, heading, int(actions[step]))
        poses[step + 1, 0], poses[step + 1, 1], poses[step + 1, 2] = x, y, heading


class Model(TemperonRunner):
    """Runs a Temperon in software, with no clock."""

    def __init__(self, params: TemperonParams) -> None:
        self._params, self._world = params, World.of(params)

    def load(self, state: State) -> None:
        """Take over this state, and go on to change its weights in place."""
        params, self._state = self._params, state
        self._network = _Network(
            readable(params),
            np.ascontiguousarray(state.weights, params.weight_type),
            state.levels.astype(np.int64),
            -state.ages.astype(np.int64),
            np.zeros(params.cells, np.int64 if params.rescale else np.int32),
            np.zeros(params.sources + 1, np.uint32),
            np.zeros(params.cells, params.weight_type),
        )
        variant = _Variant(np.ascontiguousarray(state.connected, np.bool_), np.zeros(params.cells, np.bool_))
        self._variant = None if is_plain(params) else variant
        if params.reward:
            values = tuple(getattr(state, name) for name in _REGISTERS)
            registers = np.array([values], [(name, np.int64) for name in _REGISTERS])
            state.traces = np.ascontiguousarray(state.traces, np.int16)
            self._learner = _Learner(state.traces, registers, *np.zeros((2, params.cells), np.int16))

    def run(self, record: Record, replay: bool) -> None:
        """Take a step for each row of `record`, and fill it in."""
        state, steps = self._state, len(record.outputs)
        was_on, pose = state.outputs.astype(np.uint8), np.array(state.pose, np.int32)
        if self._params.reward:
            _run_rewarded(self._network, self._learner, self._world, was_on, pose, state.dot, replay, record)
            vars(state).update(zip(_REGISTERS, self._learner.registers.item(), strict=True))
        else:
            key = step_key(state.seed, state.step + 1)
            _run(self._network, self._variant, self._world, was_on, pose, state.dot, key, replay, record)
            self._network.stimulated[:] -= steps
        state.pose = tuple(pose.tolist())
        state.step += steps
        if steps:
            state.outputs = record.outputs[-1].astype(np.bool_)

    def state(self) -> State:
        """The present state, which shares its largest arrays with the model."""
        network = self._network
        ages = np.minimum(-network.stimulated, MAX_AGE)
        return dataclasses.replace(self._state, weights=network.weights, levels=network.levels, ages=ages)
