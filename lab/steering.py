"""Two turtles in one world on any engine: LILARTI learns to steer one, and a Temperon drives the other."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.designs.steering import SteeringDesign, SteeringSizes
from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti.net import Net
from aplysia.golden.steering.model import SteeringRunner, Steps
from aplysia.golden.steering.params import PATTERNS, SENSES, SteeringParams
from aplysia.golden.steering.pupil import new_pupil
from aplysia.golden.temperon.formats import FORWARD, HEADINGS, LEFT, RIGHT, STOP
from aplysia.golden.temperon.state import State, random_weights
from aplysia.lab.engines import Engine, EngineOptions, OnEngine, find_engine
from aplysia.lab.temperon import units

MAX_STEPS = 1_000_000
"""In one call of `run`, which holds them all in memory."""

Teacher = Callable[[set[str]], str | None]
"""From the names of the senses that are on to "forward", "left" or "right", or to None for silence."""

_ADVICE = {None: STOP, "right": RIGHT, "left": LEFT, "forward": FORWARD}


def to_the_dot(senses: set[str]) -> str:
    """A teacher for `Steering.listen_to`. It turns the turtle until it points at the dot, and then walks."""
    return "forward" if "pointing" in senses else "right" if "right" in senses else "left"


class Steering(OnEngine[SteeringRunner]):
    """Both processors in one design, each driving a turtle. A LILARTI net, the pupil, learns from a teacher.

    The pupil has `hidden` hidden neurons, the Temperon has `cells` cells, and `seed` draws the weights of
    both. The teacher is silent until you call `listen_to`.

    On a simulator every cycle is checked against the model, and a difference raises `Mismatch`. Use it in a
    `with` block, or `close` it, to end the simulator.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        hidden: int = 8,
        cells: int = 16,
        engine: str | Engine = "golden",
        options: EngineOptions | None = None,
    ) -> None:
        params = SteeringParams(cells=cells)
        state = State.start(random_weights(params.temperon, seed), params.temperon, seed)
        net = new_pupil(hidden, seed)
        self._runner = find_engine(engine).open(
            SteeringDesign(SteeringSizes(cells=cells, hidden=hidden)), options
        )
        try:
            self._runner.load(net, state)
            self.place((-0.5, 0, 0), (0.5, 0, 0))
        except BaseException:
            self.close()
            raise

    def place(
        self, pupil: Sequence[float], other: Sequence[float], dot: Sequence[float] = (0.5, 0.5)
    ) -> None:
        """Put each turtle at an x, a y and a heading in radians, and the dot at an x and a y."""
        poses = np.array([_fixed_pose(pupil), _fixed_pose(other)])
        self._runner.place(poses, units.fixed_point(dot, "the dot"))

    def listen_to(self, teacher: Teacher | None) -> None:
        """Give the pupil a teacher, or None for silence.

        A teacher is a function from the set of the senses that are on, by name, to "forward", "left", "right"
        or None. Its answer to every pattern of senses is put on the chip.
        """
        patterns = ({name for bit, name in enumerate(SENSES) if n >> bit & 1} for n in range(PATTERNS))
        answers = [teacher(senses) if teacher else None for senses in patterns]
        if wrong := [answer for answer in answers if answer not in list(_ADVICE)]:
            raise InputError(f"a teacher must say 'forward', 'left', 'right' or None, not {wrong[0]!r}")
        self._runner.advise(np.array([_ADVICE[answer] for answer in answers]))

    def run(self, steps: int) -> Steps:
        """Take that many steps, and return the arrays `pose`, `senses` and `passes`, with a row for each.

        `pose` has each turtle's x, y and heading after the step, in the hardware's whole numbers, and
        `senses` has a bit for each of its senses. The pupil comes first in both. `passes` counts its
        corrections.
        """
        return self._runner.run(whole_number("steps", steps, 0, MAX_STEPS))

    @property
    def net(self) -> Net:
        """The pupil's net, with the weights and catalysts that it now has."""
        return self._runner.read()[0]

    @property
    def temperon_weights(self) -> NDArray[np.float64]:
        """The Temperon's present weights, cells x sources."""
        return units.real_weights(self._runner.read()[1].weights)


def _fixed_pose(pose: Sequence[float]) -> tuple[int, int, int]:
    if len(pose) != 3 or not math.isfinite(pose[2]):
        raise InputError(f"a turtle's pose is an x, a y and a heading, not {' '.join(map(str, pose))}")
    return *units.fixed_point(pose[:2], "a turtle"), round(
        pose[2] % math.tau / math.tau * HEADINGS
    ) % HEADINGS
