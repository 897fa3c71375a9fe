"""The engines that can run a LILARTI net, by name."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import cast

import numpy as np

from aplysia.golden.bus import Bus
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Engine, Net
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.lab.engines import EngineOptions, open_bus


def open_engine(
    name: str, net: Net, design: LilartiParams | None = None, options: EngineOptions | None = None
) -> Engine:
    """An engine with `net` loaded, built and compiled so that its work can be timed. Close it after use.

    Hardware is of `design` if that is given; otherwise a board's own, or the default enlarged to fit.
    """
    if name != "golden":
        return _open_hardware(name, net, design, options)
    model = PassModel()
    model.load(net)
    model.teach(np.zeros(0, int), 0, Criterion.WINDOW)
    return model


def _open_hardware(
    name: str, net: Net, design: LilartiParams | None, options: EngineOptions | None
) -> Engine:
    from aplysia.boards.drivers.lilarti import LilartiDriver
    from aplysia.golden.lilarti.compiler import Image, design_for
    from aplysia.lab.boards.engine import design_on

    design = design or design_on(name, design_for(net))
    Image(net, design.lanes).check(design)  # before a simulator is built
    driver = LilartiDriver(design, cast(Bus, open_bus(name, design, options)))
    with ExitStack() as on_failure:
        on_failure.callback(driver.close)
        driver.load(net)
        on_failure.pop_all()
    return driver


@contextmanager
def running(engine: str | Engine, net: Net) -> Iterator[Engine]:
    """`net` on an engine: one opened by name for this block, or one that the caller keeps open."""
    if isinstance(engine, str):
        with closing(open_engine(engine, net)) as opened:
            yield opened
    else:
        engine.load(net)
        yield engine
