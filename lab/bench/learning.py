"""How well LILARTI learns with its defaults, on seeds that played no part in choosing them."""

import functools
import statistics
import time
import tracemalloc
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.lilarti.genome import Genome
from aplysia.lab.bench import Figure
from aplysia.lab.lilarti.datasets import Data, digit_data, figure_data
from aplysia.lab.lilarti.genomes import example_genome
from aplysia.lab.lilarti.network import Network

NEEDS = ["sklearn"]
SEEDS = range(1000, 1020)
_UNSEEN = 1500


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group."""
    seeds = SEEDS[: 1 if quick else None]
    yield from figure_figures(seeds)
    yield from shape_figures(seeds)
    yield from mlp_figures(seeds)
    yield from table_figures(seeds[:5])
    yield from growth_figures(2000 if quick else 5000)


def _trained(data: Data, seed: int, genome: Genome | None = None, **plan: str) -> Network:
    network = Network.for_data(data, genome, seed=seed)
    network.train(data, "golden", False, seed=seed, **plan)
    return network


def figure_figures(seeds: Sequence[int]) -> Iterator[Figure]:
    """The report's example net on its figures."""
    figures, example = figure_data(), example_genome()

    def course(genome: Genome, examples: int, **plan: str) -> tuple[float, float, float]:
        """The means of: all learned, passes a figure, and accuracy on all 81."""
        results = []
        for seed in seeds:
            network = _trained(figures.split(examples, seed)[0], seed, genome, **plan)
            assert network.record
            learned = network.record.ending == "learned"
            results.append((learned, network.record.passes_per_example, network.accuracy(figures)))
        learned_share, passes, accuracy = np.mean(results, axis=0).tolist()
        return learned_share, passes, accuracy

    for criterion in ("window", "recognize"):
        for mode, examples in ("train", 81), ("tutor", 24), ("tutor", 81):
            learned, passes, _ = course(example, examples, mode=mode, criterion=criterion)
            key, name = f"{mode}_{examples}_{criterion}", f"{mode.upper()}, {examples} figures, {criterion}"
            yield Figure(f"{key}_learned", learned, f"{name}: share of seeds that learn all", at_least=1)
            target = 10 if examples == 24 else None
            yield Figure(f"{key}_passes", passes, f"{name}: passes a figure", at_most=target)
    links = [replace(link, rate=0) if link.source == "retina" else link for link in example.links]
    learned, _, accuracy = course(replace(example, links=links), 81, criterion="recognize")
    name = "TRAIN, 81 figures, recognize, hidden weights frozen"
    yield Figure("frozen_learned", learned, f"{name}: share of seeds that learn all", at_most=0)
    yield Figure("frozen_accuracy", accuracy, f"{name}: share of figures named")


