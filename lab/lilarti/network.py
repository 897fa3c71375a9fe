"""A net together with what it needs to learn and name users' data."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.classifier.trained import Samples
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti import start
from aplysia.golden.lilarti.coding import Coding, Reals
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import Genome
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.ports import Ports
from aplysia.lab.data.arrays import recoded, values_like
from aplysia.lab.lilarti import images, probing
from aplysia.lab.lilarti.datasets import UNKNOWN, Data, Form
from aplysia.lab.lilarti.engine import Where, running
from aplysia.lab.lilarti.lessons import Plan
from aplysia.lab.lilarti.scaling import Scaling
from aplysia.lab.lilarti.tables import table_coding, table_net
from aplysia.lab.lilarti.training import CutShort, Record, train

KEPT_SAMPLES = 32
BLOCK_VALUES = 1 << 16
"""Values are scaled this many at a time, since that takes ten times their memory."""


@dataclass(eq=False)
class Network:
    """A LILARTI net together with the way in which your data reaches it. Make one with `for_data`.

    For example::

        training, unseen = load_data("digits").split()
        network = Network.for_data(training)
        network.train(training)
        network.accuracy(unseen)

    Any method with an `engine` runs on the Python model unless you name a simulator or give `OnBoard(port)`.
    The results are the same on each.
    """

    net: Net
    """The neurons and their connections."""
    form: Form
    """The data's inputs and classes, and how its files are read."""
    coding: Coding
    """How an example's values become the outputs of the sensor neurons."""
    record: Record | None = None
    """How the latest training went, or None before any."""
    scaling: Scaling | None = None
    """Only in a network that release 0.1.0 saved: the real numbers that it uses in place of `coding`."""
    columns: NDArray[Any] | None = None
    """In a stream's network, the running means and variances from which `coding` comes."""
    samples: Samples | None = None
    """Up to 32 training examples, for counting a classifier core's speed. `save_network` leaves them out."""

    @classmethod
    def for_data(
        cls, data: Data, genome: Genome | None = None, hidden: int | None = None, seed: int = 0
    ) -> "Network":
        """Make an untrained network whose inputs are scaled to suit the training `data`.

        Without a `genome`, the net is sized to the data, and `hidden` may set its number of hidden neurons.
        `seed` draws the starting weights.
        """
        form = data.form
        if genome is None and not form.pixels:
            coding = table_coding(data)
            return cls(table_net(data, coding, hidden, seed), form, coding)
        if genome is None:
            net, coding = images.image_net(data, hidden, seed)
            return cls(net, form, coding)
        if hidden is not None:
            raise InputError("hidden sizes a genome, so it cannot be used with one that is given")
        net = start.grow(genome, seed)
        ports, inputs = Ports.of(net), form.recipe.size
        if len(ports.inputs) not in (inputs, 2 * inputs):
            raise InputError(
                f"the data has {inputs:,} inputs, and each needs one sensor neuron or two, "
                f"but the genome has {len(ports.inputs):,} besides its keyboard"
            )
        scaling = Scaling.fitted(data.values, form.pixels, paired=len(ports.inputs) > inputs)
        network = cls(net, form, scaling.coding(form.pixels, ports.limits[ports.inputs], data.values))
        network.net = start.with_decision_lists(network.net, network._narrow_aims(), seed)
        return network

    def __post_init__(self) -> None:
        if self.net.coded != (self.scaling is None):
            self.net = replace(self.net, coded=self.scaling is None)
        if (self.coding.inputs, self.coding.sensors) != (self.form.recipe.size, len(self.ports.inputs)):
            raise InputError("the coding does not fit the data's inputs and the genome's sensors")
        ramps = self.coding.ramps
        if np.any(ramps["top"] > self.ports.limits[self.ports.inputs[ramps["sensor"]]]):
            raise InputError("the coding asks more of a sensor than its limit")
        sizes, classes = [len(keys) for keys in self.ports.keys], [len(names) for names in self.form.classes]
        if len(sizes) != len(classes) or any(np.less(sizes, classes)):
            raise InputError(
                f"the data needs output sheets of {classes} neurons, but the genome's have {sizes}"
            )

    @cached_property
    def ports(self) -> Ports:
        return Ports.of(self.net)

    def examples(self, values: ArrayLike, labels: Ints | None = None) -> Ints:
        """Return each sensor neuron's input for each example. With `labels`, the rows also teach those."""
        rows, step = self._rows(values), 1 + BLOCK_VALUES // self.form.recipe.size
        blocks = [slice(first, first + step) for first in range(0, len(rows) or 1, step)]
        parts = ((self._sensed(rows[b]), None if labels is None else labels[b]) for b in blocks)
        return np.concatenate([self.ports.examples(*part) for part in parts])

    def words(self, values: ArrayLike) -> Ints:
        """Return the values as raw samples, which are the whole numbers that a classifier core takes."""
        return self.coding.words(self._rows(values))

    def _rows(self, values: ArrayLike) -> Reals:
        array, size = values_like(self.form.recipe, values), self.form.recipe.size
        if array.shape[1:] not in ((size,), self.form.recipe.shape):
            raise InputError(
                f"the network takes examples of {size:,} values, one a row, not the shape {array.shape}"
            )
        return array.reshape(-1, size)

    def for_core(self) -> "Network":
        """Return the network with its inputs coded in whole numbers, as a chip codes them.

        Only a network that release 0.1.0 saved is changed by this.
        """
        return self if self.scaling is None else Network(self.net, self.form, self.coding)

    def _sensed(self, rows: Reals) -> Ints:
        if self.scaling is None:
            return self.coding.outputs(self.coding.words(rows))
        limits = self.ports.limits[self.ports.inputs].astype(np.float32)
        return np.asarray(np.rint(self.scaling(rows).astype(np.float32) * limits), np.int16)

    def plan(self, **fields: Any) -> Plan:
        """Return the settings with which `train` would run, given these keywords.

        The defaults depend on the net. One that aplysia sized makes only one attempt at each example, because
        on noisy data it does harm to insist on an odd example. On a table, it also ends with the mean of its
        weights.
        """
        gentle = {} if self._narrow_aims() else {"attempts": 1, "average": not self.form.pixels}
        return Plan(**{"least_epochs": images.least_epochs(self.net), **gentle, **fields})

    def train(self, data: Data, engine: Where = "golden", progress: bool = False, **plan: Any) -> Record:
        """Train on `data`, starting from the present weights, and return a record of how it went.

        Other keywords are the options of `aplysia train`: `mode`, `criterion`, `seed`, `attempts`, `epochs`
        and `passes`. With `average=False`, a table's net keeps its last weights in place of their mean.
        `progress` shows a progress bar.
        """
        return self._follow(Record(self.plan(**plan)), data, engine, progress)

    def resume(self, data: Data, engine: Where = "golden", progress: bool = False, **limits: Any) -> Record:
        """Go on training on the same data, as if it had not stopped. You may raise `epochs` or `passes`.

        After Ctrl-C, here or in `train`, the network keeps what it has learned and `KeyboardInterrupt` is
        raised.
        """
        if self.record is None:
            raise InputError("the network has not been trained, so there is nothing to resume")
        if set(limits) - {"epochs", "passes"}:
            raise InputError("only epochs and passes can change when training resumes")
        record = replace(copy.deepcopy(self.record), plan=replace(self.record.plan, **limits))
        return self._follow(record, data, engine, progress)

    def _follow(self, record: Record, data: Data, engine: Where, progress: bool) -> Record:
        """A refusal or a mismatch leaves the net and its record as they were."""
        values, labels = self.lessons(data)
        examples, kept = self.examples(values, labels), slice(None, None, -(-len(data) // KEPT_SAMPLES) or 1)
        self.samples = Samples(self.words(values[kept]), labels[kept])
        try:
            self.net, self.record = train(self.net, examples, record, engine, progress), record
        except CutShort as cut:
            self.net, self.record = cut.net, record
            raise
        if record.ending == "interrupted":
            raise KeyboardInterrupt
        return record

    def outputs(self, values: ArrayLike, engine: Where = "golden") -> Ints:
        """Return each output neuron's output for each example. The net learns nothing from this."""
        examples = self.examples(values)
        with running(engine, self.net) as runner:
            runner.store(examples)
            return runner.present(np.arange(len(examples)))

    def recognize(self, values: ArrayLike, engine: Where = "golden") -> Ints:
        """Return the class number for each example and question, or `UNKNOWN` if no output stands out."""
        answers = self.ports.answers(self.outputs(values, engine))
        return np.where(answers < [len(names) for names in self.form.classes], answers, UNKNOWN)

    def names(self, values: ArrayLike, engine: Where = "golden") -> list[str]:
        """Return each example's answer in words: the name of its class, or "I don't know"."""
        return self.form.names(self.recognize(values, engine))

    def accuracy(self, data: Data, engine: Where = "golden") -> float:
        """Return the share of examples, from 0 to 1, for which every question is answered rightly."""
        if not len(data):
            raise InputError("there are no examples to test on")
        if ((labels := self.labels(data)) == UNKNOWN).all():
            raise InputError("none of these examples' labels is a class of this network")
        values = recoded(data.values, data.form.recipe, self.form.recipe)
        return share_right(self.recognize(values, engine), labels)

    def lessons(self, data: Data) -> tuple[Reals, Ints]:
        """Return the data's values and labels as this network takes them. An unknown label is refused."""
        labels = self.labels(data)
        if len(strange := np.argwhere(labels == UNKNOWN)):
            raise InputError(f"{data.origins[strange[0, 0]]} has a label for which the network has no output")
        return recoded(data.values, data.form.recipe, self.form.recipe), labels

    def labels(self, data: Data) -> Ints:
        """Return the data's labels as this network's class numbers.

        They differ from the data's own numbers if the data lacks one of the network's classes.
        """
        if len(data.form.classes) != len(self.form.classes):
            raise InputError(
                f"each example needs {len(self.form.classes)} labels, not {len(data.form.classes)}"
            )
        columns = []
        for question, ours in enumerate(self.form.classes):
            known = {name: number for number, name in enumerate(ours)}
            numbers = [known.get(name, UNKNOWN) for name in data.form.classes[question]]
            columns.append(np.array([*numbers, UNKNOWN])[data.known_labels[:, question]])
        return np.column_stack(columns)

    def _narrow_aims(self) -> dict[int, int]:
        """The output sheets on which a pressed key asks for an input short of saturation, and that input."""
        first_classes = np.zeros((1, len(self.ports.keys)), int)
        pressed = self.ports.examples(np.zeros((1, self.coding.sensors), int), first_classes)
        i0, aims = probing.terminals(self.net, pressed[0])["i0"], {}
        for index, sheet in enumerate(self.net.sheets):
            aim, highest = int(i0[sheet["first"]]), sheet["saturation"] - sheet["tolerance"]
            if sheet["role"] == Role.OUTPUT and sheet["onset"] < aim < highest:
                aims[index] = aim
        return aims


def share_right(answers: Ints, labels: Ints) -> float:
    return float(np.mean(np.all((answers == labels) & (answers != UNKNOWN), axis=1)))
