"""A testbench for each of the Temperon's components.

Each is a `NAME_rig()` and a `NAME_trace(random)`: inputs for every cycle, with the outputs that the model's
rules and the component's stated timing call for. `sim.checker.bench.Bench` plays one against the other.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from aplysia.golden.host import Trace


def trace_of(cycles: Sequence[Mapping[str, Any]]) -> Trace:
    """A trace from the signals of each cycle."""
    return {name: np.array([cycle[name] for cycle in cycles], np.int64) for name in cycles[0]}
