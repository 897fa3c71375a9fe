"""Rescaling, the thesis's alternative to the clamp."""

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.temperon.formats import RESCALE, RESCALE_LIMIT

_LIFT = 2**14
_SHIFT = 24
"""Multiplying by 2^24 / 20, rounded up, and shifting back divides exactly, from 0 to 2^22."""


class Rescale(wiring.Component):
    """Remembers which of `cells` cells, that take turns, have a weight past 20, and divides their weights.

    With `check`, a `learned` weight past 20 flags the cell whose turn it is. `turn` passes the turn on,
    and drops that cell's flag unless `keep` is set. Reset keeps the flags, and `rewind`, held for `cells`
    cycles, brings the turn back to the first cell. `scaled` is combinational: `weight`, divided by 20 if
    the cell is flagged.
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
