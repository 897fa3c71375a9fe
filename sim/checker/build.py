"""Compiling Verilog for Icarus or Verilator, once for each content, into the user's cache.

Both compilers paste paths into shell commands and makefiles, where a space would split them.
So they see only short relative paths, and reach their own files through links.
"""

import logging
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cocotb_tools.config as cocotb_config

from aplysia.golden import cache
from aplysia.golden.errors import Failure
from aplysia.sim.checker import tools

_SWITCHES = re.compile(r"^VM_(?:TIMING|COVERAGE|TRACE|USER_CFLAGS)(?:.*\\\n)*.*", re.MULTILINE)
_CAUSE = re.compile(r"^.*(?:error|\*\*\*|sorry|not found|no such).*", re.MULTILINE | re.IGNORECASE)
_PROGRAM = "simulation"
_VERILATOR = ("--timing", "--timescale", "1ns/1ps", "-Wno-fatal", "-Wno-lint", "-Wno-style")


class Build(NamedTuple):
    """A compiled simulation that cocotb can drive."""

    simulator: str
    top: str
    program: Path


def build(
    simulator: str, top: str, sources: Mapping[str, str], flags: Sequence[str] = (), afresh: bool = False
) -> Build:
    """Compile `sources`, the text of each file by its name, with extra `flags` for the compiler.

    On Verilator cocotb sees only signals marked public, unless `flags` has `--public-flat-rw`.
    A source named `main.cpp` takes the place of cocotb's main program.
    """
    toolchain = (
        simulator,
        tools.version(simulator),
        tools.find(tools.NEEDS[simulator].program),
        cocotb_config.libs_dir,
    )

    def fill(folder: Path) -> None:
        logging.getLogger(__name__).info("building for %s; later runs find it in the cache", simulator)
        work = folder / "work"
        arguments = [*flags, *write_sources(work, sources)]
        if simulator == "icarus":
            icarus(work, top, arguments)
        else:
            _verilate(work, top, arguments, toolchain)
        (work / _PROGRAM).replace(folder / _PROGRAM)
        shutil.rmtree(work)

    key = toolchain, top, dict(sources), tuple(flags), cache.digest(files=[Path(__file__)])
    if afresh and (found := cache.find("builds", key)):
        shutil.rmtree(found, ignore_errors=True)
    return Build(simulator, top, cache.cached(fill, "builds", key) / _PROGRAM)


def write_sources(work: Path, sources: Mapping[str, str]) -> list[str]:
    """Write the files into a folder, under names that are safe in a command, and return those."""
    work.mkdir(exist_ok=True)
    names = [re.sub(r"[^\w.]", "_", name, flags=re.ASCII) for name in sources]
    names = [name if names.count(name) == 1 else f"{number}_{name}" for number, name in enumerate(names)]
    for name, text in zip(names, sources.values(), strict=True):
        (work / name).write_text(text, "utf-8", "replace")
    return names


def icarus(work: Path, top: str, arguments: Sequence[str]) -> Path:
    """Compile for Icarus in a folder, and return the program."""
    (work / "timescale.f").write_text("+timescale+1ns/1ps\n")
    if (parts := _installed("iverilog").parents[1] / "lib" / "ivl").is_dir():
        (work / "ivl").symlink_to(parts)
        arguments = ["-Bivl", f"-BM{parts}", *arguments]
    _call(work, "iverilog", "-g2012", "-f", "timescale.f", "-s", top, "-o", _PROGRAM, *arguments)
    return work / _PROGRAM


def verilator(work: Path, top: str, arguments: Sequence[str]) -> Path:
    """Run Verilator in a folder, and return the one within it where its files go."""
    link = {}
    if (program := _installed("verilator").with_name("verilator_bin")).exists():
        (work / "linked").symlink_to(program)
        link["VERILATOR_BIN"] = "./linked"
    names = "-Mdir", "objects", "--prefix", "Vtop", "--top-module", top
    _call(work, "verilator", *_VERILATOR, *names, *arguments, **link)
    return work / "objects"


def _installed(program: str) -> Path:
    return Path(tools.find(program) or program).resolve()


def _verilate(work: Path, top: str, arguments: Sequence[str], toolchain: object) -> None:
    if not (work / "main.cpp").exists():
        shutil.copyfile(cocotb_config.share_dir / "lib" / "verilator" / "verilator.cpp", work / "main.cpp")
    switches = ["--cc", "--exe", "--vpi", "-O3", "--no-MMD", "-o", f"../{_PROGRAM}"]
    switches += ["--output-split", "200000", "--output-split-cfuncs", "2000"]
    objects = verilator(work, top, [*switches, *arguments, *({"main.cpp"} - set(arguments))])
    libraries = str(cocotb_config.libs_dir)
    makefiles = (objects / "Vtop_classes.mk").read_text() + (objects / "Vtop.mk").read_text()
    (objects / "root").symlink_to(re.findall(r"^VERILATOR_ROOT = (.*)", makefiles, re.MULTILINE)[0])
    linking = ["-Xlinker", "-rpath", "-Xlinker", libraries, f"-L{libraries}", "-lcocotbvpi_verilator"]

    # Verilator's own library takes longer to compile than most designs, so builds that would
    # compile it with the same switches share its object files.
    runtime = "builds", toolchain, _SWITCHES.findall(makefiles)
    if found := cache.find(*runtime):
        _copy_runtime(found, objects)
    _call(
        objects,
        *("make", "-f", "Vtop.mk", f"-j{os.cpu_count()}", "OPT_FAST=-O1", "OPT_GLOBAL=-O2"),
        *_mended_specs(objects),
        *("CURDIR=.", "VERILATOR_ROOT=root", f"USER_LDLIBS={shlex.join(linking).replace('$', '$$')}"),
    )
    cache.cached(lambda folder: _copy_runtime(objects, folder), *runtime)


def _mended_specs(objects: Path) -> list[str]:
    """Words for make. conda writes its folder into GCC's specs as it stands, and a space there splits it."""
    prefix = _installed("verilator").parents[1]
    for specs in prefix.glob("lib/gcc/*/*/conda.specs") if " " in str(prefix) else ():
        mended = specs.read_text().replace(str(prefix), str(prefix).replace(" ", "\\ "))
        (objects / "mended").write_text(mended)
        return ["USER_CPPFLAGS=-specs=./mended", "USER_LDFLAGS=-specs=./mended"]
    return []


def _copy_runtime(source: Path, target: Path) -> None:
    for compiled in source.glob("verilated*.o"):
        shutil.copyfile(compiled, target / compiled.name)


def _call(work: Path, *command: str, **settings: str) -> None:
    """Run a compiler in a folder. Raises `Failure` with its first complaint."""
    log = work / "build.log"
    with log.open("wb") as file:
        environment = tools.environment() | dict.fromkeys(("TMP", "TMPDIR", "TEMP"), ".") | settings
        done = subprocess.run(command, cwd=work, env=environment, stdout=file, stderr=file)
    if done.returncode:
        said = log.read_text(errors="replace")
        causes = _CAUSE.findall(said) or said.splitlines()[-1:] or [f"exit status {done.returncode}"]
        raise Failure(f"{command[0]} failed: {causes[0]} (see {log})")
