"""A LILARTI trial: what `aplysia train` does, on a genome whose constants may be changed."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aplysia.golden.cache import digest
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.genome import Genome, Link, Sigmoid
from aplysia.lab.engines import Engine
from aplysia.lab.lilarti.datasets import BUILT_IN, Data
from aplysia.lab.lilarti.engine import open_engine
from aplysia.lab.lilarti.genomes import EXAMPLE, read_genome
from aplysia.lab.lilarti.images import grow_for_images
from aplysia.lab.lilarti.lessons import Plan
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.study import Source, readings
from aplysia.lab.lilarti.tables import table_net
from aplysia.lab.sweeps.trial import Batch, kind_of, plain_fields

_SOURCE, _PLAN = plain_fields(Source), plain_fields(Plan)
del _PLAN["seed"]
_CONSTANTS = {
    f"{part}.{name}": kind
    for part, holder in (("links", Link), ("sigmoids", Sigmoid))
    for name, kind in plain_fields(holder).items()
    if kind is not str
}
_LISTS = dict.fromkeys(("ignore", "keep", "missing"), str)
"""Settings that list several things, parted by commas."""
_SETTINGS = {**_SOURCE, **_LISTS, "genome": str, "hidden": int, **_PLAN, **_CONSTANTS}
_FILES = {"data": BUILT_IN, "test": BUILT_IN, "genome": (EXAMPLE,)}
"""The settings that name a file, unless they are one of these words."""
_MEASURES = {"ending": str, "passes_taken": int, "passes_per_example": float}
_MEASURES |= {"train_accuracy": float, "test_accuracy": float}


class LilartiTrial:
    """`settings` are the options of `aplysia train`, and `links.FIELD` and `sigmoids.FIELD` of the genome.

    `links.SHEET.FIELD` changes only the links into that sheet, and likewise for sigmoids.
    Files are found from `folder`.
    """

    edition = 1
    measures: Mapping[str, type] = _MEASURES

    def __init__(self, settings: Mapping[str, Any], folder: Path = Path()) -> None:
        given: dict[str, Any] = {"data": "figures", **settings}
        if given["data"] == "figures" and "hidden" not in given:
            given.setdefault("genome", EXAMPLE)
        paths = {
            key: folder / given[key] for key, words in _FILES.items() if given.get(key) not in (None, *words)
        }
        files = [file for path in paths.values() for file in (path, *path.rglob("*")) if not file.is_dir()]
        self.identity = f"{sorted(given.items())} {digest(files=files)}"
        given |= {key: str(path.absolute()) for key, path in paths.items()}
        given |= {key: [name.strip() for name in given.get(key, "").split(",") if name] for key in _LISTS}
        self._source = Source(**{key: given[key] for key in given.keys() & {*_SOURCE, *_LISTS}})
        self._plan = {key: given[key] for key in given.keys() & _PLAN}
        self._constants = {key: value for key, value in given.items() if "." in key}
        self._genome = read_genome(given["genome"]) if "genome" in given else None
        self._hidden = given.get("hidden")
        Plan(**self._plan)
        self.readings = readings(*self._prepare(seed=0)[1:])

    @staticmethod
    def kind(name: str) -> type:
        part, *rest = name.split(".")
        return kind_of(".".join([part, *rest[-1:]]), _SETTINGS)

    def batch_size(self, engine: str | Engine) -> int:
        return 1

    def run(self, seeds: Sequence[int], engine: str | Engine) -> Batch:
        rows, cycles = [], 0
        for seed in seeds:
            network, training, unseen = self._prepare(seed)
            with contextlib.closing(open_engine(engine, network.net)) as opened:
                record = network.train(training, opened, seed=seed, **self._plan)
                scores = [
                    network.accuracy(data, opened) if len(data) else None for data in (training, unseen)
                ]
                rows.append((record.ending, record.passes, record.passes_per_example, *scores))
                cycles += opened.cycles_checked
        return Batch(rows, cycles)

    def _prepare(self, seed: int) -> tuple[Network, Data, Data]:
        training, unseen, _ = self._source.load(self._genome, seed)
        network = Network.for_data(training, self._genome, self._hidden, seed)
        if self._constants:
            genome = network.net.genome
            for name in sorted(self._constants, key=lambda name: name.count(".")):  # one sheet's come last
                genome = _changed(genome, name, self._constants[name])
            if self._genome is None:  # a sized genome is grown as it stands
                if training.form.pixels:
                    net = grow_for_images(genome, network.coding, seed)
                else:
                    net = table_net(training, network.coding, None, seed, genome)
                network = dataclasses.replace(network, net=net)
            else:
                network = Network.for_data(training, genome, None, seed)
        return network, training, unseen


def _changed(genome: Genome, name: str, value: Any) -> Genome:
    part, *only, field = name.split(".")
    change: dict[str, Any] = {field: value}
    neurons = [sheet.name for sheet in genome.sheets if sheet.sigmoid]
    chosen = [sheet for sheet in neurons if not only or sheet.lower() == ".".join(only)]
    if not chosen:
        raise InputError(f"{name}: the sheets with sigmoids and links into them are {', '.join(neurons)}")
    replace = dataclasses.replace
    if part == "links":
        return replace(
            genome, links=[replace(k, **change) if k.target in chosen else k for k in genome.links]
        )
    sheets = [
        replace(s, sigmoid=replace(s.sigmoid, **change)) if s.sigmoid and s.name in chosen else s
        for s in genome.sheets
    ]
    return replace(genome, sheets=sheets)
