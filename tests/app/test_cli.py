"""What every command shares."""

import dataclasses
import importlib.metadata
import os
import subprocess
import sys

import pytest

from aplysia.boards import designs
from aplysia.cli import make_parser
from aplysia.commands import chosen_design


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


@pytest.mark.parametrize("name", designs.names())
def test_every_parameter_is_an_option_whose_help_has_its_default(name):
    parser = make_parser(["verilog"])
    text = " ".join(parser._subparsers._group_actions[0].choices["verilog"].format_help().split())
    for field in dataclasses.fields(designs.find(name).params_type):
        option = f"--{field.name.replace('_', '-')}"
        words, value = ([option], True) if field.type is bool else ([option, "3"], 3)
        assert chosen_design(parser.parse_args(["verilog", name, *words])) == {field.name: value}
        assert field.type is bool or not field.default or f"(default: {field.default})" in text


def test_a_console_that_lacks_a_letter_still_gets_the_summary(tmp_path):
    (tmp_path / "t.csv").write_text("x,kind\n" + "0.1,Ω\n0.9,b\n" * 8, "utf-8")
    command = [sys.executable, "-m", "aplysia", "train", "--data", "t.csv", "--epochs", "1"]
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    done = subprocess.run(command, capture_output=True, cwd=tmp_path, env=environment, check=True)
    assert rb"\u03a9" in done.stdout


def test_every_listed_name_imports_without_the_extras():
    hide = "import sys; sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'amaranth_boards', 'pyarrow']))"
    hide += "; sys.modules['river'] = None"
    subprocess.run([sys.executable, "-c", f"{hide}; from aplysia import *; Temperon"], check=True)
