"""Reading a sweep from TOML. Each key is a setting, and a list gives the values to try."""

import importlib
import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from aplysia.boards import designs
from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.temperon.state import MAX_SEED
from aplysia.lab.engines import Engine, find_engine
from aplysia.lab.files import named, read_text
from aplysia.lab.sweeps.trial import Trial

MAX_CHARACTERS = 20_000
"""The memory that tomllib takes can grow with the square of this."""
MAX_POINTS = 100_000
MAX_ROWS = 100_000_000

_TRIALS = {"temperon": "TemperonTrial", "lilarti": "LilartiTrial"}
_IN_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


class Point(NamedTuple):
    """One combination of settings."""

    values: tuple[Any, ...]
    trial: Trial


class Sweep(NamedTuple):
    """Every point on every seed."""

    settings: dict[str, type]
    points: list[Point]
    seeds: Sequence[int]

    @property
    def rows(self) -> int:
        return len(self.points) * len(self.seeds)

    @property
    def columns(self) -> dict[str, type]:
        return {**self.settings, "seed": int, **self.points[0].trial.measures}


def read_sweep(path: str | PathLike[str], engine: str | Engine = "golden") -> Sweep:
    """Read a sweep from a TOML file for `run_sweep`, and check every combination of its settings.

    If `engine` is a board, sizes that the file leaves out are the board's.
    """
    path = Path(path)
    text = read_text(path, MAX_CHARACTERS)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not TOML: {error}") from None
    try:
        return make_sweep(table, path.parent, engine)
    except (InputError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.filename}: {error.strerror}") from None


def make_sweep(table: Mapping[str, Any], folder: Path = Path(), engine: str | Engine = "golden") -> Sweep:
    """Make a sweep from a dict of what its TOML file would hold. Paths in it start at `folder`."""
    given: dict[str, Any] = {}
    for name, value in _flattened(table):
        if name in given:
            raise InputError(f"{name} is given twice")
        given[name] = value
    processor = str(given.pop("processor", "")).lower()
    if processor not in _TRIALS:
        found = f", not {processor!r:.60}" if processor else ""
        raise InputError(f'it must say processor = "temperon" or processor = "lilarti"{found}')
    make_trial = getattr(importlib.import_module(f"{__package__}.{processor}"), _TRIALS[processor])
    seeds = _seeds(given)
    if processor == "temperon":  # LILARTI's sizes change no row, so they get no column
        given = find_engine(engine).sizes(designs.find(processor), given)
    settings = {name: make_trial.kind(name) for name in given}
    axes = [_values(name, given[name], kind) for name, kind in settings.items()]
    count = math.prod(map(len, axes))
    if count > MAX_POINTS or count * len(seeds) > MAX_ROWS:
        raise InputError(
            f"{count:,} combinations of {len(seeds):,} seeds pass the limit of "
            f"{MAX_POINTS:,} combinations and {MAX_ROWS:,} rows"
        )
    points, varied = [], [name for name, axis in zip(settings, axes, strict=True) if axis[1:]]
    for values in itertools.product(*axes):
        point = dict(zip(settings, values, strict=True))
        with named(varied and f"with {in_words({name: point[name] for name in varied})}"):
            points.append(Point(values, make_trial(point, folder)))
    return Sweep(settings, points, seeds)


def in_words(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {msgspec.json.encode(value).decode()}" for name, value in settings.items())


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Keys as `a.b.c`, in lower case. A hyphen, as in a command's options, stands for an underscore."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key.lower()}.")
        else:
            yield prefix + key.lower().replace("-", "_"), value


def _values(name: str, given: Any, kind: type) -> list[Any]:
    values: dict[Any, None] = {}
    for written in given if isinstance(given, list) else [given]:
        try:
            value: Any = msgspec.convert(written, kind, strict=False)
        except msgspec.ValidationError:
            raise InputError(f"{name} must be {_IN_WORDS[kind]}, not {written!r:.60}") from None
        if value in values:
            raise InputError(f"{name} lists {written!r:.60} twice")
        values[value] = None
    if not values:
        raise InputError(f"{name} is an empty list, which leaves nothing to run")
    return list(values)


def _seeds(given: dict[str, Any]) -> Sequence[int]:
    """Take the seeds out of `given`: a list, or a count that starts at `first_seed`."""
    if "seed" in given:
        raise InputError("write seeds = 100 for that many seeds, or seeds = [7] for seed 7")
    if isinstance(given.get("seeds"), list):
        if "first_seed" in given:
            raise InputError("first_seed goes with a number of seeds, not with a list of them")
        return sorted(
            whole_number("a seed", n, 0, MAX_SEED) for n in _values("seeds", given.pop("seeds"), int)
        )
    first, *others = _values("first_seed", given.pop("first_seed", 0), int)
    if others:
        raise InputError("first_seed must be one number")
    count = whole_number("seeds", _values("seeds", given.pop("seeds", 1), int)[0], 1, MAX_ROWS)
    return range(whole_number("first_seed", first, 0, MAX_SEED - count), first + count)
