"""The thesis's classification studies: XOR, a kidney, a disk and a ring, on LILARTI and on an MLP."""

from collections.abc import Callable

import numpy as np
from matplotlib.colors import ListedColormap
from numpy.typing import NDArray

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Scores, Study, Trial
from aplysia.lab.files.plots import ACCENT, INK, PAPER, new_figure
from aplysia.lab.lilarti.datasets import Data

SHAPES: dict[str, Callable[[NDArray[np.complex128]], NDArray[np.bool_]]] = {
    "XOR": lambda z: z.real * z.imag < 0,
    "kidney": lambda z: (np.hypot(z.real / 0.85, z.imag / 0.6) < 1) & (np.abs(z - 0.45j) > 0.4),
    "disk": lambda z: np.abs(z) < 0.6,
    "ring": lambda z: (np.abs(z) > 0.4) & (np.abs(z) < 0.8),
}
"""Set A, in the square from -1 to 1. The thesis draws its sets and lists no points, so these are ours."""
LEARNERS = ("LILARTI", "MLP")


def run(setting: Setting) -> Result:
    study, figure, truth = Study(setting, _trial, "shape", "learner"), new_figure(12, 6.8), _grid(200)
    colours = ListedColormap(["#c9ccd2", PAPER, ACCENT])
    for (shape, inside), column in zip(SHAPES.items(), figure.subplots(2, 4).T, strict=True):
        for learner, axes in zip(LEARNERS, column, strict=True):
            region, share = study.pictures[shape, learner], study.means[shape, learner].value
            axes.imshow(region, colours, vmin=-1, vmax=1, origin="lower", extent=(-1, 1, -1, 1))
            axes.contour(truth.real, truth.imag, inside(truth), [0.5], colors=INK, linewidths=0.8)
            axes.set(title=f"{learner}, {shape}: {share:.1%}", xticks=[], yticks=[])
    title = "The first seed's regions (grey: don't know), the true borders, and mean accuracies"
    return study.result(figure, title, "Share of the square")


def _grid(side: int) -> NDArray[np.complex128]:
    middles = (2 * np.arange(side) + 1) / side - 1
    return np.asarray(middles + 1j * middles[:, None])


def _trial(trial: Trial) -> Found:
    points = np.random.default_rng(trial.seed).uniform(-1, 1, (200 if trial.small else 1000, 2))
    grid = _grid(16 if trial.small else 100)
    asked = np.column_stack([grid.real.ravel(), grid.imag.ravel()])
    scores: Scores = {}
    pictures, cycles = {}, 0
    for shape, inside in SHAPES.items():
        labels = inside(points[:, 0] + 1j * points[:, 1])
        ours = trial.learn(Data.of(points, labels), asked)
        cycles += ours.cycles_checked
        theirs = trial.mlp(points, labels).predict(asked)
        for learner, answers in zip(LEARNERS, (ours.classes, theirs), strict=True):
            pictures[shape, learner] = region = answers.reshape(grid.shape).astype(np.int8)
            scores[shape, learner] = float(np.mean(region == inside(grid)))
    return Found(scores, cycles, pictures)
