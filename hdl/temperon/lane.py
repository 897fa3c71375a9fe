"""A lane: the logic that a network has once for each cell that it works on at a time."""

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.temperon.params import TemperonParams
from aplysia.hdl.lib.pipeline import copied, delayed
from aplysia.hdl.temperon.oscillation import Oscillation
from aplysia.hdl.temperon.rescale import Rescale
from aplysia.hdl.temperon.threshold import Threshold
from aplysia.hdl.temperon.update import Update


class Control(data.Struct):
    """What every lane does in a cycle."""

    visit: 1
    """Add the weight to the sum, and put its updated value in `buffer`."""
    fetch: 1
    """Put `word` in `buffer` as it is."""
    shift: 1
    """Put `neighbour` in `buffer`."""
    fire: 1
    """Decide this cell's output, and turn to the next group's cell."""
    load: 1
    """The same, with bit 0 of `buffer` as the output."""
    clear: 1
    """Zero the sum."""
    wipe: 1
    """Zero the outputs."""


class Lane(wiring.Component):
    """Sums, fires and updates the weights of one cell in each group.

    It has every part of a cell except the likelihood, which all the cells share. `word` is its weight from
    the RAM. `control` and `own` must come one cycle before their `word`, so that the lane can copy them into
    registers near the 70 or so flip-flops that they drive. `own` says that the source is the cell itself,
    whose weight stays 0. Reset has no effect.

    The `buffer`s of all the lanes together are the row that is written back to the RAM. They also form a
    shift register, through which the host reaches any weight without a multiplexer across the whole chip.

    Three ports serve variants. `increment` is the size of a random increment. For `rescale`, `learned` says
    that `buffer` holds an update that is being written, and `overgrown` says that one of the lane's cells has
    a weight past 20. A `fetch` divides that cell's weights.
    """

    def __init__(self, params: TemperonParams) -> None:
        self._params, word = params, signed(params.word_bits)
        self.threshold = Threshold(
            weight_bits=params.weight_bits, sources=params.sources, threshold=params.threshold
        )
        self.update = Update(params)
        self.oscillation = Oscillation(cells=params.groups, forced=params.forced_oscillation)
        super().__init__(
            {
                "control": In(Control),
                "word": In(word),
                "own": In(1),
                "increment": In(len(self.update.increment)),
                "learned": In(1),
                "overgrown": Out(1),
                "neighbour": In(word),
                "buffer": Out(word),
                "outputs": Out(params.groups),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.threshold = threshold = self.threshold
        m.submodules.update = update = self.update
        m.submodules.oscillation = oscillation = self.oscillation
        control, masked = copied(m, self.control, name="now"), int(self._params.masked)
        own = delayed(m, self.own & self.control.visit, name="own_visit")
        capture = copied(m, self.control.visit | self.control.fetch | self.control.shift, name="capture")
        cut, weight = self.word[:masked], self.word.shift_right(masked)
        buffer = Signal.like(self.buffer, name="held", reset_less=True)
        m.d.comb += [
            threshold.weight.eq(weight),
            threshold.add.eq(control.visit),
            threshold.clear.eq(control.clear),
            update.weight.eq(weight),
            update.increment.eq(self.increment),
            update.was_on.eq(oscillation.was_on),
            oscillation.excited.eq(threshold.excited),
            oscillation.fire.eq(control.fire),
            oscillation.value.eq(buffer[0]),
            oscillation.load.eq(control.load),
            oscillation.wipe.eq(control.wipe),
            self.buffer.eq(buffer),
            self.outputs.eq(oscillation.outputs),
        ]
        fetched = (
            self._rescaled(m, control, weight, buffer.shift_right(masked)) if self._params.rescale else weight
        )
        with m.If(own | control.visit & cut.any()):
            m.d.sync += buffer.eq(cut)
        with m.Elif(capture):
            word = Cat(cut, Mux(control.fetch, fetched, update.updated))
            m.d.sync += buffer.eq(Mux(control.shift, self.neighbour, word))
        return m

    def _rescaled(self, m: Module, control: Control, weight: Value, buffered: Value) -> Value:
        m.submodules.rescale = rescale = Rescale(weight_bits=len(weight), cells=self._params.groups)
        m.d.comb += [
            rescale.check.eq(self.learned),
            rescale.learned.eq(buffered),
            rescale.turn.eq(control.clear),
            rescale.keep.eq(control.fire),
            rescale.rewind.eq(control.wipe),
            rescale.weight.eq(weight),
            self.overgrown.eq(rescale.due),
        ]
        return rescale.scaled
