"""cocotb tests of a package's wrapper, with cocotbext-axi as the client on both streams."""

import itertools
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from aplysia.boards.package import RESET_PORTS, Package
from aplysia.sim.checker.build import build
from aplysia.sim.checker.launch import run_tests

_MANIFEST, _IDLE, _STALL = "APLYSIA_MANIFEST", "APLYSIA_IDLE", "APLYSIA_STALL"
_CLOCK_NS, _AFTERMATH = 10, 100
PATIENCE_NS = 100_000 * _CLOCK_NS


def run(simulator: str, manifest: Path, folder: Path, idle: float, stall: float) -> int:
    """Send a package its own vectors, idling and stalling in those shares of the cycles.

    A package behind a memory bus gets the test of `sim.buses`.
    Returns how many tests ran, and raises `Failure` if one fails.
    """
    package = Package.read(manifest)
    files = [manifest.parent / package.files[job] for job in ("wrapper", "core")]
    flags = ["--public-flat-rw"] if simulator == "verilator" else []
    compiled = build(simulator, package.top, {file.name: file.read_text() for file in files}, flags)
    settings = {_MANIFEST: str(manifest.absolute()), _IDLE: str(idle), _STALL: str(stall)}
    return run_tests(compiled, "aplysia.sim.buses" if package.has_driver else __name__, folder, settings)


class Setting:
    """What `run` gives a cocotb test: the package, its vectors, and how often to idle and to stall."""

    def __init__(self, wrapper: Any) -> None:
        self._manifest, self._rng = Path(os.environ[_MANIFEST]), np.random.default_rng(0)
        self.wrapper, self.package = wrapper, Package.read(self._manifest)
        self.idle, self.stall = float(os.environ[_IDLE]), float(os.environ[_STALL])
        self.reset = wrapper[RESET_PORTS[self.package.reset]], self.package.reset == "high"
        """The port, and the level at which it is active."""
        logging.getLogger(f"cocotb.{self.package.top}").setLevel(logging.WARNING)

    def beats(self, job: str) -> list[bytes]:
        """The transfers in one of the package's files."""
        file = self._manifest.parent / self.package.files[job]
        return [bytes.fromhex(line)[::-1] for line in file.read_text().split()]

    def pauses(self, share: float) -> Iterator[bool]:
        """Whether to pause, for each cycle."""
        return itertools.cycle((self._rng.random(1009) < share).tolist())

    async def start(self) -> None:
        """Start the clock, and reset the design."""
        reset, active = self.reset
        reset.value = active
        Clock(self.wrapper.clk, _CLOCK_NS, "ns", impl="gpi").start(start_high=False)
        await ClockCycles(self.wrapper.clk, 2)
        reset.value = not active


def _frames(beats: list[bytes], size: int) -> Iterator[AxiStreamFrame]:
    """Transfers as packets. After `size` bytes of `tdata`, each may have `tlast` and then `tuser`."""
    data = b""
    for beat in beats:
        data += beat[:size]
        if beat[size : size + 1] != b"\0":
            yield AxiStreamFrame(data, tuser=int.from_bytes(beat[size + 1 :], "little"))
            data = b""


@cocotb.test()
async def gives_the_expected_outputs_and_no_more(wrapper: Any) -> None:
    """Every input is taken, and the outputs are the model's."""
    setting = Setting(wrapper)
    source = AxiStreamSource(AxiStreamBus.from_prefix(wrapper, "s_axis"), wrapper.clk, *setting.reset)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(wrapper, "m_axis"), wrapper.clk, *setting.reset)
    source.set_pause_generator(setting.pauses(setting.idle))
    sink.set_pause_generator(setting.pauses(setting.stall))
    await setting.start()

    for frame in _frames(setting.beats("inputs"), source.byte_lanes):
        await source.send(frame)
    for number, frame in enumerate(_frames(setting.beats("outputs"), sink.byte_lanes)):
        expected = bytes(frame.tdata)
        seen = bytes((await with_timeout(sink.recv(), PATIENCE_NS, "ns")).tdata)
        assert seen == expected, f"output {number} is {seen[::-1].hex()}, not {expected[::-1].hex()}"
    await ClockCycles(wrapper.clk, _AFTERMATH)
    assert source.idle(), "an input was never taken"
    assert sink.empty(), "there is an output too many"
