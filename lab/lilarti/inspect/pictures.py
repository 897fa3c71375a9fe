"""Pictures of a net: its wiring, one sheet, and one sheet's sigmoid."""

import itertools
import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from aplysia.golden.lilarti import sigmoid
from aplysia.golden.lilarti.genome import FULL_CATALYST, WEIGHT_ONE, Genome, Sheet
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.lab.files.plots import PAPER, new_figure, save_figure
from aplysia.lab.lilarti.inspect.facts import Specimen

_ROLES = {"sensor": "#e3f1df", "fixed": "#ececec", "hidden": "#dce9f7", "output": "#fdebd3"}
_LINES: dict[str, dict[str, Any]] = {
    "trainable": {"color": "#1f66b0", "linestyle": "-", "linewidth": 1.6},
    "fixed": {"color": "#707070", "linestyle": "-", "linewidth": 1.1},
    "I0": {"color": "#d9730d", "linestyle": "--", "linewidth": 1.1},
}
_BOX = (0.74, 0.36)
"""A sheet's width and height in the diagram, where sheets and levels are 1 apart."""
_MAX_TILES, _MAX_PIXELS, _MAX_PANELS = 144, 2_000_000, 6


def save(figure: Figure, path: Path) -> None:
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a dollar in a sheet's name is a dollar
    save_figure(figure, path)


def _places(genome: Genome) -> dict[str, tuple[float, float]]:
    """Each level is a row, in which sheets keep their order and lie as near their sources as they can."""
    levels = [list(group) for _, group in itertools.groupby(genome.sheets, lambda sheet: sheet.at[0])]
    widest = max(map(len, levels))
    places: dict[str, tuple[float, float]] = {}
    for height, level in enumerate(levels):
        wanted = []
        for index, sheet in enumerate(level):
            below = [
                places[k.source][0] for k in genome.links if k.target == sheet.name and k.source in places
            ]
            wanted.append(np.mean(below) if below else (index + 0.5) * widest / len(level))
        steps = np.arange(len(level))
        apart = np.maximum.accumulate(wanted - steps) + steps
        apart -= np.mean(apart - wanted)
        places |= {sheet.name: (float(x), height) for sheet, x in zip(level, apart, strict=True)}
    return places


def _on_curve(a: NDArray[Any], b: NDArray[Any], bend: float, along: Any) -> Any:
    """The point that share of the way along an arrow."""
    return a + along * (b - a) + 2 * along * (1 - along) * bend * np.array([b[1] - a[1], a[0] - b[0]])


def _bend(start: tuple[float, float], end: tuple[float, float], places: NDArray[np.float64]) -> float:
    """The slightest curve on which an arrow clears the other sheets."""
    a, b, t = np.array(start), np.array(end), np.linspace(0, 1, 40)[:, None]
    others = places[(places != a).any(axis=1) & (places != b).any(axis=1)]

    def hits(bend: float) -> int:
        path = _on_curve(a, b, bend, t)
        return int((np.abs(path[:, None] - others) < np.array(_BOX) / 2 + 0.06).all(axis=2).sum())

    return min((0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5, 0.7, -0.7), key=hits)


