"""Check a flashed board against the model, or say why it cannot be reached.

The test replaces what the board has learned. If you name a design, the board must hold it.
"""

from argparse import ArgumentParser, Namespace

from aplysia.boards import catalog
from aplysia.commands import Report, add_design, add_port, chosen_design
from aplysia.golden.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_design(parser, optional=True)
    add_port(parser)
    parser.add_argument("--board", help=f"start from this board's preset: {catalog.CHOICES}")
    parser.add_argument("--seed", type=int, default=0, help="seed of the test's weights (default: 0)")


def run(args: Namespace) -> Report:
    from aplysia.boards.designs import choose
    from aplysia.lab.boards.selftest import selftest
    from aplysia.lab.engines.board import OnBoard

    design = None
    if args.processor:
        preset = (
            catalog.find(args.board).preset(args.processor, chosen_design(args)).params if args.board else {}
        )
        design = choose(args.processor, chosen_design(args), preset)
    elif args.board or chosen_design(args):
        raise InputError("name the processor too, such as temperon")
    found = selftest(OnBoard(args.port, args.baud), design, args.seed)
    lines = [
        "{port}: {design}, board {board}, {mhz:.4g} MHz, {baud:,} baud".format(**found),
        f"matches the model in {found['checked']}",
        f"frames sent again: {found['repeats']}",
    ]
    return Report("\n  ".join(lines), found)
