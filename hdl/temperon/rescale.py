"""Rescaling, the thesis's alternative to the clamp."""

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.temperon.formats import RESCALE, RESCALE_LIMIT

_LIFT = 2**14
_SHIFT = 24
"""Multiplying by 2^24 / 20, rounded up, and shifting back divides exactly, from 0 to 2^22."""


class Rescale(wiring.Component):
    """Notes which of a lane's cells have a weight past 20, and divides their weights by 20.

    The `cells` cells take turns. In a cycle with `check` set, a `learned` weight past 20 flags the cell whose
    turn it is, and `due` says that some cell is flagged. `turn` moves on to the next cell, and clears the
    flag of the one that it leaves unless `keep` is set. `scaled` is `weight`, in the same cycle, divided by
    20 if the present cell is flagged.

    Reset keeps the flags. Holding `rewind` for `cells` cycles brings the turn back to the first cell.
    """

    def __init__(self, *, weight_bits: int, cells: int) -> None:
        self._cells = cells
        weight = signed(weight_bits)
        controls = {name: In(1) for name in ("check", "turn", "keep", "rewind")}
        super().__init__(
            {**controls, "learned": In(weight), "weight": In(weight), "scaled": Out(weight), "due": Out(1)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        flags = Signal(self._cells, reset_less=True)
        flagged = flags[0] | self.check & (abs(self.learned) > RESCALE_LIMIT)
        cell = Signal(range(self._cells), reset_less=True)
        with m.If(Mux(self.rewind, cell != 0, self.turn)):
            m.d.sync += [
                flags.eq(Cat(flags[1:], flagged & (self.keep | self.rewind))),
                cell.eq(Mux(cell == self._cells - 1, 0, cell + 1)),
            ]
        with m.Else():
            m.d.sync += flags[0].eq(flagged)
        lifted = (self.weight + RESCALE // 2 + RESCALE * _LIFT)[: (2 * RESCALE * _LIFT).bit_length()]
        divided = (lifted * -(-(2**_SHIFT) // RESCALE))[_SHIFT:] - _LIFT
        m.d.comb += [self.scaled.eq(Mux(flags[0], divided, self.weight)), self.due.eq(flags.any())]
        return m
