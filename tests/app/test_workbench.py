import fcntl
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
import termios
import threading
import urllib.request
import webbrowser
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

from aplysia import Temperon, load_network
from aplysia.lab.workbench import frames

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def act(url, view, do, **fields):
    DIRECT.open(f"{url}api/{view}/act", json.dumps({"do": do, **fields}).encode()).close()


def frame(url, view):
    with DIRECT.open(f"{url}api/{view}/frame") as answer:
        return frames.unpack(answer.read())


@contextmanager
def in_a_terminal(folder, *options):
    """The command as a real process that has taken 3 steps, with its terminal and its address."""

    def take_terminal():
        fcntl.ioctl(0, termios.TIOCSCTTY)
        for number in (signal.SIGINT, signal.SIGHUP):  # a shell has its background jobs ignore these
            signal.signal(number, signal.SIG_DFL)

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "aplysia", "workbench", "--no-browser", *options]
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with (
        os.fdopen(ours, "r+b", buffering=0) as terminal,
        subprocess.Popen(
            command, cwd=folder, start_new_session=True, preexec_fn=take_terminal, **ends
        ) as process,
    ):
        os.close(theirs)
        try:
            url = heard(terminal, r"http://127\.0\.0\.1:\d+/")
            for _ in range(3):
                act(url, "temperon", "step")
            yield process, terminal, url
            process.wait(120)
        finally:
            process.kill()
    whole = Temperon()
    whole.run(3)
    assert Temperon.load(folder / "runs/workbench-1/temperon.npz").state == whole.state


def heard(terminal, pattern):
    return next(found[0] for line in terminal if (found := re.search(pattern, line.decode())))


def test_a_closed_terminal_keeps_what_was_done(tmp_path):
    with in_a_terminal(tmp_path) as (process, terminal, _):
        terminal.close()
    assert process.returncode == 0


@pytest.mark.signoff
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_what_was_done_and_says_so(tmp_path, stop):
    with in_a_terminal(tmp_path) as (process, terminal, _):
        process.send_signal(stop)
        heard(terminal, "saving what has been done")
        heard(terminal, "To go on: aplysia workbench temperon --load runs/workbench-1/temperon.npz")
    assert process.returncode == 0


@pytest.mark.signoff
@pytest.mark.parametrize(("fate", "status"), [(signal.SIGKILL, 1), (signal.SIGSTOP, 0)])
def test_a_dead_or_hung_simulator_and_a_second_ctrl_c_lose_nothing(tmp_path, fate, status):
    with in_a_terminal(tmp_path, "--engine", "verilator") as (process, terminal, url):
        (simulator,) = psutil.Process(process.pid).children()
        simulator.send_signal(fate)
        act(url, "temperon", "run")
        while fate == signal.SIGKILL and "the simulator has stopped" not in frame(url, "temperon")["fault"]:
            pass
        for _ in range(2 if fate == signal.SIGSTOP else 1):
            terminal.write(b"\x03")
            heard(terminal, "saving what has been done")
            threading.Event().wait(0.5)
    if simulator.is_running():
        simulator.kill()
    assert process.returncode == status


@pytest.fixture
def workbench(aplysia, monkeypatch):
    """Runs the command here until `visit`, in place of a browser, is done with its address and view."""

    def run(visit, *options):
        def browse(address):
            try:
                seen.append(visit(*address.split("?view=")))
            finally:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)

        seen = []
        monkeypatch.setattr(webbrowser, "open", browse)
        return aplysia("workbench", *options, "--json").figures, seen.pop()

    return run


