"""The TurtleMouse's world as a Gymnasium environment, for setting other learners beside the Temperon."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import register
from gymnasium.spaces import Discrete, MultiBinary
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from aplysia.golden.errors import whole_number
from aplysia.golden.temperon.formats import DIRECTIONS, FORWARD, NEAR, SENSES, STRIDE, WORLD_ONE
from aplysia.golden.temperon.world import move, sense
from aplysia.lab.files.plots import ACCENT, INK
from aplysia.lab.temperon import units

Senses = NDArray[np.int8]

_PIXELS = 400


class TurtleMouseEnv(gymnasium.Env[Senses, np.integer[Any]]):
    """Actions are stop, right, left and forward. The reward is 1 for a step that ends near the dot.

    With `dot=None`, each episode's dot is drawn by its seed.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 100}  # noqa: RUF012

    def __init__(self, dot: Sequence[float] | None = (0.5, 0.5), render_mode: str | None = None) -> None:
        self.action_space, self.observation_space = Discrete(FORWARD + 1), MultiBinary(len(SENSES))
        self.render_mode = render_mode
        self._usual_dot = None if dot is None else units.fixed_point(dot, "the dot")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Senses, dict[str, Any]]:
        """Put the turtle at the origin, heading up. `options={"dot": (x, y)}` places this episode's dot."""
        super().reset(seed=seed)
        if options and "dot" in options:
            self._dot = units.fixed_point(options["dot"], "the dot")
        else:
            self._dot = self._usual_dot or units.fixed_point(self.np_random.uniform(-1, 1, 2).tolist(), "")
        self._pose = (0, 0, 0)
        return self._senses(), self._info()

    def step(self, action: np.integer[Any] | int) -> tuple[Senses, float, bool, bool, dict[str, Any]]:
        self._pose = move(*self._pose, whole_number("the action", action, 0, FORWARD))
        senses = self._senses()
        return senses, float(senses[SENSES.index("near")]), False, False, self._info()

    def render(self) -> Any:
        """The world as an array of RGB pixels, if `render_mode` is "rgb_array"."""
        if self.render_mode is None:
            return None
        picture, scale = Image.new("RGB", (_PIXELS, _PIXELS), INK), _PIXELS / 2 / WORLD_ONE
        draw = ImageDraw.Draw(picture)
        dot, turtle = ((np.array(place) + WORLD_ONE) * scale for place in (self._dot, self._pose[:2]))
        draw.circle(dot.tolist(), NEAR * scale, outline=ACCENT)
        draw.circle(dot.tolist(), 4, fill=ACCENT)
        sin, cos = DIRECTIONS[self._pose[2]] / STRIDE
        corners = turtle + np.array([(0, -8), (5, 6), (-5, 6)]) @ [(cos, sin), (-sin, cos)]
        draw.polygon(corners.reshape(-1).tolist(), fill="#ffd166")
        return np.array(picture)

    def _senses(self) -> Senses:
        x, y, heading = self._pose
        bits = sense(self._dot[0] - x, self._dot[1] - y, heading)
        return np.array([bits >> number & 1 for number in range(len(SENSES))], np.int8)

    def _info(self) -> dict[str, Any]:
        return {"pose": units.real_poses(np.array([self._pose], np.int32))[0]}


register("aplysia/TurtleMouse-v0", f"{__name__}:{TurtleMouseEnv.__name__}", max_episode_steps=10_000)
