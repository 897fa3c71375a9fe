"""Builds every preset, checks the speed targets, and writes the tables of docs/boards.md.

    python -m aplysia.lab.boards.signoff docs/boards.md

Every step is cached by content, so a run that is stopped goes on from where it was.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from aplysia.boards import catalog
from aplysia.boards.board import Board
from aplysia.boards.build import Build
from aplysia.boards.designs import AnyDesign, Work
from aplysia.boards.estimate import estimate
from aplysia.boards.families import OpenFamily, Resources
from aplysia.golden.errors import Failure
from aplysia.lab.boards.building import build
from aplysia.lab.designs import requested
from aplysia.sim.signoff.stage import fill, table

SEEDS = (1, 2, 3)
LUT_TOLERANCE = 0.15


class Target(NamedTuple):
    """A rate that a preset must reach at the median of its routed clocks. Each of those must meet its own."""

    board: str
    processor: str
    rate: str
    least: float


TARGETS = (
    Target("ulx3s-85f", "temperon", "steps_per_second", 1.5e6),
    Target("icebreaker", "temperon", "synapse_ops_per_second", 400e6),
    Target("ulx3s-85f", "lilarti", "passes_per_second", 170e3),
    Target("ulx3s-85f", "sparse", "synapse_ops_per_second", 2e9),
)


class Result(NamedTuple):
    """A preset as built, with the routed clock of each seed that was tried."""

    board: str
    processor: str
    design: AnyDesign
    clock_mhz: float
    fmax_mhz: list[float]
    used: Resources
    estimated: Resources
    work: Work

    def rate(self, name: str) -> float:
        """A rate at the median routed clock."""
        return self.work.rates(statistics.median(self.fmax_mhz))[name]


def presets(board: Board) -> Iterator[tuple[str, AnyDesign, float]]:
    """Each preset's label, design and clock. That of a variant is labelled with its switch."""
    for name, preset in board.presets.items():
        yield name, requested(name, preset.params), preset.mhz
        for switch, other in preset.variants:
            yield f"{name} --{switch}", requested(name, {**other.params, switch: True}), other.mhz


def build_preset(board: Board, processor: str, design: AnyDesign, mhz: float) -> Result | None:
    """Build a preset, with more seeds if it has a target. A Vivado project has no result."""
    name = board.name
    with tempfile.TemporaryDirectory() as folder:
        figures = build(design, board, placement_seed=SEEDS[0], out=Path(folder))
    if not isinstance(board.family, OpenFamily):
        return None
    clocks = [figures["fmax_mhz"]]
    if any((name, processor) == target[:2] for target in TARGETS):
        job = Build(design, board, mhz)
        clocks += [job.route(seed).fmax_mhz for seed in SEEDS[1:]]
    used = Resources(*(figures[field] for field in Resources._fields))
    estimated = estimate(design, board.family, board.capacity.block_rams).used
    return Result(
        name, processor, design, figures["clock_mhz"], clocks, used, estimated, Work(**figures["counted"])
    )


def faults(results: Sequence[Result]) -> Iterator[str]:
    """Each clock or target that is missed, and each estimate that is out."""
    for result in results:
        used, estimated, where = result.used, result.estimated, f"{result.processor} on {result.board}"
        for seed, mhz in zip(SEEDS, result.fmax_mhz, strict=False):
            if mhz < result.clock_mhz:
                yield f"{where}: placement seed {seed} reaches {mhz:.1f} MHz of {result.clock_mhz:.1f}"
        if estimated.block_rams != used.block_rams or abs(estimated.luts / used.luts - 1) > LUT_TOLERANCE:
            yield f"{where}: the estimate is {estimated}, but the build takes {used}"
    for target, result in _with_targets(results):
        if (rate := result.rate(target.rate)) < target.least:
            yield f"{target.processor} on {target.board}: {target.rate} is {rate:,.0f} of {target.least:,.0f}"


def write_tables(page: Path, results: Sequence[Result]) -> None:
    """Fill in the page's tables of the presets and of the targets."""
    header = ["Board", "Design", "LUTs", "Estimate", "Block RAMs", "Multipliers", "Clock, MHz", "Routed, MHz"]
    header += ["Rate a second", "Million synapse ops/s"]
    fill(page, "presets", table(header, map(_preset_row, results)))
    header = ["Design", "Clock, MHz", "Routed by seed, MHz", "Cycles", "Synapse ops/s per LUT"]
    fill(page, "targets", table(header, (_target_row(result) for _, result in _with_targets(results))))


def _preset_row(result: Result) -> list[object]:
    params, used, unit = vars(result.design.params), result.used, result.work.unit
    sizes = (f"{name}={params[name]}" for name in ("cells", "lanes") if name in params)
    return [
        *(f"`{result.board}`", ", ".join([result.processor, *sizes])),
        *(used.luts, f"{result.estimated.luts / used.luts - 1:+.0%}", used.block_rams, used.multipliers),
        *(f"{result.clock_mhz:.4g}", f"{statistics.median(result.fmax_mhz):.1f}"),
        f"{result.rate(f'{unit}_per_second'):,.0f} {unit}",
        round(result.rate("synapse_ops_per_second") / 1e6),
    ]


def _target_row(result: Result) -> list[object]:
    return [
        f"{result.processor} on `{result.board}`",
        f"{result.clock_mhz:.4g}",
        ", ".join(f"{mhz:.1f}" for mhz in result.fmax_mhz),
        f"{result.work.cycles:,} for {result.work.done:,} {result.work.unit}",
        round(result.rate("synapse_ops_per_second") / result.used.luts),
    ]


def _with_targets(results: Sequence[Result]) -> list[tuple[Target, Result]]:
    return [(target, result) for target in TARGETS for result in results if result[:2] == target[:2]]


def main(page: Path) -> int:
    """Returns 1 if a preset fails to build, misses its target or is misjudged by the estimate."""
    results, problems = [], []
    for board in map(catalog.find, catalog.names()):
        for label, design, mhz in presets(board):
            print(f"building {label} for {board.name}", flush=True)
            try:
                results.append(build_preset(board, label, design, mhz))
            except Failure as failure:
                problems.append(f"{label} on {board.name}: {failure}")
    routed = [result for result in results if result]
    write_tables(page, routed)
    problems += faults(routed)
    print("\n".join(problems) or f"every preset builds and every target holds; see {page}")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
