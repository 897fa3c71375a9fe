"""The stage `turnaround`: how long the quick regression takes after each edit of the guide to a new rule."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import aplysia
from aplysia.golden.errors import Failure
from aplysia.sim.executor import Executor
from aplysia.sim.signoff.stage import LAYERS, SIM, Section, table

GUIDE = Path("docs/changing-a-rule.md")
LIMIT = 60

_DIFF = re.compile(r"^```diff\n--- (\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


class Edit(NamedTuple):
    """One `diff` block of the guide."""

    file: Path
    old: str
    new: str


def read_edits(guide: Path) -> list[Edit]:
    """The guide's edits, in order."""

    def side(lines: str, signs: str) -> str:
        return "".join(line[1:] for line in lines.splitlines(keepends=True) if line[0] in signs)

    blocks = _DIFF.findall(guide.read_text())
    return [Edit(Path(file), side(lines, " -"), side(lines, " +")) for file, lines in blocks]


class Copy:
    """The package's sources in `folder`, to edit and to run there."""

    def __init__(self, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        self._folder, self._environment = (
            folder,
            {**os.environ, **(environment or {}), "PYTHONPATH": str(folder)},
        )
        layers = {layer: SIM.with_name(layer) for layer in (*LAYERS, "lab")}
        for name, source in {"": Path(aplysia.__file__).parent, **layers}.items():
            skip = shutil.ignore_patterns("__pycache__")
            shutil.copytree(source, folder / "aplysia" / name, ignore=skip, dirs_exist_ok=True)

    def apply(self, edit: Edit) -> None:
        """Make an edit, whose old lines must stand in its file just once."""
        path = self._folder / "aplysia" / edit.file
        if (text := path.read_text()).count(edit.old) != 1:
            raise Failure(f"{edit.file} does not have the lines that the guide changes")
        path.write_text(text.replace(edit.old, edit.new))

    def regress(self, *words: str) -> tuple[int, dict[str, Any]]:
        """The exit status and the figures of `aplysia regress`."""
        command = [sys.executable, "-m", "aplysia", "regress", *words, "--json"]
        done = subprocess.run(
            command, cwd=self._folder, env=self._environment, capture_output=True, text=True
        )
        if not done.stdout:
            raise Failure(f"aplysia regress gave no figures: {done.stderr}")
        return done.returncode, json.loads(done.stdout)


def run(executor: Executor) -> Section:
    """An edit to the hardware alone must give a mismatch, and the same edit to the model a pass."""
    rows, passed = [], True
    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
        copy = Copy(Path(folder), {"APLYSIA_CACHE": str(Path(folder, "cache"))})
        warmed = set()
        for edit in read_edits(GUIDE):
            layer, suite = edit.file.parts[:2]
            if suite not in warmed:
                passed &= copy.regress(suite)[0] == 0
                warmed.add(suite)
            copy.apply(edit)
            began, before = time.perf_counter(), os.times()
            _, figures = copy.regress(suite)
            seconds, cpu = time.perf_counter() - began, sum(os.times()[:4]) - sum(before[:4])
            right = figures["mismatches"] > 0 if layer == "hdl" else figures["passed"] == figures["cases"]
            passed &= right and seconds < LIMIT
            answer = f"{figures['cases'] - figures['passed']} of {figures['cases']} cases fail"
            rows.append([f"`{edit.file}`", answer, f"{seconds:.0f} s", f"{cpu:.0f} s"])
    text = table(["After the edit to", "Answer", "Time", "CPU time"], rows)
    return Section(
        f"{text}\n\nOn {os.cpu_count()} cores, under a load average of {os.getloadavg()[1]:.1f}.", passed
    )
