"""A testbench for each of the dither processor's components, under the component's name.

Each module has `rig()`, and `trace(random)`: inputs for every cycle, with the outputs that the model and
the component's stated timing call for. `sim.checker.bench.Bench` plays one against the other.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from amaranth import Elaboratable, Mux, Signal, Value
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.host import Trace
from aplysia.sim.checker.rig import Rig

Numbers = NDArray[np.int64]


def gated_rig(part: Elaboratable, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Rig:
    """A rig that shows each output only in the cycles for which `expected` says that it counts."""
    gates = {name: Signal(name=f"{name}_counts") for name in outputs}
    probes = {name: Mux(gates[name], Value.cast(port), 0) for name, port in outputs.items()}
    return Rig(part, {**inputs, **{gate.name: gate for gate in gates.values()}}, probes)


def expected(name: str, values: ArrayLike, counts: ArrayLike) -> Trace:
    """An output of a `gated_rig`, and the cycles in which it counts."""
    values, counts = np.broadcast_arrays(values, np.not_equal(counts, 0))
    return {name: values * counts, f"{name}_counts": counts}


def later(values: ArrayLike, cycles: int) -> Numbers:
    """A signal some cycles later, or earlier if that is negative, with zeros at the end that it leaves."""
    signal = np.asarray(values, np.int64)
    return np.pad(signal, abs(cycles))[abs(cycles) - cycles :][: len(signal)]


def corners(random: np.random.Generator, low: int, high: int, count: int) -> Numbers:
    """Numbers of every size from `low` to `high`, a third of them at or next to the ends or 0."""
    spread = random.integers(low, high + 1, count) >> random.choice([0, 0, 0, 2, 5, 9], count)
    special = random.choice([low, low + 1, -1, 0, 1, high - 1, high], count)
    return np.where(random.random(count) < 1 / 3, special, spread).clip(low, high)
