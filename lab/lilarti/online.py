"""LILARTI as a classifier for river, the library for learning from streams."""

import copy
import math
import operator
import struct
from collections.abc import Hashable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.lab.data.arrays import class_names
from aplysia.lab.data.recipe import Encoding, Recipe, natural_order
from aplysia.lab.data.table.cells import NO_WORD
from aplysia.lab.lilarti.datasets import UNKNOWN, Form
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import save_network
from aplysia.lab.lilarti.stream import HIDDEN, Stream, enlarged, stream_network

try:
    from river.base import Classifier
except ModuleNotFoundError:
    raise ImportError("OnlineLilarti needs river: pip install 'aplysia[river]'") from None

MAX_FEATURES = 1000
Row = Mapping[Hashable, Any]
_REAL = struct.Struct("d")


class OnlineLilarti(Classifier):
    """A classifier for river that learns one row at a time, scales its own inputs, and follows drift.

    A row is a dict of numbers. New classes and features may come at any time. A feature that is absent, None
    or NaN counts as its mean, or as 0 if it has only ever been 1. `hidden` is the number of hidden neurons,
    and `seed` draws the starting weights.
    """

    def __init__(self, hidden: int = HIDDEN, seed: int | None = 0) -> None:
        self.hidden = hidden
        self.seed = seed
        self._features: dict[Hashable, None] = {}
        self._numbers: dict[Any, int] = {}
        self._labels: list[Any] = []
        self._counts: list[int] = []
        self._seed = int(np.random.default_rng().integers(2**31)) if seed is None else seed
        self._live: _Live | None = None

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: Row, y: Any) -> None:
        """Learn that row `x` has label `y`. The weights change only if the outputs miss that label."""
        live, x = self._live, x if type(x) is dict else dict(x)
        if live is None or y not in self._numbers or x.keys() != self._features.keys():
            live = self._grown(x, y)
        number = self._numbers[y]
        live.learn(x, number)
        self._counts[number] += 1

    def predict_proba_one(self, x: Row, **_: Any) -> dict[Any, float]:
        """Return each class's share of the outputs' firing. A tie goes to the class with more rows so far."""
        if self._live is None:
            return {}
        rows = sum(self._counts) + 1
        firing = [n + count / rows for n, count in zip(self._live.outputs(x), self._counts, strict=True)]
        total = sum(firing)
        return {label: share / total for label, share in zip(self._numbers, firing, strict=True)}

    def predict_one(self, x: Row, **_: Any) -> Any:
        """Return the class whose neuron fires most, or None before the first row is learned."""
        if self._live is None:
            return None
        outputs = self._live.outputs(x)
        if outputs.count(most := max(outputs)) == 1:
            return self._labels[outputs.index(most)]
        shares = self.predict_proba_one(x)
        return max(shares, key=shares.__getitem__)

    @property
    def network(self) -> Network:
        """A copy of the net as it stands, with its inputs and classes in the order in which they came.

        Features that came in the same row are sorted by name, with 2 before 10.
        """
        if self._live is None:
            raise InputError("there is no network until a row has been learned")
        return copy.copy(self._live.network)

    def save(self, path: str | PathLike[str], force: bool = False) -> None:
        """Write the network, for `aplysia recognize` and `aplysia verilog`."""
        save_network(self.network, Path(path), force)

    def _grown(self, x: Row, y: Any) -> "_Live":
        """Make room for whatever is new in a row. Nothing changes if it is refused."""
        new = sorted(x.keys() - self._features.keys(), key=lambda name: natural_order(repr(name)))
        features = self._features | dict.fromkeys(new)
        if self._live and y in self._numbers and len(features) == len(self._features):
            return self._live
        if _is_gap(y):
            raise InputError("a row to learn needs a label")
        if not 0 < len(features) <= MAX_FEATURES:
            raise InputError(f"a stream may have from 1 to {MAX_FEATURES:,} features, not {len(features):,}")
        _checked(x, features)
        numbers = self._numbers | {y: self._numbers.get(y, len(self._numbers))}
        names, encodings = tuple(map(str, features)), (Encoding(),) * len(features)
        recipe = Recipe(kind="table", shape=(len(names), 1), named=True, inputs=names, encodings=encodings)
        form = Form(recipe, (class_names(numbers),))
        if self._live:
            network = enlarged(self.network, form, self._seed)
        else:
            network = stream_network(form, self.hidden, self._seed)
        self._features, self._numbers, self._labels = features, numbers, list(numbers)
        self._counts += [0] * (len(numbers) - len(self._counts))
        self._live = _Live(Stream(network), features)
        return self._live


class _Live:
    """A stream's compiled calls, tied to two rows: one that waits to be learned, and one to answer.

    Entering compiled code costs as much as a pass, so a row is learned by the call that answers the next.
    """

    def __init__(self, stream: Stream, features: dict[Hashable, None]) -> None:
        self._stream, self._features, self._waiting = stream, features, False
        values, labels = np.zeros((2, len(features))), np.full(2, UNKNOWN, np.int64)
        self._learn = stream.model.task(values[:1], labels[:1], answer=False)[0]
        self._meet, outputs, _ = stream.model.task(values, labels, answer=False)
        self._labels, self._outputs = labels.data, outputs[1].data
        self._pick = operator.itemgetter(*features) if len(features) > 1 else lambda x: _checked(x, features)
        self._write = partial(struct.Struct(f"{len(features)}d").pack_into, values.data.cast("B"))
        self._second = values.strides[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Live, (Stream(self.network), self._features)

    @property
    def network(self) -> Network:
        if self._waiting:
            self._learn()
        self._waiting, self._labels[0] = False, UNKNOWN
        return self._stream.network

    def learn(self, x: Row, label: int) -> None:
        if self._waiting:
            self._learn()
            self._waiting, self._labels[0] = False, UNKNOWN
        self._take(x, 0)
        self._labels[0], self._waiting, self._stream.ahead = label, True, True

    def outputs(self, x: Row) -> list[int]:
        self._take(x, self._second)
        self._meet()
        self._waiting, self._labels[0] = False, UNKNOWN
        outputs: list[int] = self._outputs.tolist()
        return outputs

    def _take(self, x: Row, place: int) -> None:
        try:
            self._write(place, *(self._pick(x) if type(x) is dict else _checked(x, self._features)))
        except (KeyError, struct.error):
            self._write(place, *_checked(x, self._features))


def _checked(x: Row, features: Mapping[Hashable, None]) -> list[float]:
    values = []
    for name in features:
        try:
            _REAL.pack(value := x.get(name, math.nan))
        except struct.error:
            if not _is_gap(value):
                raise InputError(
                    f"feature {name!r} is {value!r:.40}, not a number; river's OneHotEncoder codes words"
                ) from None
            value = math.nan
        values.append(value)
    return values


def _is_gap(value: Any) -> bool:
    """Whether it is None, NaN, or one of pandas' marks for a missing value."""
    return value is None or (not isinstance(value, str) and str(value) in NO_WORD)
