"""A sweep's finished rows, kept in SQLite so that a kill at any moment loses none."""

import importlib.metadata
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from aplysia.golden.cache import digest
from aplysia.golden.errors import InputError
from aplysia.lab.engines import Engine
from aplysia.lab.sweeps.sweep_file import Sweep

VERSION = 1


class Journal:
    """Rows by point and seed. A point is known by what it runs, so a sweep may gain seeds and values."""

    def __init__(self, database: sqlite3.Connection, sweep: Sweep, engine: str | Engine) -> None:
        self._database, self._sweep = database, sweep
        release = importlib.metadata.version("aplysia")
        self._keys = [digest(VERSION, release, str(engine), point.trial.identity) for point in sweep.points]
        measures = list(sweep.points[0].trial.measures)
        self._insert = f"INSERT OR IGNORE INTO rows VALUES (?, ?{', ?' * len(measures)})"
        columns = f"point, seed, {', '.join(measures)}, PRIMARY KEY (point, seed)"
        database.execute(f"CREATE TABLE IF NOT EXISTS rows ({columns}) WITHOUT ROWID")

    def may_grow(self) -> bool:
        """Whether new rows would follow the same learning rule as those that it has."""
        edition = self._sweep.points[0].trial.edition
        if not self.count():
            self._database.execute(f"PRAGMA user_version = {edition}")
        return bool(self._database.execute("PRAGMA user_version").fetchone()[0] == edition)

    def holds_other_rows(self) -> bool:
        """Whether it has rows that this sweep's table would leave out."""
        keys, seeds = set(self._keys), self._sweep.seeds
        held = self._database.execute("SELECT point, seed FROM rows")
        return any(key not in keys or seed not in seeds for key, seed in held)

    def missing(self, point: int) -> Iterator[int]:
        """The seeds that a point has still to run."""
        held = self._database.execute("SELECT seed FROM rows WHERE point = ?", [self._keys[point]])
        done = {seed for (seed,) in held}
        return (seed for seed in self._sweep.seeds if seed not in done)

    def count(self) -> int:
        query = "SELECT count(*) FROM rows WHERE point = ?"
        return sum(self._database.execute(query, [key]).fetchone()[0] for key in self._keys)

    def add(self, point: int, seeds: Sequence[int], rows: Sequence[Sequence[Any]]) -> None:
        key = self._keys[point]
        with self._database:
            self._database.executemany(self._insert, ((key, s, *r) for s, r in zip(seeds, rows, strict=True)))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The table's rows, in the order of the sweep."""
        for key, point in zip(self._keys, self._sweep.points, strict=True):
            for row in self._database.execute("SELECT * FROM rows WHERE point = ? ORDER BY seed", [key]):
                yield point.values + row[1:]


@contextmanager
def open_database(path: Path, afresh: bool, user: str) -> Iterator[sqlite3.Connection]:
    """The database at `path`, for this process alone. To start `afresh` drops its table of `rows`."""
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; END"
            )
            if afresh:
                database.execute("DROP TABLE IF EXISTS rows")
            yield database
    except sqlite3.DatabaseError as error:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise InputError(f"{path}: {f'another {user} is using it' if busy else error}") from None
