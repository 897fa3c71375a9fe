"""Say which engines and extras work on this machine, and how to get the others.

Each simulator that is installed runs a few checked steps of a small network.
"""

from argparse import ArgumentParser, Namespace

from aplysia.commands import Report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="look for the tools, but run nothing")


def run(args: Namespace) -> Report:
    from aplysia.golden.cache import cache_folder
    from aplysia.lab.doctor import examine
    from aplysia.sim.checker.tools import SIMULATORS

    findings = examine(try_out=not args.quick)
    fastest = next(name for name in SIMULATORS if findings[name].state != "unavailable")
    lines = [f"{name:10} {finding.state:12} {finding.detail}" for name, finding in findings.items()]
    lines += [f"fastest simulator: {fastest}", f"cache, safe to delete: {cache_folder()}"]
    figures = {name: finding._asdict() for name, finding in findings.items()}
    broken = any(finding.state == "broken" for finding in findings.values())
    return Report(
        "\n".join(lines), {**figures, "fastest": fastest, "cache": str(cache_folder())}, int(broken)
    )
