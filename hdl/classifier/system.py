"""A classifier core behind the register bus."""

from amaranth import Module, Mux, Signal
from amaranth.utils import ceil_log2, exact_log2

from aplysia.golden.classifier.blueprint import Blueprint
from aplysia.golden.classifier.formats import (
    DUMPS,
    FAULT_AT,
    LAST,
    MOST_OWED,
    NO_CLASS,
    TEACH,
    Fault,
    Register,
)
from aplysia.hdl.bus import Probes, Processor
from aplysia.hdl.classifier.core import Classifier

_OWN_BITS = 4
"""The top bits of an address, which are all set in the core's own."""


class ClassifierSystem(Processor):
    """Lets a host send samples and read answers through registers.

    `golden.classifier.formats.Register` has the core's addresses, which lie above the dither processor's own.
    A write of a beat is taken in the cycle in which the core takes the beat. After a read, no request is
    taken until the word has been. A request for the processor waits one cycle, which keeps the decoding of
    its address off the slowest path.

    No order of requests can hang it, because a request that would have to wait for an unread answer drops
    that answer. This happens to a beat while two packets are unread, and to a request for the processor while
    any is.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.core = Classifier(blueprint)
        self.reading, self.owed = Signal(), Signal(range(MOST_OWED + 1))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = core = self.core
        i, o, owed = self.i, self.o, self.owed
        request, beat = i.payload, core.i.payload
        labels = Signal(beat.user.labels.shape(), reset_less=True)
        m.d.comb += [core.host.payload.eq(request), beat.data.eq(request.data), beat.user.labels.eq(labels)]
        for field, flag in (beat.last, LAST), (beat.user.teach, TEACH), (beat.user.dump, DUMPS):
            m.d.comb += field.eq(request.address[exact_log2(flag)])

        no_sample = NO_CLASS | Fault.NO_SAMPLE << FAULT_AT
        m.d.comb += o.payload.eq(Mux(owed.any(), core.o.payload.data, no_sample))
        with m.If(core.o.valid & core.o.ready & core.o.payload.last):
            m.d.sync += owed.eq(owed - 1)
        with m.If(i.valid & i.ready):
            m.d.sync += self.reading.eq(~request.write)

        with m.If(self.reading):
            m.d.comb += [o.valid.eq(core.o.valid | ~owed.any()), core.o.ready.eq(o.ready)]
            m.d.sync += self.reading.eq(~(o.valid & o.ready))
        with m.Elif(i.valid & ~request.address[-_OWN_BITS:].all()):
            m.d.comb += [core.o.ready.eq(owed.any()), i.ready.eq(core.host.valid & core.host.ready)]
            m.d.sync += core.host.valid.eq(~owed.any() & ~i.ready)
            with m.If(i.ready & ~request.write):
                m.d.sync += owed.eq(1)
        with m.Elif(i.valid & request.write & ~request.address[exact_log2(Register.LABEL - Register.SAMPLE)]):
            m.d.comb += [core.i.valid.eq(owed != MOST_OWED), core.o.ready.eq(owed == MOST_OWED)]
            m.d.comb += i.ready.eq(core.i.valid & core.i.ready)
            with m.If(i.ready & beat.last):
                m.d.sync += owed.eq(owed + 1)
        with m.Else():
            m.d.comb += i.ready.eq(1)
            for question, label in enumerate(labels):
                with m.If(i.valid & request.write & (request.address[: ceil_log2(len(labels))] == question)):
                    m.d.sync += label.eq(request.data)
        return m

    def probes(self) -> Probes:
        """Its own two registers, and the core's."""
        return {"reading": self.reading, "owed": self.owed, **self.core.probes()}
