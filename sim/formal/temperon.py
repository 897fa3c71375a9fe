"""What is proved of the Temperon."""

import functools
from typing import Any

from amaranth import Cat, Mux, Signal, Value, signed

from aplysia.golden.temperon import formats as f
from aplysia.golden.temperon.formats import WEIGHT_LIMIT
from aplysia.golden.temperon.params import MAX_HARDWARE_CELLS, MAX_SENSES, TemperonParams
from aplysia.golden.temperon.timing import REPLY_DEPTH, SCAN_LATENCY, WRITE_STAGE, step_cycles
from aplysia.hdl.temperon.decoder import Command
from aplysia.hdl.temperon.lane import Control
from aplysia.hdl.temperon.network import Access, Network
from aplysia.hdl.temperon.oscillation import Oscillation
from aplysia.hdl.temperon.reward import Lesson, Teacher
from aplysia.hdl.temperon.scanner import Scanner
from aplysia.hdl.temperon.system import Temperon
from aplysia.hdl.temperon.threshold import Threshold
from aplysia.sim.formal.proof import Proof
from aplysia.sim.formal.wrapper import UNNAMED, Wrapper, how_many, taken, within

_MOST_SOURCES = MAX_HARDWARE_CELLS + MAX_SENSES
_TWO_GROUPS = TemperonParams(cells=2, lanes=1, turtle=False, senses=0)
_WEIGHTS = "bank0.ram.words"


def _asks(network: Network, op: object) -> Any:
    return taken(network.access) & (network.access.payload.op == op)


def weights(**variant: Any) -> Wrapper:
    """Every word of the weight RAM, and of the row buffer, is within the limit."""
    params = TemperonParams(cells=2, turtle=False, senses=2, **variant)
    w = Wrapper(network := Network(params))

    def in_range(word: Value) -> Any:
        return within(word[params.masked : params.masked + params.weight_bits], WEIGHT_LIMIT)

    w.assume(in_range(network.access.payload.data), when=_asks(network, Access.PUSH))
    buffers = [w[f"bank0.lane{lane}.held"] for lane in range(params.lanes)]
    for row in (*w.words(_WEIGHTS), Cat(buffers)):
        w.check(Cat(in_range(row.word_select(lane, params.word_bits)) for lane in range(params.lanes)).all())
    working = (
        Lesson(w["bank0.lane0.lesson_now"]).teach if params.reward else Control(w["bank0.lane0.now"]).visit
    )
    learns = w["bank0.local_write"] & w.past(working)
    w.cover(learns & buffers[0][params.masked :].any())
    return w


def teacher() -> Wrapper:
    """A rewarded weight and its trace equal ones that are worked out in far more bits."""
    w = Wrapper(part := Teacher())
    w.assume(within(part.weight, WEIGHT_LIMIT) & (abs(part.luck) < 2**f.CHANCE_BITS))
    change = (part.trace * 2 >> part.lesson.shift) + 1 >> 1
    exact = Mux(part.lesson.is_worse, part.weight - change, part.weight + change)
    w.check(part.moved == Mux(abs(exact) > WEIGHT_LIMIT, Mux(exact < 0, -WEIGHT_LIMIT, WEIGHT_LIMIT), exact))
    gain = Mux(part.lesson.active, part.luck << f.TRACE_FRACTION - f.CHANCE_BITS, 0)
    w.check(part.traced == part.trace - (part.trace + 2 ** (f.TRACE_SHIFT - 1) >> f.TRACE_SHIFT) + gain)
    w.cover(w.past(exact > WEIGHT_LIMIT), exact < -WEIGHT_LIMIT)
    return w


def steps() -> Wrapper:
    """A step takes the time that `step_cycles` gives, and what it does to outputs and sums."""
    params = _TWO_GROUPS
    w = Wrapper(network := Network(params))
    m, starts = w.m, taken(network.i)
    longest = step_cycles(params, params.sources)

    left = Signal(range(longest + 1))
    active = how_many(network.o.payload, network.i.payload)
    m.d.sync += left.eq(Mux(starts, step_cycles(params, 0) + params.groups * active - 1, left - left.any()))
    ends = w.past((left == 1) & ~w.reset)
    w.check((left < longest) & (network.busy == left.any()))
    w.check(network.o.valid, when=ends)

    before = Signal(params.cells)
    with m.If(starts):
        m.d.sync += before.eq(network.o.payload)
    w.check(network.o.payload & before == 0, when=ends)
    lane = w["bank0.lane0.now"]
    w.cover(Control(lane).fire & w["bank0.lane0.threshold.excited"] & w["bank0.lane0.oscillation.was_on"])

    w.assume(~network.o.valid, when=_asks(network, Access.OUTPUTS))
    w.check_stream(network.o)

    added = Signal(range(params.sources + 2), reset_less=True)
    m.d.sync += added.eq(Mux(Control(lane).clear, 0, added + Control(lane).visit))
    w.check(added <= params.sources)
    w.check(network.busy, when=w["scanner.valid"])
    return w


