"""Hardware with the model beside it.

Lock-step holds the RTL to a cycle model, but both get their requests from the same driver and compiler, so
a fault in those passes it. The model by step or by pass shares none of that, and so catches it.
"""

import copy
from collections.abc import Callable
from typing import Any, cast

from aplysia.boards.designs import R
from aplysia.golden.lilarti.net import Net
from aplysia.golden.runner import Runner, agree
from aplysia.sim.interrupts import abandonable


class Twin:
    """A runner that gives each call to the hardware and to the model, and returns the hardware's result.

    A result, or a record that the call fills in, raises `Disagreement` if the two differ. If the
    simulator or the board is lost in a call, `model` still holds all that was done before it.
    """

    def __init__(self, model: Runner, hardware: Runner, pace: int = Runner.pace) -> None:
        self.model, self.hardware, self.pace = model, hardware, pace

    @property
    def cycles_checked(self) -> int:
        return self.hardware.cycles_checked

    def close(self) -> None:
        self.hardware.close()

    def __getattr__(self, name: str) -> Any:
        theirs = getattr(self.hardware, name)
        return self._paired(name, theirs, getattr(self.model, name)) if callable(theirs) else theirs

    def _paired(self, name: str, theirs: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            # A runner may keep what it is given, or fill it in. A net is frozen, so both can have it.
            copies = [given if isinstance(given, Net) else copy.deepcopy(given) for given in arguments]
            with abandonable():
                seen = theirs(*arguments, **named)
            agree(name, ours(*copies, **named), seen)
            for expected, filled in zip(copies, arguments, strict=True):
                if isinstance(filled, tuple):
                    agree(name, expected, filled)
            return seen

        return call


def salvaged(runner: R) -> R:
    """What still knows the state once a runner's hardware is lost: its model."""
    return cast(R, getattr(runner, "model", runner))
