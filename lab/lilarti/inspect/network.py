"""What only a network can show: how its training went, and its terminals on an input."""

import numpy as np

from aplysia.golden.errors import whole_number
from aplysia.lab.lilarti import probing
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.inspect.facts import Facts, Specimen
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.training import Record


def specimen_of(network: Network, data: Data | None = None, example: int = 1) -> Specimen:
    """The network, shown that example of `data`, counted from 1, with its label if it has one."""
    history: Facts = {"training": _training(network.record)} if network.record else {}
    if data is None:
        return Specimen(network.net, history=history)
    one = data.take(np.array([whole_number("--example", example, 1, len(data)) - 1]))
    labels = None if one.labels is None else network.labels(one)
    history["read"] = [data.reading] if data.reading else []
    history["input"] = {"name": one.origins[0], "answer": network.names(one.values)[0]}
    terminals = probing.terminals(network.net, network.examples(one.values, labels))
    return Specimen(network.net, terminals, history)


def _training(record: Record) -> Facts:
    return record.figures() | {
        "seed": record.plan.seed,
        "presentations": record.presentations,
        "corrected": sum(tally.corrected for tally in record.tallies),
        "most_passes": max(record.passes_by_example, default=0),
        "passes_by_example": record.passes_by_example,
    }
