"""The cell's output, and forced oscillation."""

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


class Oscillation(wiring.Component):
    """Holds the outputs of a lane's cells. If oscillation is `forced`, no cell fires twice running.

    The `cells` cells take turns, and `was_on` is the output of the one whose turn it is. On `fire`, that
    output becomes `excited`, or 0 if the cell was on and oscillation is forced. On `load` it becomes `value`.
    Both pass the turn to the next cell, so the bits of `outputs` are in order only after a whole round.
    `wipe` clears every output, and reset does not.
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
