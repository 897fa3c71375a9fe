"""The steering design, a step at a time."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import inline, jit
from aplysia.golden.lilarti.fast import PassModel, learn, present
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.runner import Runner
from aplysia.golden.steering import pupil
from aplysia.golden.steering.params import MOVES, PATTERNS, WORLD, SteeringParams
from aplysia.golden.temperon import fast
from aplysia.golden.temperon.formats import STOP
from aplysia.golden.temperon.state import Record, State
from aplysia.golden.temperon.world import World, senses_of
from aplysia.golden.temperon.world import move as move_turtle


class Steps(NamedTuple):
    """A row for each step, and in `pose` and `senses` a column for each turtle, the pupil first."""

    pose: Ints
    """After the step: x, y and heading, in fixed point."""
    senses: Ints
    """What the step acted on, a bit for each of `SENSES`."""
    passes: Ints
    """The passes that LILARTI made in the step."""


class SteeringRunner(Runner, Protocol):
    """What runs the steering design: the model, or the driver of the hardware. Both give the same bits."""

    def load(self, net: Net, state: State) -> None:
        """Load the pupil's net and the Temperon's state. The caller must not use that state again."""

    def place(self, pose: Ints, dot: tuple[int, int]) -> None:
        """Place the turtles and the dot. `pose` has a row of x, y and heading for each turtle."""

    def advise(self, teacher: Ints) -> None:
        """Load the teacher's table, which has a move for each pattern of senses."""

    def run(self, steps: int) -> Steps:
        """Take that many steps."""

    def read(self) -> tuple[Net, State]:
        """The net and the state as they are now."""


class _Pupil(PassModel):
    def parts(self) -> tuple[Any, ...]:
        """What `_ask_lilarti` takes. As constants, the settings would have Numba compile `learn` anew."""
        settings = pupil.ATTEMPTS, pupil.CRITERION == Criterion.RECOGNIZE
        return self.state, self._examples, self._outputs, settings


class _Other(fast.Model):
    def parts(self, steps: int) -> tuple[Any, ...]:
        """The arguments of the model's own loop for one step, which will be taken that many times."""
        self._state.step += steps
        outputs = self._state.outputs = self._state.outputs.astype(np.bool_)
        pose, record = np.array(self._state.pose, np.int32), Record.empty(self._params, 1)
        return (
            self._network,
            None,
            self._world,
            outputs.view(np.uint8),
            pose,
            self._state.dot,
            0,
            True,
            record,
        )


@inline
def _ask_lilarti(parts: tuple[Any, ...], senses: int) -> tuple[int, int]:
    """Show LILARTI the senses and the teacher's advice. Returns its move and the passes that it made."""
    net, examples, outputs, settings = parts
    passes = learn(net, present(net, examples[senses]), *settings)
    if passes:
        present(net, examples[senses])
    move, best = STOP, 0
    for number in range(len(MOVES)):
        move, best = pupil.contest(move, best, MOVES[number], int(net.output[outputs[number]]))
    return move, passes


@inline
def _ask_temperon(parts: tuple[Any, ...], senses: int) -> int:
    """Take a step. As in the thesis, the turtle acts on the outputs from before it."""
    network, _, _, was_on, _, _, _, _, record = parts
    action = int(was_on[0]) | int(was_on[1]) << 1
    for number in range(len(record.senses[0])):
        record.senses[0, number] = senses >> number & 1
    fast._run(*parts)
    for source in range(len(network.stimulated)):  # which counts from the first step of a run
        network.stimulated[source] -= 1
    for cell in range(len(was_on)):
        was_on[cell] = record.outputs[0, cell]
    return action


@inline
def _move(pose: NDArray[np.int32], at: int, action: int) -> None:
    pose[at], pose[at + 1], pose[at + 2] = move_turtle(
        int(pose[at]), int(pose[at + 1]), int(pose[at + 2]), action
    )


@jit
def _steer(
    lilarti: tuple[Any, ...],
    temperon: tuple[Any, ...],
    world: World,
    pose: NDArray[np.int32],
    dot: tuple[int, int],
    rows: Steps,
) -> None:
    for step in range(len(rows.passes)):
        first = rows.senses[step, 0] = senses_of(world, pose, 0, dot[0], dot[1])
        second = rows.senses[step, 1] = senses_of(world, pose, 1, dot[0], dot[1]) // PATTERNS
        move, rows.passes[step] = _ask_lilarti(lilarti, first)
        _move(pose, 0, move)
        _move(pose, 3, _ask_temperon(temperon, second))
        for at in range(len(pose)):
            rows.pose[step, at // 3, at % 3] = pose[at]


class Model(SteeringRunner):
    """Runs the steering design in software, on the two processors' models."""

    def __init__(self, params: SteeringParams) -> None:
        self._lilarti, self._temperon, self._world = _Pupil(), _Other(params.temperon), World.of(WORLD)

    def load(self, net: Net, state: State) -> None:
        self._lilarti.load(net)
        self._temperon.load(state)
        self._on = pupil.all_on(net)
        self.advise(np.full(PATTERNS, STOP))

    def place(self, pose: Ints, dot: tuple[int, int]) -> None:
        self._pose, self._dot = np.array(pose, np.int32).ravel(), (int(dot[0]), int(dot[1]))

    def advise(self, teacher: Ints) -> None:
        masks = np.array([pupil.sensors(senses, advice) for senses, advice in enumerate(teacher.tolist())])
        self._lilarti.store(self._on * (masks[:, None] >> np.arange(len(self._on)) & 1))

    def run(self, steps: int) -> Steps:
        rows = Steps(*(np.zeros((steps, *shape), np.int64) for shape in ((2, 3), (2,), ())))
        _steer(self._lilarti.parts(), self._temperon.parts(steps), self._world, self._pose, self._dot, rows)
        return rows

    def read(self) -> tuple[Net, State]:
        return self._lilarti.read(), self._temperon.state().copy()
