"""Build a bitstream that meets its clock, or a Vivado project, for a board.

The design is the board's preset, with whatever you change. A design that does not fit or misses timing
exits with 1 and leaves no bitstream.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from aplysia.boards import catalog
from aplysia.commands import Report, add_design, add_out, chosen_design
from aplysia.golden.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_design(parser)
    parser.add_argument("--board", required=True, choices=catalog.names())
    parser.add_argument(
        "--mhz", type=float, help="the clock, rounded down to one the PLL makes (default: the preset's)"
    )
    parser.add_argument("--baud", type=int, help="the host link's rate (default: the board's)")
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--seed", type=int, help="Temperon: draws the weights that it powers up with (default: 0)"
    )
    start.add_argument(
        "--weights", type=Path, metavar="FILE", help="Temperon: those weights, as `turtle` takes them"
    )
    parser.add_argument(
        "--decimal", choices=("point", "comma"), help="the decimal mark of a CSV that could have either"
    )
    parser.add_argument(
        "--placement-seed", type=int, default=1, metavar="N", help="nextpnr's seed (default: 1)"
    )
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.boards.designs import describe, design
    from aplysia.lab.boards.building import build, first_weights

    board = catalog.find(args.board)
    chosen, weights = chosen_design(args), None
    if args.processor != "temperon" and (args.seed, args.weights) != (None, None):
        raise InputError("only a Temperon powers up with weights; LILARTI's are loaded over the link")
    params = design(args.processor, chosen, board.presets[args.processor].params)
    if args.weights:
        from aplysia.lab.temperon.temperon import first_state

        found, state = first_state(args.weights, decimal=args.decimal, **chosen)
        chosen, weights = chosen | {"cells": found.cells, "senses": found.senses}, state.weights
        params = design(args.processor, chosen, board.presets[args.processor].params)

    figures = build(
        params,
        board,
        mhz=args.mhz,
        baud=args.baud,
        weights=weights if args.seed is None else first_weights(params, args.seed),
        placement_seed=args.placement_seed,
        out=args.out,
        force=args.force,
    )
    title = f"{describe(params)} for {board.name}, clocked at {figures['clock_mhz']:.4g} MHz"
    lines = _vivado(figures) if figures["fmax_mhz"] is None else _routed(figures)
    return Report("\n  ".join([title, *lines]), figures)


def _routed(figures: dict[str, Any]) -> list[str]:
    counted, unit = figures["counted"], figures["counted"]["unit"]

    def rates(found: dict[str, float]) -> str:
        ops = found["synapse_ops_per_second"] / 1e6
        return f"{found[f'{unit}_per_second']:,.0f} {unit} and {ops:,.0f} million synapse operations a second"

    return [
        f"{figures['luts']:,} LUTs, {figures['block_rams']} block RAMs, {figures['multipliers']} multipliers",
        f"{counted['cycles'] / counted['done']:.1f} cycles each over {counted['run']}",
        f"routed to {figures['fmax_mhz']:.1f} MHz: {rates(figures)}",
        f"as clocked: {rates(figures['at_clock'])}",
        f"next: aplysia flash {figures['out']}",
    ]


def _vivado(figures: dict[str, Any]) -> list[str]:
    return [
        f"a Vivado project, not yet routed or timed, is in {figures['out']}",
        "next, in that folder: vivado -mode batch -source aplysia.tcl",
    ]
