"""The report's eddy-current inspection, on synthetic scans: artifact, depth and distance."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from aplysia.golden.lilarti.net import Ints
from aplysia.lab.eddy.retinas import retinas
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS, plain
from aplysia.lab.experiments._learners import (
    Found,
    Means,
    Scores,
    Study,
    Trial,
    beliefs,
    draw_image,
    more_than,
)
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.figures import LIT, Images

PERCENTS = (60, 65, 70, 75, 80, 85, 90)
IMAGES, LEARNERS = ("binary", "grey"), ("LILARTI", "MLP", "nearest neighbours")
EPOCHS = {"binary": 15, "grey": 60}
COPIES, DRIFT = 8, 0.03
"""A binary pixel hides where a path lies within it, so each training scan is also shown this many times with
its gain and phase off by about this much. A grey pixel shows that itself."""
_KINDS, _DEPTHS, _DISTANCES = 3, 5, 15
_SHOWN = 36


def run(setting: Setting) -> Result:
    study = Study(setting, inspect, "percent_trained", "images", "learner", "measure")
    title = "Eddy-current inspection, on synthetic scans"
    return study.result(_draw(study.means), title, "Synthetic scans, 75% trained on", only=75)


def inspect(trial: Trial, percents: tuple[int, ...] = PERCENTS) -> Found:
    """Score each learner on each kind of image, after training on each of these percentages of the scans."""
    from sklearn.neighbors import KNeighborsRegressor

    from aplysia.lab.eddy.scans import LABELS, scans

    signals, rng = scans(trial.seed), np.random.default_rng(trial.seed)
    order, (kind, depth, distance) = rng.permutation(len(LABELS)), np.hsplit(LABELS, 3)
    more = np.hstack([more_than(depth, _DEPTHS), more_than(distance, _DISTANCES)])
    flags, labels = np.hstack([kind == np.arange(_KINDS), more]), np.hstack([kind, more])
    scores: Scores = {}
    cycles = 0
    for percent, style in itertools.product([75] if trial.small else percents, IMAGES):
        seen, unseen = np.split(order, [round(len(order) * percent / 100)])
        shown = np.tile(seen, 1 + COPIES * (style == "binary" and not trial.small))
        drift = DRIFT * rng.normal(size=(len(shown), signals.shape[1], 2)).view(complex)
        drift[: len(seen)] = 0
        training, asked = (
            _images(some, signals[seen], style) for some in (signals[shown] * (1 + drift), signals[unseen])
        )
        ours = trial.learn(Data.of(training, labels[shown]), asked, hidden=32, epochs=EPOCHS[style])
        known, unknown = (images.reshape(len(images), -1) / LIT for images in (training, asked))
        neighbours = 2 * len(shown) // len(seen)  # two scans' worth, with their copies
        theirs = (
            trial.mlp(known, flags[shown], standardise=False).predict_proba(unknown),
            KNeighborsRegressor(neighbours, weights="distance").fit(known, flags[shown]).predict(unknown),
        )
        answers = [(ours.classes[:, 0], beliefs(ours.outputs[:, _KINDS:]))]
        answers += [(shares[:, :_KINDS].argmax(axis=1), shares[:, _KINDS:]) for shares in theirs]
        for learner, answer in zip(LEARNERS, answers, strict=True):
            for measure, score in _scores(*answer, LABELS[unseen]).items():
                scores[percent, style, learner, measure] = score
        cycles += ours.cycles_checked
    return Found(scores, cycles)


def _images(traces: NDArray[Any], training: NDArray[Any], style: str) -> Images:
    """Retinas that are scaled and framed on the `training` traces, whose largest signals run off the edge."""
    full_scale = np.abs(training).max(axis=(0, 2)) / 2
    return retinas(traces, full_scale, style == "grey", smoothing=11, framing=training)


def _scores(kinds: Ints, more: NDArray[Any], truth: Ints) -> dict[str, float]:
    """The report's columns. A value is the sum of the beliefs that it is more than each step."""
    scores = {"artifact": kinds == truth[:, 0]}
    for name, steps, column in ("depth", more[:, : _DEPTHS - 1], 1), ("distance", more[:, _DEPTHS - 1 :], 2):
        miss = np.abs(np.rint(steps.sum(axis=1)) - truth[:, column])
        scores |= {name: miss == 0, f"{name} one off": miss == 1, f"{name} worse": miss > 1}
    return {name: float(np.mean(score)) for name, score in scores.items()}


def _draw(means: Means) -> Figure:
    from aplysia.lab.eddy.scans import ARTIFACTS, DEPTHS, DISTANCES, HERTZ, LABELS, scans

    figure, signals = new_figure(12, 7), scans()
    top, bottom = figure.subplots(2, 3)
    for hertz, path, colour in zip(HERTZ, signals[_SHOWN], COLOURS[3:], strict=False):
        top[0].plot(path.real, path.imag, color=colour, linewidth=1, label=f"{hertz / 1000:g} kHz")
    kind, depth, distance = LABELS[_SHOWN]
    title = f"A {DEPTHS[depth]} mil hole, {DISTANCES[distance]} mils from the {list(ARTIFACTS)[kind]}"
    plain(top[0]).set(xlabel="R, ohms", ylabel="X, ohms")
    top[0].set_title(title, fontsize=10)
    top[0].legend(frameon=False)
    for axes, style in zip(top[1:], IMAGES, strict=True):
        image = _images(signals[[_SHOWN]], signals, style)[0]
        draw_image(axes, image, f"Its {style} retina: crossed once, twice, more", "500 kHz           100 kHz")
        axes.vlines([10.5, 21.5], -0.5, 21.5, color=COLOURS[2], linewidth=0.6)
        axes.axhline(10.5, color=COLOURS[2], linewidth=0.6)
    percents = sorted({key[0] for key in means})
    for axes, measure in zip(bottom, ("artifact", "depth", "distance"), strict=True):
        for (learner, colour), style in itertools.product(zip(LEARNERS, COLOURS, strict=False), IMAGES):
            shares = [means[percent, style, learner, measure].value for percent in percents]
            line = "o-" if style == "grey" else "o:"
            axes.plot(percents, shares, line, color=colour, ms=3, label=f"{learner}, {style}")
        plain(axes).set(
            title=f"Exact {measure}, on unseen scans", xlabel="percent trained on", ylim=(0, 1.02)
        )
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    bottom[0].legend(frameon=False, loc="lower left")
    return figure
