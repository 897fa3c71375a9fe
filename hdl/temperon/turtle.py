"""The TurtleMouse and its world."""

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, enum, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from aplysia.golden.temperon import formats
from aplysia.golden.temperon.formats import HEADINGS, NEAR, NEAR_SHIFT, SINE_FRACTION, WORLD_ONE
from aplysia.golden.temperon.timing import REWARD_LATENCY, TURTLE_LATENCY
from aplysia.hdl.lib.multiplier import Multiplier
from aplysia.hdl.lib.pipeline import delayed

POSITION = signed(formats.POSITION_BITS)
POSE = data.StructLayout({"x": POSITION, "y": POSITION, "heading": formats.HEADING_BITS})
_SINE = signed(SINE_FRACTION + 2)
_DIRECTION = data.StructLayout({"sin": _SINE, "cos": _SINE})
_LENGTH = signed(formats.POSITION_BITS + 1)
"""Holds the world's diagonal."""

_MOVE, _WRAP, _LOOK, _AHEAD, _RIGHT, _NEAR = range(6)
_PROJECTED = Multiplier.LATENCY + 2
_CONE = _RIGHT + _PROJECTED
_DISTANCE_BITS = 16
_REWARD = signed(formats.REWARD_BITS)


class Coordinate(enum.Enum, shape=3):  # type: ignore[call-arg]
    """What a host can set, in the order of the registers."""

    X = 0
    Y = 1
    HEADING = 2
    DOT_X = 3
    DOT_Y = 4
    REWARD = 5


