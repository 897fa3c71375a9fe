"""The actions of a LILARTI case. The model by pass does each as well, and the results must agree."""

from collections.abc import Sequence
from typing import Annotated, Any, cast

import msgspec
import numpy as np
from msgspec import Meta

from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.golden.errors import InputError
from aplysia.golden.host import Trace
from aplysia.golden.lilarti.cycles.processor import DitherCycles
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome import FULL_CATALYST, MAX_OUTPUT, WEIGHT_ONE, Genome
from aplysia.golden.lilarti.net import Net, Success
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK
from aplysia.golden.lilarti.registers import (
    INDEX_BITS,
    LINE,
    LINK,
    MAX_ATTEMPTS,
    ROW_BITS,
    SHEET,
    Region,
)
from aplysia.golden.lilarti.start import grow
from aplysia.sim.checker.bench import Bench
from aplysia.sim.regress.case import Count, Paced, Request, Send, as_requests, tiled
from aplysia.sim.regress.lilarti.bins import CYCLE_BINS, LESSON_BINS, NET_BINS, RUN_BINS, Lesson
from aplysia.sim.regress.lilarti.programs import Contents, Program
from aplysia.sim.regress.session import ProcessorSession
from aplysia.sim.twin import Twin


class Load(Paced, kw_only=True):
    """Grow a net and write it. Any `weights` and `catalysts` replace those of its trainable connections."""

    genome: dict[str, Any]
    seed: Count = 0
    weights: Sequence[Annotated[int, Meta(ge=-WEIGHT_ONE, le=WEIGHT_ONE)]] = ()
    catalysts: Sequence[Annotated[int, Meta(ge=1, le=FULL_CATALYST)]] = ()
    success: tuple[Annotated[int, Meta(ge=0, lt=2**11)], Annotated[int, Meta(ge=0, lt=2**16)]] = (0, 0)

    def net(self) -> Net:
        """The net, with each weight brought within its link's limits."""
        try:
            net = grow(msgspec.convert(self.genome, Genome), self.seed)
        except msgspec.ValidationError as error:
            raise InputError(f"the genome: {error}") from None
        weight, catalyst, limits = net.wiring.weight, net.wiring.catalyst, net.links[net.wiring.link, 0]
        if self.weights:
            given = tiled(self.weights, len(weight)).clip(limits["lowest"], limits["highest"])
            weight = np.where(catalyst, given, weight)
        if self.catalysts:
            catalyst = np.where(catalyst, tiled(self.catalysts, len(catalyst)), 0)
        return net.learned(weight, catalyst, Success(*self.success))


class Store(Paced, kw_only=True):
    """Write examples: the EXT of each sensor, example after example."""

    examples: Annotated[int, Meta(ge=1, le=4096)] = 1
    values: Sequence[Annotated[int, Meta(ge=0, le=MAX_OUTPUT)]] = ()


class Present(Paced, kw_only=True):
    """Present examples and read the outputs. Their numbers count round, so any number will do."""

    order: Sequence[Count] = (0,)


class Teach(Present, kw_only=True):
    """Teach examples and read how many passes each took."""

    attempts: Annotated[int, Meta(ge=0, le=MAX_ATTEMPTS)] = 1
    recognize: bool = False


class Read(Paced):
    """Read back every weight and catalyst, and the counts of success."""


class _Recover(Paced):
    """What follows a `Teach` that a reset has cut off."""


ACTIONS = Load | Store | Present | Teach | Read | Send | Program


def capacity(params: LilartiParams, region: int) -> int:
    """How many indices a region has; for `CONNECTION`, how many in each lane."""
    sizes: dict[int, int] = {
        Region.NEURON: params.neurons,
        Region.CONNECTION: params.rows,
        Region.EXAMPLES: params.example_values,
        Region.ACTIVITY: params.example_values // BLOCK,
        Region.SIGMOIDS: params.sigmoid_entries,
        Region.INVERSES: params.inverse_entries,
        **dict.fromkeys(LINE, params.instructions),
        **dict.fromkeys(SHEET, params.sheets),
        **dict.fromkeys(LINK, params.links),
    }
    return sizes.get(region, 1 << INDEX_BITS)


def is_allowed(params: LilartiParams, request: Request) -> bool:
    """Whether a request stays within the design, and runs no program: that may not be a whole one."""
    write, address, _ = request
    region, index = divmod(address, 1 << INDEX_BITS)
    lane, index = divmod(index, 1 << ROW_BITS) if region == Region.CONNECTION else (0, index)
    return lane < params.lanes and index < capacity(params, region) and bool(write or region != Region.TEACH)


def changes_a_ram(request: Request) -> bool:
    """Whether it writes to a region that takes writes."""
    write, address, _ = request
    return bool(write) and Region.CONNECTION <= address >> INDEX_BITS <= max(Region)


class LilartiSession(ProcessorSession):
    """A reset in a pass leaves weights half altered. The model by pass then takes them from the hardware."""

    cycle_bins = CYCLE_BINS

    def __init__(self, params: LilartiParams, bench: Bench, limit: int) -> None:
        super().__init__(params, bench, limit)
        self._driver, self._passes = LilartiDriver(params, self), PassModel()
        self._both = Twin(self._passes, self._driver)
        self._chip = cast(DitherCycles, self._model).chip
        self._loaded = self._stored = False
        self._examples = tiled((), (0, 0))

    def do(self, action: Any) -> None:
        if isinstance(action, Send):
            for request in action.requests:
                if not is_allowed(self.params, request):
                    raise InputError(f"the request {list(request)} breaks its region's contract")
            self._loaded &= not any(map(changes_a_ram, action.requests))
            self.transact(as_requests(action.requests))
        elif isinstance(action, Program):
            self._loaded = False
            self.transact(*Contents(action, self.params).requests())
            self.sample(RUN_BINS, self._chip)
        elif isinstance(action, Load):
            self._net, self._loaded, self._stored = action.net(), False, False
            self._both.load(self._net)
            self._loaded = True
            self.sample(NET_BINS, self._net)
        elif not self._loaded:
            raise InputError("a whole `load` must come first")
        elif isinstance(action, _Recover):
            self._passes.load(self._driver.read())
            self._passes.store(self._examples)
        elif isinstance(action, Read):
            self._both.read()
        elif isinstance(action, Store):
            self._examples = tiled(action.values, (action.examples, len(self._net.neurons(Role.SENSOR))))
            self._stored = False
            self._both.store(self._examples)
            self._stored = True
        elif not self._stored:
            raise InputError("a whole `store` must come first")
        else:
            self._show(action)

    def sample_cycles(self, trace: Trace) -> None:
        super().sample_cycles(trace | {"entries": self._chip.entries})

    def after_reset(self, action: Any) -> None:
        if isinstance(action, Teach):
            self.play(_Recover())

    def _show(self, action: Present) -> None:
        order = np.array(action.order, np.int64) % len(self._examples)
        if isinstance(action, Teach):
            criterion = Criterion.RECOGNIZE if action.recognize else Criterion.WINDOW
            before = self._passes.read()
            seen = self._both.teach(order, action.attempts, criterion)
            lesson = Lesson(self.params, before, self._passes, self._examples, order, action, seen)
            self.sample(LESSON_BINS, lesson)
        else:
            self._both.present(order)
