"""The thesis's likelihood-of-change curves: how often a source must be active for its weights to change."""

import math

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from aplysia.golden.temperon.formats import LEVEL_FRACTION, WEIGHT_STEP
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS, plain
from aplysia.lab.experiments._statistics import Estimate, mean
from aplysia.lab.files.plots import INK, new_figure
from aplysia.lab.temperon.temperon import Temperon

PERIODS = np.arange(1, 9)
STEPS, STEPS_DRAWN = 140, 60
"""A weight that starts at -3 stays negative for this long, so no cell fires and each mark adds 0.1 to it."""


def run(setting: Setting) -> Result:
    regular = np.arange(1, STEPS + 1)[:, None] % PERIODS == 0
    weights = np.full((2, 2 + len(PERIODS)), -3.0)
    np.fill_diagonal(weights, 0)
    seeds = setting.seed_range(1000, 4)
    with Temperon(weights=weights, turtle=False, engine=setting.engine) as network:
        start = network.state

        def marks() -> NDArray[np.int64]:
            return np.asarray((network.state.weights[2:, 0] - start.weights[2:, 0]) // WEIGHT_STEP, np.int64)

        levels, marked, at_random = [], [], []
        for senses in regular:
            network.step(senses)
            levels.append(network.state.levels[2:] / 2**LEVEL_FRACTION)
            marked.append(marks())
        for seed in seeds:
            network.state = start
            network.run(senses=np.random.default_rng(seed).random(regular.shape) < 1 / PERIODS)
            at_random.append(marks())
        cycles = network.cycles_checked

    counts, chance = np.array(marked), [mean(column) for column in np.array(at_random).T]
    table, lines = [], []
    for column, period in enumerate(PERIODS.tolist()):
        first = (int(counts[:, column].astype(bool).argmax()) + 1) // period if counts[-1, column] else None
        row: dict[str, float | None] = {
            "period": period,
            "stimuli_to_first_mark": first,
            "marks": int(counts[-1, column]),
        }
        row |= {"last_level": levels[-1][column], "limit_without_marks": 0.1 / (1 - math.exp(-0.1 * period))}
        table.append(row | {f"random_marks_{name}": x for name, x in chance[column].cells().items()})
        lines.append(
            f"1 step in {period}: {f'marked after {first} stimuli' if first else 'never marked'}; "
            f"at random, {chance[column]:.2f} marks in {STEPS} steps"
        )

    figure = new_figure(12, 5.6)
    grid = figure.add_gridspec(3, 2, width_ratios=(3, 2))
    for column in range(3):
        axes = plain(figure.add_subplot(grid[column, 0]))
        _draw_curve(axes, int(PERIODS[column]), np.array(levels)[:, column], counts[:, column])
    axes.set_xlabel("step")
    _draw_marks(plain(figure.add_subplot(grid[:, 1])), counts[-1], chance, len(seeds))
    figure.suptitle("Likelihood of change", fontsize=13)
    return Result(figure, table, "\n".join(lines), cycles)


def _draw_curve(axes: Axes, period: int, levels: NDArray[np.float64], marks: NDArray[np.int64]) -> None:
    """The level after each stimulus is measured. The decay between two is drawn from its formula."""
    steps = np.arange(period, STEPS_DRAWN + 1, period)
    after, ages = levels[steps - 1], np.linspace(0, period, 12)
    decays = np.append(0.1, after[:-1])[:, None] * np.exp(-0.1 * ages)
    peaks = decays[:, -1] + 0.1
    times = np.column_stack([steps[:, None] - period + ages, steps])
    axes.plot(times.reshape(-1), np.column_stack([decays, peaks]).reshape(-1), color=COLOURS[1], linewidth=1)
    axes.plot(steps, after, ".", color=COLOURS[1])
    marked = np.diff(marks[steps - 1], prepend=0) > 0
    axes.plot(steps[marked], peaks[marked], "*", color=COLOURS[0], markersize=11)
    axes.axhline(0.5, color=INK, linestyle=":", linewidth=1)
    axes.set(xlim=(0, STEPS_DRAWN + 1), ylim=(0, 0.6), ylabel="level", yticks=[0.1, 0.3, 0.5])
    outcome = "marked (stars) on reaching 0.5" if marked.any() else "never marked"
    axes.set_title(f"Active 1 step in {period}: {outcome}", loc="left", fontsize=10)


def _draw_marks(axes: Axes, regular: NDArray[np.int64], chance: list[Estimate], seeds: int) -> None:
    value, low, high = np.array(chance).T
    axes.bar(PERIODS - 0.2, regular, 0.4, color=COLOURS[1], label="at even intervals")
    label = f"at random ({seeds:,} seeds, 95% intervals)"
    axes.bar(PERIODS + 0.2, value, 0.4, yerr=(value - low, high - value), color=COLOURS[0], label=label)
    axes.set(title=f"Marks in {STEPS} steps", xlabel="steps per stimulus", xticks=PERIODS)
    axes.legend(frameon=False)