def wiring_diagram(specimen: Specimen) -> Figure:
    """Sheets by level, with an arrow and a count for each kind of connection between two of them."""
    genome, places = specimen.genome, _places(specimen.genome)
    points = np.array(list(places.values()))
    low, high = points.min(axis=0) - (0.6, 0.35), points.max(axis=0) + np.array([0.8, 0.35])
    inches = min(1.6, 40 / max(high - low))
    figure = new_figure(*np.maximum((high - low) * inches + (0.7, 0.8), (5.5, 0)))
    axes = figure.subplots()
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal", xticks=[], facecolor=PAPER)
    levels = sorted({sheet.at[0] for sheet in genome.sheets})
    axes.set_yticks(range(len(levels)), [f"level {level}" for level in levels], color="#707070")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title(f"{genome.neurons:,} neurons, {len(specimen.wiring):,} connections")
    centred: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 5.6 * inches}

    boxes = {}
    for row in specimen.sheets():
        (x, y), name = places[row["name"]], row["name"]
        corner = (x - _BOX[0] / 2, y - _BOX[1] / 2)
        box = FancyBboxPatch(corner, *_BOX, boxstyle="round,pad=0,rounding_size=0.05", zorder=3)
        box.set(facecolor=_ROLES[row["role"]], edgecolor="#404040")
        boxes[name] = axes.add_patch(box)
        axes.text(x, y + 0.07, name if len(name) <= 13 else name[:12] + "…", weight="bold", **centred)
        axes.text(x, y - 0.08, f"{row['shape'][0]} x {row['shape'][1]} {row['role']}", **centred)

    for row in specimen.links():
        source, target = row["source"], row["target"]
        counts = {"trainable": row["trainable"], "fixed": row["fixed"], "I0": row["i0"]}
        for turn, line in enumerate(line for line in counts if counts[line]):
            a, b = np.array(places[source]), np.array(places[target])
            ends: dict[str, Any] = {}
            if source == target:
                a, b = a - (0.34, _BOX[1] / 2), a - (0.16, _BOX[1] / 2)
                bend, along = 1.7 + 1.5 * turn, 0.5
            else:
                rise, ends = abs(b[1] - a[1]), {"patchA": boxes[source], "patchB": boxes[target]}
                bend = 0.25 * turn + (_bend(places[source], places[target], points) if rise else -0.7)
                along = 0.5 / max(1, rise) + 0.06 * (
                    rise > 1
                )  # between levels, where no sheet hides the count
            arrow = FancyArrowPatch(tuple(a), tuple(b), shrinkA=0, shrinkB=1, **_LINES[line], **ends)
            axes.add_patch(arrow).set(arrowstyle="-|>", connectionstyle=f"arc3,rad={bend}", mutation_scale=11)
            x, y = _on_curve(a, b, bend, along) - (0, 0.07 * (source == target))
            ground = {"facecolor": PAPER, "edgecolor": "none", "pad": 0.8}
            axes.text(x, y, f"{counts[line]:,}", color=_LINES[line]["color"], bbox=ground, **centred)
    keys = [Line2D([], [], label=line, **style) for line, style in _LINES.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3, frameon=False)
    return figure


def sigmoid_plot(specimen: Specimen, name: str) -> Figure:
    """A sheet's response table, and the inverse with which a wanted output becomes a wanted input."""
    response = specimen.genome.response(name)
    figure = new_figure(9, 3.8)
    figure.suptitle(f"Sheet {name}: onset {response.onset}, saturation {response.saturation}")
    forward, backward = figure.subplots(1, 2)
    inputs = np.arange(round(response.saturation * 1.1) + response.onset + 1)
    outputs = sigmoid.table(response)[np.clip(inputs, response.onset, response.saturation) - response.onset]
    forward.plot(inputs, outputs, drawstyle="steps-mid")
    forward.axvspan(response.onset, response.saturation, alpha=0.08)
    forward.set(title="Sigmoid", xlabel="input", ylabel="output")
    backward.plot(sigmoid.inverse(response), drawstyle="steps-mid")
    backward.axhspan(response.onset, response.saturation, alpha=0.08)
    backward.set(title="Inverse", xlabel="output", ylabel="input")
    for axes in (forward, backward):
        axes.grid(alpha=0.3)
    return figure


