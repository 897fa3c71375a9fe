"""One interface over the three simulators: inputs for a block of cycles go in, and probes come out."""

import collections
import itertools
import multiprocessing
import os
import shutil
import signal
import subprocess
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import amaranth
import numpy as np
from amaranth.sim import Simulator, SimulatorContext
from numpy.typing import NDArray

from aplysia.golden.cache import digest, remembered
from aplysia.golden.errors import Failure, InputError
from aplysia.hdl.elaborating import elaborating
from aplysia.sim.checker import CHANNEL, RESTARTABLE, SHARED, harness, tools
from aplysia.sim.checker.build import build
from aplysia.sim.checker.launch import last_words, launch
from aplysia.sim.checker.rig import Rig, Wrapper
from aplysia.sim.checker.traces import Field, Trace, joined, known, length, record_type, split

_RESET_CYCLES = 4
"""How long a Verilog design's reset is held before its first cycle."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to build and run a simulation."""

    key: object = None
    """For one of our own rigs, something whose `repr` fixes it. It lets a later run skip elaboration."""
    waves: Path | None = None
    """Where to keep every signal's waveform. The suffix becomes .fst, or .vcd on Amaranth's simulator."""
    flags: Sequence[str] = ()
    """More options for Icarus's or Verilator's compiler."""
    coverage: Path | None = None
    """Where Verilator is to write line and toggle coverage."""
    afresh: bool = False
    """Whether to compile even if the cache has the build."""
    restartable: bool = False
    """Whether the player is to allow `restart`. It cannot then keep waves or coverage."""


class Player(ABC):
    """A simulation that starts at power-up and goes on from block to block."""

    def __init__(self, design: dict[str, Any]) -> None:
        self.input_fields = [Field(*field) for field in design["inputs"]]
        self.probe_fields = [Field(*field) for field in design["probes"]]
        self.block = harness.block_cycles([*self.input_fields, *self.probe_fields])
        """The most cycles in a block."""
        self.held: dict[str, Any] = design["held"]
        """The values of inputs that a block leaves out, if not 0."""
        self._power_up = {name: np.full(_RESET_CYCLES, level) for name, level in design["power_up"].items()}
        self._input_type, self._probe_type = record_type(self.input_fields), record_type(self.probe_fields)
        self._cleanup = ExitStack()
        self.close = weakref.finalize(self, self._cleanup.close)
        """Ends the simulation."""

    def play(self, inputs: Trace) -> Trace:
        """Run a cycle for each row of `inputs`, and return the probes as they stood before each clock edge.

        If any probe held an X or a Z, the arrays are masked there.
        """
        blocks = [seen for _, seen in self.stream(split(inputs, self.block))]
        return joined(blocks) if blocks else self._probes(np.zeros(0, self._probe_type))

    def stream(self, blocks: Iterable[Trace]) -> Iterator[tuple[Trace, Trace]]:
        """Each block of up to `block` cycles, with its probes. The simulator may work ahead of the caller."""
        if not self.close.alive:
            raise InputError("the bench is closed; check within its `with` block")
        if self._power_up:
            collections.deque(self._stream([self._power_up]), maxlen=0)
            self._power_up = {}
        return self._stream(blocks)

    @abstractmethod
    def _stream(self, blocks: Iterable[Trace]) -> Iterator[tuple[Trace, Trace]]: ...

    @abstractmethod
    def restart(self) -> None:
        """Go back to power-up, RAMs included."""

    def _store(self, block: Trace, target: Any) -> Any:
        """Write a block's inputs into records, or into arrays by name."""
        cycles = length(block)
        for field in self.input_fields:
            field.store(block.get(field.name, self.held.get(field.name, 0)), target[field.name][:cycles])
        return target

    def _probes(self, source: Any, cycles: int | None = None) -> Trace:
        return {field.name: field.load(source[field.name][:cycles]) for field in self.probe_fields}


def open_player(simulator: str, rig: Callable[[], Rig], options: Options | None = None) -> Player:
    """Start `simulator` on the rig. `rig` is called only if its Verilog is not in the cache."""
    known([simulator], tools.SIMULATORS, "simulator")
    options = options or Options()
    if options.waves:
        options.waves.parent.mkdir(parents=True, exist_ok=True)
    if simulator == "amaranth":
        return AmaranthPlayer(rig(), options)
    return (IcarusPlayer if simulator == "icarus" else VerilatorPlayer)(simulator, rig, options)


