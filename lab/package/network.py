"""A trained LILARTI network for a host without Python: the design that holds it, its inputs and answers."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from aplysia.boards.designs.lilarti import LilartiDesign, Task
from aplysia.golden.lilarti.compiler import Image, compiled, design_for
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.params import LIMITS, LilartiParams
from aplysia.golden.lilarti.registers import Region, read
from aplysia.lab.lilarti.network import Network

_EXAMPLES = 24


def holding(network: Network, chosen: Mapping[str, Any]) -> LilartiDesign:
    """A design with the `chosen` parameters, and otherwise the least that hold the net and one example."""
    net, rng = network.net, np.random.default_rng(0)
    least = {name: low for name, (low, _) in LIMITS.items()}
    least["lanes"] = min(LilartiParams.lanes, net.genome.neurons - len(net.neurons(Role.SENSOR)))
    base = LilartiParams(**least | dict(chosen))
    params = dataclasses.replace(design_for(net, base), **chosen)
    compiled(net, params.lanes).check(params)
    labels = np.column_stack([rng.integers(len(names), size=_EXAMPLES) for names in network.form.classes])
    shares = rng.uniform(-0.5, 0.5, (_EXAMPLES, network.coding.sensors)).clip(0)
    examples = network.ports.examples(
        (shares * network.ports.limits[network.ports.inputs]).astype(int), labels
    )
    return LilartiDesign(params, [Task("synthetic examples", net, examples, [np.arange(_EXAMPLES)])])


def host_recipe(network: Network, image: Image) -> dict[str, Any]:
    """How values become sensors' outputs, and where the answers are read. The package's guide explains it."""
    net, ports, coding = network.net, network.ports, network.coding
    rest = ports.examples(np.zeros((1, coding.sensors), int))[0].tolist()
    inputs = [
        {"step": s, "offset": o} for s, o in zip(coding.step.tolist(), coding.offset.tolist(), strict=True)
    ]
    table = coding.ramps.copy()
    table["sensor"] = ports.inputs[table["sensor"]]
    ramps = [dict(zip(table.dtype.names or (), row, strict=True)) for row in table.tolist()]
    addresses = read(Region.NEURON, image.numbers[net.neurons(Role.OUTPUT)])["address"].tolist()
    questions = []
    for names, keys in zip(network.form.classes, ports.keys, strict=True):
        # A neuron beyond the classes has no name, but it can still outdo the others.
        padded = [*names, *[None] * (len(keys) - len(names))]
        questions.append(
            [
                {"class": name, "address": addresses.pop(0), "key": key, "pressed": int(ports.held[key])}
                for name, key in zip(padded, keys.tolist(), strict=True)
            ]
        )
    return {"bits": coding.bits, "inputs": inputs, "rest": rest, "ramps": ramps, "questions": questions}
