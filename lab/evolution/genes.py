"""Genes, which are numbers from 0 to 1 for a genome's fields, and the genome that they stand for.

Each hidden sheet has a row of genes, and the last row is for the outputs. Any genes give a genome that
`aplysia train` takes, so mutation and crossover need no repairs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.genome import FULL_CATALYST, Bundle, Genome, Layout, Link, Sheet, Sigmoid
from aplysia.golden.lilarti.genome.sizing import BIAS, HELD

GENES = (
    *("present", "stacked", "size", "aspect"),
    *("whole", "reach_rows", "reach_columns", "offset_rows", "offset_columns", "fan_in", "fan_out"),
    *("weight", "learns", "bias", "saturation", "window", "rate", "cost"),
)
SHAPE = 3, len(GENES)
MUTATIONS, STEP = 4, 0.2
"""The genes that change in a child, on average, and the standard deviation of a change."""


def child(mother: Reals, father: Reals, rng: np.random.Generator) -> Reals:
    """Each sheet comes whole from one parent, since its fields suit one another. Then some genes mutate."""
    genes = np.where(rng.random((len(mother), 1)) < 0.5, mother, father)
    genes += rng.normal(0, STEP, SHAPE) * (rng.random(SHAPE) < MUTATIONS / genes.size)
    return np.asarray(genes.clip(0, 1))


@dataclass(frozen=True)
class Body:
    """What the data decides: the shape of the sensors, each question's classes, and the most neurons."""

    sensors: tuple[int, int]
    classes: Sequence[int]
    widest: int

    def genome(self, genes: Reals, scale: float = 1) -> Genome:
        """Its hidden sheets have this `scale` of the neurons that their genes ask for."""
        *hidden, last = (dict(zip(GENES, row, strict=True)) for row in genes.tolist())
        retina = Sheet(name="input", at=(1, 1), shape=self.sensors)
        sheets, links = [retina, Sheet(name=BIAS, at=(1, 2), shape=(1, 1))], []
        feeds: list[tuple[Sheet, float]] = []
        for number, gene in enumerate(hidden, 1):
            if number == 1 or gene["present"] > 0.6:
                source = feeds.pop()[0] if feeds and gene["stacked"] > 0.5 else retina
                sheets.append(sheet := _hidden(number, source, gene, scale * self.widest))
                links += _into_hidden(source, sheet, gene)
                feeds.append((sheet, gene["fan_out"]))
        if last["present"] > 0.8:
            feeds.append((retina, last["fan_out"]))
        sigmoid = _sigmoid(last, (0.2, HELD), (0.07, 0.3))
        largest = _between(0.2, 1, last["weight"])
        learning = _learning(last, 0.01, 0.1) | {"max_excitation": largest, "max_inhibition": largest}
        start = Bundle(weight=min(round(0.3 * last["bias"] * sigmoid.saturation / HELD / largest, 4), 1))
        for number, size in enumerate(self.classes, 1):
            keys, output = f"keyboard {number}", f"output {number}"
            sheets += [
                Sheet(name=keys, at=(1, 2 + number), shape=(size, 1)),
                Sheet(name=output, at=(4, number), shape=(size, 1), sigmoid=sigmoid),
            ]
            for source, share in feeds:
                bundle = _thinned(Bundle(weight=0), source, share, 0.3)
                links.append(Link(source=source.name, target=output, bundles=[bundle], **learning))
            links += [
                Link(source=BIAS, target=output, bundles=[start], **learning),
                Link(source=keys, target=output, bundles=[Bundle(reach=(0, 0), terminal="i0", weight=1)]),
            ]
        return Genome(sheets=sheets, links=links)


def _hidden(number: int, source: Sheet, gene: dict[str, float], widest: float) -> Sheet:
    size = max(widest * gene["size"] ** 2, 1)
    aspect = source.shape[0] / source.shape[1] * _between(0.5, 2, gene["aspect"])
    rows = max(round(min(math.sqrt(size * aspect), size)), 1)
    shape, sigmoid = (rows, round(size / rows)), _sigmoid(gene, (0.07, 0.5), (0.003, 0.02))
    return Sheet(name=f"hidden {number}", at=(1 + number, 1), shape=shape, sigmoid=sigmoid)


def _into_hidden(source: Sheet, target: Sheet, gene: dict[str, float]) -> list[Link]:
    """A sheet that learns starts about weights of 0. A fixed one pools: it adds up its whole region."""
    assert target.sigmoid
    bundle, saturation, (rows, columns) = Bundle(weight=0), target.sigmoid.saturation, source.shape
    if gene["whole"] < 0.75:
        reach = _reach(rows, gene["reach_rows"]), _reach(columns, gene["reach_columns"])
        offset = _offset(reach[0], gene["offset_rows"]), _offset(reach[1], gene["offset_columns"])
        bundle = replace(bundle, reach=reach, offset=offset, inset=True)
    if gene["learns"] < 0.25:
        weight = _between(2, 40, gene["weight"]) * saturation / _sources(bundle, source)
        pool = replace(bundle, weight=min(round(weight, 4), 1), catalyst=0)
        return [Link(source=source.name, target=target.name, bundles=[pool])]
    start = Bundle(weight=round(0.6 * gene["bias"] * saturation / HELD, 4))
    return [
        Link(source=name, target=target.name, bundles=[its], **_learning(gene, 0.06, 0.5))
        for name, its in ((source.name, _thinned(bundle, source, gene["fan_in"], 0.15)), (BIAS, start))
    ]


def _sources(bundle: Bundle, source: Sheet) -> int:
    return Layout.of(bundle, source, source).most // source.size


def _reach(side: int, gene: float) -> int:
    return min(round(gene * (side // 2 + 0.99) + 0.25), side // 2)


def _offset(reach: int, gene: float) -> int:
    """Mostly none, and never so far that a region leaves its source."""
    return int((2 * gene - 1) ** 5 * (reach + 0.99))


def _thinned(bundle: Bundle, source: Sheet, gene: float, least: float) -> Bundle:
    """The upper half of the gene takes every source, and the lower half draws a share, down to `least`."""
    sources = _sources(bundle, source)
    fan_in = math.ceil(sources * _between(least, 1, min(2 * gene, 1)))
    return replace(bundle, fan_in=fan_in) if fan_in < sources - 1 else bundle


def _sigmoid(gene: dict[str, float], saturation: tuple[float, float], window: tuple[float, float]) -> Sigmoid:
    return Sigmoid(
        onset=0,
        saturation=_between(*saturation, gene["saturation"]),
        window=_between(*window, gene["window"]),
    )


def _learning(gene: dict[str, float], slowest: float, fastest: float) -> dict[str, Any]:
    cost = min(2 ** round(11 + 4 * gene["cost"]), FULL_CATALYST)
    return {
        "rate": _between(slowest, fastest, gene["rate"]),
        "excitation_cost": cost,
        "inhibition_cost": cost,
    }


def _between(low: float, high: float, gene: float) -> float:
    """On a logarithmic scale, and to the two figures that a person would write."""
    return float(f"{low * (high / low) ** gene:.2g}")
