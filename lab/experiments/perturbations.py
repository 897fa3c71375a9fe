"""The report's six perturbations of its figures, with and without training on perturbed ones."""

from collections.abc import Callable

import numpy as np

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Scores, Study, Trial, draw_bars, draw_image
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti import perturb
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.figures import LABELS, Images, figures
from aplysia.lab.lilarti.genomes import example_genome

_MOVES = ((0, 1), (1, 0), (0, -1), (-1, 0))

PERTURBATIONS: dict[str, Callable[[Images, np.random.Generator], Images]] = {
    "none": lambda images, _: images,
    "rotation": lambda images, rng: perturb.rotate(images, rng.choice([-1, 1]) * rng.uniform(5, 15)),
    "translation": lambda images, rng: perturb.translate(images, *_MOVES[rng.integers(4)]),
    "scale": lambda images, rng: perturb.scale(
        images, *1 + rng.choice([-1, 1], 2) * rng.uniform(0.1, 0.2, 2)
    ),
    "thinning": lambda images, rng: perturb.thin(images, 5, rng),
    "amplitude noise": lambda images, rng: perturb.amplitude_noise(images, 200, rng),
    "position noise": lambda images, rng: perturb.position_noise(images, 1, rng),
}


def run(setting: Setting) -> Result:
    study = Study(setting, _trial, "perturbation", "net", mlp=False)
    figure, rng = new_figure(12, 6), np.random.default_rng(0)
    top, bottom = np.asarray(figure.subfigures(2, 1, height_ratios=(1, 2.4)))
    for axes, (name, change) in zip(top.subplots(1, len(PERTURBATIONS)), PERTURBATIONS.items(), strict=True):
        draw_image(axes, change(figures()[[30]], rng)[0], name)
    draw_bars(bottom.add_subplot(), study.means, "Figures with all four parameters right")
    return study.result(figure, "The six perturbations", "Figures wholly right")


def _trial(trial: Trial) -> Found:
    rng, clean = np.random.default_rng(trial.seed), figures()

    def copies(count: int) -> Images:
        """Perturbations x copies x figures, each copy drawn afresh."""
        return np.array([[change(clean, rng) for _ in range(count)] for change in PERTURBATIONS.values()])

    tests = copies(1 if trial.small else 8)
    perturbed = copies(1 if trial.small else 12).reshape(-1, *clean.shape[1:])
    scores: Scores = {}
    cycles = 0
    for name, images, genome, options in (
        ("example net", clean, example_genome(), {}),
        ("sized net", clean, None, {"hidden": 64}),
        ("sized net, trained on perturbed", perturbed, None, {"hidden": 64}),
    ):
        training = Data.of(images, np.tile(LABELS, (len(images) // len(clean), 1)))
        ours = trial.learn(training, tests.reshape(-1, *clean.shape[1:]), genome, **options)
        right = (ours.classes.reshape(len(tests), -1, *LABELS.shape) == LABELS).all(axis=3).mean(axis=(1, 2))
        scores |= {(kind, name): share for kind, share in zip(PERTURBATIONS, right.tolist(), strict=True)}
        cycles += ours.cycles_checked
    return Found(scores, cycles)
