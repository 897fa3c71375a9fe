"""Write a design as Verilog for another project, behind AXI4-Stream, AXI4-Lite or Wishbone.

The package has a wrapper, a guide to its ports and registers, a self-checking testbench, lint waivers
and a FuseSoC core. For a soft CPU it also has a C driver and a LiteX module.
"""

import shlex
from argparse import ArgumentParser, Namespace
from typing import Any

from aplysia.boards import catalog
from aplysia.commands import Report, add_design, add_out, add_start, chosen_design, chosen_start, speed_lines
from aplysia.commands.estimate import of_core

_OPTIONS = ("prefix", "reset", "bare", "bus", "board", "force")


def add_arguments(parser: ArgumentParser) -> None:

    add_design(parser)
    add = parser.add_argument
    add("--prefix", metavar="NAME", help="starts the name of each module and file (default: the processor)")
    add("--reset", choices=("high", "low"), default="high", help="the reset's active level (default: high)")
    add(
        "--bare",
        action="store_true",
        help="with --network or --no-turtle: give it plain streams of data in place of registers",
    )
    add(
        "--bus",
        choices=("axi-stream", "axi-lite", "wishbone"),
        default="axi-stream",
        help="the port that reaches the registers. The last two come with a C driver (default: axi-stream)",
    )
    add_start(parser)
    add(
        "--board",
        help=f"with --network: the fastest core that fits this board, not the smallest; {catalog.CHOICES}",
    )
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.lab.package import write_verilog

    options = {name: getattr(args, name) for name in _OPTIONS} | chosen_start(args)
    package, folder, names = write_verilog(args.processor, args.out, **options, **chosen_design(args))
    files, program = package.files, f"{package.prefix}.vvp"
    lines = [
        f"{package.design} is the module {package.top}, in {folder}",
        f"ports and registers: {folder / files['guide']}",
        f"to check it: cd {shlex.quote(str(folder))} && iverilog -o {program} "
        f"{files['testbench']} {files['wrapper']} {files['core']} && vvp {program}",
    ]
    figures = {**package.manifest(), "top": package.top, "out": str(folder), "files": names}
    if args.network:
        lines.append((report := _on_a_board(package.design, args.board)).summary)
        figures["estimate"] = report.figures
    return Report("\n  ".join(lines), figures)


def _on_a_board(core: Any, name: str | None) -> Report:
    """The core's size and speed on that board, or else on the smallest that holds it."""
    from aplysia.lab.classifier.sizing import smallest_board, speed

    board = catalog.find(name) if name else smallest_board(core)
    if board:
        return of_core(core, board)
    return Report(
        "\n  ".join(speed_lines(work := speed(core), 10, "for every")), {"cycles_each": work.cycles_each}
    )
