"""Sweeps against the bare model, and the model at 16,384 cells."""

import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from aplysia.golden.errors import Failure
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.state import Record
from aplysia.lab.bench import Figure, _inputs, side_by_side, time_command, timed
from aplysia.lab.sweeps.running import run_sweep
from aplysia.lab.sweeps.sweep_file import read_sweep
from aplysia.lab.sweeps.temperon import TemperonTrial
from aplysia.sim.executor import Executor

NEEDS: list[str] = []
_STEPS = TemperonTrial({}).steps


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group."""
    yield from _sweep_figures(1000 if quick else 10_000, 1 if quick else 3)
    yield from _size_figures((256, 512, 1024) if quick else (4096, 8192, 16_384))


def _sweep_figures(seeds: int, rounds: int) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder, Executor() as executor:
        file, cores = _inputs.sweep(Path(folder), seeds), executor.workers
        steps_a_core = seeds * _STEPS / cores

        def bare_rate() -> float:
            # Every core is kept busy here too, so that both rates meet the same clocks and shared caches.
            parts = [range(core, seeds, cores) for core in range(cores)]
            return seeds * _STEPS / sum(float(done.value) for _, done in executor.map(bare_seconds, parts))

        def sweep() -> None:
            if problems := run_sweep(read_sweep(file), file.parent, executor, force=True).problems:
                raise Failure(problems[0])

        # As everywhere, loading and compiling the model are no part of a rate. The last figure has them.
        list(executor.map(functools.partial(TemperonTrial({}).run, engine="golden"), [range(100)] * cores))
        bare, swept, command = side_by_side(
            rounds,
            bare_rate,
            lambda: steps_a_core / timed(sweep),
            lambda: steps_a_core / time_command("sweep", file).seconds,
        )
    name = f"A sweep of {seeds:,} seeds of {_STEPS:,} steps at 16 cells, on {cores} cores"
    yield Figure(
        "sweep_bare_steps_per_second", bare, "The bare model on a sweep's seeds: steps a second a core"
    )
    yield Figure("sweep_steps_per_second", swept, f"{name}: steps a second a core, from file to table")
    yield Figure("sweep_efficiency", swept / bare, f"{name}: that over the bare model", at_least=0.8)
    yield Figure("sweep_command_efficiency", command / bare, f"{name}: the same, with starting every process")


def bare_seconds(seeds: range) -> float:
    """The time inside the model's loop alone, with no drawing of weights and no measuring."""
    trial = TemperonTrial({"steps": _STEPS})
    model, record, seconds = Model(trial.params), Record.empty(trial.params, _STEPS), 0.0
    model.load(trial.start(0))
    model.run(record.rows(0, 0), replay=False)  # loads the compiled model
    for seed in seeds:
        model.load(trial.start(seed))
        seconds += timed(functools.partial(model.run, record, replay=False))
    return seconds


def _size_figures(sizes: tuple[int, ...]) -> Iterator[Figure]:
    name, steps = f"Temperon, {sizes[-1]:,} cells", 40
    costs = side_by_side(2, *(functools.partial(_connections_per_second, cells, steps) for cells in sizes))
    yield Figure(
        "large_connections_per_second", costs[-1], f"{name}: active connections a second in the model"
    )
    about = f"{name}: time for each active connection, over that at {sizes[-2]:,} cells"
    yield Figure("large_time_ratio", costs[-2] / costs[-1], about, at_most=1.25)
    run = time_command(
        "turtle", "--engine", "golden", "--cells", sizes[-1], "--steps", steps, "--no-pictures"
    )
    yield Figure("large_megabytes", run.megabytes, f"{name}: peak MB of `aplysia turtle`", at_most=1000)


def _connections_per_second(cells: int, steps: int) -> float:
    trial = TemperonTrial({"cells": cells})
    model, record = Model(trial.params), Record.empty(trial.params, steps)
    model.load(trial.start(0))
    model.run(record.rows(0, 0), replay=False)
    seconds = timed(functools.partial(model.run, record, replay=False))
    return int(np.count_nonzero(record.outputs[:-1]) + np.count_nonzero(record.senses)) * cells / seconds
