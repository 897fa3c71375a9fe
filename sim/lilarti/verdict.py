"""Sheets full of ties, in I0 and in output, against the two criteria put in other words."""

from collections import defaultdict

import numpy as np

from aplysia.golden.host import Trace
from aplysia.hdl.lilarti.verdict import Verdict
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import expected, gated_rig, later

_SETTLING = 4


def rig() -> Rig:
    part = Verdict()
    names = ("judges", "begins", "ends", "i0", "output", "misses", "clear")
    return gated_rig(
        part, {name: getattr(part, name) for name in names}, {"missed": part.missed, "wrong": part.wrong}
    )


def trace(random: np.random.Generator) -> Trace:
    rows: list[dict[str, int]] = []
    for _ in range(300):
        missed = wrong = False
        for size in random.integers(1, 5, random.integers(1, 3)):
            i0, output = (
                random.choice([-32768, -1, 0, 1, 1, 32767], size),
                random.choice([0, 1, 1022, 1023], size),
            )
            misses, wanted = random.random(size) < 0.15, i0.argmax()
            missed |= misses.any()
            wrong |= i0[wanted] > 0 and output[wanted] <= np.delete(output, wanted).max(initial=0)
            for n in range(size):
                heard = {"i0": i0[n], "output": output[n], "misses": misses[n]}
                rows.append({"judges": 1, "begins": n == 0, "ends": n == size - 1, **heard})
                rows += [{"begins": 1, "ends": 1, "i0": 32767, "output": 1023, "misses": 1}] * (
                    random.random() < 0.2
                )
        rows += [{}] * _SETTLING + [{"clear": 1, "missed": missed, "wrong": wrong}]
    cycles: Trace = defaultdict(lambda: np.zeros(len(rows), np.int64))
    for cycle, row in enumerate(rows):
        for name, value in row.items():
            cycles[name][cycle] = value
    cycles |= {name: later(cycles[name], 3) for name in ("output", "misses")}
    return {
        **cycles,
        **expected("missed", cycles["missed"], cycles["clear"]),
        **expected("wrong", cycles["wrong"], cycles["clear"]),
    }
