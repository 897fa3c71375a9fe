"""`python -m aplysia.sim.signoff PAGE [STAGE...]`: run stages, and write each between its marks in PAGE."""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

from aplysia.golden.errors import Failure, InputError
from aplysia.sim.checker import tools
from aplysia.sim.executor import Executor
from aplysia.sim.signoff.stage import LAYERS, SIM, fill

STAGES = ("seeds", "soak", "coverage", "turnaround", "formal", "mutation")
"""Each is a module here, with `run(executor) -> Section`."""


def _commit() -> str:
    """The commit that is measured. The pages that the stages rewrite do not make it dirty."""
    if not tools.find("git"):
        return ""
    head, changes = (
        subprocess.run(["git", *words], cwd=SIM.parent, capture_output=True, text=True).stdout.strip()
        for words in (["rev-parse", "--short", "HEAD"], ["status", "--porcelain", *LAYERS])
    )
    return f" at commit {head}{', with changes' * bool(changes)}" if head else ""


def main(argv: list[str] | None = None) -> int:
    """Returns 1 if any stage misses a target. Its section is written all the same."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"{', '.join(STAGES)} (default: all)")
    parser.add_argument("--workers", type=int, help="local processes (default: one for each core)")
    parser.add_argument("--scheduler", help="the address of a Dask cluster to use instead")
    args = parser.parse_args(argv)
    if unknown := set(args.stages) - set(STAGES):
        parser.error(f"there is no stage {unknown.pop()!r}")
    missed = []
    for stage in args.stages or STAGES:
        fill(args.page, stage)  # before hours of work, not after
        commit = _commit()
        with Executor(args.workers, args.scheduler) as executor:
            markdown, passed = importlib.import_module(f"aplysia.sim.signoff.{stage}").run(executor)
        verdict = f"**{'Met' if passed else 'Missed'}**{commit}."
        fill(args.page, stage, f"{verdict}\n\n{markdown}")
        print(f"{stage}: {'met' if passed else 'MISSED'}", flush=True)
        missed += [] if passed else [stage]
    return int(bool(missed))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, InputError, OSError) as error:
        sys.exit(f"signoff: {error}")
