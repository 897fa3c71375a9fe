"""Making Amaranth's netlists without the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def elaborating() -> Iterator[None]:
    """Pause the collector. It would spend a third of the time on millions of objects that are all in use."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
