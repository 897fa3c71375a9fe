"""A suite: all that the regression knows about one piece of hardware."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from aplysia.boards.designs import choose, design_of
from aplysia.golden.errors import InputError
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lockstep import processor_rig
from aplysia.sim.regress.case import Action, Case, plain
from aplysia.sim.regress.draw import Rng
from aplysia.sim.regress.session import Bins, Session

Test = Callable[[Rng, Any], Iterable[Action]]
"""Draws the actions of a case for a design's parameters."""

LONG = "long"
"""The test that takes millions of cycles. It runs only when asked for by its whole name."""
SEEDS_PER_DESIGN = 2


@dataclass(frozen=True, kw_only=True)
class Suite:
    """The tests of one piece of hardware."""

    name: str
    designs: Sequence[dict[str, Any]]
    """The pool that seeds take in turn. The quick regression builds the first two; the first is the least."""
    params: Callable[[dict[str, Any]], Any]
    rig: Callable[[Any], Rig]
    session: type[Session]
    actions: Any
    """The union of its `Action` types."""
    tests: Sequence[Test]
    design_bins: Bins
    other_bins: Sequence[Bins]
    """Those that the session samples."""
    migrated: Callable[[Case, list[Action]], Case] = lambda case, actions: case
    """A saved case as today's hardware can play it, given its actions."""

    @property
    def test_names(self) -> list[str]:
        """Each test's name within the suite."""
        return [test.__name__ for test in self.tests]

    @property
    def bins(self) -> list[str]:
        """Every planned bin."""
        return [name for bins in (self.design_bins, *self.other_bins) for name in bins]

    def design(self, seed: int) -> dict[str, Any]:
        """The design that a seed runs on."""
        return self.designs[seed // SEEDS_PER_DESIGN % len(self.designs)]

    def draw(self, test: str, seed: int, design: Mapping[str, Any] | None = None) -> Case:
        """A test's case for a seed, on the seed's own design or another."""
        design = dict(self.design(seed) if design is None else design)
        rng = np.random.default_rng([seed, zlib.crc32(test.encode())])
        actions = list(self.tests[self.test_names.index(test)](rng, self.params(design)))
        return Case(suite=self.name, test=f"{test}, seed {seed}", design=design, actions=plain(actions))

    def parse(self, case: Case) -> list[Action]:
        """The actions of a case."""
        try:
            actions: list[Action] = msgspec.convert(case.actions, list[self.actions])  # type: ignore[name-defined]
        except msgspec.ValidationError as error:
            raise InputError(str(error).replace("`$", "`actions")) from None
        return actions


def of_design(name: str) -> dict[str, Any]:
    """The `name`, `params` and `rig` of the suite for the design of that name."""
    return {
        "name": name,
        "params": lambda chosen: choose(name, chosen).params,
        "rig": lambda params: processor_rig(design_of(params).hardware()),
    }
