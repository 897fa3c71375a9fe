"""A dither processor that holds a trained network and takes raw samples, as a design."""

import dataclasses
import functools
import hashlib
import math
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from aplysia.boards.designs import AnyDesign, CountingBus, Design, Field, Register, Work, design_of, spread
from aplysia.golden.bus import Bus
from aplysia.golden.classifier import formats
from aplysia.golden.classifier.params import ClassifierParams
from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.boards.drivers.classifier import ClassifierDriver
    from aplysia.boards.package.render import Loaded
    from aplysia.boards.package.streams import Vectors
    from aplysia.golden.classifier.blueprint import Blueprint
    from aplysia.golden.classifier.model import ClassifierRunner
    from aplysia.golden.classifier.trained import Layout, Trained
    from aplysia.golden.host import CycleModel, Trace
    from aplysia.hdl.bus import Processor

_EXERCISE_SAMPLES, _TRIAL_SAMPLES, _SYNTHETIC_SAMPLES = 8, 3, 32
_ROUNDS = 4
"""Samples are answered so many times over, since the first one's transfer overlaps no work."""
_LONGEST_TRIAL_DUMP = 4096
"""Icarus would take minutes over more words."""
_SMALL = {"rows": 256, "groups": 32, "neurons": 32, "sheets": 4, "links": 4, "instructions": 128}
_SMALL |= {"sigmoid_entries": 512, "inverse_entries": 256, "example_values": 128}

_ANSWER_FIELDS = (
    Field("class", 0, formats.CLASS_BITS),
    Field("strength", formats.STRENGTH_AT, formats.ANSWER["strength"]),
    Field("fault", formats.FAULT_AT, formats.ANSWER["fault"]),
)
_REGISTERS: dict[str, Any] = {
    "SAMPLE": ("write", "A beat of a sample that is not its last."),
    "ASK": ("write", "The last beat of a sample that is to be answered."),
    "LESSON": ("write", "The last beat of a sample that is to be answered and then learned."),
    "DUMP": ("write", "Any word: the reads of ANSWER then give all that the core has learned."),
    "ANSWER": ("read", "The next answer, or the next word of a dump.", _ANSWER_FIELDS),
    "LABEL": ("write", "Plus a question's number: its class, for the next LESSON."),
}


