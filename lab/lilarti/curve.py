"""The learning curve."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from aplysia.lab.files.plots import ACCENT, new_figure, save_figure
from aplysia.lab.lilarti.training import Record


def save_learning_curve(record: Record, path: Path) -> None:
    figure = new_figure(7, 4)
    axes = figure.subplots()
    (_plot_stream if record.plan.mode == "stream" else _plot_lessons)(record, axes)
    title = f"{record.plan.mode.upper()}, {record.plan.criterion} criterion: {record.ending}"
    axes.set(title=title, ylim=(0, 1.02), xlim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    save_figure(figure, path)


def _plot_stream(record: Record, axes: Axes) -> None:
    """The share of rows answered rightly: of all so far, and of the latest twentieth of the stream."""
    rows, right = np.cumsum([(0, 0), *((tally.presented, tally.right) for tally in record.tallies)], axis=0).T
    since = np.maximum(np.arange(len(record.tallies)) - len(record.tallies) // 20, 0)
    lately = (right[1:] - right[since]) / (rows[1:] - rows[since])
    axes.plot(rows[1:], lately, color=ACCENT, alpha=0.4, label="lately")
    axes.plot(rows[1:], right[1:] / rows[1:], color=ACCENT, label="so far")
    axes.set(xlabel="rows", ylabel="rows answered rightly before they were learned")
    axes.legend(loc="lower right")


def _plot_lessons(record: Record, axes: Axes) -> None:
    """Against the passes so far, the share of the examples lately presented that needed no pass."""
    tallies = [(tally.presented, tally.corrected, tally.passes) for tally in record.tallies]
    presented, corrected, passes = np.cumsum([(0, 0, 0), *tallies], axis=0).T
    # TUTOR's lessons are small, so each point looks back over as many presentations as there are examples.
    since = np.maximum(np.searchsorted(presented, presented - len(record.passes_by_example), "right") - 1, 0)
    known = 1 - (corrected - corrected[since])[1:] / np.maximum(presented - presented[since], 1)[1:]
    axes.plot(passes[1:], known, color=ACCENT, marker="." if len(known) < 100 else "")
    axes.set(xlabel="passes", ylabel="examples that needed no pass")
