"""The Temperon: lock-step, the model, the command line, and the hardware's cycles."""

import collections
import contextlib
import functools
import statistics
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.designs.temperon import TemperonDesign
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.bus import Bus, reads
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import Register
from aplysia.golden.temperon.state import Record, State, random_weights
from aplysia.lab.bench import Figure, side_by_side, time_command, timed
from aplysia.lab.bench._lockstep import processor_figures
from aplysia.lab.temperon.temperon import Temperon
from aplysia.sim.lockstep import lock_step

NEEDS = ["verilator"]
_SEEDS = range(101, 111)
_MODEL_TARGETS = {16: 500, 256: 30}
_LONG_RUNS = {16: 20_000_000, 256: 1_000_000}


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group."""
    small = TemperonParams(cells=16, lanes=16)
    workload = functools.partial(_recorded_run, small, 5_000 if quick else 100_000)
    yield from processor_figures("", "Temperon, 16 cells", TemperonDesign(small), workload, quick)
    for cells in _MODEL_TARGETS:
        yield from _model_figures(cells, quick)
    yield _overhead(TemperonParams(cells=16 if quick else 256), 100 if quick else 1000)


def numpy_step(
    weights: NDArray[np.float64],
    outputs: NDArray[np.bool_],
    senses: NDArray[np.bool_],
    levels: NDArray[np.float64],
    stimulated: NDArray[np.float64],
    step: int,
) -> NDArray[np.bool_]:
    """The baseline: a step as one would write it in NumPy, in floating point and without the world."""
    active = np.flatnonzero(np.concatenate([outputs, senses]))
    sums = weights[active].sum(axis=0)
    levels[active] = levels[active] * np.exp(-0.1 * (step - stimulated[active])) + 0.1
    stimulated[active] = step
    for source in np.flatnonzero(levels >= 0.5):
        levels[source] = 0.1
        row = weights[source]
        weights[source] = np.clip(row + np.where((row >= 0) == outputs, 0.1, -0.1), -3, 3)
        if source < len(outputs):
            weights[source, source] = 0
    fired: NDArray[np.bool_] = (sums > 0) & ~outputs
    return fired


def _model_figures(cells: int, quick: bool) -> Iterator[Figure]:
    """Rates over several seeds, since the work in a step depends on how lively the network is."""
    seeds, long_run = _SEEDS[: 1 if quick else None], _LONG_RUNS[cells] // (100 if quick else 1)
    rates = [
        side_by_side(
            3,
            functools.partial(_model_rate, cells, seed, long_run // 20),
            functools.partial(_numpy_rate, cells, seed),
        )
        for seed in seeds
    ]
    model, baseline = map(statistics.harmonic_mean, zip(*rates, strict=True))
    target, name = _MODEL_TARGETS[cells], f"Temperon, {cells} cells"
    yield Figure(
        f"model_steps_per_second_{cells}", model, f"{name}: steps a second in the model, with the world"
    )
    yield Figure(
        f"numpy_steps_per_second_{cells}", baseline, f"{name}: steps a second in plain NumPy, without it"
    )
    yield Figure(f"model_speedup_{cells}", model / baseline, f"{name}: the model over NumPy", at_least=target)

    words = ("turtle", "--engine", "golden", "--cells", cells, "--steps", long_run, "--seed")
    runs = [time_command(*words, seed) for seed in seeds[:3]]
    recorded = statistics.harmonic_mean([long_run / run.figures["seconds"] for run in runs])
    same_seeds = statistics.harmonic_mean([rate for _, rate in rates[:3]])
    yield Figure(
        f"recorded_steps_per_second_{cells}", recorded, f"{name}: steps a second recorded by `aplysia turtle`"
    )
    yield Figure(
        f"recorded_speedup_{cells}", recorded / same_seeds, f"{name}: that over NumPy", at_least=target / 2
    )
    memory = max(run.megabytes for run in runs)
    yield Figure(
        f"recorded_megabytes_{cells}", memory, f"{name}: peak MB over {long_run:,} steps", at_most=500
    )


def _model_rate(cells: int, seed: int, steps: int) -> float:
    network = Temperon(cells=cells, seed=seed)
    return steps / timed(lambda: collections.deque(network.blocks(steps), maxlen=0))


def _numpy_rate(cells: int, seed: int, steps: int = 2000) -> float:
    network = Temperon(cells=cells, seed=seed)
    weights = network.weights.T.copy()
    senses = network.run(steps).senses.astype(np.bool_)
    levels, stimulated = np.full(len(weights), 0.1), np.zeros(len(weights))

    def run() -> None:
        outputs = np.zeros(cells, np.bool_)
        for step, sensed in enumerate(senses, 1):
            outputs = numpy_step(weights, outputs, sensed, levels, stimulated, step)

    return steps / timed(run)


def _recorded_run(params: TemperonParams, steps: int, bus: Bus) -> Record:
    driver, record = TemperonDriver(params, bus), Record.empty(params, steps)
    driver.load(State.start(random_weights(params, _SEEDS[0])))
    driver.run(record, replay=False)
    return record


def _overhead(params: TemperonParams, steps: int) -> Figure:
    """The cycles that the RTL counts for a recorded run, less its active sources."""
    bus = lock_step("verilator", TemperonDesign(params))
    with contextlib.closing(bus):
        record = _recorded_run(params, steps, bus)
        (cycles,) = bus.transact(reads(Register.CYCLES))
    active = int(record.outputs[:-1].sum() + record.senses.sum())
    about = f"Temperon, {params.cells} cells and lanes: cycles a step beyond its active sources"
    return Figure("step_overhead_cycles", (int(cycles) - active) / steps, about, at_most=12)
