"""Finds a sample's answers. This is the report's RECOGNIZE."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.classifier.blueprint import Blueprint
from aplysia.golden.classifier.formats import NO_CLASS, Fault
from aplysia.golden.lilarti.registers import OUTPUT_BITS
from aplysia.hdl.classifier import layouts


class Chooser(wiring.Component):
    """For each question, chooses the class whose output neuron fires more than any other.

    After `begin`, it listens to the output neurons on `judged`. One cycle after the last of them, it starts
    to offer the answers on `o`, one a cycle. If `fault` says that the sample was too short or too long, there
    is nothing to listen to, and it offers the answers at once.

    Neither `begin` nor `judged` may come again until all the answers have been taken. A reset drops them.
    """

    begin: In(1)
    fault: In(layouts.TICKET["fault"].shape)
    judged: In(layouts.JUDGED)
    o: Out(stream.Signature(layouts.WORD))

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self.question = Signal(range(len(blueprint.classes)))
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        classes, order, judged = self._blueprint.classes, self._blueprint.order, self.judged
        leader = data.StructLayout({"best": OUTPUT_BITS, "neuron": range(max(classes)), "known": 1})
        leaders = [Signal(leader, name=f"leader_{number}", reset_less=True) for number in range(len(classes))]
        sheet = Signal(range(len(classes)), reset_less=True)
        neuron = Signal(range(max(classes) + 1), reset_less=True)  # it stops at the first that is no class
        fault = Signal.like(self.fault, reset_less=True, name="verdict")

        with m.If(judged.valid):
            for place, question in enumerate(order):
                its = leaders[question]
                with m.If((sheet == place) & (judged.output >= its.best)):
                    leads = (judged.output != its.best) & (neuron < classes[question])
                    m.d.sync += [its.best.eq(judged.output), its.neuron.eq(neuron), its.known.eq(leads)]
            m.d.sync += neuron.eq(neuron + (neuron != max(classes)))
            with m.If(judged.last):
                m.d.sync += [neuron.eq(0), sheet.eq(sheet + 1), self.o.valid.eq(sheet == len(classes) - 1)]
        with m.If(self.begin):
            m.d.sync += [Cat(neuron, sheet, *leaders).eq(0), fault.eq(self.fault)]
            m.d.sync += self.o.valid.eq(self.fault.matches(Fault.SHORT, Fault.LONG))

        answer, last = Signal(layouts.ANSWER), self.question == len(classes) - 1
        for question, its in enumerate(leaders):
            with m.If(self.question == question):
                m.d.comb += [
                    answer.choice.eq(Mux(its.known, its.neuron, NO_CLASS)),
                    answer.strength.eq(its.best),
                ]
        m.d.comb += [answer.fault.eq(fault), self.o.payload.data.eq(answer), self.o.payload.last.eq(last)]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [self.o.valid.eq(~last), self.question.eq(Mux(last, 0, self.question + 1))]
        return m
