"""What `aplysia train --mode stream` does: answer each row and then learn it, in constant memory."""

import hashlib
import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.genome import Genome
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net
from aplysia.lab.data.arrays import is_array_file
from aplysia.lab.data.reading import Reading
from aplysia.lab.data.tabular import blocks_like
from aplysia.lab.lilarti.datasets import BUILT_IN, load_data, load_like
from aplysia.lab.lilarti.lessons import Tally
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.stream import Stream, enlarged, recipe_to_learn, stream_network
from aplysia.lab.lilarti.study import SAVED, Source, keep, readings
from aplysia.lab.lilarti.training import Record, examples_at_once
from aplysia.lab.lilarti.user_data import read_like
from aplysia.sim.interrupts import Salvage, deferred_interrupt

HEAD = 10_000
"""The rows that show how a table is to be read."""
MOST_TALLIES, LEAST_ROWS = 512, 8
"""A tally covers that many rows, which are doubled as often as it takes to need no more tallies."""


class Rows(NamedTuple):
    values: Reals
    labels: Sequence[str]

    def part(self, start: int, stop: int | None = None) -> "Rows":
        return Rows(self.values[start:stop], self.labels[start:stop])


def new_stream(
    source: Source, genome: Genome | None, hidden: int | None, plan: Mapping[str, Any]
) -> tuple[Network, list[Reading]]:
    """An untrained network for the data, and how its first rows were read.

    Pictures, and a genome's sensors, keep the coding that suits those rows.
    """
    head, seed = load_data(source.data, **vars(source.choices), most_rows=HEAD), plan.get("seed", 0)
    if genome or head.form.pixels:
        network = Network.for_data(head, genome, hidden, seed)
    else:
        network = stream_network(head.form, hidden, seed)
    network.record = Record(network.plan(**plan))
    part = "the start of " * (len(head) == HEAD)
    return network, [replace(read, source=f"{part}{read.source}") for read in readings(head)]


def _blocks(source: Source, network: Network, left_out: Counter[str]) -> Iterator[Rows]:
    """Once a block has been used, the rows that it lacks are counted in `left_out`, by their reasons."""
    if source.data in BUILT_IN:
        data = load_like(network.form, source.data, labelled=True)
        yield Rows(data.values, network.form.names(data.known_labels))
        return
    path, recipe = Path(source.data), recipe_to_learn(network)
    whole = path.is_dir() or is_array_file(path)
    for block in [read_like(recipe, [path], True)] if whole else blocks_like(recipe, path, source.choices):
        yield Rows(block.values, block.labels or [])
        left_out.update(why for what, why in block.left_out.items() if what.startswith("row "))


