"""The search: what a genome is judged by, and generations of them under NSGA-II's selection."""

import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from deap.base import Fitness
from deap.tools import selNSGA2, sortNondominated

from aplysia.boards.board import Board
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import Genome, GenomeError
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.lab.classifier.sizing import fits
from aplysia.lab.evolution.genes import SHAPE, Body, child
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.scaling import Scaling

FOLDS, ENOUGH, MOST_ROWS = 4, 400, 5000
"""Quarters of the rows are held back in turn, until that many have been. A trial takes no more in all."""
SCALES = [0.95**step for step in range(128)]
"""A genome that is too large has its hidden sheets shrunk by these until it is not."""
DRAWS = 100
"""The search gives up after so many genomes in a row that are too large, or that it has already tried."""


class Contest(NamedTuple):
    """How a genome is judged. It holds training rows alone, and pickles."""

    rows: Data
    seed: int
    epochs: int | None

    @classmethod
    def on(cls, training: Data, seed: int, epochs: int | None = None) -> "Contest":
        if len(training) < 2 * FOLDS:
            raise InputError(f"evolution needs {2 * FOLDS} training examples or more, not {len(training)}")
        return cls(training.split(min(len(training), MOST_ROWS), seed)[0], seed, epochs)

    def accuracy(self, genome: Genome | None) -> float:
        """On the rows held back, after training as `aplysia train` does. None is the sized genome."""
        numbers, right, asked = np.arange(len(self.rows)), 0, 0
        for held_back in np.array_split(numbers, FOLDS):
            if asked < ENOUGH:
                network = self.trained(genome, self.rows.take(np.delete(numbers, held_back)))
                right += round(network.accuracy(self.rows.take(held_back)) * len(held_back))
                asked += len(held_back)
        return right / asked

    def trained(self, genome: Genome | None, data: Data) -> Network:
        network = Network.for_data(data, genome, seed=self.seed)
        network.train(data, seed=self.seed, epochs=self.epochs)
        return network


class _Merit(Fitness):  # type: ignore[misc]
    weights = 1, -1


@dataclass
class Being:
    """A genome that has been tried."""

    genes: Reals
    genome: Genome
    connections: int
    generation: int
    accuracy: float = 0
    fitness: Any = field(init=False)


def breed(
    contest: Contest,
    judge: Callable[[list[Genome]], Sequence[float]],
    population: int,
    generations: int,
    most: int,
    board: Board | None = None,
) -> list[Being]:
    """Every genome tried, in order. Each has at most `most` connections, and fits the `board`.

    `judge` gives a generation's accuracies, and nothing else but the seed steers the search. The first
    generation is drawn at random, so a single large one is a random search.
    """
    body, rng = _body(contest.rows), np.random.default_rng([contest.seed, 13])
    tried: dict[Genome, Being] = {}
    parents: list[Being] = []

    def allowed(genes: Reals, scale: float) -> bool:
        try:
            genome = body.genome(genes, scale)
        except GenomeError:  # it is past a limit on sizes
            return False
        if (size := len(wire(genome, contest.seed))) > most or board is None:
            return size <= most
        return fits(Network.for_data(contest.rows, genome, seed=contest.seed), board)

    def born(generation: int) -> Being:
        for _ in range(DRAWS):
            pair = [parents[rng.integers(len(parents))].genes for _ in range(2) if parents]
            genes = child(pair[0], pair[1], rng) if pair else rng.random(SHAPE)
            step = (
                0 if allowed(genes, 1) else bisect.bisect_left(SCALES, True, 1, key=partial(allowed, genes))
            )
            if step < len(SCALES) and (genome := body.genome(genes, SCALES[step])) not in tried:
                tried[genome] = Being(genes, genome, len(wire(genome, contest.seed)), generation)
                return tried[genome]
        raise InputError(
            "no new genome for this data is small enough; allow more connections, or fewer inputs"
        )

    for generation in range(1, generations + 1):
        young = [born(generation) for _ in range(population)]
        for being, accuracy in zip(young, judge([being.genome for being in young]), strict=True):
            being.accuracy, being.fitness = accuracy, _Merit((accuracy, being.connections))
        parents = _selected(parents + young, population // 2)
    return list(tried.values())


def _selected(beings: list[Being], count: int) -> list[Being]:
    """A tiny net that learns nothing is on the front too, so only the more accurate half may breed."""
    able = sorted(beings, key=lambda being: -being.accuracy)[: max(len(beings) // 2, count)]
    return list(selNSGA2(able, count))


def front(beings: Sequence[Being]) -> list[Being]:
    """Those that no other beats in both accuracy and size, from the smallest to the most accurate."""
    unbeaten = sortNondominated(beings, len(beings), first_front_only=True)[0]
    by_size = {being.connections: being for being in reversed(unbeaten)}
    return [by_size[size] for size in sorted(by_size)]


def _body(data: Data) -> Body:
    rows, columns = data.form.recipe.shape
    paired = Scaling.fitted(data.values, data.form.pixels).paired
    widest = 2 * len(Network.for_data(data).net.neurons(Role.HIDDEN))
    return Body((rows * (1 + paired), columns), [len(names) for names in data.form.classes], widest)
