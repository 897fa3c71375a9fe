"""The stage `soak`: the test `long` on seed after seed, on each design at sizes that people build."""

import functools
from typing import Any, NamedTuple

from aplysia.boards import catalog
from aplysia.sim.executor import Executor
from aplysia.sim.regress import suites
from aplysia.sim.regress.stand import Stand
from aplysia.sim.regress.suite import LONG
from aplysia.sim.signoff.stage import Section, remembered, table

_MILLION = 10**6


class Subject(NamedTuple):
    """A design, and the least number of its cycles to check."""

    suite: str
    about: str
    design: dict[str, Any]
    cycles: int


def _preset(board: str, name: str, **variant: Any) -> dict[str, Any]:
    return {**catalog.find(board).preset(name, variant).params, **variant}


SUBJECTS = (
    Subject("temperon", "the iCEBreaker's preset", _preset("icebreaker", "temperon"), 190 * _MILLION),
    Subject("temperon", "the ULX3S-85F's preset", _preset("ulx3s-85f", "temperon"), 10 * _MILLION),
    Subject(
        "temperon",
        "the iCEBreaker's preset for reward",
        _preset("icebreaker", "temperon", reward=True),
        200 * _MILLION,
    ),
    Subject("sparse", "the ULX3S-85F's preset", _preset("ulx3s-85f", "sparse"), 200 * _MILLION),
    Subject("lilarti", "the iCEBreaker's preset", _preset("icebreaker", "lilarti"), 100 * _MILLION),
    Subject("lilarti", "the ULX3S-85F's preset", _preset("ulx3s-85f", "lilarti"), 100 * _MILLION),
    Subject("classifier", "on the iCEBreaker's processor", _preset("icebreaker", "lilarti"), 170 * _MILLION),
    Subject("classifier", "18 lanes, four pixels a beat", {"width": 4, "synthetic": 2}, 30 * _MILLION),
    Subject("steering", "as `aplysia.Steering` makes it", {}, 200 * _MILLION),
)
"""Each kind of hardware gets 200 million cycles. Most go to its size that is the quicker to simulate."""


class Tally(NamedTuple):
    """How far a subject got, and the failure that stopped it, if any did."""

    seeds: int
    checked: int
    failure: str = ""


def soak(subject: Subject) -> Tally:
    """Play seeds from 0 until there are cycles enough, or one fails."""
    suite, seeds, checked = suites.find(subject.suite), 0, 0
    with Stand("verilator", suite.draw(LONG, 0, subject.design)) as stand:
        while checked < subject.cycles:
            verdict = stand.play(suite.draw(LONG, seeds, subject.design), limit=10**9)
            seeds, checked = seeds + 1, checked + verdict.checked
            if verdict.problem:
                return Tally(seeds, checked, f"seed {seeds - 1}: {verdict.problem}, {verdict.message}")
    return Tally(seeds, checked)


def _tally(place: int) -> Tally:
    return Tally(*remembered(functools.partial(soak, SUBJECTS[place]), "soak", SUBJECTS[place]))


def run(executor: Executor) -> Section:
    """Each subject is one task, and its result is kept."""
    tallies = {
        place: Tally(0, 0, outcome.message) if outcome.problem else outcome.value
        for place, outcome in executor.map(_tally, range(len(SUBJECTS)))
    }
    rows: list[list[object]] = [
        [f"`{subject.suite}`", subject.about, *tallies[place][:2], tallies[place].failure or "none"]
        for place, subject in enumerate(SUBJECTS)
    ]
    seeds, checked, failures = zip(*tallies.values(), strict=True)
    rows.append(["In all", "", sum(seeds), sum(checked), ""])
    return Section(table(["Design", "Size", "Seeds", "Cycles checked", "Mismatch"], rows), not any(failures))
