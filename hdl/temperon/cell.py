"""One complete Temperon, made of its four parts."""

from collections.abc import Sequence

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.errors import InputError
from aplysia.golden.temperon.formats import WEIGHT_LIMIT
from aplysia.golden.temperon.params import MAX_CELLS, TemperonParams
from aplysia.golden.temperon.state import check_array
from aplysia.golden.temperon.timing import LANE_STAGE, READ_STAGE, REST
from aplysia.hdl.lib.pipeline import delayed, stretched
from aplysia.hdl.lib.ram import Ram
from aplysia.hdl.temperon.likelihood import Likelihood
from aplysia.hdl.temperon.oscillation import Oscillation
from aplysia.hdl.temperon.scanner import Scanner
from aplysia.hdl.temperon.threshold import Threshold
from aplysia.hdl.temperon.update import Update


class Cell(wiring.Component):
    """One learning cell of the Temperon, for use in a design of your own.

    `weights` has the starting weight of each input, as a whole number in which 10240 stands for 1.0.

    Each transfer on the stream `i` starts a step, and carries one bit for each input. The cell's output
    appears on the stream `o` after 9 cycles, plus one for each input that is on. The next step can start two
    cycles after the output appears, or one cycle after it is taken, whichever is later.

    A reset keeps the weights. It clears the output, and the record of how often each input has been on, which
    takes one cycle for each input.
    """

    def __init__(
        self, weights: Sequence[int], *, weight_bits: int = 16, forced_oscillation: bool = True
    ) -> None:
        if not 0 < (sources := len(weights)) <= MAX_CELLS:
            raise InputError(f"a cell has from 1 to {MAX_CELLS:,} weights, not {sources:,}")
        weights = check_array("weights", weights, (sources,), -WEIGHT_LIMIT, WEIGHT_LIMIT).tolist()
        self.weights = Ram(signed(weight_bits), sources, weights)
        self.likelihood = Likelihood(sources=sources)
        self.threshold = Threshold(weight_bits=weight_bits, sources=sources)
        self.update = Update(TemperonParams(weight_bits=weight_bits))
        self.oscillation = Oscillation(forced=forced_oscillation)
        super().__init__({"i": In(stream.Signature(sources)), "o": Out(stream.Signature(1))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.scanner = scanner = Scanner(sources=len(self.i.payload))
        m.submodules.weights = weights = self.weights
        m.submodules.likelihood = likelihood = self.likelihood
        m.submodules.threshold = threshold = self.threshold
        m.submodules.update = update = self.update
        m.submodules.oscillation = oscillation = self.oscillation

        busy = Signal()
        ticking = stretched(m, scanner.end, REST, name="ticking")
        m.d.comb += [
            self.i.ready.eq(likelihood.ready & ~busy & ~ticking),
            scanner.start.eq(self.i.valid & self.i.ready),
            scanner.active.eq(self.i.payload),
            likelihood.source.eq(scanner.source),
        ]
        with m.If(scanner.valid):
            m.d.comb += likelihood.op.eq(Likelihood.Op.STIMULATE)
        with m.Elif(scanner.end):
            m.d.comb += likelihood.op.eq(Likelihood.Op.TICK)

        # An active input's weight arrives together with its mark.
        source = delayed(m, scanner.source, READ_STAGE, name="source")
        end = delayed(m, scanner.end, LANE_STAGE, name="end", reset_less=False)
        m.d.comb += [
            weights.read_address.eq(source),
            threshold.weight.eq(weights.read_data),
            threshold.add.eq(delayed(m, scanner.valid, LANE_STAGE, name="add", reset_less=False)),
            threshold.clear.eq(end | ~likelihood.ready),
            update.weight.eq(weights.read_data),
            update.was_on.eq(oscillation.was_on),
            weights.write.eq(likelihood.marked),
            weights.write_address.eq(delayed(m, source, Ram.LATENCY, name="marked_source")),
            weights.write_data.eq(update.updated),
            oscillation.excited.eq(threshold.excited),
            oscillation.fire.eq(end),
            oscillation.wipe.eq(~likelihood.ready),
            self.o.payload.eq(Mux(self.o.valid, oscillation.outputs, 0)),
        ]
        with m.If(scanner.start):
            m.d.sync += busy.eq(1)
        with m.If(end):
            m.d.sync += self.o.valid.eq(1)
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [self.o.valid.eq(0), busy.eq(0)]
        return m
