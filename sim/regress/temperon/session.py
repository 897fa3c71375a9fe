"""The actions of a Temperon case. The step model does each as well, and the results must agree."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.bus import WORD_BITS
from aplysia.golden.errors import InputError
from aplysia.golden.temperon import formats as f
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import MAX_TURTLES, TemperonParams
from aplysia.golden.temperon.registers import TURTLE_STRIDE, Register, coordinates, shared_words
from aplysia.golden.temperon.state import Record, State
from aplysia.sim.checker.bench import Bench
from aplysia.sim.regress.case import Bit, Count, Paced, Request, Send, as_requests, tiled
from aplysia.sim.regress.session import ProcessorSession
from aplysia.sim.regress.temperon.bins import CYCLE_BINS, PLACE_BINS, RUN_BINS, Dots, Steps
from aplysia.sim.twin import Twin

MAX_STEPS = 100_000
Number = Annotated[int, Meta(ge=-(1 << 30), le=1 << 30)]


class Load(Paced, kw_only=True):
    """Write a whole `State`. Weights go by source and then by cell, and are 0 wherever the design says so."""

    weights: Sequence[Number] = ()
    cut: Sequence[Bit] = ()
    outputs: Sequence[Bit] = ()
    levels: Sequence[Count] = ()
    ages: Sequence[Count] = ()
    pose: Sequence[Number] = ()
    dot: tuple[Number, Number] = (0, 0)
    seed: Count = 0
    traces: Sequence[Annotated[int, Meta(ge=-(2**15), lt=2**15)]] = ()
    shared: tuple[Number, Number, Count, Count] = (0, 0, 0, 0)
    """With `reward`: the turtle's reward, the mean, how long the senses have stood still, and those."""

    def state(self, params: TemperonParams) -> State:
        """The state, checked."""
        weights = tiled(self.weights, (params.sources, params.cells))
        if params.zero_diagonal:
            np.fill_diagonal(weights, 0)
        state = State(
            weights=weights,
            outputs=tiled(self.outputs, params.cells).astype(np.bool_),
            levels=tiled(self.levels, params.sources, f.LEVEL_STEP),
            ages=tiled(self.ages, params.sources, 1),
            pose=tuple(tiled(self.pose, 3 * params.turtles).tolist()),
            dot=self.dot,
            seed=self.seed,
        )
        if params.masked:
            state.connected = tiled(self.cut, weights.shape) == 0
            weights *= state.connected
        if params.reward:
            state.traces = tiled(self.traces, weights.shape).astype(np.int16)
            state.key = f.step_key(self.seed, 0)
            state.reward, state.mean, state.still, state.sensed = self.shared
            if params.zero_diagonal:
                np.fill_diagonal(state.traces, 0)
        state.check(params)
        return state


class Run(Paced, kw_only=True):
    """Take steps and read their records: on the turtle's senses, or else on `senses`, step after step."""

    steps: Annotated[int, Meta(ge=0, le=MAX_STEPS)] = 1
    senses: Sequence[Bit] = ()
    rewards: Sequence[Annotated[int, Meta(ge=-f.REWARD_ONE, le=f.REWARD_ONE)]] = ()


class Visit(Paced, kw_only=True):
    """Put a `turtle` and its dot at each `Place` in turn, and take unrecorded steps from there."""

    places: Sequence[tuple[Number, Number, Number, Number, Number]] = ()
    steps: Annotated[int, Meta(ge=0, le=MAX_STEPS)] = 0
    turtle: Annotated[int, Meta(ge=0, lt=MAX_TURTLES)] = 0

    def requests(self) -> list[Request]:
        """What the host sends."""
        first = Register.X + TURTLE_STRIDE * self.turtle
        addresses = [*range(first, first + Register.DOT_Y + 1 - Register.X), Register.RUN.value]
        return [
            (1, address, value % 2**WORD_BITS)
            for place in self.places
            for address, value in zip(addresses, (*place, self.steps), strict=True)
        ]


class Read(Paced):
    """Read the whole state back."""


ACTIONS = Load | Run | Visit | Read | Send


def data_range(params: TemperonParams, address: int) -> tuple[int, int]:
    """The least and the most that may be written to an address, as signed numbers."""
    if params.reward and address == Register.REWARD:
        return -f.REWARD_ONE, f.REWARD_ONE
    if address // Register.LIKELIHOOD == 1 and not params.reward:
        return 1, (f.LEVEL_MARK << f.AGE_BITS) - 1
    if address in coordinates(params):
        is_heading = (address - Register.HEADING) % TURTLE_STRIDE == 0
        return (0, f.HEADINGS - 1) if is_heading else (-f.WORLD_ONE, f.WORLD_ONE)
    if address == Register.WEIGHT and not params.reward:
        return -params.weight_limit << params.masked, params.weight_limit << params.masked
    if address in (Register.FETCH, Register.STORE):
        return 0, params.rows - 1
    return -1 << WORD_BITS - 1, (1 << WORD_BITS - 1) - 1


def is_allowed(params: TemperonParams, request: Request) -> bool:
    """Whether a request keeps to the contract of its register."""
    write, address, data = request
    page, source = divmod(address, Register.LIKELIHOOD)
    if page == 1 and (
        source >= shared_words(params) or (write and not params.reward and not data & f.MAX_AGE)
    ):
        return False
    if write and address == Register.WEIGHT and params.reward:
        return abs((data + 2**15) % 2**16 - 2**15) <= params.weight_limit  # under any trace
    if write and address == Register.WEIGHT and params.masked and data % 2 and data != 1:
        return False  # a cut connection has no weight
    low, high = data_range(params, address)
    return not write or low <= data - (data >> WORD_BITS - 1 << WORD_BITS) <= high


class TemperonSession(ProcessorSession):
    """After a reset, a `Visit` or a `Send`, only the cycle model is in step until the next `Load`."""

    cycle_bins = CYCLE_BINS

    def __init__(self, params: TemperonParams, bench: Bench, limit: int) -> None:
        super().__init__(params, bench, limit)
        self._driver, self._steps = TemperonDriver(params, self), Model(params)
        self._both, self._loaded, self._in_step = Twin(self._steps, self._driver), False, False

    def do(self, action: Any) -> None:
        if isinstance(action, Load):
            self._both.load(action.state(self.params))
            self._loaded = self._in_step = True
        elif not self._loaded:
            raise InputError("a whole `load` must come first")
        elif isinstance(action, Run):
            self._run(action)
        elif isinstance(action, Read):
            (self._both if self._in_step else self._driver).state()
        elif isinstance(action, Visit):
            self._send(action.requests())
            if self.params.turtle and self.params.has_dot:
                self.sample(PLACE_BINS, Dots.at(action.places, self.params.cone))
        else:
            self._send(action.requests)

    def after_reset(self, action: Any) -> None:
        self._in_step = False

    def _send(self, requests: Sequence[Request]) -> None:
        for request in requests:
            if not is_allowed(self.params, request):
                raise InputError(f"the request {list(request)} breaks its register's contract")
        self._in_step = False
        self.transact(as_requests(requests))

    def _run(self, action: Run) -> None:
        replay = bool(action.senses) or not self.params.turtle
        record = Record.empty(self.params, action.steps)
        if replay:
            record.senses[:] = tiled(action.senses, record.senses.shape)
            record.rewards[:] = tiled(action.rewards, len(record.rewards))
        if self._in_step:
            before = self._steps.state().copy()
            self._both.run(record, replay)
            self.sample(RUN_BINS, Steps(self.params, before, self._steps.state(), record, replay))
        else:
            self._driver.run(record, replay)
