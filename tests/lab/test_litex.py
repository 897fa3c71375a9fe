"""examples/litex: a VexRiscv boots in LiteX's simulator, and works a core through its C driver."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import aplysia as api
from aplysia.sim.checker.tools import search_path

EXAMPLE = Path(__file__).parents[2] / "examples" / "litex"
ROUNDS = 5


@pytest.mark.signoff
@pytest.mark.parametrize("bus", ["wishbone", "axi-lite"])
def test_the_firmware_gets_the_models_answers_before_and_after_it_teaches(tmp_path, monkeypatch, bus):
    monkeypatch.chdir(tmp_path)
    made = runpy.run_path(str(EXAMPLE / "prepare.py"))
    written = api.write_verilog("lilarti", "ip", network=made["network"], bus=bus, prefix="iris", force=True)
    command = ["timeout", "--signal=KILL", "600", sys.executable, EXAMPLE / "system.py"]  # and the simulator
    done = subprocess.run(
        command,
        env=os.environ | {"PATH": search_path()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    printed = re.findall(r"^(?:at power-up|taught|restored): +(\S+)$", done.stdout, re.MULTILINE)

    model, words, labels = written.package.design.model(), made["words"], np.array(made["labels"])[:, None]
    tests, lessons = made["tests"], np.tile(made["lessons"], ROUNDS)

    def line():
        pairs = zip(model.answer(words[tests]).classes[:, 0], labels[tests, 0], strict=True)
        return "".join("?" if found < 0 else str(found) if found == right else "X" for found, right in pairs)

    before = line()
    model.answer(words[lessons], labels[lessons])
    after = line()
    assert printed == [before, after, before], done.stdout[-2000:] + done.stderr[-2000:]
    assert len(re.findall("[X?]", after)) < len(re.findall("[X?]", before)) / 2
