"""From a user's network to what a core holds, and back."""

import codecs
import dataclasses
import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.classifier.formats import DUMP_HEAD
from aplysia.golden.classifier.trained import Layout, Trained
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.net import Net
from aplysia.golden.lilarti.params import LIMITS
from aplysia.lab.data.recipe import Recipe
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import checked_net, load_network
from aplysia.lab.lilarti.training import Record

Saved = Network | str | PathLike[str]
"""A network, or its file."""
MAX_DUMP_BYTES = 16 << 20
"""That is 32 for each word of the largest core."""
_COMMENT = re.compile(r"(//|#).*")
_WORD = re.compile(r"(0x)?[0-9a-f]{1,8}", re.IGNORECASE)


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
        criterion=plan.until,
        samples=network.samples,
        passes_per_sample=record.passes / record.presentations if record and record.presentations else 1,
        inputs=_inputs(recipe),
        sheet=_sheet(recipe, network.form.pixels),
    )


def brought_home(network: Network, net: Net) -> Network:
    """The network with what a core has learned. Any more training is a new course, under the same plan."""
    checked_net(net.genome, net.wiring)
    record = network.record and Record(network.record.plan)
    return dataclasses.replace(network, net=net, record=record, scaling=None)


def read_dump(network: Network, path: Path) -> Network:
    """The network with what its core has learned, from a dump that the user's own design or program saved."""
    try:
        words = _words(path)
        if len(words) < DUMP_HEAD or not 1 <= words[1] <= LIMITS["lanes"][1]:
            raise InputError("it does not start as a dump does, with a fingerprint and the core's lanes")
        return brought_home(network, Layout(for_core(network), int(words[1])).learned(words))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _words(path: Path) -> NDArray[np.uint32]:
    with path.open("rb") as file:
        content = file.read(MAX_DUMP_BYTES + 1)
    if len(content) > MAX_DUMP_BYTES:
        raise InputError(f"it is longer than the limit of {MAX_DUMP_BYTES:,} bytes")
    if content[5:8] == bytes(3):  # the high bytes of the lanes, which no text has
        if len(content) % 4:
            raise InputError(f"its {len(content):,} bytes are not a whole number of 32-bit words")
        return np.frombuffer(content, "<u4")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    words, text = [], content.decode("utf-16" if wide else "utf-8-sig", "replace")
    for number, line in enumerate(text.splitlines(), 1):
        for word in _COMMENT.sub("", line).replace(",", " ").split():
            if not _WORD.fullmatch(word):
                raise InputError(f"line {number}: {word[:20]!r} is not a word of 32 bits in hexadecimal")
            words.append(int(word, 16))
    return np.array(words, np.uint32)


def _inputs(recipe: Recipe) -> list[dict[str, Any]]:
    """Where each input comes from in a table's row."""
    found: list[dict[str, Any]] = []
    for column, how in zip(recipe.inputs, recipe.encodings, strict=False):
        found += [{"column": column, "category": word} for word in how.categories]
        found += [{"column": column, "if_missing": how.fill}] * (not how.categories)
        found += [{"column": column, "flags_missing": True}] * how.flagged
    named = zip(recipe.features, found or [{}] * recipe.size, strict=True)
    return [{"name": name, **more} for name, more in named]


def _sheet(recipe: Recipe, pixels: bool) -> str:
    rows, columns = recipe.shape
    if recipe.kind == "sound":
        return f"a recording's spectrum, in {rows} rows of {columns}, as `aplysia train` works it out"
    if recipe.colour:
        return f"the red, green and blue planes of a picture, each in {rows // 3} rows of {columns} pixels"
    return f"the pixels of a picture, in {rows} rows of {columns}, from the top left" if pixels else ""
