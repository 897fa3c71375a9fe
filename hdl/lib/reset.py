"""Gives one part of a design a reset of its own."""

from typing import Any

from amaranth import Elaboratable, Fragment, ResetInserter, Value


class OwnReset(Elaboratable):
    """Wraps `part` so that the signal `reset` resets it, and the reset of the clock domain does not.

    A second clock domain would do that too, but Amaranth's simulator would run its clock slightly after the
    first.
    """

    def __init__(self, part: Elaboratable, reset: Value) -> None:
        self._part, self._reset = part, reset
        self._spared: list[Any] = []

    def elaborate(self, platform: object) -> Any:
        while self._spared:  # from an earlier elaboration
            self._spared.pop()._reset_less = False
        fragments = [Fragment.get(ResetInserter(self._reset)(self._part), platform)]
        for fragment in fragments:
            fragments += [inner for inner, *_ in fragment.subfragments]
            for signal in fragment.statements["sync"]._lhs_signals() if "sync" in fragment.statements else ():
                if not signal.reset_less:
                    signal._reset_less = True  # Amaranth has no public way to say so of another's signal
                    self._spared.append(signal)
        return fragments[0]
