"""A user's own Verilog, edited or synthesised, in place of the Verilog that `aplysia verilog` wrote."""

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aplysia.boards.package import Package
from aplysia.golden.errors import InputError
from aplysia.sim.checker import tools
from aplysia.sim.checker.build import build
from aplysia.sim.checker.rig import Rig
from aplysia.sim.external import external_rig
from aplysia.sim.regress.stand import Problem, Verdict

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_MODULE = re.compile(r"\bmodule\s+(\\\S+|\w+)")
_OUTCOME = re.compile(r"\b(?:PASS:|FAIL:|FAIL in cycle).*")


class UserVerilog(NamedTuple):
    """The text of each file by its name, and the package that fixes its design and its ports."""

    package: Package
    sources: dict[str, str]
    unmodelled: str
    """Why no model can follow it, if none can. Then only its package's testbench checks it."""
    stored: dict[str, str]
    """In that case, the testbench and its vectors, by their places in the package."""

    @classmethod
    def read(cls, paths: Sequence[Path]) -> "UserVerilog":
        """Verilog files, and a package's folder or manifest unless the first file lies within one.

        A file takes the place of any of the package's own that defines the same module.
        """
        packages = [path for path in paths if path.is_dir() or path.suffix.lower() == ".json"]
        texts = {path: path.read_text("utf-8-sig", "replace") for path in paths if path not in packages}
        packages = packages or [
            folder for folder in paths[0].absolute().parents[:2] if any(folder.glob("*.core"))
        ]
        if len(packages) != 1:
            raise InputError(
                f"{paths[0]}: name one folder from `aplysia verilog` as well, which says what design this is"
            )
        manifest = _manifest(packages[0])
        package = Package.read(manifest)

        def files(*jobs: str) -> dict[str, str]:
            places = (package.files[job] for job in jobs)
            return {place: (manifest.parent / place).read_text("utf-8-sig", "replace") for place in places}

        own = files("wrapper", "core")
        defined = {module for text in texts.values() for module in _modules(text)}
        kept = {name: text for name, text in own.items() if not defined & _modules(text)}
        if texts and len(kept) == len(own):
            raise InputError(
                f"{next(iter(texts))}: it defines neither {package.top} nor any module within it"
            )
        given = {
            f"user{number}{path.suffix or '.v'}": text for number, (path, text) in enumerate(texts.items())
        }
        unmodelled = _unmodelled(package, json.loads(manifest.read_bytes()))
        stored = files("testbench", "inputs", "outputs") if unmodelled else {}
        return cls(package, kept | given, unmodelled, stored)

    @property
    def suite(self) -> str:
        """The suite that tests it."""
        return self.package.design.name

    @property
    def design(self) -> dict[str, Any]:
        """Its parameters."""
        return dict(vars(self.package.design.params))

    def rig(self) -> Rig:
        """It, seen at its ports."""
        return external_rig(self.package.top, self.sources, self.package.reset)

    def run_testbench(self, simulator: str) -> Verdict:
        """Play the stored vectors, which the model of the release that wrote the package worked out."""
        started, testbench = time.perf_counter(), self.stored[self.package.files["testbench"]]
        sources, flags, runner = {"testbench.v": testbench, **self.sources}, [], ["vvp", "-n"]
        if simulator == "verilator":  # with a main program of its own in place of cocotb's
            sources["main.cpp"], flags, runner = "", ["--main"], []
        program = build(simulator, f"{self.package.prefix}_tb", sources, flags).program
        with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
            Path(folder, "tb").mkdir()
            for place, text in self.stored.items():
                Path(folder, place).write_text(text, "utf-8")
            done = subprocess.run(
                [*runner, program], cwd=folder, env=tools.environment(), capture_output=True
            )
        said = _OUTCOME.findall((done.stdout + done.stderr).decode(errors="replace"))
        outcome = said[-1] if said else f"the testbench ended with status {done.returncode} and no verdict"
        passed = not done.returncode and outcome.startswith("PASS")
        problem: Problem = "" if passed else "mismatch" if said else "crash"
        return Verdict(problem, outcome, seconds=time.perf_counter() - started)


def _manifest(path: Path) -> Path:
    """The manifest of the one package in a folder, or the file itself."""
    found = [core.with_suffix(".json") for core in path.glob("*.core")] if path.is_dir() else [path]
    if len(found) != 1:
        raise InputError(f"{path} holds {len(found)} packages; name the PREFIX.json of one")
    return found[0]


def _unmodelled(package: Package, manifest: dict[str, Any]) -> str:
    if manifest.get("revision", 1) != package.design.revision:
        return "the package holds another revision of the design than today's model"
    if "network" in manifest:
        return "the package holds a trained network"
    if package.bare:
        return "a bare network has no register bus"
    return f"the package is behind {package.bus}, not streams" if package.has_driver else ""


def _modules(text: str) -> set[str]:
    return set(_MODULE.findall(_COMMENT.sub("", text)))
