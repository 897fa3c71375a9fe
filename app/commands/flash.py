"""Write a built bitstream to a board, with the system's iceprog or openFPGALoader."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aplysia.boards import catalog
from aplysia.commands import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("build", type=Path, help="a folder that `aplysia build` wrote, or a bitstream")
    parser.add_argument("--board", help=f"{catalog.CHOICES} (default: the one it was built for)")


def run(args: Namespace) -> Report:
    from aplysia.boards.flash import flash
    from aplysia.lab.boards.building import built

    board, bitstream = built(args.build, args.board)
    flash(board, bitstream)
    summary = f"{bitstream} is on the {board.name}\n  next: aplysia selftest --port PORT"
    return Report(summary, {"board": board.name, "bitstream": str(bitstream)})
