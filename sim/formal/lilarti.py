"""What is proved of the dither processor."""

from amaranth import Cat, Mux, Signal, Value, signed

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.params import LIMITS, LilartiParams
from aplysia.golden.lilarti.program import BLOCK, DEPTH, PEEK, SHORTEST_REPEAT, START, Op, Stage
from aplysia.golden.lilarti.registers import GRAIN_BITS, WORDS, Contents, Region
from aplysia.hdl.lilarti.alter import Alter
from aplysia.hdl.lilarti.buses import CHANGE, OUTPUT, WEIGHT, does, step_layout
from aplysia.hdl.lilarti.collector import Collector
from aplysia.hdl.lilarti.dither import Dither
from aplysia.hdl.lilarti.fetcher import Fetcher, line_layout
from aplysia.hdl.lilarti.lane import Lane
from aplysia.hdl.lilarti.processor import DitherProcessor
from aplysia.hdl.lilarti.sequencer import Sequencer
from aplysia.hdl.lilarti.tables import layout
from aplysia.hdl.lilarti.verdict import Verdict
from aplysia.sim.formal.proof import Proof
from aplysia.sim.formal.wrapper import Wrapper, how_many, taken

_MOST_ROWS, _MOST_LANES = LIMITS["rows"][1], LIMITS["lanes"][1]
_SMALL = LilartiParams(lanes=3, rows=2, instructions=16)
_LONGEST_LINE = BLOCK + 2 ** WORDS[Region.LINE_ROWS]["pause"] - 1
_EMPTY = Contents()


def weights() -> Wrapper:
    """A weight that was within its link's limits stays there, and its catalyst stays in range."""
    w = Wrapper(alter := Alter())
    push, falls = w[f"push_{Stage.PUSH}"], w[f"falls_{Stage.PUSH}"]
    w.assume(~(alter.alters & alter.dithers))
    w.assume(Mux(falls, push <= 0, push >= 0) & (abs(push) <= f.MAX_GAIN * (2**f.DRIVE_BITS - 1)))

    old, new = w.past(alter.connection, Stage.STORE - Stage.CONNECTION), alter.altered
    lowest, highest = (w.past(limit, Stage.STORE - Stage.PUSH) for limit in (alter.lowest, alter.highest))
    was_within = alter.moves & (lowest <= old.weight) & (old.weight <= highest)
    w.check((lowest <= new.weight) & (new.weight <= highest), when=was_within)
    least, full = f.LEAST_CATALYST >> GRAIN_BITS, f.FULL_CATALYST >> GRAIN_BITS
    w.check((old.catalyst != 0) & (least <= new.catalyst) & (new.catalyst <= full), when=alter.moves)
    calm = ~w.past(alter.surprised, Stage.STORE - Stage.MOVED)
    w.check((new.catalyst <= old.catalyst) | (new.catalyst == least), when=alter.moves & calm)
    w.cover(was_within & (new.weight == highest) & (new.catalyst < old.catalyst))
    return w


def _exact_sum(w: Wrapper, total: Value, term: Value, bits: int, clears: Value, start: int = 0) -> Signal:
    """A far wider sum, which `total` equals. A term plus twice `start` fits in `bits` and a sign."""
    terms, exact = Signal(32, reset_less=True), Signal(signed(len(total) + 8), init=start, reset_less=True)
    w.m.d.sync += [terms.eq(Mux(clears, 0, terms + (term != 0))), exact.eq(Mux(clears, start, exact + term))]
    w.assume(terms + (term != 0) <= _MOST_ROWS)
    w.check((term >= -(1 << bits)) & (term + 2 * start < 1 << bits))
    w.check((total == exact) & (terms <= _MOST_ROWS))
    w.check((exact >= -(terms << bits)) & (exact < Mux(terms, terms << bits, max(2 * start, 1))))
    w.cover((terms == 2) & (exact > 1 << bits))
    return exact


