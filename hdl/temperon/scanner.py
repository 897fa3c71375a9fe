"""Turns a row of bits into the numbers of those that are set, so that a step visits only active sources."""

import operator

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.hdl.lib.pipeline import delayed, tree

_WORD = 16


class Scanner(wiring.Component):
    """Lists the numbers of the bits that are set in `active`, in rising order and one a cycle.

    A pulse on `start` takes `active`. Four cycles later the first number is on `source`, with `valid` set,
    and the rest follow without a gap. Then `end` is set for a cycle. The whole list is given `rounds` times,
    and `last_round` is set throughout the last. Do not `start` again until the last `end`.

    A single priority encoder over hundreds of bits would be slow. So one stage picks the next 16-bit word
    that has a bit set, while another takes the present word apart.
    """

    def __init__(self, *, sources: int, rounds: int = 1) -> None:
        self._rounds = rounds
        flags = {name: Out(1) for name in ("valid", "end", "last_round")}
        super().__init__({"start": In(1), "active": In(sources), "source": Out(range(sources + 1)), **flags})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        sources = len(self.active)
        held = Signal(sources, reset_less=True)
        scanning = Signal()
        with m.If(~scanning):
            m.d.sync += held.eq(self.active)
        with m.If(self.start | self.end & self.last_round):
            m.d.sync += scanning.eq(self.start)

        words = _words(held)
        waiting, picked = Signal(len(words)), Signal(len(words))
        word, word_number = Signal(_WORD), Signal(range(len(words)), reset_less=True)
        in_last_word = Signal(reset_less=True)
        rounds_left = Signal(range(self._rounds), reset_less=True)
        picked_last, word_last = Signal(reset_less=True), Signal(reset_less=True)

        # Whether `word` has more than one bit left steers both stages, so it is worked out a cycle ahead.
        several = Signal()
        picked_word = tree(
            operator.or_, [Mux(pick, bits, 0) for pick, bits in zip(picked, words, strict=True)]
        )
        crowded = Cat(_more_than(bits, 1) for bits in words)
        m.d.sync += several.eq(
            Mux(several, _more_than(word, 2), (picked & delayed(m, crowded, name="crowded")).any())
        )
        with m.If(several):
            m.d.sync += word.eq(word & (word - 1))
        with m.Else():
            m.d.sync += [
                word.eq(picked_word),
                word_number.eq(_number(picked)),
                in_last_word.eq(picked[-1]),
                word_last.eq(picked_last),
                picked.eq(waiting & ~(waiting - 1)),
                picked_last.eq(rounds_left == 0),
                waiting.eq(waiting & (waiting - 1)),
            ]
            if self._rounds > 1:
                with m.If((waiting == 1 << len(words) - 1) & (rounds_left != 0)):
                    m.d.sync += [
                        waiting.eq(Cat(bits.any() for bits in words)),
                        rounds_left.eq(rounds_left - 1),
                    ]
        with m.If(self.start):
            m.d.sync += [
                waiting.eq(Cat(bits.any() for bits in _words(self.active))),
                rounds_left.eq(self._rounds - 1),
            ]

        end = in_last_word & ~several & word.any()
        m.d.sync += [
            self.valid.eq(word.any() & ~end),
            self.end.eq(end),
            self.last_round.eq(word_last),
            self.source.eq(Cat(lowest(word), word_number)),
        ]
        return m


def _words(active: Value) -> list[Value]:
    """The bits in words, with one more that is always set and stands for the end of a round."""
    bits = Cat(active, 1)
    return [bits[low : low + _WORD] for low in range(0, len(bits), _WORD)]


def _more_than(bits: Value, count: int) -> Value:
    """Whether more than `count` bits are set."""
    if count == 0 or len(bits) <= count:
        return bits.any() if len(bits) > count else Const(0)
    low, high = bits[: len(bits) // 2], bits[len(bits) // 2 :]
    shared = (_more_than(low, some) & _more_than(high, count - some - 1) for some in range(count))
    return Cat(_more_than(low, count), _more_than(high, count), *shared).any()


def lowest(bits: Value) -> Value:
    """The number of the lowest set bit."""
    if len(bits) == 2:
        return ~bits[0]
    low, high = bits[: len(bits) // 2], bits[len(bits) // 2 :]
    return Cat(Mux(low.any(), lowest(low), lowest(high)), ~low.any())


def _number(one_hot: Value) -> Value:
    """The number of the only set bit."""
    places = range((len(one_hot) - 1).bit_length())
    return Cat(
        Cat(bit for number, bit in enumerate(one_hot) if number >> place & 1).any() for place in places
    )
