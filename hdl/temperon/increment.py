"""The random numbers of the variants `random_increment` and `reward`."""

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.temperon.formats import INCREMENT_BITS, INCREMENT_ROUNDS
from aplysia.hdl.lib.pipeline import delayed


class Increment(wiring.Component):
    """Makes a random-looking `value` by hashing `cell`, `source` and `key`.

    It takes a new cell and source in every cycle, and gives their value three cycles later. `key` must not
    change meanwhile.
    """

    LATENCY = 3

    key: In(32)
    cell: In(16)
    source: In(16)
    value: Out(INCREMENT_BITS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        x, y = self.cell, self.source
        for number in range(INCREMENT_ROUNDS):
            x = (x.rotate_right(7) + y)[:16] ^ self.key.word_select(number % 2, 16) ^ number
            y = y.rotate_left(2) ^ x
            if (number + 1) % (INCREMENT_ROUNDS // self.LATENCY) == 0:
                x, y = delayed(m, x, name="x"), delayed(m, y, name="y")
        m.d.comb += self.value.eq(y[-INCREMENT_BITS:])
        return m
