"""A network as a classifier core holds it, and its layout on some number of lanes."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.classifier.blueprint import BIAS, KEY, Blueprint
from aplysia.golden.classifier.formats import DUMP_HEAD
from aplysia.golden.classifier.params import WIDTHS, ClassifierParams
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.coding import Coding
from aplysia.golden.lilarti.compiler import compiled
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome.wiring import Kind, Wiring
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.ports import Ports
from aplysia.golden.lilarti.registers import ROW_BITS, Region, read, write_fields


class Samples(NamedTuple):
    """Some samples. `words` has a row for each, and `labels` has its class for every question."""

    words: Ints
    labels: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class Trained:
    """What a core needs of a trained network: the net, the coding of its inputs, and how it learns."""

    net: Net
    coding: Coding
    classes: Sequence[Sequence[str]]
    """The names of each question's classes."""
    attempts: int = 1
    criterion: Criterion = Criterion.WINDOW
    samples: Samples | None = None
    """A few of the training samples, on which the core's speed is counted."""
    passes_per_sample: float = 0
    """The mean over the whole course of its training."""
    inputs: Sequence[Mapping[str, Any]] = ()
    """Each input's name, and where it comes from in a table's row, for the guide of a Verilog package."""
    sheet: str = ""
    """For that guide too: what the inputs are, if they do not come from a table."""

    def __post_init__(self) -> None:
        wiring, sensors = self.net.wiring, self.net.neurons(Role.SENSOR)
        reached = np.zeros(self.net.genome.neurons, bool)
        reached[sensors[np.concatenate(self.ports.keys)]] = True
        for _ in self.net.sheets:
            reached[wiring.target[reached[wiring.source] & (wiring.kind != Kind.I0)]] = True
        if reached[self.net.neurons(Role.OUTPUT)].any():
            raise InputError(
                "a key of this net reaches an output's input, so a label would change the answer"
            )

    @cached_property
    def ports(self) -> Ports:
        return Ports.of(self.net)

    @property
    def widths(self) -> list[int]:
        """How many words a beat may carry. Only pixels that are all coded alike can share a beat."""
        several = self.coding.uniform and self.coding.bits == 8
        return [width for width in WIDTHS if width == 1 or (several and self.coding.inputs % width == 0)]

    @cached_property
    def sensors(self) -> Ints:
        """The sensors in the order in which the core works them out: by ramp, and then the others."""
        ramped = self.ports.inputs[self.coding.ramps["sensor"]]
        return np.concatenate([ramped, np.setdiff1d(np.arange(len(self.ports.held)), ramped)])

    @cached_property
    def renumbered(self) -> tuple[Net, Ints]:
        """The net with its sensors in the order of `sensors`, and the old number of each connection."""
        wiring, neurons = self.net.wiring, self.net.neurons(Role.SENSOR)
        numbers = np.arange(self.net.genome.neurons, dtype=np.int32)
        numbers[neurons[self.sensors]] = neurons
        wiring = replace(wiring, source=numbers[wiring.source])
        order = np.lexsort((wiring.source, wiring.kind, wiring.target))
        wiring = Wiring(**{name: column[order] for name, column in vars(wiring).items()})
        return replace(self.net, wiring=wiring), order

    def random_samples(self, rng: np.random.Generator, count: int) -> Samples:
        """Synthetic samples. Most words lie on or near one of their input's ramps, and some at an extreme."""
        coding, ramps = self.coding, self.coding.ramps
        each = np.bincount(ramps["input"])
        near = ramps[np.cumsum(each) - each + rng.integers(each, size=(count, len(each)))]
        length = near["top"] * 2.0 ** near["shift"] / near["factor"].clip(1) * (1 - 2 * near["falling"])
        words = np.rint(near["origin"] + length * rng.uniform(-0.5, 1.2, near.shape))
        ends = rng.choice([coding.lowest, coding.highest], near.shape)
        words = np.where(rng.random(near.shape) < 0.05, ends, words).clip(coding.lowest, coding.highest)
        labels = rng.integers([len(names) for names in self.classes], size=(count, len(self.classes)))
        return Samples(words.astype(np.int16), labels)


