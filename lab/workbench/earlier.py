"""The networks that a view held before a Restart, a Load or a correction. They wait in files, for Undo."""

import itertools
from collections.abc import Iterator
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
        self.kept: list[Kept] = []

    def latest(self) -> dict[str, Any] | None:
        """What Undo would bring back."""
        return {"file": str(self.kept[-1].path), "count": self.kept[-1].count} if self.kept else None

    @contextmanager
    def keeping(self, even_if_new: bool = False, last: bool = False) -> Iterator[None]:
        """A block that replaces the view's network, or else fails and leaves it as it was.

        A new network is not usually kept, since its seed gives it again. With `last`, Undo reaches it last.
        """
        view = self._view
        if not (view.changed or view.count or even_if_new):
            yield
            return
        kept = Kept(free_name(self._folder, view.name), view.count)
        view.save(kept.path)
        try:
            yield
        except Exception:
            kept.path.unlink()
            raise
        self.kept.insert(0 if last else len(self.kept), kept)

    def load(self, path: Path, last: bool = False) -> None:
        """Replace the network by a file's. That file may not stay, so the network counts as changed."""
        with self.keeping(last=last):
            self._view.load(path)
        self._view.changed = True

    def bring_back(self) -> None:
        """Load the latest. The network that it replaces joins the other end, so Undo comes round to it."""
        if not self.kept:
            raise InputError("there is nothing to undo")
        self.load(self.kept[-1].path, last=True)
        self.kept.pop().path.unlink()


def free_name(folder: Path, name: str) -> Path:
    """The first of `NAME-1.npz`, `NAME-2.npz` and so on that the folder does not hold."""
    paths = (folder / f"{name}-{number}.npz" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())
