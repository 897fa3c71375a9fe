"""A Temperon network and its turtle on any engine: the one path that commands and programs both take."""

import dataclasses
import warnings
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.boards.designs import design_of
from aplysia.boards.designs.temperon import TemperonDesign
from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.state import SparseRunner, SparseState, seeded_wiring
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import MAX_SEED, Record, State, TemperonRunner, random_weights
from aplysia.lab.engines import Engine, EngineOptions, OnEngine, find_engine
from aplysia.lab.files import MAX_ARRAY_BYTES, named, refuse_to_replace
from aplysia.lab.files.streams import rows_per_block
from aplysia.lab.temperon import growth, units, wiring
from aplysia.lab.temperon.state_files import read_state, write_state
from aplysia.sim.twin import salvaged

MAX_STEPS = 10**10


class Run(NamedTuple):
    """What happened in each step, and the weights at the end."""

    outputs: NDArray[np.uint8]
    """A row for each step, with each cell's output after it."""
    senses: NDArray[np.uint8]
    """A row for each step, with the senses that it acted on."""
    pose: NDArray[np.float32]
    """A row for each step, with each turtle's x, y and heading in radians before it."""
    final_weights: NDArray[np.float64]
    """A row for each cell and a column for each source. For a sparse network it is a SciPy array."""


def first_state(
    weights: ArrayLike | str | PathLike[str] | None = None,
    seed: int = 0,
    decimal: str | None = None,
    symmetric: bool = False,
    **design: Any,
) -> tuple[TemperonParams, State]:
    """A design and its state before the first step. Its size follows from `weights`, if they are given."""
    seed, is_sparse = whole_number("seed", seed, 0, MAX_SEED), "fan_out" in design
    if symmetric and (is_sparse or weights is not None):
        raise InputError("only dense weights that are drawn at random can be made symmetric")
    if weights is None and is_sparse:
        sparse = SparseParams(**design)
        return sparse, SparseState.wired(sparse, seeded_wiring(sparse, seed), seed)
    if weights is None:
        params = TemperonParams(**design)
        return params, State.start(random_weights(params, seed, symmetric), params, seed)
    path = Path(weights) if isinstance(weights, str | PathLike) else None
    given: Any = wiring.read_any(path, seed, decimal, design) if path else weights
    with named(path):
        table: Any = given if hasattr(given, "tocsc") else units.numbers(given, "weights")
        if table.ndim != 2 or table.dtype.kind not in "biuf":
            found = f"{table.dtype} of shape {table.shape}"
            raise InputError(f"weights must be a table of numbers, cells x sources, not {found}")
        (cells, sources), is_sparse = table.shape, is_sparse or hasattr(table, "tocsc")
        senses = {} if design.get("turtle", True) else {"senses": max(0, sources - cells)}
        design = {"cells": cells} | senses | design
        params = wiring.sizes_of(design) if is_sparse else TemperonParams(**design)
        if table.shape != (params.cells, params.sources):
            needed = f"{params.cells:,} rows of {params.sources:,} weights"
            senses_last = f"; the last {params.senses} in each row are from the senses" * bool(params.senses)
            edges = "; a table of edges must be in a CSV file" * (
                sources in (2, 3) and not hasattr(table, "tocsc")
            )
            raise InputError(
                f"{params.cells:,} cells need {needed}, not {cells:,} of {sources:,}{senses_last}{edges}"
            )
        if is_sparse:
            return wiring.from_matrix(table, design, seed)
        fixed = units.fixed_weights(table, params)
    if params.zero_diagonal and fixed.diagonal().any():
        warnings.warn("the weights' diagonal was not zero, and has been zeroed", stacklevel=3)
        np.fill_diagonal(fixed, 0)
    return params, State.start(fixed, params, seed)


