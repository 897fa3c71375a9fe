"""A reset of a part's own."""

from typing import Any

from amaranth import Elaboratable, Fragment, ResetInserter, Value


class OwnReset(Elaboratable):
    """`part`, which heeds `reset` and no other.

    A second clock domain would do that too, but in Amaranth's simulator its clock would come a delta late.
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
