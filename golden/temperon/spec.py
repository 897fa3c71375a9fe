"""The model of record: a step as the thesis describes it, in plain Python and with no thought for speed.

The tuned model in `fast` is held to this one by tests, and the hardware to that.
"""

import numpy as np

from aplysia.golden.temperon import rules, world
from aplysia.golden.temperon.formats import MAX_AGE, step_key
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


def run(p: TemperonParams, state: State, record: Record, replay: bool) -> None:
    """Take a step for each row of `record`, and fill it in. To `replay` is to take the senses from it."""
    for row in range(len(record.outputs)):
        if not replay:
            bits = world.all_senses(world.World.of(p), np.array(state.pose), state.dot)
            record.senses[row] = [bits >> number & 1 for number in range(p.senses)]
        record.pose[row] = state.pose
        step(p, state, record.senses[row].tolist())
        record.outputs[row] = state.outputs


def _hears(p: TemperonParams, state: State, cell: int, source: int) -> bool:
    if p.zero_diagonal and source == cell:
        return False
    return not p.masked or bool(state.connected[source, cell])


def _moved(p: TemperonParams, pose: tuple[int, ...], was_on: list[bool]) -> tuple[int, ...]:
    after: tuple[int, ...] = ()
    for turtle, motor in enumerate(world.World.of(p).motors):
        x, y, heading = pose[3 * turtle : 3 * turtle + 3]
        after += world.move(x, y, heading, was_on[motor] + 2 * was_on[motor + 1])
    return after