def stream_study(
    network: Network, source: Source, hardware: Callable[[Net], LilartiRunner] | None, path: Path
) -> dict[str, Any]:
    """Go on from where the network's record stands, bring that up to date, save at `path` and return figures.

    `hardware` opens a runner for a net. It is called again if a new label makes the net grow.
    """
    course, began = _Course(network, hardware), time.perf_counter()
    record, before, left_out = course.record, course.record.presentations, Counter[str]()
    most = None if source.examples is None else whole_number("examples", source.examples, 1, 10**15)
    with deferred_interrupt() as stop, course.opened, tqdm(unit=" rows", leave=False, disable=None) as bar:
        with Salvage(lambda: record.presentations > before, InputError) as early:
            for rows in course.unmet(_blocks(source, network, left_out), most):
                course.meet(rows, stop)
                bar.update(len(rows.labels))
                if stop.is_set():
                    break
            course.retire()
            record.ending = "interrupted" if stop.is_set() else "end of data"
        network, seconds = course.stream.network, time.perf_counter() - began
        keep(network, path)
    early.raise_loss(SAVED, path)
    latest = record.tallies[-1 - len(record.tallies) // 10 :]
    return {
        "stream_accuracy": _share_right(record.tallies),
        "latest_accuracy": _share_right(latest),
        "latest_examples": sum(tally.presented for tally in latest),
        "rows_left_out": dict(left_out),
        "classes": network.form.classes,
        "cycles_checked": course.cycles_checked,
        "seconds": seconds,
        "rows_per_second": (record.presentations - before) / seconds,
    }


def _share_right(tallies: Sequence[Tally]) -> float:
    return sum(tally.right for tally in tallies) / max(sum(tally.presented for tally in tallies), 1)


class _Course:
    """A stream, with its record and its runner."""

    def __init__(self, network: Network, hardware: Callable[[Net], LilartiRunner] | None) -> None:
        assert network.record is not None
        self.stream, self.record, self.opened = Stream(network), network.record, ExitStack()
        self.record.ending, self.cycles_checked = "interrupted", 0
        self._hardware, self._hashes = hardware, (hashlib.sha256(), hashlib.sha256())
        self._runner: LilartiRunner | None = None

    def unmet(self, blocks: Iterator[Rows], most: int | None) -> Iterator[Rows]:
        """The rows up to the `most`, after those that the record counts, which must be as they were."""
        known, place = self.record.presentations, 0
        for rows in blocks:
            if place < known:
                self._note(rows.part(0, known - place))
            first, place = max(known - place, 0), place + len(rows.labels)
            if place >= known > 0 and self._fingerprint() != self.record.fingerprint:
                break
            if place >= known:
                yield rows.part(first, None if most is None else max(len(rows.labels) + most - place, 0))
                if most is not None and place >= most:
                    return
        if known and self._fingerprint() != self.record.fingerprint:
            raise InputError(f"the data does not start with the {known:,} rows that the network has learned")

    def meet(self, rows: Rows, stop: threading.Event) -> None:
        while len(rows.labels) and not stop.is_set():
            network, plan = self.stream.network, self.record.plan
            numbers = {name: number for number, name in enumerate(network.form.classes[0])}
            if rows.labels[0] not in numbers:
                self._grow((*numbers, rows.labels[0]))
                continue
            if self._hardware and not self._runner:
                self._runner = self.opened.enter_context(closing(self._hardware(network.net)))
            few = rows.labels[: examples_at_once(self._runner, network.net) if self._runner else HEAD]
            labels = np.array([numbers[label] for label in itertools.takewhile(numbers.__contains__, few)])
            met, rows = rows.part(0, len(labels)), rows.part(len(labels))
            outputs, passes = self.stream.meet(met.values, labels, self._runner, plan.attempts, plan.until)
            _count(self.record, network.ports.answers(outputs)[:, 0] == labels, passes)
            self._note(met)
            self.record.fingerprint = self._fingerprint()

    def retire(self) -> None:
        """Close the runner, once its weights have been compared with the model's."""
        if self._runner:
            self._runner.read()
            self.cycles_checked, self._runner = self.cycles_checked + self._runner.cycles_checked, None
        self.opened.close()

    def _grow(self, classes: tuple[str, ...]) -> None:
        self.retire()
        network = self.stream.network
        form = replace(network.form, recipe=replace(network.form.recipe, classes=classes), classes=(classes,))
        self.stream = Stream(enlarged(network, form, self.record.plan.seed))

    def _note(self, rows: Rows) -> None:
        self._hashes[0].update(np.ascontiguousarray(rows.values, "<f8"))
        self._hashes[1].update("\n".join([*rows.labels, ""]).encode())

    def _fingerprint(self) -> str:
        return "".join(each.hexdigest()[:32] for each in self._hashes)


def _count(record: Record, right: Ints, passes: Ints) -> None:
    """Add rows to the record's tallies, and merge those as they grow too many."""
    old = np.array([list(vars(tally).values()) for tally in record.tallies], int).reshape(-1, 4)
    counts = np.concatenate([old, np.column_stack([np.ones_like(passes), passes > 0, passes, right])])
    ends = np.cumsum(counts[:, 0])
    width = LEAST_ROWS << (int(ends[-1] - 1) // (LEAST_ROWS * MOST_TALLIES)).bit_length()
    firsts = np.flatnonzero(np.diff((ends - 1) // width, prepend=-1))
    record.tallies = [Tally(*row) for row in np.add.reduceat(counts, firsts).tolist()]