def sheet_picture(specimen: Specimen, name: str) -> Figure:
    """A sheet's terminals (with no input, its fan-in and fan-out), then the weights into it."""
    genome, wiring = specimen.genome, specimen.wiring
    sheet, span = genome.sheet(name), genome.span(name)
    maps = specimen.terminals or {"fan-in": specimen.fan_in, "fan-out": specimen.fan_out}
    into = (wiring.target >= span.start) & (wiring.target < span.stop)
    feed = 2 * wiring.link + (wiring.kind == Kind.I0)
    feeds = np.unique(feed[into]).tolist()
    shown = feeds[:_MAX_PANELS]

    figure = new_figure(10, 2.9 + 3.4 * len(shown))
    more = f" (the first {len(shown)} of {len(feeds)} sources)" if len(feeds) > len(shown) else ""
    figure.suptitle(f"Sheet {name}, {sheet.shape[0]} x {sheet.shape[1]}{more}", weight="bold")
    rows = figure.subfigures(1 + len(shown), squeeze=False, height_ratios=[2.6] + [3.4] * len(shown))[:, 0]
    for axes, title in zip(rows[0].subplots(1, len(maps), squeeze=False)[0], maps, strict=True):
        _map(axes, title, maps[title][span.start : span.stop].reshape(sheet.shape))
    for row, code in zip(rows[1:], shown, strict=True):
        _feed(row, specimen, sheet, feed == code, code // 2, bool(code % 2))
    return figure


def _count_from_one(axes: Axes, values: NDArray[Any], **options: Any) -> Any:
    """Draw a matrix whose rows and columns count from 1."""
    rows, columns = values.shape
    aspect: Any = "equal" if max(rows, columns) <= 4 * min(rows, columns) else "auto"
    image = axes.imshow(values, extent=(0.5, columns + 0.5, rows + 0.5, 0.5), aspect=aspect, **options)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    return image


def _map(axes: Axes, title: str, values: NDArray[Any]) -> None:
    signed, top = values.min() < 0, max(1, np.abs(values).max())
    image = _count_from_one(axes, values, cmap="RdBu_r" if signed else "Blues", vmin=-top * signed, vmax=top)
    axes.set_title(title, fontsize=10)
    if values.shape[0] > 12 or values.shape[1] > 5:
        axes.figure.colorbar(
            image, cax=axes.inset_axes((1.04, 0, 0.05, 1)), ticks=MaxNLocator(4, integer=True)
        )
        return
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if abs(value) > 0.6 * top else "black"
        axes.text(column + 1, row + 1, str(value), ha="center", va="center", fontsize=8, color=colour)


def _feed(
    row: SubFigure, specimen: Specimen, sheet: Sheet, chosen: NDArray[np.bool_], link: int, i0: bool
) -> None:
    """The weights from one sheet and, if they learn, their catalysts. Grey marks no connection."""
    genome, wiring = specimen.genome, specimen.wiring
    source = genome.sheet(genome.links[link].source)
    tiled = min(source.shape) > 1
    count = min(sheet.size, max(1, _MAX_PIXELS // source.size), _MAX_TILES if tiled else sheet.size)
    targets = wiring.target - genome.span(sheet.name).start
    chosen = chosen & (targets < count)
    cells = targets[chosen], wiring.source[chosen] - genome.span(source.name).start

    weights, catalysts = np.full((2, count, source.size), np.nan)
    weights[cells] = catalysts[cells] = 0
    np.add.at(weights, cells, wiring.weight[chosen] / WEIGHT_ONE)
    np.maximum.at(catalysts, cells, wiring.catalyst[chosen] / FULL_CATALYST)
    top = np.abs(weights[cells]).max(initial=0.001)
    panels = [("I0 weights" if i0 else "Weights", weights, "RdBu_r", -top, top)]
    if wiring.catalyst[chosen].any():
        panels.append(("Catalyst left", catalysts, "viridis", 0, 1))

    part = f", first {count} neurons" if count < sheet.size else ""
    places = row.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, values, colours, low, high) in zip(places, panels, strict=True):
        scale = {"cmap": colormaps[colours].with_extremes(bad="#d4d4d4"), "vmin": low, "vmax": high}
        if tiled:
            as_it_lies = count == sheet.size and min(sheet.shape) > 1
            across = sheet.shape[1] if as_it_lies else math.isqrt(2 * count) + 1
            image = _tiles(axes, values.reshape(count, *source.shape), min(across, count), scale)
            axes.set_xlabel(f"one tile per neuron{part}")
        else:
            image = _count_from_one(axes, values, **scale)
            axes.set(xlabel="source", ylabel=f"neuron{part}")
        axes.set_title(f"{title} from {source.name}" if values is weights else title, fontsize=10)
        row.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.035, 1)))


def _tiles(axes: Axes, tiles: NDArray[np.float64], across: int, scale: dict[str, Any]) -> Any:
    count, rows, columns = tiles.shape
    down = -(-count // across)
    mosaic = np.pad(tiles, ((0, down * across - count), (0, 0), (0, 0)), constant_values=np.nan)
    image = axes.imshow(
        mosaic.reshape(down, across, rows, columns).swapaxes(1, 2).reshape(down * rows, -1), **scale
    )
    axes.set_xticks(np.arange(1, across) * columns - 0.5, labels=[])
    axes.set_yticks(np.arange(1, down) * rows - 0.5, labels=[])
    axes.tick_params(length=0)
    axes.grid(color="white", linewidth=2.5)
    axes.spines[:].set_visible(False)
    return image
