"""Where data enters a net and where answers leave it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import MAX_OUTPUT
from aplysia.golden.lilarti.genome.sizing import BIAS, HELD
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Ints, Net

UNKNOWN = -1
"""In place of a class: the net does not know, or the label is none of those it was taught."""


@dataclass(frozen=True, eq=False)
class Ports:
    """A net's sensor neurons by their use, as columns of an example.

    A key is the sensor from which the strongest connections lead to an output neuron's I0. A sensor sheet
    called "bias" is always on. The sensor sheets that are left take the data, in order.
    """

    net: Net
    inputs: Ints
    bias: Ints
    keys: Sequence[Ints]
    """For each output sheet, each neuron's key."""

    @classmethod
    def of(cls, net: Net) -> "Ports":
        sensors, outputs = net.neurons(Role.SENSOR), net.neurons(Role.OUTPUT)
        if not outputs.size:
            raise InputError("the genome has no I0 connections, so nothing could tell the net its answers")
        keys, drivers = _strongest_sources(net, Kind.I0)[outputs], _strongest_sources(net, Kind.INPUT)
        for _ in net.sheets:
            keys = drivers[keys]
        lost = ~np.isin(keys, sensors) | (np.bincount(keys)[keys] > 1)
        if lost.any():
            name = net.genome.sheets[net.sheet_of[outputs[lost][0]]].name
            raise InputError(
                f"each neuron of output sheet {name!r} needs a sensor of its own to drive its I0"
            )
        bias = np.isin(sensors, net.genome.span(BIAS) if BIAS in net.names(Role.SENSOR) else [])
        inputs = ~bias & ~np.isin(net.sheet_of[sensors], net.sheet_of[keys])
        by_sheet = np.split(
            np.searchsorted(sensors, keys), np.flatnonzero(np.diff(net.sheet_of[outputs])) + 1
        )
        return cls(net, np.flatnonzero(inputs), np.flatnonzero(bias), by_sheet)

    @cached_property
    def limits(self) -> Ints:
        """Each sensor's largest output."""
        return np.asarray(self.net.sheets["limit"][self._sheets])

    @cached_property
    def held(self) -> Ints:
        """Each sensor's output, if it is a bias or a pressed key."""
        return np.asarray(np.rint(HELD * self.limits), np.int16)

    @cached_property
    def _sheets(self) -> Ints:
        return self.net.sheet_of[self.net.neurons(Role.SENSOR)]

    def examples(self, outputs: Ints, labels: Ints | None = None) -> Ints:
        """The EXT that gives the input sensors those outputs, and presses the labels' keys."""
        wanted = np.zeros((len(outputs), len(self.held)), np.int16)
        wanted[:, self.inputs], wanted[:, self.bias] = outputs, self.held[self.bias]
        for keys, label in zip(self.keys, () if labels is None else labels.T, strict=False):
            rows = np.flatnonzero(label != UNKNOWN)
            wanted[rows, keys[label[rows]]] = self.held[keys[label[rows]]]
        return wanted if self.net.coded else self.net.inverses.clip(0, MAX_OUTPUT)[self._sheets, wanted]

    def answers(self, outputs: Ints) -> Ints:
        """RECOGNIZE: on each output sheet, the neuron that fires more than any other, or `UNKNOWN`."""
        answers = []
        for sheet in np.split(outputs, np.cumsum([len(keys) for keys in self.keys])[:-1], axis=1):
            most = sheet.max(axis=1)
            dominant = (most > 0) & (np.sum(sheet == most[:, None], axis=1) == 1)
            answers.append(np.where(dominant, sheet.argmax(axis=1), UNKNOWN))
        return np.column_stack(answers)


def _strongest_sources(net: Net, kind: Kind) -> Ints:
    """For each neuron, the source of its largest fixed, positive weight of that kind, or else itself."""
    wiring, sources = net.wiring, np.arange(net.genome.neurons)
    chosen = np.flatnonzero((wiring.kind == kind) & (wiring.weight > 0) & (wiring.catalyst == 0))
    chosen = chosen[np.argsort(-wiring.weight[chosen], kind="stable")]
    targets, first = np.unique(wiring.target[chosen], return_index=True)
    sources[targets] = wiring.source[chosen[first]]
    return sources
