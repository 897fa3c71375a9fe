"""The stage `coverage`: Verilator's line and toggle coverage under the regression's own cases."""

import re
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from aplysia.golden.errors import Failure
from aplysia.sim.checker import harness
from aplysia.sim.checker.player import Options, elaborated
from aplysia.sim.executor import Executor
from aplysia.sim.regress import suites
from aplysia.sim.regress.stand import Stand
from aplysia.sim.regress.suite import LONG
from aplysia.sim.signoff.stage import Section, remembered, table

TARGETS = {"line": 1.0, "toggle": 0.95}
MEASURED = (("temperon", 0), ("temperon", 1), ("temperon", 8), ("lilarti", 1), ("link", 0), ("sparse", 5))
"""Each suite, with a place in its pool of designs."""
SEEDS = 30

_TOP = f"{harness.TOP}.rig.hardware"
_FIELD = re.compile("\x01([^\x02]+)\x02([^\x01]*)")
_ESCAPED = re.compile("__0([0-9a-fA-F]{2})")


class Point(NamedTuple):
    """A block or a branch of the Verilog, or one direction of one bit."""

    kind: str
    name: str
    """`instance: signal[bit]`, or `instance: arm of the line's text`."""
    hits: int


class Waiver(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Points that cannot or need not be hit: those whose name holds the regular expression `match`."""

    kind: str
    match: str
    reason: str
    design: str = ""
    """The only design that it holds for, as the table names it."""


def read_points(counts: str, verilog: str) -> Iterator[Point]:
    """The points of the hardware in a `coverage.dat`, without those of the rig and the harness around it."""
    lines = verilog.splitlines()
    for record in counts.splitlines():
        fields, _, hits = record.rpartition("' ")
        point = dict(_FIELD.findall(fields))
        if not point.get("h", "").startswith(_TOP):
            continue
        instance = "top" + point["h"].removeprefix(_TOP)
        if point["t"] == "toggle":
            signal = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), point["o"].rpartition(":")[0])
            yield Point("toggle", f"{instance}: {signal}", int(hits))
        else:
            yield Point(
                "line", f"{instance}: {point['o']} of {lines[int(point['l']) - 1].strip()}", int(hits)
            )


def measure(suite_name: str, design: dict[str, Any], seeds: int = SEEDS) -> list[Point]:
    """Play every test's cases, one straight after the other, on a build that counts."""
    suite = suites.find(suite_name)
    tests = [test for test in suite.test_names if test != LONG]
    cases = [suite.draw(test, seed, design) for seed in range(seeds) for test in tests]
    case = msgspec.structs.replace(cases[0], actions=[action for case in cases for action in case.actions])
    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
        counts, params = Path(folder, "coverage.dat"), suite.params(design)
        with Stand("verilator", case, coverage=counts) as stand:
            verdict = stand.play(case, limit=10**9)
        if verdict.problem:
            raise Failure(f"{suite_name}: {verdict.message}")
        sources = elaborated(lambda: suite.rig(params), Options(key=params, coverage=counts))["sources"]
        return list(read_points(counts.read_text(), sources[f"{harness.RIG}.v"]))


def measured(subject: tuple[str, int]) -> list[Point]:
    """`measure` for one of `MEASURED`, or what it gave before."""
    name, design = subject[0], suites.find(subject[0]).designs[subject[1]]
    return [Point(*point) for point in remembered(lambda: measure(name, design), "coverage", subject, SEEDS)]


def read_waivers() -> list[Waiver]:
    """The waivers in `waivers.toml`."""
    return msgspec.convert(
        tomllib.loads(Path(__file__).with_name("waivers.toml").read_text())["waiver"], list[Waiver]
    )


def waiver_of(point: Point, design: str, waivers: Sequence[Waiver]) -> Waiver | None:
    """The waiver of a point of that design, if it has one."""
    apt = (waiver for waiver in waivers if waiver.kind == point.kind and waiver.design in ("", design))
    return next((waiver for waiver in apt if re.search(waiver.match, point.name)), None)


def judge(points: dict[str, list[Point]], waivers: Sequence[Waiver]) -> Section:
    """The figures of each design, the waivers, and the lines that are left. An idle waiver is a miss too."""
    rows, passed, left, uses = [], True, [], Counter[Waiver | None]()
    for design, own in points.items():
        rows.append(row := [design])
        for kind, target in TARGETS.items():
            missed = (point for point in own if point.kind == kind and not point.hits)
            misses = [(point, waiver_of(point, design, waivers)) for point in missed]
            uses.update(waiver for _, waiver in misses)
            hit = sum(point.kind == kind and point.hits > 0 for point in own)
            unwaived = [point for point, waiver in misses if not waiver]
            passed &= hit > 0 and hit >= target * (hit + len(unwaived))
            left += [f"- {design}: `{point.name}` was not reached." for point in unwaived if kind == "line"]
            row += [f"{hit:,} of {hit + len(misses):,}", f"{len(misses) - len(unwaived):,}"]
            row += [f"{1000 * hit // max(hit + len(unwaived), 1) / 10}%"]
    left += [f"- The waiver `{waiver.match}` waives nothing." for waiver in waivers if not uses[waiver]]
    header = ["Design", "Lines hit", "Waived", "Line coverage", "Toggles hit", "Waived", "Toggle coverage"]
    rows_of_waivers = ([w.kind, w.design or "all", uses[w], w.reason] for w in waivers)
    reasons = table(["Waived", "In", "Points", "Reason"], rows_of_waivers)
    return Section("\n\n".join([table(header, rows), reasons, "\n".join(left)]), passed and not left)


def run(executor: Executor) -> Section:
    """Every design must meet both targets."""
    points = {}
    for subject, outcome in executor.map(measured, MEASURED):
        if outcome.problem:
            raise Failure(outcome.message)
        points[subject] = outcome.value
    names = {
        (name, place): f"`{name}`{f', design {place + 1}' * (name != 'link')}" for name, place in MEASURED
    }
    return judge({names[subject]: points[subject] for subject in MEASURED}, read_waivers())
