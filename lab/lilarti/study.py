"""What `aplysia train` does: choose the examples, train, test on untrained ones, and save."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import Genome
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net
from aplysia.golden.lilarti.ports import Ports
from aplysia.lab.data.reading import Reading
from aplysia.lab.data.recipe import Choices
from aplysia.lab.lilarti.datasets import BUILT_IN, UNKNOWN, Data, Form, figure_data, load_data, load_like
from aplysia.lab.lilarti.network import Network, share_right
from aplysia.lab.lilarti.network_files import save_network, save_samples
from aplysia.lab.lilarti.similarity import near_duplicates
from aplysia.lab.lilarti.user_data import PICTURE_SIDE
from aplysia.sim.interrupts import Salvage, deferred_interrupt

CURVE = "learning-curve.png"
SAVED = "what it had learned is saved"
FIGURE_SIMILARITY = 0.95
"""Any two of the 81 figures differ by more than this on the example's retina, but not on a small one."""


@dataclass(frozen=True, kw_only=True)
class Source(Choices):
    """Where the examples come from, as the options of `aplysia train` say."""

    data: str
    test: str | None = None
    examples: int | None = None
    test_worksheet: str | None = None
    similarity: float | None = None

    @property
    def choices(self) -> Choices:
        return Choices(**{field.name: getattr(self, field.name) for field in fields(Choices)})

    def load(
        self, genome: Genome | None, seed: int, like: Form | None = None
    ) -> tuple[Data, Data, dict[str, str]]:
        """The examples to train on, those to test on, and each one left out with the one it resembles.

        A saved network's form, as `like`, has the data read as it was before.
        """
        choices = vars(self.choices)
        if like is None or self.data in BUILT_IN:
            data = load_data(self.data, side=None if genome is None else PICTURE_SIDE, **choices)
        else:
            data = load_like(like, self.data, labelled=True, **choices)
        figures = self.data == "figures"
        if figures and genome is not None:
            data = figure_data(_retina(genome))
        if like is not None and (data.form != like or UNKNOWN in data.known_labels):
            raise InputError(f"the network was trained on other data than {self.data}; give the same --data")
        everything = self.examples is None and (figures or self.test is not None)
        training, unseen = data.split(len(data) if everything else self.examples, seed)
        if self.test is not None:
            choices["worksheet"] = self.test_worksheet
            unseen = load_like(data.form, self.test, labelled=True, **choices)
        if self.similarity is None and not figures:
            return training, unseen, {}
        if not data.form.pixels:
            raise InputError(f"--similarity compares images, and {self.data} has none")
        images = training.values.reshape(-1, *data.form.recipe.shape)
        threshold = FIGURE_SIMILARITY if self.similarity is None else self.similarity
        twins = near_duplicates(images, training.known_labels, threshold)
        left_out = {training.origins[later]: training.origins[earlier] for later, earlier in twins.items()}
        return training.take(np.delete(np.arange(len(training)), list(twins))), unseen, left_out


def readings(*parts: Data) -> list[Reading]:
    """What was taken from the user's files for these, once for each file."""
    return list({id(data.reading): data.reading for data in parts if data.reading}.values())


def _retina(genome: Genome) -> tuple[int, int]:
    """The shape of the first sensor sheet that takes data."""
    net = Net(genome, wire(genome))
    inputs = net.neurons(Role.SENSOR)[Ports.of(net).inputs]
    if not inputs.size:
        raise InputError("the genome has no sensor sheet for the figures, apart from its keyboard")
    return genome.sheets[int(net.sheet_of[inputs[0]])].shape


def keep(network: Network, path: Path) -> None:
    """Save a run's network, and remove an earlier run's curve, which would pass for this one's."""
    save_network(network, path, force=True)
    path.with_name(CURVE).unlink(missing_ok=True)
    save_samples(network, path)


def study(
    network: Network, training: Data, unseen: Data, engine: LilartiRunner, plan: Mapping[str, Any], path: Path
) -> dict[str, Any]:
    """Train or resume, save the network at `path`, test it unless interrupted, and return figures."""
    began, before = time.perf_counter(), network.record
    with deferred_interrupt() as stop:
        with Salvage(lambda: network.record is not before) as early:
            (network.resume if before else network.train)(training, engine, progress=True, **plan)
        seconds, record = time.perf_counter() - began, network.record
        keep(network, path)
    early.raise_loss(SAVED, path)
    assert record is not None
    if stop.is_set() and record.ending != "interrupted":
        raise KeyboardInterrupt
    scores: dict[str, Any] = {"train_accuracy": None, "test_accuracy": None}
    if record.ending != "interrupted":
        scores["train_accuracy"] = network.accuracy(training, engine)
        if len(unseen):
            answers, labels = network.recognize(unseen.values, engine), network.labels(unseen)
            scores["test_accuracy"] = share_right(answers, labels)
            scores["confusion"] = confusion(answers, labels, [len(names) for names in network.form.classes])
    return scores | {
        "test_examples": len(unseen),
        "epochs": len(record.tallies) if record.plan.mode == "train" else None,
        "classes": network.form.classes,
        "cycles_checked": engine.cycles_checked,
        "seconds": seconds,
    }


def confusion(answers: Ints, labels: Ints, classes: list[int]) -> list[list[list[int]]]:
    """For each question, how often each label (row) got each answer (column). `UNKNOWN` comes last."""
    matrices = [np.zeros((count + 1, count + 1), int) for count in classes]
    for matrix, label, answer in zip(matrices, labels.T, answers.T, strict=True):
        np.add.at(matrix, (label, answer), 1)
    return [matrix.tolist() for matrix in matrices]
