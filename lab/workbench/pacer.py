"""The thread that runs one view's network. It never waits for a page, and keeps nothing for one."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from aplysia.golden.errors import Failure, InputError
from aplysia.lab.workbench import actions, frames
from aplysia.lab.workbench.earlier import Earlier
from aplysia.lab.workbench.view import View

Result = TypeVar("Result")

TICK = 1 / 60
"""Seconds between two slices of a run that keeps up with its speed."""
SLICE = 0.01
"""Seconds of work between two looks at what pages have asked for."""
_OVERHEAD = 1 / 3
"""Slices are longer than that if their overhead would be more than this share of them."""
LOOKING = 0.2
"""The largest share of a run's time that goes to reading the engine back for frames."""
_CATCH_UP = 0.25
"""A run that has fallen behind makes up for this many seconds at most."""


class Pacer:
    """Runs `view` a slice at a time, and does what is asked between slices.

    Only its own thread touches the view. A fault of the engine pauses the run and shows in the frames.
    Networks that are replaced go to `folder`, and `again` gives the command that would go on from here.
    """

    def __init__(self, view: View, folder: Path, again: Callable[[], str]) -> None:
        self.view, self.earlier, self._again = view, Earlier(view, folder), again
        self.version = 0
        """Counts the changes that a page could see."""
        self.on_change: Callable[[], object] = lambda: None
        self.done = 0
        """Steps or passes so far."""
        self.failures: list[str] = []
        """The first mismatch or failed build, if there has been one."""
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._chosen: actions.Speed | None = None
        self._fault: Exception | None = None
        self._running = self._closed = False
        self._until, self._slice = float("inf"), 1
        self._owed = self._paid_at = self._due = self._look_due = 0.0
        self._progress: deque[tuple[float, int]] = deque(maxlen=64)
        self._frame = (-1, b"")
        self._thread = threading.Thread(target=self._loop, name="aplysia run", daemon=True)
        self._thread.start()

    def open(self) -> Future[None]:
        """Start the engine now, and not with the first frame."""
        return self._ask(self.view.look)

    def act(self, action: actions.Action) -> Future[None]:
        return self._ask(lambda: self._act(action))

    def load(self, path: Path) -> Future[None]:
        def load() -> None:
            self.earlier.load(path)
            self._running = False
            self._refresh()

        return self._ask(load)

    def save(self, path: Path) -> Future[None]:
        return self._ask(lambda: self.view.save(path))

    def frame(self) -> Future[bytes]:
        """The present frame, which is made once however many pages ask for it."""
        return self._ask(self._present_frame)

    def close(self) -> None:
        """Stop, compare the engine's state with the model's a last time, and end the engine."""

        def end() -> None:
            self._closed = True
            if self.view.changed and not self._fault:
                self._guarded(self.view.look)
            self.view.close()

        self._ask(end)
        self._thread.join()

    @property
    def _speed(self) -> float | None:
        return self._chosen.rate if self._chosen else self.view.usual_speed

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
                return self._announce()
            case actions.Speed():
                self._chosen = action
                self._restart_clock()
                return self._announce()
            case actions.Step():
                self._running = False
                self.done += self.view.advance(1)
            case actions.Undo():
                self.earlier.bring_back()
                self._running = False
            case actions.Randomise() | actions.Teach():
                corrects = isinstance(action, actions.Teach)
                with self.earlier.keeping(even_if_new=corrects):
                    self.view.edit(action)
                self._running &= not corrects  # a correction stays in sight
                self._restart_clock()
            case _:
                self.view.edit(action)
        return self._refresh()

    def _refresh(self) -> None:
        """Look before answering, so that a page knows for how long an engine is being built."""
        self._fault = None
        self._guarded(self.view.look)
        self._announce()

    def _restart_clock(self) -> None:
        self._owed, self._paid_at, self._due = 1, time.monotonic(), 0
        self._progress.clear()

    def _run_slice(self) -> None:
        began, speed = time.monotonic(), self._speed or actions.MAX_SPEED
        self._owed = min(self._owed + (began - self._paid_at) * speed, 1 + _CATCH_UP * speed)
        count = int(max(1, min(self._owed, self._slice, self._until - self.done)))
        taken = self.view.advance(count)
        ended = time.monotonic()
        affordable = taken * max(SLICE, self.view.overhead / _OVERHEAD) / max(ended - began, 1e-6)
        self._slice = max(1, min(2 * self._slice, round(affordable)))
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
                self._guarded(self.view.look)
                self._look_due = began + (time.monotonic() - began) / LOOKING
            status = {
                "version": self.version,
                "running": self._running,
                "speed": self._speed,
                "speed_chosen": self._chosen is not None,
                "rate": self._rate(),
                "engine": str(self.view.engine),
                "port": getattr(self.view.engine, "port", ""),
                "cycles_checked": self.view.cycles_checked,
                "fault": _in_words(self._fault) if self._fault else "",
                "mismatch": isinstance(self._fault, Failure) and self._fault.is_mismatch,
                "count": self.view.count,
                "seed": self.view.seed,
                "seed_digits": str(self.view.seed),
                "undo": self.earlier.latest(),
                "again": self._again(),
            }
            self._frame = self.version, frames.pack(status | self.view.picture())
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
        self._running, self._fault = False, error
        if isinstance(error, Failure):
            self.failures = self.failures or [_in_words(error)]
        with suppress(Exception):  # the first fault is the one to report
            self.view.close()
        self._announce()

    def _announce(self) -> None:
        self.version += 1
        self.on_change()


def _in_words(error: Exception) -> str:
    return str(error) or repr(error)
