"""Weights, gains, rates and catalysts from their extremes inwards, against the rule's own functions."""

import numpy as np

from aplysia.golden.host import Trace
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti import rule
from aplysia.hdl.lilarti.alter import Alter
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti import corners, expected, gated_rig, later

_COUNT = 3000


def rig() -> Rig:
    part = Alter()
    inputs = {name: getattr(part, name) for name in ("gain", "altering", "lowest", "highest")}
    inputs |= {"old": part.connection.weight, "catalyst": part.connection.catalyst}
    inputs |= {f"{name}_{sign}": getattr(part, name)[sign] for name in ("drives", "wears") for sign in (0, 1)}
    outputs = {name: getattr(part, name) for name in ("weight", "trainable", "moves")}
    return gated_rig(part, inputs, outputs | {"new": part.altered.weight, "left": part.altered.catalyst})


def trace(random: np.random.Generator) -> Trace:
    lowest, highest = -corners(random, 0, 16384, _COUNT), corners(random, 0, 16384, _COUNT)
    old, catalyst = corners(random, -32768, 32767, _COUNT), corners(random, 0, 32767, _COUNT)
    gain, source = corners(random, -f.MAX_GAIN, f.MAX_GAIN, _COUNT), corners(random, 1, 1023, _COUNT)
    rates = [corners(random, 0, f.MAX_RATE, _COUNT) for _ in range(2)]
    wears = random.choice([*range(16), f.NO_WEAR], (2, _COUNT))
    altering = random.random(_COUNT) < 0.9
    rate, wear = np.where(old < 0, rates[1], rates[0]), np.where(old < 0, wears[1], wears[0])
    moves = altering & (gain != 0) & (catalyst != 0)
    moved = np.vectorize(rule.altered_weight)(old, gain, source, rate, catalyst, lowest, highest)
    new = np.where(moves, moved, old)
    left = np.where(moves, np.vectorize(rule.worn_catalyst)(catalyst, new - old, wear), catalyst)

    given = {"old": (old, 5), "catalyst": (catalyst, 5), "gain": (gain, 7), "altering": (altering, 7)}
    given |= {"lowest": (lowest, 9), "highest": (highest, 9)}
    for sign in (0, 1):
        given[f"drives_{sign}"] = source * rates[sign] >> f.DRIVE_DROP, 5
        given[f"wears_{sign}"] = wears[sign], 11
    cycles = {name: later(values, stage) for name, (values, stage) in given.items()}
    results = {"weight": (new, 10), "trainable": (catalyst != 0, 10), "moves": (moves, 13)}
    for name, (values, stage) in (results | {"new": (new, 13), "left": (left, 13)}).items():
        cycles |= expected(name, later(values, stage), later(np.ones(_COUNT), stage))
    return cycles
