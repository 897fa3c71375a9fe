"""A network's classifier core at work, in a simulator or on a board."""

import dataclasses
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aplysia.boards.designs.classifier import ClassifierDesign
from aplysia.golden.classifier.model import ClassifierRunner, Model
from aplysia.golden.classifier.params import ClassifierParams
from aplysia.golden.errors import Failure, InputError
from aplysia.golden.lilarti.net import Ints
from aplysia.lab.classifier.network import Saved, brought_home, for_core, opened
from aplysia.lab.classifier.sizing import sized
from aplysia.lab.engines import Engine, EngineOptions, OnEngine, find_engine
from aplysia.lab.lilarti.datasets import Data
from aplysia.lab.lilarti.network import Network
from aplysia.sim.twin import Twin


class Core(OnEngine[ClassifierRunner]):
    """A trained network as a classifier core: hardware that powers up with it, answers, and goes on learning.

    This is the design that `aplysia build lilarti --network` makes, and other keywords are its parameters. If
    `engine` is a board, it must have been built from `network`, since no weights are sent to it. It may have
    learned more since, and `has_learned` then says so. The model starts from the weights that it finds in the
    hardware, and checks each answer.
    """

    def __init__(
        self,
        network: Saved,
        engine: str | Engine = "golden",
        options: EngineOptions | None = None,
        **design: Any,
    ) -> None:
        self._network, engine = opened(network), find_engine(engine)
        trained, self.has_learned = for_core(self._network), False
        if not engine.is_hardware:
            self._runner = Model(trained)
            return
        with engine.reserved(), ExitStack() as on_failure:
            if not (held := engine.sizes(ClassifierDesign, {})):
                self._runner = engine.open(sized(trained, design), options)
                return
            core = ClassifierDesign(ClassifierParams(**held | design), trained)
            on_failure.callback((bus := engine.bus(core, options or EngineOptions())).close)
            try:
                net = (driver := core.driver(bus)).read()
            except InputError:
                cure = "`aplysia build --network` and `aplysia flash` put this one there"
                raise Failure(f"the board holds another network; {cure}", diagnosis="wrong design") from None
            on_failure.pop_all()
        self.has_learned = not np.array_equal(net.wiring.weight, trained.net.wiring.weight)
        twin: Any = Twin(Model(dataclasses.replace(trained, net=net)), driver, engine.pace)
        self._runner = twin

    def recognize(self, values: ArrayLike) -> Ints:
        """Return the class number for each example and question, as `Network.recognize` does."""
        return self._runner.answer(self._network.words(values)).classes

    def teach(self, data: Data) -> Ints:
        """Answer each example in turn, and then learn it. Returns those answers."""
        values, labels = self._network.lessons(data)
        return self._runner.answer(self._network.words(values), labels).classes

    def fetch(self) -> Network:
        """Return the network with all that the core has learned."""
        return brought_home(self._network, self._runner.read())
