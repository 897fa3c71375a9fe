"""Both processors in one design: LILARTI is taught to steer a turtle to the dot, and then steers alone."""

import functools
import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from aplysia.golden.steering.params import SENSES
from aplysia.golden.temperon.formats import NEAR, WORLD_ONE
from aplysia.lab.engines import Engine
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS, TRAIL_COLOURS, draw_trail, plain
from aplysia.lab.files.plots import new_figure
from aplysia.lab.steering import Steering, to_the_dot

DOT, REACH = (0.5, 0.5), 0.02
"""The dot is reached within four strides, a tenth of the distance at which it is sensed as near."""
STAGES = {"untaught": None, "taught": to_the_dot, "alone": None}
"""The teacher in each."""
_TITLES = "Untaught", "With the teacher", "Alone, from new starts"
_LOOK_EVERY, _TRAILS = 50, 25


class Walk(NamedTuple):
    """What happened from one start."""

    reached: bool
    poses: NDArray[np.int32]
    """Up to the dot, or to the limit."""
    patterns: set[int]
    """Of the pupil's senses. These and the passes include the steps until the host next looked."""
    passes: int


def run(setting: Setting) -> Result:
    starts, limit = ((1, 2, 2), 300) if setting.small else ((10, 20, 100), 1000)
    seeds = setting.seed_range(10, 2)
    pupils = setting.map(functools.partial(school, setting.engine, starts, limit), seeds)
    table = [{"seed": seed, **measures(walks)} for seed, (walks, _) in zip(seeds, pupils, strict=True)]
    lines, figure = [], new_figure(13, 3.9)
    *worlds, curve = figure.subplots(1, 4, width_ratios=(1, 1, 1, 1.15))
    for axes, stage, title, count in zip(worlds, STAGES, _TITLES, starts, strict=True):
        shares, passes = ([row[f"{stage}_{name}"] for row in table] for name in ("reached", "passes"))
        lines.append(
            f"{title}: reached the dot from {np.mean(shares):.1%} of {count} starts "
            f"(mean of {len(seeds)} seeds; worst {min(shares):.0%}), with {np.mean(passes):.0f} passes"
        )
        _draw_walks(axes, pupils[0][0][stage][:_TRAILS])
        axes.set(title=title, xlabel=f"{np.mean(shares):.1%} reach the dot, over all seeds")
    _draw_passes(plain(curve), [[walk.passes for walk in walks["taught"]] for walks, _ in pupils])
    figure.suptitle(
        "LILARTI's turtle (blue) and a Temperon's (yellow): trails of the first seed", fontsize=13
    )
    return Result(figure, table, "\n".join(lines), sum(cycles for _, cycles in pupils))


def school(
    engine: str | Engine, starts: tuple[int, ...], limit: int, seed: int
) -> tuple[dict[str, list[Walk]], int]:
    """One pupil's walks in each stage, every one from a new start, and the cycles checked."""
    rng, walks = np.random.default_rng([seed, 7]), {}
    with Steering(seed=seed, engine=engine) as world:
        for (stage, teacher), count in zip(STAGES.items(), starts, strict=True):
            world.listen_to(teacher)
            walks[stage] = [_walk(world, rng, limit) for _ in range(count)]
        return walks, world.cycles_checked


def measures(walks: dict[str, list[Walk]]) -> dict[str, float]:
    """One pupil's row of the table."""
    row: dict[str, float] = {}
    for stage, its_walks in walks.items():
        row[f"{stage}_reached"] = float(np.mean([walk.reached for walk in its_walks]))
        row[f"{stage}_median_steps"] = float(np.median([len(walk.poses) for walk in its_walks]))
        row[f"{stage}_passes"] = sum(walk.passes for walk in its_walks)
    taught, alone = ({met for walk in walks[stage] for met in walk.patterns} for stage in ("taught", "alone"))
    company = [any(met >> SENSES.index("company") & 1 for met in walk.patterns) for walk in walks["alone"]]
    row |= {"patterns_taught": len(taught), "patterns_new": len(alone - taught)}
    return row | {"alone_with_company": float(np.mean(company))}


def _walk(world: Steering, rng: np.random.Generator, limit: int) -> Walk:
    """Put both turtles anywhere, facing any way, so long as the pupil is not yet near the dot."""
    poses = np.array([DOT])
    while math.dist(poses[0, :2], DOT) < NEAR / WORLD_ONE:
        poses = rng.uniform((-1, -1, 0), (1, 1, math.tau), (2, 3))
    world.place(poses[0], poses[1], DOT)
    trail, patterns, passes = np.zeros((0, 2, 3), np.int32), set(), 0
    while (
        not (there := np.hypot(*(trail[:, 0, :2] / WORLD_ONE - DOT).T) < REACH).any() and len(trail) < limit
    ):
        steps = world.run(_LOOK_EVERY)
        trail, passes = np.concatenate([trail, steps.pose], dtype=np.int32), passes + int(steps.passes.sum())
        patterns |= set(steps.senses[:, 0].tolist())
    return Walk(bool(there.any()), trail[: there.argmax() + 1 if there.any() else limit], patterns, passes)


def _draw_walks(axes: Axes, walks: list[Walk]) -> None:
    dot = round(DOT[0] * WORLD_ONE), round(DOT[1] * WORLD_ONE)
    for turtle in 1, 0:
        for walk in walks:
            trail = walk.poses[:, turtle]
            draw_trail(axes, trail, dot, TRAIL_COLOURS[turtle])
            axes.plot(*trail[0, :2] / WORLD_ONE, "o", color=TRAIL_COLOURS[turtle], markersize=2.5)


def _draw_passes(axes: Axes, passes: list[list[int]]) -> None:
    lessons = np.arange(1, len(passes[0]) + 1)
    axes.plot(lessons, np.transpose(passes), color=COLOURS[2], linewidth=0.6, alpha=0.6)
    axes.plot(
        lessons, np.mean(passes, axis=0), color=COLOURS[0], linewidth=2, label=f"mean of {len(passes)} seeds"
    )
    axes.set(title="Learning passes", xlabel="walk with the teacher", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)
