"""Each command from start to exit, with warm caches: idle, with usual work, and with ten times that."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aplysia.lab.bench import Figure, needs, sizes
from aplysia.lab.bench._commands import time_command
from aplysia.lab.bench._inputs import sweep_file, table_file

NEEDS = needs("verilator", "icarus")


class _Job(NamedTuple):
    """A command with `{n}` for its amount of work, and `{table}`, `{sweep}` or `{network}` for its input."""

    key: str
    words: str
    unit: str = ""
    usual: int | None = None
    least: int | None = None
    """An amount that takes no time, so that the whole time bounds the wait before any work starts."""


_TURTLE = "turtle --no-pictures --steps {n} --engine"
_JOBS = (
    _Job("turtle_golden", f"{_TURTLE} golden", "steps", 1_000_000, 1),
    _Job("turtle_verilator", f"{_TURTLE} verilator", "steps", 12_000, 1),
    _Job("turtle_icarus", f"{_TURTLE} icarus", "steps", 200, 1),
    _Job("turtle_amaranth", f"{_TURTLE} amaranth", "steps", 20),
    _Job("turtle_board", f"{_TURTLE} board --port sim://", "steps", 500, 1),
    _Job("turtle_pictures", "turtle --engine golden --steps 2000 --cells {n}", "cells", 256),
    _Job("train_golden", "train --data {table}", "rows", 5000, 8),
    _Job("train_verilator", "train --data {table} --epochs 1 --engine verilator", "rows", 200),
    _Job("recognize_golden", "recognize {network} {table}", "rows", 5000, 1),
    _Job("recognize_verilator", "recognize {network} {table} --engine verilator", "rows", 500, 1),
    _Job("sweep", "sweep {sweep}", "seeds", 1000, 1),
    _Job("verilog", "verilog temperon --cells {n}", "cells", 16, 2),
    _Job("estimate", "estimate temperon --board ulx3s-85f --cells {n}", "cells", 25, 2),
    _Job("inspect", "inspect {network}", least=1),
    _Job("regress", "regress --list", least=1),
    _Job("reproduce", "reproduce", least=1),
)


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group."""
    rounds = 1 if quick else 3
    seconds = min(time_command("--help").seconds for _ in range(3))
    yield Figure("help_seconds", seconds, "Seconds for `aplysia --help`", at_most=0.3)
    with tempfile.TemporaryDirectory(prefix="aplysia-") as name:
        folder = Path(name)
        network = folder / "network.npz"
        time_command("train", "--data", table_file(folder, 200), "--out", folder)

        def timed(job: _Job, amount: int) -> float:
            inputs = {"table": table_file, "sweep": sweep_file}
            files = {key: make(folder, amount) for key, make in inputs.items() if f"{{{key}}}" in job.words}
            words = (word.format(n=amount, network=network, **files) for word in job.words.split())
            return time_command(*words).seconds

        for job in _JOBS:
            command = f"`{job.words.format(n='N', table='TABLE', sweep='FILE', network='NETWORK')}`"
            timed(job, job.least or job.usual or 1)  # fills the caches
            if job.least:
                seconds = min(timed(job, job.least) for _ in range(rounds))
                yield Figure(f"{job.key}_least_seconds", seconds, f"Seconds for {command}, idle", at_most=2)
            for size, amount in sizes(job.usual, quick).items() if job.usual else ():
                about = f"Seconds for {command}, with {amount:,} {job.unit}"
                yield Figure(f"{job.key}_{size}_seconds", timed(job, amount), about)
