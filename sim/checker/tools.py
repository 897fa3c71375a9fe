"""Finding the simulators, and saying in one line what is wrong with one that cannot be used."""

import functools
import os
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

from aplysia.golden.errors import InputError


class Unavailable(InputError):
    """A simulator is missing or too old."""


class _Needs(NamedTuple):
    program: str
    oldest: str
    package: str


NEEDS = {
    "verilator": _Needs("verilator", "5.036", "verilator cxx-compiler make zlib lz4-c"),  # cocotb's minimum
    "icarus": _Needs("iverilog", "11.0", "iverilog"),
}
SIMULATORS = (*NEEDS, "amaranth")
"""Fastest first. Amaranth's own simulator needs no other program."""

_NOT_OURS = re.compile(
    r"(COCOTB|GPI|PYGPI|VERILATOR|IVERILOG|VVP|SYSTEMC|VM|VK|USER)_\w+|COVERAGE(_RCFILE)?|RANDOM_SEED|GUI"
    r"|LIBPYTHON_LOC|(GNU)?MAKE(FLAGS|FILES)|OPT|OBJCACHE"
)
_ONLY_AMARANTH = (
    "without Verilator or Icarus, RTL runs in Amaranth's own simulator, which takes minutes where Verilator "
    "takes a second. `aplysia doctor` says how to get them. If the model alone will do, use --engine golden"
)


def search_path() -> str:
    """The PATH for tools. It starts beside Python, so that a conda environment works without activation."""
    return os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])


def environment() -> dict[str, str]:
    """The environment for tools, without what the user has set for simulations and makefiles of their own."""
    ours = {name: value for name, value in os.environ.items() if not _NOT_OURS.fullmatch(name)}
    return ours | {"PATH": search_path()}


def find(program: str) -> str | None:
    """The full path of a program, if it is installed."""
    return shutil.which(program, path=search_path())


@functools.cache
def _version_of(path: str) -> str:
    # Verilator's script cannot start the program beside it if their path has a space.
    said = subprocess.run(
        [shutil.which(f"{Path(path).resolve()}_bin") or path, "-V"],
        capture_output=True,
        text=True,
        env=environment(),
    )
    found = re.search(r"\d+\.\d+", said.stdout)
    return found.group() if found else "0.0"


def version(simulator: str) -> str:
    """The version of Icarus or Verilator. Raises `Unavailable` if it is missing or too old."""
    needs = NEEDS[simulator]
    cure = f"run `conda install -c conda-forge {needs.package}`, or use the far slower --engine amaranth"
    path = find(needs.program)
    if path is None:
        raise Unavailable(f"{needs.program} is not installed: {cure}")
    found = _version_of(path)
    if [int(part) for part in found.split(".")] < [int(part) for part in needs.oldest.split(".")]:
        raise Unavailable(f"{needs.program} {found} is too old, {needs.oldest} or later is needed: {cure}")
    if simulator == "verilator" and not (find("make") and find("c++")):
        raise Unavailable(f"verilator needs make and a C++ compiler: {cure}")
    return found


def fastest() -> str:
    """The fastest simulator that can be used here."""
    for simulator in NEEDS:
        try:
            version(simulator)
        except Unavailable:
            continue
        return simulator
    warnings.warn(_ONLY_AMARANTH, stacklevel=1)
    return "amaranth"
