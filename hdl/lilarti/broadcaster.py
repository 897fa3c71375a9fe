"""Puts on the source bus what the lanes need to know of a step's neuron and link."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import CALLS, SUMS, Op, Stage
from aplysia.golden.lilarti.registers import GRAIN_BITS, ROW_BITS, Contents, Region
from aplysia.hdl.lib.pipeline import Staged
from aplysia.hdl.lib.ram import Ram, written
from aplysia.hdl.lilarti.buses import OUTPUT, does, note_layout, source_bus, step_layout
from aplysia.hdl.lilarti.tables import ACCESS, Tables, fields, writes


class Broadcaster(wiring.Component):
    """Drives the source bus, and holds the output of every neuron that is not a sensor.

    The lanes hear the bus one cycle after it is driven. `step` and `row` come straight from the sequencer. A
    step's output comes from one of three places: from the broadcaster's own RAM, on `sensed` in stage
    `STORED` for a sensor, or on `fired` in stage `FIRED` for a neuron whose sum was just called. `output`
    gives it in stage `OUTPUT`. `peeked` is the output of the neuron that the host is reading.
    """

    def __init__(self, params: LilartiParams, contents: Contents) -> None:
        self._params, self._contents = params, contents
        super().__init__(
            {
                "access": In(ACCESS),
                "step": In(step_layout(params)),
                "row": In(params.field_bits["row"]),
                "sensed": In(OUTPUT),
                "fired": In(OUTPUT),
                "note": In(note_layout(params)),
                "surprised": In(1),
                "output": Out(OUTPUT),
                "peeked": Out(OUTPUT),
                "bus": Out(source_bus(params)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        params, bus = self._params, self.bus
        tables = Tables(m, params, self._contents, self.access)
        step = Staged(m, "step", Stage.STEP, self.step)
        source = self._outputs(m, step)

        def link(stage: int, region: Region, *names: str) -> Any:
            return tables.entry(region, params.links, step[stage - 1].constants, *names)

        rates = link(Stage.SOURCE, Region.LINK_RATES, "excitation_rate", "inhibition_rate")
        for drive, rate in zip(bus.drives, (rates.excitation_rate, rates.inhibition_rate), strict=True):
            product = Staged(m, "drive", Stage.SOURCE, source[Stage.SOURCE] * rate)
            m.d.comb += drive.eq(product[Stage.DRIVE - 1] >> f.DRIVE_DROP)
        limits = link(Stage.PUSH - 1, Region.LINK_LIMITS)
        wears = link(Stage.PUSH - 1, Region.LINK_RATES, "excitation_wear", "inhibition_wear")

        calling, noting, adding, summing, closing = (
            step[heard - 1] for heard in (Stage.CALL, Stage.NOTES, Stage.WEIGHT, Stage.PRODUCT, Stage.SUM)
        )
        closes = does(summing, *SUMS) & summing.closes
        m.d.comb += [
            bus.calls.eq(calling.named & does(calling, *CALLS)),
            bus.lane.eq(calling.lane),
            bus.slot.eq(calling.slot),
            bus.row.eq(self.row),
            bus.alters.eq(noting.named & does(noting, Op.ALTER) & source[Stage.NOTES - 1].any()),
            bus.dithers.eq(does(noting, Op.DITHER)),
            bus.noted.eq(noting.into),
            bus.lowest.eq(limits.lowest),
            bus.highest.eq(limits.highest),
            bus.wears.eq(wears),
            bus.surprised.eq(self.surprised),
            bus.output.eq(Mux(adding.named & does(adding, *SUMS), self.output, 0)),
            # A reset may have cut a sum short, so the sums are cleared between examples.
            bus.rounds.eq(closes | summing.idle),
            bus.clears.eq(closes & ~summing.keeps | summing.idle),
            bus.stored_row.eq(Staged(m, "row", Stage.ROW - 1, self.row)[Stage.STORE - 1]),
            bus.closes.eq(does(closing, *SUMS) & closing.closes),
            bus.into.eq(closing.into),
            bus.note.eq(self.note),
        ]
        self._serve_host(m)
        return m

    def _outputs(self, m: Module, step: Staged) -> Staged:
        """Keep the neurons' outputs. Returns each step's stored one, which is known sooner than a new one."""
        m.submodules.outputs = outputs = Ram(OUTPUT, self._params.neurons)
        stored, storing = Staged(m, "stored", Stage.STEP + Ram.LATENCY, outputs.read_data), step[Stage.OUTPUT]
        at: int = Stage.STORED
        source = Staged(m, "source", at, Mux(step[at].example, self.sensed, stored[at]))
        at = Stage.OUTPUT - 1
        fired = Staged(m, "fired", Stage.FIRED, self.fired)[at]
        output = Staged(m, "output", at, Mux(does(step[at], *CALLS), fired, source[at]))
        m.d.comb += [
            outputs.read_address.eq(Mux(self.access.reads, self.access.index, self.step.neuron)),
            *written(outputs, storing.neuron, self.output, storing.named & does(storing, Op.FEED, Op.FIRE)),
            self.output.eq(output[Stage.OUTPUT]),
            self.peeked.eq(outputs.read_data),
        ]
        return source

    def _serve_host(self, m: Module) -> None:
        access, bus = self.access, self.bus
        word = fields(Region.CONNECTION, access.word)
        m.d.comb += [
            bus.loads.eq(writes(access, Region.CONNECTION)),
            bus.peeks.eq(access.reads & (access.region == Region.CONNECTION)),
            bus.connection.weight.eq(word.weight),
            bus.connection.catalyst.eq(word.catalyst[GRAIN_BITS:]),
        ]
        with m.If(access.writes | access.reads):
            m.d.comb += [bus.lane.eq(access.index[ROW_BITS:]), bus.stored_row.eq(access.index)]
            m.d.comb += bus.row.eq(access.index)
