"""Learning from reward in hardware. `golden.temperon.reward` explains the rule."""

import operator

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.temperon import formats as f
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import Shared
from aplysia.hdl.lib.pipeline import copied, delayed, tree
from aplysia.hdl.temperon.increment import Increment
from aplysia.hdl.temperon.lane import Control
from aplysia.hdl.temperon.oscillation import Oscillation
from aplysia.hdl.temperon.threshold import Threshold

_SHIFT = range(f.TRACE_BITS + 1)


class Lesson(data.Struct):
    """What every lane of a rewarded network does in a cycle, in addition to its `Control`."""

    deal: 1
    """The lane whose cell is the present source takes its random number."""
    teach: 1
    """Put the weight and the trace, both changed, in `buffer`."""
    active: 1
    is_worse: 1
    shift: _SHIFT


class Surprise(wiring.Component):
    """Compares each step's reward with the recent mean, and makes the cells' random numbers.

    A network has one of these in place of a `Likelihood`. A pulse on `start` takes `senses` and `reward`.
    From two cycles later until the next `start`, `is_worse` says that the reward was below the mean.
    `from_cells` and `from_senses` then say how far to shift a trace, to get the change in a weight from a
    cell or from a sense. Over the same time, `draw` gives the random number of the `cell` that was named
    three cycles earlier.

    The host reaches the three `Shared` words. `write` sets the one at `index`, and `word` is the one at
    `read_index`. Leave three cycles after a `start` before either. Reset clears all three words, and `ready`
    rises `sources` cycles later, as that of a `Likelihood` does.
    """

    def __init__(self, params: TemperonParams) -> None:
        self._params = params
        index = range(len(Shared))
        inputs = {"start": 1, "senses": params.senses, "reward": signed(f.REWARD_BITS), "cell": 16}
        inputs |= {"write": 1, "index": index, "data": WORD_BITS, "read_index": index}
        outputs = {"ready": 1, "is_worse": 1, "from_cells": _SHIFT, "from_senses": _SHIFT}
        outputs |= {"draw": f.CHANCE_BITS, "word": WORD_BITS}
        super().__init__(
            {name: In(shape) for name, shape in inputs.items()}
            | {name: Out(shape) for name, shape in outputs.items()}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        waited = Signal(range(self._params.sources))
        with m.If(~self.ready):
            m.d.sync += [waited.eq(waited + 1), self.ready.eq(waited == self._params.sources - 1)]

        key, mean = Signal(WORD_BITS), Signal(signed(f.MEAN_BITS))
        still, sensed = Signal(f.STILL_BITS), Signal(f.SENSED_BITS)
        self._weigh(m, mean)
        self._deal(m, key, still, sensed)
        words = {Shared.KEY: key, Shared.MEAN: mean, Shared.STILL: Cat(still, sensed)}
        m.d.comb += self.word.eq(Array(words[index] for index in Shared)[self.read_index])
        for index, word in words.items():
            with m.If(self.write & (self.index == index)):
                m.d.sync += word.eq(self.data)
        return m

    def _weigh(self, m: Module, mean: Value) -> None:
        difference = Signal(signed(f.REWARD_BITS + 1))
        with m.If(self.start):
            m.d.sync += difference.eq(self.reward - mean.shift_right(f.MEAN_SHIFT))
        size, surprise = abs(difference), Signal.like(difference)
        m.d.sync += [self.is_worse.eq(difference < 0), surprise.eq(0)]
        m.d.sync += [self.from_cells.eq(f.TRACE_BITS), self.from_senses.eq(f.TRACE_BITS)]
        for bit in range(f.RATE_SHIFT + 1):  # the highest that is set wins
            with m.If(size[bit:].any()):
                m.d.sync += [
                    surprise.eq(Mux(difference < 0, -(1 << bit), 1 << bit)),
                    self.from_cells.eq(min(f.RATE_SHIFT - bit + self._params.cell_shift, f.TRACE_BITS)),
                    self.from_senses.eq(f.RATE_SHIFT - bit),
                ]
        with m.If(delayed(m, self.start, 2, name="weighed", reset_less=False)):
            m.d.sync += mean.eq(mean + surprise)

    def _deal(self, m: Module, key: Value, still: Value, sensed: Value) -> None:
        lows = range(0, len(self.senses), f.SENSED_BITS)
        folded = tree(operator.xor, [self.senses[low : low + f.SENSED_BITS] for low in lows])
        with m.If(self.start):
            longer = Mux(still.all(), f.PATIENCE, still + 1)
            m.d.sync += [still.eq(Mux(folded == sensed, longer, 0)), sensed.eq(folded)]
        with m.If(delayed(m, self.start, name="started", reset_less=False) & (still <= f.PATIENCE)):
            m.d.sync += key.eq(key + 1)
        m.submodules.increment = increment = Increment()
        m.d.comb += [
            increment.key.eq(key),
            increment.cell.eq(self.cell),
            self.draw.eq(increment.value[-f.CHANCE_BITS :]),
        ]


class Teacher(wiring.Component):
    """Moves `weight` in proportion to its `trace`, and brings the trace up to date, in the same cycle.

    `luck` is the cell's output less its chance of firing. The new trace, `traced`, cannot overflow, and the
    new weight, `moved`, stays within 3 of zero.
    """

    weight: In(signed(16))
    trace: In(signed(f.TRACE_BITS))
    luck: In(signed(f.CHANCE_BITS + 1))
    lesson: In(Lesson)
    moved: Out(signed(16))
    traced: Out(signed(f.TRACE_BITS))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        # Inverting every bit, the one that rounds included, turns a rounded addition into the subtraction.
        halves = Cat(Const(0, 1), self.trace).as_signed() >> self.lesson.shift
        moved = _add_halves(self.weight, halves ^ self.lesson.is_worse.as_signed())
        # The limit is a multiple of 2^11, so the bits below that need no comparing.
        coarse, limit = moved.shift_right(11), f.WEIGHT_LIMIT >> 11
        clamped = Mux(coarse >= limit, f.WEIGHT_LIMIT, Mux(coarse < -limit, -f.WEIGHT_LIMIT, moved))
        gain = Mux(self.lesson.active, self.luck, 0).shift_left(f.TRACE_FRACTION - f.CHANCE_BITS)
        m.d.comb += [
            self.moved.eq(clamped),
            self.traced.eq(_add_halves(self.trace, ~self.trace.shift_right(f.TRACE_SHIFT - 1)) + gain),
        ]
        return m


def _add_halves(value: Value, halves: Value) -> Value:
    """`value` plus half of `halves`, rounded up, in one adder."""
    return (Cat(Const(1, 1), value).as_signed() + halves).shift_right(1)


class RewardedLane(wiring.Component):
    """Takes the place of a `Lane` in a network whose cells fire by chance and learn from reward.

    Each `word` has a trace above its weight. `lesson` must come with `control`, and `draw` with `word`.
    Unlike in a `Lane`, a `visit` only adds to the sum, and it is the lesson's `teach` that changes the
    weight.
    """

    def __init__(self, params: TemperonParams) -> None:
        self._params, word = params, signed(params.word_bits)
        self.threshold = Threshold(sources=params.sources)
        self.oscillation = Oscillation(cells=params.groups, forced=False)
        inputs = {"control": Control, "lesson": Lesson, "word": word, "own": 1, "neighbour": word}
        super().__init__(
            {name: In(shape) for name, shape in inputs.items()}
            | {"draw": In(f.CHANCE_BITS), "buffer": Out(word), "outputs": Out(params.groups)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.threshold = threshold = self.threshold
        m.submodules.oscillation = oscillation = self.oscillation
        m.submodules.teacher = teacher = Teacher()
        control, lesson = copied(m, self.control, name="now"), delayed(m, self.lesson, name="lesson_now")
        own = delayed(m, self.own, name="own_now")

        draw = Signal.like(self.draw, name="drawn", reset_less=True)
        with m.If(own & lesson.deal):
            m.d.sync += draw.eq(self.draw)
        odds, width = threshold.total.shift_right(f.CHANCE_SHIFT), f.CHANCE_BITS - 1
        within = ~odds[width - 1 :].any() | odds[width - 1 :].all()
        chance = Cat(1, Mux(within, odds[: width - 1], (~odds[-1]).replicate(width - 1)), ~odds[-1])
        fires = draw < chance
        luck = Signal.like(teacher.luck, name="luck", reset_less=True)
        with m.If(control.fire):
            m.d.sync += luck.eq(Cat(1, ~chance[1:], ~fires))  # a chance is odd, so this negates it

        buffer = Signal.like(self.buffer, name="held", reset_less=True)
        weight, trace = self.word[: len(teacher.weight)], self.word[len(teacher.weight) :]
        m.d.comb += [
            threshold.weight.eq(weight),
            threshold.add.eq(control.visit),
            threshold.clear.eq(control.clear),
            oscillation.excited.eq(fires),
            oscillation.fire.eq(control.fire),
            oscillation.value.eq(buffer[0]),
            oscillation.load.eq(control.load),
            oscillation.wipe.eq(control.wipe),
            teacher.weight.eq(weight),
            teacher.trace.eq(trace),
            teacher.luck.eq(luck),
            teacher.lesson.eq(lesson),
            self.buffer.eq(buffer),
            self.outputs.eq(oscillation.outputs),
        ]
        with m.If(lesson.teach & own & self._params.zero_diagonal):
            m.d.sync += buffer.eq(0)
        with m.Elif(lesson.teach):
            m.d.sync += buffer.eq(Cat(teacher.moved, teacher.traced))
        with m.Elif(control.fetch | control.shift):
            m.d.sync += buffer.eq(Mux(control.shift, self.neighbour, self.word))
        return m
