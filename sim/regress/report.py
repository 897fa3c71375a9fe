"""The results of a regression, for a person and for CI: an HTML page, JUnit XML and the bins' XML."""

import itertools
import json
import platform
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jinja2
from cocotb_coverage.coverage import CoverPoint, coverage_db, coverage_section

from aplysia.sim.checker import tools
from aplysia.sim.regress import suites
from aplysia.sim.regress.run import Job, Result, Setup

JUNIT, PAGE, BINS = "junit.xml", "report.html", "coverage.xml"
_PACKAGES = ("aplysia", "amaranth", "cocotb", "numba", "numpy")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")


def cover(names: Sequence[str], results: Iterable[Result], xml: Path | None = None) -> dict[str, int]:
    """How many passing cases hit each bin of these suites, as `suite.point.bin`."""
    coverage_db.clear()
    samplers, points = {}, []
    for name in names:
        own = []
        for point, bins in itertools.groupby(sorted(suites.find(name).bins), lambda bin: bin.split(".")[0]):
            rule = {"xf": lambda hits: hits, "rel": lambda hits, bin: bin in hits, "inj": False}
            own.append(CoverPoint(f"aplysia.{name}.{point}", bins=list(bins), **rule))
        samplers[name] = coverage_section(*own)(lambda hits: None)
        points += [(name, point) for point in own]
    for job, verdict in results:
        if not verdict.problem:
            samplers[job.suite](verdict.hits)
    if xml:
        coverage_db.export_to_xml(str(xml))
    return {f"{name}.{bin}": hits for name, point in points for bin, hits in point.detailed_coverage.items()}


def write_junit(path: Path, results: Sequence[Result], repeat: Callable[[Job], str]) -> None:
    """A test suite for each of ours. A mismatch is a `failure`, and a crash or a hang is an `error`."""
    root = ElementTree.Element("testsuites", _counts(results), name="aplysia regress")
    for name in dict.fromkeys(job.suite for job, _ in results):
        own = [result for result in results if result.job.suite == name]
        suite = ElementTree.SubElement(root, "testsuite", _counts(own), name=name)
        for job, verdict in own:
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=job.name, time=f"{verdict.seconds:.3f}"
            )
            if verdict.problem:
                kind = "failure" if verdict.problem == "mismatch" else "error"
                problem = ElementTree.SubElement(case, kind, type=verdict.problem, message=verdict.message)
                problem.text = f"repeat with: {repeat(job)}"
    path.write_text(_NOT_XML.sub("?", ElementTree.tostring(root, "unicode")), "utf-8")


def _counts(results: Sequence[Result]) -> dict[str, str]:
    problems = [verdict.problem for _, verdict in results]
    return {
        "tests": str(len(results)),
        "failures": str(problems.count("mismatch")),
        "errors": str(problems.count("crash") + problems.count("hang")),
        "time": f"{sum(verdict.seconds for _, verdict in results):.3f}",
    }


def write_page(
    path: Path,
    setup: Setup,
    results: Sequence[Result],
    bins: Mapping[str, int],
    repeat: Callable[[Job], str],
    about: Mapping[str, Any],
) -> None:
    """One page that needs no other file.

    `about` has its `outcome`, `headline` and `command`, and in `kept` the command for each saved failure.
    """
    tests, designs = defaultdict(list), defaultdict[tuple[str, str], set[int]](set)
    for job, verdict in results:
        tests[f"{job.suite}.{job.test}"].append(verdict)
        designs[job.suite, json.dumps(setup.design(job))].update([] if job.saved else [job.seed])
    purposes = {
        f"{name}.{test.__name__}": test.__doc__
        for name in {job.suite for job, _ in results}
        for test in suites.find(name).tests
    }
    if setup.unmodelled:
        purposes = dict.fromkeys(tests, "The package's own testbench, on its stored vectors.")
    versions = {package: version(package) for package in _PACKAGES} | {"Python": platform.python_version()}
    if setup.simulator != "amaranth":
        versions[setup.simulator] = tools.version(setup.simulator)
    points: dict[str, dict[str, int]] = defaultdict(dict)
    for name, hits in bins.items():
        point, _, bin = name.rpartition(".")
        points[point][bin] = hits
    template = jinja2.Template(Path(__file__).with_name("report.html.j2").read_text("utf-8"), autoescape=True)
    failures = [result for result in results if result.verdict.problem]
    facts = {"tests": tests, "purposes": purposes, "designs": designs, "versions": versions, "setup": setup}
    page = template.render(**about, **facts, failures=failures, points=points, repeat=repeat)
    path.write_text(page, "utf-8", "replace")
