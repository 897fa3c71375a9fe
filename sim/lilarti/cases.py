"""Nets and examples for comparing the hardware with the model."""

import itertools
from typing import Any

import numpy as np

from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome import FULL_CATALYST, MAX_OUTPUT, Bundle, Genome, Link, Sheet, Sigmoid
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net, Success
from aplysia.golden.lilarti.start import grow


def corners(random: np.random.Generator, low: int, high: int, count: int) -> Ints:
    """Numbers of every size from `low` to `high`, a third of them at or next to the ends or 0."""
    spread = random.integers(low, high + 1, count) >> random.choice([0, 0, 0, 2, 5, 9], count)
    special = random.choice([low, low + 1, -1, 0, 1, high - 1, high], count)
    return np.where(random.random(count) < 1 / 3, special, spread).clip(low, high)


def random_case(seed: int, *, side: int = 4, hidden: int = 3, wild: bool = False) -> tuple[Net, Ints]:
    """A net and six examples, one silent and one at full strength.

    A `wild` net has weights from one limit to the other, catalysts from fresh to worn, and may be surprised.
    """
    net, random = grow(random_genome(seed, side=side, hidden=hidden), seed), np.random.default_rng(seed)
    if wild:
        wiring, limits = net.wiring, net.links[net.wiring.link, 0]
        weight = corners(random, -16384, 16384, len(wiring)).clip(limits["lowest"], limits["highest"])
        catalyst = corners(random, 1, FULL_CATALYST, len(wiring))
        net = net.learned(weight, catalyst * (wiring.catalyst > 0), Success(seed % 700, 20_000))
    shape = 6, len(net.neurons(Role.SENSOR))
    examples = random.integers(0, MAX_OUTPUT + 1, shape) * random.integers(0, 2, shape)
    examples[0], examples[1] = 0, MAX_OUTPUT
    return net, examples


def small_case() -> tuple[Net, Ints]:
    """Two hidden sheets, one with links of its own, and tables short enough for the slowest simulator."""
    steep = Sigmoid(onset=0.1, saturation=0.6, window=0.1)
    shapes = {"eye": (3, 2), "low": (3, 1), "high": (2, 1), "out": (2, 1)}
    sheets = [
        Sheet(name=name, at=(level, 1), shape=shape, limit=100, sigmoid=steep)
        for level, (name, shape) in enumerate(shapes.items(), 1)
    ]
    links = [
        *(Link(source=a, target=b, bundles=[Bundle(weight=0.25)]) for a, b in itertools.pairwise(shapes)),
        Link(source="low", target="low", bundles=[Bundle(weight=-0.1)]),
        Link(source="key", target="out", bundles=[Bundle(reach=(0, 0), terminal="i0", weight=0.9)]),
    ]
    genome = Genome(sheets=[*sheets, Sheet(name="key", at=(1, 2), shape=(2, 1))], links=links)
    examples = np.random.default_rng(1).integers(0, 60, (3, 8))
    examples[:, 6:] = [[900, 0], [0, 900], [900, 0]]
    return Net(genome, wire(genome)), examples


def story(engine: LilartiRunner, net: Net, examples: Ints, attempts: int = 3) -> dict[str, list[Any]]:
    """All that an engine gives back when it is taught the examples under each criterion in turn."""
    order = np.arange(len(examples))
    engine.load(net)
    engine.store(examples)
    told = {criterion.name: engine.teach(order, attempts, criterion) for criterion in reversed(Criterion)}
    learned = engine.read()
    wiring, told["success"] = learned.wiring, np.array(learned.success)
    told |= {"outputs": engine.present(order), "weight": wiring.weight, "catalyst": wiring.catalyst}
    return {name: values.tolist() for name, values in told.items()}
