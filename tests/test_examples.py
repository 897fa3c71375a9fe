"""The projects in examples/, by their own `run.sh`."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from aplysia.sim.checker.tools import search_path

EXAMPLES = Path(__file__).parents[1] / "examples"


def follow(aplysia, name, skip=None):
    """What the last line prints."""
    os.chdir(shutil.copytree(EXAMPLES, "examples") / Path(name))
    for program, *words in map(shlex.split, Path("run.sh").read_text().splitlines()):
        if program != "aplysia":
            tools = os.environ | {"PATH": search_path()}
            said = subprocess.check_output([program, *words], env=tools, text=True)
        elif words[0] != skip:
            status, said, complaint = aplysia(*words)
            assert status == 0, said + complaint
    return said


def test_the_table_gives_a_net_that_fits(aplysia):
    assert "fits icebreaker" in follow(aplysia, "table", skip="build")


@pytest.mark.signoff
def test_the_table_gives_a_bitstream(aplysia):
    follow(aplysia, "table")
    figures = json.loads(Path("chip/build.json").read_text())
    assert figures["at_clock"]["samples_answered_per_second"] > 10_000
    assert figures["samples_answered_per_second"] > figures["samples_learned_per_second"]


def test_the_verilog_top_names_three_machines_and_learns(aplysia):
    assert re.findall(r"state (\d)", follow(aplysia, "verilog-top")) == ["0", "2", "1", "0"]
    assert len(Path("top.v").read_text().splitlines()) < 25
