"""Works out each neuron's error, and the note that its lane needs in order to learn."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Note, Op, Stage
from aplysia.golden.lilarti.registers import Contents, Region
from aplysia.hdl.lib.arithmetic import limit_size
from aplysia.hdl.lib.pipeline import Staged
from aplysia.hdl.lib.ram import Ram, written
from aplysia.hdl.lilarti.buses import ERROR, INPUT, OUTPUT, SCALE, SUM, does, note_layout, step_layout
from aplysia.hdl.lilarti.tables import ACCESS, Tables

_GOAL = data.StructLayout({"value": ERROR, "leads": 1})
"""What is kept of a neuron between its steps.

For an output neuron, `value` is its teaching signal, I0, clamped to its sheet's range. `leads` says that this
is larger than that of every earlier neuron of the sheet. For a hidden neuron, `value` is the error that its
dither found.
"""


def finding_layout(params: LilartiParams) -> data.StructLayout:
    """A neuron's error, and the note to be made of it."""
    places = {name: params.field_bits[name] for name in ("neuron", "lane", "slot")}
    return data.StructLayout({"dithered": 1, "note": 2, **places, "scale": SCALE, "error": ERROR})


class Comparator(wiring.Component):
    """Compares each output neuron with its teaching signal, and turns errors into notes for the lanes.

    It takes a `step` in every cycle, that neuron's `sum` in stage `RETURN`, and the soma's `clamped` input in
    stage `CLAMPED`. It gives:

    - `leads`, in `CLAMPED`: the neuron's teaching signal is the largest so far in its sheet.
    - `taught`, in `MISS`: some neuron of the sheet has a teaching signal above 0.
    - `error`, in `ERROR`.
    - `note`, in the stage before `NOTE`.

    A hidden neuron's error comes from `Dither`, on `found`. It takes the place of the step that is in the
    stage before `ERROR`.
    """

    def __init__(self, params: LilartiParams, contents: Contents) -> None:
        self._params, self._contents = params, contents
        super().__init__(
            {
                "access": In(ACCESS),
                "step": In(step_layout(params)),
                "sum": In(SUM),
                "clamped": In(OUTPUT),
                "found": In(finding_layout(params)),
                "leads": Out(1),
                "taught": Out(1),
                "error": Out(ERROR),
                "note": Out(note_layout(params)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        step, total = Staged(m, "step", Stage.STEP, self.step), Staged(m, "sum", Stage.RETURN, self.sum)
        m.submodules.goals = goals = Ram(_GOAL.size, self._params.neurons)
        goal = _GOAL(goals.read_data)
        m.d.comb += [goals.read_address.eq(step[Stage.GOAL].neuron), self.leads.eq(goal.leads)]
        finding = self._find(m, step, total, goal.value)[Stage.ERROR]
        m.d.comb += [*written(goals, finding.neuron, finding.error.as_unsigned(), finding.dithered)]
        self._aim(m, step, goals)

        # The gain is the error over the activity, which is taken down to a power of two.
        gain = finding.error.shift_left(f.GAIN_SHIFT - f.LEAST_ACTIVITY_BITS) >> finding.scale
        gain = limit_size(Staged(m, "gain", Stage.ERROR, gain)[Stage.GAIN], f.MAX_GAIN)
        noted = Staged(m, "noted", Stage.ERROR, finding)[Stage.NOTE - 1]
        m.d.comb += [
            self.error.eq(finding.error),
            self.note.valid.eq(noted.note != Note.NONE),
            self.note.lane.eq(noted.lane),
            self.note.slot.eq(noted.slot),
            self.note.value.eq(Staged(m, "note", Stage.GAIN, gain)[Stage.NOTE - 1]),
        ]
        return m

    def _aim(self, m: Module, step: Staged, goals: Ram) -> None:
        """Store each neuron's teaching signal, and whether its sheet has any that is above 0."""
        most, within = Signal(INPUT, reset_less=True), Signal(reset_less=True)
        aiming, leading = step[Stage.RETURN], ~within | (self.sum.input > most)
        with m.If(does(aiming, Op.AIM) & leading):
            m.d.sync += most.eq(self.sum.input)
        with m.If(does(aiming, Op.AIM) | aiming.idle):
            m.d.sync += within.eq(~aiming.closes & ~aiming.idle)

        aimed, leads = step[Stage.CLAMPED], Staged(m, "leads", Stage.RETURN, leading)[Stage.CLAMPED]
        signalled = Staged(m, "signalled", Stage.RETURN + 1, most > 0)[Stage.CLAMPED]
        taught = Signal(self._params.sheets, reset_less=True)
        with m.If(does(aimed, Op.AIM)):
            m.d.sync += taught.bit_select(aimed.constants, 1).eq(signalled)
            m.d.comb += written(goals, aimed.neuron, self.clamped | leads << _GOAL["leads"].offset, 1)
        asked = Staged(m, "taught", Stage.CLAMPED, taught.bit_select(aimed.constants, 1))
        m.d.comb += self.taught.eq(asked[Stage.MISS])

    def _find(self, m: Module, step: Staged, total: Staged, goal: Any) -> Staged:
        """An output neuron's error follows from its goal, and a hidden neuron's is its goal."""
        tables = Tables(m, self._params, self._contents, self.access)

        def sheet(stage: int, name: str) -> Any:
            return tables.entry(Region.SHEET_RANGES, self._params.sheets, step[stage - 1].constants, name)[
                name
            ]

        at: int = Stage.CLAMPED
        compares = Staged(m, "compares", at, sheet(at, "compares"))
        gap = Staged(m, "gap", at, abs(goal[: OUTPUT.width] - self.clamped)[: OUTPUT.width])
        way = Staged(m, "way", at, goal - Mux(compares[at], total[at].input, 0))

        at = Stage.MISS
        misses = ~compares[at] | self.taught & (gap[at] > sheet(at, "tolerance"))
        error = Staged(m, "error", at, Mux(misses, limit_size(way[at], f.MAX_ERROR), 0))

        at = Stage.ERROR - 1
        own, either = Signal.like(self.found), Signal.like(self.found)
        m.d.comb += [own.lane.eq(step[at].lane), own.slot.eq(step[at].slot), own.neuron.eq(self.found.neuron)]
        m.d.comb += [own.note.eq(Mux(does(step[at], Op.FIRE), step[at].note, Note.NONE))]
        m.d.comb += [own.scale.eq(total[at].scale), own.error.eq(error[at])]
        chosen = own.shape()(Mux(self.found.dithered, self.found, own))
        m.d.comb += either.eq(chosen)
        with m.If(chosen.note != Note.GAIN):
            m.d.comb += either.scale.eq(f.ERROR_NOTE_BITS - f.LEAST_ACTIVITY_BITS)
        return Staged(m, "finding", at, either)
