"""The sensors and the net for a table that comes with no genome."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.lilarti import start
from aplysia.golden.lilarti.coding import Coding, nearest_words
from aplysia.golden.lilarti.genome import WEIGHT_ONE, Genome, Sheet, Sigmoid
from aplysia.golden.lilarti.genome.sizing import BIAS, HELD, SHARP, Tuning, sized_genome
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.scaling import column_words, constant, ramps

SLOPE = 370
"""A straight sensor's output one standard deviation from the mean, in a column of average relevance."""
BUMP = 300
"""The height of a bump, in such a column of a large table."""
KNOTS = 8
"""The bumps along a column, at evenly spaced quantiles."""
FEW_VALUES = 10
"""A column with no more values than this has a bump at each."""
BUMPY_COLUMNS = 12
"""Only so many columns, the most relevant, get bumps."""
ROWS_A_BUMP = 4
"""Nor do more columns get them than leave this many rows for each."""
SPREAD = 0.38
"""The scatter of a new hidden neuron's input over the rows of a large table, in sigmoid widths."""
HANDFUL = 32
"""Fewer rows than this cannot show which of them are noise, so they are simply learned."""
WIDE = 32
"""More columns than this give each hidden neuron more weights to learn, so there are fewer neurons."""


def tuning_for(rows: int) -> Tuning:
    """Few rows are learned gently, and to a wider margin. More can bear a smaller dither."""
    if rows < HANDFUL:
        return SHARP
    size, boldness = min(max(rows, 100), 30_000) / 1000, _boldness(rows)
    return Tuning(
        hidden=Sigmoid(onset=0, saturation=0.16, window=round(0.003 * size**-0.3, 3)),
        output=Sigmoid(
            onset=0, saturation=round(0.62 * size**0.13, 2), window=round(0.08 * _plenty(rows) ** 2, 3)
        ),
        hidden_start=0.45,
        hidden_rate=round(0.12 * boldness, 3),
        hidden_cost=8192,
        output_rate=round(0.055 * boldness, 3),
        output_cost=round(2048 / boldness**3),
        output_weight=0.35,
    )


def _boldness(rows: int) -> float:
    """From 0.6 up to 1 at 3,000 rows."""
    return min(max(math.cbrt(rows / 3000), 0.6), 1)


def _plenty(rows: int) -> float:
    """From 0.6 at 300 rows up to 1 at 500."""
    return min(max(rows / 500, 0.6), 1)