class Temperon(OnEngine[TemperonRunner]):
    """A network of cells that switch on and off and learn as they run, with the turtle that it drives.

    For example::

        with Temperon(cells=16, seed=27) as network:
            run = network.run(1000)

    It starts from `weights` (an array or a file), or else from weights drawn by `seed`. Weights have a row
    for each cell and a column for each source, and the sources are the cells and then the senses. With
    `symmetric=True`, drawn weights are the same both ways. `dot` is the place of the dot that the turtle
    senses. The last `spare` cells start with no connection, ready for `add_cell`. Other keywords are the
    fields of `TemperonParams`.

    With `fan_out=K` the network is sparse, and each source reaches only K cells. It is sparse too if
    `weights` is a SciPy matrix or a table of edges.

    `engine` says where it runs. On a simulator every cycle is checked against the model, and a difference
    raises `Mismatch`. Use it in a `with` block, or `close` it, to end the simulator.
    """

    def __init__(
        self,
        *,
        weights: ArrayLike | str | PathLike[str] | None = None,
        seed: int = 0,
        dot: Sequence[float] | None = None,
        spare: int = 0,
        engine: str | Engine = "golden",
        options: EngineOptions | None = None,
        **design: Any,
    ) -> None:
        params, state = first_state(weights, seed, **design)
        if spare:
            growth.set_aside(params, state, spare)
        if dot is not None:
            state.dot = units.fixed_point(dot, "the dot")
        self._open(params, state, engine, options)

    @classmethod
    def from_state(
        cls,
        params: TemperonParams,
        state: State,
        engine: str | Engine = "golden",
        options: EngineOptions | None = None,
    ) -> Self:
        """Make a network that goes on from `state`. It does not copy the state, so do not use that again."""
        state.check(params)
        network = cls.__new__(cls)
        network._open(params, state, engine, options)
        return network

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        *,
        engine: str | Engine = "golden",
        lanes: int = 0,
        options: EngineOptions | None = None,
    ) -> Self:
        """Go on from a saved state or a recorded run, on any engine and lane count."""
        params, state = read_state(Path(path))
        return cls.from_state(
            dataclasses.replace(params, lanes=lanes or params.lanes), state, engine, options
        )

    def _open(
        self, params: TemperonParams, state: State, engine: str | Engine, options: EngineOptions | None
    ) -> None:
        self.params, self.engine = params, find_engine(engine)
        self._runner = self.engine.open(design_of(params), options)
        try:
            self._runner.load(state)
            if not self.engine.is_hardware:  # so that compiling is no part of the first run
                self._runner.run(Record.empty(params, 0), replay=False)
        except BaseException:
            self.close()
            raise

    @property
    def state(self) -> State:
        """A copy of the whole state, in the hardware's whole numbers. To edit it, assign it back changed."""
        return self.peek().copy()

    @state.setter
    def state(self, state: State) -> None:
        state.check(self.params)
        self._runner.load(state.copy())

    def peek(self) -> State:
        """Return the state without the cost of a copy. Do not change it, or use it after the next step."""
        return self._runner.state()

    def last_known(self) -> State:
        """Return the state after the last block of steps. Unlike `peek`, it works once hardware is lost."""
        return salvaged(self._runner).state()

    @property
    def weights(self) -> Any:
        """The present weights, cells x sources. For a sparse network they are a SciPy array."""
        state = self.peek()
        return (
            wiring.as_matrix(state) if isinstance(state, SparseState) else units.real_weights(state.weights)
        )

    def connect(self, source: int, cell: int, weight: float = 0.0) -> None:
        """Connect a source to a cell, with this weight. Unless it is sparse, the network needs `growth`."""
        self._connect(source, cell, weight)

    def cut(self, source: int, cell: int) -> None:
        """Cut a connection, so that it neither carries nor learns. Unless sparse, this needs `growth`."""
        self._connect(source, cell, None)

    def _connect(self, source: int, cell: int, weight: float | None) -> None:
        if isinstance(self.params, SparseParams):
            growth.rewire(self.params, cast(SparseRunner, self._runner), source, cell, weight)
        else:
            self.state = growth.connect(self.params, self.state, source, cell, weight)

    def add_cell(self, seed: int = 0) -> int:
        """Connect a new cell to all the others and the senses, with random weights, and return its number.

        It takes the first spare cell, which is one with no connection. If there is none the model
        grows, while hardware, being built to a size, refuses.
        """
        params, state = self.params, self.state
        if not self.engine.is_hardware and not growth.spare_cells(params, state):
            params, state = growth.enlarge(params, state)
            self.params, self._runner = params, self.engine.open(TemperonDesign(params))
        cell, self.state = growth.add_cell(params, state, seed)
        return cell

    def step(self, senses: ArrayLike | None = None, reward: float | None = None) -> NDArray[np.uint8]:
        """Take one step, on these senses or else on the turtle's, and return the outputs.

        `reward`, from -1 to 1, comes with the senses. It is for what the network has done up to now.
        """
        given = None if senses is None else [np.atleast_2d(units.numbers(senses, "senses"))]
        if given and len(given[0]) != 1:
            raise InputError(f"a step takes one row of senses, not {len(given[0])}; `run` takes many")
        (record,) = self.blocks(1, given, None if reward is None else [reward])
        outputs: NDArray[np.uint8] = record.outputs[0]
        return outputs

    def run(
        self, steps: int | None = None, *, senses: ArrayLike | None = None, rewards: ArrayLike | None = None
    ) -> Run:
        """Take `steps` steps, and return what happened in each.

        To replace the turtle's senses, give `senses` with a row for each step; `steps` may then be left out.
        `rewards` likewise has a number for each step.
        """
        given = None if senses is None else units.sense_bits(senses, self.params.senses)
        if given is not None and steps not in (None, len(given)):
            raise InputError(f"{steps} steps need as many rows of senses, not {len(given)}")
        if steps is None and given is None:
            raise InputError("a run needs a number of steps, or senses")
        most = MAX_ARRAY_BYTES // self._row_bytes
        steps = whole_number(
            "steps, unless recorded to a file,", steps if given is None else len(given), 0, most
        )
        whole = Record.empty(self.params, steps)
        poses = whole.pose.view(np.float32)
        done = 0
        for block in self.blocks(steps, None if given is None else [given], rewards):
            rows = slice(done, done := done + len(block.outputs))
            whole.outputs[rows], whole.senses[rows] = block.outputs, block.senses
            poses[rows] = units.real_poses(block.pose)
        return Run(whole.outputs, whole.senses, poses, self.weights)

    def blocks(
        self, steps: int, senses: Iterable[ArrayLike] | None = None, rewards: ArrayLike | None = None
    ) -> Iterator[Record]:
        """Run as `run` does, but yield the results a block of steps at a time, in constant memory.

        Each block is overwritten by the next, so copy what you want to keep. To replace the turtle's senses,
        give `senses` as a series of arrays, each with a row for every step. The run ends early if those run
        out. `rewards` then has a number for each step, and is 0 if you leave it out.
        """
        params = self.params
        left = whole_number("steps", steps, 0, MAX_STEPS)
        if senses is None and not params.turtle and params.senses:
            raise InputError("a network without a turtle must be given its senses")
        if rewards is not None and (senses is None or not params.reward):
            raise InputError("a reward comes with senses, to a network that has reward=True")
        unheard = None if rewards is None else units.fixed_rewards(rewards, left)
        work = self._runner.pace // (params.cells * params.sources)
        size = max(1, min(left, work, rows_per_block(self._row_bytes)))
        room = Record.empty(params, size)
        for given in [None] if senses is None else (units.sense_bits(part, params.senses) for part in senses):
            length = left if given is None else min(left, len(given))
            for start in range(0, length, size):
                block = room.rows(0, min(size, length - start))
                if given is not None:
                    block.senses[:] = given[start : start + len(block.senses)]
                if unheard is not None:
                    block.rewards[:], unheard = unheard[: len(block.rewards)], unheard[len(block.rewards) :]
                self._runner.run(block, replay=given is not None or not params.turtle)
                yield block
            left -= length
            if not left:
                return

    @property
    def _row_bytes(self) -> int:
        return self.params.sources + 3 * self.params.turtles * np.dtype(np.int32).itemsize

    def save(self, path: str | PathLike[str], force: bool = False) -> None:
        """Write the network to an `.npz` file, for `load`. An existing file is replaced only with `force`."""
        refuse_to_replace([Path(path)], force)
        write_state(Path(path), self.params, self.peek())
