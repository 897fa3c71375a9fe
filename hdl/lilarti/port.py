"""The processor's end of the register bus."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.lilarti.program import DEPTH, PEEK
from aplysia.golden.lilarti.registers import GRAIN_BITS, INDEX_BITS, Region, offsets
from aplysia.hdl.bus import REQUEST
from aplysia.hdl.lib.pipeline import delayed
from aplysia.hdl.lilarti.buses import CONNECTION, OUTPUT
from aplysia.hdl.lilarti.tables import ACCESS, layout


class Port(wiring.Component):
    """Takes the host's requests, passes them on as `access`, and answers the reads.

    It can take a write in every cycle. After a read, it takes no request until the word has been taken. A
    read of `TEACH` pulses `start`, and its `answer` is offered in the cycle after `done`. Any other read
    stays on `access` for `PEEK` cycles, and its word is sampled in the last of them. After a reset the port
    takes nothing for `DEPTH` cycles, while the pipeline empties.
    """

    i: In(stream.Signature(REQUEST))
    o: Out(stream.Signature(WORD_BITS))
    access: Out(ACCESS)
    start: Out(1)
    done: In(1)
    answer: In(layout(Region.TEACH))
    success: In(layout(Region.SUCCESS))
    neuron: In(OUTPUT)
    connection: In(CONNECTION)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        i, o, request = self.i, self.o, self.i.payload
        taken, access = i.valid & i.ready, Signal(ACCESS, reset_less=True)
        m.d.comb += self.start.eq(taken & ~request.write & (request.address[INDEX_BITS:] == Region.TEACH))
        m.d.sync += [access.word.eq(request.data), access.writes.eq(taken & request.write)]
        with m.If(i.ready):
            m.d.sync += Cat(access.index, access.region).eq(request.address)

        waited, cycles, reads = Signal(range(DEPTH)), Signal(WORD_BITS), Signal()
        m.d.sync += waited.eq(Mux(i.ready, 0, waited + 1))
        m.d.comb += [self.access.eq(access), self.access.reads.eq(reads)]
        with m.FSM() as fsm:
            with m.State("EMPTYING"), m.If(waited == DEPTH - 1):
                m.next = "READY"
            with m.State("READY"):
                m.d.comb += i.ready.eq(1)
                with m.If(self.start):
                    m.next = "TEACHING"
                with m.Elif(i.valid & ~request.write):
                    m.d.sync += reads.eq(1)
                    m.next = "LOOKING"
            with m.State("TEACHING"), m.If(self.done):
                m.next = "OFFERING"
            with m.State("LOOKING"), m.If(waited == PEEK - 1):
                m.d.sync += reads.eq(0)
                m.next = "OFFERING"
            with m.State("OFFERING"):
                m.d.comb += o.valid.eq(1)
                with m.If(o.ready):
                    m.next = "READY"

        words = {
            Region.CYCLES: cycles,
            Region.TEACH: self.answer,
            Region.NEURON: self.neuron << offsets(Region.NEURON)["output"],
            Region.CONNECTION: Cat(self.connection.weight, Const(0, GRAIN_BITS), self.connection.catalyst),
            Region.SUCCESS: self.success,
        }
        with m.If(~o.valid), m.Switch(access.region):
            for region, word in words.items():
                with m.Case(region):
                    m.d.sync += o.payload.eq(word)
            with m.Default():
                m.d.sync += o.payload.eq(0)

        # Both handshakes count, so that the count is the time taken when the host never keeps it waiting.
        counts = self.start | fsm.ongoing("TEACHING") | o.valid & o.ready & (access.region == Region.TEACH)
        with m.If(delayed(m, counts, name="counts", reset_less=False)):
            m.d.sync += cycles.eq(cycles + 1)
        return m
