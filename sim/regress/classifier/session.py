"""What a host can do to a classifier core. The model with no clock does the same, and must agree."""

from dataclasses import replace
from typing import Annotated, Any

import msgspec
import numpy as np

from aplysia.boards.designs.classifier import ClassifierDesign
from aplysia.golden.bus import reads
from aplysia.golden.classifier.formats import Register
from aplysia.golden.classifier.model import Model
from aplysia.golden.classifier.params import ClassifierParams
from aplysia.golden.host import Host, Trace
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.runner import agree
from aplysia.sim.checker.bench import Bench
from aplysia.sim.regress.case import Count, Paced, Send, as_requests
from aplysia.sim.regress.classifier.bins import CYCLE_BINS, SAMPLE_BINS, Seen
from aplysia.sim.regress.session import ProcessorSession


class Samples(Paced, kw_only=True):
    """Samples that `seed` draws, back to back. They have `extra` beats too many, but at least one beat."""

    seed: Count = 0
    count: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 1
    teach: bool = False
    extra: Annotated[int, msgspec.Meta(ge=-1000, le=1000)] = 0
    beyond: Count = 0
    """What is added to the label of `question`."""
    question: int = -1


class Dump(Paced, kw_only=True):
    """Read all that the core has learned."""


Actions = Samples | Dump | Send


class ClassifierSession(ProcessorSession):
    cycle_bins = CYCLE_BINS

    def __init__(self, params: ClassifierParams, bench: Bench, limit: int) -> None:
        super().__init__(params, bench, limit)
        design = ClassifierDesign(params)
        self._trained, self._driver, self._expected = design.trained, design.driver(self), design.model()
        self._offers: list[Any] = []

    def do(self, action: Actions) -> None:
        self._offers = [[0]]
        if isinstance(action, Samples):
            words, labels = self._drawn(action)
            seen = self._driver.answer(words, labels)
            agree("answers", self._expected.answer(words, labels), seen)
            if words.shape[1] == self._trained.coding.inputs:
                self.sample(SAMPLE_BINS, Seen(self._trained, words, seen))
        elif isinstance(action, Dump):
            agree("dump", self._expected.read(), self._driver.read())
        else:
            self.transact(as_requests(action.requests), reads(Register.ANSWER))
            self.play(Send(reset_at=0))

    def after_reset(self, action: Actions) -> None:
        """Just those samples must have been learned whose answers were offered."""
        if isinstance(action, Send):  # whose effect only the cycle model knows
            self._action = Dump()
            self._expected = Model(replace(self._trained, net=self._driver.read()))
            return
        if isinstance(action, Samples) and action.teach:
            offered = np.count_nonzero(np.diff(np.concatenate(self._offers)) > 0)
            self._expected.answer(*(part[:offered] for part in self._drawn(action)))  # type: ignore[index]
        self.play(Dump())

    def run(self, host: Host, cycles: int) -> Trace:
        trace = super().run(host, cycles)
        self._offers.append(trace["full"].astype(np.int8))
        return trace

    def _drawn(self, action: Samples) -> tuple[Ints, Ints | None]:
        words, labels = self._trained.random_samples(np.random.default_rng(action.seed), action.count)
        length = max(words.shape[1] + action.extra * self.params.width, self.params.width)
        labels[:, action.question % labels.shape[1]] += action.beyond
        return words[:, np.arange(length) % words.shape[1]], labels if action.teach else None
