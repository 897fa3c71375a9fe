"""A design is one object that gives its parameters, hardware, models, driver and costs.

Each module here is named after the design that it defines. Verilog, builds, boards, waveforms and the
regression take any of them, so a new design is a new module. A design imports its hardware and its models
only when asked for them, since Amaranth and Numba would hold up every command.
"""

import dataclasses
import functools
import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from aplysia.golden.bus import REQUEST, Bus, Requests
from aplysia.golden.errors import InputError
from aplysia.golden.params import Params
from aplysia.golden.runner import Runner

if TYPE_CHECKING:
    from aplysia.boards.package.render import Loaded
    from aplysia.boards.package.streams import Vectors
    from aplysia.golden.host import CycleModel, Trace
    from aplysia.hdl.bus import Processor

P = TypeVar("P", bound=Params)
R = TypeVar("R", bound=Runner)


class CountingBus(Bus, Protocol):
    """A cycle model as a bus. It counts its cycles, and shows each block of them to `watch`."""

    cycles: int
    watch: Callable[["Trace"], object]


class Field(NamedTuple):
    """Some bits of a register, from bit `low` up."""

    name: str
    low: int
    bits: int
    signed: bool = False


class Register(NamedTuple):
    """An address, or the first of a region, as a guide and a C header list it."""

    address: int
    name: str
    access: str
    meaning: str
    fields: Sequence[Field] = ()


class Work(NamedTuple):
    """What a run did, in how many cycles. `done` counts `unit`, such as steps."""

    run: str
    unit: str
    done: int
    synapse_ops: int
    cycles: int
    others: Mapping[str, float] = {}
    """The cycles that one of each other unit took."""

    @property
    def cycles_each(self) -> dict[str, float]:
        return {**self.others, self.unit: self.cycles / self.done}

    def rates(self, mhz: float) -> dict[str, float]:
        """The rates at a clock, under their names in `aplysia build --json`."""
        rates = {f"{unit}_per_second": mhz * 1e6 / cycles for unit, cycles in self.cycles_each.items()}
        return rates | {"synapse_ops_per_second": self.synapse_ops * mhz * 1e6 / self.cycles}


@dataclasses.dataclass(frozen=True, eq=False)
class Design(Generic[P, R]):
    """A design of one size. A subclass gives the first six methods, and may add what it powers up with."""

    params: P

    name: ClassVar[str]
    params_type: ClassVar[Any]
    unit: ClassVar[str] = "steps"
    other_units: ClassVar[Sequence[str]] = ()
    """What its speed is counted in."""
    sizes: ClassVar[Sequence[str]] = ()
    """The parameters that a board lends to a run that leaves them open. A rule is never lent."""
    samples: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """Small sizes, on which the costs of its `features` are fitted."""
    lut_errors: ClassVar[Mapping[str, float]] = {}
    """By family, how far its estimate may be out, where that has been found to be less than usual."""
    takes_bursts: ClassVar[bool] = True
    """Whether it can take requests in two cycles running."""
    bare_ports: ClassVar[Mapping[str, str]] = {}
    """What the ports of its `bare` form mean."""

    def hardware(self) -> "Processor":
        """The processor, behind the register bus."""
        raise NotImplementedError

    def cycle_model(self) -> "CycleModel":
        """The model that predicts every clock cycle of `hardware`."""
        raise NotImplementedError

    def model(self) -> R:
        """The runner that computes results with no clock."""
        raise NotImplementedError

    def driver(self, bus: Bus) -> R:
        """The runner that gets results from the hardware behind `bus`."""
        raise NotImplementedError

    def exercise(self, runner: R, rng: np.random.Generator) -> tuple[int, str]:
        """Load a runner, have it learn, and read all back. Returns the `unit`s done, and that in words."""
        raise NotImplementedError

    def registers(self) -> list[Register]:
        """The address map."""
        raise NotImplementedError

    def as_built(self) -> Self:
        """The design with whatever a bitstream powers up with by default."""
        return self

    def routine(self) -> Requests:
        """What a board asks of the processor on each beat, until a host takes over."""
        return np.zeros(0, REQUEST)

    def features(self) -> dict[str, float]:
        """The amounts with which its logic grows. boards/costs.json has the cost of each."""
        return {"fixed": 1}

    def within(self) -> Sequence["AnyDesign"]:
        """Designs whose logic it has, beside that of its own `features`."""
        return ()

    def largest_memory(self) -> tuple[int, int]:
        """The width and depth of a RAM that rules out a huge design before it is elaborated."""
        return 0, 0

    def work(self, bus: CountingBus) -> Work:
        """The run on which its rates are counted, given its cycle model as a bus."""
        done, run = self.exercise(self.driver(bus), np.random.default_rng(0))
        return Work(f"{run}, loading included", self.unit, done, 0, bus.cycles)

    def trial(self, bus: Bus, rng: np.random.Generator) -> None:
        """Send what a package's testbench is to send."""
        self.exercise(self.driver(bus), rng)

    def bare(self) -> Any:
        """The hardware with streams of data, `i` and `o`, in place of the register bus."""
        raise InputError(f"{self.name} has no bare form")

    def bare_vectors(self, bus: CountingBus, rng: np.random.Generator) -> "Vectors":
        """What the testbench of `bare` is to send and expect, given the cycle model as a bus."""
        raise NotImplementedError

    def loaded(self, bare: bool) -> "Loaded | None":
        """What a package says of the network that the design holds, if it holds one."""
        return None

    @property
    def revision(self) -> int:
        """It goes up when the same parameters come to give hardware that behaves differently."""
        return 1

    @property
    def key(self) -> object:
        """Something whose `repr` fixes the hardware, for caches."""
        return self.params

    def __str__(self) -> str:
        """Its name, its size, and whatever else is not the default."""
        default = vars(self.params_type())
        shown = (
            f"{name}={value}"
            for name, value in vars(self.params).items()
            if name in ("cells", "lanes") or value != default[name]
        )
        return f"{self.name} ({', '.join(shown)})"


AnyDesign = Design[Any, Any]


def names() -> list[str]:
    """Every design, without importing any."""
    return [module.name for module in pkgutil.iter_modules(__path__)]


@functools.cache
def find(name: str) -> type[AnyDesign]:
    """The class of the design of that name."""
    if name not in names():
        raise InputError(f"there is no processor {name!r}; choose from {', '.join(names())}")
    module = importlib.import_module(f"{__name__}.{name}")
    return next(kind for kind in Design.__subclasses__() if kind.__module__ == module.__name__)


def design_of(params: Params) -> AnyDesign:
    """The design that has these parameters."""
    return next(kind for kind in map(find, names()) if isinstance(params, kind.params_type))(params)


def check_names(name: str, chosen: Mapping[str, Any]) -> None:
    """Refuse a parameter that the design does not have."""
    known = [field.name for field in dataclasses.fields(find(name).params_type)]
    for given in chosen:
        if given not in known:
            raise InputError(f"{name} has no parameter `{given}`; it has {', '.join(known)}")


def choose(name: str, chosen: Mapping[str, Any], preset: Mapping[str, Any] | None = None) -> AnyDesign:
    """Hardware with the `chosen` parameters, and otherwise those of `preset` or the defaults."""
    check_names(name, chosen)
    values = {**(preset or {}), **chosen}
    if "cells" in chosen and "lanes" in values and "lanes" not in chosen:
        values["lanes"] = min(values["lanes"], values["cells"])
    design = find(name)(find(name).params_type(**values))
    design.params.check_hardware()
    return design


def spread(count: int, most: int) -> Any:
    """At most `most` numbers below `count`, evenly spread from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
