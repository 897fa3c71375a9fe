"""Letting long work save what it has done when it is told to stop: by Ctrl-C, `kill` or a closed terminal."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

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
