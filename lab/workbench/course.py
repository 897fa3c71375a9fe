"""A LILARTI network's training, as `aplysia train` does it, but a few passes at a time."""

import copy
from dataclasses import dataclass, replace
from pathlib import Path

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.genome import Genome
from aplysia.golden.lilarti.net import Ints, LilartiRunner
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import load_network
from aplysia.lab.lilarti.study import Source
from aplysia.lab.lilarti.training import Record, train


@dataclass(eq=False)
class Course:
    network: Network
    record: Record
    training: Data
    unseen: Data

    def __post_init__(self) -> None:
        self.examples: Ints = self.network.examples(self.training.values, self.network.labels(self.training))
        self.record.adopt(self.examples)
        self.ending: str = self.record.ending if self.record.ending in ("learned", "epoch limit") else ""
        """Why nothing is left to do, once that is so."""

    @classmethod
    def start(cls, source: Source, genome: Genome | None, seed: int) -> "Course":
        training, unseen, _ = source.load(genome, seed)
        network = Network.for_data(training, genome, seed=seed)
        return cls(network, Record(network.plan(seed=seed)), training, unseen)

    @classmethod
    def resume(cls, source: Source, path: Path) -> "Course":
        network = load_network(path)
        record = network.record or Record(network.plan())
        try:
            training, unseen, _ = source.load(network.net.genome, record.plan.seed, network.form)
            return cls(network, replace(record, plan=replace(record.plan, passes=None)), training, unseen)
        except InputError as error:
            raise InputError(f"{path}: {error}; give the workbench the same --data and --examples") from None

    def advance(self, engine: LilartiRunner, count: int) -> int:
        """Go on for about `count` passes, and at least through the next correction. Returns how many."""
        plan, began = self.record.plan, self.record.passes
        # Training stops once an example could overrun the limit, so on this allowance examples go singly.
        one = max(plan.attempts, plan.retraining) if plan.mode == "tutor" else plan.attempts
        if count >= 2 * one:
            self._teach(engine, count - one)
        self._teach(engine, one)
        return self.record.passes - began

    def _teach(self, engine: LilartiRunner, allowance: int) -> None:
        if self.ending:
            return
        plan, most = self.record.plan, self.record.plan.most_passes(len(self.examples))
        limit = min(most, self.record.passes + allowance)
        # Copies, so that an engine that fails does not leave the record ahead of the net.
        tallies = [*self.record.tallies[:-1], *map(copy.copy, self.record.tallies[-1:])]
        record = replace(self.record, plan=replace(plan, passes=limit), tallies=tallies)
        self.network.net = train(self.network.net, self.examples, record, engine)
        record.plan = plan
        if record.ending == "pass limit" and limit < most:
            record.ending = "interrupted"
        else:
            self.ending = record.ending
        self.network.record = self.record = record
