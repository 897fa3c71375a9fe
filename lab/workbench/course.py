"""A LILARTI network's training, as `aplysia train` does it, but a few passes at a time."""

import copy
import math
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.genome import Genome
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net
from aplysia.lab.files import Archive, replacing
from aplysia.lab.files.streams import add_streams
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.engine import Held
from aplysia.lab.lilarti.genomes import example_genome
from aplysia.lab.lilarti.lessons import MAX_ATTEMPTS
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import load_network, save_network
from aplysia.lab.lilarti.study import Source
from aplysia.lab.lilarti.training import CutShort, Record, train

SCORED = 2000
"""Until training ends, accuracy is measured on at most this many examples of each kind."""
_SPACING = 1.06
"""Each point of the curve lies this much further on than the last, so that any course has a few hundred."""
_CURVE = "workbench_accuracy"
_DIGITS = (8, 8), (tuple("0123456789"),)


class Correction(NamedTuple):
    """An example that needed passes, by its number and as EXT, and the net before and after them."""

    number: int
    example: Ints
    passes: int
    before: Net
    after: Net


class Watched(Held):
    """A runner that keeps the `latest` correction of an example that was taught by itself."""

    latest: Correction | None = None
    _unaltered: Net | None = None
    """A net with the engine's weights. Only a pass changes them, and hardware is slow to read back."""

    def teach(self, order: Ints, attempts: int, criterion: Criterion) -> Ints:
        known, self._unaltered = self._net or self._unaltered, None
        before = (known or self.read()) if len(order) == 1 else None
        passes = super().teach(order, attempts, criterion)
        if not passes.any():
            self._unaltered = before or known
        elif before and self._examples is not None:
            number = int(order[0])
            self.latest = Correction(number, self._examples[number], int(passes[0]), before, self.read())
        return passes


@dataclass(frozen=True)
class Setup:
    """The data, and the net that learns it, as the options of `aplysia train` choose them."""

    source: Source
    genome: Genome | None = None
    hidden: int | None = None

    def start(self, seed: int) -> "Course":
        usual = self.source.data == "figures" and self.hidden is None
        genome = self.genome or (example_genome() if usual else None)
        training, unseen, _ = self.source.load(genome, seed)
        network = Network.for_data(training, genome, self.hidden, seed)
        return Course(self, network, Record(network.plan(seed=seed)), training, unseen)

    def resume(self, path: Path) -> "Course":
        network, archive = load_network(path), Archive(path)
        if self.source.data == "figures" and (network.form.recipe.shape, network.form.classes) == _DIGITS:
            return Setup(replace(self.source, data="digits")).resume(path)
        record = network.record
        if record is None or record.plan.mode == "stream":
            record = Record(network.plan())
        record.plan = replace(record.plan, passes=None)
        curve = archive.array(_CURVE) if archive.has(_CURVE) else np.zeros((0, 3))
        if curve.shape[1:] != (3,) or curve.dtype.kind != "f":
            raise InputError(f"{path}: its record of accuracy is damaged")
        try:
            training, unseen, _ = self.source.load(network.net.genome, record.plan.seed, network.form)
            return Course(self, network, record, training, unseen, curve.tolist())
        except InputError as error:
            cause = str(error).removesuffix("; give the same --data")
            hint = "start the workbench with the --data and --examples that it learned from"
            raise InputError(f"{path}: {cause}; {hint}") from None


