"""Sources that are active on every step, every second, every third, at random, and after long silences.

Some steps also set a level on or next to the edge of a mark.
"""

import bisect
from typing import Any

import numpy as np
from amaranth import Mux

from aplysia.golden.host import Trace
from aplysia.golden.temperon.formats import LEVEL_MARK, LEVEL_STEP, MAX_AGE
from aplysia.golden.temperon.likelihood import stimulate
from aplysia.golden.temperon.timing import LANE_STAGE, LEVEL_STAGE
from aplysia.hdl.temperon.likelihood import Likelihood
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of

Op: Any = Likelihood.Op
_SOURCES = 6
_SILENCE = 513
"""A stamp has 9 bits here, so one that wrapped would make this look like the very next step."""


def rig() -> Rig:
    part = Likelihood(sources=_SOURCES)
    inputs = {
        "op": part.op,
        "source": part.source,
        "new_age": part.new_entry.age,
        "new_level": part.new_entry.level,
    }
    written = Mux(part.levels.write, part.levels.write_data, 0)
    return Rig(part, inputs, {"ready": part.ready, "marked": part.marked, "written": written})


def trace(random: np.random.Generator) -> Trace:
    quiet = {
        "op": Op.IDLE.value,
        "source": 0,
        "new_age": 0,
        "new_level": 0,
        "ready": 1,
        "marked": 0,
        "written": 0,
    }
    cycles: list[dict[str, Any]] = [dict(quiet) for _ in range(30 * _SILENCE)]
    for now in range(_SOURCES):
        cycles[now]["ready"], cycles[now + 1]["written"] = 0, LEVEL_STEP
    now, levels, ages = _SOURCES + 2, [LEVEL_STEP] * _SOURCES, [1] * _SOURCES

    for step in range(_SILENCE + 8):
        if step % 4 == 0:
            ages[4] = int(random.choice([1, 2, 3, MAX_AGE]))
            edge = bisect.bisect_left(range(LEVEL_MARK), True, key=lambda level: stimulate(level, ages[4])[1])
            levels[4] = min(edge - int(random.integers(2)), LEVEL_MARK - 1)
            cycles[now] |= {"op": Op.WRITE.value, "source": 4, "new_age": ages[4], "new_level": levels[4]}
            cycles[now + 1]["written"] = levels[4]
            now += 2
        active = [
            True,
            step % 2 == 0,
            step % 3 == 0,
            random.random() < 0.6,
            True,
            not 4 < step < 4 + _SILENCE,
        ]
        for source in map(int, np.flatnonzero(active)):
            op = Op.PEEK if source == 3 and random.random() < 0.2 else Op.STIMULATE
            level, cycles[now + LANE_STAGE]["marked"] = stimulate(levels[source], ages[source])
            cycles[now] |= {"op": op.value, "source": source}
            if op is Op.STIMULATE:
                cycles[now + LEVEL_STAGE]["written"], levels[source], ages[source] = level, level, 0
            now += 1
        cycles[now]["op"], ages = Op.TICK.value, [age + 1 for age in ages]
        now += LEVEL_STAGE
    return trace_of(cycles[:now])
