"""A trained LILARTI network for a host without Python: the design that holds it, its inputs and answers."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from aplysia.boards.designs import design
from aplysia.golden.lilarti.compiler import Image, design_for
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.params import LIMITS, LilartiParams
from aplysia.golden.lilarti.registers import Region, read
from aplysia.lab.lilarti.network import Network


def sized_design(net: Net, chosen: Mapping[str, Any]) -> LilartiParams:
    """The `chosen` parameters, and otherwise the least powers of two that hold the net and one example."""
    least = {name: low for name, (low, _) in LIMITS.items()}
    least["lanes"] = min(LilartiParams.lanes, net.genome.neurons - len(net.neurons(Role.SENSOR)))
    base = design("lilarti", chosen, least)
    assert isinstance(base, LilartiParams)
    return dataclasses.replace(design_for(net, base), **{name: getattr(base, name) for name in chosen})


def synthetic_examples(network: Network, count: int, rng: np.random.Generator) -> Ints:
    """Rows of EXT for random inputs, with random labels."""
    labels = np.column_stack([rng.integers(len(names), size=count) for names in network.form.classes])
    shares = rng.uniform(-0.5, 0.5, (count, network.coding.sensors)).clip(0)
    return network.ports.examples((shares * network.ports.limits[network.ports.inputs]).astype(int), labels)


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