@dataclass(eq=False)
class Course:
    setup: Setup
    network: Network
    record: Record
    training: Data
    unseen: Data
    curve: list[list[float]] = field(default_factory=list)
    """Rows of the examples presented, and the accuracy then on `training` and on `unseen`, or NaN."""

    def __post_init__(self) -> None:
        self.examples: Ints = self.network.examples(self.training.values, self.network.labels(self.training))
        self.record.adopt(self.examples)
        self.network.record = self.record
        self.ending: str = self.record.ending if self.record.ending in ("learned", "epoch limit") else ""
        """Why nothing is left to do, once that is so."""
        self._samples = [_spread(data, SCORED) for data in (self.training, self.unseen)]
        self._measured: object = None
        self.overhead = 0.0
        """The seconds that `advance` spends on taking the course up again, which grow with its epochs."""
        self.measure()

    def advance(self, engine: LilartiRunner, count: int) -> int:
        """Go on for about `count` passes, and at least through the next correction. Returns how many."""
        plan, began = self.record.plan, self.record.passes
        # Training stops once an example could overrun the limit, so on this allowance examples go singly.
        one = max(plan.attempts, plan.retraining) if plan.mode == "tutor" else plan.attempts
        if count >= 2 * one:
            self._train(engine, count - one)
        started = time.monotonic()
        self._train(engine, one)
        self.overhead = 2 * (time.monotonic() - started)
        if self.ending or self.record.presentations >= _SPACING * self.curve[-1][0]:
            self.measure()
        return self.record.passes - began

    def correct(self, engine: LilartiRunner, example: Ints) -> None:
        """Teach one more row of EXT, outside the course, until the net gives its answer."""
        self.measure()
        engine.load(before := self.network.net)
        engine.store(example)
        if engine.teach(np.zeros(1, int), MAX_ATTEMPTS, Criterion.RECOGNIZE)[0] == MAX_ATTEMPTS:
            raise InputError(f"the network could not learn that in {MAX_ATTEMPTS} passes, and is as it was")
        self.network.net = after = engine.read()
        if mean := self.record.average:  # which would otherwise undo it when training goes on
            change = (after.wiring.weight - before.wiring.weight).astype(np.int64)
            self.record.average = replace(mean, total=mean.total + change * math.comb(mean.readings + 1, 2))
        self.curve.append(self.curve[-1])  # `measure` replaces this point, so the curve shows a jump

    def measure(self) -> None:
        """Bring the curve up to date. The model does this, which would take a simulator minutes."""
        if self._measured == (now := (self.network.net, self.record.presentations, self.ending)):
            return
        self._measured = now
        times = [point[0] for point in self.curve[-2:]]
        if times and (times[-1] == self.record.presentations or times[0] < times[-1] < _SPACING * times[0]):
            self.curve.pop()
        scores = [self.network.accuracy(data) if len(data) else np.nan for data in self._scored]
        self.curve.append([self.record.presentations, *scores])

    def picture(self) -> dict[str, Any]:
        record, plan, examples = self.record, self.record.plan, len(self.training)
        whole = record.tallies[-2:-1]
        return {
            "examples": [examples, len(self.unseen)],
            "scored": list(map(len, self._scored)),
            "curve": np.array(self.curve, np.float32) / np.array([examples, 1, 1], np.float32),
            "epochs": record.presentations / examples,
            "most_epochs": plan.most_epochs(examples) if plan.mode == "train" else None,
            "corrected": whole[0].corrected if whole and plan.mode == "train" else None,
            "ending": self.ending,
        }

    def save(self, path: Path) -> None:
        with replacing(path) as temporary:
            save_network(self.network, temporary)
            add_streams(temporary, {_CURVE: np.array(self.curve)})

    @property
    def _scored(self) -> list[Data]:
        return [self.training, self.unseen] if self.ending else self._samples

    def _train(self, engine: LilartiRunner, allowance: int) -> None:
        if self.ending:
            return
        plan, most = self.record.plan, self.record.plan.most_passes(len(self.examples))
        limit = min(most, self.record.passes + allowance)
        # Copies, so that an engine that fails does not leave the record ahead of the net.
        tallies = [*self.record.tallies[:-1], *map(copy.copy, self.record.tallies[-1:])]
        record, lost = replace(self.record, plan=replace(plan, passes=limit), tallies=tallies), None
        try:
            self.network.net = train(self.network.net, self.examples, record, engine)
        except CutShort as cut:
            self.network.net, lost = cut.net, cut
        record.plan = replace(record.plan, passes=plan.passes)
        if record.ending == "pass limit" and limit < most:
            record.ending = "interrupted"
        self.network.record = self.record = record
        if lost:
            raise lost
        self.ending = "" if record.ending == "interrupted" else record.ending


def _spread(data: Data, most: int) -> Data:
    """At most that many examples, from all over the data."""
    return data if len(data) <= most else data.take(np.arange(most) * len(data) // most)
