"""A LILARTI net on an engine."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import numpy as np

from aplysia.boards.designs.lilarti import LilartiDesign
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.lab.engines import Engine, EngineOptions, find_engine

Where = str | Engine | LilartiRunner
"""An engine or its name, to be opened for one call; or a runner that the caller keeps open."""


class Held(LilartiRunner):
    """A runner that is not sent again the net or the examples that it already holds."""

    def __init__(self, runner: LilartiRunner) -> None:
        self._runner, self.pace = runner, runner.pace
        self._net: Net | None = None
        self._examples: Ints | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._runner, name)

    @property
    def cycles_checked(self) -> int:
        return self._runner.cycles_checked

    def close(self) -> None:
        self._runner.close()

    def present(self, order: Ints) -> Ints:
        return self._runner.present(order)

    def load(self, net: Net) -> None:
        if net is not self._net:
            self._net = self._examples = None
            self._runner.load(net)
            self._net = net

    def store(self, examples: Ints) -> None:
        if self._examples is None or not np.array_equal(examples, self._examples):
            self._examples = None
            self._runner.store(examples)
            self._examples = examples.copy()

    def teach(self, order: Ints, attempts: int, criterion: Criterion) -> Ints:
        self._net = None  # even a lesson that needs no pass counts towards the net's success
        return self._runner.teach(order, attempts, criterion)

    def read(self) -> Net:
        self._net = self._net or self._runner.read()
        return self._net


def open_engine(
    name: str | Engine, net: Net, design: LilartiParams | None = None, options: EngineOptions | None = None
) -> LilartiRunner:
    """A runner with `net` loaded, built and compiled so that its work can be timed. Close it after use.

    Hardware is of `design` if that is given; otherwise a board's own, or the default enlarged to fit.
    """
    engine = find_engine(name)
    if not engine.is_hardware:
        model = engine.open(LilartiDesign(LilartiParams()), options)
        model.load(net)
        model.teach(np.zeros(0, int), 0, Criterion.WINDOW)
        return model

    from aplysia.golden.lilarti.compiler import compiled, design_for

    with engine.reserved(), ExitStack() as on_failure:
        if design is None:
            sizes = engine.sizes(LilartiDesign, {})
            design = LilartiParams(**sizes) if sizes else design_for(net)
        compiled(net, design.lanes).check(design)  # before a simulator is built
        runner = Held(engine.open(LilartiDesign(design), options))
        on_failure.callback(runner.close)
        runner.load(net)
        on_failure.pop_all()
    return runner


@contextmanager
def running(where: Where, net: Net) -> Iterator[LilartiRunner]:
    """A runner that holds `net`."""
    if isinstance(where, str | Engine):
        with closing(open_engine(where, net)) as opened:
            yield opened
    else:
        where.load(net)
        yield where
