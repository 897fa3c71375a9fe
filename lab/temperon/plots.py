"""Pictures of a recorded run: the trail, the outputs and the weights. Long runs are read in blocks."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Circle
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.temperon.formats import NEAR, WEIGHT_ONE, WORLD_ONE
from aplysia.lab.files import Archive
from aplysia.lab.files.plots import ACCENT, INK, PAPER, new_figure, save_figure
from aplysia.lab.files.streams import open_stream
from aplysia.lab.temperon.state_files import read_params

_TRAIL_POINTS = 20_000
_RASTER_STEPS = 150
_MOST_PIXELS = 512
_MOST_CONNECTIONS = 1 << 20
_WEIGHT_TITLES = ("Weights before", "After", "Change")
_ARROW = [(0, 1), (0.7, -1), (0, -0.5), (-0.7, -1), (0, 1)]


def plot_trail(
    run: str | PathLike[str], picture: str | PathLike[str], beside: str | PathLike[str] | None = None
) -> Path:
    """Draw where the turtle went, coloured by time, from the file `run` into the file `picture`.

    `beside` is another run's file, whose trail is drawn on the left.
    """
    runs = [run] if beside is None else [beside, run]
    figure = new_figure(7.4 * len(runs), 6.6)
    for axes, each in zip(figure.subplots(1, len(runs), squeeze=False)[0], runs, strict=True):
        figure.colorbar(_draw_trail(axes, Archive(Path(each))), ax=axes, label="step", shrink=0.8, aspect=30)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return save_figure(figure, Path(picture))


def _draw_trail(axes: Axes, archive: Archive) -> LineCollection:
    first, steps, cells = _extent(archive)
    poses, stride = _thinned(archive, "pose", _TRAIL_POINTS)
    poses = poses.reshape(len(poses), -1, 3)
    params = read_params(archive)
    time = np.repeat(first + stride * np.arange(1, len(poses)), params.turtles)
    segments = np.stack([poses[:-1, :, :2], poses[1:, :, :2]], axis=2).reshape(-1, 2, 2)
    joined = np.abs(segments[:, 1] - segments[:, 0]).max(axis=1) < 0.1  # not across an edge or a long gap

    axes.set(xlim=(-1, 1), ylim=(1, -1), aspect="equal", facecolor=INK)
    colours: dict[str, Any] = {"cmap": "cool", "norm": Normalize(first, first + steps)}
    trail = LineCollection(
        list(segments[joined]), array=time[joined], linewidth=1.1, capstyle="round", **colours
    )
    axes.add_collection(trail)
    axes.scatter(
        segments[~joined, 1, 0], segments[~joined, 1, 1], c=time[~joined], s=1.5, linewidths=0, **colours
    )
    if params.has_dot:
        dot = archive.array("state_dot") / WORLD_ONE
        axes.add_patch(
            Circle(tuple(dot), NEAR / WORLD_ONE, facecolor=f"{ACCENT}22", edgecolor=ACCENT, linestyle=":")
        )
        axes.scatter(dot[0], dot[1], s=90, color=ACCENT, zorder=3, label="the dot, and where it is near")
    axes.scatter(
        poses[0, :, 0], poses[0, :, 1], s=50, facecolor=INK, edgecolor=PAPER, zorder=3, label="start"
    )
    for number, (x, y, heading) in enumerate(poses[-1]):
        turtle = MarkerStyle(_ARROW, transform=Affine2D().rotate(-float(heading)))
        axes.scatter(
            x, y, s=170, marker=turtle, color="#ffd166", zorder=4, label=None if number else "turtle"
        )
    who = "A turtle" if params.turtles == 1 else f"{params.turtles} turtles"
    axes.set(
        xticks=[-1, 0, 1],
        yticks=[-1, 0, 1],
        title=f"{who} driven by {cells:,}{' rewarded' * params.reward} cells for {steps:,} steps",
    )
    return trail


def plot_outputs(run: str | PathLike[str], picture: str | PathLike[str]) -> Path:
    """Draw which cells and senses were on in the first and last steps of the file `run`, into `picture`."""
    archive = Archive(Path(run))
    before, steps, cells = _extent(archive)
    figure = new_figure(11, 5.2)
    grid = figure.subplots(2, 2, sharex="col", sharey="row", height_ratios=[3, 1])
    for row, name, colour in ((grid[0], "outputs", INK), (grid[1], "senses", ACCENT)):
        head, tail, width = _ends(archive, name)
        for axes, part, start in ((row[0], head, before), (row[1], tail, before + steps - len(tail))):
            extent = (start + 0.5, start + len(part) + 0.5, max(1, width) - 0.5, -0.5)
            axes.imshow(
                part.T,
                cmap=ListedColormap([PAPER, colour]),
                vmin=0,
                vmax=1,
                interpolation="nearest",
                aspect="auto",
                extent=extent,
            )
            axes.ticklabel_format(axis="x", style="plain", useOffset=False)
            axes.locator_params(nbins=5, integer=True)
    grid[0, 0].set(title=f"The first outputs of {cells:,} cells", ylabel="cell")
    grid[0, 1].set(title="The last")
    grid[1, 0].set(xlabel="step", ylabel="sense")
    grid[1, 1].set(xlabel="step")
    if len(names := read_params(archive).sense_names) <= 12:
        grid[1, 0].set_yticks(range(len(names)), names)
    return save_figure(figure, Path(picture))


def plot_weights(run: str | PathLike[str], picture: str | PathLike[str]) -> Path:
    """Draw the weights before and after the run in the file `run`, and what changed, into `picture`."""
    archive = Archive(Path(run))
    if archive.has("state_targets"):
        return _plot_connections(archive, Path(picture))
    cells, sources = open_stream(archive, "final_weights").shape
    before, after = (
        _thinned(archive, name, _MOST_PIXELS, columns=True)[0]
        for name in ("initial_weights", "final_weights")
    )
    limit = read_params(archive).weight_limit / WEIGHT_ONE
    figure = new_figure(12, 3.8)
    row = figure.subplots(1, 3, sharey=True)
    for axes, title, weights in zip(row, _WEIGHT_TITLES, (before, after, after - before), strict=True):
        extent = (-0.5, sources - 0.5, cells - 0.5, -0.5)
        image = axes.imshow(weights, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto", extent=extent)
        axes.axvline(cells - 0.5, color=INK, linewidth=1)
        axes.set(title=title, xlabel="source: cells, then senses")
        axes.locator_params(integer=True)
    row[0].set(ylabel="cell")
    figure.colorbar(image, ax=row)
    return save_figure(figure, Path(picture))


def _plot_connections(archive: Archive, picture: Path) -> Path:
    """How a sparse network's weights are spread, over evenly spaced sources if it is large."""
    rows = max(1, _MOST_CONNECTIONS // open_stream(archive, "state_targets").shape[1])
    targets, before, after = (
        _thinned(archive, name, rows)[0] for name in ("state_targets", "first_weights", "state_weights")
    )
    before, after = before[targets >= 0] / WEIGHT_ONE, after[targets >= 0] / WEIGHT_ONE
    figure = new_figure(12, 3.8)
    row = figure.subplots(1, 3)
    for axes, title, weights in zip(row, _WEIGHT_TITLES, (before, after, after - before), strict=True):
        edge = max(3, np.abs(weights).max(initial=0).round(1)) + 0.05
        axes.hist(weights, round(20 * edge), (-edge, edge), color=ACCENT)
        axes.set(title=title, xlabel="weight")
    row[0].set(ylabel=f"connections, of {len(before):,} drawn")
    return save_figure(figure, picture)


def _extent(archive: Archive) -> tuple[int, int, int]:
    """How many steps came before a run, and its own steps and cells."""
    steps, cells = open_stream(archive, "outputs").shape
    if not steps:
        raise InputError(f"{archive.path}: it has no steps to draw")
    return int(archive.array("state_step")) - steps, steps, cells


def _thinned(archive: Archive, name: str, most: int, columns: bool = False) -> tuple[NDArray[Any], int]:
    """At most `most` evenly spaced rows of an array, and their spacing, which `columns` get too if asked."""
    stream = open_stream(archive, name, either_way=columns)
    stride, seen, kept = max(1, -(-stream.shape[0] // most)), 0, []
    for block in stream.blocks:
        if len(rows := block[-seen % stride :: stride, :: stride if columns else 1]):
            kept.append(rows.copy())
        seen += len(block)
    return np.concatenate(kept).T if stream.by_column else np.concatenate(kept), stride


def _ends(archive: Archive, name: str) -> tuple[NDArray[Any], NDArray[Any], int]:
    """The first and the last rows of an array, with evenly spaced columns if it is wide, and its width."""
    stream = open_stream(archive, name)
    columns = np.s_[:, :: max(1, stream.shape[1] // _MOST_PIXELS)]
    head = tail = np.zeros((0, stream.shape[1]), stream.dtype)[columns]
    for block in (whole[columns] for whole in stream.blocks):
        head = np.concatenate([head, block[: _RASTER_STEPS - len(head)]])
        tail = np.concatenate([tail, block[-_RASTER_STEPS:]])[-_RASTER_STEPS:]
    return head, tail, stream.shape[1]
