"""What is proved of the classifier core's front end, for any processor that keeps its contract."""

from typing import Any

from amaranth import Signal

from aplysia.boards.designs import choose
from aplysia.boards.designs.classifier import ClassifierDesign
from aplysia.golden.classifier.blueprint import BIAS, LATENCY, Blueprint
from aplysia.golden.classifier.formats import Conducting, Fault, Framing
from aplysia.hdl.classifier.framer import Framer
from aplysia.hdl.classifier.front_end import FrontEnd
from aplysia.sim.formal.proof import Proof
from aplysia.sim.formal.wrapper import Wrapper, how_many, taken


def _blueprint() -> Blueprint:
    """Four inputs, some with several ramps, and two questions."""
    design: Any = choose("classifier", {**ClassifierDesign.samples[0], "synthetic": 4})
    blueprint: Blueprint = design.blueprint
    return blueprint


def _flag(w: Wrapper, *, up: Any, down: Any, name: str) -> Signal:
    """A flag of the wrapper's own, which no reset clears."""
    flag = Signal(name=name, reset_less=True)
    w.m.d.sync += flag.eq((flag | up) & ~down)
    return flag


def framing() -> Wrapper:
    """A packet's ticket tells the truth about its length and its labels."""
    blueprint = _blueprint()
    w = Wrapper(framer := Framer(blueprint))
    beat, ticket, inputs = framer.i.payload, framer.ticket, int(blueprint.opens.sum())
    beats, ended, asked = Signal(range(inputs + 2)), Signal(), Signal(beat.user.shape())
    with w.m.If(taken(framer.i)):
        w.m.d.sync += [beats.eq(beats + (beats <= inputs)), ended.eq(beat.last), asked.eq(beat.user)]
    with w.m.If(taken(ticket)):
        w.m.d.sync += [beats.eq(0), ended.eq(0)]
    known = how_many(*(label < n for label, n in zip(asked.labels, blueprint.classes, strict=True))) == 2

    w.check(~framer.i.ready, when=ended)
    w.check(ended, when=ticket.valid)
    w.check(ticket.payload.dump == asked.dump, when=ended)
    w.check((ticket.payload.fault == Fault.SHORT) == (beats < inputs), when=ended)
    w.check((ticket.payload.fault == Fault.LONG) == (beats > inputs), when=ended)
    w.check((ticket.payload.fault == Fault.LABEL) == ((beats == inputs) & asked.teach & ~known), when=ended)
    w.check(framer.lesson.teach == (asked.teach & known), when=ended)
    for kept, label in zip(framer.lesson.labels, asked.labels, strict=True):
        w.check(kept == label, when=ended & known)
    w.check(framer.row == blueprint.rows, when=ticket.valid & (beats == inputs) & ~asked.dump)

    coding = framer.framing == Framing.CODING
    w.check(
        coding
        | (framer.framing == Framing.DRAINING) & ~ended & (beats >= inputs)
        | (framer.framing == Framing.DONE) & ended
    )
    w.check((framer.row < blueprint.rows) & (ended == (framer.row > blueprint.final_row)), when=coding)
    w.check(
        framer.row == blueprint.rows, when=(framer.framing == Framing.DONE) & (beats == inputs) & ~asked.dump
    )
    for row in range(blueprint.rows):
        at_row = coding & (framer.row == row)
        w.check(
            (beats == int(blueprint.opens[:row].sum())) & (w["opens"] == int(blueprint.opens[row])),
            when=at_row,
        )
    w.cover(*(ticket.valid & (ticket.payload.fault == fault) for fault in list(Fault)[:-1]))
    return w


