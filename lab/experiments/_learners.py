"""What LILARTI's experiments share: a net's answers on any engine, an MLP beside it, and tables of means."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.lilarti.genome import Genome, Sheet
from aplysia.golden.lilarti.net import Ints
from aplysia.lab.engines import Engine
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS, plain
from aplysia.lab.experiments._statistics import Estimate, mean
from aplysia.lab.extras import need
from aplysia.lab.lilarti.association import Association
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.engine import running
from aplysia.lab.lilarti.network import Network
from aplysia.lab.terminal import aligned

SMALL_EPOCHS = 8

Key = tuple[Any, ...]
Scores = dict[Key, float]
Means = dict[Key, Estimate]


class Trial(NamedTuple):
    """One seed's work, with what a worker process needs of the setting."""

    seed: int
    engine: str | Engine
    small: bool

    def learn(
        self, training: Data, values: ArrayLike, genome: Genome | None = None, **options: int
    ) -> "Answers":
        """Train a new net, and ask it about `values`. The `options` are `hidden` and `epochs`."""
        network = Network.for_data(training, genome, options.get("hidden"), self.seed)
        epochs = SMALL_EPOCHS if self.small else options.get("epochs")
        with running(self.engine, network.net) as engine:
            network.train(training, engine, seed=self.seed, epochs=epochs)
            outputs = network.outputs(values, engine)
            return Answers(network.ports.answers(outputs), outputs, engine.cycles_checked)

    def associate(
        self, senses: Mapping[str, NDArray[Any]], seen: ArrayLike, epochs: int
    ) -> tuple[list[NDArray[np.float64]], int]:
        """Teach the examples `seen`. Returns what the other senses then call up in each, and the cycles."""
        net = Association({sense: values.shape[1:] for sense, values in senses.items()}, seed=self.seed)
        with running(self.engine, net.net) as engine:
            lessons = {sense: values[np.asarray(seen)] for sense, values in senses.items()}
            net.train(lessons, engine, seed=self.seed, epochs=epochs // 15 if self.small else epochs)
            cues = {sense: {other: senses[other] for other in senses if other != sense} for sense in senses}
            return [net.recall(sense, cue, engine) for sense, cue in cues.items()], engine.cycles_checked

    def mlp(self, values: ArrayLike, labels: ArrayLike, standardise: bool = True) -> Any:
        """scikit-learn's MLPClassifier, with 32 hidden neurons, fitted."""
        need("sklearn")
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from threadpoolctl import threadpool_limits

        mlp = MLPClassifier((32,), max_iter=SMALL_EPOCHS if self.small else 500, random_state=self.seed)
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return make_pipeline(StandardScaler() if standardise else None, mlp).fit(values, labels)


class Answers(NamedTuple):
    """For each example, the class of each question and every output neuron's N."""

    classes: Ints
    outputs: Ints
    cycles_checked: int


class Found(NamedTuple):
    """What one trial measured, and anything that the figure shows of it."""

    scores: Scores
    cycles_checked: int
    pictures: Any = None


def more_than(ranks: Ints, count: int) -> NDArray[np.bool_]:
    """Ranks from 0 as answers to "is it more than 0? than 1? ...", between which a net can interpolate."""
    return np.asarray(ranks.reshape(-1, 1) > np.arange(count - 1))


def beliefs(outputs: Ints) -> NDArray[np.float64]:
    """From 0 to 1 for each such question, from its neurons for no and yes. Their sum estimates the rank."""
    return np.asarray((1 + (outputs[:, 1::2] - outputs[:, ::2]) / Sheet.limit) / 2)


class Study:
    """An experiment's trials, one for each seed, and the `means` of their shares.

    The `columns` name the parts of a share's key in the table. The `pictures` are the first trial's.
    """

    def __init__(
        self, setting: Setting, trial: Callable[[Trial], Found], *columns: str, mlp: bool = True
    ) -> None:
        if mlp:
            need("sklearn")
        trials = [Trial(seed, setting.engine, setting.small) for seed in setting.seed_range(10, 2)]
        found, self._columns = setting.map(trial, trials), columns
        self.pictures, self.cycles_checked = found[0].pictures, sum(each.cycles_checked for each in found)
        self.means = {
            key: Estimate(*np.clip(mean([each.scores[key] for each in found]), 0, 1).tolist())
            for key in found[0].scores
        }

    def result(self, figure: Figure, title: str, corner: str = "", only: int | None = None) -> Result:
        """The summary has a column for the last part of each key, or of `only` those that start so."""
        figure.suptitle(title, fontsize=13)
        table = [dict(zip(self._columns, key, strict=True)) | its.cells() for key, its in self.means.items()]
        shown = {key[1:]: its for key, its in self.means.items() if key[0] == only} or self.means
        rows, columns = dict.fromkeys(key[:-1] for key in shown), dict.fromkeys(key[-1] for key in shown)
        cells = [[corner, *map(str, columns)]]
        for row in rows:
            shares = [shown.get((*row, column)) for column in columns]
            cells.append([", ".join(map(str, row)), *(f"{its.value:.1%}" if its else "" for its in shares)])
        return Result(figure, table, aligned(cells, left=1), self.cycles_checked)


def draw_bars(axes: Axes, means: Mapping[Key, Estimate], title: str = "") -> None:
    """A group of bars for the first part of each key, and a colour for the second."""
    groups, arms = (list(dict.fromkeys(part)) for part in zip(*means, strict=True))
    width = 0.8 / len(arms)
    for number, arm in enumerate(arms):
        value, low, high = np.array([means[group, arm] for group in groups]).T
        places = np.arange(len(groups)) + width * (number + 0.5) - 0.4
        axes.bar(places, value, width, yerr=(value - low, high - value), color=COLOURS[number], label=arm)
    plain(axes).set(title=title, ylim=(0, 1.02), xticks=range(len(groups)), xticklabels=groups)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False, ncols=len(arms), loc="upper center", bbox_to_anchor=(0.5, -0.12))


def draw_image(axes: Axes, image: NDArray[Any], title: str = "", label: str = "") -> None:
    axes.imshow(image, cmap="Greys", vmin=0)
    axes.set(xticks=[], yticks=[], ylabel=label)
    axes.set_title(title, fontsize=10)
