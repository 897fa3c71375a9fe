"""The report's two-way association: an image calls up its description, and a description its image."""

import numpy as np

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Scores, Study, Trial, draw_image
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.figures import LABELS, PARAMETERS, figures

TRAINED, EPOCHS = 61, 150


def run(setting: Setting) -> Result:
    study = Study(setting, _trial, "measure", "figures", mlp=False)
    figure, images, (order, imagined) = new_figure(12, 4.2), figures(), study.pictures
    for column, place in zip(figure.subplots(2, 8).T, range(TRAINED - 5, TRAINED + 3), strict=True):
        number, first = order[place], place == TRAINED - 5
        a, b, c, d = (f"{name}={PARAMETERS[name][n]}" for name, n in zip("ABCD", LABELS[number], strict=True))
        title = f"{'Trained' if place < TRAINED else 'Unseen'}\n{a} {b}\n{c} {d}"
        draw_image(column[0], images[number], title, "the figure" if first else "")
        draw_image(column[1], imagined[number], "", "called up" if first else "")
    return study.result(figure, "Images called up by their descriptions alone")


def _trial(trial: Trial) -> Found:
    images, words = figures() > 0, np.eye(3)[LABELS]
    order = np.random.default_rng(trial.seed).permutation(len(images))
    seen, unseen = np.split(order, [TRAINED])
    (imagined, described), cycles = trial.associate({"image": images, "description": words}, seen, EPOCHS)
    misses, usual = np.abs(imagined[:, None] - images).mean(axis=(2, 3)), images[seen].mean(axis=0) > 0.5
    chosen = described == described.max(axis=2, keepdims=True)
    measures = {
        "image to description: all four right": (chosen == words).all(axis=(1, 2)),
        "description to image: pixels right": (imagined > 0.5) == images,
        "description to image: nearest the right figure": misses.argmin(axis=1) == np.arange(len(images)),
        "control: pixels that the mean figure has right": usual == images,
    }
    scores: Scores = {}
    for name, right in measures.items():
        scores[name, "trained"], scores[name, "unseen"] = right[seen].mean(), right[unseen].mean()
    return Found(scores, cycles, (order, imagined))
