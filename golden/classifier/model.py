"""What a classifier core does with its samples, with no clock."""

from typing import NamedTuple, Protocol

import numpy as np

from aplysia.golden.classifier.formats import Fault
from aplysia.golden.classifier.trained import Trained
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.ports import UNKNOWN
from aplysia.golden.runner import Runner


class Answers(NamedTuple):
    """A core's answers. Each array has a row for every sample, and a column for every question."""

    classes: Ints
    """A class's number, or `UNKNOWN`."""
    strengths: Ints
    faults: Ints


class ClassifierRunner(Runner, Protocol):
    """A core, or its model."""

    def answer(self, words: Ints, labels: Ints | None = None) -> Answers:
        """Answer rows of words in turn. With `labels`, learn each one after it is answered."""

    def read(self) -> Net:
        """The net as it is now."""

    def forget(self) -> None:
        """Go back to the net that it powered up with."""


class Model(ClassifierRunner):
    def __init__(self, trained: Trained) -> None:
        self._trained, self._processor = trained, PassModel()
        self.forget()

    def forget(self) -> None:
        self._processor.load(self._trained.net)

    def answer(self, words: Ints, labels: Ints | None = None) -> Answers:
        coding, ports = self._trained.coding, self._trained.ports
        classes = [len(names) for names in self._trained.classes]
        zeros = np.zeros((len(words), len(classes)), np.int64)
        if words.shape[1] != coding.inputs:
            fault = Fault.SHORT if words.shape[1] < coding.inputs else Fault.LONG
            return Answers(zeros + UNKNOWN, zeros, zeros + fault)
        sensed = coding.outputs(words)
        if labels is None:
            self._processor.store(ports.examples(sensed))
            outputs, faults = self._processor.present(np.arange(len(words))), zeros
        else:
            strange = np.any((labels < 0) | (labels >= classes), axis=1, keepdims=True)
            outputs = self._answer_and_learn(sensed, np.where(strange, UNKNOWN, labels))
            faults = zeros + strange * Fault.LABEL
        chosen, firsts = ports.answers(outputs), np.cumsum([0, *map(len, ports.keys[:-1])])
        return Answers(
            np.where(chosen < classes, chosen, UNKNOWN), np.maximum.reduceat(outputs, firsts, 1), faults
        )

    def _answer_and_learn(self, sensed: Ints, labels: Ints) -> Ints:
        trained, processor, count = self._trained, self._processor, len(sensed)
        processor.store(np.vstack([trained.ports.examples(sensed), trained.ports.examples(sensed, labels)]))
        turns = np.arange(count)
        return processor.answer_then_teach(turns, count + turns, trained.attempts, trained.criterion)

    def read(self) -> Net:
        return self._processor.read()
