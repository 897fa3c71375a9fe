"""The one training path, for every engine and every kind of data."""

import hashlib
import itertools
import threading
from dataclasses import dataclass, field
from typing import Literal, Never

import numpy as np
from tqdm import tqdm

from aplysia.golden.errors import Failure, InputError
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net
from aplysia.lab.lilarti.engine import Where, running
from aplysia.lab.lilarti.lessons import Plan, Tally, lessons
from aplysia.lab.lilarti.probing import with_full_catalysts
from aplysia.sim.interrupts import deferred_interrupt
from aplysia.sim.twin import salvaged

Ending = Literal["learned", "epoch limit", "pass limit", "interrupted"]

_WEIGHT_VISITS = 50
"""Learning an example is about this much more work for each weight than a runner's `pace` allows for."""


class CutShort(Failure):
    """The simulator or the board was lost in training. `net` has all that the record says was learned."""

    net: Net


@dataclass
class Record:
    """All that a training run has done, which with its net and examples is enough to resume it."""

    plan: Plan
    fingerprint: str = ""
    """Of the examples."""
    tallies: list[Tally] = field(default_factory=list)
    """One for each lesson. The last may be unfinished."""
    passes_by_example: list[int] = field(default_factory=list)
    ending: Ending = "interrupted"

    def adopt(self, examples: Ints) -> None:
        """Note the examples of a new run, or refuse any others than those of a run already begun."""
        fingerprint = hashlib.sha256(np.ascontiguousarray(examples, "<i2")).hexdigest()
        if not self.tallies:
            self.fingerprint, self.passes_by_example = fingerprint, [0] * len(examples)
        elif (self.fingerprint, len(self.passes_by_example)) != (fingerprint, len(examples)):
            raise InputError("these are not the examples that the network was being trained on")

    @property
    def passes(self) -> int:
        return sum(self.passes_by_example)

    @property
    def presentations(self) -> int:
        return sum(tally.presented for tally in self.tallies)

    @property
    def passes_per_example(self) -> float:
        return self.passes / max(len(self.passes_by_example), 1)


def train(net: Net, examples: Ints, record: Record, engine: Where = "golden", progress: bool = False) -> Net:
    """Teach rows of EXT from where `record` stands, bring it up to date, and return the net as it then is.

    An interrupt stops between two examples, with the ending "interrupted". Lost hardware raises `CutShort`.
    """
    examples = net.checked_examples(examples)
    if not len(examples):
        raise InputError("there are no examples to train on")
    record.adopt(examples)
    epochs = record.plan.most_epochs(len(examples))
    total = epochs * len(examples) if record.plan.mode == "train" else None
    with running(engine, net) as learner, deferred_interrupt() as stop:
        learner.store(examples)
        batch = 1 + learner.pace // _WEIGHT_VISITS // (len(net.wiring) + 1)
        hidden = None if progress else True  # tqdm takes None for "unless this is a terminal"
        with tqdm(
            total=total, initial=record.presentations, unit=" examples", leave=False, disable=hidden
        ) as bar:
            by_example = np.array(record.passes_by_example)
            try:
                record.ending = _teach(learner, examples, record, by_example, batch, stop, bar)
                return learner.read()
            except KeyboardInterrupt:
                record.ending = "interrupted"
                return salvaged(learner).read()
            except Failure as failure:
                if failure.is_mismatch:
                    raise
                cut = CutShort(str(failure), **failure.figures)
                record.ending, cut.net = "interrupted", salvaged(learner).read()
                raise cut from None
            finally:
                record.passes_by_example = by_example.tolist()


def _teach(
    engine: LilartiRunner,
    examples: Ints,
    record: Record,
    by_example: Ints,
    batch: int,
    stop: threading.Event,
    bar: "tqdm[Never]",
) -> Ending:
    criterion, limit = Criterion[record.plan.criterion.upper()], record.plan.most_passes(len(by_example))
    course, spent = lessons(record.plan, len(by_example)), record.passes
    order, attempts, refill = next(course)
    for number in itertools.count():
        if number == len(record.tallies):
            record.tallies.append(Tally())
        tally = record.tallies[number]
        while tally.presented < len(order):
            # An example is never cut short, so that a resumed run is the same as an unbroken one.
            affordable = (limit - spent) // attempts
            if affordable < 1 or stop.is_set():
                return "interrupted" if stop.is_set() else "pass limit"
            if refill and not tally.presented:
                engine.load(with_full_catalysts(engine.read()))
                engine.store(examples)
            turn = order[tally.presented :][: min(batch, affordable)]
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
            learned = end.value
            break
    return "learned" if learned else "epoch limit"
