"""Hopfield recall, on a Temperon with learning and forced oscillation off."""

import numpy as np
from numpy.typing import NDArray

from aplysia.lab.engines import Engine
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._learners import Found, Scores, Study, Trial, draw_bars, draw_image
from aplysia.lab.files.plots import new_figure
from aplysia.lab.temperon.temperon import Temperon

SIDE, STEPS = 10, 12
STORED, FLIPPED = (3, 6, 9, 12, 15, 18), (0, 10, 20, 30)
UNIT = 1 / 512
"""The weight for one pattern's vote. Half of it is still exact in fixed point."""

Bits = NDArray[np.bool_]


def run(setting: Setting) -> Result:
    study = Study(setting, _trial, "patterns_stored", "cue", mlp=False)
    rows, columns = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    pictures = [
        abs(np.hypot(rows, columns) - 3.6) < 1.1,
        abs(abs(rows) - abs(columns)) < 1.5,
        rows // 2 % 2 == 0,
    ]
    patterns = np.reshape(pictures, (3, -1))
    cues = _flipped(patterns, 25, np.random.default_rng(0))
    with memory(patterns, setting.engine) as network:
        courses = [
            [pattern, cue, *recall(network, cue)[[0, -1]]]
            for pattern, cue in zip(patterns, cues, strict=True)
        ]
        study.cycles_checked += network.cycles_checked
    figure = new_figure(12, 4.8)
    left, right = np.asarray(figure.subfigures(1, 2))
    titles = ("Stored", "25% flipped", "After 1 step", f"After {STEPS}")
    for (row, column), axes in np.ndenumerate(left.subplots(3, 4)):
        draw_image(axes, courses[row][column].reshape(SIDE, SIDE), "" if row else titles[column])
    draw_bars(right.add_subplot(xlabel="random patterns stored"), study.means, "Recalled without an error")
    return study.result(figure, f"Hopfield recall on a Temperon of {SIDE * SIDE} cells", "Patterns stored")


def memory(patterns: Bits, engine: str | Engine) -> Temperon:
    """Hebb's weights. Cells give 0 where Hopfield's give -1, and a sense that is always on makes that up."""
    signs = 2 * patterns.astype(int) - 1
    votes = signs.T @ signs
    np.fill_diagonal(votes, 0)
    weights = UNIT * np.column_stack([votes, -votes.sum(axis=1) / 2])
    return Temperon(weights=weights, learning=False, forced_oscillation=False, turtle=False, engine=engine)


def recall(network: Temperon, cue: Bits) -> NDArray[np.uint8]:
    """Set every output to the cue, and return the outputs after each step."""
    state = network.state
    state.outputs[:] = cue
    network.state = state
    return network.run(senses=np.ones((STEPS, 1), bool)).outputs


def _flipped(patterns: Bits, cells: int, rng: np.random.Generator) -> Bits:
    return np.asarray(patterns ^ (rng.random(patterns.shape).argsort(axis=1) < cells))


def _trial(trial: Trial) -> Found:
    rng = np.random.default_rng(trial.seed)
    scores: Scores = {}
    cycles = 0
    for stored in STORED[:: 5 if trial.small else 1]:
        patterns = rng.random((stored, SIDE * SIDE)) < 0.5
        tried = patterns[: 3 if trial.small else None]
        with memory(patterns, trial.engine) as network:
            for cells in FLIPPED:
                ends = np.array([recall(network, cue)[-1] for cue in _flipped(tried, cells, rng)])
                scores[stored, f"{cells}% flipped"] = float(np.mean((ends == tried).all(axis=1)))
            cycles += network.cycles_checked
    return Found(scores, cycles)