class Turtle(wiring.Component):
    """One turtle and its dot. It offers its senses on `o`, and makes the move `action` when they are taken.

    `pose` changes 3 cycles after that, and the next senses are valid after 16. While `o` is valid, a transfer
    on `place` sets one coordinate, and new senses follow after the same 16 cycles. That is the only case in
    which `o.valid` falls without a transfer. Reset puts the turtle at (`x`, 0), heading up, and the dot at
    (0.5, 0.5).

    Each sense is the sign of a dot product. The four products take turns on two multipliers.

    A `rewarded` turtle takes 30 cycles in place of 16, and gives `reward` with its senses. That is how much
    nearer to the dot the last move brought it. Reset zeroes the reward, and setting another coordinate leaves
    it alone.
    """

    def __init__(self, *, cone: int = 45, rewarded: bool = False, x: int = 0) -> None:
        self._cone, self._rewarded = formats.direction(cone / 2), rewarded
        self.reward = Signal(_REWARD)
        super().__init__(
            {
                "o": Out(stream.Signature(len(formats.SENSES))),
                "action": In(2),
                "place": In(
                    stream.Signature(data.StructLayout({"coordinate": Coordinate, "value": POSITION}))
                ),
                "pose": Out(POSE, init={"x": x}),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        phase = Signal((REWARD_LATENCY if self._rewarded else TURTLE_LATENCY) - 1, init=1)
        moving = self.o.valid & self.o.ready
        placing = self.place.valid & self.place.ready
        m.d.comb += self.place.ready.eq(self.o.valid)
        m.d.sync += [
            phase.eq(Cat(moving | placing, phase)),
            self.o.valid.eq(phase[-1] | self.o.valid & ~moving & ~placing),
        ]

        facing = Signal(_DIRECTION)
        self._move(
            m,
            phase,
            delayed(m, Mux(moving, self.action, formats.STOP), name="move", reset_less=False),
            facing,
        )

        dot_x, dot_y = Signal(POSITION, init=WORLD_ONE // 2), Signal(POSITION, init=WORLD_ONE // 2)
        with m.If(placing), m.Switch(self.place.payload.coordinate):
            registers = [self.pose.x, self.pose.y, self.pose.heading, dot_x, dot_y]
            for coordinate, register in zip(
                Coordinate, registers + [self.reward] * self._rewarded, strict=False
            ):
                with m.Case(coordinate):
                    m.d.sync += register.eq(self.place.payload.value)

        dx, dy = Signal(POSITION, reset_less=True), Signal(POSITION, reset_less=True)
        m.d.sync += [dx.eq(dot_x - self.pose.x), dy.eq(dot_y - self.pose.y)]
        projection = self._sense(m, phase, dx, dy, facing)
        if self._rewarded:
            self._pay(m, phase[_NEAR + _PROJECTED :], projection[NEAR_SHIFT:], moving, placing)
        return m

    def _pay(self, m: Module, phase: Value, squared: Value, moving: Value, placing: Value) -> None:
        """Find the distance by a square root, one bit a cycle from `phase[0]`, and reward its fall."""
        digits = Signal(2 * _DISTANCE_BITS, reset_less=True)
        root, distance = (Signal(_DISTANCE_BITS, name=name, reset_less=True) for name in ("root", "distance"))
        rest = Signal(_DISTANCE_BITS + 1, reset_less=True)
        brought_down = Cat(digits[-2:], rest)
        less = brought_down - Cat(1, 0, root)
        m.d.sync += [
            digits.eq(digits << 2),
            root.eq(Cat(less >= 0, root)),
            rest.eq(Mux(less >= 0, less, brought_down)),
        ]
        with m.If(phase[0]):
            m.d.sync += [digits.eq(squared), root.eq(0), rest.eq(0)]
        with m.If(phase[_DISTANCE_BITS + 1]):
            m.d.sync += distance.eq(root)

        moved, fall, most = Signal(), delayed(m, distance - root, name="fall"), formats.REWARD_ONE
        with m.If(moving | placing):
            m.d.sync += moved.eq(~placing)
        with m.If(phase[_DISTANCE_BITS + 2] & moved):
            m.d.sync += self.reward.eq(Mux(fall >= most, most, Mux(fall < -most, -most, fall)))

    def _move(self, m: Module, phase: Value, action: Value, facing: data.View) -> None:
        """Move the pose, and look up the new heading's sine and cosine."""
        pose, next_pose = self.pose, Signal(POSE)
        with m.If(phase[_MOVE]):
            m.d.sync += next_pose.eq(pose)
            with m.Switch(action):
                with m.Case(formats.FORWARD):
                    m.d.sync += [next_pose.x.eq(pose.x + facing.sin), next_pose.y.eq(pose.y - facing.cos)]
                with m.Case(formats.RIGHT):
                    m.d.sync += next_pose.heading.eq(Mux(pose.heading == HEADINGS - 1, 0, pose.heading + 1))
                with m.Case(formats.LEFT):
                    m.d.sync += next_pose.heading.eq(Mux(pose.heading == 0, HEADINGS - 1, pose.heading - 1))
        with m.If(phase[_WRAP]):
            m.d.sync += [
                pose.x.eq(_wrapped(next_pose.x)),
                pose.y.eq(_wrapped(next_pose.y)),
                pose.heading.eq(next_pose.heading),
            ]

        rows = [{"sin": int(sin), "cos": int(cos)} for sin, cos in formats.DIRECTIONS]
        m.submodules.directions = directions = Memory(
            shape=_DIRECTION, depth=HEADINGS, init=rows, attrs={"ram_style": "block"}
        )
        table = directions.read_port()
        m.d.comb += [table.addr.eq(next_pose.heading), facing.eq(delayed(m, table.data, name="looked_up"))]

    def _sense(self, m: Module, phase: Value, dx: Value, dy: Value, facing: data.View) -> Value:
        """Project the way to the dot on each direction in turn, and keep the signs. Returns the sum."""
        m.submodules.first = first = Multiplier(_LENGTH, _SINE)
        m.submodules.second = second = Multiplier(_LENGTH, _SINE)
        projection = delayed(m, first.product + second.product, name="projection")
        length = projection.shift_right(SINE_FRACTION)
        ahead = delayed(m, length, name="ahead")
        cone_sin, cone_cos = self._cone

        vector = [Signal(_LENGTH, name=f"vector_{axis}", reset_less=True) for axis in "xy"]
        direction = [Signal(_SINE, name=f"direction_{axis}", reset_less=True) for axis in "xy"]
        m.d.comb += [
            first.a.eq(vector[0]),
            second.a.eq(vector[1]),
            first.b.eq(direction[0]),
            second.b.eq(direction[1]),
        ]
        m.d.sync += [vector[0].eq(Mux(phase[_CONE], length, dx)), vector[1].eq(Mux(phase[_CONE], ahead, dy))]
        with m.If(phase[_AHEAD]):
            m.d.sync += [direction[0].eq(facing.sin), direction[1].eq(-facing.cos)]
        with m.Elif(phase[_RIGHT]):
            m.d.sync += [direction[0].eq(facing.cos), direction[1].eq(facing.sin)]
        with m.Elif(phase[_NEAR]):
            m.d.sync += [
                direction[0].eq(dx.shift_right(NEAR_SHIFT)),
                direction[1].eq(dy.shift_right(NEAR_SHIFT)),
            ]
        with m.Else():
            m.d.sync += [
                direction[0].eq(Mux(projection[-1], -cone_cos, cone_cos)),
                direction[1].eq(-cone_sin),
            ]

        senses = [Signal(name=f"is_{name}") for name in formats.SENSES[:-1]]
        is_ahead, is_right, is_pointing, is_near = senses
        positive = ~projection[-1] & projection.any()
        for sense, started, value in (
            (is_ahead, _AHEAD, positive),
            (is_right, _RIGHT, positive),
            (is_near, _NEAR, projection < NEAR * (NEAR >> NEAR_SHIFT)),
            (is_pointing, _CONE, projection[-1]),
        ):
            with m.If(phase[started + _PROJECTED]):
                m.d.sync += sense.eq(value)
        m.d.comb += self.o.payload.eq(Cat(senses, ~is_right))
        return projection


def _wrapped(position: Value) -> Value:
    return Mux(position > WORLD_ONE, -WORLD_ONE, Mux(position < -WORLD_ONE, WORLD_ONE, position))
