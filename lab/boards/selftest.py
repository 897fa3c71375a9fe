"""Runs the same work on a board and on the model, and compares all that can be read back."""

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from aplysia.boards.designs import describe
from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.bus import Bus
from aplysia.golden.design import Design
from aplysia.golden.errors import Failure, whole_number
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Engine
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State
from aplysia.lab.boards.engine import attach, held_design
from aplysia.lab.boards.tasks import lilarti_task
from aplysia.lab.lilarti.workload import ATTEMPTS

STEPS, EXAMPLES = 200, 24


def selftest(engine: str, params: Design | None = None, seed: int = 0) -> dict[str, Any]:
    """Test the engine's board, which must hold `params` if they are given.

    Raises `Failure` with a `diagnosis` among its figures.
    """
    rng = np.random.default_rng(whole_number("seed", seed, 0, 2**64 - 1))
    with contextlib.closing(attach(engine, params)) as link:
        held = held_design(link)
        link.reset()
        checked = (
            check_temperon(held, link, rng)
            if isinstance(held, TemperonParams)
            else check_lilarti(held, link, rng)
        )
        found = {
            "port": link.port.name,
            "baud": link.port.baudrate,
            "repeats": link.repeats,
            "checked": checked,
        }
        return {**found, "board": link.identity.board, "mhz": link.identity.mhz, "design": describe(held)}


def check_temperon(params: TemperonParams, bus: Bus, rng: np.random.Generator) -> str:
    """Load weights over their whole range, read them back, and learn with and without the turtle."""
    weights = (
        rng.uniform(-1.1, 1.1, (params.sources, params.cells)).clip(-1, 1) * params.weight_limit
    ).astype(params.weight_type)
    np.fill_diagonal(weights, 0)
    senses = rng.random((STEPS, params.senses)) < 0.7
    model, board = Model(params), TemperonDriver(params, bus)

    def run(engine: Model | TemperonDriver, replay: bool) -> dict[str, Any]:
        record = Record.empty(params, STEPS)
        record.senses[:] = senses
        engine.run(record, replay)
        return record._asdict()

    for engine in (model, board):
        engine.load(State.start(weights.copy(), params))
    _compare("as loaded", vars(model.state()), vars(board.state()))
    _compare("on given senses", run(model, replay=True), run(board, replay=True))
    if params.turtle:
        _compare("with the turtle", run(model, replay=False), run(board, replay=False))
    _compare("after learning", vars(model.state()), vars(board.state()))
    return f"{model.state().step} steps and {weights.size:,} weights"


def check_lilarti(params: LilartiParams, bus: Bus, rng: np.random.Generator) -> str:
    """Teach a net some examples, then read back its answers, weights and catalysts."""
    _, net, examples, orders = lilarti_task(params, int(rng.integers(2**31)))
    examples = examples[orders[0][:EXAMPLES]]
    order, found = np.arange(len(examples)), []
    engines: tuple[Engine, Engine] = PassModel(), LilartiDriver(params, bus)
    for engine in engines:
        engine.load(net)
        engine.store(examples)
        results = {
            "passes": engine.teach(order, ATTEMPTS, Criterion.WINDOW),
            "outputs": engine.present(order),
        }
        learnt = engine.read()
        found.append(results | {"weights": learnt.wiring.weight, "catalysts": learnt.wiring.catalyst})
    _compare("in learning", *found)
    return f"{found[0]['passes'].sum()} passes and {len(net.wiring):,} weights"


def _compare(when: str, model: Mapping[str, Any], board: Mapping[str, Any]) -> None:
    for name in model:
        expected, seen = np.atleast_1d(model[name], board[name])
        if len(wrong := np.argwhere(expected != seen)):
            place = tuple(wrong[0].tolist())
            raise Failure(
                f"the board differs from the model {when}: {name}{list(place)} is {seen[place]}, not "
                f"{expected[place]}; build it again from these sources, or with a lower --mhz",
                diagnosis="mismatch",
            )
