"""Timing the command line from outside, as a user meets it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

from aplysia.golden.errors import Failure


class Timing(NamedTuple):
    """A command's JSON figures, its time from start to exit, and its peak memory."""

    figures: dict[str, Any]
    seconds: float
    megabytes: float


def time_command(*words: object) -> Timing:
    """Run `aplysia WORDS --json` in an empty folder."""
    command = [sys.executable, "-m", "aplysia", *map(str, words), "--json"]
    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            raise Failure(f"{' '.join(command[2:])} failed: {errors.read().decode().strip()}")
    figures = {} if "--help" in command else json.loads(printed)
    return Timing(figures, seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
