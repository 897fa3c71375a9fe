"""The net that steers the pupil: how the senses and the teacher reach it, and how it chooses a move."""

import numpy as np

from aplysia.golden.jit import inline
from aplysia.golden.lilarti import start
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome.sizing import HELD, sized_genome
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.steering.params import MOVES, PATTERNS, SENSES
from aplysia.golden.temperon.formats import STOP

ATTEMPTS, CRITERION = 3, Criterion.WINDOW
"""The most passes in one step, and when they stop."""


def new_pupil(hidden: int, seed: int) -> Net:
    """An untaught net. Its sensors are the senses, a bias, and the teacher's key for each move."""
    return start.grow(sized_genome((len(SENSES), 1), [len(MOVES)], hidden), seed)


def all_on(net: Net) -> Ints:
    """The input that turns each sensor on."""
    sheet = net.sheet_of[net.neurons(Role.SENSOR)]
    return np.asarray(net.inverses[sheet, np.rint(HELD * net.sheets["limit"][sheet]).astype(int)])


@inline
def sensors(senses: int, advice: int) -> int:
    """The sensors that are on, a bit each. The advice `STOP` presses no key, so it teaches nothing."""
    return senses | PATTERNS | PATTERNS << advice


@inline
def contest(move: int, best: int, rival: int, output: int) -> tuple[int, int]:
    """Compare the leading `move`, whose output is `best`, with a `rival` and its `output`.

    Returns the new leader and its output. After a tie, or if all are silent, the leader is `STOP`.
    """
    return (rival, output) if output > best else (STOP if output == best else move, best)
