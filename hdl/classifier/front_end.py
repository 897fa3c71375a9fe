"""All of a classifier core but its processor: the other parts, and the conductor that joins them."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.classifier.blueprint import Blueprint
from aplysia.golden.classifier.formats import Conducting, Fault
from aplysia.golden.lilarti.registers import INDEX_BITS, ROW_BITS, Region
from aplysia.hdl.bus import REQUEST
from aplysia.hdl.classifier import layouts
from aplysia.hdl.classifier.chooser import Chooser
from aplysia.hdl.classifier.coder import Coder
from aplysia.hdl.classifier.framer import Framer


class FrontEnd(wiring.Component):
    """Answers each packet on `i` with a packet on `o`, in order.

    The processor has room for two examples, so a sample is coded into one while the processor works on the
    other. Work on it starts when that earlier work is over, and the earlier answers have been taken.

    Requests on `host` are passed on to the processor, and a read is answered on `o` with a packet of one
    word. The host may make a request only while no packet is still to be answered.

    A reset drops all that is under way, with one exception: a sample whose answer has been offered is still
    learned. So the processor must be reset by `stop`, and by nothing else.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self.framer, self.coder, self.chooser = Framer(blueprint), Coder(blueprint), Chooser(blueprint)
        self.conducting, self.settled = Signal(Conducting), Signal()
        self.slot, self.learning = Signal(reset_less=True), Signal(reset_less=True)
        super().__init__(
            {
                "i": In(stream.Signature(layouts.beat(blueprint))),
                "o": Out(stream.Signature(layouts.WORD)),
                "host": In(stream.Signature(REQUEST)),
                "requests": Out(stream.Signature(REQUEST)),
                "replies": In(stream.Signature(WORD_BITS)),
                "sensed": Out(layouts.sensed(blueprint)),
                "judged": In(layouts.JUDGED),
                "stop": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.framer = framer = self.framer
        m.submodules.coder = coder = self.coder
        m.submodules.chooser = chooser = self.chooser
        wiring.connect(m, wiring.flipped(self.i), framer.i)
        m.d.comb += [
            getattr(coder, name).eq(getattr(framer, name)) for name in ("advances", "row", "words", "lesson")
        ]
        m.d.comb += [
            coder.slot.eq(self.slot),
            framer.busy.eq(coder.busy),
            self.sensed.eq(coder.sensed),
            chooser.fault.eq(framer.ticket.payload.fault),
            chooser.judged.eq(self.judged),
            chooser.judged.valid.eq(self.judged.valid & (self.conducting == Conducting.PRESENTING)),
            self.requests.payload.eq(self.host.payload),
            self.replies.ready.eq(self.learning),
            self.stop.eq(~self.settled & ~self.learning),
        ]
        wiring.connect(m, chooser.o, wiring.flipped(self.o))
        m.d.sync += self.settled.eq(1)
        with m.If(self.replies.valid):
            m.d.sync += self.learning.eq(0)
        self._conduct(m)
        return m

    def _conduct(self, m: Module) -> None:
        blueprint, state, ticket, o = self._blueprint, self.conducting, self.framer.ticket, self.o
        lanes, rows = blueprint.processor.lanes, blueprint.connection_rows
        dumping, in_grid = Signal(), Signal()
        lane, connection = Signal(range(lanes)), Signal(range(rows))

        def ask(address: Signal, then: Conducting) -> None:
            request = self.requests.payload
            m.d.comb += [self.requests.valid.eq(1), request.write.eq(0), request.address.eq(address)]
            with m.If(self.requests.ready):
                m.d.sync += state.eq(then)

        def give(word: int, then: Conducting) -> None:
            m.d.comb += [o.valid.eq(1), o.payload.data.eq(word), o.payload.last.eq(0)]
            with m.If(o.ready):
                m.d.sync += state.eq(then)

        with m.Switch(state):
            with m.Case(Conducting.IDLE), m.If(self.settled & ~self.learning & ~self.chooser.o.valid):
                m.d.comb += [ticket.ready.eq(1), self.chooser.begin.eq(ticket.valid & ~ticket.payload.dump)]
                m.d.comb += [self.requests.valid.eq(self.host.valid), self.host.ready.eq(self.requests.ready)]
                with m.If(ticket.valid):
                    m.d.sync += [self.slot.eq(~self.slot), dumping.eq(ticket.payload.dump)]
                    m.d.sync += Cat(in_grid, lane, connection).eq(0)
                    with m.If(ticket.payload.dump):
                        m.d.sync += state.eq(Conducting.NAMING)
                    with m.Elif(ticket.payload.fault.matches(Fault.NONE, Fault.LABEL)):
                        m.d.sync += state.eq(Conducting.STARTING)
                with m.Elif(self.host.valid & self.host.ready & ~self.host.payload.write):
                    m.d.sync += [state.eq(Conducting.GIVING), dumping.eq(0)]
            with m.Case(Conducting.STARTING):
                ask(
                    Region.TEACH << INDEX_BITS | Mux(self.slot, 0, blueprint.example_blocks),
                    Conducting.PRESENTING,
                )
            with m.Case(Conducting.PRESENTING), m.If(self.chooser.o.valid):
                m.d.sync += [state.eq(Conducting.IDLE), self.learning.eq(1)]
            with m.Case(Conducting.NAMING):
                give(blueprint.fingerprint, Conducting.SIZING)
            with m.Case(Conducting.SIZING):
                give(lanes, Conducting.ASKING)
            with m.Case(Conducting.ASKING):
                region = Mux(in_grid, Region.CONNECTION, Region.SUCCESS)
                ask(region << INDEX_BITS | lane << ROW_BITS | connection, Conducting.GIVING)
            with m.Case(Conducting.GIVING):
                ends_lane = in_grid & (connection == rows - 1)
                last = ~dumping | ends_lane & (lane == lanes - 1)
                m.d.comb += [o.valid.eq(self.replies.valid), self.replies.ready.eq(o.ready)]
                m.d.comb += [o.payload.data.eq(self.replies.payload), o.payload.last.eq(last)]
                with m.If(o.valid & o.ready):
                    m.d.sync += [state.eq(Mux(last, Conducting.IDLE, Conducting.ASKING)), in_grid.eq(1)]
                    m.d.sync += [
                        connection.eq(Mux(ends_lane, 0, connection + in_grid)),
                        lane.eq(lane + ends_lane),
                    ]
