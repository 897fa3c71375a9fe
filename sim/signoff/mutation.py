"""The stage `mutation`: how many of the faults planted at random in each netlist the regression catches."""

import functools
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aplysia.golden import cache
from aplysia.golden.errors import Failure
from aplysia.sim.executor import Executor
from aplysia.sim.mutation.equivalence import Effort, Prover, harmless
from aplysia.sim.mutation.netlist import Mutant, Netlist
from aplysia.sim.mutation.trial import Trial
from aplysia.sim.regress import suites
from aplysia.sim.regress.case import Case
from aplysia.sim.regress.suite import LONG
from aplysia.sim.signoff.seeds import SEEDS
from aplysia.sim.signoff.stage import SIM, Section, table

MUTANTS = 500
TARGET = 0.99
EARLY_SEEDS = 12
HASTY = Effort(6, 2)
PATIENT = (Effort(15, 6), Effort(20, 20, "scorr -C 100; dc2; pdr"))
"""These take minutes, so each is tried only while the target is missed.

The second must follow the first: ABC gives no verdict if `scorr` leaves it nothing to search.
"""


class Subject(NamedTuple):
    """A netlist to mutate: a small design that holds and uses every kind of logic in question."""

    suite: str
    design: dict[str, Any]
    draw: int
    """The seed of the draw. Take another after strengthening tests against its survivors."""
    held: Sequence[str] = ()
    """The parts that offer no mutants, because they are another subject's or the testbench's."""


_VARIANTS = {"swapped": True, "rescale": True, "random_increment": True, "growth": True}
_VARIANTS |= {"forced_oscillation": False, "sign_aware": False, "fire_on_tie": True}
SUBJECTS = {
    # The least with several groups and more than one word for the scanner.
    "temperon": Subject("temperon", {"cells": 12, "lanes": 4}, 8),
    "variants": Subject("temperon", {"cells": 6, "lanes": 2, "turtles": 2, "sight": 1.0, **_VARIANTS}, 3),
    "reward": Subject("temperon", {"cells": 5, "lanes": 2, "reward": True}, 2),
    "lilarti": Subject(
        "lilarti", suites.find("lilarti").designs[0] | {"lanes": 3, "neurons": 128, "example_values": 128}, 2
    ),
    "link": Subject("link", {}, 3, ["processor"]),
    "classifier": Subject(
        "classifier", suites.find("classifier").designs[3] | {"lanes": 3}, 2, ["core.lilarti"]
    ),
    "sparse": Subject("sparse", suites.find("sparse").designs[5], 3),
    "steering": Subject("steering", {"cells": 4}, 3, ["lilarti", "temperon", "pilot.world"]),
}


class Score(NamedTuple):
    """What became of a subject's mutants."""

    offered: int
    seeds: int
    harmless: int
    proved: int
    caught: int
    survivors: list[str]

    @property
    def share(self) -> float:
        """Of those not shown equivalent, the share that is caught."""
        return self.caught / (self.caught + len(self.survivors))


class Hunt:
    """A subject's mutants, of which each step leaves fewer `alive`.

    Each case and each proof is remembered under the netlist's digest, so a stopped run goes on where it was.
    """

    def __init__(self, subject: Subject, count: int = MUTANTS) -> None:
        self._suite, self._design = suites.find(subject.suite), subject.design
        self.netlist = Netlist(self._suite.rig(self._suite.params(subject.design)), subject.held)
        self.alive = self.netlist.draw(count, subject.draw)
        self.harmless = self._remove(harmless(self.netlist, self.alive))
        self.seeds = self.caught = self.proved = 0
        # The first seed leaves few mutants, and a build of only those runs faster.
        self._trial = functools.cache(lambda first_seed: Trial(self.netlist, self.alive))

    def play(self, seeds: int) -> None:
        """Go on until each test has had that many seeds."""

        def catches(case: Case) -> list[Mutant]:
            key = self.netlist.digest, case.text(), self.alive
            caught = cache.remembered(
                lambda: self._trial(self.seeds == 0).catches(case, self.alive), "mutation", *key
            )
            return [Mutant(*each) for each in caught]

        while self.alive and self.seeds < seeds:
            for test in self._suite.test_names:
                if self.alive and test != LONG:
                    self.caught += self._remove(catches(self._suite.draw(test, self.seeds, self._design)))
            self.seeds += 1

    def prove(self, effort: Effort) -> None:
        """Try to prove each mutant that is left equivalent."""
        method = cache.digest(files=[SIM / "mutation" / name for name in ("equivalence.py", "miter.py")])
        with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
            prover = functools.cache(lambda: Prover(self.netlist, self.alive, Path(folder)))

            def proves(mutant: Mutant) -> bool:
                key = self.netlist.digest, method, mutant, effort
                return bool(cache.remembered(lambda: prover().proves(mutant, effort), "mutation", *key))

            self.proved += self._remove(list(filter(proves, self.alive)))

    def score(self) -> Score:
        """How things stand."""
        survivors = sorted(map(self.netlist.describe, self.alive))
        return Score(
            len(self.netlist.mutants), self.seeds, self.harmless, self.proved, self.caught, survivors
        )

    def _remove(self, mutants: Sequence[Mutant]) -> int:
        self.alive = [mutant for mutant in self.alive if mutant not in mutants]
        return len(mutants)


def score(name: str) -> Score:
    """The later seeds follow the first proofs, because an equivalent mutant may mask one played with it."""
    hunt = Hunt(SUBJECTS[name])
    hunt.play(EARLY_SEEDS)
    hunt.prove(HASTY)
    hunt.play(SEEDS)
    for effort in PATIENT:
        if hunt.score().share < TARGET:
            hunt.prove(effort)
    return hunt.score()


def section(scores: dict[str, Score]) -> Section:
    """The figures, and every survivor."""
    header = ["Netlist", "Mutants on offer", "Seeds", "Equivalent by structure", "Equivalent by proof"]
    rows = [[f"`{name}`", *s[:-1], len(s.survivors), f"{s.share:.2%}"] for name, s in scores.items()]
    parts = [
        f"Each row is a draw of {MUTANTS} mutants.",
        table([*header, "Caught", "Survived", "Share caught"], rows),
    ]
    for name, s in scores.items():
        _, design, _, held = SUBJECTS[name]
        without = f". It leaves out {', '.join(f'`{part}`' for part in held)}" if held else ""
        parts.append(f"`{name}` has the parameters `{json.dumps(design)}`{without}. Its survivors are:")
        parts.append("\n".join(f"- {survivor}" for survivor in s.survivors) or "None.")
    return Section("\n\n".join(parts), all(s.share >= TARGET for s in scores.values()))


def run(executor: Executor) -> Section:
    """Each subject is one task."""
    outcomes = dict(executor.map(score, SUBJECTS))
    for name, outcome in outcomes.items():
        if outcome.problem:
            raise Failure(f"mutating {name}: {outcome.message}")
    return section({name: outcomes[name].value for name in SUBJECTS})
