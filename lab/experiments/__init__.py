"""`aplysia reproduce`: each module here is an experiment, with a `run(setting) -> Result`.

A module's docstring says what it reproduces. Its name, with hyphens, is the experiment's.
"""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from matplotlib.figure import Figure
from tqdm import tqdm

from aplysia.golden.errors import Failure, InputError
from aplysia.lab.engines import Engine
from aplysia.lab.files import replacing
from aplysia.lab.files.tables import write_table
from aplysia.sim.executor import Executor

Item = TypeVar("Item")
Value = TypeVar("Value")

FILES = ("figure.png", "table.csv")


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What the user chose."""

    executor: Executor
    engine: str | Engine = "golden"
    small: bool = False
    """A size that takes a moment, and shows only that the experiment works."""
    seeds: int | None = None
    """How many seeds, if not the experiment's own number."""
    data: Path | None = None
    """The user's own recordings, for an experiment whose module sets `TAKES_DATA`."""

    def seed_range(self, full: int, small: int) -> range:
        return range(self.seeds or (small if self.small else full))

    def map(self, function: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
        """`function` of each item, in order, worked out by the executor. Both must pickle."""
        values: dict[int, Value] = {}
        outcomes = self.executor.map(_call, [(n, function, item) for n, item in enumerate(items)])
        for (number, _, _), outcome in tqdm(outcomes, total=len(items), leave=False, disable=None):
            if outcome.problem:
                raise (InputError if outcome.problem == "refused" else Failure)(outcome.message)
            values[number] = outcome.value
        return [values[number] for number in range(len(items))]


def _call(task: tuple[int, Callable[[Item], Value], Item]) -> Value:
    return task[1](task[2])


class Result(NamedTuple):
    """What an experiment found."""

    figure: Figure
    table: list[dict[str, Any]]
    """Rows with the same keys. None is an empty cell."""
    summary: str
    """A few lines for a person, made from the measurements."""
    cycles_checked: int = 0

    def save(self, folder: Path) -> None:
        with replacing(folder / FILES[0]) as figure:  # an earlier one stays until the table is whole too
            self.figure.savefig(figure)
            write_table(folder / FILES[1], list(self.table[0]), [list(row.values()) for row in self.table])


def names() -> list[str]:
    """The experiments' names."""
    return [m.name.replace("_", "-") for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_")]


def experiment(name: str) -> ModuleType:
    """The module of that experiment."""
    if name not in names():
        raise InputError(f"there is no experiment {name!r}; choose from {', '.join(names())}")
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
