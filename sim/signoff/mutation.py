"""The stage `mutation`: how many of the faults planted at random in each netlist the regression catches."""

import functools
import json
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from aplysia.golden.errors import Failure
from aplysia.sim.executor import Executor
from aplysia.sim.mutation.equivalence import Prover, harmless
from aplysia.sim.mutation.netlist import Mutant, Netlist
from aplysia.sim.mutation.trial import Trial
from aplysia.sim.regress import suites
from aplysia.sim.regress.suite import LONG
from aplysia.sim.signoff.seeds import SEEDS
from aplysia.sim.signoff.stage import Section, remembered, table

MUTANTS = 600
DRAW = 7
"""The seed of the draw. Take another after strengthening tests against its survivors."""
TARGET = 0.99
ROUNDS = (range(1), range(1, 12))
"""The first seeds of each test. Each round has a build of its own, with only the mutants that are left."""
LAST_ROUND = range(ROUNDS[-1].stop, SEEDS)
"""It comes after the proofs, because mutants are played together and an equivalent one may mask another."""
DESIGNS: dict[str, dict[str, Any]] = {
    # The least with several groups and more than one word for the scanner.
    "temperon": {"cells": 12, "lanes": 4},
    "lilarti": suites.find("lilarti").designs[0],
}


class Score(NamedTuple):
    """What became of a processor's mutants."""

    offered: int
    harmless: int
    proved: int
    caught: int
    survivors: list[str]

    @property
    def share(self) -> float:
        """Of those not shown equivalent, the share that is caught."""
        return self.caught / (self.caught + len(self.survivors))


def _survivors(name: str, netlist: Netlist, mutants: Sequence[Mutant], seeds: range) -> list[Mutant]:
    suite, alive = suites.find(name), list(mutants)
    with ExitStack() as cleanup:
        trial = functools.cache(lambda: cleanup.enter_context(Trial(netlist, mutants)))

        def catches(test: str, seed: int) -> list[Mutant]:
            return trial().catches(suite.draw(test, seed, DESIGNS[name]), alive)

        for seed in seeds:
            for test in suite.test_names:
                if alive and test != LONG:
                    work = functools.partial(catches, test, seed)
                    caught = {Mutant(*each) for each in remembered(work, DESIGNS[name], test, seed, alive)}
                    alive = [mutant for mutant in alive if mutant not in caught]
    return alive


def _proved(name: str, netlist: Netlist, mutants: Sequence[Mutant]) -> list[Mutant]:
    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
        prover = functools.cache(lambda: Prover(netlist, mutants, Path(folder)))

        def proves(mutant: Mutant) -> bool:
            return prover().proves(mutant)

        return [each for each in mutants if remembered(functools.partial(proves, each), DESIGNS[name], each)]


def score(name: str) -> Score:
    """Draw the mutants, play some cases, try to prove the survivors equivalent, and play the rest."""
    suite = suites.find(name)
    netlist = Netlist(suite.rig(suite.params(DESIGNS[name])))
    drawn = netlist.draw(MUTANTS, DRAW)
    idle = harmless(netlist, drawn)
    alive = [mutant for mutant in drawn if mutant not in idle]
    for seeds in ROUNDS:
        alive = _survivors(name, netlist, alive, seeds)
    proved = _proved(name, netlist, alive)
    alive = _survivors(name, netlist, [mutant for mutant in alive if mutant not in proved], LAST_ROUND)
    caught = MUTANTS - len(idle) - len(proved) - len(alive)
    return Score(len(netlist.mutants), len(idle), len(proved), caught, sorted(map(netlist.describe, alive)))


def section(scores: dict[str, Score]) -> Section:
    """The figures, and every survivor."""
    header = ["Netlist", "Mutants on offer", "Drawn", "Equivalent by structure", "Equivalent by proof"]
    rows = [
        [f"`{name}`", s.offered, MUTANTS, s.harmless, s.proved, s.caught, len(s.survivors), f"{s.share:.1%}"]
        for name, s in scores.items()
    ]
    parts = [table([*header, "Caught", "Survived", "Share caught"], rows)]
    for name, s in scores.items():
        parts.append(f"`{name}` is `{json.dumps(DESIGNS[name])}`, on {SEEDS} seeds a test. Survivors:")
        parts.append("\n".join(f"- {survivor}" for survivor in s.survivors) or "None.")
    return Section("\n\n".join(parts), all(s.share >= TARGET for s in scores.values()))


def run(executor: Executor) -> Section:
    """Each processor is one task, which keeps the result of every case and every proof."""
    outcomes = dict(executor.map(score, DESIGNS))
    for name, outcome in outcomes.items():
        if outcome.problem:
            raise Failure(f"mutating {name}: {outcome.message}")
    return section({name: outcomes[name].value for name in DESIGNS})
