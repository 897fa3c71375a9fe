import json
import os
import subprocess
import sys

import numpy as np

from aplysia.golden.jit import for_each, inline

BOTH_MODELS = """
import json, numpy as np, aplysia
from aplysia.golden.bus import reads, writes
from aplysia.golden.host import new_host
from aplysia.golden.temperon.registers import Register
from aplysia.golden.temperon.cycles.system import TemperonCycles

weights = np.random.default_rng(0).choice([-3, -1, 0.3, 3, 3], (9, 14)) * (1 - np.eye(9, 14))
network = aplysia.Temperon(weights=weights, lanes=4, dot=(-0.1, 0.05))
cycles = TemperonCycles(network.params, network.state.weights)
requests = [writes(Register.X, -5), writes(Register.RUN_RECORDED, 15)]
requests += [reads(Register.RECORD, 45), reads(Register.WEIGHT)]
trace = cycles.run(new_host(np.concatenate(requests)), 600)
print(json.dumps([array.tolist() for array in (*network.run(300), *trace.values())]))
"""


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_bits_are_the_same_without_numba():
    compiled = python(BOTH_MODELS)
    assert np.any(compiled[0])
    assert python(BOTH_MODELS, NUMBA_DISABLE_JIT="1") == compiled


def test_the_cache_sees_an_edit_to_a_rule_in_another_file_and_mends_itself(tmp_path):
    package = tmp_path / "toy"
    package.mkdir()
    (package / "loop.py").write_text(
        "from aplysia.golden.jit import jit\nfrom toy.rule import rule\n@jit\ndef loop(): return rule()"
    )
    for answer in (1, 22):
        (package / "rule.py").write_text(
            f"from aplysia.golden.jit import inline\n@inline\ndef rule(): return {answer}"
        )
        code = "from toy.loop import loop; print(loop())"
        assert (
            python(
                code,
                PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]),
                APLYSIA_CACHE=str(tmp_path / "cache"),
            )
            == answer
        )
    [*_, newest] = stored = sorted((tmp_path / "cache").rglob("code"), key=lambda file: file.stat().st_mtime)
    newest.write_bytes(newest.read_bytes()[:100])
    (package / "unrelated.py").write_text("")
    assert (
        python(
            code,
            PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]),
            APLYSIA_CACHE=str(tmp_path / "cache"),
        )
        == answer
    )
    assert newest.stat().st_size > 100 and len(stored) == len(list((tmp_path / "cache").rglob("code"))) == 2


@for_each
def _double(i, source, target):
    target[i] = 2 * source[i]


@inline
def _double_some(count, source, target):
    _double(count, source, target)


def test_for_each_takes_every_turn_below_the_count_and_no_other():
    source = np.arange(1, 71, dtype=np.int16)
    for count in range(70):
        target = np.zeros(70, np.int32)
        _double_some(count, source, target)
        assert target.tolist() == [*range(2, 2 * count + 1, 2), *[0] * (70 - count)]
