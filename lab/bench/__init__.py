"""`aplysia bench`: each module here is a group of figures, with a `measure(quick)` that yields them.

A group's `NEEDS` are the simulators and extras without which it is refused.
One whose `measure` also takes a `folder` can measure on the user's own tables.
"""

import importlib
import inspect
import json
import os
import pkgutil
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aplysia.golden.errors import Failure, InputError
from aplysia.lab.extras import EXTRAS, need
from aplysia.sim.checker import tools


class Figure(NamedTuple):
    """One measurement. `key` names it in JSON, and `about` says what it is for a person."""

    key: str
    value: float
    about: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        """Whether it has a target, and falls short of it."""
        low = self.at_least is not None and self.value < self.at_least
        return low or (self.at_most is not None and self.value > self.at_most)


def groups() -> list[str]:
    """The groups' names."""
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


def measure(names: Sequence[str], quick: bool = False, folder: Path | None = None) -> Iterator[Figure]:
    """The figures of those groups. `quick` shortens the runs, which makes the figures rough."""
    for name in names:
        if name not in groups():
            raise InputError(f"there is no group {name!r}; choose from {', '.join(groups())}")
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    for needed in dict.fromkeys(name for module in modules for name in module.NEEDS):
        _need(needed)  # before minutes of measuring, not after
    own = [module for module in modules if "folder" in inspect.signature(module.measure).parameters]
    if folder and len(own) != 1:
        raise InputError("--data is for one group: tables or streams")
    for module in modules:
        yield from module.measure(quick, folder) if module in own else module.measure(quick)


def tables_in(folder: Path) -> list[Path]:
    """The CSV and TSV files of a folder."""
    if not (paths := sorted(path for path in folder.glob("*") if path.suffix.lower() in (".csv", ".tsv"))):
        raise InputError(f"{folder}: it is no folder of .csv or .tsv files")
    return paths


def _need(name: str) -> None:
    if name in EXTRAS:
        need(name)
    elif name == "chromium":
        importlib.import_module(f"{__name__}.workbench").chromium()
    else:
        try:
            tools.version(name)
        except InputError:  # its own hint names --engine, which `bench` lacks
            raise InputError(f"these figures need {name}; `aplysia doctor` says how to get it") from None


def cpu_seconds() -> float:
    """The processor time of this process, and of those that it started and that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], object]) -> float:
    """How many seconds `work` takes."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(rounds: int, *rates: Callable[[], float]) -> list[float]:
    """The best of each rate, taken in turn so that all meet the same machine."""
    return [max(column) for column in zip(*([rate() for rate in rates] for _ in range(rounds)), strict=True)]


class Timing(NamedTuple):
    """A command's JSON figures, its time from start to exit, its processor time and its peak memory."""

    figures: dict[str, Any]
    seconds: float
    cpu_seconds: float
    megabytes: float


def time_command(*words: object) -> Timing:
    """Run `aplysia WORDS --json` in an empty folder."""
    command = [sys.executable, "-m", "aplysia", *map(str, words), "--json"]
    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            raise Failure(f"{' '.join(command[2:])} failed: {errors.read().decode().strip()}")
    figures = {} if "--help" in command else json.loads(printed)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Timing(figures, seconds, usage.ru_utime + usage.ru_stime, megabytes)