def shape_figures(seeds: Sequence[int]) -> Iterator[Figure]:
    """Classes that no straight line parts."""

    def ring(seed: int) -> float:
        points = np.random.default_rng(seed).uniform(-1, 1, (2000, 2))
        radius = np.hypot(*points.T)
        training, unseen = Data.of(points, (radius > 0.4) & (radius < 0.8)).split(1000, seed)
        return _trained(training, seed).accuracy(unseen)

    xor = Data.of([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    worst = min(_trained(xor, seed).accuracy(xor) for seed in seeds)
    yield Figure("xor_worst", worst, "XOR: accuracy of the worst seed", at_least=1)
    worst = min(map(ring, seeds))
    yield Figure("ring_worst", worst, "Ring with a hole: test accuracy of the worst seed", at_least=0.95)


def mlp_figures(seeds: Sequence[int]) -> Iterator[Figure]:
    """Beside scikit-learn's MLPClassifier, with as many hidden neurons and on the same splits."""
    digits = digit_data()  # first, since it says how to get scikit-learn

    from sklearn import datasets

    sets = {"digits": digits, "digits_as_table": Data.of(digits.values, digits.known_labels)}
    for name in ("wine", "iris", "breast_cancer"):
        sets[name] = Data.of(*getattr(datasets, f"load_{name}")(return_X_y=True))
    _trained(sets["iris"], 0)  # so that no compiling is timed
    for key, data in sets.items():
        runs = map(functools.partial(_beside_mlp, data), seeds)
        ours, theirs, our_time, their_time = map(statistics.fmean, zip(*runs, strict=True))
        name, allowed = key.replace("_", " ").capitalize(), 0 if data.form.pixels else 0.01
        yield Figure(f"{key}_accuracy", ours, f"{name}: test accuracy", at_least=theirs - allowed)
        yield Figure(f"{key}_mlp_accuracy", theirs, f"{name}: that of the MLP")
        target = 2 if "digits" in key else None
        yield Figure(
            f"{key}_speedup", their_time / our_time, f"{name}: the MLP's time to fit over ours", target
        )


def table_figures(seeds: Sequence[int]) -> Iterator[Figure]:
    """The same on synthetic tables, drawn afresh for each seed, with 1,500 further rows to test on."""
    runs = defaultdict(list)
    for seed in seeds:
        for name, (values, labels) in _synthetic_tables(seed):
            runs[name].append(_beside_mlp(Data.of(values, labels), seed, len(labels) - _UNSEEN))
    for name, found in runs.items():
        ours, theirs, our_time, their_time = np.mean(found, axis=0).tolist()
        yield Figure(f"{name}_accuracy", ours, f"Synthetic, {name}: test accuracy")
        yield Figure(f"{name}_mlp_accuracy", theirs, f"Synthetic, {name}: that of the MLP")
        yield Figure(f"{name}_speedup", their_time / our_time, f"Synthetic, {name}: the MLP's time over ours")


def _synthetic_tables(seed: int) -> Iterator[tuple[str, tuple[NDArray[Any], NDArray[Any]]]]:
    from sklearn import datasets

    def drawn(maker: str, rows: int, **options: Any) -> Any:
        return getattr(datasets, f"make_{maker}")(n_samples=rows + _UNSEEN, random_state=seed, **options)

    def clusters(rows: int, columns: int, telling: int, **options: Any) -> Any:
        return drawn("classification", rows, n_features=columns, n_informative=telling, **options)

    yield "noisy", clusters(500, 20, 5, flip_y=0.15)
    yield "wide", clusters(600, 150, 10, n_classes=3)
    yield "dense", clusters(2000, 20, 10, n_classes=4)
    yield "imbalanced", clusters(1000, 12, 6, weights=[0.9], flip_y=0.03)
    yield "many_classes", clusters(1500, 20, 12, n_classes=12, n_clusters_per_class=1)
    values, labels = clusters(800, 10, 6, n_classes=3)
    yield "heavy_tails", (np.exp(0.8 * values), labels)
    yield "overlapping", drawn("blobs", 200, n_features=6, centers=4, cluster_std=6)
    yield "shells", drawn("gaussian_quantiles", 1000, n_features=6)
    yield "moons", drawn("moons", 400, noise=0.3)


def growth_figures(rows: int) -> Iterator[Figure]:
    """`LilartiClassifier.fit` on a synthetic table of that many rows, and on ten times as many."""
    from sklearn.datasets import make_classification

    from aplysia.lab.lilarti.classifier import LilartiClassifier

    values, labels = make_classification(10 * rows, 20, n_informative=10, n_classes=4, random_state=0)

    def cost(count: int) -> tuple[float, int]:
        started = time.process_time()
        LilartiClassifier().fit(values[:count], labels[:count])
        seconds = time.process_time() - started
        tracemalloc.start()
        LilartiClassifier(epochs=1).fit(values[:count], labels[:count])
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return seconds, peak

    cost(100)  # so that no compiling is timed
    for name, small, large in zip(("time", "memory"), cost(rows), cost(10 * rows), strict=True):
        about = f"Fitting {10 * rows:,} rows: {name} over that for {rows:,}"
        yield Figure(f"ten_times_rows_{name}_ratio", large / small, about, at_most=10)


def _beside_mlp(data: Data, seed: int, examples: int | None = None) -> tuple[float, float, float, float]:
    """The two test accuracies, then the two times to fit, in processor seconds."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler
    from threadpoolctl import threadpool_limits

    training, unseen = data.split(examples, seed)
    scaler = FunctionTransformer(lambda x: x / data.form.white) if data.form.pixels else StandardScaler()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        started = time.process_time()
        network = _trained(training, seed)
        between = time.process_time()
        hidden = network.net.genome.sheet("hidden").size
        mlp = make_pipeline(scaler, MLPClassifier((hidden,), max_iter=500, random_state=seed))
        mlp.fit(training.values, training.known_labels[:, 0])
        ended = time.process_time()
    theirs = mlp.score(unseen.values, unseen.known_labels[:, 0])
    return network.accuracy(unseen), theirs, between - started, ended - between
