"""The report's question-answering net: of an image, a parameter and a value, any two give the third."""

import numpy as np

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Scores, Study, Trial, draw_image
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.figures import LABELS, PARAMETERS, figures

TRAINED, EPOCHS = 61, 60

_FIGURE, _PARAMETER = np.indices(LABELS.shape).reshape(2, -1)
_VALUE = LABELS.ravel()
"""There is one fact for each figure and parameter. Its value is low, middle or high."""


def run(setting: Setting) -> Result:
    study = Study(setting, _trial, "question", "figures", mlp=False)
    figure, (typical, imagined) = new_figure(12, 2.9), study.pictures
    names = [f"{name}={value}" for name, values in PARAMETERS.items() for value in values]
    for number, column in enumerate(figure.subplots(2, len(names)).T):
        draw_image(column[0], typical[number], names[number], "" if number else "mean figure")
        draw_image(column[1], imagined[number], "", "" if number else "called up")
    return study.result(figure, "What a parameter and a value call up on the retina")


def _trial(trial: Trial) -> Found:
    images = figures() > 0
    seen = np.isin(_FIGURE, np.random.default_rng(trial.seed).permutation(len(images))[:TRAINED])
    facts = {
        "image": images[_FIGURE],
        "parameter": np.eye(4)[_PARAMETER, None],
        "value": np.eye(3)[_VALUE, None],
    }
    (imagined, parameters, values), cycles = trial.associate(facts, seen, EPOCHS)
    pair = 3 * _PARAMETER + _VALUE
    imagined = imagined[np.unique(pair, return_index=True)[1]]
    typical = np.array([facts["image"][seen & (pair == number)].mean(axis=0) for number in range(12)])
    right = values[:, 0].argmax(axis=1) == _VALUE
    fitting = LABELS[_FIGURE, parameters[:, 0].argmax(axis=1)] == _VALUE
    scores: Scores = {}
    for group, some in ("trained", seen), ("unseen", ~seen):
        for number, name in enumerate(PARAMETERS):
            scores[f"image and {name}: the value", group] = float(right[some & (number == _PARAMETER)].mean())
        scores["image and value: a parameter that has it", group] = float(fitting[some].mean())
    nearest = np.corrcoef(imagined.reshape(12, -1), typical.reshape(12, -1))[:12, 12:].argmax(axis=1)
    scores["parameter and value: most like their mean figure", "trained"] = np.mean(nearest == range(12))
    return Found(scores, cycles, (typical, imagined))