def streams() -> Wrapper:
    """The output stream, the count of packets, and what the processor is asked and given."""
    blueprint = _blueprint()
    w = Wrapper(front := FrontEnd(blueprint))
    framer, coder, chooser, state, judged = (
        front.framer,
        front.coder,
        front.chooser,
        front.conducting,
        front.judged,
    )
    requests, replies, o, full = front.requests, front.replies, front.o, front.chooser.o.valid

    # The processor's contract. It owes a word from a read until that is taken, or until it is stopped.
    owes = _flag(
        w, up=taken(requests) & ~requests.payload.write, down=taken(replies) | front.stop, name="owes"
    )
    w.assume(~requests.ready, when=owes)
    w.assume(owes, when=replies.valid)
    stalled = w.past(replies.valid & ~replies.ready & ~front.stop)
    w.assume(replies.valid & (replies.payload == w.past(replies.payload)), when=stalled)
    presenting = state == Conducting.PRESENTING
    w.assume(~replies.valid, when=presenting)
    w.assume(~judged.valid, when=presenting & full)

    packets = Signal(2)
    host_reads = taken(front.host) & ~front.host.payload.write
    w.m.d.sync += packets.eq(
        packets + (taken(front.i) & front.i.payload.last) + host_reads - (taken(o) & o.payload.last)
    )
    w.assume(packets == 0, when=front.host.valid)
    framed = (framer.framing == Framing.DONE) | (framer.framing == Framing.CODING) & (
        framer.row > blueprint.final_row
    )
    w.check(packets == how_many(framed, (state != Conducting.IDLE) | full))
    w.check(packets != 0, when=o.valid)
    w.check_stream(o)
    w.check(requests.valid, when=w.past(requests.valid & ~requests.ready & ~front.host.valid & ~w.reset))

    # The example that the processor works on is left alone, and a lesson is never cut short.
    second = front.sensed.word >= blueprint.example_rows
    w.check(second == front.slot, when=front.sensed.valid)
    w.check(front.slot == w.past(front.slot), when=w.past(owes & front.settled | front.learning))
    w.check(~front.stop, when=w.past(presenting & full))
    w.check(front.learning, when=w.past(front.learning & ~replies.valid))
    w.check(
        w.past(framer.ticket.payload.fault).matches(Fault.NONE, Fault.LABEL),
        when=(state == Conducting.STARTING) & w.past(state == Conducting.IDLE),
    )
    keys = [
        len(blueprint.ramps) + row for row, key in enumerate(blueprint.keys[:, 0]) if key["question"] != BIAS
    ]
    a_key = front.sensed.valid & w.past(framer.row, LATENCY).matches(*keys)
    w.check(w.past(framer.lesson.teach), when=a_key & (front.sensed.outputs[0] != 0))

    waiting = presenting | (state == Conducting.GIVING)
    w.check(state <= Conducting.GIVING)
    w.check(owes == (waiting | front.learning), when=front.settled | front.learning)
    w.check(state == Conducting.IDLE, when=front.learning | ~front.settled)
    w.check(presenting | (state == Conducting.IDLE), when=full)
    w.check(front.settled, when=full)
    w.check(chooser.question == 0, when=~full)
    w.check((framer.framing <= Framing.DONE) & (framer.row <= blueprint.rows))
    w.check(framer.row < blueprint.rows, when=framer.framing == Framing.CODING)
    for row in range(blueprint.rows):
        w.check(
            w["framer.opens"] == int(blueprint.opens[row]),
            when=(framer.framing == Framing.CODING) & (framer.row == row),
        )
    w.cover(coder.busy & front.learning, taken(o) & o.payload.last & full, front.learning & ~front.settled)
    return w


_OF = "4 inputs and 2 questions"

PROOFS = [
    Proof(
        name="classifier.framing",
        wrap=framing,
        of=f"`Framer`, {_OF}",
        claims="A packet gets one ticket, which says truly whether it was short, long or had no such label. "
        "Only a known label is taught, and a whole sample has had every row coded.",
        depth=2,
        cover_depth=30,
        rams="*openings",
    ),
    Proof(
        name="classifier.streams",
        wrap=streams,
        of=f"`FrontEnd`, {_OF}",
        claims="The output stream keeps its contract, and never gives a packet that is not owed. "
        "A sample of the wrong length never starts the processor, and no key is pressed outside a lesson. "
        "The example being worked on is not written, and no reset cuts short a lesson that was answered.",
        assumes="The processor keeps the bus's contract, and gives its outputs before its word. "
        "The host asks only while no packet is owed.",
        depth=LATENCY + 2,
        cover_depth=40,
        rams="*openings c:*key_* %u",
    ),
]
