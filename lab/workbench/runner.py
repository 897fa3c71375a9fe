"""The thread that runs one view's network. It never waits for a page, and keeps nothing for one."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from aplysia.golden.errors import Failure, InputError
from aplysia.lab.engines import Engine
from aplysia.lab.workbench import actions, frames

Result = TypeVar("Result")

TICK = 1 / 60
"""Seconds between two slices of a run that keeps up with its speed."""
SLICE = 0.01
"""Seconds of work between two looks at what pages have asked for."""
LOOKING = 0.2
"""The largest share of a run's time that goes to reading the engine back for frames."""
_CATCH_UP = 0.25
"""A run that has fallen behind makes up for this many seconds at most."""


class Subject(Protocol):
    """A network as a view shows it. It opens its engine when it needs one."""

    engine: str | Engine
    usual_speed: float
    changed: bool
    """Whether it holds anything that its options or its file would not give again."""

    @property
    def cycles_checked(self) -> int: ...

    def advance(self, count: int) -> int:
        """Take about `count` steps or passes. Returns how many, which is 0 when nothing is left to do."""

    def edit(self, edit: actions.Edit) -> None: ...

    def look(self) -> None:
        """Read back from the engine whatever `picture` shows and a run does not report. It may be slow."""

    def picture(self) -> dict[str, Any]:
        """What to draw. It leaves the engine alone."""

    def load(self, path: Path) -> None: ...

    def save(self, path: Path) -> None: ...

    def close(self) -> None:
        """End the engine. A later one starts from what was last read back."""


class Runner:
    """Runs `subject` a slice at a time, and does what is asked between slices.

    Only its own thread touches the subject. A fault of the engine pauses the run and shows in the frames.
    """

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.version = 0
        """Counts the changes that a page could see."""
        self.on_change: Callable[[], object] = lambda: None
        self.done = 0
        """Steps or passes so far."""
        self.failures: list[str] = []
        """The first mismatch or failed build, if there has been one."""
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._speed: float | None = subject.usual_speed
        self._running, self._closed, self._fault = False, False, ""
        self._until, self._slice = float("inf"), 1
        self._owed = self._paid_at = self._due = self._look_due = 0.0
        self._progress: deque[tuple[float, int]] = deque(maxlen=64)
        self._frame = (-1, b"")
        self._thread = threading.Thread(target=self._loop, name="aplysia run", daemon=True)
        self._thread.start()

    def open(self) -> Future[None]:
        """Start the engine now, and not with the first frame."""
        return self._ask(self.subject.look)

    def act(self, action: actions.Action) -> Future[None]:
        return self._ask(lambda: self._act(action))

    def load(self, path: Path) -> Future[None]:
        def load() -> None:
            self.subject.load(path)
            self._running, self._fault = False, ""
            self._announce()

        return self._ask(load)

    def save(self, path: Path) -> Future[None]:
        return self._ask(lambda: self.subject.save(path))

    def frame(self) -> Future[bytes]:
        """The present frame, which is made once however many pages ask for it."""
        return self._ask(self._present_frame)

    def close(self) -> None:
        """Stop, read the state back for a last `save`, and end the engine."""

        def end() -> None:
            self._closed = True
            try:
                if self.subject.changed and not self._fault:
                    self._guarded(self.subject.look)
            finally:
                self.subject.close()

        ended = self._ask(end)
        self._thread.join()
        ended.result()

    def _ask(self, work: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()

        def job() -> None:
            if not future.set_running_or_notify_cancel():
                return
            try:
                future.set_result(work())
            except Exception as error:
                if not isinstance(error, InputError):
                    self._break_down(error)
                future.set_exception(error)

        self._jobs.put(job)
        return future

    def _loop(self) -> None:
        while not self._closed:
            wait = max(0, self._due - time.monotonic()) if self._running else None
            with suppress(queue.Empty):
                self._jobs.get(timeout=wait)()
            for _ in range(self._jobs.qsize()):  # those that arrive meanwhile wait, so the run gets its turn
                self._jobs.get()()
            if self._running and not self._closed and time.monotonic() >= self._due:
                self._guarded(self._run_slice)

    def _act(self, action: actions.Action) -> None:
        match action:
            case actions.Run(count):
                self._running, self._until = True, self.done + (count or float("inf"))
                self._restart_clock()
            case actions.Pause():
                self._running = False
            case actions.Speed(rate):
                self._speed = rate
                self._restart_clock()
            case actions.Step():
                self._running = False
                self.done += self.subject.advance(1)
            case _:
                self.subject.edit(action)
                self._look_due = 0
        if not isinstance(action, actions.Pause | actions.Speed):
            self._fault = ""
        self._announce()

    def _restart_clock(self) -> None:
        self._owed, self._paid_at, self._due = 1, time.monotonic(), 0
        self._progress.clear()

    def _run_slice(self) -> None:
        began, speed = time.monotonic(), self._speed or actions.MAX_SPEED
        self._owed = min(self._owed + (began - self._paid_at) * speed, 1 + _CATCH_UP * speed)
        count = int(max(1, min(self._owed, self._slice, self._until - self.done)))
        taken = self.subject.advance(count)
        ended = time.monotonic()
        self._slice = max(1, min(2 * self._slice, int(taken * SLICE / max(ended - began, 1e-6))))
        self.done += taken
        self._owed, self._paid_at = self._owed - taken, began
        self._due = began if self._owed >= 1 else began + max(TICK, (1 - self._owed) / speed)
        self._running = taken > 0 and self.done < self._until
        self._progress.append((ended, self.done))
        self._announce()

    def _present_frame(self) -> bytes:
        if self._frame[0] != self.version:
            began = time.monotonic()
            if not self._fault and (not self._running or began >= self._look_due):
                self._guarded(self.subject.look)
                self._look_due = began + (time.monotonic() - began) / LOOKING
            status = {
                "version": self.version,
                "running": self._running,
                "speed": self._speed,
                "rate": self._rate(),
                "engine": str(self.subject.engine),
                "cycles_checked": self.subject.cycles_checked,
                "fault": self._fault,
            }
            self._frame = self.version, frames.pack(status | self.subject.picture())
        return self._frame[1]

    def _rate(self) -> float:
        if not self._running or len(self._progress) < 2:
            return 0
        (then, before), (now, after) = self._progress[0], self._progress[-1]
        return (after - before) / max(now - then, 1e-6)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            self._break_down(error)

    def _break_down(self, error: Exception) -> None:
        self._running, self._fault = False, str(error) or repr(error)
        if isinstance(error, Failure):
            self.failures = self.failures or [self._fault]
        with suppress(Exception):  # the first fault is the one to report
            self.subject.close()
        self._announce()

    def _announce(self) -> None:
        self.version += 1
        self.on_change()
