"""OnlineLilarti beside river's learners. Each answers every row, and then learns it."""

import functools
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from aplysia.lab.bench import Figure, side_by_side, tables_in
from aplysia.lab.lilarti.datasets import Data, load_data

NEEDS = ["river", "sklearn"]
Rows = list[tuple[dict[str, float], int]]


def measure(quick: bool, folder: Path | None) -> Iterator[Figure]:
    """Each table of the folder is a stream, in the order of its rows. Without a folder, one is synthetic."""
    from river import forest, linear_model, preprocessing

    from aplysia.lab.lilarti.online import OnlineLilarti

    def linear() -> Any:
        return preprocessing.StandardScaler() | linear_model.LogisticRegression()

    streams = (
        {path.stem: load_data(path) for path in tables_in(folder)} if folder else {"synthetic": _drifting()}
    )
    for name, data in streams.items():
        features = (dict(zip(data.form.recipe.features, row, strict=True)) for row in data.values.tolist())
        rows = list(zip(features, data.known_labels[:, 0].tolist(), strict=True))[: 2000 if quick else None]
        ours, theirs = _met(OnlineLilarti(), rows)[0], _met(forest.ARFClassifier(seed=0), rows)[0]
        target = round(theirs + 0.02, 4) if folder else None
        yield Figure(f"{name}_stream_accuracy", ours, f"{name}: rows answered rightly", at_least=target)
        yield Figure(
            f"{name}_adaptive_forest_accuracy", theirs, f"{name}: the same for river's adaptive forest"
        )
        if len(data.form.classes[0]) == 2:  # all that a logistic regression takes
            fast, usual = side_by_side(
                3, *(functools.partial(_rate, new, rows) for new in (OnlineLilarti, linear))
            )
            yield Figure(f"{name}_rows_per_second", fast, f"{name}: rows a second")
            about = f"{name}: that over the rate of river's scaled logistic regression"
            yield Figure(f"{name}_stream_speedup", fast / usual, about, at_least=1)
    fast = _rate(_Estimator, [(x, y % 2) for x, y in rows])
    yield Figure("partial_fit_rows_per_second", fast, "Rows a second by `predict` and `partial_fit`")


def _drifting() -> Data:
    """Eight inputs, and a flat border that turns slowly."""
    values, angle = np.random.default_rng(0).normal(size=(20_000, 8)), np.linspace(0, np.pi, 20_000)
    return Data.of(values, values[:, 0] * np.cos(angle) + values[:, 1] * np.sin(angle) > values[:, 2])


def _met(learner: Any, rows: Rows) -> tuple[float, float]:
    """The share of right answers, and the rows to a processor second."""
    right, started = 0, time.process_time()
    for features, label in rows:
        right += learner.predict_one(features) == label
        learner.learn_one(features, label)
    return right / len(rows), len(rows) / (time.process_time() - started)


def _rate(new: Callable[[], Any], rows: Rows) -> float:
    return _met(new(), rows)[1]


class _Estimator:
    """`LilartiClassifier` with river's methods."""

    def __init__(self) -> None:
        from aplysia.lab.lilarti.classifier import LilartiClassifier

        self._classifier, self._classes = LilartiClassifier(), {"classes": [0, 1]}

    def predict_one(self, features: dict[str, float]) -> Any:
        return None if self._classes else self._classifier.predict([list(features.values())])[0]

    def learn_one(self, features: dict[str, float], label: int) -> None:
        self._classifier.partial_fit([list(features.values())], [label], self._classes.pop("classes", None))
