"""One file per board, named after it, that defines `BOARD`."""

import importlib
import pkgutil
import runpy
import traceback
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.boards.board import Board

INSTALL = "install the board tools with `pip install 'aplysia[boards]'`"


def names() -> list[str]:
    """Every board, without importing any."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


def find(name: str) -> "Board":
    """The board of that name, or the one in a user's own file `NAME.py`, which is run."""
    if name.endswith(".py"):
        return _from_file(Path(name))
    if name not in names():
        raise InputError(f"there is no board {name!r}; give {CHOICES}")
    try:
        board: Board = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").BOARD
    except ModuleNotFoundError as error:
        raise InputError(f"{error.name} is missing: {INSTALL}") from None
    return board


def _from_file(file: Path) -> "Board":
    from aplysia.boards.board import Board

    source = file.read_bytes()
    try:
        board = runpy.run_path(str(file)).get("BOARD")
        platform = board.platform() if isinstance(board, Board) else None
    except Exception as error:  # whatever the user's code raises
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        place = f"{file}, line {lines[-1]}" if lines else file
        raise InputError(f"{place}: {type(error).__name__}: {error}") from None
    if not isinstance(board, Board) or platform is None:
        raise InputError(f"{file} must set BOARD to an aplysia.boards.board.Board")
    for needed in (platform.default_clk or "default_clk", "uart"):
        if (needed, 0) not in platform.resources:
            raise InputError(f"{file}: the board's platform has no `{needed}`")
    if not board.presets:
        raise InputError(f"{file}: the board needs a preset for at least one design")
    return replace(board, source=source)


CHOICES = f"one of {', '.join(names())}, or a FILE.py that describes your own"
