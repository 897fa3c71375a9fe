"""The arithmetic of learning at one connection. The backward and forward waves share one multiplier."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.program import Stage
from aplysia.golden.lilarti.registers import GRAIN_BITS
from aplysia.hdl.lib.arithmetic import clamp
from aplysia.hdl.lib.pipeline import Staged
from aplysia.hdl.lilarti.buses import CATALYST, CHANGE, CONNECTION, DRIVES, GAIN, WEARS, WEIGHT


class Alter(wiring.Component):
    """Changes a weight and its catalyst in the forward wave, and finds its demand in the backward one.

    It takes a connection in every cycle. Each port belongs to the `Stage` that is named beside it.

    If `alters` is set, and neither the catalyst nor `note` is 0, then `moves` is set and `altered` is the new
    connection. If `dithers` is set, `demand` is the weight times `note`. In any other step, `weight` comes
    out as it went in.
    """

    connection: In(CONNECTION)  # CONNECTION
    alters: In(1)  # NOTES
    dithers: In(1)  # NOTES
    note: In(GAIN)  # DRIVE
    drives: In(DRIVES)  # DRIVE
    lowest: In(WEIGHT)  # PUSH
    highest: In(WEIGHT)  # PUSH
    wears: In(WEARS)  # PUSH
    surprised: In(1)  # MOVED
    demand: Out(CHANGE)  # MOVED
    weight: Out(WEIGHT)  # WEIGHT
    trainable: Out(1)  # WEIGHT
    moves: Out(1)  # STORE
    altered: Out(CONNECTION)  # STORE

    def elaborate(self, platform: object) -> Module:
        m = Module()
        old = Staged(m, "old", Stage.CONNECTION, self.connection.weight)
        catalyst = Staged(m, "catalyst", Stage.CONNECTION, self.connection.catalyst)

        at: int = Stage.NOTES
        trainable = Staged(m, "trainable", at, catalyst[at].any())
        learns = Staged(m, "learns", at, self.alters & trainable[at])
        dithers = Staged(m, "dithers", at, self.dithers)
        stiffness = Staged(m, "stiffness", at, _stiffness(m, catalyst[at]))

        at = Stage.DRIVE
        drive = Mux(old[at][-1], self.drives[1], self.drives[0]) >> stiffness[at]
        pull = Staged(m, "pull", at, Mux(dithers[at], old[at], Mux(learns[at], drive, 0)))
        note = Staged(m, "note", at, self.note)
        moves = Staged(m, "moves", at, learns[at] & self.note.any())

        at = Stage.PULL
        push = Staged(m, "push", at, note[at] * pull[at])
        start = Staged(m, "start", at, Mux(dithers[at], 0, old[at]))
        falls = Staged(m, "falls", at, note[at][-1])

        # With a 1 below the old weight, one adder both rounds the step and adds it.
        at = Stage.PUSH
        halves = push[at].shift_right(f.STEP_DROP - 1)[: CHANGE.width + 1].as_signed()
        moved = Staged(m, "moved", at, (Cat(Const(1), start[at]).as_signed() + halves).shift_right(1))
        limit = Staged(m, "limit", at, Mux(falls[at], self.lowest, self.highest))
        flipped = halves[:-1] ^ halves[-1].replicate(CHANGE.width)
        size = Staged(m, "size", at, (flipped[1:] + flipped[0])[: CHANGE.width - 1])
        wear = Staged(m, "wear", at, Mux(start[at][-1], self.wears[1], self.wears[0]))

        at = Stage.MOVED
        stops = moves[at] & ((moved[at] < limit[at]) == falls[at])
        new = Staged(m, "new", at, Mux(stops, limit[at], moved[at][: WEIGHT.width].as_signed()))
        used = Staged(m, "used", at, Mux(self.surprised, -f.RECOVERY, size[at] << 1 >> wear[at]))

        # The weight's low bits stand in for the catalyst's.
        at = Stage.STORE - 1
        left = (Cat(new[at][:GRAIN_BITS], catalyst[at]) - used[at]).shift_right(GRAIN_BITS)
        grains = clamp(left, f.LEAST_CATALYST >> GRAIN_BITS, f.FULL_CATALYST >> GRAIN_BITS)
        worn = Staged(m, "worn", at, grains[: CATALYST.width])

        m.d.comb += [
            self.demand.eq(moved[Stage.MOVED]),
            self.weight.eq(new[Stage.WEIGHT]),
            self.trainable.eq(trainable[Stage.WEIGHT]),
            self.moves.eq(moves[Stage.STORE]),
            self.altered.weight.eq(new[Stage.STORE]),
            self.altered.catalyst.eq(worn[Stage.STORE]),
        ]
        return m


def _stiffness(m: Module, catalyst: Value) -> Value:
    """Each threshold is two 1s and then zeros, so passing it takes no carry chain."""
    halvings = Signal(range(f.MAX_STIFFNESS + 1), init=f.MAX_STIFFNESS)
    for count in reversed(range(f.MAX_STIFFNESS)):
        top = (f.STIFFENS_BELOW >> GRAIN_BITS + count).bit_length()
        with m.If(catalyst[top:].any() | catalyst[top - 2 : top].all()):
            m.d.comb += halvings.eq(count)
    return halvings