def test_the_command_that_it_gives_goes_on_with_both_networks(workbench):
    def work(url, view):
        for name, do in (("lilarti", "step"), ("temperon", "step")):
            act(url, name, do)
        act(url, "temperon", "randomise", seed=2, cells=9)
        act(url, "temperon", "step")
        Path("out/temperon.npz").write_text("a download")
        return frame(url, view)

    def look(url, view):
        return frame(url, view), frame(url, "temperon")

    rows = [f"{row % 5},{row % 3},{'ab'[row % 2]},{row * 7 % 11}" for row in range(16)]
    Path("my table.csv").write_text("\n".join(["x,y,kind,z", *rows]))
    options = (
        "--data",
        "my table.csv",
        "--test",
        "my table.csv",
        "--label",
        "kind",
        "--ignore",
        "y",
        "--header",
    )
    figures, before = workbench(work, *options, "--out", "out")
    assert [field["name"] for field in before["fields"]] == ["x", "z"] and before["examples"] == [16, 16]
    assert before["again"] == figures["again"].replace("temperon-1.npz", "temperon.npz")
    assert Path("out/temperon.npz").read_text() == "a download"
    assert [Temperon.load(path).params.cells for path in figures["earlier"]] == [16]

    figures, (lilarti, temperon) = workbench(look, *shlex.split(figures["again"])[2:])
    assert (lilarti["count"], temperon["count"], temperon["cells"]) == (before["count"], 1, 9)
    np.testing.assert_array_equal(lilarti["curve"], before["curve"])
    assert figures["saved"] == [] and not Path("runs").exists()


def test_a_network_loaded_in_the_page_is_kept_and_is_the_one_that_goes_on(workbench):
    def load(url, view):
        DIRECT.open(f"{url}api/{view}/load?name=mine.npz", Path("mine.npz").read_bytes()).close()
        act(url, view, "randomise", seed=2)
        act(url, view, "undo")
        DIRECT.open(f"{url}api/{view}/load?name=mine.npz", Path("mine.npz").read_bytes()).close()

    Temperon(cells=5, seed=3).save("mine.npz")
    figures, _ = workbench(load, "--cells", 9)
    assert figures["again"] == "aplysia workbench temperon --load runs/workbench-1/temperon.npz"
    assert Temperon.load(*figures["saved"]).state == Temperon.load("mine.npz").state


def test_the_decimal_mark_serves_for_weights_too(workbench):
    def load(url, view):
        first = frame(url, view)["weights"]
        DIRECT.open(f"{url}api/{view}/load?name=w.tsv", Path("w.tsv").read_bytes()).close()
        return first[0, 1], frame(url, view)["weights"][0, 1]

    Path("w.tsv").write_text("0\t1,500\t1\t1\t1\t1\t1\n1\t0\t1\t1\t1\t1\t1\n")
    assert workbench(load, "--load", "w.tsv", "--decimal", "comma")[1] == (1.5, 1.5)


def test_a_file_opens_in_its_own_view(workbench, aplysia):
    aplysia("train", "--data", "digits", "--passes", 20, "--out", "a")
    _, shown = workbench(frame, "--load", "a/network.npz")
    assert (shown["data"], shown["count"]) == ("digits", load_network("a/network.npz").record.passes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cells", 2000], "at most 1,024 cells"),
        (["lilarti", "--turtles", 2], "lilarti has no parameter `turtles`"),
        (["--no-turtle"], "needs a network with a turtle"),
        (["--http-port", 70000], "from 0 to 65,535"),
        (["--load", "missing.npz"], "missing.npz: No such file"),
        (["--load", "temperon.npz", "--load", "temperon.npz"], "one file for each processor"),
        (["--load", "temperon.npz", "--cells", 5], "temperon.npz goes on with its own cells"),
        (["--load", "temperon.npz", "--reward"], "temperon.npz goes on with its own reward"),
        (["--load", "temperon.npz", "--growth"], "temperon.npz goes on with its own growth"),
        (["--load", "sparse.npz"], "sparse.npz: the workbench cannot show a sparse network"),
        (["--out", "."], "temperon.npz already exists"),
    ],
)
def test_bad_options_are_refused_before_serving(aplysia, options, cause):
    Temperon().save("temperon.npz")
    Temperon(fan_out=2).save("sparse.npz")
    outcome = aplysia("workbench", "--no-browser", *options)
    assert outcome.status == 2
    assert cause in outcome.err and not Path("runs").exists()
