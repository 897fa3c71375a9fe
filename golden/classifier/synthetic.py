"""Small random networks, which let a core be tested without training one."""

from dataclasses import replace

import numpy as np

from aplysia.golden.classifier.trained import Trained
from aplysia.golden.lilarti import start
from aplysia.golden.lilarti.coding import GENTLE_SHIFT, MAX_FACTOR, RAMP, STEEP_SHIFT, WORDS, Coding
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.genome import Sheet
from aplysia.golden.lilarti.genome.sizing import sized_genome


def synthetic_network(seed: int, width: int) -> Trained:
    """An untrained net. Its inputs are pixels if `width` is above 1, and otherwise the columns of a table.

    With an even seed it has two questions, and the last output of the second stands for no class.
    """
    rng = np.random.default_rng(seed)
    coding = _pixels(width * int(rng.integers(3, 9)), rng) if width > 1 else _table(4, rng)
    classes = [3] if seed % 2 else [2, 4]
    outputs = [3] if seed % 2 else [2, 5]
    net = start.grow(sized_genome((coding.sensors, 1), outputs, int(rng.integers(3, 7))), seed)
    return Trained(
        net=replace(net, coded=True),
        coding=coding,
        classes=[[str(number) for number in range(count)] for count in classes],
        attempts=1 if seed % 2 else 3,
        criterion=Criterion.WINDOW if seed % 4 else Criterion.RECOGNIZE,
    )


def _pixels(inputs: int, rng: np.random.Generator) -> Coding:
    shape = int(rng.integers(40)), 0, int(rng.integers(100, 400)), STEEP_SHIFT, Sheet.limit // 2, 0
    ramps = np.array([(number, number, *shape) for number in range(inputs)], RAMP)
    return Coding(8, np.ones(inputs), np.zeros(inputs), ramps)


def _table(inputs: int, rng: np.random.Generator) -> Coding:
    """The first input has one ramp, and the others several. Two reach across the whole range of a word."""
    each = np.append(1, rng.integers(2, 7, inputs - 1))
    ramps = np.zeros(count := int(each.sum()), RAMP)
    ramps["input"], ramps["sensor"] = np.repeat(np.arange(inputs), each), rng.permutation(count)
    ramps["origin"], ramps["falling"] = rng.integers(-3000, 3000, count), rng.integers(2, size=count)
    ramps["shift"] = rng.choice([STEEP_SHIFT, GENTLE_SHIFT], count)
    ramps["factor"] = np.where(ramps["shift"] == STEEP_SHIFT, 500, MAX_FACTOR) * rng.uniform(0.1, 1, count)
    ramps["top"] = rng.integers(100, Sheet.limit, count, endpoint=True)
    ramps["less"] = rng.integers(2, size=count) * (np.diff(ramps["input"], prepend=-1) == 0)
    for row, falling in (0, 0), (-1, 1):
        ramps[["origin", "falling", "factor", "shift"]][row] = WORDS[16][falling], falling, 900, GENTLE_SHIFT
    return Coding(16, np.ones(inputs), np.zeros(inputs), ramps)