def scans() -> Wrapper:
    """A scan takes a cycle for each active source and one more, in each round, and then ends."""
    sources, rounds = 3, 2
    w = Wrapper(scanner := Scanner(sources=sources, rounds=rounds))
    longest = SCAN_LATENCY - 1 + rounds * (sources + 1)
    left = Signal(range(longest + 1))
    length = SCAN_LATENCY - 1 + rounds * (how_many(scanner.active) + 1)
    w.m.d.sync += left.eq(Mux(scanner.start, length, left - left.any()))
    w.assume(left == 0, when=scanner.start)
    w.check((left <= longest) & ((scanner.end & scanner.last_round) == (left == 1)))
    w.check(scanner.source < sources, when=scanner.valid)
    w.cover((left == 1) & w.past(scanner.valid))

    # Lemma: a scan starts from rest.
    stages = [signal for signal in w.namesakes("picked") + w.namesakes(UNNAMED) if not signal.reset_less]
    w.check(Cat(stages, w["scanning"], w["several"], scanner.valid, scanner.end) == 0, when=left == 0)
    return w


def oscillation() -> Wrapper:
    """After a round in which each cell has had its turn, none that was on before it is on."""
    cells = 8
    w = Wrapper(part := Oscillation(cells=cells))
    turns, before = Signal(range(cells + 1), reset_less=True), Signal(cells, reset_less=True)
    with w.m.If(part.wipe | part.load & ~part.fire):
        w.m.d.sync += turns.eq(0)
    with w.m.Elif(part.fire & turns.matches(0, cells)):
        w.m.d.sync += [turns.eq(1), before.eq(part.outputs)]
    with w.m.Elif(part.fire):
        w.m.d.sync += turns.eq(turns + 1)
    w.check(turns <= cells)
    for done in range(1, cells + 1):
        waiting, decided = part.outputs[: cells - done], part.outputs[cells - done :]
        w.check((waiting == before[done:]) & (decided & before[:done] == 0), when=turns == done)
    w.cover((turns == cells) & before.any() & part.outputs.any())
    return w


def diagonal() -> Wrapper:
    """The word of the RAM that joins a cell to itself is 0."""
    params = _TWO_GROUPS
    w = Wrapper(network := Network(params))
    w.assume(network.busy & (w["scanner.source"] < params.sources), when=w["scanner.valid"])
    rows, storing = w.words(_WEIGHTS), w.past(_asks(network, Access.STORE), WRITE_STAGE)
    for cell in range(params.cells):
        row = cell * params.sources + cell
        writes = w["bank0.local_write"] & (w["bank0.local_write_row"] == row)
        w.assume(w["bank0.lane0.held"] == 0, when=writes & storing)
        w.check(rows[row] == 0)
        w.cover(writes & ~storing)

    first_cell, first_row = w.namesakes("first_cell") + w.namesakes(UNNAMED)
    w.check(first_row == first_cell * params.sources)
    return w


def sums() -> Wrapper:
    """A sum equals one that is kept in far more bits."""
    w = Wrapper(threshold := Threshold(sources=_MOST_SOURCES))
    added, exact = Signal(32, reset_less=True), Signal(signed(48), reset_less=True)
    with w.m.If(threshold.clear):
        w.m.d.sync += [added.eq(0), exact.eq(0)]
    with w.m.Elif(threshold.add):
        w.m.d.sync += [added.eq(added + 1), exact.eq(exact + threshold.weight)]
    w.assume(added <= _MOST_SOURCES)
    w.check(threshold.total == exact)
    most = added << len(threshold.weight) - 1
    w.check((exact >= -most) & ((exact < most) | (exact == 0)))
    w.cover(exact == 3 * (2**15 - 1), exact == -3 * 2**15)
    return w


