"""Choosing a core for a network, and a network for a board."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from aplysia.boards import catalog
from aplysia.boards.board import RESOURCE_NAMES, Board
from aplysia.boards.designs import Work
from aplysia.boards.designs.classifier import ClassifierDesign
from aplysia.boards.estimate import Estimate, estimate, logic
from aplysia.boards.families import OpenFamily
from aplysia.golden.classifier.params import ClassifierParams
from aplysia.golden.classifier.trained import Trained
from aplysia.golden.errors import Failure, InputError
from aplysia.golden.lilarti.compiler import smallest_design
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.params import LIMITS
from aplysia.golden.lilarti.registers import WEIGHT_BITS
from aplysia.lab.classifier.network import for_core
from aplysia.lab.lilarti.choice import best_that_fits, smallest
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.network import Network
from aplysia.sim.model_bus import ModelBus

LANES = 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64
WORTH_IT = 1.25
"""More lanes are taken only if they are this much faster, since they cost logic and clock rate."""
_SLACK = 1.01
"""A narrower stream is taken if it is no more than this much slower."""


def sized(trained: Trained, chosen: Mapping[str, Any], board: Board | None = None) -> ClassifierDesign:
    """A core with the `chosen` parameters, and otherwise with no room to spare.

    Without a board it is the smallest that holds the net. With one it is the fastest that fits, unless a
    smaller one is nearly as fast. If none fits, it is the one that comes nearest.
    """
    cores = _cores(trained, chosen, board)
    if board is None:
        return _by_width(next(cores), chosen)[0 if "lanes" in chosen else -1]
    cycles = {core: _cycles(core) for core in cores}
    misfits = {}
    while cycles:
        best = next(core for core, its in cycles.items() if its <= WORTH_IT * min(cycles.values()))
        del cycles[best]
        for core in _by_width(best, chosen):
            if (found := _estimate(core, board)).verdict(board) == "fits":
                return core
            misfits[core] = max(np.divide(found.used, np.maximum(board.capacity, 1)))
    return min(misfits, key=misfits.__getitem__)


def fits(network: Network, board: Board) -> bool:
    """Whether some core for the network fits the board, with room for the estimate's error."""
    if len(network.net.wiring) * WEIGHT_BITS > 9 * board.family.block_ram_bytes * board.capacity.block_rams:
        return False
    try:
        cores = _cores(for_core(network), {"width": 1}, board)
        return any(_estimate(core, board).verdict(board) == "fits" for core in cores)
    except InputError:  # no processor could hold it
        return False


def network_for(data: Data, board: Board, seed: int = 0) -> Network:
    """The untrained network that does best on rows held back, among those that fit the board."""
    cure = "leave out columns with --ignore, or use fewer classes or smaller pictures"
    require_fit(smallest(data, seed), board, "even the smallest network for this data", cure)
    return best_that_fits(data, lambda network: fits(network, board), seed)


def require_fit(network: Network, board: Board, what: str, cure: str) -> None:
    """Raise `InputError`, with its shortfalls, if the network does not fit."""
    if not fits(network, board):
        lacking = shortfalls(sized(for_core(network), {}, board), board, cure)
        raise InputError(f"{what} does not fit {board.name}: {'; '.join(lacking)}")


def check_fit(core: Any, board: Board) -> None:
    """Raise `Failure` if the core surely does not fit."""
    if (found := _estimate(core, board)).verdict(board) == "does not fit":
        message = "\n  ".join([f"{core} does not fit {board.name}", *shortfalls(core, board)])
        raise Failure(message, **found.used._asdict())


def shortfalls(core: ClassifierDesign, board: Board, smaller: str = "") -> list[str]:
    """Each thing that the core needs too much of, and then what would cure that."""
    found = _estimate(core, board)
    most = found.used._replace(luts=found.used.luts + found.error)
    lines = [
        f"it needs {'about ' * (name == 'LUTs')}{needed:,} {name}, and {board.name} has {there:,}"
        + ", which leaves too little room for the estimate's error" * (needed <= there)
        for name, needed, at_most, there in zip(RESOURCE_NAMES, found.used, most, board.capacity, strict=True)
        if at_most > there
    ]
    own = sized(core.trained, {}, board)
    if _estimate(own, board).verdict(board) == "fits":
        return [*lines, f"leave its sizes to aplysia, which fits it with --lanes {own.params.lanes}"]
    hidden = len(core.trained.net.neurons(Role.HIDDEN))
    lines.append(
        smaller
        or f"the net is too large, with {hidden:,} hidden neurons and {len(core.trained.net.wiring):,} "
        "connections: add --board to `aplysia train`, which then picks the best net that fits"
    )
    other = smallest_board(sized(core.trained, {}))
    return [*lines, f"or take another board, such as {other.name}"] if other else lines


def smallest_board(core: ClassifierDesign) -> Board | None:
    """Of the catalog's boards that the open tools build for, the smallest that the core fits."""
    try:
        boards = sorted(map(catalog.find, catalog.names()), key=lambda board: board.capacity.luts)
    except InputError:  # the boards are an extra, and Verilog can be written without them
        return None
    routable = (board for board in boards if isinstance(board.family, OpenFamily))
    return next((board for board in routable if _estimate(core, board).verdict(board) == "fits"), None)


def speed(core: ClassifierDesign) -> Work:
    """The cycles that it takes over its kept samples."""
    return core.work(ModelBus(core.cycle_model()))


def _cores(trained: Trained, chosen: Mapping[str, Any], board: Board | None) -> Iterator[ClassifierDesign]:
    """Cores on more and more lanes, while the board has the logic. There is at least one."""
    if "synthetic" in chosen:
        raise InputError("--synthetic draws a network, so it cannot be used with --network")
    net, found = trained.renumbered[0], False
    neurons = net.genome.neurons - len(trained.sensors)
    fewest = min(len(net.wiring) / LIMITS["rows"][1], LANES[-1])
    choices = [n for n in LANES if fewest <= n < 1.5 * max(neurons, fewest)]
    for lanes in [ClassifierParams(lanes=chosen["lanes"]).lanes] if "lanes" in chosen else choices:
        try:
            params = vars(smallest_design(net, lanes)) | {"width": trained.widths[-1], **chosen}
            core = ClassifierDesign(ClassifierParams(**params, synthetic=0), trained)
            core.layout.check(core.params)
        except InputError as error:
            cause = error
            continue
        narrowest = _with_width(core, chosen.get("width", 1))
        if found and board and board.shortfall(logic(narrowest, board.family)):
            return
        found = True
        yield core
    if not found:
        raise cause


def _by_width(core: ClassifierDesign, chosen: Mapping[str, Any]) -> list[ClassifierDesign]:
    """The core with the narrowest stream that does not hold it up, and then with each narrower one."""
    if "width" in chosen or core.params.width == 1:
        return [core]
    cores, limit = [_with_width(core, width) for width in core.trained.widths], _SLACK * _cycles(core)
    return cores[next(number for number, other in enumerate(cores) if _cycles(other) <= limit) :: -1]


def _with_width(core: ClassifierDesign, width: int) -> ClassifierDesign:
    return dataclasses.replace(core, params=dataclasses.replace(core.params, width=width))


def _cycles(core: ClassifierDesign) -> float:
    """To answer one sample, and to learn another."""
    work = speed(core)
    return work.cycles / work.done + sum(work.others.values())


def _estimate(core: ClassifierDesign, board: Board) -> Estimate:
    return estimate(core, board.family, board.capacity.block_rams)
