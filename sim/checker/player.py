"""One interface over the three simulators: inputs for a block of cycles go in, and probes come out."""

import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from amaranth.sim import Simulator, SimulatorContext
from filelock import FileLock
from numpy.typing import NDArray

from aplysia.golden.cache import cache_folder, digest
from aplysia.golden.errors import Failure
from aplysia.golden.host import Trace, columns
from aplysia.hdl.elaborating import elaborating
from aplysia.sim.checker import harness, tools
from aplysia.sim.checker.build import build
from aplysia.sim.checker.channel import CHANNEL, RESTARTABLE, SHARED
from aplysia.sim.checker.launch import last_words, launch
from aplysia.sim.checker.rig import Field, Rig, Wrapper, record_type

_SHARED_BYTES = 1 << 21


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to build and run a simulation."""

    key: object = None
    """Something whose `repr` fixes the rig, such as its parameters. It lets a later run skip elaboration."""
    waves: Path | None = None
    """Where to keep every signal's waveform. The suffix becomes .fst, or .vcd on Amaranth's simulator."""
    flags: Sequence[str] = ()
    """More options for Icarus's or Verilator's compiler."""
    coverage: Path | None = None
    """Where Verilator is to write line and toggle coverage."""
    restartable: bool = False
    """Whether the player is to allow `restart`. It cannot then keep waves or coverage."""


class Player(ABC):
    """A simulation that starts at power-up and goes on from block to block."""

    def __init__(self, input_fields: Sequence[Field], probe_fields: Sequence[Field]) -> None:
        self.input_fields, self.probe_fields = input_fields, probe_fields
        self.input_type, self.probe_type = record_type(input_fields), record_type(probe_fields)
        self.held: dict[str, int] = {}
        """The values of inputs that a block leaves out, if not 0."""
        self._cleanup = ExitStack()

    def play(self, inputs: Trace) -> Trace:
        """Run a cycle for each row of `inputs`, and return the probes as they stood before each clock edge.

        If any probe held an X or a Z, the arrays are masked there.
        """
        records = np.zeros(len(next(iter(inputs.values()))), self.input_type)
        for field in self.input_fields:
            records[field.name] = inputs.get(field.name, self.held.get(field.name, 0))
        probes, unknown = self._play(records)
        if unknown is None:
            return columns(probes)
        return {name: np.ma.array(probes[name], mask=unknown[name] != 0) for name in columns(probes)}

    @abstractmethod
    def _play(self, records: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
        """The probes' records, and records of their unknown bits if there are any."""

    @abstractmethod
    def restart(self) -> None:
        """Go back to power-up, RAMs included."""

    def close(self) -> None:
        """End the simulation."""
        self._cleanup.close()


def open_player(simulator: str, rig: Callable[[], Rig], options: Options | None = None) -> Player:
    """Start `simulator` on the rig. `rig` is called only if its Verilog is not in the cache."""
    options = options or Options()
    if simulator == "amaranth":
        return AmaranthPlayer(rig(), options)
    return (IcarusPlayer if simulator == "icarus" else VerilatorPlayer)(simulator, rig, options)


class AmaranthPlayer(Player):
    """Amaranth's own simulator, in this process."""

    @elaborating()
    def __init__(self, rig: Rig, options: Options) -> None:
        self._wrapper = Wrapper(rig)
        super().__init__(self._wrapper.input_fields, self._wrapper.probe_fields)
        self._waiting: list[bytes] = []
        self._seen: list[bytes] = []
        self._simulator = Simulator(self._wrapper)
        self._simulator.add_testbench(self._testbench)
        if options.waves:
            self._cleanup.enter_context(self._simulator.write_vcd(str(options.waves.with_suffix(".vcd"))))

    async def _testbench(self, context: SimulatorContext) -> None:
        clock, half_period = self._wrapper.domain.clk, 5e-9
        while True:
            record, held = int.from_bytes(self._waiting.pop(), "little"), None
            context.set(clock, 0)
            for port in self._wrapper.inputs.values():
                record, held = divmod(record, 1 << len(port))
                if context.get(port) != held:
                    context.set(port, held)
            await context.delay(half_period)
            seen = (
                context.get(port).to_bytes(len(port) // 8, "little") for port in self._wrapper.probes.values()
            )
            self._seen.append(b"".join(seen).ljust(self.probe_type.itemsize, b"\0"))
            context.set(clock, 1)
            await context.delay(half_period)

    def _play(self, records: NDArray[Any]) -> tuple[NDArray[Any], None]:
        self._waiting, self._seen = [record.tobytes() for record in records[::-1]], []
        while len(self._seen) < len(records):
            self._simulator.advance()
        return np.frombuffer(b"".join(self._seen), self.probe_type), None

    def restart(self) -> None:
        self._simulator.reset()


class CocotbPlayer(Player):
    """Icarus or Verilator in a process of its own, where `sim.checker.testbench` drives the harness."""

    def __init__(self, simulator: str, rig: Callable[[], Rig], options: Options) -> None:
        tools.version(simulator)
        design = elaborated(rig, options)
        super().__init__(*([Field(*field) for field in design[side]] for side in ("inputs", "probes")))
        flags, arguments = self._switches(options)
        sources = {**design["harness"][simulator], **design["sources"]}
        compiled = build(simulator, harness.TOP, sources, [*flags, *options.flags])

        with ExitStack() as cleanup:
            self._folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="aplysia-")))
            if options.waves:
                cleanup.callback(
                    shutil.move, self._folder / harness.WAVES_FILE, options.waves.with_suffix(".fst")
                )
            self._channel, theirs = multiprocessing.Pipe()
            descriptors = {CHANNEL: theirs.fileno(), **self._share(cleanup)}
            with theirs:
                self._process = launch(
                    compiled,
                    "aplysia.sim.checker.testbench",
                    self._folder,
                    environment={name: str(number) for name, number in descriptors.items()}
                    | ({RESTARTABLE: "1"} if options.restartable else {}),
                    arguments=arguments,
                    descriptors=list(descriptors.values()),
                )
            cleanup.callback(self._stop)
            self._hear()
            self._cleanup = cleanup.pop_all()

    @abstractmethod
    def _switches(self, options: Options) -> tuple[list[str], list[str]]:
        """The flags for the compiler, and the arguments for the simulation."""

    def _share(self, cleanup: ExitStack) -> dict[str, int]:
        """More descriptors for the testbench, by the names of their environment variables."""
        return {}

    def restart(self) -> None:
        self._run(0)

    def _run(self, cycles: int) -> None:
        with suppress(ConnectionError):  # `_hear` then says why
            self._channel.send_bytes(b"%d" % cycles)
        self._hear()

    def _hear(self) -> None:
        """Wait until the testbench is ready for a block."""
        try:
            self._channel.recv_bytes()
        except (EOFError, ConnectionError):
            raise Failure(f"the simulator has stopped:\n{last_words(self._folder)}") from None

    def _stop(self) -> None:
        self._channel.close()
        try:
            self._process.wait(timeout=30)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)


