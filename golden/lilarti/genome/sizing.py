"""Genomes sized to fit a data set. They depend on its shape, and on nothing else about it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aplysia.golden.errors import whole_number
from aplysia.golden.lilarti.genome import MAX_NEURONS, Bundle, Genome, Link, Sheet, Sigmoid

BIAS = "bias"
"""The name of a sensor sheet that is always on."""
HELD = 0.5
"""The output of a bias neuron or a pressed key, as a share of its limit."""


class Tuning(NamedTuple):
    """The constants with which a sized genome learns."""

    hidden: Sigmoid
    """A small dither leaves a silent or saturated neuron nearly alone, which keeps class borders sharp."""
    output: Sigmoid
    """A pressed key asks for more than saturation, so an output can only miss on one side."""
    hidden_start: float
    """How far up its sigmoid the bias starts a hidden neuron."""
    hidden_rate: float
    output_rate: float
    output_cost: float
    output_weight: float
    """The largest weight into an output, of either sign."""
    hidden_cost: float | None = None
    """None makes it grow with the number of sensors."""


SHARP = Tuning(
    hidden=Sigmoid(onset=0, saturation=0.21, window=0.006),
    output=Sigmoid(onset=0, saturation=0.23, window=0.1),
    hidden_start=0.3,
    hidden_rate=0.2,
    output_rate=0.04,
    output_cost=16384,
    output_weight=1,
)
"""Quick learning and narrow margins, which follow the examples closely."""


def sized_genome(
    inputs: tuple[int, int], classes: Sequence[int], hidden: int | None = None, tuning: Tuning = SHARP
) -> Genome:
    """Inputs of that shape and a bias feed one hidden sheet, which feeds an output sheet for each question.

    `classes` has the number of answers to each question. There are 32 hidden neurons, or 2.5 an answer.
    """
    shape = _squarest(max(32, 5 * sum(classes) // 2) if hidden is None else hidden)
    sheets = [
        Sheet(name="input", at=(1, 1), shape=inputs),
        Sheet(name=BIAS, at=(1, 2), shape=(1, 1)),
        Sheet(name="hidden", at=(2, 1), shape=shape, sigmoid=tuning.hidden),
    ]
    # A weight among many has less to do, so it can wear sooner, which calms it on noisy data.
    links = _into_hidden(
        ["input"], "hidden", tuning.hidden_cost or min(512 * math.prod(inputs), 8192), tuning
    )
    for number, size in enumerate(classes, 1):
        keys, output = (f"{name} {number}" if len(classes) > 1 else name for name in ("keyboard", "output"))
        sheets += [
            Sheet(name=keys, at=(1, 9 + number), shape=(size, 1)),
            Sheet(name=output, at=(3, number), shape=(size, 1), sigmoid=tuning.output),
        ]
        links += _into_output("hidden", output, keys, tuning)
    return Genome(sheets=sheets, links=links)


def mutual_genome(senses: Mapping[str, tuple[int, int]], hidden: int) -> Genome:
    """For each sense, a hidden sheet that the other senses feed, and an echo whose I0 is the sense itself."""
    whole_number("the number of senses", len(senses), 2, 32)
    sheets, links = [Sheet(name=BIAS, at=(1, 1), shape=(1, 1))], []
    for place, (sense, shape) in enumerate(senses.items(), 2):
        middle, echo = f"{sense} hidden", f"{sense} echo"
        sheets += [
            Sheet(name=sense, at=(1, place), shape=shape),
            Sheet(name=middle, at=(2, place), shape=_squarest(hidden), sigmoid=SHARP.hidden),
            Sheet(name=echo, at=(3, place), shape=shape, sigmoid=SHARP.output),
        ]
        links += _into_hidden([other for other in senses if other != sense], middle, 1024, SHARP)
        links += _into_output(middle, echo, sense, SHARP)
    return Genome(sheets=sheets, links=links)


def _squarest(hidden: int) -> tuple[int, int]:
    hidden = whole_number("hidden", hidden, 1, MAX_NEURONS)
    rows = max(side for side in range(1, math.isqrt(hidden) + 1) if hidden % side == 0)
    return rows, hidden // rows


def _into_hidden(sources: Sequence[str], target: str, cost: float, tuning: Tuning) -> list[Link]:
    weights = dict.fromkeys(sources, 0.0) | {BIAS: tuning.hidden_start * tuning.hidden.saturation / HELD}
    return _trainable(weights, target, tuning.hidden_rate, cost, largest=1)


def _into_output(hidden: str, target: str, teacher: str, tuning: Tuning) -> list[Link]:
    """The bias starts an output near its sigmoid's foot. A key has enough connections to saturate it."""
    key = Bundle(reach=(0, 0), terminal="i0", weight=1)
    weights = {hidden: 0, BIAS: 0.15 * tuning.output.saturation / HELD}
    return [
        *_trainable(weights, target, tuning.output_rate, tuning.output_cost, tuning.output_weight),
        Link(source=teacher, target=target, bundles=[key] * math.ceil(tuning.output.saturation / HELD)),
    ]


def _trainable(
    weights: Mapping[str, float], target: str, rate: float, cost: float, largest: float
) -> list[Link]:
    """A link from each source, which starts at that mean weight."""
    return [
        Link(
            source=source,
            target=target,
            bundles=[Bundle(weight=round(weight / largest, 4))],
            max_excitation=largest,
            max_inhibition=largest,
            rate=rate,
            excitation_cost=cost,
            inhibition_cost=cost,
        )
        for source, weight in weights.items()
    ]
