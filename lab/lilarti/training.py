"""Trains a bare net on rows of sensor values. `Network.train` and every command come through here."""

import hashlib
import threading
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Never

import numpy as np
from tqdm import tqdm

from aplysia.golden.errors import Failure, InputError
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net
from aplysia.lab.lilarti.averaging import Average, epochs_by_trial
from aplysia.lab.lilarti.engine import Where, running
from aplysia.lab.lilarti.lessons import Plan, Tally, lessons
from aplysia.lab.lilarti.probing import with_full_catalysts
from aplysia.sim.interrupts import Salvage, deferred_interrupt
from aplysia.sim.twin import salvaged

Ending = Literal["learned", "epoch limit", "pass limit", "end of data", "interrupted"]

_WEIGHT_VISITS = 50
"""Learning an example is about this much more work for each weight than a runner's `pace` allows for."""


class CutShort(Failure):
    """Raised when the simulator or the board is lost in training. `net` has all that it had learned."""

    def __init__(self, loss: Exception, net: Net) -> None:
        super().__init__(str(loss), **getattr(loss, "figures", {}))
        self.net = net


@dataclass
class Record:
    """What a training run has done so far. With the net and the examples, that is enough to resume it."""

    plan: Plan
    fingerprint: str = ""
    """A checksum of the examples, by which a resumed run knows that it has the same ones."""
    tallies: list[Tally] = field(default_factory=list)
    """The counts of each lesson, which is an epoch or one of TUTOR's groups. The last may be unfinished."""
    passes_by_example: list[int] = field(default_factory=list)
    ending: Ending = "interrupted"
    average: Average | None = field(default=None, compare=False)

    def adopt(self, examples: Ints) -> None:
        """Note the examples of a new run, or refuse any others than those of a run already begun."""
        fingerprint = hashlib.sha256(np.ascontiguousarray(examples, "<i2")).hexdigest()
        if not self.tallies:
            self.fingerprint, self.passes_by_example = fingerprint, [0] * len(examples)
        elif (self.fingerprint, len(self.passes_by_example)) != (fingerprint, len(examples)):
            raise InputError("these are not the examples that the network was being trained on")

    def kept(self, latest: Net) -> Net:
        """Return the net that training should end with, given the `latest` one from the engine.

        That has the mean of its weights if the plan says so, unless it has learned every example.
        """
        if not self.average:
            return latest
        kept = latest if self.ending == "learned" else self.average.mean(latest)
        self.average = self.average.paused(latest, kept)
        return kept

    @property
    def passes(self) -> int:
        return sum(tally.passes for tally in self.tallies)

    @property
    def presentations(self) -> int:
        return sum(tally.presented for tally in self.tallies)

    @property
    def examples(self) -> int:
        return len(self.passes_by_example) or self.presentations

    @property
    def passes_per_example(self) -> float:
        return self.passes / max(self.examples, 1)

    def figures(self) -> dict[str, Any]:
        """The main facts, for a command's JSON."""
        own = {name: getattr(self, name) for name in ("ending", "examples", "passes", "passes_per_example")}
        return {"mode": self.plan.mode, "criterion": self.plan.criterion, **own}


def train(net: Net, examples: Ints, record: Record, engine: Where = "golden", progress: bool = False) -> Net:
    """Teach the net these examples, and return it as it then is. Each row has an input for every sensor.

    Training goes on from where `record` stands, and brings it up to date. Ctrl-C stops it between two
    examples, and the record's `ending` is then "interrupted". If the hardware is lost, it raises `CutShort`.
    """
    examples = net.checked_examples(examples)
    if not len(examples):
        raise InputError("there are no examples to train on")
    record.adopt(examples)
    if record.plan.average:
        record.average = record.average or Average.of(net)
        net = record.average.resumed(net)
    with running(engine, net) as learner, deferred_interrupt() as stop:
        if record.average and record.plan.epochs is None and not record.presentations:
            record.plan = replace(record.plan, epochs=epochs_by_trial(net, examples, record.plan, stop))
        learner.store(examples)
        total = record.plan.most_epochs(len(examples)) * len(examples) * (record.plan.mode == "train")
        hidden = None if progress else True  # tqdm takes None for "unless this is a terminal"
        bar = tqdm(total=total, initial=record.presentations, unit=" examples", leave=False, disable=hidden)
        by_example, batch = np.array(record.passes_by_example), examples_at_once(learner, net)
        with Salvage() as early, bar:
            record.ending = _teach(learner, examples, record, by_example, batch, stop, bar)
            net = learner.read()
        record.passes_by_example = by_example.tolist()
        if early.interrupted or early.loss:
            record.ending, net = "interrupted", salvaged(learner).read()
        if early.loss:
            raise CutShort(early.loss, record.kept(net))
        return record.kept(net)


def examples_at_once(runner: LilartiRunner, net: Net) -> int:
    """How many a runner learns between two looks at Ctrl-C."""
    return 1 + runner.pace // _WEIGHT_VISITS // (len(net.wiring) + 1)


def _teach(
    engine: LilartiRunner,
    examples: Ints,
    record: Record,
    by_example: Ints,
    batch: int,
    stop: threading.Event,
    bar: "tqdm[Never]",
) -> Ending:
    criterion, limit = record.plan.until, record.plan.most_passes(len(by_example))
    course, spent = lessons(record.plan, len(by_example)), record.passes
    number, (order, attempts, refill) = 0, next(course)
    while True:
        if number == len(record.tallies):
            record.tallies.append(Tally())
        tally = record.tallies[number]
        interval = Average.interval(len(order)) if record.average else len(order)
        while True:
            # Counted, so that a reading which a lost engine cut short is taken when the run resumes.
            due = (number + 1) * -(-len(order) // interval) + (tally.presented - len(order)) // interval
            if record.average and record.average.readings < due:
                record.average = record.average.plus(engine.read())
            if tally.presented == len(order):
                break
            # An example is never cut short, so that a resumed run is the same as an unbroken one.
            affordable = (limit - spent) // attempts
            if affordable < 1 or stop.is_set():
                return "interrupted" if stop.is_set() else "pass limit"
            if refill and not tally.presented:
                engine.load(with_full_catalysts(engine.read()))
                engine.store(examples)
            until_reading = (len(order) - tally.presented - 1) % interval + 1
            turn = order[tally.presented :][: min(batch, affordable, until_reading)]
            passes = engine.teach(turn, attempts, criterion)
            by_example[turn] += passes
            tally.presented += len(turn)
            tally.corrected += int(np.count_nonzero(passes))
            tally.passes += (taken := int(passes.sum()))
            spent += taken
            bar.set_postfix_str(f"{spent:,} passes", refresh=False)
            bar.update(len(turn))
        try:
            order, attempts, refill = course.send(tally)
        except StopIteration as end:
            return "learned" if end.value else "epoch limit"
        number += 1
