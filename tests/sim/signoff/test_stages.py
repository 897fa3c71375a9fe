"""The sign-off's stages: that they resume, and that they can miss."""

import collections
import contextlib
import dataclasses
import types

import pytest

from aplysia import InputError
from aplysia.boards import designs
from aplysia.sim.executor.worker import Outcome
from aplysia.sim.regress.run import select
from aplysia.sim.regress.stand import Verdict
from aplysia.sim.signoff import __main__ as signoff
from aplysia.sim.signoff import coverage, seeds, soak, stage
from aplysia.sim.signoff.coverage import Point, Waiver


@dataclasses.dataclass
class Canned:
    """An executor that plays nothing, and gives each job the verdict of `judge`."""

    judge: object
    workers: int = 1
    played: int = 0

    def map(self, function, batches, timeout):
        for batch in batches:
            self.played += len(batch)
            yield batch, Outcome([seeds.Result(job, self.judge(job)) for job in batch])


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("APLYSIA_CACHE", str(tmp_path))


def test_only_cases_that_have_not_passed_are_played_again(monkeypatch):
    jobs = select(["link"], [], range(2))
    executor = Canned(lambda job: Verdict("mismatch" if job == jobs[0] else "", hits=frozenset("ab")))
    assert set(seeds.resumed(jobs, executor)) == set(seeds.resumed(jobs, executor))
    assert executor.played == len(jobs) + 1
    monkeypatch.setattr(stage, "_sources", lambda: "edited")
    seeds.resumed(jobs, executor)
    assert executor.played == 2 * len(jobs) + 1


@pytest.mark.parametrize("hole", [None, "edge.top"])
def test_an_empty_bin_is_a_miss(monkeypatch, hole):
    monkeypatch.setattr(seeds, "SEEDS", 2)
    text, passed = seeds.run(
        Canned(lambda job: Verdict(hits=frozenset(seeds.SUITES[job.suite].bins) - {hole}))
    )
    assert passed == (hole is None) == ("No case hit `temperon.edge.top`" not in text)


def test_the_soak_gives_every_design_200_million_cycles():
    planned = collections.Counter()
    for subject in soak.SUBJECTS:
        planned[subject.suite, subject.design.get("reward")] += subject.cycles
    assert {name for name, _ in planned} == set(designs.names()) and min(planned.values()) >= 200_000_000


@pytest.mark.parametrize(("wrong", "seeds"), [(None, 4), (1, 2)])
def test_the_soak_goes_on_until_it_has_its_cycles_and_stops_at_a_mismatch(monkeypatch, wrong, seeds):
    def play(case, limit):
        return Verdict("mismatch" if case.test.endswith(f"seed {wrong}") else "", checked=30)

    monkeypatch.setattr(soak, "Stand", lambda *_: contextlib.nullcontext(types.SimpleNamespace(play=play)))
    tally = soak.soak(soak.SUBJECTS[0]._replace(cycles=100))
    assert tally[:2] == (seeds, 30 * seeds) and ("seed 1: mismatch" in tally.failure) == bool(wrong)


def test_verilators_counts_are_read_for_the_hardware_alone():
    def record(kind, what, instance, hits):
        fields = {"f": "rig.v", "l": 2, "t": kind, "o": what, "h": instance}
        return "C '" + "".join(f"\x01{key}\x02{value}" for key, value in fields.items()) + f"' {hits}\n"

    counts = "# SystemC::Coverage-3\n" + record("branch", "else", "aplysia_harness.rig.hardware.lane0", 0)
    counts += record("toggle", "i___05Fvalid__0243[1]:0->1", "aplysia_harness.rig.hardware", 7)
    counts += record("toggle", "probe_x[1]:0->1", "aplysia_harness.rig", 0)
    assert list(coverage.read_points(counts, "module m;\n  if (rst) begin\n")) == [
        Point("line", "top.lane0: else of if (rst) begin", 0),
        Point("toggle", "top: i__valid$3[1]", 7),
    ]


@pytest.mark.parametrize(
    ("missed_lines", "missed_toggles", "waived", "passes"),
    [
        (0, 5, False, True),
        (0, 6, False, False),
        (1, 0, False, False),
        (1, 0, True, True),
        (0, 0, True, False),
    ],
)
def test_coverage_must_be_closed_and_every_waiver_used(missed_lines, missed_toggles, waived, passes):
    points = [Point("line", f"line {n}", int(n >= missed_lines)) for n in range(5000)]
    points += [Point("toggle", f"bit {n}", int(n >= missed_toggles)) for n in range(100)]
    assert coverage.judge({"a": points}, [Waiver("line", "^line 0$", "why")] * waived).passed == passes


def test_a_waiver_for_one_design_does_not_hold_for_another():
    hit = [Point("line", "a line", 1), Point("toggle", "a bit", 1)]
    short, waivers = [*hit, Point("line", "an arm", 0)], [Waiver("line", "an arm", "why", design="a")]
    assert coverage.judge({"a": short, "b": hit}, waivers).passed
    assert not coverage.judge({"a": short, "b": short}, waivers).passed


def test_a_stage_rewrites_only_its_own_part_of_the_page(tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    page.write_text("before\n<!-- soak -->\nold\n<!-- /soak -->\nafter\n")
    monkeypatch.setattr(soak, "run", lambda executor: stage.Section(r"\1 new", False))
    assert signoff.main([str(page), "soak"]) == 1
    assert page.read_text().startswith("before\n<!-- soak -->\n**Missed**")
    assert page.read_text().endswith("\n\n\\1 new\n<!-- /soak -->\nafter\n")
    with pytest.raises(InputError, match="no marks for `seeds`"):
        signoff.main([str(page), "seeds"])
