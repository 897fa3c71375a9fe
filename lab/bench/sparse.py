"""The sparse Temperon's model: a million cells, and Brian2 side by side.

An event is one connection of one active source in one step. Every time is the processor's, on one core.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import Failure
from aplysia.golden.sparse.state import SparseState
from aplysia.lab.bench import Figure, side_by_side, time_command
from aplysia.lab.temperon.temperon import Temperon

NEEDS = ["brian2"]
_FAN_OUT, _SEED = 100, 101
_WARM_UP, _STEPS = 30, 22
"""The liveliest sources are marked on every 22nd step, so that many steps hold their share of learning."""


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group. A quick run has a tenth of the cells in each."""
    small, middle, large = (cells // (10 if quick else 1) for cells in (10_000, 100_000, 1_000_000))
    name = f"Sparse, {large:,} cells x {_FAN_OUT}"
    run = time_command("turtle", "--cells", large, "--fan-out", _FAN_OUT, "--steps", 2 * _STEPS)
    yield Figure("sparse_megabytes", run.megabytes, f"{name}: peak MB of `aplysia turtle`", at_most=2000)

    few, many = side_by_side(5, _rate(_warm(small), 20 * _STEPS), _rate(_warm(large), _STEPS))
    yield Figure("sparse_events_per_second_small", few, f"Sparse, {small:,} cells: events a second")
    yield Figure("sparse_events_per_second_large", many, f"{name}: events a second")
    yield Figure(
        "sparse_slowdown", few / many, f"{name}: time for an event over that at {small:,}", at_most=3
    )

    network, name = _warm(middle), f"Sparse, {middle:,} cells x {_FAN_OUT}"
    start = network.state
    assert isinstance(start, SparseState)
    run_of = network.run(3 * _STEPS)
    active = np.hstack([np.vstack([start.outputs, run_of.outputs[:-1]]), run_of.senses])

    def again() -> float:
        network.state = start
        return _rate(network, len(active))()

    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
        ours, theirs = side_by_side(5, again, _brian_rate(start, active, Path(folder)))
    yield Figure("sparse_events_per_second", ours, f"{name}: events a second, with firing and learning")
    yield Figure("brian2_events_per_second", theirs, f"{name}: the same events a second in Brian2's C++")
    yield Figure("sparse_over_brian2", ours / theirs, f"{name}: the model over Brian2", at_least=3)


def _warm(cells: int) -> Temperon:
    network = Temperon(cells=cells, fan_out=_FAN_OUT, seed=_SEED)
    _rate(network, _WARM_UP)()
    return network


def _rate(network: Temperon, steps: int) -> Callable[[], float]:
    def rate() -> float:
        visits, started = np.count_nonzero(network.peek().outputs), time.process_time()
        for block in network.blocks(steps):
            visits += np.count_nonzero(block.outputs) + np.count_nonzero(block.senses)
        seconds = time.process_time() - started
        return float(visits - np.count_nonzero(block.outputs[-1])) * _FAN_OUT / seconds

    return rate


def _brian_rate(state: SparseState, active: NDArray[Any], folder: Path) -> Callable[[], float]:
    """Build a program that only delivers the spikes in `active`, steps x sources, over the state's wiring.

    It neither fires nor learns, and its synapses are in the order of their sources, with whole weights and
    no delays. That is the least work in which Brian2 can see the same events.
    """
    import brian2

    brian2.set_device("cpp_standalone", build_on_run=False)
    device, tick, (steps, sources) = brian2.get_device(), brian2.defaultclock.dt, np.nonzero(active)
    spikes = brian2.SpikeGeneratorGroup(active.shape[1], sources, steps * tick, sorted=True)
    cells = brian2.NeuronGroup(len(state.outputs), "total : integer")
    synapses = brian2.Synapses(
        spikes, cells, "w : integer (constant)", on_pre="total_post += w", delay=0 * tick
    )
    synapses.connect(i=np.repeat(np.arange(active.shape[1]), _FAN_OUT), j=state.targets.ravel())
    synapses.w = state.weights.ravel()
    device.insert_code("before_network_run", "const double started = std::clock();")
    device.insert_code(
        "after_network_run", 'std::ofstream("seconds") << (std::clock() - started) / CLOCKS_PER_SEC;'
    )
    brian2.Network(spikes, cells, synapses).run(len(active) * tick, namespace={})
    device.build(str(folder), run=False)
    delivered = active.sum(axis=0, dtype=np.int64)[:, np.newaxis] * state.weights
    totals = np.bincount(state.targets.ravel(), delivered.ravel(), len(state.outputs))

    def rate() -> float:
        device.run(with_output=False)
        if not np.array_equal(cells.total[:], totals):
            raise Failure("Brian2 did not deliver the model's events")
        return len(sources) * _FAN_OUT / float((folder / "seconds").read_text())

    return rate
