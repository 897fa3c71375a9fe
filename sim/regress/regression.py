"""A whole regression: play the jobs, keep a small case for each suite that fails, and write the reports."""

import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from aplysia.sim.executor import Executor
from aplysia.sim.regress import report
from aplysia.sim.regress.run import TIMEOUT, Job, Result, Setup, keep, run

FILES = (report.JUNIT, report.PAGE, report.BINS)


@dataclass(frozen=True, kw_only=True)
class Regression:
    """`options` are the words that get this `setup` again, and `invocation` is the whole command."""

    setup: Setup
    options: Sequence[str] = ()
    invocation: str = "aplysia regress"
    timeout: float = TIMEOUT
    shrink_seconds: float = 10

    def command(self, job: Job | Path) -> str:
        """The command that plays a job or a case file again."""
        if isinstance(job, Job) and not job.saved:
            words = [job.suite, "--test", job.test, "--seed", str(job.seed), "--seeds", "1"]
        else:
            words = ["--replay", job.test if isinstance(job, Job) else str(job)]
        return shlex.join(["aplysia", "regress", *words, *self.options])

    def run(self, jobs: Sequence[Job], executor: Executor, folder: Path) -> tuple[str, dict[str, Any]]:
        """Write `FILES` to `folder`, and return a summary and its figures. Ctrl-C keeps what was done."""
        started, results, place = time.perf_counter(), [], {job[:3]: n for n, job in enumerate(jobs)}
        names, kept, interrupted = list(dict.fromkeys(job.suite for job in jobs)), [], False
        try:
            played = run(self.setup, jobs, executor, self.timeout)
            for result in tqdm(played, total=len(jobs), unit="case", disable=None, leave=False):
                results.append(result)
            results.sort(key=lambda result: place[result.job[:3]])
            for failure in [] if self.setup.unmodelled else _shortest_failures(results):
                kept.append(keep(self.setup, failure, folder, self.shrink_seconds, executor))
        except KeyboardInterrupt:
            interrupted = True
        failures = [result for result in results if result.verdict.problem]

        bins = report.cover(names, results, folder / report.BINS)
        problems = [verdict.problem for _, verdict in failures]
        figures: dict[str, Any] = {
            "engine": self.setup.simulator,
            "cases": len(results),
            "passed": len(results) - len(failures),
            "mismatches": problems.count("mismatch"),
            "crashes": problems.count("crash"),
            "hangs": problems.count("hang"),
            "cycles_checked": sum(verdict.checked for _, verdict in results),
            "bins": len(bins),
            "bins_hit": sum(map(bool, bins.values())),
            "seconds": time.perf_counter() - started,
            "saved_cases": [str(saved.case) for saved in kept],
            "interrupted": interrupted,
            "out": str(folder),
        }
        headline = (
            "{} on {engine}: {passed:,} of {cases:,} cases passed, {cycles_checked:,} cycles checked, "
            "{bins_hit} of {bins} bins hit, {seconds:.1f} s"
        ).format(", ".join(names), **figures)
        if self.setup.unmodelled and results:
            headline = (
                f"{names[0]} on {self.setup.simulator}: {results[0].verdict.message}. Only the package's own "
                f"testbench ran, on its stored vectors, because {self.setup.unmodelled}"
            )
        if interrupted:
            headline = f"interrupted after {len(results):,} of {len(jobs):,} cases; {headline}"
        commands = {saved: self.command(saved.case) for saved in kept}
        report.write_junit(folder / report.JUNIT, results, self.command)
        outcome = "Failed" if failures else "Interrupted" if interrupted else "Passed"
        about = {"outcome": outcome, "headline": headline, "command": self.invocation, "kept": commands}
        report.write_page(folder / report.PAGE, self.setup, results, bins, self.command, about)
        lines = [headline]
        for (job, verdict), saved in zip(_shortest_failures(results), kept, strict=False):
            lines += [f"FAILED {job.suite}.{job.name} ({verdict.problem}): {saved.message}"]
            lines += [f"  waveform: {saved.waveform}"] if saved.waveform else []
            lines += [f"  repeat with: {commands[saved]}"]
        lines += [f"waves: {self.setup.waves}"] if self.setup.waves else []
        return "\n".join([*lines, f"report: {folder / report.PAGE}"]), figures


def _shortest_failures(results: Sequence[Result]) -> list[Result]:
    """One for each suite that has any, and a mismatch if there is one."""
    failures = [result for result in results if result.verdict.problem]
    failures.sort(key=lambda failure: (failure.verdict.problem != "mismatch", failure.verdict.cycles))
    return list({failure.job.suite: failure for failure in reversed(failures)}.values())
