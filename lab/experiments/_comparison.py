"""Conditions side by side, each with its controls: the table and the summary of a test set."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from aplysia.golden.temperon.formats import WORLD_ONE
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import Panel, draw_comparison
from aplysia.lab.experiments._statistics import Estimate, mean, median, share
from aplysia.lab.experiments._turtles import Colony, Floats, RandomWalk, Settings
from aplysia.lab.terminal import aligned

LEARNING, DECOY, WALK = "learning", "dot opposite", "random walk"
ARMS: dict[str, Settings] = {LEARNING: {}, "learning off": {"learning": False}, "no dot": {"has_dot": False}}
NEAR, COVERED, _, CYCLE_START = range(4)

_MEASURES: dict[str, Callable[[Floats], Estimate]] = {
    "near": lambda found: mean(found[NEAR]),
    "stays": lambda found: share(found[NEAR] >= 0.5),
    "covered": lambda found: mean(found[COVERED]),
    "cycles": lambda found: share(np.isfinite(found[CYCLE_START])),
    "cycle_start": lambda found: median(found[CYCLE_START]),
}
_PANELS = {
    "near": "Time near the dot",
    "covered": "Ground covered",
    "cycles": "Runs that end in a fixed cycle",
}


class Place(NamedTuple):
    """What an estimate is of."""

    condition: str
    arm: str
    measure: str


class Comparison:
    """Every condition in every arm, on the same seeds. An experiment may add to its `estimates`."""

    def __init__(self, setting: Setting, conditions: Mapping[str, Settings]) -> None:
        self.colony, self._conditions = Colony(setting), list(conditions)
        self.trials, self.estimates = {}, dict[Place, Estimate]()
        for name, settings in conditions.items():
            for arm, changes in ARMS.items():
                self.trials[name, arm] = self.colony.trial({**settings, **changes})
            # With no dot a turtle senses nothing. With the dot elsewhere, only chance brings it here.
            x, y = dot = self.trials[name, LEARNING].dot
            decoy = self.colony.trial({**settings, "dot_x": -x / WORLD_ONE, "dot_y": -y / WORLD_ONE})
            self.trials[name, DECOY], decoy.watched = decoy, dot
            self.trials[name, WALK] = self.colony.trial(settings, RandomWalk)
        self.found = found = self.colony.measure(self.trials)
        for (name, arm), values in found.items():
            self.estimates |= {Place(name, arm, key): estimate(values) for key, estimate in _MEASURES.items()}
            if arm != LEARNING:  # the learner's lead over this arm, seed by seed
                self.estimates[Place(name, arm, "near_gain")] = mean(
                    found[name, LEARNING][NEAR] - values[NEAR]
                )

    def result(self, title: str, *remarks: str) -> Result:
        colony, names = self.colony, self._conditions
        table = [{**place._asdict(), **estimate.cells()} for place, estimate in self.estimates.items()]
        panels = [
            Panel(about, {(p.condition, p.arm): e for p, e in self.estimates.items() if p.measure == key})
            for key, about in _PANELS.items()
        ]
        covered = self.found[names[0], LEARNING][COVERED]
        seed = colony.seeds[int(np.argsort(covered, kind="stable")[len(covered) // 2])]
        learners = [self.trials[name, LEARNING] for name in names]
        trails = zip(colony.trails(learners, seed), (trial.dot for trial in learners), strict=True)
        size = f"{len(colony.seeds):,} seeds of {colony.steps:,} steps, with 95% intervals"
        figure = draw_comparison(f"{title}\n{size}", panels, dict(zip(names, trails, strict=True)), seed)
        return Result(figure, table, "\n".join([size, self._text(), *remarks]), colony.cycles_checked)

    def _text(self) -> str:
        rows = [["", "near the dot", "gain from learning", "ground covered", "steps to a cycle"]]
        first = self._conditions[0]
        shown = [(name, LEARNING) for name in self._conditions]
        for name, arm in shown + [(first, arm) for arm in (*list(ARMS)[1:], DECOY, WALK)]:
            near, covered, start = (
                self.estimates[Place(name, arm, k)] for k in ("near", "covered", "cycle_start")
            )
            gain = (
                f"{self.estimates[Place(name, 'learning off', 'near_gain')]:+.1%}" if arm == LEARNING else ""
            )
            label = name if arm == LEARNING else f"{name}, {arm}"
            rows.append([label, f"{near:.1%}", gain, f"{covered:.1%}", f"{start:,.0f}"])
        return aligned(rows, left=len(rows[0]))
