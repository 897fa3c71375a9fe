"""What the server needs of a processor's view."""

from pathlib import Path
from typing import Any, Protocol

from aplysia.golden.errors import InputError
from aplysia.lab.engines import Engine
from aplysia.lab.files import Archive
from aplysia.lab.lilarti import network_files
from aplysia.lab.temperon import state_files
from aplysia.lab.workbench import actions

_SAVED_BY = {state_files.KIND: "temperon", network_files.KIND: "lilarti"}
_TITLES = {"temperon": "Temperon", "lilarti": "LILARTI"}


class View(Protocol):
    """A network as a page shows it. It opens its engine when it needs one."""

    name: str
    engine: str | Engine
    changed: bool
    """Whether it holds anything that its options or its file would not give again."""

    @property
    def seed(self) -> int: ...

    @property
    def count(self) -> int:
        """The steps or passes that the network has behind it."""

    @property
    def usual_speed(self) -> float:
        """Steps or passes a second, until a page chooses."""

    @property
    def overhead(self) -> float:
        """The seconds that `advance` takes, whatever its count."""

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

    def save(self, path: Path) -> None:
        """Write all that `load` needs. It leaves the hardware alone, which may be lost or hung."""

    def close(self) -> None:
        """End the engine. A later one goes on from the same state."""


def view_for(path: Path) -> str:
    """The name of the view that opens a file. Any but an `.npz` file is taken for a Temperon's weights."""
    if path.suffix.lower() != ".npz":
        return "temperon"
    if (kind := Archive(path).kind) not in _SAVED_BY:
        raise InputError(f"{path}: it holds no network that aplysia saved")
    return _SAVED_BY[kind]


def check_file(path: Path, view: str) -> None:
    """Refuse a file that is for the other view."""
    if (right := view_for(path)) == view:
        return
    if path.suffix.lower() != ".npz":
        raise InputError(f"{path}: a LILARTI network is an .npz file. Data to learn is given with --data")
    raise InputError(f"{path}: it holds a {_TITLES[right]} network, so load it in the {_TITLES[right]} view")
