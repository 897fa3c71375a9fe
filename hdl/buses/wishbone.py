"""A Wishbone B4 slave, for classic cycles."""

from amaranth import Module, Signal
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS
from aplysia.hdl.buses import BYTE_LANES, Bridge


class Wishbone(Bridge):
    """Lets a Wishbone master reach a processor's registers. An address counts words.

    A write takes three cycles and a read four, and the processor may add more. A master may give up on an
    access, as one with a time-out does. The request is still carried out, but it is never acknowledged, and
    its word cannot be mistaken for that of a later read.
    """

    wb_cyc_i: In(1)
    wb_stb_i: In(1)
    wb_we_i: In(1)
    wb_adr_i: In(ADDRESS_BITS)
    wb_sel_i: In(BYTE_LANES)
    wb_dat_i: In(WORD_BITS)
    wb_dat_o: Out(WORD_BITS)
    wb_ack_o: Out(1)
    wb_err_o: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, asked = self.requests.payload, self.wb_cyc_i & self.wb_stb_i
        wanted = Signal()
        m.d.sync += wanted.eq(wanted & asked)
        m.d.comb += self.wb_dat_o.eq(self.words.payload)
        with m.FSM():
            with m.State("IDLE"):
                with m.If(asked & self.wb_we_i & ~self.wb_sel_i.all()):
                    m.next = "REFUSE"
                with m.Elif(asked):
                    m.d.sync += [request.write.eq(self.wb_we_i), request.address.eq(self.wb_adr_i)]
                    m.d.sync += [request.data.eq(self.wb_dat_i), wanted.eq(1)]
                    m.next = "OFFER"
            with m.State("OFFER"):
                m.d.comb += self.requests.valid.eq(1)
                with m.If(self.requests.ready & request.write):
                    m.next = "ACKNOWLEDGE"
                with m.Elif(self.requests.ready):
                    m.next = "AWAIT"
            with m.State("AWAIT"):
                with m.If(self.words.valid):
                    m.next = "ACKNOWLEDGE"
            with m.State("ACKNOWLEDGE"):
                m.d.comb += [self.wb_ack_o.eq(asked & wanted), self.words.ready.eq(~request.write)]
                m.next = "IDLE"
            with m.State("REFUSE"):
                m.d.comb += self.wb_err_o.eq(asked)
                m.next = "IDLE"
        return m
