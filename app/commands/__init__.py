"""One module per command, named after it.

A module's docstring is its help. It has `add_arguments(parser)` and `run(args) -> Report`, and it
imports anything heavy inside those, so that `aplysia --help` stays quick.
"""

import dataclasses
import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.boards.designs import Work
    from aplysia.sim.executor import Executor


class Report(NamedTuple):
    """What a command found: `summary` for a person, `figures` for `--json`, and the exit status."""

    summary: str
    figures: dict[str, Any]
    status: int = 0


def add_engine(parser: ArgumentParser, default: str | None = "golden") -> None:
    """Add `--engine`. A default of None stands for the fastest simulator installed."""
    from aplysia.lab.engines import ENGINES

    parser.add_argument(
        "--engine",
        choices=(*ENGINES, "board"),
        default=default,
        help="where it runs: golden is the Python model; a simulator or a board is checked against that "
        f"(default: {default or 'the fastest simulator installed'})",
    )
    add_port(parser)


def add_port(parser: ArgumentParser) -> None:
    """Add `--port` and `--baud`, which `settle_engine` joins to the engine."""
    parser.add_argument("--port", help="the board's serial port, or sim:// for a simulated board")
    parser.add_argument("--baud", type=int, help="the board's baud rate (default: try the usual ones)")


def settle_engine(args: Namespace) -> None:
    """Turn `args.engine` from a name into an `Engine`, unless it was left to the command."""
    if not hasattr(args, "engine"):
        return
    from aplysia.lab.engines import find_engine

    if args.engine == "board":
        from aplysia.lab.engines.board import OnBoard

        args.engine = OnBoard(args.port, args.baud)
    elif (args.port, args.baud) != (None, None):
        hint = "; the page's port is --http-port" if hasattr(args, "http_port") else ""
        raise InputError(f"--port and --baud need --engine board{hint}")
    elif args.engine:
        args.engine = find_engine(args.engine)


def add_design(parser: ArgumentParser, names: Sequence[str] = (), *, optional: bool = False) -> None:
    """Add the choice of a design, among `names` or else all, and an option for each of their parameters."""
    from aplysia.boards import designs

    names = names or designs.names()
    parser.add_argument("processor", choices=names, nargs="?" if optional else None, help="which design")
    add_design_options(parser, names)


def add_design_options(parser: ArgumentParser, names: Sequence[str], omit: Sequence[str] = ()) -> None:
    """Add an option for each parameter of these designs. Its type, default and help are the parameter's."""
    from aplysia.boards import designs

    helps: dict[str, dict[str, list[str]]] = defaultdict(dict)
    kinds = {}
    for name in names:
        for field in dataclasses.fields(designs.find(name).params_type):
            default = ("yes" if field.default else "no") if field.type is bool else field.default
            about = field.metadata["about"] + (f" (default: {default})" if str(default) != "0" else "")
            if field.name not in omit:
                helps[field.name].setdefault(about, []).append(name)
                kinds[field.name] = field.type
    group = parser.add_argument_group(
        "the design", "A board's preset or a loaded file takes the place of these defaults."
    )
    for name, kind in kinds.items():
        how: Any = {"action": BooleanOptionalAction} if kind is bool else {"type": kind, "metavar": "N"}
        told = (
            f"{', '.join(who)}: {about}" if len(names) > 1 else about for about, who in helps[name].items()
        )
        group.add_argument(f"--{name.replace('_', '-')}", help=". ".join(told), **how)
    parser.set_defaults(parameters=list(kinds))


def chosen_design(args: Namespace) -> dict[str, Any]:
    """The parameters that the user set."""
    return {name: getattr(args, name) for name in args.parameters if getattr(args, name) is not None}


def add_network(parser: ArgumentParser) -> None:
    """Add `--network`, which `lab.designs.requested` takes."""
    parser.add_argument(
        "--network",
        type=Path,
        metavar="FILE",
        help="lilarti: make a classifier core, which is sized for this trained network and powers up with it",
    )


def speed_lines(work: "Work", mhz: float, clock: str) -> list[str]:
    """The cycles that a design's work takes, and its rates at a clock, which `clock` describes."""
    cycles = " and ".join(f"{each:,.1f} {_each(unit)}" for unit, each in work.cycles_each.items())
    return [f"cycles: {cycles}, over {work.run}", rates_line(work, mhz, clock)]


