"""The order in which TRAIN and TUTOR present their examples.

Each is a generator that yields a `Lesson` and is sent its `Tally`. It depends on nothing else but the plan,
so sending it the tallies of an earlier run brings it to where that run stopped.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Ints

MAX_ATTEMPTS = 255
FORGIVEN = 2
"""TUTOR goes back to the first group once more examples than this have needed correcting."""
STAMINA = 70
"""TUTOR's rehearsals wear catalysts out, so it refills them after this many passes an example."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """How to train. The defaults for TUTOR are those of the report's sample run."""

    mode: Literal["train", "tutor", "stream"] = "train"
    criterion: Literal["window", "recognize"] = "window"
    seed: int = 0
    attempts: int = 3
    """The most passes that one presentation may take; in TUTOR, an example's first."""
    retraining: int = 2
    """The same for TUTOR's later presentations."""
    group: int = 4
    """The examples that TUTOR teaches together."""
    bored: int = 300
    """The passes after which TUTOR leaves a group for later."""
    epochs: int | None = None
    """The most times that TRAIN goes through the examples. None allows small sets more than large ones."""
    passes: int | None = None
    """The most passes in all. None is 1,000 an example."""
    least_epochs: int = 0
    """The fewest that a large set is allowed, when `epochs` is None."""
    average: bool = False
    """Whether TRAIN ends with the mean of the weights along the way, and finds its `epochs` by a trial."""

    def __post_init__(self) -> None:
        for name, choices in ("mode", ("train", "tutor", "stream")), ("criterion", ("window", "recognize")):
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be {' or '.join(choices)}, not {getattr(self, name)!r}")
        object.__setattr__(self, "average", bool(self.average) and self.mode == "train")
        ranges = {"seed": (0, 2**63 - 1), "attempts": (1, MAX_ATTEMPTS), "retraining": (1, MAX_ATTEMPTS)}
        ranges |= dict.fromkeys(("group", "bored", "epochs", "passes"), (1, 10**12))
        for name, (low, high) in ranges.items():
            if getattr(self, name) is not None or name not in ("epochs", "passes"):
                object.__setattr__(self, name, whole_number(name, getattr(self, name), low, high))

    @property
    def until(self) -> Criterion:
        return Criterion[self.criterion.upper()]

    def most_epochs(self, examples: int) -> int:
        """A small set needs many epochs to give enough passes, and a large one gains nothing from all 20."""
        fewest = round(20 * min(5000 / examples, 1) ** 0.25)
        return self.epochs or min(max(50_000 // examples, fewest, self.least_epochs), 1000)

    def most_passes(self, examples: int) -> int:
        return self.passes or 1000 * examples


class Lesson(NamedTuple):
    """Examples to present in turn, the passes that each may take, and whether to refill catalysts first."""

    order: Ints
    attempts: int
    refill: bool = False


@dataclass
class Tally:
    """How a lesson has gone: its examples presented, those that needed a pass, and the passes."""

    presented: int = 0
    corrected: int = 0
    passes: int = 0
    right: int = 0
    """In a stream, the rows that were answered rightly before they were learned."""


Lessons = Generator[Lesson, Tally, bool]
"""It returns whether every example has been learned."""


def lessons(plan: Plan, examples: int) -> Lessons:
    if plan.mode == "stream":
        raise InputError(
            "a stream has no epochs; learn it with `aplysia train --mode stream` or OnlineLilarti"
        )
    rng = np.random.default_rng([plan.seed, 3])
    return (_train if plan.mode == "train" else _tutor)(plan, examples, rng)


def _train(plan: Plan, examples: int, rng: np.random.Generator) -> Lessons:
    """Every example, shuffled, until a whole epoch needs no pass."""
    for _ in range(plan.most_epochs(examples)):
        tally = yield Lesson(rng.permutation(examples), plan.attempts)
        if not tally.passes:
            return True
    return False


def _tutor(plan: Plan, examples: int, rng: np.random.Generator) -> Lessons:
    """One group at a time, with rehearsal of the earlier ones, until a review of them all needs no pass."""
    groups = np.split(np.arange(examples), range(plan.group, examples, plan.group))
    met = wear = 0
    while True:
        errors, known = 0, met
        for number, group in enumerate(groups):
            if number == met:
                yield Lesson(rng.permutation(group), plan.attempts)
                met += 1
            spent = 0
            while spent < plan.bored:
                worn = wear >= STAMINA * examples
                tally = yield Lesson(rng.permutation(group), plan.retraining, refill=worn)
                wear = tally.passes + (0 if worn else wear)
                spent, errors = spent + tally.passes, errors + tally.corrected
                if not tally.passes:
                    break
            if errors > FORGIVEN and number:
                break
        # A group's first lesson may have undone an earlier group without showing an error of its own.
        if not errors and known == len(groups):
            return True
