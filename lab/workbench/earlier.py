"""The networks that a view held before a Restart, a Load or a correction. They wait in files, for Undo."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aplysia.golden.errors import InputError
from aplysia.lab.workbench.view import View


@dataclass
class Kept:
    path: Path
    count: int


class Earlier:
    def __init__(self, view: View, folder: Path) -> None:
        self._view, self._folder = view, folder / "earlier"
        self.kept: deque[Kept] = deque()

    def latest(self) -> dict[str, Any] | None:
        """What Undo would bring back."""
        return {"file": str(self.kept[-1].path), "count": self.kept[-1].count} if self.kept else None

    @contextmanager
    def keeping(self, add: Callable[[Kept], None] | None = None) -> Iterator[None]:
        """A block that replaces the view's network, or else fails and leaves it as it was."""
        view = self._view
        if not (view.changed or view.count):  # its seed or its file gives it again
            yield
            return
        kept = Kept(free_name(self._folder, view.name), view.count)
        view.save(kept.path)
        try:
            yield
        except Exception:
            kept.path.unlink()
            raise
        (add or self.kept.append)(kept)

    def bring_back(self) -> None:
        """Load the latest. The network that it replaces joins the other end, so Undo comes round to it."""
        if not self.kept:
            raise InputError("there is nothing to undo")
        with self.keeping(self.kept.appendleft):
            self._view.load(self.kept[-1].path)
        self._view.changed = True
        self.kept.pop().path.unlink()


def free_name(folder: Path, name: str) -> Path:
    """The first of `NAME-1.npz`, `NAME-2.npz` and so on that the folder does not hold."""
    paths = (folder / f"{name}-{number}.npz" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())
