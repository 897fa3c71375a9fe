"""cocotb tests of a package's wrapper, with cocotbext-axi as the client on both streams."""

import itertools
import logging
import os
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

from aplysia.boards.package import RESET_PORTS, Package
from aplysia.sim.checker.build import build
from aplysia.sim.checker.launch import run_tests

_MANIFEST, _IDLE, _STALL = "APLYSIA_MANIFEST", "APLYSIA_IDLE", "APLYSIA_STALL"
_CLOCK_NS, _PATIENCE, _AFTERMATH = 10, 100_000, 100


def run(simulator: str, manifest: Path, folder: Path, idle: float, stall: float) -> int:
    """Send a package its own vectors, idling and stalling in those shares of the cycles.

    Returns how many tests ran, and raises `Failure` if one fails.
    """
    package = Package.read(manifest)
    files = [manifest.parent / package.files[job] for job in ("wrapper", "core")]
    flags = ["--public-flat-rw"] if simulator == "verilator" else []
    compiled = build(simulator, package.top, {file.name: file.read_text() for file in files}, flags)
    settings = {_MANIFEST: str(manifest.absolute()), _IDLE: str(idle), _STALL: str(stall)}
    return run_tests(compiled, __name__, folder, settings)


@cocotb.test()
async def gives_the_expected_outputs_and_no_more(wrapper: Any) -> None:
    """Every input is taken, and the outputs are the model's."""
    manifest = Path(os.environ[_MANIFEST])
    package = Package.read(manifest)

    def beats(job: str) -> list[bytes]:
        file = manifest.parent / package.files[job]
        return [bytes.fromhex(line)[::-1] for line in file.read_text().split()] if file.exists() else []

    logging.getLogger(f"cocotb.{package.top}").setLevel(logging.WARNING)
    reset, active = wrapper[RESET_PORTS[package.reset]], package.reset == "high"
    source = AxiStreamSource(AxiStreamBus.from_prefix(wrapper, "s_axis"), wrapper.clk, reset, active)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(wrapper, "m_axis"), wrapper.clk, reset, active)
    for seed, (end, share) in enumerate([(source, _IDLE), (sink, _STALL)]):
        pauses = np.random.default_rng(seed).random(1009) < float(os.environ[share])
        end.set_pause_generator(itertools.cycle(pauses.tolist()))
    reset.value = active
    Clock(wrapper.clk, _CLOCK_NS, "ns", impl="gpi").start(start_high=False)
    await ClockCycles(wrapper.clk, 2)
    reset.value = not active

    await source.send(b"".join(beats("load") + beats("inputs")))
    for number, expected in enumerate(beats("outputs")):
        seen = bytes((await with_timeout(sink.recv(), _PATIENCE * _CLOCK_NS, "ns")).tdata)
        assert seen == expected, f"output {number} is {seen[::-1].hex()}, not {expected[::-1].hex()}"
    await ClockCycles(wrapper.clk, _AFTERMATH)
    assert source.idle(), "an input was never taken"
    assert sink.empty(), "there is an output too many"