class AmaranthPlayer(Player):
    """Amaranth's own simulator, in this process."""

    @elaborating()
    def __init__(self, rig: Rig, options: Options) -> None:
        self._wrapper = Wrapper(rig)
        super().__init__(_described(rig, self._wrapper))
        self._waiting: list[bytes] = []
        self._seen: list[bytes] = []
        hardware = amaranth.Fragment.get(self._wrapper, None)
        if self._wrapper.has_instances:
            raise InputError('Amaranth\'s simulator cannot run Verilog; use "icarus" or "verilator"')
        self._simulator = Simulator(hardware)
        self._simulator.add_testbench(self._testbench)
        if options.waves:
            self._cleanup.enter_context(self._simulator.write_vcd(str(options.waves.with_suffix(".vcd"))))
        self._simulator.advance()  # or Python would warn of a testbench that never started

    async def _testbench(self, context: SimulatorContext) -> None:
        clock, half_period = self._wrapper.domain.clk, 5e-9
        await context.delay(1e-15)
        while True:
            record, held = int.from_bytes(self._waiting.pop(), "little"), None
            for port in self._wrapper.inputs.values():
                record, held = divmod(record, 1 << len(port))
                if context.get(port) != held:
                    context.set(port, held)
            context.set(clock, 0)
            await context.delay(half_period)
            seen = (
                context.get(port).to_bytes(len(port) // 8, "little") for port in self._wrapper.probes.values()
            )
            self._seen.append(b"".join(seen).ljust(self._probe_type.itemsize, b"\0"))
            context.set(clock, 1)
            await context.delay(half_period)

    def _stream(self, blocks: Iterable[Trace]) -> Iterator[tuple[Trace, Trace]]:
        for block in blocks:
            records = self._store(block, np.zeros(length(block), self._input_type))
            self._waiting, self._seen = [record.tobytes() for record in records[::-1]], []
            while len(self._seen) < len(records):
                self._simulator.advance()
            yield block, self._probes(np.frombuffer(b"".join(self._seen), self._probe_type))

    def restart(self) -> None:
        self._simulator.reset()


class CocotbPlayer(Player):
    """Icarus or Verilator in a process of its own, where `sim.checker.testbench` drives the harness."""

    def __init__(self, simulator: str, rig: Callable[[], Rig], options: Options) -> None:
        tools.version(simulator)
        design = elaborated(rig, options)
        super().__init__(design)
        flags, arguments = self._switches(options)
        sources = {f"{harness.TOP}.v": design["harness"][simulator], **design["sources"]}
        compiled = build(simulator, harness.TOP, sources, [*flags, *options.flags], options.afresh)

        with ExitStack() as cleanup:
            self._folder = Path(tempfile.mkdtemp(prefix="aplysia-"))
            cleanup.callback(shutil.rmtree, self._folder, ignore_errors=True)
            if options.waves:
                cleanup.callback(_keep, self._folder / harness.WAVES_FILE, options.waves.absolute())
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
            cleanup.callback(_stop, self._channel, self._process)
            self._owed = 1
            """How many answers the testbench still owes. It gives one whenever it is ready for a block."""
            self._wait()
            self._cleanup.push(cleanup.pop_all())

    @abstractmethod
    def _switches(self, options: Options) -> tuple[list[str], list[str]]:
        """The flags for the compiler, and the arguments for the simulation."""

    def _share(self, cleanup: ExitStack) -> dict[str, int]:
        """More descriptors for the testbench, by the names of their environment variables."""
        return {}

    def restart(self) -> None:
        self._ask(0)
        self._wait()

    def _ask(self, cycles: int, offset: int = 0) -> None:
        with suppress(ConnectionError):  # `_wait` then says why
            self._channel.send_bytes(b"%d %d" % (cycles, offset))
        self._owed += 1

    def _wait(self, but: int = 0) -> None:
        """Wait until the testbench has played every block but the last few."""
        while self._owed > but:
            try:
                self._channel.recv_bytes()
            except (EOFError, ConnectionError):
                raise Failure(f"the simulator has stopped\n{last_words(self._folder)}".strip()) from None
            self._owed -= 1


def _stop(channel: Connection, process: subprocess.Popen[bytes]) -> None:
    channel.close()
    try:
        process.wait(timeout=30)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)


