"""Choosing cases, and playing them in parallel. The cases of a seed share a build and a simulator."""

import contextlib
import fnmatch
import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from aplysia.golden.errors import InputError
from aplysia.sim.executor import Executor
from aplysia.sim.regress import suites
from aplysia.sim.regress.case import SUFFIX, Case
from aplysia.sim.regress.shrink import shrink
from aplysia.sim.regress.stand import Stand, Verdict
from aplysia.sim.regress.suite import LONG
from aplysia.sim.regress.verilog import UserVerilog

TIMEOUT = 900.0
"""Seconds that a build or a block of cycles may take."""


class Job(NamedTuple):
    """A test and a seed; or a saved case, whose path is then in `test`."""

    suite: str
    test: str
    seed: int = 0
    saved: Case | None = None

    @property
    def name(self) -> str:
        """Its name within the suite."""
        return self.test if self.saved else f"{self.test}-{self.seed}"

    @property
    def stem(self) -> str:
        """Its name in the names of files."""
        return f"{self.suite}-{Path(self.name).name.removesuffix(SUFFIX)}"


class Result(NamedTuple):
    """A job and how it ended."""

    job: Job
    verdict: Verdict


@dataclass(frozen=True)
class Setup:
    """Where cases are played: on which simulator, and on whose hardware."""

    simulator: str
    verilog: UserVerilog | None = None
    waves: Path | None = None
    """A folder for the waveform of every case."""

    @property
    def unmodelled(self) -> str:
        """Why only the package's own testbench can check a user's Verilog, if that is so."""
        return self.verilog.unmodelled if self.verilog else ""

    def design(self, job: Job) -> dict[str, Any]:
        """The parameters, other than defaults, that the job runs on. A user's Verilog fixes them."""
        if self.verilog:
            return dict(self.verilog.design)
        return job.saved.design if job.saved else suites.find(job.suite).design(job.seed)

    def case(self, job: Job) -> Case:
        """The job's case."""
        if job.saved is None:
            return suites.find(job.suite).draw(job.test, job.seed, self.design(job))
        return msgspec.structs.replace(job.saved, design=self.design(job))

    def stand(self, case: Case, waves: Path | None = None) -> Stand:
        """A stand for that case."""
        return Stand(self.simulator, case, self.verilog.rig if self.verilog else None, waves=waves)


def select(names: Sequence[str], patterns: Sequence[str], seeds: Sequence[int]) -> list[Job]:
    """The jobs of these suites whose test matches a pattern, with or without `SUITE.` before it."""

    def wanted(suite: str, test: str) -> bool:
        spellings = (test, f"{suite}.{test}")
        if test == LONG:
            return any(spelling in patterns for spelling in spellings)
        return any(fnmatch.filter(spellings, pattern) for pattern in patterns or ["*"])

    return [
        Job(name, test, seed)
        for name in dict.fromkeys(names)
        for seed in seeds
        for test in suites.find(name).test_names
        if wanted(name, test)
    ]


def saved_job(path: Path) -> Job:
    """The job of playing a case file, which is checked as far as it can be without a simulator."""
    case = Case.read(path)
    try:
        suite = suites.find(case.suite)
        suite.params(case.design)
        case = suite.migrated(case, suite.parse(case))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Job(case.suite, str(path), saved=case)


def play(setup: Setup, jobs: Sequence[Job]) -> list[Result]:
    """Play jobs that have one design, in this process."""
    if setup.verilog and setup.unmodelled:
        return [Result(job, setup.verilog.run_testbench(setup.simulator)) for job in jobs]
    cases, results = [setup.case(job) for job in jobs], []
    with setup.stand(cases[0], setup.waves and setup.waves / f"{jobs[0].stem}.fst") as stand:
        for job, case in zip(jobs, cases, strict=True):
            try:
                results.append(Result(job, stand.play(case)))
            except InputError as error:
                raise InputError(f"{job.name}: {error}") from None
    return results


def run(setup: Setup, jobs: Sequence[Job], executor: Executor, timeout: float = TIMEOUT) -> Iterator[Result]:
    """Each job's result, as it comes. If a seed's process dies or hangs, its jobs run again one by one."""
    seeds = itertools.groupby(jobs, lambda job: job if job.saved or setup.waves else (job.suite, job.seed))
    # Neighbouring seeds share a design, so taking the even ones first starts different builds at once.
    batches = sorted((list(batch) for _, batch in seeds), key=lambda batch: batch[0].seed % 2)
    while batches:
        started, batches = batches, []
        for batch, outcome in executor.map(functools.partial(play, setup), started, timeout):
            if outcome.problem == "refused":
                raise InputError(outcome.message)
            if not outcome.problem:
                yield from outcome.value
            elif len(batch) > 1:
                batches += [[job] for job in batch]
            else:
                hung = outcome.problem == "hung"
                verdict = Verdict("hang" if hung else "crash", outcome.message, seconds=outcome.seconds)
                yield Result(batch[0], verdict)


class Kept(NamedTuple):
    """A failure as files: its case, and for a mismatch the waveform around it."""

    case: Path
    message: str
    waveform: Path | None = None


def keep(setup: Setup, failure: Result, folder: Path, seconds: float, executor: Executor) -> Kept:
    """Save a failure's case in `folder`; a mismatch is first shrunk for about that many seconds."""
    job, verdict = failure
    path = folder / f"{job.stem}{SUFFIX}"
    shrunk = None
    if verdict.problem == "mismatch":
        [(_, outcome)] = executor.map(functools.partial(_shrunk, setup, seconds), [job], seconds + TIMEOUT)
        shrunk = outcome.value
    case, message, waves = shrunk or (setup.case(job), verdict.message, "")
    path.write_text(case.text(), "utf-8")
    if not waves:
        return Kept(path, message)
    waveform = path.with_name(path.name.removesuffix(SUFFIX) + ".vcd")
    waveform.write_text(waves)
    return Kept(path, message, waveform)


def _shrunk(setup: Setup, seconds: float, job: Job) -> tuple[Case, str, str]:
    case = setup.case(job)
    least = msgspec.structs.replace(case, design=suites.find(job.suite).designs[0])
    if seconds and not setup.verilog and least != case:
        with setup.stand(least) as stand, contextlib.suppress(InputError):
            case = least if stand.play(least).problem == "mismatch" else case
    with setup.stand(case) as stand:
        case = shrink(stand, case, seconds)
        return case, stand.play(case).message, stand.waveform()