def table_coding(data: Data, bumpy_columns: int = BUMPY_COLUMNS) -> Coding:
    """For each column, a straight sensor on each side of its mean, and then a row of bumps.

    The straight sensors give smooth borders. Bumps let a neuron single out one value or stretch of a column.
    Both are stronger in a column that tells more about the labels.
    """
    step, offset = column_words(data.values)
    columns = nearest_words(data.values, step, offset, 16).T.astype(np.int32, order="C")
    columns[constant(data.values)] = 0
    knots = [_knots(column) for column in columns]
    labels = np.unique(data.known_labels, axis=0, return_inverse=True)[1].ravel()
    relevance = np.array([_relevance(*pair, labels) for pair in zip(columns, knots, strict=True)])
    relevance = np.minimum(relevance / (relevance[relevance > 0].mean() if relevance.any() else 1), 4)
    bumpy = np.argsort(-relevance, kind="stable")[: min(bumpy_columns, len(data) // (ROWS_A_BUMP * KNOTS))]
    rows: list[tuple[int, int, float, int, bool]] = []
    for number, column in enumerate(columns):
        middle = round(column.mean())
        slope = SLOPE * relevance[number] ** 0.35 / (column.std() or 1)
        sides = [side for side, end in ((1, column.max()), (-1, column.min())) if end != middle]
        rows += [(number, middle, side * slope, Sheet.limit, False) for side in sides or [0]]
        if number in bumpy and len(knots[number]) > 2:
            height = round(BUMP * _boldness(len(data)) * relevance[number] ** 0.45)
            rows += [(number, *bump) for bump in _bumps(knots[number].tolist(), height)]
    source, origin, slopes, top, less = np.array(rows).T
    return Coding(16, step, offset, ramps(source, np.arange(len(rows)), origin, slopes, top, less))


def _knots(column: Ints) -> Ints:
    ordered = np.sort(column)
    values = np.unique(ordered)
    if len(values) <= FEW_VALUES:
        return values
    return np.unique(ordered[np.rint(np.linspace(0.01, 0.99, KNOTS) * (len(column) - 1)).astype(int)])


def _relevance(column: Ints, knots: Ints, labels: Ints) -> float:
    """Chi-squared between the labels and the nearest knot, less what chance gives.

    Some of chance's scatter is added back, since a column may matter only together with others.
    """
    if column.min() == column.max():
        return 0
    place, classes = np.searchsorted((knots[1:] + knots[:-1]) / 2, column), int(labels.max()) + 1
    counts = np.bincount(place * classes + labels, minlength=len(knots) * classes).reshape(-1, classes)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(column)
    chance = max((len(knots) - 1) * (classes - 1), 1)
    return max(float(np.sum((counts - expected) ** 2 / expected)) - chance, 0) + 4 * math.sqrt(2 * chance)


def _bumps(knots: list[int], height: int) -> list[tuple[int, float, int, bool]]:
    """Each peaks at its knot and ends at the next ones. The outer two stay up beyond theirs."""
    gaps = np.diff(knots).tolist()
    inner = [(knots[n + 1], -height / gap, height, n > 0) for n, gap in enumerate(gaps)]
    return [*inner, (knots[-2], height / gaps[-1], height, False)]


def hidden_for(rows: int, columns: int, classes: Sequence[int]) -> int:
    """More rows can teach more neurons. It is a multiple of 16, from 32 to 256, or 2.5 a class."""
    wanted = min(2.5 * math.sqrt(rows * min(WIDE / columns, 1)), 256)
    return max(32, 16 * round(max(wanted, 2.5 * sum(classes)) / 16))


def table_net(data: Data, coding: Coding, hidden: int | None, seed: int, genome: Genome | None = None) -> Net:
    """An untrained net for that coding. A `genome` must be the usual one, but for its constants."""
    classes = [len(names) for names in data.form.classes]
    hidden = hidden_for(len(data), coding.inputs, classes) if hidden is None else hidden
    genome = genome or sized_genome((1, coding.sensors), classes, hidden, tuning_for(len(data)))
    # Few rows never unlearn all the noise with which scattered weights start.
    spreads = SPREAD * _plenty(len(data)), 0.25 * _boldness(len(data)) ** 4
    return grow_for_table(genome, coding, coding.words(data.values[:: 1 + len(data) // 256]), seed, spreads)


def grow_for_table(
    genome: Genome, coding: Coding, typical: Ints, seed: int, spreads: tuple[float, float]
) -> Net:
    """Start each hidden neuron with a nearly flat border, at a random slant, among the `typical` words.

    The `spreads` are those of the hidden neurons' and the outputs' inputs, in sigmoid widths.
    """
    net, rng = start.grow(genome, seed, *spreads), np.random.default_rng([seed, 5])
    hidden, table = genome.sheet("hidden").size, coding.ramps[np.argsort(coding.ramps["sensor"])]
    slant = np.where(table["top"] == Sheet.limit, 1 - 2 * table["falling"], 0)
    weights = rng.integers(-1000, 1001, (coding.inputs, hidden))[table["input"]] * slant[:, None]
    weights += rng.integers(-130, 131, weights.shape)
    # These sums of whole numbers are exact, so they are the same on any machine.
    inputs: NDArray[Any] = coding.outputs(typical).astype(float) @ weights
    response = genome.response("hidden")
    scale = spreads[0] * (response.saturation - response.onset) / (inputs.std(axis=0).mean() or math.inf)
    weight = net.wiring.weight.astype(float)
    into_hidden = np.isin(net.wiring.target, genome.span("hidden"))
    bias = net.wiring.source == genome.span(BIAS).start
    weight[into_hidden & ~bias] = WEIGHT_ONE * scale * weights.T.ravel()
    usual = weight[into_hidden & bias]
    weight[into_hidden & bias] = usual - WEIGHT_ONE * scale * inputs.mean(axis=0) / (HELD * Sheet.limit)
    return start.with_weights(net, weight)
