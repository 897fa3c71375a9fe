"""The report's proposed mirror test: a fault and its size, from synthetic Foucault shadows."""

import numpy as np
from matplotlib.figure import Figure

from aplysia.golden.lilarti.coding import Reals
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS, plain
from aplysia.lab.experiments._learners import Found, Scores, Study, Trial, beliefs
from aplysia.lab.experiments._shadows import FAULTS, SIDE, Mirrors, mirrors, places, shadows
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.datasets import Data

TRAINED, UNSEEN, HIDDEN, EPOCHS = 8000, 1000, 128, 30
STEP = 0.1
MARKS = np.arange(0.25, 1, STEP)
"""A size, in waves, is learned as the answers to "is it more than this?"."""


def run(setting: Setting) -> Result:
    study = Study(setting, _trial, "learner", "measure")
    title = "Foucault shadows of synthetic mirrors"
    return study.result(_draw(*study.pictures), title, "Unseen synthetic mirrors")


def readings(pictures: Reals) -> Reals:
    """The contrast that the report asks for, as an optician reads it through a mask of zones.

    A true parabola's shadows are taken away, and the knife's positions averaged. Each ring of pixels then
    gives how much brighter its right is than its left. Two more readings give the tilt of the whole face.
    """
    x, y = places()
    radius = np.hypot(x, y)
    rings = (radius * SIDE / 2).astype(int) == np.arange(SIDE // 2)[:, None, None]
    masks = np.concatenate([rings * x / radius, np.array([x, y]) * (radius < 0.95)])
    contrast = (pictures - shadows(lambda x, y: 0 * x)).mean(axis=1)
    return np.asarray(np.tensordot(contrast, masks, ((1, 2), (1, 2))) / (masks**2).sum(axis=(1, 2)))


def _trial(trial: Trial) -> Found:
    trained, unseen, hidden = (150, 50, 32) if trial.small else (TRAINED, UNSEEN, HIDDEN)
    seen, new = mirrors(trained, 2 * trial.seed), mirrors(unseen, 2 * trial.seed + 1)
    known, asked, more = readings(seen.shadows), readings(new.shadows), seen.sizes[:, None] > MARKS
    ours = trial.learn(Data.of(known, np.c_[seen.faults, more]), asked, hidden=hidden, epochs=EPOCHS)
    flags = np.c_[seen.faults[:, None] == np.arange(len(FAULTS)), more]
    theirs = trial.mlp(known, flags).predict_proba(asked)
    answers = {
        "LILARTI": (ours.classes[:, 0], beliefs(ours.outputs[:, len(FAULTS) :])),
        "MLP": (theirs[:, : len(FAULTS)].argmax(axis=1), theirs[:, len(FAULTS) :]),
    }
    scores: Scores = {}
    sizes, faulty = {}, new.faults > 0
    for learner, (faults, steps) in answers.items():
        sizes[learner] = (MARKS[0] + STEP * (steps.sum(axis=1) - 0.5)) * (faults != 0)
        miss = np.abs(sizes[learner] - new.sizes)[faulty]
        scores[learner, "fault named"] = float(np.mean(faults == new.faults))
        scores[learner, "size within 0.1 wave"] = float(np.mean(miss <= 0.1))
        scores[learner, "within 0.05"] = float(np.mean(miss <= 0.05))
    shown = new._replace(shadows=new.shadows[: len(FAULTS)])
    return Found(scores, ours.cycles_checked, (shown, sizes["LILARTI"]))


def _draw(new: Mirrors, answers: Reals) -> Figure:
    figure = new_figure(12, 5)
    left, right = np.asarray(figure.subfigures(1, 2, width_ratios=(1.5, 1)))
    plot = plain(right.add_subplot(title="Unseen mirrors", xlabel="size, waves", ylabel="the net's answer"))
    plot.fill_between([0, 1], [-0.1, 0.9], [0.1, 1.1], color=COLOURS[2], alpha=0.2, label="within 0.1")
    for fault, axes in enumerate(left.subplots(1, len(FAULTS))):
        axes.imshow(np.vstack(new.shadows[fault]), cmap="gray", vmin=0, vmax=1)
        axes.set(xticks=[], yticks=[], ylabel="" if fault else "knife at the 95%, 70% and 30% zones")
        axes.set_title(f"{FAULTS[fault]}\n{new.sizes[fault]:.2f} wave", fontsize=10)
        its = new.faults == fault
        plot.plot(new.sizes[its], answers[its], ".", ms=3, color=COLOURS[fault - 1], label=FAULTS[fault])
    plot.legend(frameon=False, markerscale=3)
    return figure