def rates_line(work: "Work", mhz: float, clock: str) -> str:
    rates = [f"{mhz * 1e6 / each:,.0f} {unit.replace('_', ' ')}" for unit, each in work.cycles_each.items()]
    if ops := work.rates(mhz)["synapse_ops_per_second"]:
        rates.append(f"{ops / 1e6:,.0f} million synapse operations")
    return f"{clock} {mhz:.4g} MHz: {' and '.join(rates)} a second"


def _each(unit: str) -> str:
    return "a " + re.sub(r"(?<=ss)es|s(?=_|$)", "", unit).replace("_", " ")


def add_start(parser: ArgumentParser) -> None:
    """Add the options that say what a design powers up with, for `chosen_start`."""
    add = parser.add_argument
    add("--seed", type=int, help="temperon: draws the weights that it powers up with (default: 0)")
    add("--weights", type=Path, metavar="FILE", help="temperon: power up with the weights in this file")
    add("--decimal", choices=("point", "comma"), help="the decimal mark, if the weights are in a CSV file")
    add_network(parser)


def chosen_start(args: Namespace) -> dict[str, Any]:
    """Those options, as `lab.designs.requested` takes them."""
    return {name: getattr(args, name) for name in ("seed", "weights", "decimal", "network")}


def add_executor(parser: ArgumentParser) -> None:
    """Add `--workers` and `--scheduler`, which `sim.executor.Executor` takes."""
    parser.add_argument(
        "--workers", type=int, metavar="N", help="how many processes to use (default: one for each core)"
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="use this Dask cluster, such as tcp://HOST:8786"
    )


def open_executor(args: Namespace) -> "Executor":
    """The executor that those options ask for. A board can serve only one process."""
    from aplysia.sim.executor import Executor

    if not args.engine.is_shared:
        return Executor(args.workers, args.scheduler)
    if args.scheduler or args.workers not in (None, 1):
        raise InputError("a board serves one process; leave out --workers and --scheduler")
    return Executor(1)


def add_data_options(parser: ArgumentParser) -> None:
    """Add the fields of `lab.lilarti.study.Source`."""
    data = parser.add_argument_group("examples").add_argument
    data(
        "--data",
        default="figures",
        help="a table, an .npz or IDX file, a folder with a subfolder for each label, or one of the built-in"
        " sets, figures and digits (default: figures)",
    )
    data("--test", metavar="DATA", help="a file or folder to test on (default: the examples not trained on)")
    data(
        "--examples",
        type=int,
        metavar="N",
        help="train on N examples, drawn by the seed (default: three quarters; all with figures or --test)",
    )
    data("--test-worksheet", metavar="NAME", help="the sheet to test on, if --test is a workbook")
    data(
        "--similarity",
        type=float,
        metavar="S",
        help="leave out an image whose likeness, 0 to 1, to an earlier one of another class reaches S"
        " (default: 0.95 with figures)",
    )
    add_table_options(parser)


def add_table_options(parser: ArgumentParser, training: bool = True) -> None:
    """Add the fields of `lab.data.recipe.Choices`; those that choose columns only for `training` data."""
    add = parser.add_argument_group(
        "a table", "You need these only if it is misread or refused."
    ).add_argument
    if training:
        add("--label", metavar="COLUMN", help="the column of classes, by name or by number from 1")
        add("--ignore", nargs="+", default=[], metavar="COLUMN", help="columns that are not inputs")
        add(
            "--keep",
            nargs="+",
            default=[],
            metavar="COLUMN",
            help="inputs to keep, though they look like ids",
        )
    add(
        "--missing",
        nargs="+",
        default=[],
        metavar="TEXT",
        help="more marks for a missing value, such as -999",
    )
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--worksheet", metavar="NAME", help="which sheet of a workbook to read")


def table_options(args: Namespace) -> dict[str, Any]:
    """What those options say, as keywords."""
    names = ("label", "ignore", "keep", "missing", "header", "decimal", "worksheet")
    return {name: getattr(args, name) for name in names if hasattr(args, name)}


def add_out(parser: ArgumentParser) -> None:
    """Add `--out` and `--force`, which `lab.files.results_folder` takes."""
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="folder for results (default: a new one in runs/)"
    )
    parser.add_argument("--force", action="store_true", help="replace earlier results in that folder")


def own_folder(args: Namespace) -> AbstractContextManager[None]:
    """A block in which no other command can write to the folder of `--out`."""
    if getattr(args, "out", None) is None:
        return nullcontext()
    from aplysia.lab.files import claimed

    return claimed(args.out)
