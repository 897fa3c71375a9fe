"""Whether the net has an example right, whether a pass follows, and whether the net is surprised."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Note, Op, Stage
from aplysia.golden.lilarti.registers import Contents, Region
from aplysia.hdl.lib.pipeline import Staged, delayed
from aplysia.hdl.lilarti.buses import ERROR, OUTPUT, does, step_layout
from aplysia.hdl.lilarti.tables import ACCESS, Tables, layout

JUDGED = data.StructLayout({"valid": 1, "last": 1, "output": OUTPUT})
"""An output neuron's output before any learning, and whether it is the last of its sheet.

All three fields are 0 in any cycle that has no such output.
"""


class Verdict(wiring.Component):
    """Decides whether an example needs another pass, and keeps the net's counts of right answers.

    It takes every `step`, the comparator's `leads`, `taught` and `error` as they come, and the neuron's
    `output` in stage `OUTPUT`. `judged` belongs to that stage too.

    Two flags in `answer` collect what has happened since `start`, or since the last cycle with `deciding`
    set. `missed` says that some output neuron has an error. `wrong` says that, in some sheet, the neuron with
    the largest teaching signal does not fire more than every other. In a cycle with `deciding` set, `done`
    says that no pass follows.

    `surprised` says that the recent share of right answers has fallen well below the usual one.
    """

    def __init__(self, params: LilartiParams, contents: Contents) -> None:
        self._params, self._contents = params, contents
        self.heard = Signal(reset_less=True)
        """Whether a sheet has had an I0 signal, over the same time as `missed` and `wrong`."""
        super().__init__(
            {
                "access": In(ACCESS),
                "step": In(step_layout(params)),
                "leads": In(1),
                "taught": In(1),
                "error": In(ERROR),
                "output": In(OUTPUT),
                "start": In(1),
                "deciding": In(1),
                "done": Out(1),
                "answer": Out(layout(Region.TEACH)),
                "success": Out(layout(Region.SUCCESS)),
                "surprised": Out(1),
                "judged": Out(JUDGED),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        tables = Tables(m, self._params, self._contents, self.access)
        effort, answer = tables.setting(Region.EFFORT), Signal(self.answer.shape(), reset_less=True)
        presenting = Signal(reset_less=True)
        self._judge(m, answer, presenting)

        # There is no learning switch: a pass follows whenever an output misses its I0.
        learned = ~answer.missed | effort.recognize & ~answer.wrong
        spent = delayed(m, answer.passes == effort.attempts, name="spent")
        m.d.comb += [self.done.eq(self.deciding & (learned | spent)), self.answer.eq(answer)]
        with m.If(self.start | self.deciding):
            m.d.sync += [answer.missed.eq(0), answer.wrong.eq(0), self.heard.eq(0), presenting.eq(self.start)]
            m.d.sync += answer.passes.eq(Mux(self.start, 0, answer.passes + 1))

        counts = delayed(m, self.deciding & presenting & ~spent & self.heard, name="counts")
        right = delayed(m, ~(answer.missed & answer.wrong), name="right")
        success = tables.setting(Region.SUCCESS)
        with m.If(counts):
            for count, span in (success.recent, f.RECENT_SPAN), (success.usual, f.USUAL_SPAN):
                m.d.sync += count.eq(count - count.shift_right(span) + Mux(right, f.RIGHT_ANSWER, 0))
        lag = success.usual.shift_right(f.USUAL_SPAN - f.RECENT_SPAN) - success.recent
        m.d.comb += [
            self.surprised.eq(delayed(m, lag > f.SURPRISE, name="surprised")),
            self.success.eq(success),
        ]
        return m

    def _judge(self, m: Module, answer: Any, presenting: Signal) -> None:
        step = Staged(m, "step", Stage.STEP, self.step)

        def judges(stage: int) -> Any:
            return does(step[stage], Op.FIRE) & (step[stage].note == Note.ERROR)

        with m.If(judges(Stage.ERROR) & self.error.any()):
            m.d.sync += answer.missed.eq(1)

        at = Stage.OUTPUT
        wanted, rival = Signal(OUTPUT, reset_less=True), Signal(OUTPUT, reset_less=True)
        within, leads = Signal(reset_less=True), Staged(m, "leads", Stage.CLAMPED, self.leads)[at]
        with m.If(judges(at)):
            loser = Mux(leads, wanted, self.output)
            m.d.sync += [wanted.eq(Mux(leads, self.output, wanted)), within.eq(~step[at].closes)]
            m.d.sync += rival.eq(Mux(within, Mux(loser > rival, loser, rival), 0))
        with m.If(step[at].idle):
            m.d.sync += within.eq(0)
        with m.If(judges(at) & presenting):
            m.d.comb += [self.judged.valid.eq(1), self.judged.last.eq(step[at].closes)]
            m.d.comb += self.judged.output.eq(self.output)

        ends = judges(at) & step[at].closes & Staged(m, "taught", Stage.MISS, self.taught)[at]
        with m.If(Staged(m, "ends", at, ends)[Stage.VERDICT]):
            beaten = Staged(m, "beaten", at + 1, wanted <= rival)[Stage.VERDICT]
            m.d.sync += [self.heard.eq(1), answer.wrong.eq(answer.wrong | beaten)]
