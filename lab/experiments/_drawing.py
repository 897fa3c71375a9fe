"""The pictures that the thesis's test sets share."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from aplysia.golden.temperon.formats import NEAR, WORLD_ONE
from aplysia.lab.experiments._statistics import Estimate
from aplysia.lab.files.plots import ACCENT, INK, PAPER, new_figure

COLOURS = (ACCENT, "#2274a5", "#8a8f98", "#2a9d6f", "#8e5ea2", "#c99700")
TRAIL_COLOURS = ("#6fd6ff", "#ffd166")
_MARKERS = "osXD^v"

Trail = NDArray[np.int32]


class Panel(NamedTuple):
    """One share, for each condition and arm."""

    title: str
    estimates: Mapping[tuple[str, str], Estimate]


def plain(axes: Axes) -> Axes:
    """Take away the box."""
    axes.set_facecolor(PAPER)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def draw_trail(axes: Axes, trail: Trail, dot: tuple[int, int], colour: str = TRAIL_COLOURS[0]) -> None:
    """The world, with a trail that breaks where it crosses an edge."""
    points = trail[:, :2] / WORLD_ONE
    points[1:][np.abs(np.diff(points, axis=0)).max(axis=1) > 1] = np.nan
    axes.set(xlim=(-1, 1), ylim=(1, -1), aspect="equal", facecolor=INK, xticks=[], yticks=[])
    axes.plot(*points.T, color=colour, linewidth=0.7)
    centre = (dot[0] / WORLD_ONE, dot[1] / WORLD_ONE)
    axes.add_patch(Circle(centre, NEAR / WORLD_ONE, fill=False, edgecolor=ACCENT, linewidth=0.8, zorder=3))
    axes.plot(*centre, "o", color=ACCENT, markersize=3, zorder=3)


def draw_comparison(
    title: str, panels: Sequence[Panel], trails: Mapping[str, tuple[Trail, tuple[int, int]]], seed: int
) -> Figure:
    """A row for each condition: one seed's trail, then each panel's intervals."""
    names, arms = list(trails), list(dict.fromkeys(arm for _, arm in panels[0].estimates))
    figure = new_figure(12, 1.7 + 0.92 * len(names))
    grid = figure.add_gridspec(len(names), 1 + len(panels), width_ratios=[1, *[3.2] * len(panels)], hspace=0)
    for row, (name, (trail, dot)) in enumerate(trails.items()):
        axes = figure.add_subplot(grid[row, 0], title=f"Seed {seed}" if row == 0 else "")
        draw_trail(axes, trail, dot)
        axes.set_ylabel(textwrap.fill(name, 18), rotation=0, ha="right", va="center", fontsize=11)
    for column, panel in enumerate(panels, 1):
        axes = plain(figure.add_subplot(grid[:, column], title=panel.title, ylim=(len(names) - 0.5, -0.5)))
        for row in range(0, len(names), 2):
            axes.axhspan(row - 0.5, row + 0.5, color=INK, alpha=0.045, linewidth=0)
        for number, arm in enumerate(arms):
            value, low, high = np.array([panel.estimates[name, arm] for name in names]).T
            rows = np.arange(len(names)) + 0.7 * ((number + 0.5) / len(arms) - 0.5)
            axes.hlines(rows, low, high, color=COLOURS[number], linewidth=2)
            axes.plot(value, rows, _MARKERS[number], color=COLOURS[number], ms=5, label=arm, clip_on=False)
        axes.set(xlim=(0, None), yticks=[])
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.locator_params("x", steps=[1, 2, 5, 10], nbins=6)
        axes.grid(axis="x", alpha=0.25)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(arms), frameon=False
    )
    figure.suptitle(title, fontsize=13)
    return figure
