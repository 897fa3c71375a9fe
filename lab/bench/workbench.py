"""The workbench at 256 cells: frames that a real browser draws, and what pages cost the run."""

import http.client
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from aplysia.golden.errors import Failure, InputError
from aplysia.lab.bench import Figure, side_by_side
from aplysia.lab.workbench import actions
from aplysia.lab.workbench.server import ADDRESS, Workbench
from aplysia.lab.workbench.temperon import Start, TemperonView

NEEDS = ["chromium"]
CELLS = 256
_FRAME = "/api/temperon/frame"
_WARM_FRAMES, _WARM_SECONDS = 30, 120
FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
)


def chromium() -> str:
    """The program that `APLYSIA_CHROMIUM` names, or else one on the PATH."""
    chosen = os.environ.get("APLYSIA_CHROMIUM")
    for name in [chosen] if chosen else ["chromium", "chromium-browser", "google-chrome"]:
        if path := shutil.which(name):
            return path
    raise InputError("Chromium is missing: install it with `make browser`, or name it in APLYSIA_CHROMIUM")


def measure(quick: bool) -> Iterator[Figure]:
    seconds, rounds = (1, 1) if quick else (3, 3)
    view = TemperonView(Start.of(cells=CELLS))
    view.advance(400_000)  # so that the trail has its full length
    with Workbench([view], Path()) as workbench:
        pacer = workbench.pacers["temperon"]
        pacer.act(actions.Run()).result()
        yield Figure(
            "workbench_server_ms_per_frame",
            _server_milliseconds(workbench, 100 * seconds),
            f"ms of CPU to run, make, send and receive a workbench frame of {CELLS} cells",
        )
        with _page(chromium(), workbench):
            for key, speed, words in (
                ("workbench_fps", view.usual_speed, f"{view.usual_speed:,.0f} steps a second"),
                ("workbench_fps_flat_out", None, "full speed"),
            ):
                pacer.act(actions.Speed(speed)).result()
                rate = _rates(workbench, rounds * seconds)[0]
                yield Figure(key, rate, f"frames a second in Chromium, {CELLS} cells at {words}", 30)

        def stalled() -> float:
            with socket.create_connection((ADDRESS, urlsplit(workbench.url).port)) as page:
                page.sendall(f"GET {_FRAME} HTTP/1.1\r\nHost: {ADDRESS}\r\n\r\n".encode() * 100)
                return _rates(workbench, seconds)[1]

        pacer.act(actions.Speed(None)).result()
        alone, beside = side_by_side(rounds, lambda: _rates(workbench, seconds)[1], stalled)
        yield Figure(
            "workbench_stalled_page_ratio", beside / alone, "steps with a stalled page over with none"
        )


def _rates(workbench: Workbench, seconds: float) -> tuple[float, float]:
    """Frames and steps a second. A page asks for exactly one frame for each that it draws."""
    pacer = workbench.pacers["temperon"]
    began, frames, steps = time.perf_counter(), workbench.frames_sent, pacer.done
    time.sleep(seconds)
    taken = time.perf_counter() - began
    return (workbench.frames_sent - frames) / taken, (pacer.done - steps) / taken


def _server_milliseconds(workbench: Workbench, frames: int) -> float:
    with closing(http.client.HTTPConnection(urlsplit(workbench.url).netloc)) as page:
        began = time.process_time()
        for _ in range(frames):
            page.request("GET", f"{_FRAME}?after={workbench.pacers['temperon'].version}")
            page.getresponse().read()
        return 1000 * (time.process_time() - began) / frames


@contextmanager
def _page(program: str, workbench: Workbench) -> Iterator[None]:
    """The page, open in a window of 1440 x 900 and drawing."""
    with tempfile.TemporaryDirectory(prefix="aplysia-", ignore_cleanup_errors=True) as profile:
        command = [program, "--headless", *FLAGS, f"--user-data-dir={profile}", "--window-size=1440,900"]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []  # its sandbox refuses to run as root
        warm, deadline = workbench.frames_sent + _WARM_FRAMES, time.monotonic() + _WARM_SECONDS
        with subprocess.Popen(
            [*command, workbench.url], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0
        ) as browser:
            try:
                while workbench.frames_sent < warm:
                    if browser.poll() is not None or time.monotonic() > deadline:
                        raise Failure(f"{program} did not show the workbench")
                    time.sleep(0.1)
                yield
            finally:
                if browser.poll() is None:
                    os.killpg(browser.pid, signal.SIGKILL)
