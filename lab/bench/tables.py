"""LILARTI beside scikit-learn's MLP and random forest, all with their defaults, on a folder of tables."""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from aplysia.lab.bench import Figure, tables_in
from aplysia.lab.lilarti.datasets import Data, load_data

NEEDS = ["sklearn"]
LARGE = 10_000
"""A table of more rows than this is split once, and any other three times."""


def measure(quick: bool, folder: Path | None) -> Iterator[Figure]:
    """Test accuracy on a quarter of each table. Without a folder, the tables are two of scikit-learn's."""
    from sklearn import datasets

    if folder:
        tables = {path.stem: load_data(path) for path in tables_in(folder)}
    else:
        names = "breast_cancer", "digits"
        tables = {name: Data.of(*getattr(datasets, f"load_{name}")(return_X_y=True)) for name in names}
    _race(Data.of(np.arange(400)[:, None], np.arange(400) // 200), 0)  # so that no compiling is timed
    results = []
    for name, data in tables.items():
        seeds = range(1 if quick or len(data) > LARGE else 3)
        results.append(np.mean([_race(data, seed) for seed in seeds], axis=0))
        yield from _figures(name, name, results[-1].tolist(), lead=-0.025, most_time=None)
    yield from _figures("tables_mean", "Mean", np.mean(results, axis=0).tolist(), lead=0.015, most_time=0.5)


def _figures(
    key: str, name: str, results: list[list[float]], lead: float, most_time: float | None
) -> Iterator[Figure]:
    (ours, our_time), (mlp, mlp_time), (forest, _) = results
    yield Figure(f"{key}_test_accuracy", ours, f"{name}: test accuracy", at_least=round(mlp + lead, 4))
    yield Figure(f"{key}_default_mlp_accuracy", mlp, f"{name}: that of the MLP")
    yield Figure(f"{key}_forest_accuracy", forest, f"{name}: that of the forest")
    about = f"{name}: our time to fit over the MLP's"
    yield Figure(f"{key}_time_ratio", our_time / mlp_time, about, at_most=most_time)


def _race(data: Data, seed: int) -> list[tuple[float, float]]:
    """Each learner's test accuracy, and its processor seconds to fit."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.model_selection import train_test_split
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from threadpoolctl import threadpool_limits

    from aplysia.lab.lilarti.classifier import LilartiClassifier

    labels = data.known_labels[:, 0]
    strata = labels if np.bincount(labels).min() > 1 else None
    rows, unseen, taught, truth = train_test_split(data.values, labels, stratify=strata, random_state=seed)
    mlp, results = make_pipeline(StandardScaler(), MLPClassifier(random_state=seed)), []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for learner in LilartiClassifier(random_state=seed), mlp, RandomForestClassifier(random_state=seed):
            started = time.process_time()
            learner.fit(rows, taught)
            seconds = time.process_time() - started
            results.append((learner.score(unseen, truth), seconds))
    return results
