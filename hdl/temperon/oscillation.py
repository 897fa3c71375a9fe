"""The cell's output, and forced oscillation."""

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


class Oscillation(wiring.Component):
    """Holds the outputs of `cells` cells that take turns, and keeps any from firing twice running.

    `was_on` is the output of the cell whose turn it is. On `fire` that cell's output becomes
    `excited`, or 0 if it was on and oscillation is `forced`; on `load` it becomes `value`. Either
    passes the turn on, so after a whole round `outputs` is in order again. `wipe` zeroes every
    output; reset does not.
    """

    def __init__(self, *, cells: int = 1, forced: bool = True) -> None:
        self._forced = forced
        controls = {name: In(1) for name in ("excited", "fire", "value", "load", "wipe")}
        super().__init__({**controls, "was_on": Out(1), "outputs": Out(cells)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        turns = Signal.like(self.outputs, name="turns", reset_less=True)
        with m.If(self.wipe):
            m.d.sync += turns.eq(0)
        with m.Elif(self.fire):
            m.d.sync += turns.eq(Cat(turns[1:], fires(self.excited, self.was_on, self._forced)))
        with m.Elif(self.load):
            m.d.sync += turns.eq(Cat(turns[1:], self.value))
        m.d.comb += [self.was_on.eq(turns[0]), self.outputs.eq(turns)]
        return m


def fires(excited: Value, was_on: Value, forced: bool) -> Value:
    """A cell's next output."""
    return excited & ~was_on if forced else excited
