"""From a user's network to what a core holds, and back."""

import dataclasses
from os import PathLike
from pathlib import Path
from typing import Any

from aplysia.golden.classifier.trained import Trained
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Net
from aplysia.lab.data.recipe import Recipe
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import checked_net, load_network
from aplysia.lab.lilarti.training import Record

Saved = Network | str | PathLike[str]
"""A network, or its file."""


def opened(network: Saved) -> Network:
    return network if isinstance(network, Network) else load_network(Path(network))


def for_core(network: Network) -> Trained:
    """On the chip it goes on learning as it was trained."""
    record, coded, recipe = network.record, network.for_core(), network.form.recipe
    plan = record.plan if record else network.plan()
    return Trained(
        net=coded.net,
        coding=coded.coding,
        classes=network.form.classes,
        attempts=plan.attempts,
        criterion=Criterion[plan.criterion.upper()],
        samples=network.samples,
        passes_per_sample=record.passes / record.presentations if record and record.presentations else 1,
        inputs=_inputs(recipe),
        sheet=_sheet(recipe, network.form.pixels),
    )


def brought_home(network: Network, net: Net) -> Network:
    """The network with what a core has learned. Any more training is a new course, under the same plan."""
    checked_net(net.genome, net.wiring)
    return dataclasses.replace(
        network, net=net, record=network.record and Record(network.record.plan), scaling=None
    )


def _inputs(recipe: Recipe) -> list[dict[str, Any]]:
    """Where each input comes from in a table's row."""
    found: list[dict[str, Any]] = []
    for column, how in zip(recipe.inputs, recipe.encodings, strict=False):
        found += [{"column": column, "category": word} for word in how.categories]
        found += [{"column": column, "if_missing": how.fill}] * (not how.categories)
        found += [{"column": column, "flags_missing": True}] * how.flagged
    return [
        {"name": name, **more}
        for name, more in zip(recipe.features, found or [{}] * recipe.size, strict=True)
    ]


def _sheet(recipe: Recipe, pixels: bool) -> str:
    rows, columns = recipe.shape
    if recipe.kind == "sound":
        return f"a recording's spectrum, in {rows} rows of {columns}, as `aplysia train` works it out"
    if recipe.colour:
        return f"the red, green and blue planes of a picture, each in {rows // 3} rows of {columns} pixels"
    return f"the pixels of a picture, in {rows} rows of {columns}, from the top left" if pixels else ""
