"""One step of the Temperon as the thesis describes it, in plain Python and with no thought for speed.

This is the specification. Tests compare the quick model in `fast` with this one, and the hardware with that.
"""

import numpy as np

from aplysia.golden.temperon import reward, rules, world
from aplysia.golden.temperon.formats import MAX_AGE, SENSED_BITS, step_key
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State


def step(p: TemperonParams, state: State, senses: list[int]) -> None:
    """Take `state` through one step on these senses."""
    state.step += 1
    was_on, key = state.outputs.tolist(), step_key(state.seed, state.step)

    # 1. The active sources are the cells that were on, and the senses that are.
    active = [source for source, on in enumerate(was_on + senses) if on]

    # 2. Each turtle acts on the outputs from before this step.
    if p.turtle:
        state.pose = _moved(p, state.pose, was_on)

    # 3. Each cell sums the weights of the active sources.
    sums = state.weights[active].sum(axis=0, dtype=np.int64).tolist()

    # 4. Each active source is stimulated, which marks one that has been active often.
    marked = []
    for source in active:
        state.levels[source], is_marked = rules.stimulate(int(state.levels[source]), int(state.ages[source]))
        state.ages[source] = 0
        if is_marked and p.learning:
            marked.append(source)
    state.ages = np.minimum(state.ages + 1, MAX_AGE)

    # 5. Each cell changes its weights from the marked sources.
    for cell in range(p.cells):
        weights = state.weights[:, cell]
        for source in marked:
            if _hears(p, state, cell, source):
                weights[source] = rules.update(p, int(weights[source]), was_on[cell], key, cell, source)
        if any(rules.is_overgrown(int(weights[source])) for source in marked):
            weights[:] = [rules.rescaled(weight) for weight in weights.tolist()]

    # 6. A cell fires if its sum is above the threshold, unless it was on.
    for cell in range(p.cells):
        state.outputs[cell] = rules.oscillate(p, rules.exceeds(p, sums[cell]), was_on[cell])


def rewarded_step(p: TemperonParams, state: State, senses: list[int], heard: int) -> None:
    """Take `state` through one step of a design with `reward`. `heard` is the reward for this step."""
    state.step += 1
    was_on = state.outputs.tolist()
    active = was_on + senses

    # 1. The turtle acts on the outputs from before this step. The next step hears what that earned.
    if p.turtle:
        before = _distance(state)
        state.pose = _moved(p, state.pose, was_on)
        state.reward = world.reward_for(before, _distance(state)) if p.has_dot else 0

    # 2. The surprise is the one signal that goes to all cells.
    surprise = reward.surprise(heard, state.mean)
    state.mean += surprise

    # 3. The cells get new random numbers, unless their senses have been standing still.
    sensed = 0
    for number, on in enumerate(senses):
        sensed ^= on << number % SENSED_BITS
    state.still, state.sensed = reward.stillness(state.still, sensed != state.sensed), sensed
    state.key = (state.key + reward.draws_afresh(state.still)) % 2**32

    for cell in range(p.cells):
        weights, traces = state.weights[:, cell], state.traces[:, cell]

        # 4. A cell fires by chance, and more readily the higher its sum.
        chance = reward.chance(int(weights[np.flatnonzero(active)].sum(dtype=np.int64)))
        state.outputs[cell] = fired = reward.draw(state.key, cell) < chance

        # 5. Each weight moves by its trace times the surprise. Then the trace takes in this step.
        for source in range(p.sources):
            if p.learning and _hears(p, state, cell, source):
                trace, shift = int(traces[source]), reward.rate(p, surprise, source)
                weights[source] = reward.rewarded(int(weights[source]), trace, shift, surprise < 0)
                traces[source] = reward.traced(trace, reward.luck(fired, chance), bool(active[source]))


def run(p: TemperonParams, state: State, record: Record, replay: bool) -> None:
    """Take a step for each row of `record`, and fill it in. With `replay`, the senses come from `record`."""
    for row in range(len(record.outputs)):
        if not replay:
            bits = world.all_senses(world.World.of(p), np.array(state.pose), state.dot)
            record.senses[row] = [bits >> number & 1 for number in range(p.senses)]
        record.pose[row] = state.pose
        if p.reward:
            record.rewards[row] = record.rewards[row] if replay else state.reward
            rewarded_step(p, state, record.senses[row].tolist(), int(record.rewards[row]))
        else:
            step(p, state, record.senses[row].tolist())
        record.outputs[row] = state.outputs


def _hears(p: TemperonParams, state: State, cell: int, source: int) -> bool:
    if p.zero_diagonal and source == cell:
        return False
    return not p.masked or bool(state.connected[source, cell])


def _distance(state: State) -> int:
    return world.distance(state.dot[0] - state.pose[0], state.dot[1] - state.pose[1])


def _moved(p: TemperonParams, pose: tuple[int, ...], was_on: list[bool]) -> tuple[int, ...]:
    after: tuple[int, ...] = ()
    for turtle, motor in enumerate(world.World.of(p).motors):
        x, y, heading = pose[3 * turtle : 3 * turtle + 3]
        after += world.move(x, y, heading, was_on[motor] + 2 * was_on[motor + 1])
    return after