class Layout:
    """Where a network's connections lie in a processor with `lanes` lanes, and so in its dumps."""

    def __init__(self, trained: Trained, lanes: int) -> None:
        self.trained, self.lanes = trained, lanes
        self.image = compiled(trained.renumbered[0], lanes)

    @cached_property
    def saved_addresses(self) -> NDArray[np.uint32]:
        """The processor's addresses from which the words of a dump are read, after its head."""
        lane, row = np.indices((self.lanes, self.image.placement.rows))
        requests = np.concatenate([read(Region.SUCCESS), read(Region.CONNECTION, lane << ROW_BITS | row)])
        return np.array(requests["address"])

    @property
    def dump_words(self) -> int:
        return DUMP_HEAD + len(self.saved_addresses)

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of all that learning does not change, and of each connection's place in a dump."""
        net, coding = self.image.net, self.trained.coding
        arrays = [net.sheets, net.links, net.sigmoids, net.wiring.target, net.wiring.source, net.wiring.link]
        arrays += [coding.ramps, coding.step, coding.offset, self.image.connections.astype(np.int64)]
        names = repr([list(names) for names in self.trained.classes]).encode()
        return zlib.crc32(b"".join([names, *(array.tobytes() for array in arrays)]))

    def learned(self, dump: NDArray[np.uint32]) -> Net:
        """The net as it is in the core that gave this dump."""
        if dump[:DUMP_HEAD].tolist() != [self.fingerprint, self.lanes]:
            raise InputError("it is from a core that holds another network")
        if len(dump) != self.dump_words:
            raise InputError(f"it has {len(dump):,} words, and a whole dump has {self.dump_words:,}")
        by_address = np.argsort(self.saved_addresses)
        wanted = np.searchsorted(
            self.saved_addresses, self.image.state_requests()["address"], sorter=by_address
        )
        found = self.image.learned(dump[DUMP_HEAD + by_address[wanted]])
        back = np.argsort(self.trained.renumbered[1])
        return self.trained.net.learned(found.wiring.weight[back], found.wiring.catalyst[back], found.success)

    def check(self, params: ClassifierParams) -> None:
        """Refuse a design that does not suit the network."""
        if params.width not in self.trained.widths:
            allowed = " or ".join(map(str, self.trained.widths))
            raise InputError(f"this network's samples take a width of {allowed}, not {params.width}")
        self.image.check(params)
        if params.example_values < (both := 2 * self.image.needs()["example_values"]):
            raise InputError(f"a core holds two samples at once, so it needs example_values = {both:,}")

    def blueprint(self, params: ClassifierParams) -> Blueprint:
        self.check(params)
        trained, image, coding = self.trained, self.image, self.trained.coding
        effort = {"attempts": trained.attempts, "recognize": trained.criterion == Criterion.RECOGNIZE}
        sheets = trained.net.sheets[trained.net.sheets["role"] == Role.OUTPUT]
        return Blueprint(
            processor=params.processor,
            loaded=np.concatenate([image.requests(), write_fields(Region.EFFORT, 0, effort)]),
            bits=coding.bits,
            signed=coding.lowest < 0,
            width=params.width,
            ramps=coding.ramps[:: params.width].copy(),
            keys=self._keys(params.width),
            classes=tuple(map(len, trained.classes)),
            order=tuple(np.argsort(image.numbers[sheets["first"]]).tolist()),
            example_blocks=image.example_blocks,
            connection_rows=image.placement.rows,
            fingerprint=self.fingerprint,
        )

    def _keys(self, width: int) -> NDArray[np.void]:
        ports = self.trained.ports
        table = np.array([(BIAS, 0, 0)] * len(ports.held), KEY)
        table["held"][ports.bias] = ports.held[ports.bias]
        for question, (keys, names) in enumerate(zip(ports.keys, self.trained.classes, strict=True)):
            for label, key in enumerate(keys[: len(names)]):
                table[key] = question, label, ports.held[key]
        table = table[self.trained.sensors[self.trained.coding.sensors :]]
        return np.append(table, np.array([(BIAS, 0, 0)] * (-len(table) % width), KEY)).reshape(-1, width)