class IcarusPlayer(CocotbPlayer):
    """Hands blocks over in files, and reports X and Z."""

    def _switches(self, options: Options) -> tuple[list[str], list[str]]:
        return [], ["+waves"] if options.waves else []

    def _play(self, records: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
        if not len(records):
            return np.zeros(0, self.probe_type), None
        inputs, probes = self._folder / harness.INPUTS_FILE, self._folder / harness.PROBES_FILE
        # $fread takes the most significant byte first.
        records.view(np.uint8).reshape(len(records), -1)[:, ::-1].copy().tofile(inputs)
        self._run(len(records))
        words = np.fromfile(probes, np.uint32)
        # Some file systems flush a file to disk when it is overwritten, but not when it is made anew.
        inputs.unlink()
        probes.unlink()
        values, unknown = words[0::2].copy(), words[1::2].copy()
        return values.view(self.probe_type), unknown.view(self.probe_type) if unknown.any() else None


class VerilatorPlayer(CocotbPlayer):
    """Hands blocks over in shared memory."""

    def _switches(self, options: Options) -> tuple[list[str], list[str]]:
        flags, arguments = (["--trace-fst"], ["--trace"]) if options.waves else ([*harness.UNTIMED], [])
        if options.coverage:
            flags += ["--coverage-line", "--coverage-toggle"]
            arguments += [f"+verilator+coverage+file+{options.coverage.absolute()}"]
        return flags, arguments

    def _share(self, cleanup: ExitStack) -> dict[str, int]:
        widest = max(self.input_type.itemsize, self.probe_type.itemsize)
        self._block = min(max(1, _SHARED_BYTES // widest), harness.MAX_BLOCK)
        file = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        halves = np.asarray(np.memmap(file, np.uint8, "w+", shape=(2, self._block * widest)))
        self._probes = np.frombuffer(halves[0], self.probe_type, self._block)
        self._inputs = np.frombuffer(halves[1], self.input_type, self._block)
        return {SHARED: file.fileno()}

    def _play(self, records: NDArray[Any]) -> tuple[NDArray[Any], None]:
        probes = np.empty(len(records), self.probe_type)
        for first in range(0, len(records), self._block):
            block = records[first : first + self._block]
            _copy(block, self._inputs[: len(block)])
            self._run(len(block))
            _copy(self._probes[: len(block)], probes[first : first + len(block)])
        return probes, None


def _copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    """NumPy would copy records field by field."""
    target.view(np.uint8)[:] = source.view(np.uint8)


def elaborated(rig: Callable[[], Rig], options: Options) -> Any:
    """The rig's Verilog and fields, from the cache if the key and our own source files are unchanged."""
    procedural = options.coverage is not None

    @elaborating()
    def elaborate() -> dict[str, Any]:
        made = rig()
        wrapper = Wrapper(made)
        return {
            "harness": harness.harness_sources(wrapper),
            "sources": {"rig.v": harness.rig_verilog(wrapper, procedural), **made.sources},
            "inputs": wrapper.input_fields,
            "probes": wrapper.probe_fields,
        }

    if options.key is None:
        return elaborate()
    layers = [Path(__file__).parents[2] / layer for layer in ("golden", "hdl", "boards", "sim")]
    name = digest(options.key, procedural, files=[file for layer in layers for file in layer.rglob("*.py")])
    saved = cache_folder() / "elaborated" / f"{name}.json"
    saved.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(saved.with_suffix(".lock")):
        if not saved.exists():
            saved.with_suffix(".part").write_text(json.dumps(elaborate()))
            saved.with_suffix(".part").replace(saved)
    return json.loads(saved.read_text())
