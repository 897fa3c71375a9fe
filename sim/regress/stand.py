"""A stand: one design in one simulator, on which case after case is played from power-up."""

import functools
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple, Self

from aplysia.golden.errors import InputError
from aplysia.golden.runner import Disagreement
from aplysia.sim.checker.bench import WAVEFORM, Bench
from aplysia.sim.checker.mismatch import Mismatch
from aplysia.sim.checker.player import Options
from aplysia.sim.checker.rig import Rig
from aplysia.sim.regress import suites
from aplysia.sim.regress.case import Case
from aplysia.sim.regress.session import Hang

MAX_CYCLES = 100_000_000
"""A case that takes longer has hung."""

Problem = Literal["", "mismatch", "hang", "crash"]


class Verdict(NamedTuple):
    """How a case ended."""

    problem: Problem = ""
    message: str = ""
    actions: int = 0
    """How many were begun."""
    cycles: int = 0
    """How many it took, up to any failure."""
    checked: int = 0
    """How many of them were compared with a cycle model."""
    hits: frozenset[str] = frozenset()
    seconds: float = 0


class Stand:
    """Builds the design of `case`, and plays that case or any other for the same design.

    `rig` stands in for the suite's own hardware: a user's Verilog, say, or a netlist.
    With `coverage` or `waves`, the simulator's counts or its waveform go to that file when the stand is
    closed, and only one case can be played.
    """

    def __init__(
        self,
        simulator: str,
        case: Case,
        rig: Callable[[], Rig] | None = None,
        *,
        coverage: Path | None = None,
        waves: Path | None = None,
    ) -> None:
        self._suite = suites.find(case.suite)
        self._params = self._suite.params(case.design)
        options = Options(
            key=None if rig else self._params,
            restartable=not (coverage or waves),
            coverage=coverage,
            waves=waves,
        )
        with ExitStack() as cleanup:
            self._folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="aplysia-")))
            rig = rig or functools.partial(self._suite.rig, self._params)
            self.bench = cleanup.enter_context(Bench(simulator, rig, options, out=self._folder))
            self._cleanup = cleanup.pop_all()
        self._fresh = True

    def play(self, case: Case, limit: int = MAX_CYCLES) -> Verdict:
        """Play a case for at most `limit` cycles. Raises `InputError` if it is not a fair one."""
        started, actions = time.perf_counter(), self._suite.parse(case)
        if not actions:
            raise InputError("the case has no actions")
        if not self._fresh:
            self.bench.restart()
        self._fresh = False
        (self._folder / WAVEFORM).unlink(missing_ok=True)
        session = self._suite.session(self._params, self.bench, limit)
        session.sample(self._suite.design_bins, self._params)
        verdict = Verdict()
        for number, action in enumerate(actions, 1):
            where = f"action {number} ({action.__struct_config__.tag})"
            try:
                session.play(action)
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
            except (Mismatch, Disagreement, Hang) as failure:
                problem: Problem = "hang" if isinstance(failure, Hang) else "mismatch"
                verdict = Verdict(problem, f"{where}: {str(failure).splitlines()[0]}")
                verdict = verdict._replace(checked=failure.figures.get("cycles_checked", 0))
                break
        checked = verdict.checked or self.bench.cycles_checked
        return verdict._replace(
            actions=number,
            cycles=max(checked, session.cycles),
            checked=checked,
            hits=frozenset(session.hits),
            seconds=time.perf_counter() - started,
        )

    def waveform(self) -> str:
        """The VCD of the cycles around the last case's mismatch, if that was in a cycle."""
        path = self._folder / WAVEFORM
        return path.read_text() if path.exists() else ""

    def close(self) -> None:
        """End the simulation."""
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
