"""Repeat an experiment of the thesis or the report, and write its figure and table.

Without a NAME, list the experiments.
"""

import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from aplysia.commands import Report, add_engine, add_executor, add_out, open_executor
from aplysia.golden.errors import InputError, whole_number

MAX_SEEDS = 1_000_000


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="the experiment, such as rules or sensitive-dependence")
    add("--seeds", type=int, metavar="N", help="how many seeds (default: the experiment's own number)")
    add("--small", action="store_true", help="a few short runs, which show only that it works")
    add("--data", type=Path, metavar="FOLDER", help="your own recordings, for speakers and eddy-traces")
    add_engine(parser)
    add_executor(parser)
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.lab.experiments import FILES, Setting, experiment, names
    from aplysia.lab.files import refuse_to_replace, results_folder

    if args.name is None:
        about = {name: (experiment(name).__doc__ or "").partition("\n")[0] for name in names()}
        return Report("\n".join(f"{name:22}{line}" for name, line in about.items()), {"experiments": about})
    module = experiment(args.name)
    if args.data and not getattr(module, "TAKES_DATA", False):
        raise InputError(f"{args.name} takes no --data")
    seeds = None if args.seeds is None else whole_number("--seeds", args.seeds, 2, MAX_SEEDS)
    refuse_to_replace([args.out / name for name in FILES] if args.out else [], args.force)
    started = time.perf_counter()
    with open_executor(args) as executor:
        setting = Setting(
            executor=executor, engine=args.engine, small=args.small, seeds=seeds, data=args.data
        )
        result = module.run(setting)
    seconds = time.perf_counter() - started
    folder = results_folder(args.out, args.name, FILES, args.force)
    result.save(folder)
    lines = [result.summary, f"{seconds:.1f} s on {args.engine}; saved in {folder}: {', '.join(FILES)}"]
    if result.cycles_checked:
        lines.append(f"{result.cycles_checked:,} clock cycles checked against the model, with no mismatch")
    figures = {"experiment": args.name, "engine": str(args.engine), "cycles_checked": result.cycles_checked}
    return Report(
        "\n".join(lines), {**figures, "seconds": seconds, "out": str(folder), "table": result.table}
    )