def _keep(waves: Path, target: Path) -> None:
    if waves.exists():  # a simulator that died may have written none
        shutil.move(waves, target.with_suffix(".fst"))


class IcarusPlayer(CocotbPlayer):
    """Hands blocks over in files, and reports X and Z."""

    def _switches(self, options: Options) -> tuple[list[str], list[str]]:
        return [], ["+waves"] if options.waves else []

    def _stream(self, blocks: Iterable[Trace]) -> Iterator[tuple[Trace, Trace]]:
        inputs, probes = self._folder / harness.INPUTS_FILE, self._folder / harness.PROBES_FILE
        self._wait()
        for block in blocks:
            records = self._store(block, np.zeros(length(block), self._input_type))
            # $fread takes the most significant byte first.
            records.view(np.uint8).reshape(len(records), -1)[:, ::-1].copy().tofile(inputs)
            self._ask(len(records))
            self._wait()
            words = np.fromfile(probes, np.uint32)
            # Some file systems flush a file to disk when it is overwritten, but not when it is made anew.
            inputs.unlink()
            probes.unlink()
            seen = self._probes(words[0::2].copy().view(self._probe_type))
            if words[1::2].any():
                unknown = self._probes(words[1::2].copy().view(self._probe_type))
                seen = {name: np.ma.array(values, mask=unknown[name] != 0) for name, values in seen.items()}
            yield block, seen


class VerilatorPlayer(CocotbPlayer):
    """Hands blocks over in shared memory. It has room for two, so the simulator need not wait for us."""

    def _switches(self, options: Options) -> tuple[list[str], list[str]]:
        flags, arguments = (["--trace-fst"], ["--trace"]) if options.waves else ([*harness.UNTIMED], [])
        if options.coverage:
            flags += ["--coverage-line", "--coverage-toggle"]
            arguments += [f"+verilator+coverage+file+{options.coverage.absolute()}"]
        return flags, arguments

    def _share(self, cleanup: ExitStack) -> dict[str, int]:
        fields = [*self.input_fields, *self.probe_fields]
        *offsets, size = harness.array_offsets(fields)
        file = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        memory = np.memmap(file, np.uint8, "w+", shape=2 * size)
        self._rooms: dict[int, dict[str, NDArray[Any]]] = {
            start: {
                field.name: np.ndarray(self.block, field.type, memory, start + offset)
                for field, offset in zip(fields, offsets, strict=True)
            }
            for start in (0, size)
        }
        return {SHARED: file.fileno()}

    def _stream(self, blocks: Iterable[Trace]) -> Iterator[tuple[Trace, Trace]]:
        self._wait()  # for any that an earlier caller left behind
        playing: collections.deque[tuple[Trace, int]] = collections.deque()

        def oldest() -> tuple[Trace, Trace]:
            block, start = playing.popleft()
            self._wait(but=len(playing))
            return block, self._probes(self._rooms[start], length(block))

        for block, start in zip(blocks, itertools.cycle(self._rooms)):
            self._store(block, self._rooms[start])
            self._ask(length(block), start)
            playing.append((block, start))
            if len(playing) == len(self._rooms):
                yield oldest()
        while playing:
            yield oldest()


def _described(rig: Rig, wrapper: Wrapper) -> dict[str, Any]:
    fields = {"inputs": wrapper.input_fields, "probes": wrapper.probe_fields}
    return fields | {"held": wrapper.held, "power_up": rig.power_up or {}}


def elaborated(rig: Callable[[], Rig], options: Options) -> Any:
    """The rig's Verilog and fields, from the cache if the key and our own source files are unchanged."""
    procedural = options.coverage is not None

    @elaborating()
    def elaborate() -> dict[str, Any]:
        wrapper = Wrapper(made := rig())
        sources = {f"{harness.RIG}.v": harness.rig_verilog(wrapper, procedural), **made.sources}
        return _described(made, wrapper) | {"harness": harness.harness_verilog(wrapper), "sources": sources}

    # Only our own files are watched for edits, so a key cannot vouch for anybody else's rig.
    if options.key is None or not getattr(rig, "func", rig).__module__.startswith("aplysia."):
        return elaborate()
    layers = [Path(__file__).parents[2] / layer for layer in ("golden", "hdl", "boards", "sim")]
    sources = digest(files=[file for layer in layers for file in layer.rglob("*.py")])
    return remembered(elaborate, "elaborated", options.key, procedural, sources, amaranth.__version__)