def lane_sums() -> Wrapper:
    """A lane's running total and activity."""
    w = Wrapper(lane := Lane(LilartiParams(lanes=1, rows=_MOST_ROWS), _EMPTY, 0))
    bus, half = lane.bus, 1 << f.WEIGHT_SHIFT - 1
    w.assume(bus.rounds, when=bus.clears)
    product, active = w[f"product_{Stage.PRODUCT}"], w[f"active_{Stage.PRODUCT}"]
    exact = _exact_sum(w, w["total"], product, WEIGHT.width - 1 + OUTPUT.width, bus.clears, half)
    with w.m.If(bus.rounds):
        w.m.d.sync += exact[: f.WEIGHT_SHIFT].eq(half)
    _exact_sum(w, w["activity"], active, OUTPUT.width, bus.clears)
    return w


def demands() -> Wrapper:
    """The sum of the demands on a hidden neuron."""
    params = LilartiParams(lanes=_MOST_LANES, rows=_MOST_ROWS)
    w = Wrapper(dither := Dither(params, _EMPTY))
    step, bits = step_layout(params)(w[f"step_{Stage.DEMAND}"]), len(dither.demand) - 1
    asks, so_far, within = does(step, Op.DITHER), w["so_far"], w["within"]
    term = Mux(asks, dither.demand, 0)
    exact = _exact_sum(w, Mux(within, so_far, 0), term, bits, asks & step.closes | step.idle)
    w.check(so_far == w.past(exact + term), when=w.past(asks))
    return w


def collected_demands() -> Wrapper:
    """The return bus."""
    w = Wrapper(collector := Collector(LilartiParams(lanes=4, rows=2)))
    a, b, c, d = (offer.demand for offer in collector.offers)
    w.check(collector.bus.demand == w.past((a + b) + (c + d), Stage.DEMAND - Stage.MOVED))
    w.cover(collector.bus.demand == -4 << CHANGE.width - 1)
    return w


def lines() -> Wrapper:
    """The sequencer takes the next line in good time."""
    w = Wrapper(sequencer := Sequencer(_SMALL))
    waited, live, last = Signal(8), w["live"], w["last"]
    w.m.d.sync += waited.eq(Mux(sequencer.advance, 0, waited + 1))
    left = how_many(live) + (live == 0) + line_layout(_SMALL)(w["line"]).pause
    w.check((waited + left <= _LONGEST_LINE) & (left > 1), when=~sequencer.advance)
    w.check(last == (live & live - 1 == 0), when=~sequencer.advance)
    w.cover(waited == 5)
    return w


def repeats() -> Wrapper:
    """Each line that is fetched brings the end of a repeat nearer."""
    w = Wrapper(fetcher := Fetcher(_SMALL, _EMPTY))
    fetched, back, place, repeating = line_layout(_SMALL)(w["fetched"]), w["back"], w["place"], w["repeating"]
    starts = w["filled"][SHORTEST_REPEAT - 1] & (fetched.op == Op.REPEAT)
    w.assume(~repeating & (fetched.mask[: len(back)] >= SHORTEST_REPEAT - 1), when=starts)
    left = Cat((back - place)[: len(back)], w["times"])
    w.check(place <= back, when=repeating)
    w.check(left < w.past(left), when=repeating & w.past(repeating & fetcher.advance))
    w.cover(w.past(repeating & fetcher.running) & ~repeating)
    return w


def attempts() -> Wrapper:
    """No more passes are made than the attempts allow."""
    w = Wrapper(verdict := Verdict(_SMALL, _EMPTY))
    running, allowed = Signal(), layout(Region.EFFORT)(w["effort"]).attempts
    w.m.d.sync += running.eq(verdict.start | running & ~verdict.done)
    w.assume(~verdict.start & ~verdict.access.writes, when=running)
    w.assume(running & ~w.past(verdict.deciding | verdict.start), when=verdict.deciding)
    w.check(verdict.answer.passes <= allowed, when=running)
    w.check(verdict.done, when=verdict.deciding & (verdict.answer.passes == allowed))
    w.cover(verdict.done & verdict.answer.missed & (verdict.answer.passes == 1))
    return w


