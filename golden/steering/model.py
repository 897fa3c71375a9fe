"""The steering design, a step at a time."""

from typing import NamedTuple, Protocol

import numpy as np

from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.runner import Runner
from aplysia.golden.steering import pupil
from aplysia.golden.steering.params import MOVES, PATTERNS, SENSES, WORLD, SteeringParams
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


class Model(SteeringRunner):
    """Runs the steering design in software, on the two processors' models."""

    def __init__(self, params: SteeringParams) -> None:
        self._lilarti, self._temperon = PassModel(), fast.Model(params.temperon)
        self._world, self._record = World.of(WORLD), Record.empty(params.temperon, 1)
        self._bits = np.arange(PATTERNS)[:, None] >> np.arange(len(SENSES)) & 1

    def load(self, net: Net, state: State) -> None:
        self._lilarti.load(net)
        self._temperon.load(state)
        self._on, self._motors = pupil.all_on(net), state.outputs[:2].tolist()
        self.advise(np.full(PATTERNS, STOP))

    def place(self, pose: Ints, dot: tuple[int, int]) -> None:
        self._pose, self._dot = np.array(pose, np.int32), dot

    def advise(self, teacher: Ints) -> None:
        masks = np.array([pupil.sensors(senses, advice) for senses, advice in enumerate(teacher.tolist())])
        self._lilarti.store(self._on * (masks[:, None] >> np.arange(len(self._on)) & 1))
        self._known: dict[int, int] = {}
        self._silent = teacher == STOP

    def run(self, steps: int) -> Steps:
        rows = Steps(*(np.zeros((steps, *shape), np.int64) for shape in ((2, 3), (2,), ())))
        pose, flat = self._pose, self._pose.reshape(-1)
        for step in range(steps):
            first = senses_of(self._world, flat, 0, *self._dot)
            second = senses_of(self._world, flat, 1, *self._dot) // PATTERNS
            move, rows.passes[step] = self._ask_lilarti(first)
            for number, action in enumerate((move, self._ask_temperon(second))):
                x, y, heading = pose[number].tolist()
                pose[number] = move_turtle(x, y, heading, action)
            rows.pose[step], rows.senses[step] = pose, (first, second)
        return rows

    def read(self) -> tuple[Net, State]:
        return self._lilarti.read(), self._temperon.state().copy()

    def _ask_lilarti(self, senses: int) -> tuple[int, int]:
        """Show LILARTI the senses and the teacher's advice. Returns its move and the passes that it made."""
        if senses in self._known:  # only a pass changes the net, and so its answers
            return self._known[senses], 0
        example = np.array([senses])
        passes = int(self._lilarti.teach(example, pupil.ATTEMPTS, pupil.CRITERION)[0])
        move, best = STOP, 0
        for rival, output in zip(MOVES, self._lilarti.present(example)[0].tolist(), strict=True):
            move, best = pupil.contest(move, best, rival, output)
        if passes:
            self._known = {}
        elif self._silent[senses]:  # a lesson counts towards the net's success even if it needs no pass
            self._known[senses] = move
        return move, passes

    def _ask_temperon(self, senses: int) -> int:
        """Take a step. As in the thesis, the turtle acts on the outputs from before it."""
        low, high = self._motors
        self._record.senses[0] = self._bits[senses]
        self._temperon.run(self._record, replay=True)
        self._motors = self._record.outputs[0, :2].tolist()
        return int(low | high << 1)
