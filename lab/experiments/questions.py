"""The report's question-answering net: of an image, a parameter and a value, any two give the third."""

import numpy as np

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Key, Trial, draw_image, pooled, text_table, trials
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.association import Association
from aplysia.lab.lilarti.engine import running
from aplysia.lab.lilarti.figures import LABELS, PARAMETERS, figures

TRAINED, EPOCHS = 61, 60

_FIGURE, _PARAMETER = np.indices(LABELS.shape).reshape(2, -1)
_VALUE = LABELS.ravel()
"""There is one fact for each figure and parameter. Its value is low, middle or high."""


def run(setting: Setting) -> Result:
    found = setting.map(_trial, trials(setting))
    means, table, cycles = pooled(found, "question", "figures")
    figure, (typical, imagined) = new_figure(12, 2.9), found[0].pictures
    names = [f"{name}={value}" for name, values in PARAMETERS.items() for value in values]
    for number, column in enumerate(figure.subplots(2, len(names)).T):
        draw_image(column[0], typical[number], names[number], "" if number else "mean figure")
        draw_image(column[1], imagined[number], "", "" if number else "called up")
    figure.suptitle("What a parameter and a value call up on the retina", fontsize=13)
    return Result(figure, table, text_table(means), cycles)


def _trial(trial: Trial) -> Found:
    images = figures() > 0
    seen = np.isin(_FIGURE, np.random.default_rng(trial.seed).permutation(len(images))[:TRAINED])
    facts = {"image": images[_FIGURE], "parameter": np.eye(4)[_PARAMETER], "value": np.eye(3)[_VALUE]}
    net = Association({"image": (11, 11), "parameter": (1, 4), "value": (1, 3)}, seed=trial.seed)
    with running(trial.engine, net.net) as engine:
        lessons = {sense: values[seen] for sense, values in facts.items()}
        net.train(lessons, engine, seed=trial.seed, epochs=4 if trial.small else EPOCHS)
        imagined, parameters, values = (
            net.recall(sense, {other: facts[other] for other in facts if other != sense}, engine)
            for sense in facts
        )
        cycles = engine.cycles_checked
    pair = 3 * _PARAMETER + _VALUE
    imagined = imagined[np.unique(pair, return_index=True)[1]]
    typical = np.array([facts["image"][seen & (pair == number)].mean(axis=0) for number in range(12)])
    right = values[:, 0].argmax(axis=1) == _VALUE
    fitting = LABELS[_FIGURE, parameters[:, 0].argmax(axis=1)] == _VALUE
    scores: dict[Key, float] = {}
    for group, some in ("trained", seen), ("unseen", ~seen):
        for number, name in enumerate(PARAMETERS):
            scores[f"image and {name}: the value", group] = float(right[some & (number == _PARAMETER)].mean())
        scores["image and value: a parameter that has it", group] = float(fitting[some].mean())
    nearest = np.corrcoef(imagined.reshape(12, -1), typical.reshape(12, -1))[:12, 12:].argmax(axis=1)
    scores["parameter and value: most like their mean figure", "trained"] = float(
        np.mean(nearest == range(12))
    )
    return Found(scores, cycles, (typical, imagined))
