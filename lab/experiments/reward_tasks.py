"""Our rewarded Temperon on three of Gymnasium's tasks, against learning off and the thesis's rule."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.lab.engines import Engine
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS, plain
from aplysia.lab.experiments._statistics import mean, share
from aplysia.lab.extras import need
from aplysia.lab.files.plots import new_figure
from aplysia.lab.temperon.agent import Agent
from aplysia.lab.terminal import aligned

TASKS = {"CartPole-v1": 100, "FrozenLake-v1": 20, "Acrobot-v1": 2}
"""With each task's seeds. The controls take at most 10."""
ARMS: dict[str, dict[str, Any]] = {
    "reward": {},
    "learning off": {"learning": False},
    "the thesis's rule": {"reward": False, "forced_oscillation": False},
}


def run(setting: Setting) -> Result:
    need("gymnasium")
    import gymnasium

    episodes, cycles = 6 if setting.small else 600, 0
    last, table, figure = episodes // 6, [], new_figure(12, 4)
    rows = [["", "", "seeds", f"mean of the last {last} of {episodes} episodes", "seeds that solve it"]]
    tasks = list(TASKS)[: 1 if setting.small else None]
    for axes, task in zip(figure.subplots(1, len(tasks), squeeze=False)[0], tasks, strict=True):
        goal = gymnasium.spec(task).reward_threshold
        for colour, arm in zip(COLOURS, ARMS, strict=False):
            seeds = setting.seed_range(TASKS[task], 2)[: 10 if ARMS[arm] else None]
            courses = setting.map(functools.partial(course, setting.engine, task, ARMS[arm], episodes), seeds)
            totals, cycles = np.array([each for each, _ in courses]), cycles + sum(n for _, n in courses)
            scores = totals[:, -last:].mean(axis=1)
            found = {"score": mean(scores), "solved": share(scores >= goal)}
            about = {"task": task, "arm": arm, "seeds": len(seeds)}
            table += [{**about, "measure": name, **estimate.cells()} for name, estimate in found.items()]
            rows.append([task, arm, str(len(seeds)), f"{found['score']:.4g}", f"{found['solved']:.0%}"])
            axes.plot(totals.mean(axis=0), color=colour, linewidth=0.9, label=arm)
        plain(axes).set(title=task, xlabel="episode", ylabel="the task's reward, mean over seeds")
        axes.axhline(goal, color="grey", linestyle=":", label="solved")
    axes.legend(frameon=False)
    return Result(figure, table, aligned(rows, left=5), cycles)


def course(
    engine: str | Engine, task: str, design: dict[str, Any], episodes: int, seed: int
) -> tuple[NDArray[np.float64], int]:
    """Each episode's reward for one agent, and the cycles checked."""
    import gymnasium

    agent = Agent(gymnasium.make(task), seed=seed, engine=engine, **design)
    with agent.network:
        return agent.play(episodes), agent.network.cycles_checked
