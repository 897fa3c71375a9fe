import json
import re
import signal
import subprocess
import sys
import urllib.request

import pytest

from aplysia import Temperon


def hear_ctrl_c():
    """A shell has its background jobs ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_ctrl_c_keeps_what_was_done(tmp_path):
    network = Temperon(cells=9, seed=2)
    network.save(tmp_path / "start.npz")
    network.step()
    command = [sys.executable, "-m", "aplysia", "workbench", "--load", "start.npz", "--no-browser", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=hear_ctrl_c, **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline().decode())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(f"{url}api/temperon/act", b'{"do": "step"}').close()
            process.send_signal(signal.SIGINT)
            printed, complaints = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, complaints) == (0, b"aplysia: stopping, and saving what has been done\n")
    assert json.loads(printed)["saved"] == ["runs/workbench-1/temperon.npz"]
    assert Temperon.load(tmp_path / "runs/workbench-1/temperon.npz").state == network.state


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cells", 2000], "at most 1,024 cells"),
        (["lilarti", "--turtles", 2], "lilarti has no parameter `turtles`"),
        (["--no-turtle"], "needs a network with a turtle"),
        (["--http-port", 70000], "from 0 to 65,535"),
        (["--load", "missing.npz"], "missing.npz: No such file"),
        (["lilarti", "--load", "temperon.npz"], "temperon.npz: not a saved LILARTI network"),
        (["--load", "temperon.npz", "--cells", 5], "temperon.npz has 16 cells, not 5"),
        (["--out", "."], "temperon.npz already exists"),
    ],
)
def test_bad_options_are_refused_before_serving(aplysia, options, cause):
    Temperon().save("temperon.npz")
    outcome = aplysia("workbench", "--no-browser", *options)
    assert outcome.status == 2
    assert cause in outcome.err
