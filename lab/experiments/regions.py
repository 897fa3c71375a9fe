"""The thesis's classification studies: XOR, a kidney, a disk and a ring, on LILARTI and on an MLP."""

from collections.abc import Callable

import numpy as np
from matplotlib.colors import ListedColormap
from numpy.typing import NDArray

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Key, Trial, pooled, text_table, trials
from aplysia.lab.extras import need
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
    need("sklearn")
    found = setting.map(_trial, trials(setting))
    means, table, cycles = pooled(found, "shape", "learner")
    figure, truth = new_figure(12, 6.8), _grid(200)
    for (shape, inside), column in zip(SHAPES.items(), figure.subplots(2, 4).T, strict=True):
        for learner, axes in zip(LEARNERS, column, strict=True):
            colours = ListedColormap(["#c9ccd2", PAPER, ACCENT])
            axes.imshow(
                found[0].pictures[shape, learner],
                colours,
                vmin=-1,
                vmax=1,
                origin="lower",
                extent=(-1, 1, -1, 1),
            )
            axes.contour(truth.real, truth.imag, inside(truth), [0.5], colors=INK, linewidths=0.8)
            axes.set(title=f"{learner}, {shape}: {means[shape, learner].value:.1%}", xticks=[], yticks=[])
    figure.suptitle(
        "The first seed's regions (grey: don't know), the true borders, and mean accuracies", fontsize=13
    )
    return Result(figure, table, text_table(means, "Share of the square"), cycles)


def _grid(side: int) -> NDArray[np.complex128]:
    middles = (2 * np.arange(side) + 1) / side - 1
    return np.asarray(middles + 1j * middles[:, None])


def _trial(trial: Trial) -> Found:
    points = np.random.default_rng(trial.seed).uniform(-1, 1, (200 if trial.small else 1000, 2))
    grid = _grid(16 if trial.small else 100)
    asked = np.column_stack([grid.real.ravel(), grid.imag.ravel()])
    scores: dict[Key, float] = {}
    pictures, cycles = {}, 0
    for shape, inside in SHAPES.items():
        labels = inside(points[:, 0] + 1j * points[:, 1])
        ours = trial.learn(Data.of(points, labels), asked)
        cycles += ours.cycles_checked
        for learner, answers in zip(
            LEARNERS, (ours.classes, trial.mlp(points, labels).predict(asked)), strict=True
        ):
            pictures[shape, learner] = region = answers.reshape(grid.shape).astype(np.int8)
            scores[shape, learner] = float(np.mean(region == inside(grid)))
    return Found(scores, cycles, pictures)
