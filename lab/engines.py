"""The engines by name. `golden` is the model itself, and each of the others is a `Bus` to hardware."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Self, TypeVar

from aplysia.golden.bus import Bus
from aplysia.golden.design import Design
from aplysia.golden.engine import AnyEngine
from aplysia.golden.errors import InputError
from aplysia.sim.checker.tools import SIMULATORS, version

ENGINES = ("golden", *reversed(SIMULATORS), "board")
Engine = TypeVar("Engine", bound=AnyEngine)


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    """What an engine needs to know beyond the design."""

    out: Path | None = None
    """The folder for waveforms. By default a mismatch leaves its own in a temporary one."""
    waves: bool = False
    """Whether a simulator keeps the waveform of every signal, as `waves.fst` or `waves.vcd`."""
    command: str = ""
    """How to repeat the run, for the message about a mismatch."""


class OnEngine(Generic[Engine]):
    """What keeps an engine open. Use it in a `with` block, or `close` it, to end the simulator."""

    _engine: Engine

    @property
    def cycles_checked(self) -> int:
        """How many clock cycles have been compared with the model so far."""
        return self._engine.cycles_checked

    def close(self) -> None:
        """End the simulator, or release the board."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_engine(engine: str, waves: bool = False) -> None:
    """Refuse an engine that does not exist or cannot be used here."""
    if engine not in ENGINES:
        raise InputError(f"there is no engine {engine!r}; choose from {', '.join(ENGINES)}")
    if waves and engine not in SIMULATORS:
        raise InputError(f"waveforms need a simulator, not the {engine} engine")
    if engine in ("icarus", "verilator"):
        version(engine)


def open_bus(engine: str, params: Design, options: EngineOptions | None = None) -> Bus | None:
    """The way to the hardware of that engine, or None for `golden`."""
    options = options or EngineOptions()
    check_engine(engine, options.waves)
    if engine == "golden":
        return None
    # Amaranth, cocotb and pyserial take a while to import, and the model needs none of them.
    if engine == "board":
        from aplysia.lab.boards.engine import open_board

        return open_board(engine, params)
    from aplysia.sim.designs import lock_step

    return lock_step(engine, params, waves=options.waves, command=options.command, out=options.out)
