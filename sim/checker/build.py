"""Compiling Verilog for Icarus or Verilator, once for each content, into the user's cache."""

import logging
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cocotb_tools.config as cocotb_config
from filelock import FileLock

from aplysia.golden.cache import cache_folder, digest
from aplysia.golden.errors import Failure
from aplysia.sim.checker import tools

_SWITCHES = re.compile(r"^VM_(?:TIMING|COVERAGE|TRACE|USER_CFLAGS)(?:.*\\\n)*.*", re.MULTILINE)


class Build(NamedTuple):
    """A compiled simulation that cocotb can drive."""

    simulator: str
    top: str
    program: Path


def build(simulator: str, top: str, sources: Mapping[str, str], flags: Sequence[str] = ()) -> Build:
    """Compile `sources`, the text of each file by its name, with extra `flags` for the compiler.

    On Verilator cocotb sees only signals marked public, unless `flags` has `--public-flat-rw`.
    """
    toolchain = (simulator, tools.version(simulator), str(cocotb_config.libs_dir))
    folder = (
        cache_folder()
        / "builds"
        / digest(toolchain, top, dict(sources), tuple(flags), files=[Path(__file__)])
    )
    program = folder / "simulation"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not program.exists():
            logging.getLogger(__name__).info("building for %s; later runs find it in the cache", simulator)
            work = folder / "work"
            shutil.rmtree(work, ignore_errors=True)
            work.mkdir()
            for name, text in sources.items():
                (work / name).write_text(text)
            if simulator == "icarus":
                _icarus(work, top, [*flags, *sources])
            else:
                _verilator(
                    work, top, [*flags, *sources], runtime=cache_folder() / "builds" / digest(toolchain)
                )
            for name in (*sources, program.name):
                (work / name).replace(folder / name)
            shutil.rmtree(work)
    return Build(simulator, top, program)


def _icarus(work: Path, top: str, arguments: Sequence[str]) -> None:
    (work / "timescale.f").write_text("+timescale+1ns/1ps\n")
    _call(work, "iverilog", "-g2012", "-f", "timescale.f", "-s", top, "-o", "simulation", *arguments)


def _verilator(work: Path, top: str, arguments: Sequence[str], runtime: Path) -> None:
    libraries = cocotb_config.libs_dir
    _call(
        work,
        *("verilator", "--cc", "--exe", "--vpi", "--timing", "--timescale", "1ns/1ps", "-O3", "-Mdir", "."),
        *(
            "--prefix",
            "Vtop",
            "--top-module",
            top,
            "-o",
            "simulation",
            "-Wno-fatal",
            "-Wno-lint",
            "-Wno-style",
        ),
        *("--output-split", "200000", "--output-split-cfuncs", "2000"),
        *("-LDFLAGS", f"-Wl,-rpath,{libraries} -L{libraries} -lcocotbvpi_verilator"),
        str(cocotb_config.share_dir / "lib" / "verilator" / "verilator.cpp"),
        *arguments,
    )
    # Verilator's own library takes longer to compile than most designs, so builds that would
    # compile it with the same switches share its object files.
    makefiles = (work / "Vtop_classes.mk").read_text() + (work / "Vtop.mk").read_text()
    runtime /= digest(_SWITCHES.findall(makefiles))
    runtime.mkdir(parents=True, exist_ok=True)
    with FileLock(runtime / "lock"):
        for compiled in runtime.glob("*.o"):
            shutil.copyfile(compiled, work / compiled.name)
    _call(work, "make", "-f", "Vtop.mk", f"-j{os.cpu_count()}", "OPT_FAST=-O1", "OPT_GLOBAL=-O2")
    with FileLock(runtime / "lock"):
        for compiled in work.glob("verilated*.o"):
            compiled.replace(runtime / compiled.name)


def _call(work: Path, *command: str) -> None:
    environment = os.environ | {"PATH": tools.search_path(), "MAKEFLAGS": ""}
    done = subprocess.run(
        command, cwd=work, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode:
        log = work / "build.log"
        log.write_text(done.stdout)
        causes = [line for line in done.stdout.splitlines() if "error" in line.lower()]
        raise Failure(f"{command[0]} failed: {causes[0] if causes else 'no cause given'} (see {log})")
