"""The whole state of a Temperon system between steps, and what a run records of each step."""

import copy
import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.runner import Runner
from aplysia.golden.temperon import formats
from aplysia.golden.temperon.formats import (
    LEVEL_MARK,
    LEVEL_STEP,
    MAX_AGE,
    REWARD_ONE,
    WEIGHT_ONE,
    WORLD_ONE,
)
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.rows import first_connections

MAX_SEED = 2**63 - 1


@dataclass(eq=False)
class State:
    """Everything that the next step depends on, in fixed point."""

    weights: NDArray[Any]
    """Sources x cells, so that the weights of one source lie together."""
    outputs: NDArray[np.bool_]
    levels: NDArray[np.int64]
    ages: NDArray[np.int64]
    """For each source, the steps since it was last active, as the next step will count them."""
    pose: tuple[int, ...] = (0, 0, 0)
    """x, y and heading, for each turtle in turn."""
    dot: tuple[int, int] = (WORLD_ONE // 2, WORLD_ONE // 2)
    step: int = 0
    """How many steps have been taken."""

    seed: int = 0
    """The seed of the random increments, if the design has them."""
    connected: NDArray[np.bool_] = field(default_factory=lambda: np.zeros((0, 0), np.bool_))
    """Which connections exist, in the shape of `weights`. It is empty if none can be cut.

    A cut connection has a weight of 0.
    """

    # The rest serves a design with `reward`, which in turn leaves `levels` and `ages` alone.
    traces: NDArray[np.int16] = field(default_factory=lambda: np.zeros((0, 0), np.int16))
    """The trace of each connection, in the shape of `weights`."""
    reward: int = 0
    """What the turtle's last move earned, which the cells hear in the next step."""
    mean: int = 0
    """The recent mean reward, times 16."""
    key: int = 0
    """The key of the cells' last random draws."""
    still: int = 0
    """For how many steps the senses have not changed."""
    sensed: int = 0
    """The last step's senses, a bit each."""

    @classmethod
    def start(cls, weights: NDArray[Any], params: TemperonParams | None = None, seed: int = 0) -> "State":
        """The state before the first step. It keeps `weights` without copying them.

        `params` may be left out only for the default rule. Several turtles start evenly spaced along the x
        axis, and the connections between their cells are cut.
        """
        sources, cells = weights.shape
        levels, ages = np.full(sources, LEVEL_STEP), np.ones(sources, np.int64)
        state = cls(weights, np.zeros(cells, np.bool_), levels, ages, seed=seed)
        if params and params.reward:
            state.traces, state.key = np.zeros(weights.shape, np.int16), formats.step_key(seed, 0)
        if params and params.masked:
            state.connected = first_connections(params)
            weights *= state.connected
            state.pose = tuple(value for x in params.first_xs for value in (x, 0, 0))
        return state

    def copy(self) -> "State":
        """A state that shares nothing with this one."""
        return copy.deepcopy(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and all(
            np.array_equal(v, vars(other)[k]) for k, v in vars(self).items()
        )

    def check(self, params: TemperonParams) -> None:
        """Refuse a state that does not suit the design, or that the hardware could not hold."""
        self.check_connections(params)
        most_reward = REWARD_ONE * (params.reward and params.turtle and params.has_dot)
        for name, shape, low, high in (
            ("outputs", (params.cells,), 0, 1),
            ("levels", (params.sources,), 0, LEVEL_MARK - 1),
            ("ages", (params.sources,), 1, MAX_AGE),
            ("pose", (3 * params.turtles,), -WORLD_ONE, WORLD_ONE),
            ("dot", (2,), -WORLD_ONE, WORLD_ONE),
            ("step", (), 0, 2**62),
            ("seed", (), 0, MAX_SEED),
            ("traces", (params.sources, params.cells) if params.reward else (0, 0), -(2**15), 2**15 - 1),
            ("reward", (), -most_reward, most_reward),
            ("mean", (), -(2 ** (formats.MEAN_BITS - 1)), 2 ** (formats.MEAN_BITS - 1) - 1),
            ("key", (), 0, 2**32 - 1),
            ("still", (), 0, 2**formats.STILL_BITS - 1),
            ("sensed", (), 0, 2**formats.SENSED_BITS - 1),
        ):
            check_array(name, getattr(self, name), shape, low, high)
        for heading in self.pose[2::3]:
            whole_number("a heading", heading, 0, formats.HEADINGS - 1)
        if params.zero_diagonal and self.traces.diagonal().any():
            raise InputError("a cell's trace from itself must be 0")

    def check_connections(self, params: TemperonParams) -> None:
        """Refuse weights, or a mask of connections, that do not suit the design."""
        check_weights(params, self.weights)
        check_array(
            "connected", self.connected, (params.sources, params.cells) if params.masked else (0, 0), 0, 1
        )
        if params.masked and self.weights[self.connected == 0].any():
            raise InputError("the weight of a cut connection must be 0")


def check_array(name: str, given: ArrayLike, shape: tuple[int, ...], low: int, high: int) -> NDArray[Any]:
    """`given` as an array, if it has this shape and holds whole numbers from `low` to `high`."""
    try:
        values = np.asarray(given)
    except ValueError:
        raise InputError(f"`{name}` has rows of unequal length, but the design needs shape {shape}") from None
    if values.shape != shape:
        raise InputError(f"`{name}` has shape {values.shape}, but the design needs {shape}")
    if values.dtype.kind not in "biu" or (
        values.size and not low <= int(values.min()) <= int(values.max()) <= high
    ):
        raise InputError(f"`{name}` must hold whole numbers from {low:,} to {high:,}")
    return values


def check_weights(params: TemperonParams, weights: ArrayLike) -> NDArray[Any]:
    """`weights` as an array, if they are sources x cells, in fixed point, and suit the design."""
    shape, limit = (params.sources, params.cells), params.weight_limit
    try:
        checked = check_array("weights", weights, shape, -limit, limit)
    except InputError as error:
        raise InputError(f"{error}: they are sources x cells, and 1.0 is {WEIGHT_ONE:,}") from None
    if params.zero_diagonal and checked.diagonal().any():
        raise InputError("a cell's weight from itself must be 0")
    return checked


def random_weights(params: TemperonParams, seed: int, symmetric: bool = False) -> NDArray[Any]:
    """Weights drawn evenly from -1 to 1. If `symmetric`, two cells start with the same weight each way.

    With `reward` they are a tenth of that, and less from cells, so that each cell starts undecided.
    """
    generator = np.random.default_rng(whole_number("seed", seed, 0, MAX_SEED))
    shape = (params.sources, params.cells)
    weights = generator.integers(-WEIGHT_ONE, WEIGHT_ONE, shape, np.int16, endpoint=True)
    if params.reward:
        weights[: params.cells] //= 10 * math.isqrt(params.cells)
        weights[params.cells :] //= 10
    if symmetric:
        for cell in range(params.cells):
            weights[cell, :cell] = weights[:cell, cell]
    if params.zero_diagonal:
        np.fill_diagonal(weights, 0)
    return weights.astype(params.weight_type, copy=False)


class Record(NamedTuple):
    """A row for each step of a run."""

    outputs: NDArray[np.uint8]
    """After the step."""
    senses: NDArray[np.uint8]
    pose: NDArray[np.int32]
    """Before the step: x, y and heading, for each turtle in turn."""
    rewards: NDArray[np.int16] = np.zeros(0, np.int16)
    """The reward that came with the senses. It is empty for a design with none."""

    @classmethod
    def empty(cls, params: TemperonParams, steps: int) -> "Record":
        """Room for that many steps."""
        shapes = ((params.cells, np.uint8), (params.senses, np.uint8), (3 * params.turtles, np.int32))
        arrays: list[NDArray[Any]] = [np.empty((steps, width), kind) for width, kind in shapes]
        arrays.append(np.zeros(steps * params.reward, np.int16))
        return cls(*arrays)

    def rows(self, start: int, stop: int) -> "Record":
        """Some of the steps, without copying."""
        return Record._make(column[start:stop] for column in self)


class TemperonRunner(Runner, Protocol):
    """What runs a Temperon: the model, or the driver of a simulator or a board. All give the same bits."""

    def load(self, state: State) -> None:
        """Take over this state, which has been checked. The caller must not use it again."""

    def run(self, record: Record, replay: bool) -> None:
        """Take a step for each row of `record`, and fill it in.

        With `replay`, the senses and rewards come from `record`, as they always do in a network without a
        turtle.
        """

    def state(self) -> State:
        """The present state. It may share arrays with the runner, so it is valid only until the next run."""
