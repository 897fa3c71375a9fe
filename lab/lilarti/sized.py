"""The net for images that every hidden neuron sees whole. It depends on the numbers of sensors and
classes."""

import math

import numpy as np

from aplysia.golden.lilarti import start
from aplysia.golden.lilarti.coding import Coding
from aplysia.golden.lilarti.genome import Genome, Sigmoid
from aplysia.golden.lilarti.genome.sizing import SHARP, Tuning, sized_genome
from aplysia.golden.lilarti.net import Net
from aplysia.lab.lilarti.datasets import Form

BROAD = Tuning(
    hidden=Sigmoid(onset=0, saturation=0.11, window=0.005),
    output=Sigmoid(onset=0, saturation=0.48, window=0.12),
    hidden_start=0.4,
    hidden_rate=0.08,
    output_rate=0.045,
    output_cost=32000,
    output_weight=0.37,
)
"""Slow learning, a wide margin and small output weights, so that several hidden neurons must agree."""

FEW_INPUTS = 3
"""Examples fill a space of so few inputs densely, so sharp borders pay there. With more, broad ones do."""


def genome_for(form: Form, coding: Coding, hidden: int | None) -> Genome:
    columns = form.recipe.shape[1]
    classes = [len(names) for names in form.classes]
    tuning = BROAD if _broad(coding) else SHARP
    return sized_genome((coding.sensors // columns, columns), classes, hidden, tuning)


def grow_sized(genome: Genome, form: Form, coding: Coding, seed: int) -> Net:
    """The starting weights for such a genome. The fewer the sensors, the wider they scatter."""
    if not _broad(coding):
        return start.grow(genome, seed, max(1, 4.4 / math.sqrt(coding.sensors)))
    return _mirrored(start.grow(genome, seed, max(0.55, 5.5 / math.sqrt(coding.sensors))))


def _broad(coding: Coding) -> bool:
    return coding.sensors > coding.inputs > FEW_INPUTS


def _mirrored(net: Net) -> Net:
    """Opposite weights from an input's two sensors, so that a hidden neuron starts with a flat border."""
    weight, sensors = net.wiring.weight.copy(), net.genome.span("input")
    chosen = np.flatnonzero(np.isin(net.wiring.source, sensors))
    above, below = chosen.reshape(-1, 2, len(sensors) // 2).swapaxes(0, 1)
    link = net.links[net.wiring.link[chosen[0]], 0]
    weight[below] = (-weight[above]).clip(link["lowest"], link["highest"])
    return net.learned(weight, net.wiring.catalyst)
