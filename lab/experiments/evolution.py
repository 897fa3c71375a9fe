"""The report's simulated evolution: which wirings count dots, and how few connections other data needs."""

import functools
from typing import Any

import numpy as np

from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import Genome
from aplysia.lab.evolution.breeding import Contest, breed, front
from aplysia.lab.evolution.running import draw_front
from aplysia.lab.experiments import Result, Setting
from aplysia.lab.experiments._drawing import COLOURS
from aplysia.lab.experiments._learners import Found, Key, Trial
from aplysia.lab.experiments._statistics import mean
from aplysia.lab.experiments.counting import patterns
from aplysia.lab.extras import need
from aplysia.lab.files.plots import new_figure
from aplysia.lab.lilarti.datasets import Data, load_data
from aplysia.lab.lilarti.network import Network
from aplysia.lab.terminal import aligned

TASKS = {"dots": (16, 8, 8), "digits": (16, 8, None), "breast cancer": (12, 4, None)}
"""Each search's population and generations, and the epochs of a trial if they are not the usual ones."""
MEASURES = {"connections": ",.0f", "held back": ".1%", "test": ".1%"}
SEARCHES = ("evolution", "random search")


def run(setting: Setting) -> Result:
    need("sklearn")
    seeds = setting.seed_range(5, 2)
    work = [(task, Trial(seed, setting.engine, setting.small)) for task in TASKS for seed in seeds]
    found, figure = setting.map(_trial, work), new_figure(13, 4.6)
    table: list[dict[str, Any]] = []
    cells = [["", "", *MEASURES]]
    for number, (task, axes) in enumerate(zip(TASKS, figure.subplots(1, len(TASKS)), strict=True)):
        runs = found[number * len(seeds) :][: len(seeds)]
        means = {key: mean([run.scores[key] for run in runs]) for key in runs[0].scores}
        table += [
            {"data": task, "net": key[0], "measure": key[1], **its.cells()} for key, its in means.items()
        ]
        for net in dict.fromkeys(key[0] for key in means):
            found_for = ((means.get((net, measure)), form) for measure, form in MEASURES.items())
            cells.append([task, net, *(format(its.value, form) if its else "" for its, form in found_for)])
        for search, colour in zip(SEARCHES, COLOURS, strict=False):
            draw_front(axes, runs[0].pictures[search], search, colour)
        axes.set_title(f"{task.capitalize()}, seed 0")
    axes.legend(frameon=False, loc="lower right")
    figure.suptitle("Genomes bred, and genomes drawn at random", fontsize=13)
    counters = [f"  {_wiring(front(run.pictures['evolution'])[-1].genome)}" for run in found[: len(seeds)]]
    summary = "\n".join([aligned(cells, left=2), "Each seed's best counter of dots:", *counters])
    return Result(figure, table, summary, sum(run.cycles_checked for run in found))


def _trial(work: tuple[str, Trial]) -> Found:
    """Searches run on the model, within a third of the sized net. What they pick then runs on the engine."""
    task, trial = work
    population, generations, epochs = (4, 2, 2) if trial.small else TASKS[task]
    training, unseen = _data(task, trial.seed).split(seed=trial.seed)
    if trial.small:
        training, unseen = training.split(60)[0], unseen.split(60)[0]
    sized = Network.for_data(training, seed=trial.seed).net
    contest, most = Contest.on(training, trial.seed, epochs), len(sized.wiring) // 3
    accuracy = functools.cache(contest.accuracy)  # the two searches start with the same genomes
    plans = zip(SEARCHES, ((population, generations), (population * generations, 1)), strict=True)
    tried = {
        name: breed(contest, lambda young: list(map(accuracy, young)), *plan, most) for name, plan in plans
    }
    widths = range(len(sized.neurons(Role.HIDDEN)) // 3, 0, -1)
    narrowed = next(n for n in widths if len(Network.for_data(training, hidden=n).net.wiring) <= most)
    nets: dict[str, dict[str, Any]] = {"sized net": {}, "sized net, narrowed": {"hidden": narrowed}}
    scores: dict[Key, float] = {}
    for name, beings in tried.items():
        best = front(beings)[-1]
        nets[name], scores[name, "held back"] = {"genome": best.genome}, best.accuracy
    cycles = 0
    for name, net in nets.items():
        answers = trial.learn(training, unseen.values, **net)
        scores[name, "connections"] = len(Network.for_data(training, seed=trial.seed, **net).net.wiring)
        scores[name, "test"] = float(np.mean((answers.classes == unseen.known_labels).all(axis=1)))
        cycles += answers.cycles_checked
    scale, pixels = training.form.white or 1, training.form.pixels
    mlp = trial.mlp(training.values / scale, training.known_labels.squeeze(), standardise=not pixels)
    scores["MLP", "connections"] = sum(weights.size for weights in mlp[-1].coefs_ + mlp[-1].intercepts_)
    scores["MLP", "test"] = mlp.score(unseen.values / scale, unseen.known_labels.squeeze())
    return Found(scores, cycles, tried)


def _data(task: str, seed: int) -> Data:
    from sklearn.datasets import load_breast_cancer

    if task == "dots":
        return patterns(300, seed)
    return load_data("digits") if task == "digits" else Data.of(*load_breast_cancer(return_X_y=True))


def _wiring(genome: Genome) -> str:
    """In words, what each hidden sheet and the outputs see."""
    parts = []
    for link in genome.links:
        (bundle,), target = link.bundles, genome.sheet(link.target)
        if link.source.startswith(("input", "hidden")) and link.target.startswith(("hidden", "output 1")):
            region = "{} x {}".format(*(2 * n + 1 for n in bundle.reach)) if bundle.reach else "all"
            who = f"{link.target} ({target.size})" if link.target.startswith("hidden") else "each output"
            drawn = f"{bundle.fan_in} from " * bool(bundle.fan_in)
            parts.append(
                f"{who} {'learns' if bundle.catalyst else 'adds up'} {drawn}{region} of {link.source}"
            )
    return "; ".join(parts)
