"""Say which simulators and extras work on this machine, and how to get the others.

It tries each installed simulator on a small design, and checks the result against a model.
"""

from argparse import ArgumentParser, Namespace

from aplysia.commands import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="look for the tools, but run nothing")


def run(args: Namespace) -> Report:
    from aplysia.golden.cache import cache_folder, is_writable
    from aplysia.lab.doctor import examine
    from aplysia.sim.checker.tools import SIMULATORS

    findings = examine(try_out=not args.quick)
    fastest = next(name for name in SIMULATORS if findings[name].state != "unavailable")
    lines = [f"{name:10} {finding.state:12} {finding.detail}" for name, finding in findings.items()]
    state = "safe to delete" if is_writable(cache_folder()) else "not writable, so every run compiles anew"
    lines += [f"fastest simulator: {fastest}", f"cache, {state}: {cache_folder()}"]
    figures = {name: finding._asdict() for name, finding in findings.items()}
    broken = any(finding.state == "broken" for finding in findings.values())
    return Report(
        "\n".join(lines), {**figures, "fastest": fastest, "cache": str(cache_folder())}, int(broken)
    )
