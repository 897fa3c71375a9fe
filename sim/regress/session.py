"""What plays a case's actions on a design that has just powered up, and notes the bins that they hit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.designs import design_of
from aplysia.golden.bus import Requests
from aplysia.golden.errors import Failure
from aplysia.golden.host import Host, Trace, new_host
from aplysia.sim.checker.bench import Bench
from aplysia.sim.executor.worker import made_progress
from aplysia.sim.lockstep import LockStep
from aplysia.sim.regress.case import Paced

Bins = Mapping[str, Callable[[Any], Any]]
"""For each bin, named `point.bin`, what marks the places where an observation hits it."""

_PATTERN = 1024
_SAMPLED_CYCLES = 200_000
"""Bins are looked for in a case's first cycles only, which keeps long runs fast."""


class Hang(Failure):
    """A case has used up its cycles."""


class Session(ABC):
    """Plays actions on `bench`, for at most `limit` cycles."""

    def __init__(self, params: Any, bench: Bench, limit: int) -> None:
        self.params, self.bench, self.limit = params, bench, limit
        self.hits: set[str] = set()

    @property
    def cycles(self) -> int:
        """How long the case has taken so far."""
        return self.bench.cycles_checked

    @abstractmethod
    def play(self, action: Any) -> None:
        """Raises `Failure` if the hardware is wrong, and `InputError` if the action breaks its contract."""

    def sample(self, bins: Bins, observation: Any) -> None:
        """Note the bins that an observation hits."""
        self.hits |= {
            name for name, hit in bins.items() if name not in self.hits and np.any(hit(observation))
        }

    def check_time(self) -> None:
        """Raise `Hang` if the cycles are used up. A case that gets here is not stuck, however slow it is."""
        made_progress()
        if self.cycles > self.limit:
            raise Hang(f"still at work after {self.limit:,} cycles")


class _Reset(Exception):
    pass


class ProcessorSession(Session):
    """A session that is also its driver's `Bus`: in lock-step, and at the pace of the action in hand."""

    cycle_bins: ClassVar[Bins]

    def __init__(self, params: Any, bench: Bench, limit: int) -> None:
        super().__init__(params, bench, limit)
        self._model = design_of(params).cycle_model()
        self._lock_step = LockStep(bench, self)

    @abstractmethod
    def do(self, action: Any) -> None:
        """Carry out an action through the driver, and compare its results with the model's."""

    @abstractmethod
    def after_reset(self, action: Any) -> None:
        """Forget whatever a reset in the middle of that action has made unknown."""

    def sample_cycles(self, trace: Trace) -> None:
        """Note the bins that a block of cycles hits."""
        self.sample(self.cycle_bins, trace)

    def play(self, action: Paced) -> None:
        self._action, self._began = action, self.cycles
        try:
            self.do(action)
        except _Reset:
            self.after_reset(action)

    # As a `Bus`

    @property
    def cycles_checked(self) -> int:
        return self.cycles

    def transact(self, *requests: Requests) -> NDArray[np.uint32]:
        action = self._action
        reset_at = -1 if action.reset_at is None else self._began + action.reset_at - self.cycles
        idle, stall = _pattern(action.idle), _pattern(action.stall)
        host = new_host(np.concatenate(requests), idle=idle, stall=stall, reset_at=reset_at)
        words = self._lock_step.serve(host)
        if 0 <= reset_at < host.progress["cycle"][0]:
            raise _Reset
        return words

    def close(self) -> None:
        """The bench outlives the session."""

    # As a `CycleModel`

    def run(self, host: Host, cycles: int) -> Trace:
        self.check_time()
        trace = self._model.run(host, cycles)
        if self.cycles < _SAMPLED_CYCLES:
            self.sample_cycles(trace)
        return trace

    def place(self, trace: Trace, cycle: int) -> str:
        return self._model.place(trace, cycle)


def _pattern(lengths: Sequence[int]) -> NDArray[np.bool_]:
    paused = np.repeat(np.arange(len(lengths)) % 2 == 1, np.minimum(lengths, _PATTERN).astype(int))
    pattern = np.resize(paused, _PATTERN)
    pattern[-1] = False  # or the host might pause for ever
    return pattern
