"""A trained LILARTI network for a host without Python: the design that holds it, its inputs and answers."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from aplysia.boards.designs import design
from aplysia.golden.lilarti.compiler import Image, design_for
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import MAX_OUTPUT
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
    shares = rng.uniform(-0.5, 0.5, (count, network.scaling.sensors)).clip(0)
    return network.ports.examples(shares, labels)


def host_recipe(network: Network, image: Image) -> dict[str, Any]:
    """How values become sensors' outputs, and where the answers are read. The package's guide explains it."""
    net, ports, scaling = network.net, network.ports, network.scaling
    sheets = net.sheet_of[net.neurons(Role.SENSOR)]
    silence = np.zeros((1, scaling.sensors))
    sensors = [
        {"rest": rest} for rest in image.sensor_outputs(ports.examples(silence))[0, : len(sheets)].tolist()
    ]

    outputs = image.sensor_outputs(net.inverses.clip(0, MAX_OUTPUT)[sheets].T)
    tables: dict[int, list[int]] = {}
    for number, sensor in enumerate(ports.inputs.tolist()):
        below, value = divmod(number, len(scaling.origin))
        sheet = int(sheets[sensor])
        if sheet not in tables:
            tables[sheet] = outputs[: net.sheets["limit"][sheet] + 1, sensor].tolist()
        sensors[sensor] = {
            "input": value,
            "origin": scaling.origin[value],
            "factor": -scaling.factor[value] if below else scaling.factor[value],
            "table": list(tables).index(sheet),
        }

    def pressed(label: int, key: int) -> int:
        labels = np.minimum(label, [[len(keys) - 1 for keys in ports.keys]])
        return int(image.sensor_outputs(ports.examples(silence, labels))[0, key])

    addresses = read(Region.NEURON, image.numbers[net.neurons(Role.OUTPUT)])["address"].tolist()
    questions = []
    for names, keys in zip(network.form.classes, ports.keys, strict=True):
        # A neuron beyond the classes has no name, but it can still outdo the others.
        padded = [*names, *[None] * (len(keys) - len(names))]
        questions.append(
            [
                {"class": name, "address": addresses.pop(0), "key": key, "pressed": pressed(label, key)}
                for label, (name, key) in enumerate(zip(padded, keys.tolist(), strict=True))
            ]
        )
    return {"sensors": sensors, "tables": list(tables.values()), "questions": questions}
