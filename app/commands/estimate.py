"""Say whether a design fits a board, without waiting for a build.

It counts block RAMs exactly and LUTs roughly, for the design that `aplysia build` would make with the same
options. The exit status is 1 if that surely does not fit.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from aplysia.boards import catalog
from aplysia.commands import Report, add_design, add_network, chosen_design, speed_lines

if TYPE_CHECKING:
    from aplysia.boards.board import Board
    from aplysia.boards.designs import AnyDesign

_TIGHT, _NOTABLE = 0.8, 0.05


def add_arguments(parser: ArgumentParser) -> None:
    add_design(parser)
    add_network(parser)
    parser.add_argument("--board", required=True, help=catalog.CHOICES)


def run(args: Namespace) -> Report:
    from aplysia.boards.designs import choose
    from aplysia.lab.designs import requested

    board, chosen = catalog.find(args.board), chosen_design(args)
    if args.network:
        return of_core(requested(args.processor, chosen, board, args.network), board)
    return _resources(choose(args.processor, chosen, board.preset(args.processor, chosen).params), board)


def of_core(core: Any, board: "Board") -> Report:
    """A classifier core's resources, its speed at the board's usual clock, and the cure for any shortfall."""
    from aplysia.boards.build import clocking
    from aplysia.lab.classifier.sizing import shortfalls, speed

    summary, figures, status = _resources(core, board)
    work, mhz = speed(core), clocking(board, board.preset(core.name).mhz, None)[0].mhz
    lines = speed_lines(work, mhz, "if it is routed at")
    figures |= {"clock_mhz": mhz, "cycles_each": work.cycles_each, **work.rates(mhz)}
    figures["shortfalls"] = [] if figures["verdict"] == "fits" else shortfalls(core, board)
    return Report("\n  ".join([summary, *lines, *figures["shortfalls"]]), figures, status)


def _resources(design: "AnyDesign", board: "Board") -> Report:
    from aplysia.boards.board import RESOURCE_NAMES
    from aplysia.boards.estimate import estimate

    found = estimate(design, board.family, board.capacity.block_rams)
    used, verdict = found.used, found.verdict(board)
    lines = [f"{design} {verdict} {board.name}"]
    hedges = ("about ", "at least " if found.at_least else "", "")
    for name, hedge, needed, there in zip(RESOURCE_NAMES, hedges, used, board.capacity, strict=True):
        lines.append(
            f"{name}: {hedge}{needed:,} of {there:,}" + (f" ({needed / there:.0%})" if there else "")
        )
    lines[1] += f", give or take {found.error:,}"
    if found.luts_in_memories > _NOTABLE * used.luts:
        lines.append(
            f"{found.luts_in_memories:,} of those LUTs serve memories: synthesis makes a small one of "
            "logic, so a smaller capacity can take more LUTs in place of block RAMs"
        )
    if verdict == "may not fit":
        lines.append("the board's LUTs are within the estimate's error, so only `aplysia build` can tell")
    elif verdict == "fits" and used.luts > _TIGHT * board.capacity.luts:
        lines.append("that is tight: flip-flops or wires may run out, which only a build can tell")
    if board.family.costs_like:
        lines.append(
            f"only Vivado can count for this board; these are for an {board.family.costs_like.upper()}"
        )
    fits = verdict != "does not fit"
    figures = {"board": board.name, "params": vars(design.params), "fits": fits, "verdict": verdict}
    figures |= {
        **used._asdict(),
        "luts_error": found.error,
        "exact_block_rams": not (found.at_least or board.family.costs_like),
        "capacity": board.capacity._asdict(),
    }
    return Report("\n  ".join(lines), figures, int(not fits))
