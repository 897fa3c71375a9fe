"""What every command shares."""

import importlib.metadata
import os
import subprocess
import sys

from aplysia.commands import DEFAULTS
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.temperon.params import TemperonParams


def test_a_reader_that_has_gone_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "aplysia", "doctor", "--quick"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "aplysia", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert imported & {"numpy", "numba", "amaranth", "cocotb", "matplotlib"} == set()


def test_version():
    said = subprocess.check_output([sys.executable, "-m", "aplysia", "--version"], text=True)
    assert said == f"aplysia {importlib.metadata.version('aplysia')}\n"


def test_doctor_names_the_extra_that_is_missing(aplysia, monkeypatch):
    real = importlib.metadata.version
    monkeypatch.setattr(importlib.metadata, "version", lambda name: real(name.replace("pyarrow", "absent")))
    figures = aplysia("doctor", "--quick", "--json").figures
    assert figures["parquet"] == {"state": "unavailable", "detail": "pip install 'aplysia[parquet]'"}
    assert figures["sklearn"]["state"] == "found"


def test_the_help_has_the_real_defaults():
    real = vars(TemperonParams()) | vars(LilartiParams())
    del real["lanes"]
    assert {name: repr(value) for name, value in DEFAULTS.items()} == {k: repr(v) for k, v in real.items()}


def test_every_listed_name_imports_without_the_extras():
    hide = "import sys; sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'amaranth_boards', 'pyarrow']))"
    subprocess.run([sys.executable, "-c", f"{hide}; from aplysia import *; Temperon"], check=True)