@dataclasses.dataclass(frozen=True, eq=False)
class ClassifierDesign(Design[ClassifierParams, "ClassifierRunner"]):
    """It powers up with `given`, or else with the synthetic network that its parameters draw."""

    given: "Trained | None" = None

    name = "classifier"
    params_type = ClassifierParams
    unit, other_units = "samples_learned", ("samples_answered",)
    sizes = tuple(field.name for field in dataclasses.fields(ClassifierParams))
    samples = (
        _SMALL | {"lanes": 1},
        _SMALL | {"lanes": 3, "width": 4, "synthetic": 2},
        _SMALL | {"lanes": 1, "width": 2, "synthetic": 3},
        _SMALL | {"lanes": 8, "synthetic": 4},
    )
    lut_errors: ClassVar = {"ice40": 0.07}
    bare_ports: ClassVar = {
        "s_axis_tvalid": "offers a beat of a sample",
        "s_axis_tdata": "the next input's word; if there are several, the first is lowest",
        "s_axis_tlast": "marks the sample's last beat",
        "s_axis_tuser": "{16 bits of label for each question, dump, teach}, read on the last beat",
        "m_axis_tvalid": "offers an answer, or a word of a dump",
        "m_axis_tdata": "{1'b0, fault[2:0], 2'b0, strength[9:0], class[15:0]}, or that word",
        "m_axis_tlast": "marks a sample's last answer, and a dump's last word",
    }

    @functools.cached_property
    def trained(self) -> "Trained":
        """The network that it holds."""
        from aplysia.golden.classifier.synthetic import synthetic_network

        if self.given is None and not self.params.synthetic:
            raise InputError(
                "this core holds a trained network, so check it with the testbench of its package, "
                "or on a board with `aplysia recognize NETWORK INPUT --engine board`"
            )
        return self.given or synthetic_network(self.params.synthetic, self.params.width)

    @functools.cached_property
    def layout(self) -> "Layout":
        from aplysia.golden.classifier.trained import Layout

        return Layout(self.trained, self.params.lanes)

    @functools.cached_property
    def blueprint(self) -> "Blueprint":
        return self.layout.blueprint(self.params)

    def hardware(self) -> "Processor":
        from aplysia.hdl.classifier.system import ClassifierSystem

        return ClassifierSystem(self.blueprint)

    def bare(self) -> Any:
        from aplysia.hdl.classifier.core import Classifier

        return Classifier(self.blueprint)

    def cycle_model(self) -> "CycleModel":
        from aplysia.golden.classifier.cycles import ClassifierCycles

        return ClassifierCycles(self.blueprint)

    def model(self) -> "ClassifierRunner":
        from aplysia.golden.classifier.model import Model

        return Model(self.trained)

    def driver(self, bus: Bus) -> "ClassifierDriver":
        from aplysia.boards.drivers.classifier import ClassifierDriver

        return ClassifierDriver(self.layout, self.params.width, bus)

    def exercise(self, runner: "ClassifierRunner", rng: np.random.Generator) -> tuple[int, str]:
        """Answer some samples, learn them, answer them again and read the weights."""
        words, labels = self.trained.random_samples(rng, _EXERCISE_SAMPLES)
        runner.forget()
        for taught in None, labels, None:
            runner.answer(words, taught)
        return len(words), f"{3 * len(words)} samples and {len(runner.read().wiring):,} weights"

    def registers(self) -> list[Register]:
        own = (Register(formats.Register[name], name, *about) for name, about in _REGISTERS.items())
        return [*own, *design_of(self.params.processor).registers()]

    def features(self) -> dict[str, float]:
        params, wide = self.params, self.trained.coding.bits > 8
        return {"fixed": 1, "lanes": params.lanes, "width": params.width, "wide_words": wide}

    def within(self) -> list[AnyDesign]:
        return [design_of(self.params.processor)]

    def largest_memory(self) -> tuple[int, int]:
        return design_of(self.params.processor).largest_memory()

    def work(self, bus: CountingBus) -> Work:
        """Answer its kept samples back to back, and then learn them. Their transfer counts.

        A trained net has little left to learn from them. So some get a wrong label, which makes at least as
        large a share need a pass as did over the whole course of its training.
        """
        trained, driver = self.trained, self.driver(bus)
        words, labels = trained.samples or trained.random_samples(
            np.random.default_rng(0), _SYNTHETIC_SAMPLES
        )
        wrong, labels = spread(len(words), math.ceil(trained.passes_per_sample * len(words))), labels.copy()
        labels[wrong] = (labels[wrong] + 1) % [len(names) for names in trained.classes]
        driver.answer(words[:1])  # the processor takes a while to start
        started = bus.cycles
        driver.answer(np.tile(words, (_ROUNDS, 1)))
        answered = bus.cycles
        driver.answer(words, labels)
        bus.transact(self.layout.image.state_requests()[-1:])  # which waits for the last lesson
        kind = "of its training samples" if trained.samples else "synthetic samples"
        run = f"{len(words)} {kind}" + (f", {len(wrong)} of them mislabelled" if trained.samples else "")
        answering = {"samples_answered": (answered - started) / (_ROUNDS * len(words))}
        return Work(run, self.unit, len(words), 0, bus.cycles - answered, answering)

    def trial(self, bus: Bus, rng: np.random.Generator) -> None:
        self.driver(bus).send(self._trial_beats(bus, rng))

    def bare_vectors(self, bus: CountingBus, rng: np.random.Generator) -> "Vectors":
        from aplysia.boards.package.streams import Vectors, framed_beats

        traces: list[Trace] = []
        bus.watch = lambda trace: traces.append({name: trace[name] for name in trace if "answer_" in name})
        words = self.driver(bus).send(beats := self._trial_beats(bus, rng))
        valid, ready, last = (
            np.concatenate([trace[f"answer_{name}"] for trace in traces])
            for name in ("valid", "ready", "last")
        )
        given = np.flatnonzero(valid & ready)
        labels = np.unpackbits(beats["labels"].copy().view(np.uint8), axis=1, bitorder="little")
        flags = [beats["flags"] & flag != 0 for flag in (formats.TEACH, formats.DUMPS)]
        data_bytes = self.params.width * self.trained.coding.bits // 8
        inputs = framed_beats(
            beats["data"], data_bytes, beats["flags"] & formats.LAST, np.column_stack([*flags, labels])
        )
        return Vectors(inputs, framed_beats(words, 4, last[given]), int(np.diff(given, prepend=0).max()))

    def _trial_beats(self, bus: Bus, rng: np.random.Generator) -> formats.Beats:
        """Synthetic samples to answer, to learn and to answer again, each kind of fault, and a dump."""
        driver, width = self.driver(bus), self.params.width
        words, labels = self.trained.random_samples(rng, _TRIAL_SAMPLES)
        packets = [(words, None), (words, labels), (np.hstack([words, words[:, :width]])[:1], labels[:1])]
        packets += [(words[:1, :-width], labels[:1])] * (words.shape[1] > width)
        packets += [(words[:1], labels[:1] + max(map(len, self.trained.classes))), (words, None)]
        dump = [driver.dump_beat()] * (self.layout.dump_words <= _LONGEST_TRIAL_DUMP)
        return np.concatenate([*(driver.beats(*packet) for packet in packets), *dump])

    def loaded(self, bare: bool) -> "Loaded":
        """Its inputs and classes. Behind registers, a host may also work the processor itself."""
        from aplysia.boards.package.render import Loaded
        from aplysia.boards.package.streams import request_beats

        trained, coding = self.trained, self.trained.coding
        names = trained.inputs or [{"name": f"#{number + 1}"} for number in range(coding.inputs)]
        scales = zip(names, coding.step.tolist(), coding.offset.tolist(), strict=True)
        about: dict[str, Any] = {
            "bits": coding.bits,
            "signed": coding.lowest < 0,
            "inputs": [{**name, "step": step, "offset": offset} for name, step, offset in scales],
            "classes": [list(names) for names in trained.classes],
            "dump_words": self.layout.dump_words,
        }
        if bare:
            return Loaded(request_beats(self.layout.image.requests()[:0]), about)
        return Loaded(request_beats(self.layout.image.requests()), about | self._by_hand())

    def _by_hand(self) -> dict[str, Any]:
        """How a host works out the sensors' outputs, and where it reads the output neurons."""
        from aplysia.golden.lilarti.formats import Role
        from aplysia.golden.lilarti.registers import Region, read

        trained, ports, numbers = self.trained, self.trained.ports, np.argsort(self.trained.sensors)
        table = trained.coding.ramps.copy()
        table["sensor"] = np.arange(len(table))
        neurons = self.layout.image.numbers[trained.net.neurons(Role.OUTPUT)]
        addresses = iter(read(Region.NEURON, neurons)["address"].tolist())
        # A neuron beyond the classes has no name, but it can still outdo the others.
        questions = [
            [
                {
                    "class": name,
                    "address": next(addresses),
                    "key": int(numbers[key]),
                    "pressed": int(ports.held[key]),
                }
                for name, key in zip([*names, *[None] * len(keys)], keys, strict=False)
            ]
            for names, keys in zip(trained.classes, ports.keys, strict=True)
        ]
        return {
            "rest": ports.examples(np.zeros((1, len(table)), int))[0, trained.sensors].tolist(),
            "ramps": [dict(zip(table.dtype.names or (), row, strict=True)) for row in table.tolist()],
            "questions": questions,
        }

    @property
    def key(self) -> object:
        blueprint = self.blueprint
        loaded = hashlib.sha256(blueprint.loaded["data"].tobytes() + blueprint.keys.tobytes()).hexdigest()
        return self.params, blueprint.fingerprint, loaded

    def __str__(self) -> str:
        network = "" if self.given is None else f" of {len(self.given.net.wiring):,} connections"
        return f"classifier{network} (lanes={self.params.lanes}, width={self.params.width})"
