"""The suite of a design that has none of its own: its exercise, at any pace and cut off by resets."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from aplysia.boards.designs import design_of, find
from aplysia.golden.errors import InputError
from aplysia.sim.regress.bus_bins import BUS_BINS
from aplysia.sim.regress.case import Action, Count, Paced, Request, Send, as_requests
from aplysia.sim.regress.draw import Rng, pace, size
from aplysia.sim.regress.session import ProcessorSession
from aplysia.sim.regress.suite import Suite, of_design
from aplysia.sim.twin import Twin


class Exercise(Paced, kw_only=True):
    """The design's own exercise, drawn by a seed. The model does it too, and the results must agree."""

    seed: Count = 0


class ExerciseSession(ProcessorSession):
    """Each exercise loads all that it uses, so a reset leaves nothing to forget."""

    cycle_bins = BUS_BINS

    def do(self, action: Exercise) -> None:
        design = design_of(self.params)
        design.exercise(Twin(design.model(), design.driver(self)), np.random.default_rng(action.seed))

    def after_reset(self, action: Exercise) -> None:
        pass


class TrafficSession(ExerciseSession):
    """It also takes raw requests, for a design whose contract it knows."""

    @abstractmethod
    def is_allowed(self, request: Request) -> bool:
        """Whether a request keeps to the contract of its register."""

    def do(self, action: Exercise | Send) -> None:
        if isinstance(action, Exercise):
            return super().do(action)
        for request in action.requests:
            if not self.is_allowed(request):
                raise InputError(f"the request {list(request)} breaks its register's contract")
        self.transact(as_requests(action.requests))


def _exercise(rng: Rng, reset_at: int | None = None) -> Exercise:
    return Exercise(seed=int(rng.integers(1 << 30)), reset_at=reset_at, **pace(rng))


def mixed(rng: Rng, params: Any) -> Iterator[Action]:
    """The design's exercise, with a host that idles and stalls."""
    yield from (_exercise(rng) for _ in range(3))


def resets(rng: Rng, params: Any) -> Iterator[Action]:
    """Exercises that a reset cuts off, and then a whole one."""
    yield from (_exercise(rng, size(rng, 100, 20_000)) for _ in range(12))
    yield _exercise(rng)


def long(rng: Rng, params: Any) -> Iterator[Action]:
    """Hundreds of exercises."""
    yield from (_exercise(rng) for _ in range(300))


def suite_for(name: str) -> Suite:
    """The suite of the design of that name. Its pool is the design's samples."""
    impossible = () if find(name).takes_bursts else ("request.back_to_back",)
    return Suite(
        **of_design(name),
        designs=[dict(sample) for sample in find(name).samples],
        session=ExerciseSession,
        actions=Exercise,
        tests=(mixed, resets, long),
        design_bins={},
        other_bins=({bin: hit for bin, hit in BUS_BINS.items() if bin not in impossible},),
    )
