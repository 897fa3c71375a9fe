"""Playing the regression's cases against mutants. The model runs once a case, and each mutant replays it."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from aplysia.golden.errors import Failure
from aplysia.golden.host import Trace
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.mismatch import first_difference
from aplysia.sim.checker.traces import joined, length
from aplysia.sim.mutation.library import LibraryPlayer
from aplysia.sim.mutation.netlist import Mutant, Netlist, switched_on
from aplysia.sim.regress import suites
from aplysia.sim.regress.case import Case
from aplysia.sim.regress.stand import MAX_CYCLES

_WINDOW = 512
_FEW = 64
"""So few mutants are halved as quickly without scouting."""


class Trial:
    """One Verilator build for all these mutants. A session takes it for its `Bench`."""

    def __init__(self, netlist: Netlist, mutants: Sequence[Mutant]) -> None:
        self.player = LibraryPlayer(lambda: netlist.rig(mutants))
        self.inputs = [field.name for field in self.player.input_fields]
        self.probes = [field.name for field in self.player.probe_fields]
        self.cycles_checked = 0
        self._numbers = {mutant: number for number, mutant in enumerate(mutants)}

    def compare(self, model: Trace, hardware: Trace, place: object = None) -> None:
        """Raise `Failure` if the netlist, with no mutant switched on, is not as the model says."""
        if difference := first_difference({name: model[name] for name in self.probes}, hardware):
            raise Failure(f"the netlist differs from the model with no mutant switched on: {difference}")
        self.cycles_checked += length(hardware)

    def catches(self, case: Case, mutants: Iterable[Mutant]) -> list[Mutant]:
        """Those that differ from the netlist in some cycle. Raises `Failure` if the netlist fails the case.

        All are played at once, and halved when they differ. Each counts only when it has differed by
        itself, switched on from power-up.
        """
        whole, alive = self._record(case), list(mutants)
        caught = self._scout(whole, alive) if len(alive) > _FEW else []
        played = 0
        while alive := [mutant for mutant in alive if mutant not in caught]:
            if played >= length(whole) or not (differs := self._first_wrong_cycle(alive, whole)):
                break
            played = max(differs, played) * 5 // 4 + _WINDOW
            caught += _culprits(
                alive, functools.partial(self._first_wrong_cycle, part=_cut(whole, 0, played))
            )
        if caught and self._first_wrong_cycle([], whole):
            raise Failure("the replay differs from the recording with no mutant switched on")
        return caught

    def _scout(self, whole: Trace, mutants: list[Mutant]) -> list[Mutant]:
        """Those that show soon after being switched on. A short window is far cheaper to halve them in."""
        self.player.restart()
        start, caught = self.player.state.copy(), []
        for first in range(0, length(whole), _WINDOW):
            shows = functools.partial(
                self._first_wrong_cycle, part=_cut(whole, first, first + _WINDOW), start=start
            )
            suspects = _culprits(mutants, shows, known=False)
            caught += [
                each for each in suspects if self._first_wrong_cycle([each], _cut(whole, 0, first + _WINDOW))
            ]
            mutants = [mutant for mutant in mutants if mutant not in suspects]
            if len(mutants) <= _FEW:
                break
            shows([])
            start = self.player.state.copy()
        return caught

    def _record(self, case: Case) -> Trace:
        """The inputs and the probes of each cycle of the case, with no mutant."""
        self.player.restart()
        suite, recording, self.cycles_checked = suites.find(case.suite), list[Trace](), 0
        self.player.held, self.player.recording = {}, recording
        session = suite.session(suite.params(case.design), cast(Bench, self), MAX_CYCLES)
        session.hits.update(suite.bins)  # so that no time goes on looking for them
        for action in suite.parse(case):
            session.play(action)
        self.player.recording = None
        return joined(recording)

    def _first_wrong_cycle(self, mutants: Iterable[Mutant], part: Trace, start: Any = None) -> int:
        """Its number, counting from 1, or 0 if there is none. `start` is a state other than power-up."""
        self.player.restart()
        if start is not None:
            self.player.state[:] = start
        self.player.held, first = switched_on(self._numbers[mutant] for mutant in mutants), 0
        while first < length(part):
            block = _cut(part, first, first + min(max(first // 2, 4 * _WINDOW), self.player.block))
            if wrong := first_difference(
                {name: block[name] for name in self.probes}, self.player.play(block)
            ):
                return first + wrong.cycle + 1
            first += length(block)
        return 0


def _cut(trace: Trace, first: int, stop: int) -> Trace:
    return {name: column[first:stop] for name, column in trace.items()}


def _culprits(
    mutants: list[Mutant], shows: Callable[[list[Mutant]], int], known: bool = True
) -> list[Mutant]:
    """Those that show by themselves. A group that is `known` to show is halved without being played."""
    if len(mutants) == 1:
        return mutants if shows(mutants) else []
    if not known and not shows(mutants):
        return []
    half = len(mutants) // 2
    first = _culprits(mutants[:half], shows, known=False)
    return first + _culprits(mutants[half:], shows, known=not first or 3 * len(first) > half)
