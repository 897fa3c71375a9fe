"""An AXI4-Lite slave."""

from amaranth import Module, Mux, Signal
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from aplysia.golden.bus import ADDRESS_BITS, WORD_BITS
from aplysia.hdl.buses import BYTE_LANES, Bridge

OKAY, SLVERR = 0b00, 0b10
_WITHIN_WORD = exact_log2(BYTE_LANES)


class AxiLite(Bridge):
    """Lets an AXI4-Lite master reach a processor's registers. An address counts bytes, four to a register.

    It takes one access at a time, and a write before a read. A master must hold an access steady until it is
    accepted, so the bridge stores none, and accepts it only once the processor has. An access takes four
    cycles and whatever the processor adds. No output depends on an input of the same cycle.
    """

    s_axi_awvalid: In(1)
    s_axi_awready: Out(1)
    s_axi_awaddr: In(ADDRESS_BITS + _WITHIN_WORD)
    s_axi_wvalid: In(1)
    s_axi_wready: Out(1)
    s_axi_wdata: In(WORD_BITS)
    s_axi_wstrb: In(BYTE_LANES)
    s_axi_bvalid: Out(1)
    s_axi_bready: In(1)
    s_axi_bresp: Out(2)
    s_axi_arvalid: In(1)
    s_axi_arready: Out(1)
    s_axi_araddr: In(ADDRESS_BITS + _WITHIN_WORD)
    s_axi_rvalid: Out(1)
    s_axi_rready: In(1)
    s_axi_rdata: Out(WORD_BITS)
    s_axi_rresp: Out(2)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        writing, partial = Signal(), Signal()
        request = self.requests.payload
        m.d.comb += [
            request.write.eq(writing),
            request.address.eq(Mux(writing, self.s_axi_awaddr, self.s_axi_araddr)[_WITHIN_WORD:]),
            request.data.eq(Mux(writing, self.s_axi_wdata, 0)),
            self.s_axi_bresp.eq(Mux(partial, SLVERR, OKAY)),
            self.s_axi_rresp.eq(OKAY),
            self.s_axi_rdata.eq(self.words.payload),
        ]
        with m.FSM():
            with m.State("IDLE"):
                write = self.s_axi_awvalid & self.s_axi_wvalid
                m.d.sync += [writing.eq(write), partial.eq(write & ~self.s_axi_wstrb.all())]
                with m.If(write | self.s_axi_arvalid):
                    m.next = "OFFER"
            with m.State("OFFER"):
                m.d.comb += self.requests.valid.eq(~partial)
                with m.If(self.requests.ready | partial):
                    m.next = "ACCEPT"
            with m.State("ACCEPT"):
                m.d.comb += [self.s_axi_awready.eq(writing), self.s_axi_wready.eq(writing)]
                m.d.comb += self.s_axi_arready.eq(~writing)
                m.next = "RESPOND"
            with m.State("RESPOND"):
                m.d.comb += [self.s_axi_bvalid.eq(writing), self.s_axi_rvalid.eq(~writing & self.words.valid)]
                m.d.comb += self.words.ready.eq(~writing & self.s_axi_rready)
                with m.If(self.s_axi_bvalid & self.s_axi_bready | self.s_axi_rvalid & self.s_axi_rready):
                    m.next = "IDLE"
        return m
