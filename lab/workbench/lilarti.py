"""LILARTI's view: the sheets and both waves as it learns, and a retina to draw on."""

from pathlib import Path
from typing import Any

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.compiler import design_for
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import Genome
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.lab.engines import Engine, EngineOptions
from aplysia.lab.lilarti.datasets import UNKNOWN
from aplysia.lab.lilarti.engine import open_engine
from aplysia.lab.lilarti.network_files import save_network
from aplysia.lab.lilarti.study import Source, readings
from aplysia.lab.workbench import actions, waves
from aplysia.lab.workbench.course import Course
from aplysia.lab.workbench.held import Watched

MAX_NEURONS = 20_000
"""Every frame carries every neuron."""
_CURVE_LESSONS = 400


class LilartiView:
    """The `Subject` that is a net learning from `source`. Without a genome, one is sized to fit."""

    usual_speed = 3.0
    _stale: bool
    _asking: bool
    """Whether the sheets show the retina's picture, and not the latest correction."""
    _ink: Reals
    _blank: Reals
    """The data's values where there is no ink. Full ink adds `_contrast`."""
    _contrast: Reals

    def __init__(
        self,
        source: Source,
        genome: Genome | None = None,
        seed: int = 0,
        engine: str | Engine = "golden",
        options: EngineOptions | None = None,
        design: LilartiParams | None = None,
    ) -> None:
        self._design = design
        self.engine, self._options, self._source, self._genome = engine, options, source, genome
        self._engine: Watched | None = None
        self._checked = 0
        self._begin(Course.start(source, genome, seed))

    @property
    def cycles_checked(self) -> int:
        return self._checked + (self._engine.cycles_checked if self._engine else 0)

    def advance(self, count: int) -> int:
        taken = self._course.advance(self._opened(), count)
        if taken:
            self.changed, self._asking = True, False
        self._stale = self._stale or taken > 0
        return taken

    def edit(self, edit: actions.Edit) -> None:
        match edit:
            case actions.Randomise(seed, None):
                self._begin(Course.start(self._source, self._genome, seed))
            case actions.Randomise():
                raise InputError("a LILARTI net's size comes from its genome, not from `cells`")
            case actions.Draw(ink):
                if len(ink) != self._ink.size:
                    raise InputError(f"the retina takes {self._ink.size:,} values of ink, not {len(ink):,}")
                self._ink, self._caption = np.array(ink), "Your drawing"
            case actions.Sample():
                self._sample()
            case _:
                raise actions.unsuited(edit, "lilarti")
        self._asking = self._stale = True

    def look(self) -> None:
        engine, course, network = self._opened(), self._course, self._course.network
        if not self._stale:
            return
        values = [self._blank + self._ink * self._contrast]
        outputs = network.outputs(values, engine)
        net, latest = network.net, None if self._asking else engine.latest
        if latest is None:
            shown = waves.waves(net, net, network.examples(values)[0])
        else:
            shown = waves.waves(latest.before, latest.after, course.examples[latest.example])
            label = network.form.name(course.training.known_labels[latest.example])
            shown["lesson"] = {"name": course.training.origins[latest.example], "label": label}
            shown["lesson"]["passes"] = latest.passes
        self._shown, self._stale = shown | self._answer(outputs), False

    def picture(self) -> dict[str, Any]:
        course, record = self._course, self._course.record
        finished = record.tallies[-_CURVE_LESSONS : None if course.ending else -1]
        tallies = [tally for tally in finished if tally.presented]
        return {
            **self._layout,
            **self._shown,
            "seed": record.plan.seed,
            "data": str(self._source.data),
            "examples": len(course.training),
            "count": record.passes,
            "lessons": len(record.tallies),
            "lesson_word": "epoch" if record.plan.mode == "train" else "lesson",
            "ending": course.ending,
            "curve": np.array([1 - tally.corrected / tally.presented for tally in tallies], np.float32),
            "ink": self._ink.reshape(course.network.form.recipe.shape).astype(np.float32),
            "caption": self._caption,
        }

    def load(self, path: Path) -> None:
        self._begin(Course.resume(self._source, path))

    def save(self, path: Path) -> None:
        save_network(self._course.network, path, force=True)

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            self._checked += engine.cycles_checked
            engine.close()

    def _opened(self) -> Watched:
        if self._engine is None:
            net = self._course.network.net
            design = self._design and design_for(net, self._design)
            self._engine = Watched(open_engine(self.engine, net, design, self._options))
            self._engine.load(net)
        return self._engine

    def _begin(self, course: Course) -> None:
        network, values = course.network, course.training.values
        if (neurons := network.net.genome.neurons) > MAX_NEURONS:
            raise InputError(f"the workbench shows at most {MAX_NEURONS:,} neurons, not {neurons:,}")
        if self._engine and network.net.genome != self._course.network.net.genome:
            self.close()  # another genome may need a larger processor
        self._course: Course = course
        self.readings = readings(course.training)
        self._layout, self._shown = waves.layout(network.net), dict[str, Any]()
        axis = None if network.form.pixels else 0
        low, high = np.asarray(values.min(axis)), np.asarray(values.max(axis))
        on_white = network.coding.uniform and network.coding.ramps["falling"][0]
        self._blank, self._contrast = (high, low - high) if on_white else (low, high - low)
        self._samples = 0
        self._sample()
        self.changed, self._asking, self._stale = False, True, True

    def _sample(self) -> None:
        course = self._course
        data, kind = (course.unseen, "untrained") if len(course.unseen) else (course.training, "in training")
        row = self._samples % len(data)
        self._samples += 1
        ink = (data.values[row] - self._blank) / np.where(self._contrast == 0, 1, self._contrast)
        self._ink = ink.clip(0, 1)
        self._caption = f"{data.origins[row]}, {kind}: {data.form.name(data.known_labels[row])}"

    def _answer(self, outputs: Ints) -> dict[str, Any]:
        """The engine's answer to the retina, with each output neuron's share of its limit."""
        network, net = self._course.network, self._course.network.net
        shares = outputs[0] / net.sheets["limit"][net.sheet_of[net.neurons(Role.OUTPUT)]]
        sheets = np.split(shares, np.cumsum([len(keys) for keys in network.ports.keys])[:-1])
        chosen = [
            int(answer) if answer < len(names) else UNKNOWN
            for answer, names in zip(network.ports.answers(outputs)[0], network.form.classes, strict=True)
        ]
        questions = [
            {"names": names, "shares": sheet[: len(names)].tolist(), "chosen": answer}
            for names, sheet, answer in zip(network.form.classes, sheets, chosen, strict=True)
        ]
        return {"answer": network.form.name(chosen), "questions": questions}
