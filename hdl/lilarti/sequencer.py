"""Carries out the program's lines: a step a cycle, with none for a neuron that is skipped."""

import operator
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import SUMS, Op, Stage
from aplysia.hdl.lib.pipeline import Staged, tree
from aplysia.hdl.lilarti.buses import does, step_layout
from aplysia.hdl.lilarti.fetcher import line_layout


class Sequencer(wiring.Component):
    """Turns each line of the program into steps, one for each of its `live` neurons.

    It takes `line` and `live` from the fetcher in each cycle with `advance` set, and starts on them in the
    next. A line takes one cycle for each live neuron, or one if it has none, and then its pause.

    A step appears on `step` in the cycle after its neuron is picked. The row of its connections is on `row`
    in the stage before `ROW`, and is 0 if it uses none. `deciding` is set in the first cycle of a `DECIDE`.
    After `stop`, nothing more is picked.
    """

    def __init__(self, params: LilartiParams) -> None:
        bits = params.field_bits
        super().__init__(
            {
                "running": In(1),
                "valid": In(1),
                "line": In(line_layout(params)),
                "live": In(bits["mask"]),
                "stop": In(1),
                "advance": Out(1, init=1),
                "deciding": Out(1),
                "step": Out(step_layout(params)),
                "row": Out(bits["row"]),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        line = Signal(self.line.shape(), reset_less=True)
        live = Signal.like(self.live, reset_less=True)
        last = Signal(reset_less=True)
        picking = Signal()

        # The whole fetcher waits on `advance`, so that and `last` are worked out a cycle ahead.
        m.d.sync += self.deciding.eq(0)
        with m.If(self.advance):
            single = ~_at_least(self.live)[1]
            m.d.sync += [line.eq(self.line), live.eq(self.live), last.eq(single)]
            m.d.sync += self.advance.eq(~self.valid | single & (self.line.pause == 0))
            m.d.sync += picking.eq(self.valid & ~does(self.line, Op.DECIDE, Op.REPEAT))
            m.d.sync += self.deciding.eq(self.valid & does(self.line, Op.DECIDE))
        with m.Else():
            single = ~_at_least(live)[2]
            m.d.sync += [live.eq(live & live - 1), last.eq(single), line.pause.eq(line.pause - last)]
            m.d.sync += [self.advance.eq(single & (line.pause == last)), picking.eq(picking & ~last)]
        with m.If(self.stop):
            m.d.sync += [self.advance.eq(1), picking.eq(0), self.deciding.eq(0)]

        step = Signal(self.step.shape(), reset_less=True)
        bit, named = _lowest(live), live.any()
        m.d.sync += [step.eq(0), step.idle.eq(~self.running)]
        with m.If(picking):
            copied = ("op", "note", "slot", "into", "constants", "example", "keeps")
            m.d.sync += [step[name].eq(line[name]) for name in copied]
            m.d.sync += [step.neuron.eq(line.neuron + bit), step.lane.eq(Cat(bit, line.bank))]
            m.d.sync += [step.named.eq(named), step.closes.eq(line.closes & (last | does(line, Op.DITHER)))]

        # A neuron's row is after those of the line's lower neurons, whether they were skipped or not.
        lower = Staged(m, "lower", Stage.STEP - 1, line.mask & ~live & (live - 1)[: len(live)])[Stage.STEP]
        first_row = Staged(m, "first_row", Stage.STEP - 1, line.row)[Stage.STEP]
        uses_row = step.named & does(step, *SUMS, Op.DITHER)
        rank = Staged(m, "rank", Stage.STEP, Mux(uses_row, _count_ones(lower), 0))[Stage.ROW - 1]
        first_row = Staged(m, "used_row", Stage.STEP, Mux(uses_row, first_row, 0))[Stage.ROW - 1]
        m.d.comb += [self.step.eq(step), self.row.eq(first_row + rank)]
        return m


def _at_least(bits: Value) -> Any:
    """Whether at least one, two and three bits are set. A tree of gates is quicker than counting them."""

    def joined(a: Any, b: Any) -> Any:
        return a[0] | b[0], a[1] | b[1] | a[0] & b[0], a[2] | b[2] | a[1] & b[0] | a[0] & b[1]

    return tree(joined, [(bit, Const(0), Const(0)) for bit in bits])


def _lowest(bits: Value) -> Any:
    """The place of the lowest bit that is set, or 0 if none is."""
    if len(bits) == 1:
        return Const(0, 0)
    low, high = bits[: len(bits) // 2], bits[len(bits) // 2 :]
    return Cat(Mux(low.any(), _lowest(low), _lowest(high)), ~low.any() & high.any())


def _count_ones(bits: Value) -> Any:
    return tree(operator.add, list(bits))
