"""The processor's end of the register bus."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import DEPTH, Op, Stage
from aplysia.golden.lilarti.registers import INDEX_BITS, ROW_BITS, Region
from aplysia.hdl.bus import REQUEST
from aplysia.hdl.lib.pipeline import delayed
from aplysia.hdl.lilarti import ram
from aplysia.hdl.lilarti.buses import CONNECTION, step_layout


class Port(wiring.Component):
    """Takes a write every cycle, and no request from a read until its word has gone.

    A read of `TEACH` raises `start`, and offers `answer` the cycle after `done`. Any other read is
    `asked` of the pipeline, and offers its word the cycle after stage 8. `neuron` is taken in stage 6
    and `connection` in 8. After a reset it takes nothing for `DEPTH` cycles, while the pipeline empties.
    """

    def __init__(self, params: LilartiParams) -> None:
        super().__init__(
            {
                "i": In(stream.Signature(REQUEST)),
                "o": Out(stream.Signature(WORD_BITS)),
                "load": Out(ram.LOAD),
                "asked": Out(step_layout(params)),
                "start": Out(1),
                "done": In(1),
                "answer": In(ram.layout(Region.TEACH)),
                "neuron": In(ram.layout(Region.NEURON)),
                "connection": In(CONNECTION),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        i, o, request = self.i, self.o, self.i.payload
        index, region = request.address[:INDEX_BITS], request.address[INDEX_BITS:]
        taken = i.valid & i.ready
        load = Cat(taken & request.write, region, index, request.data)
        m.d.comb += self.load.eq(delayed(m, load, name="load"))
        m.d.comb += self.start.eq(taken & ~request.write & (region == Region.TEACH))
        with m.If(taken & (region == Region.CONNECTION)):
            m.d.comb += self.asked.op.eq(Mux(request.write, Op.LOAD, Op.PEEK))
            m.d.comb += [self.asked.row.eq(index[:ROW_BITS]), self.asked.lane.eq(index[ROW_BITS:])]
        with m.If(taken & (region == Region.NEURON) & ~request.write):
            m.d.comb += [self.asked.op.eq(Op.PEEK), self.asked.neuron.eq(index)]

        reading = Signal.like(region)
        waited = Signal(range(DEPTH))
        cycles = Signal(WORD_BITS)
        m.d.sync += waited.eq(Mux(i.ready, 0, waited + 1))
        with m.FSM() as fsm:
            with m.State("EMPTYING"):
                with m.If(waited == DEPTH - 1):
                    m.next = "READY"
            with m.State("READY"):
                m.d.comb += i.ready.eq(1)
                m.d.sync += [reading.eq(region), o.payload.eq(0)]
                with m.If(self.start):
                    m.next = "TEACHING"
                with m.Elif(i.valid & ~request.write):
                    m.next = "LOOKING"
            with m.State("TEACHING"):
                m.d.sync += o.payload.eq(self.answer)
                with m.If(self.done):
                    m.next = "OFFERING"
            with m.State("LOOKING"):
                for source, stage, word in (
                    (Region.NEURON, Stage.INPUT, self.neuron),
                    (Region.CONNECTION, Stage.PEEK, self.connection),
                    (Region.CYCLES, Stage.PEEK, cycles),
                ):
                    with m.If((reading == source) & (waited == stage - 1)):
                        m.d.sync += o.payload.eq(word)
                with m.If(waited == Stage.PEEK - 1):
                    m.next = "OFFERING"
            with m.State("OFFERING"):
                m.d.comb += o.valid.eq(1)
                with m.If(o.ready):
                    m.next = "READY"

        # Both handshakes count, so that the count is the time taken when the host never keeps it waiting.
        counts = self.start | fsm.ongoing("TEACHING") | o.valid & o.ready & (reading == Region.TEACH)
        with m.If(delayed(m, counts, name="counts", reset_less=False)):
            m.d.sync += cycles.eq(cycles + 1)
        return m
