"""Measure speed and accuracy on this machine, beside baselines that run with it.

Use an otherwise idle machine with Verilator. A group that needs more, such as Icarus or an extra,
says so before it starts.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aplysia.commands import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "groups",
        nargs="*",
        metavar="GROUP",
        help="calls, checker, commands, learning, lilarti, sparse, streams, sweep, tables, temperon"
        " or workbench (default: all)",
    )
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="your own tables, for tables or streams")
    parser.add_argument("--quick", action="store_true", help="short runs, which give rough figures")


def run(args: Namespace) -> Report:
    from tqdm import tqdm

    from aplysia.lab import bench

    measured = bench.measure(args.groups or bench.groups(), args.quick, args.data)
    figures = list(tqdm(measured, desc="measuring", unit=" figures", leave=False, disable=None))
    lines = []
    for figure in figures:
        bounds = (("at least", figure.at_least), ("at most", figure.at_most))
        target = "".join(f" (target: {words} {bound:,g})" for words, bound in bounds if bound is not None)
        value = f"{figure.value:,.0f}" if abs(figure.value) >= 100 else f"{figure.value:.3g}"
        lines.append(f"{value:>12}  {figure.about}{target}{' MISSED' if figure.missed else ''}")
    missed = [figure.key for figure in figures if figure.missed]
    return Report("\n".join(lines), {**{figure.key: figure.value for figure in figures}, "missed": missed})
