"""Facts about a net, for `aplysia inspect`: counts by sheet and by link, and one neuron in full."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import FULL_CATALYST, WEIGHT_ONE, Genome
from aplysia.golden.lilarti.genome.wiring import Kind, Wiring
from aplysia.golden.lilarti.net import Ints, Net

Facts = dict[str, Any]
"""Plain values, ready for JSON."""


@dataclass(frozen=True, eq=False)
class Specimen:
    """A net as it is inspected: grown from a genome, or saved with what it has learned."""

    net: Net
    terminals: Mapping[str, Ints] = field(default_factory=dict)
    """Each terminal's value at every neuron, if the net has been shown an input."""
    history: Facts = field(default_factory=dict)
    """What is known of its training, and of that input."""

    @property
    def genome(self) -> Genome:
        return self.net.genome

    @property
    def wiring(self) -> Wiring:
        return self.net.wiring

    @cached_property
    def fan_in(self) -> NDArray[np.intp]:
        return np.bincount(self.wiring.target, minlength=self.genome.neurons)

    @cached_property
    def fan_out(self) -> NDArray[np.intp]:
        return np.bincount(self.wiring.source, minlength=self.genome.neurons)

    def facts(self) -> Facts:
        """Everything but single neurons."""
        return {
            "neurons": self.genome.neurons,
            "targets": int(np.count_nonzero(self.fan_in)),
            "connections": len(self.wiring),
            "trainable": int(np.count_nonzero(self.wiring.catalyst)),
            "max_fan_in": int(self.fan_in.max()),
            "sheets": list(self.sheets()),
            "links": list(self.links()),
            **self.history,
        }

    def sheets(self) -> Iterator[Facts]:
        """Each sheet's place, role, least and greatest fan-in, and response."""
        for sheet, row in zip(self.genome.sheets, self.net.sheets, strict=True):
            fan_in = self.fan_in[row["first"] : row["stop"]]
            yield {
                "name": sheet.name,
                "at": list(sheet.at),
                "shape": list(sheet.shape),
                "role": Role(row["role"]).name.lower(),
                "fan_in": [int(fan_in.min()), int(fan_in.max())],
                **vars(self.genome.response(sheet.name)),
            }

    def links(self) -> Iterator[Facts]:
        """Each link's connections by kind, their range of weights, and the share of their catalyst left."""
        wiring, order = self.wiring, np.argsort(self.wiring.link, kind="stable")
        parts = np.split(order, np.searchsorted(wiring.link[order], np.arange(1, len(self.genome.links))))
        for link, own in zip(self.genome.links, parts, strict=False):
            weights, catalysts = wiring.weight[own] / WEIGHT_ONE, wiring.catalyst[own] / FULL_CATALYST
            trainable, i0 = int(np.sum(catalysts > 0)), int(np.sum(wiring.kind[own] == Kind.I0))
            yield {
                "source": link.source,
                "target": link.target,
                "trainable": trainable,
                "fixed": len(own) - trainable - i0,
                "i0": i0,
                "random": any(self.genome.layout(link, bundle).draws for bundle in link.bundles),
                "weights": [float(weights.min()), float(weights.max())] if len(own) else None,
                "catalyst": float(catalysts.sum() / trainable) if trainable else None,
            }

    def neuron(self, name: str, row: int, column: int) -> Facts:
        """One neuron's terminals, and every connection into and out of it. Positions count from 1."""
        neuron = self.genome.neuron(name, row, column)
        return {
            "sheet": name,
            "position": [row, column],
            "terminals": {terminal: int(values[neuron]) for terminal, values in self.terminals.items()},
            "inputs": list(self._connections(self.wiring.target == neuron, self.wiring.source)),
            "outputs": list(self._connections(self.wiring.source == neuron, self.wiring.target)),
        }

    def _connections(self, chosen: NDArray[np.bool_], far_end: NDArray[np.int32]) -> Iterator[Facts]:
        for index, neuron in zip(np.flatnonzero(chosen), far_end[chosen].tolist(), strict=True):
            sheet = self.genome.sheets[self.net.sheet_of[neuron]]
            yield {
                "sheet": sheet.name,
                "position": [
                    n + 1 for n in divmod(neuron - self.genome.span(sheet.name).start, sheet.shape[1])
                ],
                "kind": Kind(self.wiring.kind[index]).name.lower(),
                "weight": int(self.wiring.weight[index]) / WEIGHT_ONE,
                "catalyst": int(self.wiring.catalyst[index]),
                **({"output": int(self.terminals["output"][neuron])} if self.terminals else {}),
            }
