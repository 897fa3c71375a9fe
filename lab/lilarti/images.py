"""The nets for images that come with no genome.

In that for large grey images on a plain background, each row of the hidden sheet sees one window of the
picture. This is the report's own local wiring. The neurons of a row all have the same sources, so a processor
with as many lanes serves a whole row with each broadcast. Any other image is seen whole by every neuron.
"""

import itertools
import math
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aplysia.golden.lilarti import start
from aplysia.golden.lilarti.coding import Coding, Reals
from aplysia.golden.lilarti.genome import Bundle, Genome, Sheet, Sigmoid, Subsheet
from aplysia.golden.lilarti.genome.sizing import SHARP, Tuning, sized_genome
from aplysia.golden.lilarti.net import Net
from aplysia.lab.data.recipe import Recipe
from aplysia.lab.lilarti.scaling import BRIGHTEST, Scaling

if TYPE_CHECKING:
    from aplysia.lab.lilarti.datasets import Data

LEAST_SIDE = 20
"""A smaller picture is seen whole by every hidden neuron."""
WATCHERS = 32
"""The hidden neurons that see each window."""
EPOCHS = 24
"""Such a net goes on gaining for this many, however large the set."""
_SAMPLE = 5000
"""The pictures from which the kind of picture and its margins are judged."""
_FAINT, _STROKES, _MARGIN = 0.15, 0.25, 0.002
"""A pixel is lit above the first share of full brightness. Pictures with less than the second share lit are
strokes. A row or a column at the edge with less than the third is margin, which no window sees."""


class Style(NamedTuple):
    """How one kind of picture is sensed and learned."""

    silent_below: float
    """The share of full brightness up to which a pixel is silent, and so takes no cycle."""
    brightest: float
    windows: int
    """How many lie along each side of the picture."""
    side: float
    """That of a window, as a share of the picture's."""
    tuning: Tuning


def _tuning(width: float, window: float, hidden_rate: float, output_rate: float, weight: float) -> Tuning:
    """Catalysts wear as fast as they can, since that is what lets a net settle on a large set."""
    return Tuning(
        hidden=Sigmoid(onset=0, saturation=width, window=0.003),
        output=Sigmoid(onset=0, saturation=0.5, window=window),
        hidden_start=0.28,
        hidden_rate=hidden_rate,
        output_rate=output_rate,
        output_cost=32000,
        output_weight=weight,
        hidden_cost=32000,
    )


STROKES = Style(_FAINT, 0.5, 3, 0.43, _tuning(0.25, 0.22, 0.235, 0.04, 0.73))
SHAPES = Style(0, 1, 5, 0.32, _tuning(0.5, 0.3, 0.39, 0.06, 0.45))
BROAD = Tuning(
    hidden=Sigmoid(onset=0, saturation=0.11, window=0.005),
    output=Sigmoid(onset=0, saturation=0.48, window=0.12),
    hidden_start=0.4,
    hidden_rate=0.08,
    output_rate=0.045,
    output_cost=32000,
    output_weight=0.37,
)
"""For two sensors a pixel: slow learning and small output weights, so that several neurons must agree."""


def image_net(data: "Data", hidden: int | None, seed: int) -> tuple[Net, Coding]:
    """An untrained net for these images, and its coding."""
    scaling, recipe = Scaling.fitted(data.values, pixels=True), data.form.recipe
    classes = [len(names) for names in data.form.classes]
    if hidden is None and suit_windows(recipe, scaling):
        genome, scaling = _windowed(data, scaling, classes)
    else:
        shape = scaling.sensors // recipe.shape[1], recipe.shape[1]
        genome = sized_genome(shape, classes, hidden, BROAD if scaling.paired else SHARP)
    coding = scaling.coding(True, Sheet.limit, data.values)
    return grow_for_images(genome, coding, seed), coding


