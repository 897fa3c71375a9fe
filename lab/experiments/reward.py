"""Our rewarded turtle, against learning off, the thesis's rule and a scripted pilot."""

import functools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from aplysia.golden.temperon import formats, world
from aplysia.golden.temperon.formats import NEAR, STRIDE, WORLD_ONE
from aplysia.lab.engines import Engine
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS, Trail, draw_trail, plain
from aplysia.lab.experiments._statistics import mean
from aplysia.lab.files.plots import new_figure
from aplysia.lab.temperon.temperon import Temperon
from aplysia.lab.terminal import aligned

PILOT = "scripted pilot"
ARMS: dict[str, dict[str, Any]] = {
    "reward": {"reward": True},
    "learning off": {"reward": True, "learning": False},
    "the thesis's rule": {},
    PILOT: {},
    **{f"reward, {cells} cells": {"reward": True, "cells": cells} for cells in (2, 64, 256)},
}
_FEWER = {"reward, 256 cells": 20}
_NEAR_SENSE, _TRAIL_STEPS = formats.SENSES.index("near"), 12_000

Place = tuple[int, int]


class Found(NamedTuple):
    """What one seed did in one arm."""

    near: float
    catches: int
    trail: Trail
    cycles_checked: int = 0


def run(setting: Setting) -> Result:
    seeds, (stay, chase) = setting.seed_range(100, 2), (600, 300) if setting.small else (100_000, 20_000)
    arms = list(ARMS)[: 4 if setting.small else None]
    measure = functools.partial(_measure, setting.engine, stay, chase)
    found = {arm: setting.map(measure, [(arm, seed) for seed in seeds[: _FEWER.get(arm)]]) for arm in arms}
    near = {arm: mean([each.near for each in found[arm]]) for arm in arms}
    catches = {arm: mean([each.catches for each in found[arm]]) for arm in arms}
    titles = {
        "near": f"Near the dot in steps {stay // 2:,} to {stay:,}",
        "catches": f"Catches in {chase:,} steps",
    }

    figure = new_figure(12, 7)
    above, below = np.ravel(np.array(figure.subfigures(2, 1)))
    for axes, arm in zip(above.subplots(1, 4), arms, strict=False):
        draw_trail(axes, found[arm][0].trail, next(_dots(0)))
        axes.set_title(arm)
    table = []
    for axes, name, estimates in zip(below.subplots(1, 2, sharey=True), titles, (near, catches), strict=True):
        table += [{"arm": arm, "measure": name, **estimates[arm].cells()} for arm in arms]
        value, _, high = np.array(list(estimates.values())).T
        colours = [COLOURS[0 if arm.startswith("reward") else 2] for arm in arms]
        plain(axes).barh(arms, value, xerr=high - value, color=colours)
        axes.set(title=titles[name], ylim=(len(arms) - 0.5, -0.5))
    size = f"{len(seeds)} seeds, with 95% intervals; 16 cells unless it says otherwise"
    size += "".join(f"; {most} seeds for {arm}" for arm, most in _FEWER.items() if most < len(seeds))
    figure.suptitle(
        f"Learning from reward: the first seed's first steps, and the mean over\n{size}", fontsize=13
    )
    rows = [["", *titles.values()], *([arm, f"{near[arm]:.1%}", f"{catches[arm]:.1f}"] for arm in arms)]
    cycles = sum(each.cycles_checked for arm in arms for each in found[arm])
    return Result(figure, table, f"{size}\n{aligned(rows, left=3)}", cycles)


def _dots(seed: int) -> Iterator[Place]:
    """Places anywhere in the world. Every arm meets the same ones."""
    rng = np.random.default_rng([seed, 16])
    while True:
        x, y = rng.integers(-WORLD_ONE, WORLD_ONE, 2).tolist()
        yield x, y


def _is_near(pose: tuple[int, ...], dot: Place) -> bool:
    return world.within(dot[0] - pose[0], dot[1] - pose[1], NEAR)


def _next_dot(dots: Iterator[Place], pose: tuple[int, ...]) -> Place:
    return next(dot for dot in dots if not _is_near(pose, dot))


def _measure(engine: str | Engine, stay: int, chase: int, task: tuple[str, int]) -> Found:
    """Two runs from the same start: in one the dot stays put, and in the other it jumps when it is near."""
    arm, seed = task
    if arm == PILOT:
        return _pilot(seed, stay, chase)
    with Temperon(seed=seed, engine=engine, **ARMS[arm]) as network:
        start = network.state
        start.dot = next(_dots(seed))
        network.state = start
        watched = network.run(stay)
        trail = np.rint(watched.pose[: _TRAIL_STEPS if seed == 0 else 0] * WORLD_ONE).astype(np.int32)

        dots, catches = _dots(seed), 0
        start.dot = _next_dot(dots, start.pose)
        network.state = start
        while (state := network.last_known()).step < chase:
            # No catch can come sooner than this, even across an edge.
            gaps = (abs(a - b) for a, b in zip(state.pose, state.dot, strict=False))
            away = math.hypot(*(min(gap, 2 * WORLD_ONE - gap) for gap in gaps))
            network.run(min(max(int(0.99 * (away - NEAR) / STRIDE), 1), chase - state.step))
            if _is_near(network.last_known().pose, state.dot):
                state, catches = network.state, catches + 1
                state.dot = _next_dot(dots, state.pose)
                network.state = state
        near = float(watched.senses[stay // 2 :, _NEAR_SENSE].mean())
        return Found(near, catches, trail, network.cycles_checked)


def _piloted(pose: tuple[int, int, int], dot: Place) -> tuple[int, int, int]:
    """From the same senses: turn until pointing at the dot, and walk while doing so."""
    x, y, heading = pose
    senses = world.sense(dot[0] - x, dot[1] - y, heading)
    pointing, right = (senses >> formats.SENSES.index(name) & 1 for name in ("pointing", "right"))
    return world.move(*pose, formats.FORWARD if pointing else formats.RIGHT if right else formats.LEFT)


def _pilot(seed: int, stay: int, chase: int) -> Found:
    trail, dot = [(0, 0, 0)], next(_dots(seed))
    while len(trail) < stay and not _is_near(trail[-1], dot):  # and there it stops
        trail.append(_piloted(trail[-1], dot))
    pose, dots, catches = trail[0], _dots(seed), 0
    dot = _next_dot(dots, pose)
    for _ in range(chase):
        if _is_near(pose := _piloted(pose, dot), dot):
            dot, catches = _next_dot(dots, pose), catches + 1
    return Found(min((stay - len(trail) + 1) / (stay - stay // 2), 1), catches, np.array(trail, np.int32))
