"""The thesis's test set 5: the same network again, with the dot moved by as little as 0.001%."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._comparison import ARMS, LEARNING
from aplysia.lab.experiments._drawing import COLOURS, TRAIL_COLOURS, draw_trail, plain
from aplysia.lab.experiments._statistics import median, share
from aplysia.lab.experiments._turtles import Colony, Floats, Twins
from aplysia.lab.files.plots import new_figure
from aplysia.lab.sweeps.temperon import TemperonTrial

MOVES = (0.001, 0.01, 0.1, 1, 10)
"""In percent of both the dot's coordinates. The first is the thesis's."""
THESIS_STEPS = 7000

Found = dict[tuple[float, str], Floats]


def run(setting: Setting) -> Result:
    colony = Colony(setting)
    found = colony.measure({(move, arm): Twins(*_pair(colony, move, arm)) for move in MOVES for arm in ARMS})
    by = min(THESIS_STEPS, colony.steps)
    table, lines = [], [f"Of {len(colony.seeds):,} seeds, those that differ within {by:,} steps:"]
    for (move, arm), (differ, apart) in found.items():
        estimates = {
            "differ": share(differ <= by),
            "diverged": share(apart <= by),
            "time_to_diverge": median(apart),
        }
        if (parted := np.isfinite(apart)).any():
            estimates["steps_from_differing_to_diverging"] = median(apart[parted] - differ[parted])
        table += [{"move_percent": move, "arm": arm, "measure": k, **e.cells()} for k, e in estimates.items()]
        if arm == LEARNING:
            off = share(found[move, "learning off"][0] <= by)
            lines.append(f"  dot moved by {move:g}%: {estimates['differ']:.1%}; with learning off, {off:.1%}")

    figure = new_figure(13, 4.9)
    example, over_time, by_move = figure.subplots(1, 3)
    _draw_example(example, colony, found)
    _draw_over_time(plain(over_time), colony, found)
    _draw_by_move(plain(by_move), found, by)
    figure.suptitle(
        f"Sensitive dependence on the dot's place\n{len(colony.seeds):,} seeds, with 95% intervals"
    )
    return Result(figure, table, "\n".join(lines), colony.cycles_checked)


def _pair(colony: Colony, move: float, arm: str) -> list[TemperonTrial]:
    return [colony.trial({**ARMS[arm], "dot_x": at, "dot_y": at}) for at in (0.5, 0.5 * (1 + move / 100))]


def _draw_example(axes: Axes, colony: Colony, found: Found) -> None:
    """The first seed whose trails come apart under the smallest move, if any does."""
    differ, apart = found[MOVES[0], LEARNING]
    seed, pair = int(np.isfinite(apart).argmax()), _pair(colony, MOVES[0], LEARNING)
    trails = colony.trails(pair, colony.seeds[seed])
    shared = int(min(differ[seed], colony.steps))
    draw_trail(axes, trails[0][:shared], pair[0].dot, "#8a93a5")
    for trail, colour in zip(trails, TRAIL_COLOURS, strict=True):
        draw_trail(axes, trail[shared - 1 :], pair[0].dot, colour)
    axes.set(
        title=f"Seed {colony.seeds[seed]}, dot moved by {MOVES[0]:g}%",
        xlabel=f"grey: the {shared:,} steps that both runs share",
    )


def _draw_over_time(axes: Axes, colony: Colony, found: Found) -> None:
    times = np.linspace(0, colony.steps, 201)
    for number, move in reversed(list(enumerate(MOVES))):
        value, low, high = np.array([share(found[move, LEARNING][1] <= time) for time in times]).T
        colour = colormaps["viridis"](number / len(MOVES))
        axes.plot(times, value, color=colour, label=f"{move:g}%")
        axes.fill_between(times, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set(title="Runs that have come 0.2 apart", xlabel="step", xlim=(0, colony.steps), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(
        title="dot moved by",
        frameon=False,
        ncols=5,
        loc="upper center",
        fontsize=8,
        handlelength=1,
        columnspacing=0.8,
    )


def _draw_by_move(axes: Axes, found: Found, by: int) -> None:
    for arm, colour in zip(ARMS, COLOURS, strict=False):
        value, low, high = np.array([share(found[move, arm][0] <= by) for move in MOVES]).T
        axes.errorbar(MOVES, value, (value - low, high - value), color=colour, marker="o", ms=4, label=arm)
    axes.set(title=f"Runs that differ at all within {by:,} steps", xlabel="dot moved by", xscale="log")
    axes.set_xticks(MOVES, [f"{move:g}%" for move in MOVES])
    axes.set_ylim(-0.02, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="upper left")
