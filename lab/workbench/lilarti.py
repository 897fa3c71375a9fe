"""LILARTI's view: the sheets and both waves as it learns, and an input to ask it about."""

from pathlib import Path
from typing import Any

import numpy as np

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti.compiler import design_for
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.lab.engines import Engine, EngineOptions
from aplysia.lab.lilarti.datasets import UNKNOWN
from aplysia.lab.lilarti.engine import open_engine
from aplysia.lab.workbench import actions, waves
from aplysia.lab.workbench.asking import Asking, short
from aplysia.lab.workbench.course import Correction, Course, Setup, Watched
from aplysia.lab.workbench.view import check_file
from aplysia.lab.workbench.words import Words

MAX_NEURONS = 20_000
"""Every frame carries every neuron."""
_FIRST_SPEED, _GROWTH = 3, 1 / 3
"""Training starts slowly enough to follow. It then doubles its speed about every 2 seconds."""


class LilartiView:
    """The `View` of a net that learns as `setup` says. It starts from the file at `path`, or from `seed`."""

    name = "lilarti"
    course: Course
    _asking: Asking
    _lesson: tuple[Correction, str, str] | None
    """What the sheets show, with its example's origin and label. If None, they show what is being asked."""

    def __init__(
        self,
        setup: Setup,
        path: Path | None = None,
        seed: int = 0,
        engine: str | Engine = "golden",
        options: EngineOptions | None = None,
        design: LilartiParams | None = None,
    ) -> None:
        self.engine, self._options, self._setup, self._design = engine, options, setup, design
        self._engine: Watched | None = None
        self._checked = 0
        if path:
            self.load(path)
        else:
            self._begin(setup.start(seed))

    @property
    def seed(self) -> int:
        return self.course.record.plan.seed

    @property
    def count(self) -> int:
        return self.course.record.passes

    @property
    def usual_speed(self) -> float:
        return max(_FIRST_SPEED, _GROWTH * self.count)

    @property
    def overhead(self) -> float:
        return self.course.overhead

    @property
    def cycles_checked(self) -> int:
        return self._checked + (self._engine.cycles_checked if self._engine else 0)

    def advance(self, count: int) -> int:
        if self.course.ending:
            return 0
        engine, data = self._opened(), self.course.training
        self.changed = self._stale = True
        engine.latest = None
        taken = self.course.advance(engine, count)
        if latest := self._latest():
            label = self._words.answer(data.known_labels[latest.number].tolist())
            self._lesson = latest, short(data.origins[latest.number]), label
        return taken

    def edit(self, edit: actions.Edit) -> None:
        lesson = None
        match edit:
            case actions.Randomise(seed, None, None):
                self._begin(self.course.setup.start(int(seed)))
            case actions.Randomise():
                raise InputError("`cells` and `reward` are for a Temperon")
            case actions.Draw(ink):
                self._asking.draw(ink)
            case actions.Enter(number, value):
                self._asking.enter(number, value)
            case actions.Sample():
                self._asking.sample()
            case actions.Teach(answer, question):
                lesson = self._teach(question, answer)
            case _:
                raise actions.unsuited(edit, self.name)
        self._lesson, self._stale = lesson, True

    def look(self) -> None:
        engine, network = self._opened(), self.course.network
        if not self._stale:
            return
        self.course.measure()
        if self._lesson:
            correction, origin, label = self._lesson
            shown = waves.waves(correction.before, correction.after, correction.example)
            shown["lesson"] = {"name": origin, "label": label, "passes": correction.passes}
        else:
            shown = waves.waves(network.net, network.net, network.examples([self._asking.values])[0])
        answer = self._answer(network.outputs([self._asking.values], engine))
        self._shown, self._stale = shown | answer | self._asking.picture(), False

    def picture(self) -> dict[str, Any]:
        data = {"data": short(str(self.course.setup.source.data))}
        return self._layout | self._shown | self.course.picture() | data

    def load(self, path: Path) -> None:
        check_file(path, self.name)
        self._begin(self._setup.resume(path))

    def save(self, path: Path) -> None:
        self.course.save(path)

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            self._checked += engine.cycles_checked
            engine.close()

    def _opened(self) -> Watched:
        if self._engine is None:
            net = self.course.network.net
            design = self._design and design_for(net, self._design)
            self._engine = Watched(open_engine(self.engine, net, design, self._options))
            self._engine.load(net)
        return self._engine

    def _latest(self) -> Correction | None:
        return self._opened().latest

    def _begin(self, course: Course) -> None:
        network, before = course.network, getattr(self, "course", None)
        if (neurons := network.net.genome.neurons) > MAX_NEURONS:
            raise InputError(f"the workbench shows at most {MAX_NEURONS:,} neurons, not {neurons:,}")
        if before and network.net.genome != before.network.net.genome:
            self.close()  # another genome may need a larger processor
        self._words = Words(network, course.setup.source.data)
        asking = Asking(course, self._words)
        if before and before.network.form == network.form and self._asking.label is None:
            asking.values, asking.origin, asking.label = self._asking.values, self._asking.origin, None
        self.course, self._asking, self._lesson = course, asking, None
        self._layout, self._shown = waves.layout(network.net, self._words.sheets()), dict[str, Any]()
        self.changed, self._stale = False, True

    def _teach(self, question: int, answer: int) -> tuple[Correction, str, str] | None:
        """The net's other answers are taught with this one, so that they stay as they are."""
        engine, network, classes = self._opened(), self.course.network, self._words.classes
        question = whole_number("the question", question, 0, len(classes) - 1)
        answer = whole_number("the answer", answer, 0, len(classes[question]) - 1)
        labels = network.recognize([self._asking.values], engine)
        if labels[0, question] == answer:
            raise InputError(f"the network already answers {classes[question][answer]}")
        labels[0, question], engine.latest = answer, None
        self.course.correct(engine, network.examples([self._asking.values], labels))
        self.changed, latest = True, self._latest()
        return latest and (latest, self._asking.origin, self._words.answer(labels[0].tolist()))

    def _answer(self, outputs: Ints) -> dict[str, Any]:
        """The engine's answer, with each output neuron's share of its limit."""
        network, net, words = self.course.network, self.course.network.net, self._words
        shares = outputs[0] / net.sheets["limit"][net.sheet_of[net.neurons(Role.OUTPUT)]]
        sheets = np.split(shares, np.cumsum([len(keys) for keys in network.ports.keys])[:-1])
        chosen = [
            int(answer) if answer < len(names) else UNKNOWN
            for answer, names in zip(network.ports.answers(outputs)[0], words.classes, strict=True)
        ]
        questions = [
            {"title": title, "names": names, "shares": sheet[: len(names)].tolist(), "chosen": answer}
            for title, names, sheet, answer in zip(
                words.questions, words.classes, sheets, chosen, strict=True
            )
        ]
        return {"answer": network.form.name(chosen), "in_words": words.answer(chosen), "questions": questions}
