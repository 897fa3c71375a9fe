"""Letting long work save what it has done when it is told to stop: by Ctrl-C, `kill` or a closed terminal."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from aplysia.golden.errors import Failure, InputError

STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]

received: list[signal.Signals] = []
"""The signals that have come since `stopping` began."""
_asked: list[threading.Event] = []
_waiting = threading.local()


@contextmanager
def _handled(handler: Callable[[], None]) -> Iterator[None]:
    def handle(number: int, _: object) -> None:
        received.append(signal.Signals(number))
        handler()

    # Only the main thread gets signals. Under `nohup`, a closed terminal stays ignored.
    is_main = threading.current_thread() is threading.main_thread()
    ignored = [number for number in STOPS if signal.getsignal(number) == signal.SIG_IGN]
    heeded = [number for number in STOPS if is_main and not (number in ignored and number.name == "SIGHUP")]
    before = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield
    finally:
        for number, usual in before.items():
            signal.signal(number, usual)


@contextmanager
def stopping() -> Iterator[None]:
    """Make every one of `STOPS` act like Ctrl-C, so that clean-ups run."""

    def interrupt() -> None:
        raise KeyboardInterrupt

    received.clear()
    with _handled(interrupt):
        yield


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Turn `STOPS` into an event for the work to poll, so that none can cut a save short. Blocks may nest."""
    if threading.current_thread() is not threading.main_thread():
        yield threading.Event()
        return
    asked = _asked[-1] if _asked else threading.Event()

    def note() -> None:
        again = asked.is_set()
        asked.set()
        with suppress(OSError, RuntimeError):  # the terminal may be gone, or in the middle of a line
            print("aplysia: stopping, and saving what has been done", file=sys.stderr)
        if again and getattr(_waiting, "now", False):
            raise KeyboardInterrupt

    _asked.append(asked)
    try:
        with _handled(note):
            yield asked
    finally:
        _asked.pop()


@contextmanager
def abandonable() -> Iterator[None]:
    """A wait for hardware, which a second interrupt ends even within `deferred_interrupt`."""
    _waiting.now = True
    try:
        yield
    finally:
        _waiting.now = False


class Salvage:
    """A block that an interrupt or lost hardware ends quietly, so that the code after it can save the work.

    It lets through a mismatch, which spoils the work, and whatever comes before there is `progress` to save.
    `also` has further errors to hold back. After saving, call `raise_loss`.
    """

    def __init__(self, progress: Callable[[], bool] = lambda: True, *also: type[InputError]) -> None:
        self._progress, self._held = progress, (KeyboardInterrupt, Failure, *also)
        self.interrupted = False
        self.loss: Exception | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, self._held) or getattr(error, "is_mismatch", False) or not self._progress():
            return False
        self.interrupted = isinstance(error, KeyboardInterrupt)
        self.loss = error if isinstance(error, Exception) else None
        return True

    def raise_loss(self, saved: str, path: Path) -> None:
        """Raise any error that was held back, with what has been `saved` and how to go on from `path`."""
        if self.loss:
            self.loss.args = (f"{self.loss}\n{saved}; go on with --resume {path}",)
            raise self.loss
