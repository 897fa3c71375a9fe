"""Follows docs/changing-a-rule.md on a copy of the sources."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from aplysia.sim.signoff.turnaround import GUIDE, Copy, read_edits

ROOT = Path(__file__).parents[3]
EDITS = read_edits(ROOT / GUIDE)
# For one small case, neither compiling the model nor a Verilator build would pay.
PLAIN = {"NUMBA_DISABLE_JIT": "1"}
QUICKLY = ("--engine", "icarus", "--shrink", "0")


def test_every_edit_of_the_guide_fits_the_sources(tmp_path):
    copy = Copy(tmp_path)
    for edit in EDITS:
        copy.apply(edit)
        assert edit.new in (tmp_path / "aplysia" / edit.file).read_text()
        assert edit.new not in (ROOT / edit.file).read_text()
    assert len(EDITS) == 4


@pytest.mark.signoff
@pytest.mark.parametrize(("suite", "signal"), [("temperon", "weights"), ("lilarti", "catalyst")])
def test_a_changed_rule_fails_and_then_passes_but_the_frozen_run_notices(tmp_path, suite, signal):
    copy = Copy(tmp_path, PLAIN)
    hardware, model = (edit for edit in EDITS if suite in edit.file.parts)
    one_case = (suite, "--test", "ties", "--seeds", "1", *QUICKLY)

    copy.apply(hardware)
    status, figures = copy.regress(*one_case)
    assert (status, figures["mismatches"]) == (1, 1)
    assert f"{signal}[" in (tmp_path / figures["out"] / "report.html").read_text()

    copy.apply(model)
    status, figures = copy.regress(*one_case)
    assert (status, figures["passed"]) == (0, 1)

    frozen = next(
        line for line in (ROOT / "tests/vectors/frozen.jsonl").read_text().splitlines() if suite in line
    )
    code = (
        f"import json, aplysia.sim.regress.frozen as f; print(json.dumps(f.outcome(json.loads({frozen!r}))))"
    )
    environment = os.environ | PLAIN | {"PYTHONPATH": str(tmp_path)}
    now = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment))
    assert now["weights"] != json.loads(frozen)["gives"]["weights"]
