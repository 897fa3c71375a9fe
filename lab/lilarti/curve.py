"""The learning curve."""

from pathlib import Path

import numpy as np
from matplotlib.ticker import PercentFormatter

from aplysia.lab.files.plots import ACCENT, new_figure, save_figure
from aplysia.lab.lilarti.training import Record


def save_learning_curve(record: Record, path: Path) -> None:
    """Plot, against the passes so far, the share of the examples lately presented that needed no pass."""
    tallies = [(tally.presented, tally.corrected, tally.passes) for tally in record.tallies]
    presented, corrected, passes = np.cumsum([(0, 0, 0), *tallies], axis=0).T
    # TUTOR's lessons are small, so each point looks back over as many presentations as there are examples.
    since = np.maximum(np.searchsorted(presented, presented - len(record.passes_by_example), "right") - 1, 0)
    known = 1 - (corrected - corrected[since])[1:] / np.maximum(presented - presented[since], 1)[1:]
    figure = new_figure(7, 4)
    axes = figure.subplots()
    axes.plot(passes[1:], known, color=ACCENT, marker="." if len(known) < 100 else "")
    title = f"{record.plan.mode.upper()}, {record.plan.criterion} criterion: {record.ending}"
    axes.set(
        title=title, xlabel="passes", ylabel="examples that needed no pass", ylim=(0, 1.02), xlim=(0, None)
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    save_figure(figure, path)
