"""Starting a compiled simulation under cocotb."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import cocotb_tools.config as cocotb_config
from cocotb_tools.check_results import get_results
from find_libpython import find_libpython

from aplysia.golden.errors import Failure, InputError
from aplysia.sim.checker import tools
from aplysia.sim.checker.build import Build

LOG = "simulator.log"
_RESULTS = "results.xml"


def launch(
    build: Build,
    module: str,
    folder: Path,
    *,
    environment: Mapping[str, str] | None = None,
    arguments: Sequence[str] = (),
    descriptors: Sequence[int] = (),
) -> subprocess.Popen[bytes]:
    """Start the cocotb tests of the Python `module` in `folder`, where the simulator's `LOG` goes.

    The simulator gets its own session, so that Ctrl-C reaches only us and its state can still be saved.
    """
    libpython = find_libpython()
    if libpython is None:
        raise InputError(
            "cocotb needs a Python with a shared libpython: install one, or use --engine amaranth"
        )
    command = [str(build.program)]
    if build.simulator == "icarus":
        command = ["vvp", "-m", cocotb_config.lib_entry("vpi", "icarus"), *command, "-fst"]
    settings = {
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        "PYGPI_PYTHON_BIN": sys.executable,
        "GPI_USERS": f"{libpython};{cocotb_config.pygpi_entry_point()}",
        "COCOTB_TOPLEVEL": build.top,
        "COCOTB_TEST_MODULES": module,
        "COCOTB_RESULTS_FILE": _RESULTS,
        "COCOTB_LOG_LEVEL": "WARNING",  # so that the end of the log is about the design
        "GPI_LOG_LEVEL": "WARNING",
        "COCOTB_REWRITE_ASSERTION_FILES": "",
        "COCOTB_TRUST_INERTIAL_WRITES": str(int(build.simulator == "verilator")),
    }
    with (folder / LOG).open("wb") as log:
        return subprocess.Popen(
            [*command, *arguments],
            cwd=folder,
            env={**tools.environment(), **settings, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            pass_fds=descriptors,
            start_new_session=True,
        )


def last_words(folder: Path) -> str:
    """The end of a simulator's log."""
    return "\n".join((folder / LOG).read_text(errors="replace").splitlines()[-40:])


def run_tests(build: Build, module: str, folder: Path, environment: Mapping[str, str] | None = None) -> int:
    """Run the cocotb tests of `module` to their end, and return how many there were.

    A simulator exits with 0 when tests fail or none is found, so the results file decides.
    """
    results = folder / _RESULTS
    results.unlink(missing_ok=True)
    simulator = launch(build, module, folder, environment=environment)
    try:
        status = simulator.wait()
    finally:
        simulator.kill()
    tests, failed = get_results(results) if results.exists() else (0, 0)
    if status or failed or not tests:
        raise Failure(
            f"{module} on {build.simulator}: {failed} of {tests} tests failed\n{last_words(folder)}"
        )
    return tests
