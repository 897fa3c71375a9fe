"""The likelihood of change, which decides from which sources a cell learns."""

import bisect

from amaranth import Cat, Module, Mux, Signal, Value, unsigned
from amaranth.lib import data, enum, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from aplysia.golden.temperon.formats import (
    AGE_BITS,
    DECAY,
    LEVEL_BITS,
    LEVEL_FRACTION,
    LEVEL_MARK,
    LEVEL_STEP,
    MAX_AGE,
)
from aplysia.golden.temperon.timing import LANE_STAGE, LEVEL_STAGE
from aplysia.hdl.lib.multiplier import Multiplier
from aplysia.hdl.lib.pipeline import delayed
from aplysia.hdl.lib.ram import Ram

ENTRY = data.StructLayout({"age": AGE_BITS, "level": LEVEL_BITS})
"""One source's state. Its age is the steps since it was last active, as the next step will count them."""


def _ripe_levels() -> dict[int, int]:
    """For each age at which a source can be marked at all, the lowest level at which it is."""
    needed = (LEVEL_MARK - LEVEL_STEP << LEVEL_FRACTION) - (1 << LEVEL_FRACTION - 1)
    least = {
        age: bisect.bisect_left(range(LEVEL_MARK), needed, key=int(DECAY[age]).__mul__)
        for age in range(1, MAX_AGE)
    }
    return {age: level for age, level in least.items() if level < LEVEL_MARK}


class Likelihood(wiring.Component):
    """Tracks how often each source has been active, and marks those whose weights should change.

    Each source has a *level*. When the source is active, `STIMULATE` decays that level according to the
    source's age and adds 0.1. If the result reaches 0.5, the source is marked. A level depends only on its
    source, so one of these components serves a whole network.

    `ready` rises `sources` cycles after a reset, and from then on it takes one `op` in every cycle. Four
    cycles later, `marked` says whether a stimulus marks the source, and `entry` has the source's state from
    before the operation.

    The new level takes a multiplier and nine cycles to work out. The mark cannot wait that long, so it is
    found by comparing the old level with a table. Leave 10 cycles between a `STIMULATE` and any other use of
    that source, 8 cycles after a `TICK`, and 2 after a `WRITE`.
    """

    class Op(enum.Enum, shape=3):  # type: ignore[call-arg]
        IDLE = 0
        PEEK = 1
        """Report `marked` and `entry`, and change nothing."""
        STIMULATE = 2
        TICK = 3
        """End the step: every source is a step older."""
        WRITE = 4

    def __init__(self, *, sources: int) -> None:
        self._sources = sources
        # A stamp is the step in which its source was last active, modulo a power of two. Each tick
        # brings one old stamp up to MAX_AGE, so none falls far enough behind to wrap.
        self._stamp = unsigned((MAX_AGE + sources + 1).bit_length())
        self._stamps = Ram(self._stamp, sources)
        self.levels = Ram(LEVEL_BITS, sources)
        super().__init__(
            {
                "op": In(self.Op),
                "source": In(range(sources)),
                "new_entry": In(ENTRY),
                "ready": Out(1),
                "marked": Out(1),
                "entry": Out(ENTRY),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.stamps, m.submodules.levels = self._stamps, self.levels
        now = Signal(self._stamp, init=1)

        # `pointer` sweeps every source after reset, and then moves on by one with each tick.
        pointer = Signal(range(self._sources))
        tick = delayed(m, self.op == self.Op.TICK, 3, name="tick", reset_less=False)
        scrub = delayed(m, tick, name="scrub", reset_less=False)
        with m.If(tick):
            m.d.sync += now.eq(now + 1)
        with m.If(scrub | ~self.ready):
            m.d.sync += pointer.eq(pointer + 1)
            with m.If(pointer == self._sources - 1):
                m.d.sync += [pointer.eq(0), self.ready.eq(1)]

        source = Mux(scrub, pointer, self.source)
        m.d.comb += [self._stamps.read_address.eq(source), self.levels.read_address.eq(self.source)]

        # Stage 3: the age. Stage 4: the mark.
        elapsed = delayed(m, (now - self._stamps.read_data)[: len(now)], name="elapsed")
        too_old = elapsed[AGE_BITS:].any()
        age = Mux(too_old, MAX_AGE, elapsed[:AGE_BITS])
        level = self.levels.read_data
        ripe = [
            (elapsed == at) & delayed(m, level >= least, name="ripe") for at, least in _ripe_levels().items()
        ]
        looking = delayed(
            m,
            self.op.as_value().matches(self.Op.PEEK, self.Op.STIMULATE),
            3,
            name="looking",
            reset_less=False,
        )
        m.d.sync += self.marked.eq(looking & Cat(ripe).any())
        m.d.comb += self.entry.age.eq(delayed(m, age, name="age"))
        m.d.comb += self.entry.level.eq(delayed(m, level, 2, name="level"))

        stimulated = delayed(m, self.op == self.Op.STIMULATE, 3, name="stimulated", reset_less=False)
        scrubbed = delayed(m, scrub, 3, name="scrubbed", reset_less=False)
        source = delayed(m, source, 3, name="source")
        stamp = Mux(stimulated, now, now - MAX_AGE)
        self._write(
            m,
            self._stamps,
            stimulated | scrubbed & too_old,
            source,
            stamp,
            now - self.new_entry.age,
            0,
            pointer,
        )

        # Stages 5 to 8: the new level.
        late = LEVEL_STAGE - 1 - LANE_STAGE
        level = Mux(delayed(m, self.marked, late, name="was_marked"), LEVEL_STEP, self._raised(m, age))
        stimulated = delayed(m, stimulated, late + 1, name="decaying", reset_less=False)
        source = delayed(m, source, late + 1, name="decaying_source")
        self._write(m, self.levels, stimulated, source, level, self.new_entry.level, LEVEL_STEP, pointer)
        return m

    def _raised(self, m: Module, age: Value) -> Value:
        """At stage 8, the level times the table's entry for `age` of stage 3, rounded, plus 0.1."""
        factors = [0, *map(int, DECAY[1:])]  # no source is stimulated twice in a step
        m.submodules.decay = decay = Memory(
            shape=LEVEL_FRACTION, depth=len(factors), init=factors, attrs={"ram_style": "block"}
        )
        m.submodules.multiplier = multiplier = Multiplier(unsigned(LEVEL_BITS), unsigned(LEVEL_FRACTION))
        table = decay.read_port()
        m.d.comb += [
            table.addr.eq(age),
            multiplier.a.eq(delayed(m, self.entry.level, name="multiplicand")),
            multiplier.b.eq(delayed(m, table.data, name="factor")),
        ]
        # One adder both rounds and adds. Two in a row would be the slowest path of a large network.
        return (multiplier.product[LEVEL_FRACTION - 1 :] + (2 * LEVEL_STEP + 1))[1:]

    def _write(
        self,
        m: Module,
        ram: Ram,
        due: Value,
        source: Value,
        value: Value,
        written: Value,
        initial: int,
        pointer: Value,
    ) -> None:
        """Register the one write that `ram` takes next: the sweep's, the host's or the pipeline's."""
        with m.If(~self.ready):
            m.d.sync += [ram.write_address.eq(pointer), ram.write_data.eq(initial)]
        with m.Elif(due):
            m.d.sync += [ram.write_address.eq(source), ram.write_data.eq(value)]
        with m.Else():
            m.d.sync += [ram.write_address.eq(self.source), ram.write_data.eq(written)]
        m.d.sync += ram.write.eq(~self.ready | due | (self.op == self.Op.WRITE))
