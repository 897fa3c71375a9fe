"""Running a sweep into a folder, from wherever an earlier run stopped."""

import itertools
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from tqdm import tqdm

from aplysia.golden.errors import InputError
from aplysia.lab.engines import Engine
from aplysia.lab.extras import need
from aplysia.lab.files import refuse_to_replace
from aplysia.lab.files.tables import write_parquet, write_table
from aplysia.lab.sweeps.journal import Journal, open_database
from aplysia.lab.sweeps.sweep_file import Sweep, in_words
from aplysia.lab.sweeps.trial import Batch, Trial
from aplysia.sim.executor import Executor

JOURNAL = "journal.sqlite"


class SweepResult(NamedTuple):
    """How far a sweep has come. Its table holds every finished row."""

    table: Path
    rows: int
    rows_kept: int
    """Those from earlier runs."""
    problems: list[str]
    """A line for each batch that failed, crashed or hung."""
    interrupted: bool
    cycles_checked: int
    seconds: float


class _Task(NamedTuple):
    point: int
    trial: Trial
    seeds: Sequence[int]
    engine: str | Engine

    def run(self) -> Batch:
        return self.trial.run(self.seeds, self.engine)


def run_sweep(
    sweep: Sweep,
    folder: Path,
    executor: Executor,
    *,
    engine: str | Engine = "golden",
    form: Literal["csv", "parquet"] = "csv",
    timeout: float | None = None,
    force: bool = False,
) -> SweepResult:
    """Run a sweep on an `Executor`, and write its table in `folder`, as "csv" or "parquet".

    Rows that the folder already has are kept and not run again, unless you give `force`. A batch of seeds
    that takes more than `timeout` seconds is ended, and listed in the result's `problems`.
    """
    started, table = time.perf_counter(), folder / f"table.{form}"
    if form == "parquet":
        need("parquet")
    if not (folder / JOURNAL).exists():
        refuse_to_replace([table], force)
    folder.mkdir(parents=True, exist_ok=True)
    with open_database(folder / JOURNAL, force, "sweep") as database:
        journal = Journal(database, sweep, engine)
        if journal.holds_other_rows():
            raise InputError(
                f"{folder} holds rows of other settings, seeds, data, engine or release; "
                "choose another --out, or drop them with --force"
            )
        if journal.count() < sweep.rows and not journal.may_grow():
            raise InputError(
                f"{folder} holds rows of an earlier release's learning rule, which new rows cannot join; "
                "choose another --out, or drop them with --force"
            )
        kept, problems, cycles, interrupted = journal.count(), [], 0, False
        try:
            with tqdm(total=sweep.rows, initial=kept, unit=" rows", leave=False, disable=None) as bar:
                for task, outcome in executor.map(_Task.run, _tasks(sweep, journal, engine), timeout):
                    if outcome.problem == "refused":
                        raise InputError(f"{_named(sweep, task)}: {outcome.message}")
                    if outcome.problem:
                        problems.append(f"{_named(sweep, task)} {outcome.problem}: {outcome.message}")
                    else:
                        journal.add(task.point, task.seeds, outcome.value.rows)
                        cycles += outcome.value.cycles_checked
                    bar.update(len(task.seeds))
        except KeyboardInterrupt:
            interrupted = True
        finally:
            rows = journal.count()
            if rows and form == "parquet":
                write_parquet(table, sweep.columns, journal.rows())
            elif rows:
                write_table(table, list(sweep.columns), journal.rows())
    return SweepResult(table, rows, kept, problems, interrupted, cycles, time.perf_counter() - started)


def _tasks(sweep: Sweep, journal: Journal, engine: str | Engine) -> Iterator[_Task]:
    for number, point in enumerate(sweep.points):
        missing = journal.missing(number)
        while seeds := list(itertools.islice(missing, point.trial.batch_size(engine))):
            yield _Task(number, point.trial, seeds, engine)


def _named(sweep: Sweep, task: _Task) -> str:
    first, last = task.seeds[0], task.seeds[-1]
    seeds = f"seed {first}" if first == last else f"seeds {first} to {last}"
    settings = in_words(dict(zip(sweep.settings, sweep.points[task.point].values, strict=True)))
    return f"{seeds} with {settings}" if settings else seeds
