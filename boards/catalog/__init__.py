"""One file per board, named after it, that defines `BOARD`."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.boards.board import Board

INSTALL = "install the board tools with `pip install 'aplysia[boards]'`"


def names() -> list[str]:
    """Every board, without importing any."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


def find(name: str) -> "Board":
    """The board of that name."""
    if name not in names():
        raise InputError(f"there is no board {name!r}; choose from {', '.join(names())}")
    try:
        board: Board = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").BOARD
    except ModuleNotFoundError as error:
        raise InputError(f"{error.name} is missing: {INSTALL}") from None
    return board
