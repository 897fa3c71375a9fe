"""Say at once whether a design fits a board: its block RAMs exactly, and its LUTs roughly.

The design is the board's preset, with whatever you change. It exits with 1 if that does not fit.
"""

from argparse import ArgumentParser, Namespace

from aplysia.boards import catalog
from aplysia.commands import Report, add_design, chosen_design

_TIGHT = 0.8


def add_arguments(parser: ArgumentParser) -> None:
    add_design(parser)
    parser.add_argument("--board", required=True, choices=catalog.names())


def run(args: Namespace) -> Report:
    from aplysia.boards.board import RESOURCE_NAMES
    from aplysia.boards.designs import choose
    from aplysia.boards.estimate import estimate

    board = catalog.find(args.board)
    design = choose(args.processor, chosen_design(args), board.preset(args.processor).params)
    used, at_least = estimate(design, board.family, board.capacity.block_rams)
    lacking = board.shortfall(used)
    lines = [f"{design} {'does not fit' if lacking else 'fits'} {board.name}"]
    hedges = ("about ", "at least " if at_least else "", "")
    for name, hedge, needed, there in zip(RESOURCE_NAMES, hedges, used, board.capacity, strict=True):
        lines.append(f"{name}: {hedge}{needed:,} of {there:,} ({needed / there:.0%})")
    if not lacking and used.luts > _TIGHT * board.capacity.luts:
        lines.append("that is tight: flip-flops or wires may run out, which only a build can tell")
    if board.family.costs_like:
        lines.append(
            f"only Vivado can count for this board; these are for an {board.family.costs_like.upper()}"
        )
    figures = {"board": board.name, "params": vars(design.params), "fits": not lacking, **used._asdict()}
    figures |= {
        "exact_block_rams": not (at_least or board.family.costs_like),
        "capacity": board.capacity._asdict(),
    }
    return Report("\n  ".join(lines), figures, int(bool(lacking)))
