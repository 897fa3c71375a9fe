"""Works out the sensors' outputs: ramps for the inputs, and then the bias and the keys."""

from typing import Any

import numpy as np
from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2
from numpy.typing import NDArray

from aplysia.golden.classifier.blueprint import BIAS, KEY, LATENCY, Blueprint
from aplysia.golden.lilarti.registers import OUTPUT_BITS
from aplysia.hdl.classifier import layouts
from aplysia.hdl.classifier.tables import look_up
from aplysia.hdl.lib.pipeline import delayed


class Coder(wiring.Component):
    """Turns a sample's words into the outputs of the net's sensors, one row in a cycle.

    It takes `row` in each cycle with `advances` set, and that row's `words` one cycle later. Five cycles
    after `row`, the outputs are on `sensed`, with their address in the example that `slot` chooses. `lesson`
    and `slot` must not change while it is `busy`. A reset drops the rows under way.

    It has one multiplier for each word of a beat, with registers on both sides.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self.coding = Signal(LATENCY)
        super().__init__(
            {
                "advances": In(1),
                "row": In(range(blueprint.rows + 1)),
                "words": In(layouts.words(blueprint)),
                "lesson": In(layouts.lesson(blueprint)),
                "slot": In(1),
                "busy": Out(1),
                "sensed": Out(layouts.sensed(blueprint)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        blueprint, ramps = self._blueprint, self._blueprint.ramps
        m.d.sync += self.coding.eq(Cat(self.advances, self.coding))
        rows = [self.row]
        for stage in range(1, LATENCY):
            rows.append(delayed(m, rows[-1], name=f"row_{stage}"))

        def column(name: str, values: NDArray[Any], stage: int) -> Any:
            padded = np.pad(values, (0, blueprint.rows + 1 - len(values)), "edge")
            return look_up(m, name, padded, rows[stage - 1])

        # `origin - word` is `~(word - origin - 1)`, so one adder serves a ramp of either kind.
        offset = column("offsets", -ramps["origin"] - ramps["falling"], 1)
        falling = column("falling", ramps["falling"], 1)
        factor = delayed(m, column("factors", ramps["factor"], 1), name="factor")
        shifts = int(ramps["shift"].min()), int(ramps["shift"].max())
        gentle = column("gentle", ramps["shift"] == shifts[1], 3)
        top, less = column("tops", ramps["top"], 3), column("less", ramps["less"], 4)

        outputs = [Signal(OUTPUT_BITS, name=f"output_{n}", reset_less=True) for n in range(blueprint.width)]
        for place, (word, output) in enumerate(zip(self.words, outputs, strict=True)):
            apart = Signal(blueprint.bits + 1, name=f"apart_{place}")
            m.d.comb += apart.eq(word + offset)
            way = apart ^ falling.replicate(len(apart))
            way = delayed(m, Mux(way[-1], 0, way[:-1]), name=f"way_{place}")
            product = delayed(m, way * factor, name=f"product_{place}")
            rise = Mux(gentle, product[shifts[1] :], product[shifts[0] :])
            over = rise[OUTPUT_BITS:].any() | (rise[:OUTPUT_BITS] > top)
            level = delayed(m, Mux(over, top, rise)[:OUTPUT_BITS], name=f"level_{place}")
            before = Signal(OUTPUT_BITS, name=f"before_{place}", reset_less=True)
            with m.If(self.coding[3]):
                m.d.sync += before.eq(level)
            bump = level - Mux(less, before, 0)
            m.d.sync += output.eq(
                Mux(rows[4] < len(ramps), Mux(bump[-1], 0, bump), self._key(m, rows[4], place))
            )

        address = delayed(m, rows[4] + Mux(self.slot, blueprint.example_rows, 0), name="address")
        m.d.comb += [self.sensed.valid.eq(self.coding[-1]), self.sensed.word.eq(address)]
        m.d.comb += [self.sensed.outputs.eq(Cat(outputs)), self.busy.eq(self.coding.any())]
        return m

    def _key(self, m: Module, row: Value, place: int) -> Any:
        """The output of a bias or a key. The low bits of its row are enough to find it."""
        keys, lesson = self._blueprint.keys[:, place], self.lesson
        bits = ceil_log2(len(keys))
        keys = np.roll(np.resize(keys, 1 << bits), len(self._blueprint.ramps))
        question, label, held = (
            look_up(m, f"key_{name}_{place}", keys[name], row[:bits], at_once=True)
            for name in KEY.names or ()
        )
        pressed = Cat((question == number) & (its == label) for number, its in enumerate(lesson.labels)).any()
        return Mux((question == BIAS) | lesson.teach & pressed, held, 0)
