"""Writing a bitstream to a board, with the system's own programmer."""

import logging
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from aplysia.boards.board import Board
from aplysia.golden.errors import Failure, InputError

_FAILED = re.compile(r"\b(FAIL|Fail)\b|(?i:(verification|flash|access) failed)")
"""openFPGALoader says these and can still exit with 0."""
_HEADER_BYTES = 4096
_ECP5_CONTROL = re.compile(rb"\xff\xff\xbd\xb3.{0,64}?\x22\0\0\0(.{4})", re.DOTALL)
"""An ECP5 bitstream's preamble, and soon after it the command that sets control register 0."""
_MULTIBOOT = 1 << 20

_log = logging.getLogger(__name__)


def flash(board: Board, bitstream: Path) -> None:
    """Write `bitstream` to the board's flash memory, after the bootloader if it has one.

    The programmer's own output goes to standard error.
    """
    options = list(board.programmer[1:])
    if board.after_bootloader and _has_bootloader(board):
        _log.info(f"the flash starts with a bootloader, so the bitstream goes at {board.after_bootloader:#x}")
        options += ["--offset", str(board.after_bootloader)]
    said = _run(board, *options, str(bitstream.absolute()))
    if not re.search(board.flashed, said):
        raise Failure(
            f"{board.programmer[0]} did not confirm the write, so do not trust the board: try again"
        )


def _has_bootloader(board: Board) -> bool:
    """Whether the first bitstream in an ECP5's flash is one that goes on to load another."""
    options = [word for word in board.programmer[1:] if word not in ("-f", "--write-flash", "--verify")]
    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
        dump = Path(folder, "start.bin")
        dump.touch()
        _run(board, *options, "--dump-flash", "--file-size", str(_HEADER_BYTES), str(dump))
        start = dump.read_bytes()
    if len(start) < _HEADER_BYTES:
        raise Failure(
            f"{board.programmer[0]} could not read the flash to look for a bootloader: nothing written"
        )
    control = _ECP5_CONTROL.search(start)
    return bool(control and int.from_bytes(control[1]) & _MULTIBOOT)


def _run(board: Board, *words: str) -> str:
    name, said = board.programmer[0], ""
    program = shutil.which(name)
    if program is None:
        raise InputError(
            f"{name} is not installed, and {board.name} needs it: get it from your system's packages"
        )
    with subprocess.Popen(
        [program, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as run:
        for line in run.stdout or ():
            sys.stderr.write(line)
            said += line.replace(words[-1], "")  # a file's name is no verdict
    if run.returncode or _FAILED.search(said):
        how = f"with status {run.returncode}" if run.returncode else "though it exited with 0"
        raise Failure(f"{name} failed {how}: is the board plugged in, and yours to use?")
    return said
