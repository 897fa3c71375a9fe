"""The stage `seeds`: every test on 100 seeds, and the bins that they hit."""

from collections.abc import Sequence

from tqdm import tqdm

from aplysia.sim.executor import Executor
from aplysia.sim.regress import run as regress
from aplysia.sim.regress.report import cover
from aplysia.sim.regress.run import Job, Result, Setup
from aplysia.sim.regress.stand import Verdict
from aplysia.sim.regress.suites import SUITES
from aplysia.sim.signoff.stage import Section, is_remembered, remembered, table

SEEDS = 100


def resumed(jobs: Sequence[Job], executor: Executor) -> list[Result]:
    """Each job's result on Verilator. Only those that have not passed before are played."""
    results = []
    for job in filter(is_remembered, jobs):
        verdict = Verdict(*remembered(list, job))
        results.append(Result(job, verdict._replace(hits=frozenset(verdict.hits))))
    done = {job for job, _ in results}
    left = [job for job in jobs if job not in done]
    played = regress.run(Setup("verilator"), left, executor)
    for job, verdict in tqdm(played, total=len(left), unit="case", disable=None, leave=False):
        results.append(Result(job, verdict))
        if not verdict.problem:
            remembered([sorted(part) if part is verdict.hits else part for part in verdict].copy, job)
    return results


def failures(results: Sequence[Result]) -> list[str]:
    """A line for each of the first few cases that failed."""
    failed = [result for result in results if result.verdict.problem]
    return [
        f"- `{job.suite}.{job.name}`: {verdict.problem}, {verdict.message}" for job, verdict in failed[:10]
    ]


def run(executor: Executor) -> Section:
    """No case may fail, and no bin may be left empty."""
    results = resumed(regress.select(list(SUITES), [], range(SEEDS)), executor)
    rows, holes = [], []
    for name, suite in SUITES.items():
        own = [result for result in results if result.job.suite == name]
        bins = cover([name], own)
        holes += [f"- No case hit `{bin}`." for bin, hits in bins.items() if not hits]
        rarest = min(bins, key=bins.__getitem__)
        rows.append(
            [
                f"`{name}`",
                len({job.test for job, _ in own}),
                len({repr(suite.design(job.seed)) for job, _ in own}),
                len(own),
                sum(bool(verdict.problem) for _, verdict in own),
                sum(verdict.checked for _, verdict in own) or "no cycle model",
                f"{sum(map(bool, bins.values()))} of {len(bins)}",
                f"`{rarest.partition('.')[2]}` ({bins[rarest]})",
            ]
        )
    header = [
        "Suite",
        "Tests",
        "Designs",
        "Cases",
        "Failed",
        "Cycles checked",
        "Bins hit",
        "Rarest bin (cases)",
    ]
    problems = failures(results) + holes
    return Section("\n\n".join([table(header, rows), "\n".join(problems)]), not problems)
