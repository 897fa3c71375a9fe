"""Playing the regression's cases against mutants. The model runs once a case, and each mutant replays it."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from aplysia.golden.errors import Failure
from aplysia.golden.host import Trace
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.mismatch import first_difference
from aplysia.sim.checker.player import Options
from aplysia.sim.mutation.netlist import Mutant, Netlist, switched_on
from aplysia.sim.regress import suites
from aplysia.sim.regress.case import Case
from aplysia.sim.regress.stand import MAX_CYCLES

_FIRST_BLOCK = 1024
_LARGEST_BLOCK = 8192


class Trial(Bench):
    """One Verilator build, and one process, for all these mutants."""

    def __init__(self, netlist: Netlist, mutants: Sequence[Mutant]) -> None:
        super().__init__("verilator", lambda: netlist.rig(mutants), Options(restartable=True))
        self._numbers = {mutant: number for number, mutant in enumerate(mutants)}
        self._recorded: list[Trace] = []

    def compare(self, model: Trace, hardware: Trace, place: Callable[[int], str] = str) -> Trace:
        self._recorded.append({name: np.array(column) for name, column in model.items()})
        return super().compare(model, hardware, place)

    def catches(self, case: Case, mutants: Iterable[Mutant]) -> list[Mutant]:
        """Those that differ from the model in some cycle. Raises `Failure` if the netlist itself does.

        Few mutants of a late case are caught, so all are played at once, and halved when they differ.
        Each counts only when it has differed by itself.
        """
        blocks, alive, caught = self._record(case), list(mutants), list[Mutant]()
        length = 0
        while alive and length < len(blocks) and (differs := self._first_wrong_block(alive, blocks)):
            length = max(differs, length + 1)
            found = self._single_out(alive, blocks[:length])
            caught += found
            alive = [mutant for mutant in alive if mutant not in found]
        if caught and self._first_wrong_block([], blocks[:length]):
            raise Failure("the replay differs from the model with no mutant switched on")
        return caught

    def _single_out(self, mutants: list[Mutant], blocks: Sequence[Trace]) -> list[Mutant]:
        if not self._first_wrong_block(mutants, blocks):
            return []
        if len(mutants) == 1:
            return mutants
        half = len(mutants) // 2
        return self._single_out(mutants[:half], blocks) + self._single_out(mutants[half:], blocks)

    def _power_up(self, mutants: Iterable[Mutant]) -> None:
        self.restart()
        self.player.held = switched_on(self._numbers[mutant] for mutant in mutants)

    def _record(self, case: Case) -> list[Trace]:
        """The model's trace, in blocks that start short, because most mutants show at once."""
        self._power_up([])
        suite = suites.find(case.suite)
        session = suite.session(suite.params(case.design), self, MAX_CYCLES)
        self._recorded = []
        for action in suite.parse(case):
            session.play(action)
        fields = (*self.player.input_fields, *self.player.probe_fields)
        names = [field.name for field in fields if field.name in self._recorded[0]]
        whole: dict[str, Any] = {
            name: np.concatenate([part[name] for part in self._recorded]) for name in names
        }
        edges = [0]
        while edges[-1] < self.cycles_checked:
            edges.append(edges[-1] + min(max(edges[-1], _FIRST_BLOCK), _LARGEST_BLOCK))
        return [{name: whole[name][low:high] for name in names} for low, high in itertools.pairwise(edges)]

    def _first_wrong_block(self, mutants: Iterable[Mutant], blocks: Sequence[Trace]) -> int:
        """Its number, counting from 1, or 0 if there is none."""
        self._power_up(mutants)
        for number, block in enumerate(blocks, 1):
            if first_difference({name: block[name] for name in self.probes}, self.player.play(block)):
                return number
        return 0
