"""The report's N-ness: naming how many dots lie on the retina, in patterns that were never seen."""

import numpy as np

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import (
    Found,
    Scores,
    Study,
    Trial,
    beliefs,
    draw_bars,
    draw_image,
    more_than,
)
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.figures import LIT, dots

COUNTS = np.arange(2, 10)
"""A single dot has too few patterns to hold any back."""


def run(setting: Setting) -> Result:
    study, figure = Study(setting, _trial, "dots", "learner"), new_figure(10, 5.6)
    top, bottom = np.asarray(figure.subfigures(2, 1, height_ratios=(1, 2.6)))
    for axes, count, image in zip(top.subplots(1, len(COUNTS)), COUNTS, dots(COUNTS), strict=True):
        draw_image(axes, image, f"{count} dots")
    draw_bars(bottom.add_subplot(), study.means, "Unseen patterns counted exactly")
    return study.result(figure, "Counting dots", "Dots")


def patterns(each: int, seed: int) -> Data:
    """Distinct patterns of each count, labelled "more than 2? than 3? ..."."""
    counts = np.repeat(COUNTS, each)
    images, first = np.unique(dots(counts, seed=seed), axis=0, return_index=True)
    return Data.of(images, more_than(counts[first] - COUNTS[0], len(COUNTS)))


def _trial(trial: Trial) -> Found:
    training, unseen = patterns(40 if trial.small else 400, trial.seed).split(seed=trial.seed)
    ours, truth = trial.learn(training, unseen.values, hidden=32), unseen.known_labels.sum(axis=1)
    mlp = trial.mlp(training.values / LIT, training.known_labels, standardise=False)
    scores: Scores = {}
    for learner, more in ("LILARTI", beliefs(ours.outputs)), ("MLP", mlp.predict_proba(unseen.values / LIT)):
        answers = np.rint(more.sum(axis=1))
        for number, count in enumerate(COUNTS.tolist()):
            scores[str(count), learner] = float(np.mean(answers[truth == number] == number))
        scores["all", learner] = float(np.mean(answers == truth))
    return Found(scores, ours.cycles_checked)
