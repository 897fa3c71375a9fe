"""A lane: the connections and the sums of one neuron from each group."""

from typing import Any

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Stage
from aplysia.golden.lilarti.registers import GRAIN_BITS, ROW_BITS, Contents, Region, field
from aplysia.hdl.lib.arithmetic import saturate
from aplysia.hdl.lib.pipeline import Staged, delayed
from aplysia.hdl.lib.ram import QuickRam, Ram, written
from aplysia.hdl.lilarti.alter import Alter
from aplysia.hdl.lilarti.buses import CONNECTION, GAIN, INPUT, OFFER, OUTPUT, SUM, WEIGHT, source_bus


class Lane(wiring.Component):
    """Holds the connections that end on this lane's neurons, adds up their inputs, and alters their weights.

    It listens to the source `bus`, on which it is known by `number`, and `offer` is its part of the return
    bus. It takes a step in every cycle, and uses two multipliers. It never stalls, so the program must leave
    enough cycles between steps that depend on each other.
    """

    def __init__(self, params: LilartiParams, contents: Contents, number: int) -> None:
        self._params, self._number = params, number
        self._words = contents[Region.CONNECTION][number << ROW_BITS :][: params.rows]
        self.alter = Alter()
        super().__init__({"bus": In(source_bus(params)), "offer": Out(OFFER)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, params, named = self.bus, self._params, self.bus.lane == self._number
        weight, catalyst = (field(Region.CONNECTION, name, self._words) for name in CONNECTION.members)
        init = weight % (1 << WEIGHT.width) | catalyst >> GRAIN_BITS << WEIGHT.width
        m.submodules.connections = connections = Ram(CONNECTION.size, params.rows, init.tolist())
        m.submodules.notes = notes = QuickRam(GAIN, params.groups)
        m.submodules.sums = sums = QuickRam(SUM.size, params.groups)
        m.submodules.alter = alter = self.alter

        connection = Staged(m, "connection", Stage.ROW + Ram.LATENCY, connections.read_data)[Stage.CONNECTION]
        word = Mux(bus.loads, bus.connection, alter.altered)
        m.d.comb += [
            connections.read_address.eq(bus.row),
            *written(connections, bus.stored_row, word, alter.moves | bus.loads & named),
            notes.read_address.eq(bus.noted),
            *written(notes, bus.note.slot, bus.note.value, bus.note.valid & (bus.note.lane == self._number)),
            sums.read_address.eq(bus.slot),
            *written(sums, bus.into, self._add_up(m), bus.closes),
            alter.connection.eq(connection),
            alter.note.eq(notes.read_data),
            self.offer.demand.eq(alter.demand),
        ]
        heard = ("alters", "dithers", "drives", "lowest", "highest", "wears", "surprised")
        m.d.comb += [getattr(alter, name).eq(bus[name]) for name in heard]

        called = Staged(m, "called", Stage.CALL, bus.calls & named)[Stage.OFFER]
        total = Staged(m, "sum", Stage.CALL + 1, sums.read_data)[Stage.OFFER]
        peeked = delayed(m, bus.peeks & named, name="peeked")
        m.d.comb += self.offer.called.eq(Mux(called, total, 0) | Mux(peeked, connection, 0))
        return m

    def _add_up(self, m: Module) -> Any:
        """Keep the running sums, which are wide enough for any weights. Returns them as they closed."""
        bus, alter, rows = self.bus, self.alter, self._params.field_bits["row"]
        product = Staged(m, "product", Stage.WEIGHT, alter.weight * bus.output)
        active = Staged(m, "active", Stage.WEIGHT, Mux(alter.trainable, bus.output, 0))

        # Starting from a half makes the total come out rounded.
        at, half = Stage.PRODUCT, 1 << f.WEIGHT_SHIFT - 1
        total = Signal(signed(WEIGHT.width + OUTPUT.width + rows), init=half, reset_less=True)
        activity = Signal(OUTPUT.width + rows, reset_less=True)
        more, busier = (total + product[at])[: len(total)], (activity + active[at])[: len(activity)]
        m.d.sync += [total.eq(more), activity.eq(busier)]
        with m.If(bus.rounds):
            m.d.sync += total[: f.WEIGHT_SHIFT].eq(half)
        with m.If(bus.clears):
            m.d.sync += [total[f.WEIGHT_SHIFT :].eq(0), activity.eq(0)]

        closed = Signal(SUM)
        value = Staged(m, "value", at, more[f.WEIGHT_SHIFT :].as_signed())[Stage.SUM]
        above_least = Staged(m, "above_least", at, busier[f.LEAST_ACTIVITY_BITS :])[Stage.SUM]
        m.d.comb += [closed.input.eq(saturate(value, INPUT.width)), self.offer.asleep.eq(value[-1])]
        for bit in range(1, len(above_least)):
            with m.If(above_least[bit]):
                m.d.comb += closed.scale.eq(bit)
        return closed
