"""Write a design as Verilog for another project, behind AXI4-Stream, AXI4-Lite or Wishbone.

The package has a wrapper, a guide to its ports and registers, a self-checking testbench, lint waivers
and a FuseSoC core. For a soft CPU it also has a C driver and a LiteX module.
"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from aplysia.boards.package import BUSES, STREAMS
from aplysia.commands import Report, add_design, add_out, add_start, chosen_design, chosen_start

_OPTIONS = ("prefix", "reset", "bare", "bus", "network", "force")


def add_arguments(parser: ArgumentParser) -> None:
    add_design(parser)
    add = parser.add_argument
    add("--prefix", metavar="NAME", help="starts the name of each module and file (default: the processor)")
    add("--reset", choices=("high", "low"), default="high", help="the reset's active level (default: high)")
    add("--bare", action="store_true", help="with --no-turtle: senses in and outputs out, and no registers")
    add(
        "--bus",
        choices=BUSES,
        default=STREAMS,
        help=f"the port that reaches the registers. The last two come with a C driver (default: {STREAMS})",
    )
    add_start(parser)
    add("--network", type=Path, metavar="FILE", help="lilarti: size the design for this saved network")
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
    return Report("\n  ".join(lines), figures)
