"""One module per command, named after it.

A module's docstring is its help. It has `add_arguments(parser)` and `run(args) -> Report`, and it
imports anything heavy inside `run`, so that `aplysia --help` stays quick.
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.sim.executor import Executor

ENGINES = ("golden", "amaranth", "icarus", "verilator", "board")

DESIGN_OPTIONS = {
    "cells": "Temperon: cells in the network",
    "lanes": "cells or neurons that the hardware works on at once; it never changes a result",
    "turtle": "Temperon: close the loop through the turtle on the chip",
    "senses": "Temperon: 3 or 5 for a turtle, or any number of inputs without one",
    "cone": "Temperon: the full angle, in degrees, within which a turtle points at the dot",
    "has_dot": "Temperon: the world has a dot",
    "turtles": "Temperon: turtles, which share the cells",
    "sight": "Temperon: how near one turtle senses another",
    "weight_bits": "Temperon: bits in a weight",
    "forced_oscillation": "Temperon: a cell that was on is off in the next step",
    "fire_on_tie": "Temperon: a sum equal to the bias fires",
    "bias": "Temperon: what a cell's sum has to exceed",
    "learning": "Temperon: weights change",
    "swapped": "Temperon: reinforce the cells that were off, and suppress those that were on",
    "sign_aware": "Temperon: move weights away from or towards zero, not up or down",
    "rescale": "Temperon: divide a cell's weights by 20 once one passes 20, in place of the clamp",
    "random_increment": "Temperon: move weights by up to 0.2, at random",
    "zero_diagonal": "Temperon: no cell listens to itself",
    "growth": "Temperon: connections can be cut and made",
    "rows": "LILARTI: connections that each lane holds",
    "groups": "LILARTI: sums that each lane holds",
    "neurons": "LILARTI: neurons that have connections",
    "sheets": "LILARTI: sheets of such neurons",
    "links": "LILARTI: links that learn, counting those with the same constants as one",
    "instructions": "LILARTI: the length of a compiled genome",
    "sigmoid_entries": "LILARTI: entries in all the sigmoid tables",
    "inverse_entries": "LILARTI: entries in all the inverse tables",
    "example_values": "LILARTI: input values in all the examples held on the chip",
}
"""The parameters of both processors. They are listed here because importing them would slow `--help`."""
DEFAULTS = {"cells": 16, "senses": 5, "cone": 45, "turtles": 1, "sight": 0.2, "weight_bits": 16, "bias": 0.0}
DEFAULTS |= dict.fromkeys(("turtle", "has_dot", "forced_oscillation", "learning", "sign_aware"), True)
DEFAULTS |= dict.fromkeys(("fire_on_tie", "swapped", "rescale", "random_increment", "growth"), False)
DEFAULTS |= {"zero_diagonal": True, "rows": 512, "groups": 16, "neurons": 64, "sheets": 16, "links": 8}
DEFAULTS |= {"instructions": 512, "sigmoid_entries": 2048, "inverse_entries": 1024, "example_values": 16384}
"""Their defaults, which give each option its type and its help. That of `lanes` depends on the processor."""


class Report(NamedTuple):
    """What a command found: `summary` for a person, `figures` for `--json`, and the exit status."""

    summary: str
    figures: dict[str, Any]
    status: int = 0


def add_engine(parser: ArgumentParser, default: str | None = "golden") -> None:
    """Add `--engine`. A default of None stands for the fastest simulator installed."""
    parser.add_argument(
        "--engine",
        choices=ENGINES,
        default=default,
        help="the model alone (golden), RTL in a simulator and checked against it, or a board "
        f"(default: {default or 'the fastest simulator installed'})",
    )
    add_port(parser)


def add_port(parser: ArgumentParser) -> None:
    """Add `--port` and `--baud`, which `settle_engine` joins to the engine."""
    parser.add_argument("--port", help="the board's serial port, or sim:// for a simulated board")
    parser.add_argument("--baud", type=int, help="the board's baud rate (default: try the usual ones)")


def settle_engine(args: Namespace) -> None:
    """Make `args.engine` carry its port, if it is `board`."""
    if getattr(args, "engine", None) == "board":
        from aplysia.lab.boards.engine import OnBoard

        args.engine = OnBoard(args.port, args.baud)
    elif hasattr(args, "engine") and (args.port, args.baud) != (None, None):
        hint = "; the page's port is --http-port" if hasattr(args, "http_port") else ""
        raise InputError(f"--port and --baud need --engine board{hint}")


def add_design(parser: ArgumentParser, *, optional: bool = False) -> None:
    """Add the choice of processor, and an option for each of its parameters."""
    parser.add_argument("processor", choices=("temperon", "lilarti"), nargs="?" if optional else None)
    add_design_options(parser, DESIGN_OPTIONS)


def add_design_options(parser: ArgumentParser, names: Iterable[str]) -> None:
    """Add an option for each of these parameters."""
    group = parser.add_argument_group(
        "the design", "A board, a preset or a file comes before these defaults."
    )
    for name in names:
        option, about, default = f"--{name.replace('_', '-')}", DESIGN_OPTIONS[name], DEFAULTS.get(name)
        if default is None:
            group.add_argument(option, type=int, metavar="N", help=about)
        elif isinstance(default, bool):
            about += f" (default: {'yes' if default else 'no'})"
            group.add_argument(option, action=BooleanOptionalAction, help=about)
        else:
            group.add_argument(
                option, type=type(default), metavar="N", help=f"{about} (default: {default:g})"
            )


def chosen_design(args: Namespace) -> dict[str, Any]:
    """The parameters that the user set, for `boards.designs.design`."""
    return {name: getattr(args, name) for name in DESIGN_OPTIONS if getattr(args, name, None) is not None}


def add_executor(parser: ArgumentParser) -> None:
    """Add `--workers` and `--scheduler`, which `sim.executor.Executor` takes."""
    parser.add_argument(
        "--workers", type=int, metavar="N", help="local processes (default: one for each core)"
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="use this Dask cluster, such as tcp://HOST:8786"
    )


def open_executor(args: Namespace) -> "Executor":
    """The executor that those options ask for. A board can serve only one process."""
    from aplysia.sim.executor import Executor

    if args.engine != "board":
        return Executor(args.workers, args.scheduler)
    if args.scheduler or args.workers not in (None, 1):
        raise InputError("a board serves one process; leave out --workers and --scheduler")
    return Executor(1)


def add_out(parser: ArgumentParser) -> None:
    """Add `--out` and `--force`, which `lab.files.results_folder` takes."""
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="folder for results (default: a new one in runs/)"
    )
    parser.add_argument("--force", action="store_true", help="replace earlier results in that folder")
