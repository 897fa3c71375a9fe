"""The model for streams: one compiled call takes a row from the data's own units to an answer or a pass."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.jit import bound, inline, jit
from aplysia.golden.lilarti.coding import Coding, Reals, code, nearest_word
from aplysia.golden.lilarti.fast import PassModel, State, learn, present
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.net import Ints, Net

COLUMN = np.dtype([(name, np.float64) for name in ("step", "offset", "variance", "count", "amounts")])
"""An input's format, which can follow the mean and variance of its values.

The `step` is infinite until they vary. `amounts` is 0 while every value has been 1, as a flag's is.
"""
STEPS = 1024
"""The steps in one standard deviation of such an input."""
HORIZON = 8192
"""The mean and variance cover about this many of the latest rows."""
WILDEST, SETTLED = 10, 32
"""A value counts as no more standard deviations from the mean than the first, after that many rows."""
_LARGEST = 1e150


@inline
def _value(column: Any, given: float) -> float:
    """A flag that is missing is 0, and any other value is taken for the mean."""
    if abs(given) <= _LARGEST:
        return given
    return float(column["offset"]) if column["amounts"] or not column["count"] else 0.0


@inline
def _observe(column: Any, given: float) -> None:
    if abs(given) <= _LARGEST or (column["count"] and not column["amounts"]):
        way = _value(column, given) - column["offset"]
        if column["count"] > SETTLED and column["variance"]:
            way = min(max(way, -WILDEST * STEPS * column["step"]), WILDEST * STEPS * column["step"])
        column["amounts"] = column["amounts"] or abs(given - 1) > 0
        column["count"] += 1
        share = 1 / min(column["count"], HORIZON)
        column["offset"] += share * way
        column["variance"] = (1 - share) * (column["variance"] + share * way * way)
        deviation = math.sqrt(column["variance"])
        column["step"] = deviation / STEPS if deviation > 1e-12 * abs(column["offset"]) else math.inf


@inline
def _words(columns: NDArray[Any], values: Reals, span: tuple[int, int], follow: bool, words: Ints) -> None:
    for place in range(len(columns)):
        column = columns[place]
        words[place] = nearest_word(_value(column, values[place]), column["step"], column["offset"], *span)
        if follow:
            _observe(column, values[place])


@jit
def words_of(columns: NDArray[Any], values: Reals, span: tuple[int, int], follow: bool, words: Ints) -> None:
    """Set each row's words, within `span`. With `follow`, the format then takes that row into account."""
    for row in range(len(values)):
        _words(columns, values[row], span, follow, words[row])


@jit
def _meet(
    net: State,
    ports: tuple[NDArray[Any], NDArray[Any], Ints, NDArray[np.int16], Ints, Ints],
    settings: tuple[tuple[int, int], bool, int, bool],
    answer: bool,
    values: Reals,
    labels: Ints,
    outputs: Ints,
    passes: Ints,
) -> None:
    (columns, ramps, words, example, keys, watched), (span, follow, attempts, recognize) = ports, settings
    for row in range(len(values)):
        label = labels[row]
        _words(columns, values[row], span, follow and label >= 0, words)
        code(ramps, words, example)
        if answer or label < 0:
            present(net, example)
            for place in range(len(watched)):
                outputs[row, place] = net.output[watched[place]]
        if label >= 0:
            example[keys[label, 0]] = keys[label, 1]
            passes[row] = learn(net, present(net, example), attempts, recognize)
            example[keys[label, 0]] = 0


class OnlineModel(PassModel):
    """A net with one output sheet, and all that lies between it and the data.

    `coding` and `columns` turn values into the columns `inputs` of the example `rest`. A label presses the
    column in its row of `keys`, to the output there. With `follow`, `columns` follows the rows learned.
    """

    def __init__(
        self,
        net: Net,
        coding: Coding,
        columns: NDArray[Any],
        follow: bool,
        inputs: Ints,
        rest: Ints,
        keys: Ints,
    ) -> None:
        self.load(net)
        self.columns = columns
        ramps, words = coding.ramps.copy(), np.zeros(coding.inputs, np.int16)
        ramps["sensor"] = inputs[ramps["sensor"]]
        self._ports = columns, ramps, words, rest.astype(np.int16), keys.copy(), net.neurons(Role.OUTPUT)
        self._format = (coding.lowest, coding.highest), follow

    def task(
        self, values: Reals, labels: Ints, answer: bool, attempts: int = 1, recognize: bool = False
    ) -> tuple[Callable[[], None], Ints, Ints]:
        """A call that meets each row in turn, and the arrays in which it leaves the outputs and the passes.

        It answers a row whose label is below 0. Any other it learns, and may `answer` first. It is quick to
        repeat with new numbers in `values` and `labels`, which must be float64 and int64 arrays in C order.
        """
        outputs, passes = (
            np.zeros((len(values), len(self._outputs)), np.int16),
            np.zeros(len(values), np.int64),
        )
        settings = *self._format, attempts, recognize
        return (
            bound(_meet, self.state, self._ports, settings, answer, values, labels, outputs, passes),
            outputs,
            passes,
        )