def grow_for_images(genome: Genome, coding: Coding, seed: int) -> Net:
    """The starting weights for such a genome. The fewer the sensors, the wider they scatter."""
    if coding.sensors == coding.inputs:
        return start.grow(genome, seed, max(1, 4.4 / math.sqrt(coding.sensors)))
    # A pixel's two sensors get opposite weights, so that a hidden neuron starts with a flat border.
    net = start.grow(genome, seed, max(0.55, 5.5 / math.sqrt(coding.sensors)))
    weight, chosen = (
        net.wiring.weight.copy(),
        np.flatnonzero(np.isin(net.wiring.source, genome.span("input"))),
    )
    above, below = chosen.reshape(-1, 2, coding.inputs).swapaxes(0, 1)
    weight[below] = -weight[above]
    return start.with_weights(net, weight)


def suit_windows(recipe: Recipe, scaling: Scaling) -> bool:
    """Whether images of that recipe, with that scaling fitted to them, are seen through windows."""
    return not scaling.paired and not recipe.colour and min(recipe.shape) >= LEAST_SIDE


def _windowed(data: "Data", scaling: Scaling, classes: list[int]) -> tuple[Genome, Scaling]:
    """The genome, and a scaling in the style that suits the pictures."""
    shape = data.form.recipe.shape
    lit = scaling(data.values[:: 1 + len(data) // _SAMPLE]).reshape(-1, *shape) > _FAINT * BRIGHTEST
    style = STROKES if lit.mean() < _STROKES else SHAPES
    (height, tops), (width, lefts) = (_windows(lit.mean(axes), style) for axes in ((0, 2), (0, 1)))
    bundles = [
        replace(bundle, target_part=Subsheet(shape=(1, WATCHERS), centre=(number + 1, WATCHERS // 2 + 1)))
        for number, corner in enumerate(itertools.product(tops, lefts))
        for bundle in _every_other(corner, (height, width), number % 2)
    ]
    dense = sized_genome(shape, classes, 1, style.tuning)
    genome = Genome(
        sheets=[
            replace(s, shape=(style.windows**2, WATCHERS)) if s.name == "hidden" else s for s in dense.sheets
        ],
        links=[replace(link, bundles=bundles) if link.source == "input" else link for link in dense.links],
    )

    origin, full = np.array(scaling.origin), BRIGHTEST / np.array(scaling.factor)
    factor = style.brightest / (full * (1 - style.silent_below))
    return genome, Scaling(tuple(origin + style.silent_below * full), tuple(factor), paired=False)


def least_epochs(net: Net) -> int:
    """`EPOCHS` for a net whose sensors are seen through windows, and else 0."""
    links = (link for link in net.genome.links if (link.source, link.target) == ("input", "hidden"))
    return EPOCHS * any(len(link.bundles) >= STROKES.windows**2 for link in links)


def _windows(lit: Reals, style: Style) -> tuple[int, list[int]]:
    """Along one side, the length of the windows and where each starts. Neighbours overlap by about half."""
    used = np.flatnonzero(lit >= _MARGIN * lit.max())
    first, stop = (used[0], used[-1] + 1) if 2 * np.ptp(used) >= len(lit) else (0, len(lit))
    length = round(style.side * len(lit))
    return length, np.rint(np.linspace(first, stop - length, style.windows)).astype(int).tolist()


def _every_other(corner: tuple[int, int], shape: tuple[int, int], colour: int) -> list[Bundle]:
    """One colour of a chessboard laid on the window. Neighbouring pixels say much the same."""
    bundles = []
    for down in 0, 1:
        across = (sum(corner) + down + colour) % 2
        rows, columns = shape[0] - down, shape[1] - across
        centre = corner[0] + down + 1 + rows // 2, corner[1] + across + 1 + columns // 2
        bundles.append(
            Bundle(weight=0, period=(2, 2), source_part=Subsheet(shape=(rows, columns), centre=centre))
        )
    return bundles
