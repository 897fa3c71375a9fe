"""Takes the beats of a sample, steps through its rows, and finds what is wrong with it."""

import numpy as np
from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.classifier.blueprint import Blueprint
from aplysia.golden.classifier.formats import Fault, Framing
from aplysia.hdl.classifier import layouts
from aplysia.hdl.classifier.tables import look_up


class Framer(wiring.Component):
    """Takes a sample's beats from `i`, counts its rows, and checks its length and its labels.

    In each cycle with `advances` set, it moves on by one `row`. It waits only when that row needs a new beat,
    and that beat's `words` are there one cycle later. `lesson` is set by a sample's last beat, and holds
    until that of the next sample.

    The `ticket` is offered once the coder is no longer `busy`, and no beat is taken until the ticket has
    been. `i.ready` depends only on registers. A reset drops the sample.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self.framing = Signal(Framing)
        super().__init__(
            {
                "i": In(stream.Signature(layouts.beat(blueprint))),
                "advances": Out(1),
                "row": Out(range(blueprint.rows + 1)),
                "words": Out(layouts.words(blueprint)),
                "lesson": Out(layouts.lesson(blueprint)),
                "busy": In(1),
                "ticket": Out(stream.Signature(layouts.TICKET)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        blueprint, framing, row = self._blueprint, self.framing, self.row
        coding, taken = framing == Framing.CODING, self.i.valid & self.i.ready
        opens = Signal(init=1)
        m.d.comb += [
            self.i.ready.eq(coding & opens | (framing == Framing.DRAINING)),
            self.advances.eq(coding & (~opens | self.i.valid)),
            self.ticket.valid.eq((framing == Framing.DONE) & ~self.busy),
        ]
        with m.If(self.advances):
            m.d.sync += [row.eq(row + 1), opens.eq(self._next_opens(m))]
            with m.If(row == blueprint.rows - 1):
                m.d.sync += framing.eq(Framing.DONE)
        with m.If(taken):
            final = coding & (row == blueprint.final_row)
            m.d.sync += self.words.eq(self.i.payload.data)
            with m.If(self.i.payload.last):
                self._end_sample(m, final)
            with m.Elif(final):
                m.d.sync += framing.eq(Framing.DRAINING)
        with m.If(self.ticket.valid & self.ticket.ready):
            m.d.sync += [framing.eq(Framing.CODING), row.eq(0), opens.eq(1)]
        return m

    def _next_opens(self, m: Module) -> Signal:
        """Whether the next row needs a new beat.

        Past the final row the table is filled with ones. A net with one ramp for each input then has only
        ones, and needs no table.
        """
        blueprint = self._blueprint
        table = np.pad(blueprint.opens[1:], (0, 1)) | (np.arange(blueprint.rows + 1) >= blueprint.final_row)
        return look_up(m, "openings", table, self.row, at_once=True) & (self.row < blueprint.final_row)

    def _end_sample(self, m: Module, final: Signal) -> None:
        user, ticket = self.i.payload.user, self.ticket.payload
        known = Cat(
            label < count for label, count in zip(user.labels, self._blueprint.classes, strict=True)
        ).all()
        misframed = Mux(self.framing == Framing.DRAINING, Fault.LONG, Fault.SHORT)
        m.d.sync += [
            self.lesson.teach.eq(user.teach & known),
            *(kept.eq(label) for kept, label in zip(self.lesson.labels, user.labels, strict=True)),
            ticket.dump.eq(user.dump),
            ticket.fault.eq(Mux(final, Mux(user.teach & ~known, Fault.LABEL, Fault.NONE), misframed)),
        ]
        with m.If(user.dump | ~final):
            m.d.sync += self.framing.eq(Framing.DONE)
