"""Two cures for noisy data: keeping the mean of the weights, and stopping when held-back rows get worse."""

import math
import threading
from dataclasses import dataclass
from typing import Self

import numpy as np

from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.ports import Ports
from aplysia.golden.lilarti.start import with_weights
from aplysia.lab.lilarti.lessons import Plan

TRIAL_ROWS = range(150, 2001)
"""Fewer examples are too few to hold some back, and more do not overfit in the epochs that they get."""
TRIAL_EPOCHS = 1, 2, 3, 4, 6, 8, 12
MOST_EPOCHS = 32


@dataclass(frozen=True, eq=False)
class Average:
    """A running mean of a net's weights, in which the nth reading counts n times.

    Every example pulls the weights its own way, and their mean lies between those pulls.
    """

    readings: int
    total: Ints
    lead: Ints
    """How far the engine's weights were from the mean when training stopped, so that it can go on."""

    @classmethod
    def of(cls, net: Net) -> Self:
        return cls(0, np.zeros(len(net.wiring), np.int64), np.zeros(len(net.wiring), np.int32))

    @staticmethod
    def interval(examples: int) -> int:
        """The examples from one reading to the next. An epoch ends with one too."""
        return -(-examples // min(max(examples // 500, 4), 8))

    def plus(self, net: Net) -> "Average":
        count = self.readings + 1
        return Average(count, self.total + count * net.wiring.weight.astype(np.int64), self.lead)

    def mean(self, net: Net) -> Net:
        """`net` with the mean weights."""
        count = self.readings * (self.readings + 1) // 2
        return with_weights(net, self.total / count) if count else net

    def paused(self, latest: Net, kept: Net) -> "Average":
        return Average(self.readings, self.total, latest.wiring.weight - kept.wiring.weight)

    def resumed(self, kept: Net) -> Net:
        return with_weights(kept, kept.wiring.weight + self.lead) if self.lead.any() else kept


def epochs_by_trial(net: Net, examples: Ints, plan: Plan, stop: threading.Event) -> int | None:
    """Twice the epochs at which a copy of the net did best on a fifth of the examples, held back.

    Its error there turns upwards at about half the epochs at which its accuracy peaks. The trial runs on
    the model, whatever the engine. It returns None if it is stopped.
    """
    if len(examples) < TRIAL_ROWS.start:
        return plan.most_epochs(len(examples))
    if len(examples) not in TRIAL_ROWS:
        return max(round(16 * min(3500 / len(examples), 1) ** 0.35), 4)
    rng = np.random.default_rng([plan.seed, 6])
    held_back, taught = np.split(rng.permutation(len(examples)), [len(examples) // 5])
    model, average, errors = _Trial(), Average.of(net), []
    model.load(net)
    model.store(examples)
    ports, interval = Ports.of(net), Average.interval(len(taught))
    most = min(round(16 * math.sqrt(TRIAL_ROWS[-1] / len(examples))), MOST_EPOCHS)
    looks = [epoch for epoch in TRIAL_EPOCHS if 2 * epoch <= most]
    for epoch in range(1, looks[-1] + 1):
        for part in np.split(rng.permutation(taught), range(interval, len(taught), interval)):
            if stop.is_set():
                return None
            model.teach(part, plan.attempts, plan.until)
            average = average.plus(model.read())
        if epoch in looks:
            errors.append(
                squared_error(ports, examples[held_back], model.present_as(average.mean(net), held_back))
            )
            if np.argmin(errors) < len(errors) - 2:
                break
    best = looks[np.argmin(errors)]
    return most if best == looks[-1] else 2 * best


class _Trial(PassModel):
    def present_as(self, net: Net, order: Ints) -> Ints:
        """The outputs that it would give with the weights of `net`, which is quicker than to load that."""
        own = self.state.weight.copy()
        self.state.weight[self._places] = net.wiring.weight
        outputs = self.present(order)
        self.state.weight[:] = own
        return outputs


def squared_error(ports: Ports, examples: Ints, outputs: Ints) -> int:
    """How far the outputs' inputs are from saturation where a key is pressed, and from onset elsewhere."""
    net, pressed = ports.net, examples[:, np.concatenate(ports.keys)] > 0
    sheet = net.sheet_of[net.neurons(Role.OUTPUT)]
    onset, saturation = net.sheets["onset"][sheet], net.sheets["saturation"][sheet]
    inputs = net.inverses[sheet, outputs].clip(onset, saturation)
    return int(np.sum((inputs - np.where(pressed, saturation, onset)) ** 2))
