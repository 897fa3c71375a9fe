"""One or more turtles in a world, and which senses each has."""

import itertools

from amaranth import Cat, Const, Module, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.temperon.formats import NEAR_SHIFT, WORLD_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.hdl.lib.multiplier import Multiplier
from aplysia.hdl.lib.pipeline import delayed
from aplysia.hdl.temperon.turtle import POSITION, Coordinate, Turtle


class World(wiring.Component):
    """All the design's turtles, behind one stream that carries their senses and then any reward.

    They move together, with the timing of a `Turtle`. `place` sets one coordinate of one turtle, and each
    turtle has its own copy of the dot. `place` may be valid only in a cycle in which `o` is valid and is not
    being taken.

    If they start `apart`, a reset spaces the turtles along the x axis. Otherwise it puts them all at the
    origin.
    """

    def __init__(self, params: TemperonParams, apart: bool = True) -> None:
        self._params = params
        self.turtles = [
            Turtle(cone=params.cone, rewarded=params.reward, x=x * apart) for x in params.first_xs
        ]
        place = data.StructLayout(
            {"coordinate": Coordinate, "turtle": range(params.turtles), "value": POSITION}
        )
        super().__init__(
            {
                "o": Out(stream.Signature(params.inputs)),
                "actions": In(data.ArrayLayout(2, params.turtles)),
                "place": In(stream.Signature(place, always_ready=True)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        params, place = self._params, self.place.payload
        pairs = itertools.combinations(self.turtles, 2)
        meetings = {(a, b): in_sight(m, a.pose, b.pose, round(params.sight * WORLD_ONE)) for a, b in pairs}
        senses: list[Value] = []
        for number, turtle in enumerate(self.turtles):
            m.submodules[f"turtle{number}"] = turtle
            m.d.comb += [
                turtle.o.ready.eq(self.o.ready & self.o.valid),
                turtle.action.eq(self.actions[number]),
                turtle.place.valid.eq(self.place.valid & (place.turtle == number)),
                turtle.place.payload.coordinate.eq(place.coordinate),
                turtle.place.payload.value.eq(place.value),
            ]
            senses += [turtle.o.payload[sense] if params.has_dot else Const(0) for sense in params.dot_senses]
            if meetings:
                senses.append(Cat(seen for pair, seen in meetings.items() if turtle in pair).any())
        if params.reward and params.has_dot:
            senses.append(self.turtles[0].reward)
        m.d.comb += [
            self.o.valid.eq(Cat(turtle.o.valid for turtle in self.turtles).all()),
            self.o.payload.eq(Cat(senses)),
        ]
        return m


def in_sight(m: Module, a: data.View, b: data.View, radius: int) -> Value:
    """Whether two poses were nearer than `radius` six cycles ago, which is well before the senses are due."""
    squares = []
    for axis in "xy":
        gap = delayed(m, (b[axis] - a[axis])[: POSITION.width].as_signed(), name=f"gap_{axis}")
        m.submodules += (square := Multiplier(POSITION, signed(POSITION.width - NEAR_SHIFT)))
        m.d.comb += [square.a.eq(gap), square.b.eq(gap.shift_right(NEAR_SHIFT))]
        squares.append(square.product)
    distance = delayed(m, squares[0] + squares[1], name="distance")
    return delayed(m, distance < radius * (radius >> NEAR_SHIFT), name="in_sight")
