"""Choosing the most accurate network that a chip can hold."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.formats import Role
from aplysia.lab.lilarti.averaging import squared_error
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.tables import table_coding, table_net

Maker = Callable[[Data, int | None], Network]
"""Gives an untrained network with that many hidden neurons, or with the usual number."""

WIDTHS = 512, 384, 256, 192, 128, 96, 64, 48, 40, 32, 28, 24, 20, 16, 12, 8, 6, 4, 2
FOLDS, ENOUGH, MOST_ROWS = 5, 1000, 20_000
"""Fifths of the rows are held back in turn, until that many have been. A trial takes no more rows in all."""


def best_that_fits(data: Data, fits: Callable[[Network], bool], seed: int = 0) -> Network:
    """An untrained network for `data`: of the `candidates`, the one that does best on rows held back.

    Of two that name as many rightly, the one whose outputs are nearer the mark is taken.
    """
    found = list(candidates(data, fits, seed))
    if not found:
        raise InputError("even the smallest network for this data does not fit")
    if len(found) == 1 or len(data) < 4 * FOLDS:
        return found[0][0]
    return min(found, key=lambda pair: _misses(data, pair[0], pair[1], seed))[0]


def candidates(data: Data, fits: Callable[[Network], bool], seed: int = 0) -> Iterator[tuple[Network, Maker]]:
    """For each coding from the richest down, the widest network that `fits`, up to the usual width."""
    for make in _makers(data, seed):
        usual = make(data, None)
        narrower = (make(data, width) for width in WIDTHS if width < _width(usual))
        if network := usual if fits(usual) else next(filter(fits, narrower), None):
            yield network, make
            if network is usual:  # a poorer coding would buy nothing
                return


def smallest(data: Data, seed: int = 0) -> Network:
    """The least network that `best_that_fits` would consider."""
    return _makers(data, seed)[-1](data, WIDTHS[-1])


def _makers(data: Data, seed: int) -> list[Maker]:
    def table(bumpy: int, rows: Data, hidden: int | None) -> Network:
        coding = table_coding(rows, bumpy)
        return Network(table_net(rows, coding, hidden, seed), rows.form, coding)

    makers: list[Maker] = [lambda rows, hidden: Network.for_data(rows, hidden=hidden, seed=seed)]
    if not data.form.pixels:
        makers += [partial(table, bumpy) for bumpy in (4, 0) if bumpy < data.form.recipe.size]
    return makers


def _width(network: Network) -> int:
    return len(network.net.neurons(Role.HIDDEN))


def _misses(data: Data, network: Network, make: Maker, seed: int) -> tuple[int, int]:
    """The wrong answers and the squared error of such a network, on rows that it was not trained on."""
    rows = np.random.default_rng([seed, 8]).permutation(len(data))[:MOST_ROWS]
    wrong = error = 0
    for fold in range(min(FOLDS, -(-ENOUGH * FOLDS // len(rows)))):
        held_back, taught = data.take(rows[fold::FOLDS]), data.take(np.delete(rows, slice(fold, None, FOLDS)))
        trial = make(taught, _width(network))
        trial.train(taught, seed=seed)
        outputs, labels = trial.outputs(held_back.values), held_back.known_labels
        wrong += int(np.any(trial.ports.answers(outputs) != labels, axis=1).sum())
        error += squared_error(trial.ports, trial.examples(held_back.values, labels), outputs)
    return wrong, error
