"""A process that runs tasks one at a time, so that one which crashes or hangs takes nothing else with it."""

import contextlib
import multiprocessing
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from typing import Any, Literal, NamedTuple

from aplysia.golden.errors import Failure, InputError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Outcome(NamedTuple):
    """How a task ended: with a `value`, or with a `problem` that `message` puts in a line."""

    value: Any = None
    problem: Literal["", "refused", "failed", "crashed", "hung"] = ""
    """A task is `refused` if it raises `InputError`, and has `failed` if it raises anything else."""
    message: str = ""
    seconds: float = 0


class _Worker:
    def __init__(self) -> None:
        self._connection, theirs = multiprocessing.Pipe()
        self._log = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115
        # A session of its own keeps Ctrl-C from it, and lets its simulators be ended along with it.
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                env=_ONE_THREAD | dict(os.environ),
                start_new_session=True,
            )

    def run(self, task: Callable[[], Any], timeout: float | None, cancelled: Callable[[], bool]) -> Outcome:
        started = heard = time.monotonic()
        self._log.truncate(0)
        try:
            self._connection.send(task)
            while not cancelled() and not (timeout and time.monotonic() - heard > timeout):
                if self._connection.poll(0.1):
                    if isinstance(outcome := self._connection.recv(), Outcome):
                        return outcome
                    heard = time.monotonic()
        except (EOFError, ConnectionError):
            status = self._process.wait()
            self._log.seek(0)
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            message = ": ".join([f"its process died ({cause})", *self._log.read().strip().splitlines()[-1:]])
            self.end()
            return Outcome(None, "crashed", message, time.monotonic() - started)
        self.end()
        now = time.monotonic()
        return Outcome(None, "hung", f"no answer after {now - heard:.0f} s", now - started)

    def end(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._connection.close()
        self._log.close()


_idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
_parent: Connection | None = None
"""In a worker, the way to whoever waits for it."""


def attempt(task: Callable[[], Any], timeout: float | None, cancelled: Callable[[], bool] = bool) -> Outcome:
    """Run a task in an idle worker or a new one. A crash may have another cause, so it gets a second try."""
    try:
        worker = _idle.get_nowait()
    except queue.Empty:
        worker = _Worker()
    outcome = worker.run(task, timeout, cancelled)
    if outcome.problem == "crashed":
        outcome = (worker := _Worker()).run(task, timeout, cancelled)
    if outcome.problem not in ("crashed", "hung"):
        _idle.put(worker)
    return outcome


def made_progress() -> None:
    """Called within a task, it starts that task's timeout afresh. Anywhere else it does nothing."""
    if _parent:
        _parent.send(None)


def end_idle_workers() -> None:
    """Free the memory of the workers that have no task."""
    with contextlib.suppress(queue.Empty):
        while True:
            _idle.get_nowait().end()


def _serve(connection: Connection) -> None:
    global _parent
    _parent = connection
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                tasks.put(connection.recv_bytes())
        os.killpg(0, signal.SIGKILL)  # whoever wanted the answer is gone

    threading.Thread(target=listen, daemon=True).start()
    while True:
        message, started = tasks.get(), time.perf_counter()
        try:
            task = ForkingPickler.loads(message)
            started = time.perf_counter()
            outcome = Outcome(task())
        except InputError as error:
            outcome = Outcome(None, "refused", str(error))
        except (Failure, OSError) as error:
            outcome = Outcome(None, "failed", str(error))
        except Exception as error:
            outcome = Outcome(None, "failed", f"{type(error).__name__}: {error}")
        connection.send(outcome._replace(seconds=time.perf_counter() - started))


if __name__ == "__main__":
    from aplysia.sim.executor import worker  # so that outcomes are pickled under the module's real name

    worker._serve(Connection(int(sys.argv[1])))