def replies() -> Wrapper:
    """The register bus gives no word that was not asked for, and its queue loses none."""
    w = Wrapper(processor := Temperon(TemperonParams(cells=2, turtle=False, senses=2)))
    i, o = processor.i, processor.o
    w.check_stream(o)

    unanswered = Signal(range(2 * REPLY_DEPTH))
    w.m.d.sync += unanswered.eq(unanswered + (taken(i) & ~i.payload.write) - taken(o))
    w.check(unanswered != 0, when=o.valid)
    local, remote = w["answered"], processor.network.reply.valid
    w.check(~(local & remote))
    w.check(w["replies.w_rdy"], when=local | remote)
    w.cover(w.past(remote) & local)

    # Lemmas: every read is in the decoder, on its way or in the queue.
    command = Command(w["decoder.o__payload"])
    answers = Value.cast(command.op).matches(Access.ROTATE, Access.READ_LIKELIHOOD)
    w.check((command.read == answers) & ~command.record, when=command.access)
    w.check(command.read, when=command.record)
    decoded = w["decoder.o__valid"] & command.read
    on_the_way = how_many(local, *(w[f"network.reading_{stage + 1}"] for stage in range(WRITE_STAGE)))
    w.check(unanswered == decoded + w["owed"])
    w.check((w["owed"] == on_the_way + w["replies.level"]) & (w["owed"] <= REPLY_DEPTH))
    w.check(w["replies.inner_level"] <= REPLY_DEPTH)
    return w


PROOFS = [
    *(
        Proof(
            name=f"temperon.weights{suffix}",
            wrap=functools.partial(weights, **variant),
            of=f"`Network`, 2 cells and 2 senses{words}",
            claims="Every weight in the RAM stays within ±3.",
            assumes="The host writes none beyond that.",
            depth=7,
            cover_depth=21,
            loose=("*.likelihood.elapsed", "*.threshold.excited", "*.increment?.value"),
            rams=f"*{_WEIGHTS}",
        )
        for suffix, words, variant in (
            ("", "", {}),
            (
                "_variants",
                "; swapped, not sign-aware, random increment, growth",
                {"swapped": True, "sign_aware": False, "random_increment": True, "growth": True},
            ),
        )
    ),
    Proof(
        name="temperon.weights_reward",
        wrap=functools.partial(weights, reward=True),
        of="`Network`, 2 cells and 2 senses; reward",
        claims="Every weight in the RAM stays within ±3.",
        assumes="The host writes none beyond that.",
        depth=7,
        cover_depth=27,
        loose=("*.surprise.draw", "*.lane?.luck"),
        rams=f"*{_WEIGHTS}",
    ),
    Proof(
        name="temperon.teacher",
        wrap=teacher,
        of="`Teacher`",
        claims="No trace overflows, and a weight moves by the rounded product and stops at ±3.",
        depth=2,
        cover_depth=3,
    ),
    Proof(
        name="temperon.diagonal",
        wrap=diagonal,
        of="`Network`, 2 cells in turn on 1 lane",
        claims="The diagonal stays zero.",
        assumes="The host stores 0 there. The scanner lists only sources, and only during a step.",
        depth=7,
        cover_depth=20,
        rams=f"*{_WEIGHTS}",
        loose=("*.likelihood.elapsed", "*.update.updated", "*.scanner.active", "*.threshold.excited"),
    ),
    Proof(
        name="temperon.oscillation",
        wrap=oscillation,
        of="`Oscillation`, 8 cells in turn",
        claims="No cell fires twice running.",
        depth=2,
        cover_depth=10,
    ),
    Proof(
        name="temperon.scans",
        wrap=scans,
        of="`Scanner`, 3 sources, 2 rounds",
        claims="Every scan of a step ends, after exactly the stated time, and lists only sources.",
        assumes="No scan starts during another.",
        depth=13,
        cover_depth=11,
    ),
    Proof(
        name="temperon.steps",
        wrap=steps,
        of="`Network`, 2 cells in turn on 1 lane",
        claims="A step ends after exactly `step_cycles`, and the scanner lists nothing outside one. "
        "No cell fires twice running. A sum takes at most one weight for each source. "
        "The outputs' stream keeps its contract.",
        assumes="The host sets no outputs while some wait to be taken.",
        depth=34,
        bounded=True,
        cover_depth=28,
        loose=("*.likelihood.elapsed", "*.threshold.excited", "*.update.updated"),
    ),
    Proof(
        name="temperon.sums",
        wrap=sums,
        of=f"`Threshold`, {_MOST_SOURCES:,} sources (the most)",
        claims="The sum cannot overflow, for any 16-bit weights.",
        assumes="It takes at most one weight for each source.",
        depth=2,
        cover_depth=5,
    ),
    Proof(
        name="temperon.replies",
        wrap=replies,
        of="`Temperon`, 2 cells and 2 senses",
        claims="The word stream keeps its contract. No word comes without a read, and none is lost. "
        "The reply queue has one driver at a time, and never overflows.",
        depth=8,
        cover_depth=19,
        loose=("component.running", "*.network.busy", "*.network.reply__payload", "component.answer"),
    ),
]
