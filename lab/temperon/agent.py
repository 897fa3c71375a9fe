"""A Temperon that learns from reward, set to play a Gymnasium task."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.temperon.formats import TRACE_SHIFT
from aplysia.golden.temperon.params import MAX_SENSES
from aplysia.golden.temperon.state import MAX_SEED
from aplysia.lab.temperon.temperon import Temperon

if TYPE_CHECKING:
    import gymnasium

LOOK_STEPS = 5000
THRESHOLDS = 2.0 ** np.arange(-3, 5)
"""In standard deviations either side of a reading's mean. Near the mean, none of its senses is on.

They reach far, since an agent that has learned to last goes where random steps never came.
"""
_HORIZON = 2**TRACE_SHIFT


class Agent:
    """A Temperon that learns a Gymnasium task from its rewards.

    It turns the task's observations into senses, and the outputs of the first cells into actions. To find the
    usual size of observations and rewards, it first watches 5,000 random steps, from which the network learns
    nothing. Other keywords go to `Temperon`. Close `network` if it runs on a simulator.
    """

    def __init__(self, task: "gymnasium.Env[Any, Any]", *, seed: int = 0, **network: Any) -> None:
        from gymnasium import spaces

        if not isinstance(actions := task.action_space, spaces.Discrete):
            raise InputError(f"a task needs Discrete actions, not {actions}")
        self.task, self._first_action, self._actions = task, int(actions.start), int(actions.n)
        space = task.observation_space
        if not space.is_np_flattenable or spaces.flatdim(space) > MAX_SENSES:
            raise InputError(f"a task may give up to {MAX_SENSES:,} readings, so {space} will not do")
        is_box = isinstance(space, spaces.Box)
        self._flat: Any = np.ravel if is_box else lambda observed: spaces.flatten(space, observed)
        readings, rewards, ends = self._look(whole_number("seed", seed, 0, MAX_SEED))
        if not (np.isfinite(readings).all() and np.isfinite(rewards).all()):
            raise InputError("the task gave a reading or a reward that is not a finite number")
        self._choose_senses(readings)
        self._usual, self._scale = float(np.median(rewards)), 1.0
        self._scale = max(np.abs(self._worth(rewards, ends)).max(), abs(self._usual) * _HORIZON) or 1.0
        self._motors, self._reward = (self._actions - 1).bit_length(), 0.0
        design: dict[str, Any] = {"reward": True, "turtle": False, "senses": len(self._thresholds)}
        whole_number(f"for {self._actions} actions, cells", network.get("cells", 16), self._motors, 2**31)
        self.network = Temperon(seed=seed, **design | network)

    def senses(self, observed: Any) -> NDArray[np.bool_]:
        """Return the senses that the network gets for one of the task's observations."""
        return np.asarray(self._flat(observed)[self._columns] * self._signs > self._thresholds)

    def play(self, episodes: int) -> NDArray[np.float64]:
        """Play and learn, and return the sum of the task's own rewards in each episode."""
        totals = np.zeros(whole_number("episodes", episodes, 0, 10**9))
        for episode in range(episodes):
            observed, _ = self.task.reset()
            ended = cut_off = False
            while not (ended or cut_off):
                heard = self._reward if self._reward and self.network.params.reward else None
                motors = self.network.step(self.senses(observed), heard)[: self._motors].tolist()
                code = sum(on << cell for cell, on in enumerate(motors))
                action = self._first_action + (code * self._actions >> self._motors)
                observed, reward, ended, cut_off, _ = self.task.step(action)
                totals[episode] += float(reward)
                self._reward = min(max(self._worth(float(reward), ended), -1), 1)
        return totals

    def _worth(self, reward: Any, ended: Any) -> Any:
        """A network knows no episodes, so an ending counts as the loss of the usual reward for a while."""
        return (reward - self._usual - ended * self._usual * _HORIZON) / self._scale

    def _look(self, seed: int) -> tuple[NDArray[np.float64], ...]:
        """The readings, rewards and endings of random steps."""
        self.task.reset(seed=seed)
        steps = []
        for action in np.random.default_rng(seed).integers(self._actions, size=LOOK_STEPS).tolist():
            observed, reward, ended, cut_off, _ = self.task.step(self._first_action + action)
            steps.append((np.array(self._flat(observed)), reward, ended))
            if ended or cut_off:
                self.task.reset()
        return tuple(np.array(column, np.float64) for column in zip(*steps, strict=True))

    def _choose_senses(self, readings: NDArray[np.float64]) -> None:
        """A reading that is only ever 0 or 1 is a sense as it stands. Any other gets sixteen."""
        senses: list[tuple[int, int, float]] = []
        for column, values in enumerate(readings.T):
            if np.isin(values, (0, 1)).all():
                senses.append((column, 1, 0.5))
            else:
                steps = THRESHOLDS * values.std()
                senses += [(column, sign, sign * values.mean() + step) for sign in (1, -1) for step in steps]
        if len(senses) > MAX_SENSES:
            needs = f"the task's {readings.shape[1]:,} readings need {len(senses):,} senses"
            raise InputError(f"{needs}, and a network may have {MAX_SENSES:,}")
        self._columns, self._signs, self._thresholds = map(np.array, zip(*senses, strict=True))
