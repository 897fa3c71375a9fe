"""No bit set, every bit set, and every density between, over three rounds."""

from typing import Any

import numpy as np
from amaranth import Mux

from aplysia.golden.host import Trace
from aplysia.golden.temperon.timing import SCAN_LATENCY
from aplysia.hdl.temperon.scanner import Scanner
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of

_SOURCES, _ROUNDS = 48, 3


def rig() -> Rig:
    part = Scanner(sources=_SOURCES, rounds=_ROUNDS)
    probes = {"valid": part.valid, "end": part.end, "source": Mux(part.valid, part.source, 0)}
    probes["last_round"] = part.last_round & (part.valid | part.end)
    return Rig(part, {"start": part.start, "active": part.active}, probes)


def trace(random: np.random.Generator) -> Trace:
    cycles: list[dict[str, Any]] = []

    def cycle(**signals: int) -> None:
        noise = random.integers(1 << _SOURCES)
        cycles.append(
            {"start": 0, "active": noise, "valid": 0, "end": 0, "source": 0, "last_round": 0} | signals
        )

    for density in (0, 1, 0.02, 0.05, 0.1, 0.3, 0.6, 0.9) * 2:
        sources = np.flatnonzero(random.random(_SOURCES) < density).tolist()
        cycle(start=1, active=sum(1 << source for source in sources))
        for _ in range(SCAN_LATENCY - 1):
            cycle()
        for rounds_left in reversed(range(_ROUNDS)):
            for source in sources:
                cycle(valid=1, source=source, last_round=not rounds_left)
            cycle(end=1, last_round=not rounds_left)
    return trace_of(cycles)
