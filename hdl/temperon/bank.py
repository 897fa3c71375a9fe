"""A few neighbouring lanes with their share of the weight RAM."""

from collections.abc import Iterable

from amaranth import Cat, Module, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In

from aplysia.golden.temperon.formats import CHANCE_BITS
from aplysia.golden.temperon.params import TemperonParams
from aplysia.hdl.lib.pipeline import copied, delayed
from aplysia.hdl.lib.ram import Ram
from aplysia.hdl.temperon.increment import Increment
from aplysia.hdl.temperon.lane import Control, Lane
from aplysia.hdl.temperon.reward import Lesson, RewardedLane

BANK_LANES = 16
DRAW = data.StructLayout({"key": 32, "first_cell": 16, "source": 16})
"""What a random increment is hashed from. It comes with `read_row`, and a bank keeps no copy of it."""


class Bank(wiring.Component):
    """A few neighbouring lanes, with the RAM that holds their weights.

    `lanes` gives their numbers, and `init` the RAM's first contents, with each row packed into one integer. A
    large network covers the whole chip, so its wires are long. Each bank therefore puts its inputs in
    registers of its own, except for `neighbour` and `draw`.

    `control` and `own_lane` must come one cycle after their `read_row`, and `write` three cycles after it. In
    a design with `reward`, `lesson` comes with `control`, and a cell's random number comes on `dealt` one
    cycle later. Nothing in a bank has a reset.
    """

    def __init__(self, params: TemperonParams, lanes: range, init: Iterable[int] = ()) -> None:
        self._params, self._numbers = params, lanes
        self.lanes = [(RewardedLane if params.reward else Lane)(params) for _ in lanes]
        rewarded = {"lesson": In(Lesson), "dealt": In(CHANCE_BITS)} if params.reward else {}
        self.ram = Ram(len(lanes) * params.word_bits, params.rows, init)
        super().__init__(
            {
                "read_row": In(range(params.rows)),
                "control": In(Control),
                "own_lane": In(range(params.lanes + 1)),
                "write_row": In(range(params.rows)),
                "write": In(1),
                "neighbour": In(signed(params.word_bits)),
                "draw": In(DRAW),
                **rewarded,
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = self.ram
        control = copied(m, self.control, name="local_control")
        write = copied(m, self.write, name="local_write")
        knows_own = self._params.zero_diagonal or self._params.reward
        own_lane = copied(m, self.own_lane, name="local_own_lane") if knows_own else None
        m.d.comb += [
            ram.read_address.eq(copied(m, self.read_row, name="local_read_row")),
            ram.write_address.eq(copied(m, self.write_row, name="local_write_row")),
            ram.write.eq(write),
            ram.write_data.eq(Cat(lane.buffer for lane in self.lanes)),
        ]
        learned = write & delayed(m, control.visit, 2, name="visited") if self._params.rescale else 0
        neighbours = [*(lane.buffer for lane in self.lanes[1:]), self.neighbour]
        for index, (number, lane, neighbour) in enumerate(
            zip(self._numbers, self.lanes, neighbours, strict=True)
        ):
            m.submodules[f"lane{number}"] = lane
            if own_lane is not None:
                m.d.comb += lane.own.eq(own_lane == number)
            if self._params.random_increment:
                m.submodules[f"increment{number}"] = increment = Increment()
                m.d.comb += [
                    increment.key.eq(self.draw.key),
                    increment.cell.eq(self.draw.first_cell + number),
                    increment.source.eq(self.draw.source),
                    lane.increment.eq(increment.value),
                ]
            m.d.comb += [
                lane.control.eq(control),
                lane.word.eq(ram.read_data.word_select(index, len(lane.word))),
                *([] if self._params.reward else [lane.learned.eq(learned)]),
                lane.neighbour.eq(neighbour),
            ]
        if self._params.reward:
            lesson, dealt = (
                copied(m, self.lesson, name="local_lesson"),
                copied(m, self.dealt, name="local_dealt"),
            )
            for lane in self.lanes:
                m.d.comb += [lane.lesson.eq(lesson), lane.draw.eq(dealt)]
        return m
