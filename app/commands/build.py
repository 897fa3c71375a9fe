"""Build a bitstream for an FPGA board, or a Vivado project for a Xilinx one.

It starts from the board's preset, which is a size and a clock known to fit, and your options change that.
With --network, it sizes the design for that trained network. If the design does not fit or misses its clock,
the exit status is 1 and no bitstream is left.
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from aplysia.boards import catalog
from aplysia.commands import (
    Report,
    add_design,
    add_out,
    add_start,
    chosen_design,
    chosen_start,
    rates_line,
    speed_lines,
)


def add_arguments(parser: ArgumentParser) -> None:
    add_design(parser)
    parser.add_argument("--board", required=True, help=catalog.CHOICES)
    parser.add_argument(
        "--mhz", type=float, help="the clock, rounded down to one the chip can make (default: the preset's)"
    )
    parser.add_argument("--baud", type=int, help="the serial link's rate (default: the board's)")
    parser.add_argument(
        "--uart-pins",
        metavar="RX,TX",
        help="the chip's pins for a serial adapter of your own (default: the board's)",
    )
    add_start(parser)
    parser.add_argument(
        "--placement-seed",
        type=int,
        default=1,
        metavar="N",
        help="try another if the design just misses its clock (default: 1)",
    )
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.lab.boards.building import build
    from aplysia.lab.designs import requested

    board = catalog.find(args.board)
    if args.uart_pins is not None:
        board = board.with_uart(args.uart_pins)
    design = requested(args.processor, chosen_design(args), board, **chosen_start(args))
    if args.network:
        from aplysia.lab.classifier.sizing import check_fit

        check_fit(design, board)
    figures = build(
        design,
        board,
        mhz=args.mhz,
        baud=args.baud,
        placement_seed=args.placement_seed,
        out=args.out,
        force=args.force,
    )
    title = f"{design} for {board.name}, clocked at {figures['clock_mhz']:.4g} MHz"
    lines = _vivado(figures) if figures["fmax_mhz"] is None else _routed(figures)
    return Report("\n  ".join([title, *lines]), figures)


def _routed(figures: dict[str, Any]) -> list[str]:
    from aplysia.boards.designs import Work

    work = Work(**figures["counted"])
    return [
        f"{figures['luts']:,} LUTs, {figures['block_rams']} block RAMs, {figures['multipliers']} multipliers",
        *speed_lines(work, figures["fmax_mhz"], "routed to"),
        rates_line(work, figures["clock_mhz"], "as clocked, at"),
        f"next: aplysia flash {figures['out']}",
    ]


def _vivado(figures: dict[str, Any]) -> list[str]:
    return [
        f"a Vivado project, not yet routed or timed, is in {figures['out']}",
        "next, in that folder: vivado -mode batch -source aplysia.tcl",
    ]
