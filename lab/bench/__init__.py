"""`aplysia bench`: each module here is a group of figures, with a `measure(quick)` that yields them.

A group may have a function `NEEDS`, which raises `InputError` if something that it needs is missing.
One whose `measure` also takes a `folder` can measure on the user's own tables.
"""

import importlib
import inspect
import pkgutil
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from aplysia.golden.errors import InputError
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
    for module in modules:  # before minutes of measuring, not after
        getattr(module, "NEEDS", bool)()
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


def needs(*simulators: str) -> Callable[[], None]:
    """The `NEEDS` of a group that runs these simulators."""

    def check() -> None:
        for simulator in simulators:
            try:
                tools.version(simulator)
            except InputError:  # its own hint names --engine, which `bench` lacks
                raise InputError(
                    f"these figures need {simulator}; `aplysia doctor` says how to get it"
                ) from None

    return check


def sizes(usual: int, quick: bool) -> dict[str, int]:
    """A usual amount of work and, unless `quick`, ten times that."""
    return {"usual": usual} | ({} if quick else {"large": 10 * usual})


def timed(work: Callable[[], object]) -> float:
    """How many seconds `work` takes."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(rounds: int, *rates: Callable[[], float]) -> list[float]:
    """The best of each rate, taken in turn so that all meet the same machine."""
    return [max(column) for column in zip(*([rate() for rate in rates] for _ in range(rounds)), strict=True)]
