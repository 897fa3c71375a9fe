"""The Python calls whose time grows with their input: with a usual amount of it, and with ten times that."""

import functools
import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from aplysia.golden.lilarti.start import grow
from aplysia.lab.bench import Figure, needs, sizes, timed
from aplysia.lab.bench._inputs import blobs, table_file
from aplysia.lab.bench.lilarti import large_genome
from aplysia.lab.eddy.retinas import retinas
from aplysia.lab.engines import Engine
from aplysia.lab.engines.board import SIMULATED, OnBoard
from aplysia.lab.lilarti.datasets import Data, load_data
from aplysia.lab.lilarti.network import Network
from aplysia.lab.steering import Steering, to_the_dot
from aplysia.lab.temperon.plots import plot_trail
from aplysia.lab.temperon.recording import record
from aplysia.lab.temperon.temperon import Temperon
from aplysia.lab.temperon.weight_files import read_weights

NEEDS = needs("verilator", "icarus")
Call = Callable[[], object]
_BOARD = OnBoard(SIMULATED)
_STEPS: dict[str | Engine, int] = {
    "golden": 1_000_000,
    "verilator": 10_000,
    "icarus": 100,
    "amaranth": 10,
    _BOARD: 300,
}
_ROWS: dict[str | Engine, int] = {"golden": 5000, "verilator": 200, "icarus": 4, _BOARD: 20}


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group. Starting a simulator is part of each call that needs one."""
    with tempfile.TemporaryDirectory(prefix="aplysia-") as name:
        folder, bind = Path(name), functools.partial
        calls: list[tuple[str, str, int, Callable[[int], Call]]] = [
            *((f"run_{engine}", "steps", steps, bind(_run, engine)) for engine, steps in _STEPS.items()),
            ("step", "steps", 1000, _step),
            ("record_and_plot", "steps", 1_000_000, bind(_record_and_plot, folder)),
            ("save_and_load", "weights", 2**20, bind(_save_and_load, folder)),
            ("read_weights", "weights", 2**16, bind(_read_weights, folder)),
            ("cut", "weights", 2**16, _cut),
            ("steering", "steps", 10_000, _steer),
            ("load_data", "rows", 5000, lambda rows: bind(load_data, table_file(folder, rows))),
            *((f"train_{engine}", "rows", rows, bind(_train, engine)) for engine, rows in _ROWS.items()),
            ("recognize", "rows", 5000, _recognize),
            ("grow", "neurons", 5000, lambda neurons: bind(grow, large_genome(neurons // 500))),
            ("retinas", "traces", 200, _retinas),
        ]
        for key, unit, usual, prepare in calls:
            prepare(usual)()  # fills the caches
            for size, amount in sizes(usual, quick).items():
                about = f"Milliseconds for `{key}` from Python, with {amount:,} {unit}"
                yield Figure(f"call_{key}_{size}_milliseconds", 1000 * timed(prepare(amount)), about)


def _run(engine: str | Engine, steps: int) -> Call:
    def call() -> None:
        with Temperon(engine=engine) as network:
            network.run(steps)

    return call


def _step(steps: int) -> Call:
    network = Temperon()
    return lambda: [network.step() for _ in range(steps)]


def _record_and_plot(folder: Path, steps: int) -> Call:
    run = folder / "run.npz"
    return lambda: (record(Temperon(), run, steps, force=True), plot_trail(run, folder / "trail.png"))


def _save_and_load(folder: Path, weights: int) -> Call:
    network, path = Temperon(cells=math.isqrt(weights)), folder / "state.npz"

    def call() -> None:
        network.save(path, force=True)
        Temperon.load(path)

    return call


def _read_weights(folder: Path, weights: int) -> Call:
    np.savetxt(path := folder / "weights.csv", Temperon(cells=math.isqrt(weights)).weights, "%.4f", ",")
    return lambda: read_weights(path)


def _cut(weights: int) -> Call:
    return functools.partial(Temperon(cells=math.isqrt(weights), growth=True).cut, 0, 1)


def _steer(steps: int) -> Call:
    world = Steering()
    world.listen_to(to_the_dot)
    return lambda: world.run(steps)


def _train(engine: str | Engine, rows: int) -> Call:
    data = Data.of(*blobs(rows))
    return lambda: Network.for_data(data).train(data, engine, False, epochs=1, attempts=1)


def _recognize(rows: int) -> Call:
    data = Data.of(*blobs(rows))
    return functools.partial(Network.for_data(data).recognize, data.values)


def _retinas(count: int) -> Call:
    traces = np.random.default_rng(0).normal(size=(count, 2, 100, 2)).cumsum(axis=2).view(complex)[..., 0]
    return lambda: retinas(traces, np.abs(traces).max())
