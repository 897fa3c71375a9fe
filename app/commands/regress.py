"""Check that the hardware matches the model, by simulating random cases.

Each design has a suite of tests, and each test draws a case from each seed. Every two seeds move on to
another size or variant. The shortest failure of each suite is cut down and saved. The exit status is 1 after
a mismatch, a crash or a hang, or if no test was selected.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aplysia.commands import Report, add_executor, add_out
from aplysia.golden.errors import Failure, InputError, whole_number

MAX_SEEDS = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="a design's name, or link (default: all)")
    parser.add_argument("--seeds", type=int, default=4, metavar="N", help="seeds for each test (default: 4)")
    parser.add_argument("--seed", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument(
        "--test",
        action="append",
        default=[],
        metavar="PATTERN",
        help="only the tests that match, such as 're*'",
    )
    parser.add_argument("--list", action="store_true", help="name the tests, and run none")
    parser.add_argument(
        "--replay", type=Path, nargs="+", metavar="CASE", help="play these saved cases instead"
    )
    parser.add_argument(
        "--verilog",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="Verilog to check at its ports: a folder from `aplysia verilog`, or files that replace its own",
    )
    parser.add_argument(
        "--engine",
        dest="simulator",
        choices=("amaranth", "icarus", "verilator"),
        help="the simulator (default: the fastest installed)",
    )
    parser.add_argument(
        "--shrink",
        type=int,
        metavar="SECONDS",
        help="time to spend on cutting a failure down (default: 10, or 0 with --replay)",
    )
    parser.add_argument(
        "--timeout",
        type=int,
        default=900,
        metavar="SECONDS",
        help="count a case as hung if it makes no progress for this long (default: 900)",
    )
    parser.add_argument("--waves", action="store_true", help="keep every signal of every case, in OUT/waves")
    add_executor(parser)
    add_out(parser)


def run(args: Namespace) -> Report:
    from aplysia.lab.files import results_folder
    from aplysia.sim.checker import tools
    from aplysia.sim.executor import Executor
    from aplysia.sim.regress import suites
    from aplysia.sim.regress.regression import FILES, Regression
    from aplysia.sim.regress.run import Job, Setup, saved_job, select
    from aplysia.sim.regress.verilog import UserVerilog

    verilog = UserVerilog.read(args.verilog) if args.verilog else None
    names = args.suites or ([verilog.suite] if verilog else list(suites.SUITES))
    if args.list:
        tests = {
            f"{name}.{test.__name__}": test.__doc__ for name in names for test in suites.find(name).tests
        }
        return Report("\n".join(f"{name:20}{about}" for name, about in tests.items()), {"tests": tests})
    if args.replay and (args.suites or args.test):
        raise InputError("a saved case names its own suite; with --replay, leave out suites and --test")

    first = whole_number("--seed", args.seed, 0, 2**63)
    seeds = range(first, first + whole_number("--seeds", args.seeds, 0, MAX_SEEDS))
    jobs = [saved_job(path) for path in args.replay] if args.replay else select(names, args.test, seeds)
    if verilog and verilog.unmodelled:
        if args.replay or args.waves:
            raise InputError(f"--replay and --waves need a model to follow, but {verilog.unmodelled}")
        jobs = [Job(name, "testbench") for name in names]
    if not jobs:
        raise Failure("nothing was selected, so nothing was checked; --list names the tests", cases=0)
    simulator = args.simulator or tools.fastest()
    if simulator != "amaranth":
        tools.version(simulator)
    if verilog and simulator == "amaranth":
        raise InputError("--verilog needs Icarus or Verilator")
    if verilog and any(job.suite != verilog.suite for job in jobs):
        raise InputError(f"that Verilog is a {verilog.suite}, so only that suite can check it")

    shrink = (0 if args.replay else 10) if args.shrink is None else args.shrink
    timeout = whole_number("--timeout", args.timeout, 1, 10**6)
    shrink = whole_number("--shrink", shrink, 0, 10**6)
    with Executor(args.workers, args.scheduler) as executor:
        folder = results_folder(args.out, "regress", FILES, args.force)
        regression = Regression(
            setup=Setup(simulator, verilog, (folder / "waves").absolute() if args.waves else None),
            options=["--engine", simulator, *(["--verilog", *map(str, args.verilog)] if verilog else [])],
            invocation=args.command,
            timeout=timeout,
            shrink_seconds=shrink,
        )
        summary, figures = regression.run(jobs, executor, folder)
    return Report(
        summary, figures, 130 if figures["interrupted"] else int(figures["passed"] < figures["cases"])
    )
