"""The report's two-way association: an image calls up its description, and a description its image."""

import numpy as np

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Key, Trial, draw_image, pooled, text_table, trials
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.association import Association
from aplysia.lab.lilarti.engine import running
from aplysia.lab.lilarti.figures import LABELS, PARAMETERS, figures

TRAINED, EPOCHS = 61, 150


def run(setting: Setting) -> Result:
    found = setting.map(_trial, trials(setting))
    means, table, cycles = pooled(found, "measure", "figures")
    figure, images, (order, imagined) = new_figure(12, 4.2), figures(), found[0].pictures
    for column, place in zip(figure.subplots(2, 8).T, range(TRAINED - 5, TRAINED + 3), strict=True):
        number, first = order[place], place == TRAINED - 5
        a, b, c, d = (
            f"{name}={values[n]}"
            for (name, values), n in zip(PARAMETERS.items(), LABELS[number], strict=True)
        )
        title = f"{'Trained' if place < TRAINED else 'Unseen'}\n{a} {b}\n{c} {d}"
        draw_image(column[0], images[number], title, "the figure" if first else "")
        draw_image(column[1], imagined[number], "", "called up" if first else "")
    figure.suptitle("Images called up by their descriptions alone", fontsize=13)
    return Result(figure, table, text_table(means), cycles)


def _trial(trial: Trial) -> Found:
    images, words = figures() > 0, np.eye(3)[LABELS]
    order = np.random.default_rng(trial.seed).permutation(len(images))
    seen, unseen = np.split(order, [TRAINED])
    both = Association({"image": (11, 11), "description": (4, 3)}, seed=trial.seed)
    with running(trial.engine, both.net) as engine:
        lessons = {"image": images[seen], "description": words[seen]}
        both.train(lessons, engine, seed=trial.seed, epochs=10 if trial.small else EPOCHS)
        imagined = both.recall("image", {"description": words}, engine)
        described = both.recall("description", {"image": images}, engine)
        cycles = engine.cycles_checked
    misses = np.abs(imagined[:, None] - images).mean(axis=(2, 3))
    measures = {
        "image to description: all four right": ((described == described.max(2, keepdims=True)) == words).all(
            (1, 2)
        ),
        "description to image: pixels right": ((imagined > 0.5) == images).mean(axis=(1, 2)),
        "description to image: nearest the right figure": misses.argmin(axis=1) == np.arange(len(images)),
        "control: pixels that the mean figure has right": ((images[seen].mean(0) > 0.5) == images).mean(
            (1, 2)
        ),
    }
    scores: dict[Key, float] = {}
    for name, right in measures.items():
        scores |= {
            (name, "trained"): float(right[seen].mean()),
            (name, "unseen"): float(right[unseen].mean()),
        }
    return Found(scores, cycles, (order, imagined))
