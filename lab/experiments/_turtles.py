"""Running turtles over many seeds for the thesis's test sets, beside their controls."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.temperon.fast import walk
from aplysia.golden.temperon.formats import NEAR, WORLD_ONE
from aplysia.lab.engines import Engine
from aplysia.lab.experiments import Setting
from aplysia.lab.sweeps.temperon import TemperonTrial
from aplysia.lab.sweeps.trial import Batch
from aplysia.lab.temperon.behaviour import Observer, Tracker

Key = TypeVar("Key")
Settings = Mapping[str, Any]
Floats = NDArray[np.float64]


class RandomWalk(TemperonTrial):
    """A turtle with no network, which takes each of the four actions with equal chance."""

    def run(self, seeds: Sequence[int], engine: str | Engine) -> Batch:
        observe, poses, rows = Observer(self.steps), np.zeros((self.steps, 3), np.int32), []
        for seed in seeds:
            walk(np.random.default_rng(seed).integers(0, 4, self.steps - 1, np.uint8), poses)
            rows.append(tuple(observe(poses, self.watched)))
        return Batch(rows, 0)


class Twins:
    """Two trials that differ only in their state, run from each seed. A row is their `parting`."""

    def __init__(self, first: TemperonTrial, second: TemperonTrial) -> None:
        self._trials, self.batch_size = (first, second), first.batch_size

    def run(self, seeds: Sequence[int], engine: str | Engine) -> Batch:
        rows, first = [], self._trials[0]
        with Tracker(first.params, first.steps, engine) as tracker:
            for seed in seeds:
                rows.append(parting(*(tracker.trail(trial.start(seed)).copy() for trial in self._trials)))
            return Batch(rows, tracker.cycles_checked)


def parting(first: NDArray[np.int32], second: NDArray[np.int32]) -> tuple[int | None, int | None]:
    """The steps after which two trails first differ, and first lie 0.2 apart by the shortest way round."""
    differ = (first != second).reshape(-1)
    if not differ.any():
        return None, None
    dx, dy = (WORLD_ONE - np.abs(np.abs(first[:, n] - second[:, n].astype(int)) - WORLD_ONE) for n in (0, 1))
    apart = dx * dx + dy * dy >= NEAR * NEAR
    return int(differ.argmax()) // 3, int(apart.argmax()) if apart.any() else None


class Colony:
    """Runs trials on an experiment's seeds, and counts the cycles that were checked."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self.cycles_checked = setting, 0
        self.seeds, self.steps = setting.seed_range(1000, 4), 300 if setting.small else 10_000

    def trial(
        self, settings: Settings, kind: Callable[[Settings], TemperonTrial] = TemperonTrial
    ) -> TemperonTrial:
        return kind({"steps": self.steps, **settings})

    def measure(self, trials: Mapping[Key, TemperonTrial | Twins]) -> dict[Key, Floats]:
        """For each trial, measures x seeds. What never happened did so at infinity."""
        engine, tasks, keys = self._setting.engine, [], []
        for key, trial in trials.items():
            size = trial.batch_size(engine)
            for first in range(0, len(self.seeds), size):
                tasks.append((trial, self.seeds[first : first + size], engine))
                keys.append(key)
        batches = self._setting.map(_run, tasks)
        self.cycles_checked += sum(batch.cycles_checked for batch in batches)
        found = {}
        for key, group in itertools.groupby(zip(keys, batches, strict=True), lambda pair: pair[0]):
            rows = np.array([row for _, batch in group for row in batch.rows], np.float64)
            found[key] = np.nan_to_num(rows.T, nan=np.inf)
        return found

    def trails(self, trials: Sequence[TemperonTrial], seed: int) -> list[NDArray[np.int32]]:
        """One seed's trail in each trial, for a picture."""
        return self._setting.map(_trail, [(trial, seed, self._setting.engine) for trial in trials])


def _run(task: tuple[TemperonTrial | Twins, range, str | Engine]) -> Batch:
    return task[0].run(*task[1:])


def _trail(task: tuple[TemperonTrial, int, str | Engine]) -> NDArray[np.int32]:
    trial, seed, engine = task
    with Tracker(trial.params, trial.steps, engine) as tracker:
        return tracker.trail(trial.start(seed))
