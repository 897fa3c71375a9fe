"""An engine is where a design runs: in the model, in a simulator or on a board."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Self, cast

from aplysia.boards.designs import AnyDesign, Design, R
from aplysia.golden.bus import Bus
from aplysia.golden.errors import InputError
from aplysia.sim.twin import Twin


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    """Settings for a simulator's waveforms and messages. Give them wherever `options` is taken."""

    out: Path | None = None
    """The folder for waveforms. By default a mismatch leaves its own in a temporary one."""
    waves: bool = False
    """Whether a simulator keeps the waveform of every signal, as `waves.fst` or `waves.vcd`."""
    command: str = ""
    """How to repeat the run, for the message about a mismatch."""


class Engine:
    """A way to reach hardware. A subclass gives a `name`, a `pace` and a `bus`."""

    name: str
    pace: int
    """As for a `Runner`."""
    is_hardware = True
    is_shared = False
    """Whether there is only one of it, so that it serves one process and holds one design."""

    def bus(self, design: AnyDesign, options: EngineOptions) -> Bus:
        """The way to the design's processor, as it is after a reset."""
        raise NotImplementedError

    def check(self, waves: bool = False) -> None:
        """Refuse, before any work is done, if it cannot be used here."""
        if waves:
            raise InputError(f"waveforms need a simulator, not the {self} engine")

    def open(self, design: Design[Any, R], options: EngineOptions | None = None) -> R:
        """The design at work, with nothing loaded. Close it after use."""
        options = options or EngineOptions()
        self.check(options.waves)
        design.params.check_hardware()
        return cast(R, Twin(design.model(), design.driver(self.bus(design, options)), self.pace))

    def sizes(self, kind: type[AnyDesign], chosen: Mapping[str, Any]) -> dict[str, Any]:
        """The `chosen` parameters, with the engine's own sizes, if it has any, for those left open."""
        return dict(chosen)

    def holds(self, kind: type[AnyDesign]) -> bool:
        """Whether it already has a design of that kind, and could run no other."""
        return False

    def reserved(self) -> AbstractContextManager[object]:
        """A block in which `sizes` and then `open` share one connection."""
        return nullcontext()

    def __str__(self) -> str:
        return self.name


class Golden(Engine):
    """The model alone."""

    name, pace, is_hardware = "golden", 1 << 30, False

    def open(self, design: Design[Any, R], options: EngineOptions | None = None) -> R:
        self.check(bool(options and options.waves))
        return design.model()


@dataclass(frozen=True)
class Simulator(Engine):
    """RTL in a simulator, with every clock cycle checked against the design's cycle model."""

    name: str
    pace: int

    def check(self, waves: bool = False) -> None:
        from aplysia.sim.checker.tools import version

        if self.name != "amaranth":
            version(self.name)

    def bus(self, design: AnyDesign, options: EngineOptions) -> Bus:
        from aplysia.sim.lockstep import lock_step  # Amaranth and cocotb take a while to import

        return lock_step(self.name, design, waves=options.waves, command=options.command, out=options.out)


ENGINES = {
    engine.name: engine
    for engine in (
        Golden(),
        Simulator("amaranth", 1 << 14),
        Simulator("icarus", 1 << 17),
        Simulator("verilator", 1 << 21),
    )
}
"""Those that a name is enough for. A board needs its port too: see `OnBoard`."""


def find_engine(engine: str | Engine) -> Engine:
    """An engine, or the one of that name."""
    if isinstance(engine, Engine):
        return engine
    if engine == "board":
        raise InputError('a board needs --port, or in Python `engine=OnBoard("PORT")`')
    if engine not in ENGINES:
        raise InputError(f"there is no engine {engine!r}; choose from {', '.join(ENGINES)}, board")
    return ENGINES[engine]


class OnEngine(Generic[R]):
    """What keeps a runner open. Use it in a `with` block, or `close` it, to end the simulator."""

    _runner: R

    @property
    def cycles_checked(self) -> int:
        """How many clock cycles have been compared with the model so far."""
        return self._runner.cycles_checked

    def close(self) -> None:
        """End the simulator, or release the board."""
        self._runner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