def buses() -> Wrapper:
    """Who drives the two buses, and the contract of the register bus."""
    w = Wrapper(processor := DitherProcessor(_SMALL))
    i, o, port, sequencer = processor.i, processor.o, processor.port, processor.sequencer
    running, filled = processor.fetcher.running, w["fetcher.filled"]
    w.check(~port.access.reads & ~port.access.writes & ~port.start, when=running)
    drivers = how_many(*(Value.cast(lane.offer.called).any() for lane in processor.lanes))
    w.check(drivers <= 1)
    w.cover(port.access.reads & (drivers == 1), running & (drivers == 1))

    w.check_stream(o)
    reads, unanswered = taken(i) & ~i.payload.write, Signal(2)
    w.m.d.sync += unanswered.eq(unanswered + reads - taken(o))
    w.check(unanswered == 1, when=o.valid)
    looking = Signal(PEEK + 1)
    w.m.d.sync += looking.eq(Cat(reads & ~port.start, looking))
    w.check(o.valid, when=looking[-1] | w.past(processor.verdict.done & ~w.reset))

    # Lemmas: the fetch fills from the front, and only a full one picks steps.
    w.check(filled & filled + 1 == 0)
    w.check(filled[-1], when=w["sequencer.picking"] | sequencer.deciding | ~sequencer.advance)
    state, (_emptying, _ready, teaching, waiting, offering) = w["port.fsm_state"], range(5)
    w.check((state <= offering) & (running == (state == teaching)) & (unanswered == (state >= teaching)))
    w.check(port.access.reads == (state == waiting))
    return w


_A_TERM_A_ROW = "A sum takes at most one term for each row"

PROOFS = [
    Proof(
        name="lilarti.weights",
        wrap=weights,
        of="`Alter`",
        claims="A weight that is within its link's limits stays there. A catalyst stays between the least "
        "and a full one, and grows only while the net is surprised.",
        assumes="A product has the sign and the size that its factors allow. No step alters and dithers.",
        depth=Stage.STORE - Stage.CONNECTION + 1,
        cover_depth=Stage.STORE,
    ),
    Proof(
        name="lilarti.lane_sums",
        wrap=lane_sums,
        of=f"`Lane`, {_MOST_ROWS:,} rows (the most)",
        claims="The running total and activity cannot overflow, for any 16-bit weights.",
        assumes=f"{_A_TERM_A_ROW}.",
        depth=3,
        cover_depth=Stage.SUM + 1,
        multipliers=True,
        loose=("*.alter.weight",),
    ),
    Proof(
        name="lilarti.demands",
        wrap=demands,
        of=f"`Dither`, {_MOST_LANES} lanes and {_MOST_ROWS:,} rows (the most)",
        claims="The sum of the demands on a neuron cannot overflow.",
        assumes=f"{_A_TERM_A_ROW}.",
        depth=2,
        cover_depth=Stage.DEMAND + 3,
    ),
    Proof(
        name="lilarti.collected_demands",
        wrap=collected_demands,
        of="`Collector`, 4 lanes",
        claims="The return bus cannot overflow.",
        depth=Stage.DEMAND - Stage.MOVED + 1,
        cover_depth=Stage.DEMAND - Stage.MOVED + 1,
    ),
    Proof(
        name="lilarti.lines",
        wrap=lines,
        of="`Sequencer`, any lines",
        claims=f"Every line ends within {_LONGEST_LINE} cycles.",
        depth=2,
        cover_depth=8,
    ),
    Proof(
        name="lilarti.repeats",
        wrap=repeats,
        of="`Fetcher`, any program",
        claims="Every repeat ends.",
        assumes=f"A repeat has at least {SHORTEST_REPEAT} lines, and none is a `REPEAT`.",
        depth=2,
        cover_depth=10,
    ),
    Proof(
        name="lilarti.attempts",
        wrap=attempts,
        of="`Verdict`",
        claims="A lesson ends within its attempts.",
        assumes="The host leaves a running program alone. Decisions are at least two cycles apart.",
        depth=3,
        cover_depth=14,
    ),
    Proof(
        name="lilarti.buses",
        wrap=buses,
        of="`DitherProcessor`, 3 lanes, any program",
        claims="At most one lane offers a sum or a connection. The host neither reads nor writes while a "
        "program runs. The word stream keeps its contract, and gives one word for each read.",
        depth=10,
        cover_depth=DEPTH + START + Stage.OFFER,
        loose=("*.verdict.answer", "*.port.neuron", "*.port.connection", "*.port.success", "*.port.cycles"),
    ),
]
