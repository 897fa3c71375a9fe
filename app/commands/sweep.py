"""Run every combination of the settings in a TOML file, on many seeds, into one table.

Finished rows are kept as they come. After Ctrl-C or a kill, the same command goes on from there.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aplysia.commands import Report, add_engine, add_executor, open_executor
from aplysia.golden.errors import InputError

_PROBLEMS_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help='a TOML file with lines such as processor = "temperon" and cells = [8, 16]',
    )
    add("--format", choices=("csv", "parquet"), default="csv", help="the table's format (default: csv)")
    add("--timeout", type=float, metavar="SECONDS", help="end and report a batch of seeds that takes longer")
    add_engine(parser)
    add_executor(parser)
    add("--out", type=Path, metavar="DIR", help="folder for the table (default: runs/sweep-NAME, after FILE)")
    add("--force", action="store_true", help="drop the rows in that folder and start again")


def run(args: Namespace) -> Report:
    from aplysia.lab.sweeps.running import run_sweep
    from aplysia.lab.sweeps.sweep_file import read_sweep

    if args.timeout is not None and not args.timeout > 0:
        raise InputError(f"--timeout must be above 0, not {args.timeout:g}")
    sweep = read_sweep(args.file, args.engine)
    read = {str(each): each for point in sweep.points for each in getattr(point.trial, "readings", ())}
    if read and not args.json:
        print(*read, sep="\n", flush=True)
    folder = args.out or Path("runs", f"sweep-{args.file.stem}")
    with open_executor(args) as executor:
        result = run_sweep(
            sweep,
            folder,
            executor,
            engine=args.engine,
            form=args.format,
            timeout=args.timeout,
            force=args.force,
        )
    kept = f", {result.rows_kept:,} of them from before" if result.rows_kept else ""
    lines = [f"{result.rows:,} of {sweep.rows:,} rows on {args.engine} in {result.seconds:.1f} s{kept}"]
    if result.cycles_checked:
        lines.append(f"{result.cycles_checked:,} clock cycles checked against the model in those rows")
    lines += result.problems[:_PROBLEMS_SHOWN]
    if result.problems[_PROBLEMS_SHOWN:]:
        lines.append(f"and {len(result.problems) - _PROBLEMS_SHOWN:,} more; --json lists them all")
    if result.rows < sweep.rows:
        lines.append("the same command, without --force, runs the rows that are missing")
    if result.rows:
        lines.append(f"saved in {result.table}")
    figures = result._asdict() | {"table": str(result.table), "engine": str(args.engine)}
    figures |= {"rows_missing": sweep.rows - result.rows, "read": list(map(vars, read.values()))}
    return Report("\n".join(lines), figures, 130 if result.interrupted else int(bool(result.problems)))
