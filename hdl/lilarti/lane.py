"""A lane: the connections of one neuron from each group, and the arithmetic that is done for each."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Note, Op, Stage
from aplysia.hdl.lib.pipeline import copied, delayed
from aplysia.hdl.lilarti import ram
from aplysia.hdl.lilarti.alter import Alter
from aplysia.hdl.lilarti.buses import CONNECTION, GAIN, OUTPUT, does, return_bus, source_bus, sums_layout
from aplysia.hdl.lilarti.pipeline import Staged
from aplysia.hdl.lilarti.probe import Probe


class Lane(wiring.Component):
    """Lane `number`. It hears the source bus, and `offer` is its part of the return bus two cycles later.

    It offers its sums when a step calls it, a connection when the host does, and its answers to every
    probe; otherwise 0. It never stalls, and it relies on the program to keep those apart.
    """

    def __init__(self, params: LilartiParams, number: int) -> None:
        self._params, self._number = params, number
        self.alter = Alter()
        super().__init__({"bus": In(source_bus(params)), "offer": Out(return_bus(params))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, params = self.bus, self._params
        m.submodules.alter = alter = self.alter
        m.submodules.probe = probe = Probe()
        step = Staged(m, "step", Stage.STEP, bus.step)

        def called(stage: int) -> Any:
            return step[stage].lane == self._number

        # The bus takes most of a cycle to cross the chip, so whatever has many loads or much logic ahead
        # of it in a lane is decoded a stage early, into a register of the lane's own.
        def own(name: str, value: Any) -> Any:
            return copied(m, value, name=name)

        connections = ram.ram(m, "connections", CONNECTION, params.rows)
        connection = Staged(m, "connection", 4, ram.read(m, connections, step[Stage.STATE].row))[5]
        row = Mux(alter.moves, step[Stage.STORE].row, step[1].row)
        word = Mux(alter.moves, alter.altered, bus.connection)
        ram.write(m, connections, row, word, alter.moves | does(step[1], Op.LOAD) & called(1))

        # A slot's note is an error in the backward wave and a gain in the forward one.
        notes, noted = ram.ram(m, "notes", GAIN, params.groups), step[Stage.NOTE - 1]
        noting = own("noting", (noted.note != Note.NONE) & called(Stage.NOTE - 1))
        ram.write(m, notes, step[Stage.NOTE].into, bus.note, noting)
        probed, driven = step[Stage.PROBE - 1], step[Stage.DRIVE - 1]
        slot = own("slot", Mux(does(probed, Op.DITHER), probed.slot, driven.slot))
        note = delayed(m, ram.read(m, notes, slot), name="note")

        m.d.comb += [
            alter.connection.eq(connection),
            alter.drives.eq(bus.drives),
            alter.gain.eq(note),
            alter.altering.eq(own("altering", does(step[6], Op.ALTER) & step[6].feeds)),
            alter.lowest.eq(own("lowest", bus.lowest)),
            alter.highest.eq(own("highest", bus.highest)),
            alter.wears.eq(own("wears", bus.wears)),
        ]

        output = own("output", Mux(own("feeds", step[Stage.OUTPUT - 1].feeds), bus.output, 0))
        product = Staged(m, "product", 10, alter.weight * output)
        activity = Staged(m, "activity", 10, Mux(alter.trainable, output[: OUTPUT.width], 0))
        sums = self._add_up(m, step, product[11], activity[11])
        m.d.comb += [probe.product.eq(product[11]), probe.error.eq(note)]

        answering = own("answering", does(step[12], Op.DITHER))
        summoned = own("summoned", does(step[1], Op.AIM, Op.FIRE, Op.REFIRE) & called(1))
        peeked = own("peeked", does(step[4], Op.PEEK) & called(4))
        offer = Signal(self.offer.shape(), reset_less=True)
        m.d.comb += self.offer.eq(offer)
        with m.If(answering):
            m.d.sync += [offer.first.eq(probe.above), offer.second.eq(probe.below)]
        with m.Elif(summoned):
            m.d.sync += [offer.first.eq(sums.total), offer.second.eq(sums.activity)]
        with m.Elif(peeked):
            m.d.sync += [offer.first.eq(connection.weight), offer.second.eq(connection.catalyst)]
        with m.Else():
            m.d.sync += offer.eq(0)
        return m

    def _add_up(self, m: Module, step: Staged, product: Value, active: Value) -> Any:
        """Keep the running sums, and return the closed ones that the step in stage 2 asks for."""
        shape = sums_layout(self._params)
        total = Signal(signed(shape["total"].width + f.WEIGHT_SHIFT), reset_less=True)
        activity = Signal(shape["activity"].width, reset_less=True)
        opens = copied(m, step[10].opens, name="opens")
        with m.If(copied(m, ~does(step[10], Op.DITHER), name="adding")):
            # Starting from a half makes the total come out rounded.
            m.d.sync += total.eq(Mux(opens, 1 << f.WEIGHT_SHIFT - 1, total) + product)
            m.d.sync += activity.eq(Mux(opens, 0, activity) + active)
        sums = ram.ram(m, "sums", shape, self._params.groups)
        closes = copied(m, step[11].closes & ~does(step[11], Op.DITHER), name="closes")
        closed = Cat(total[f.WEIGHT_SHIFT :], activity)
        ram.write(m, sums, step[Stage.SUM].into, closed, closes)
        return ram.read(m, sums, step[1].slot)
