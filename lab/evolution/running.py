"""Running a search into a folder, from wherever an earlier run stopped, and writing what it found."""

import hashlib
import importlib.metadata
import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter
from tqdm import tqdm

from aplysia.golden.cache import digest
from aplysia.golden.errors import Failure, InputError
from aplysia.golden.lilarti.genome import Genome
from aplysia.lab.evolution.breeding import Being, Contest, front
from aplysia.lab.files import write_together
from aplysia.lab.files.plots import ACCENT, INK, new_figure, save_figure
from aplysia.lab.files.tables import write_table
from aplysia.lab.lilarti.genomes.toml import format_genome
from aplysia.sim.executor import Executor

JOURNAL, BEST, TRIALS, FRONT = "trials.sqlite", "best.toml", "trials.csv", "front.png"


class Judge:
    """Has the executor try each genome, unless the journal has its accuracy.

    Nothing else need be kept: given the same accuracies, a search breeds the same genomes again.
    """

    def __init__(
        self,
        journal: sqlite3.Connection,
        contest: Contest,
        executor: Executor,
        bar: "tqdm[Any]",
        *settings: Any,
    ) -> None:
        self._journal, self._contest, self._executor, self._bar = journal, contest, executor, bar
        content = [
            hashlib.sha256(np.array(a, float)).digest() for a in (contest.rows.values, contest.rows.labels)
        ]
        self._search = digest(
            importlib.metadata.version("aplysia"),
            content,
            contest.rows.form.recipe.shape,
            contest[1:],
            settings,
        )
        journal.execute("CREATE TABLE IF NOT EXISTS rows (search, genome PRIMARY KEY, accuracy)")
        if journal.execute("SELECT 1 FROM rows WHERE search != ?", [self._search]).fetchone():
            raise InputError(
                "the folder holds trials of other data, settings or release; "
                "choose another --out, or drop them with --force"
            )
        self._known: dict[str, float] = dict(journal.execute("SELECT genome, accuracy FROM rows"))
        self.kept = 0

    def __call__(self, genomes: Sequence[Genome | None]) -> list[float]:
        new = [genome for genome in genomes if digest(genome) not in self._known]
        self.kept += len(genomes) - len(new)
        self._bar.update(len(genomes) - len(new))
        for genome, outcome in self._executor.map(self._contest.accuracy, new):
            if outcome.problem:
                raise (InputError if outcome.problem == "refused" else Failure)(outcome.message)
            with self._journal:
                self._journal.execute(
                    "INSERT INTO rows VALUES (?, ?, ?)", (self._search, digest(genome), outcome.value)
                )
            self._known[digest(genome)] = outcome.value
            self._bar.update()
        return [self._known[digest(genome)] for genome in genomes]


def earlier_results(folder: Path) -> list[Path]:
    """The files that a search would replace or remove."""
    genomes = [file for file in folder.glob("genome-*.toml") if re.fullmatch(r"genome-\d+", file.stem)]
    return [folder / BEST, folder / TRIALS, folder / FRONT, *genomes]


def save(folder: Path, beings: Sequence[Being], sized: tuple[int, float]) -> dict[str, Being]:
    """Write the front's genomes, which it returns by file, a row for each trial, and the plot."""
    files = {f"genome-{being.connections}.toml": being for being in front(beings)}
    texts = {name: format_genome(being.genome).encode() for name, being in files.items()}
    stale = [file.name for file in earlier_results(folder) if file.suffix == ".toml"]
    write_together(folder, texts | {BEST: [*texts.values()][-1]}, stale)
    names = {being.genome: name for name, being in files.items()}
    rows = [(b.generation, b.connections, round(b.accuracy, 5), names.get(b.genome)) for b in beings]
    write_table(folder / TRIALS, ("generation", "connections", "held_back_accuracy", "file"), rows)
    figure = new_figure(7.5, 5)
    draw_front(axes := figure.add_subplot(), beings, "evolved", ACCENT)
    axes.plot(*sized, "*", color=INK, ms=12, label="the sized net")
    axes.legend(frameon=False, loc="lower right")
    save_figure(figure, folder / FRONT)
    return files


def draw_front(axes: Axes, beings: Sequence[Being], label: str, colour: str) -> None:
    """A dot for each trial, and a staircase through the front."""
    every, best = ([(b.connections, b.accuracy) for b in some] for some in (beings, front(beings)))
    axes.plot(*np.transpose(every), ".", color=colour, alpha=0.3, ms=4)
    axes.plot(*np.transpose(best), "o-", color=colour, drawstyle="steps-post", ms=4, label=label)
    axes.set(xscale="log", xlabel="connections", ylabel="right on rows held back")
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:,.0f}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
