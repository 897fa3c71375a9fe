"""Case files: those saved under tests/, their reader, and the shrinker."""

import contextlib
import dataclasses
import json
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aplysia import InputError
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.sim.regress.case import SUFFIX, Case
from aplysia.sim.regress.run import Setup, play, saved_job
from aplysia.sim.regress.shrink import simplest
from aplysia.sim.regress.stand import Stand
from aplysia.sim.regress.suites import SUITES

TESTS = Path(__file__).parents[2]
TEMPERON = SUITES["temperon"]


def case_of(*actions, suite="temperon"):
    return Case(suite=suite, design=SUITES[suite].designs[0], actions=list(actions))


@pytest.fixture(scope="module")
def stand():
    with Stand("verilator", case_of()) as stand:
        yield stand


@pytest.mark.parametrize("path", sorted(TESTS.rglob(f"*{SUFFIX}")), ids=lambda path: path.name)
def test_a_saved_case(path):
    [(_, verdict)] = play(Setup("verilator"), [saved_job(path)])
    assert not verdict.problem, verdict.message


@pytest.mark.parametrize("simulator", ["amaranth", "icarus", "verilator"])
def test_each_case_starts_at_power_up(simulator):
    case = case_of({"do": "load", "weights": [900, -700], "outputs": [1]}, {"do": "run", "steps": 3})
    with Stand(simulator, case) as stand:
        first, second = stand.play(case), stand.play(case)
    assert not first.problem and first.checked > 100 and first[:-1] == second[:-1]


def test_a_seed_gives_one_case_which_survives_its_file(tmp_path):
    for suite in SUITES.values():
        case = suite.draw("resets", 5)
        assert case == suite.draw("resets", 5) and case.actions != suite.draw("resets", 4).actions
        (tmp_path / "case").write_bytes(b"\xef\xbb\xbf" + case.text().replace("\n", "\r\n").encode())
        assert Case.read(tmp_path / "case") == case


def test_a_slip_in_a_case_file_is_named_by_its_line(tmp_path):
    (tmp_path / "case").write_text(case_of({"do": "load"}, {"do": "run"}).text().replace('"run"', "run"))
    with pytest.raises(InputError, match=r"invalid character \(line 3\)"):
        Case.read(tmp_path / "case")


def test_a_run_that_never_ends_is_a_hang(stand):
    endless = case_of({"do": "load"}, {"do": "send", "requests": [[1, 0, 2**32 - 1], [0, 5, 0]]})
    assert stand.play(endless, limit=50_000).problem == "hang"


def test_a_result_is_checked_even_when_every_cycle_matches(stand, monkeypatch):
    read = TemperonDriver.state
    monkeypatch.setattr(
        TemperonDriver, "state", lambda self: dataclasses.replace(s := read(self), ages=s.ages + 1)
    )
    verdict = stand.play(case_of({"do": "load"}, {"do": "read"}))
    assert verdict.problem == "mismatch"
    assert verdict.message == "action 2 (read): state.ages[0] is 2 in the hardware and 1 in the model"


def test_a_bin_is_hit_only_by_what_happened(stand):
    def hits(weight):
        load = {"do": "load", "weights": [weight, 0, 0, -5, 0, 0], "outputs": [0]}
        return stand.play(case_of(load, {"do": "run", "senses": [1, 1, 0, 0, 0]})).hits

    assert {"sum.ties"} == {name for name in hits(5) if name.startswith(("sum.", "reset."))}
    assert {"sum.just_above"} == {name for name in hits(6) if name.startswith(("sum.", "reset."))}


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([], "no actions"),
        ([{"do": "run"}], "`load` must come first"),
        ([{"do": "load", "reset_at": 3}, {"do": "read"}], "action 2 .read.: a whole `load`"),
        ([{"do": "load", "weights": [40_000]}], "`weights` must hold"),
        ([{"do": "load", "wieghts": [1]}], "unknown field `wieghts`"),
        ([{"do": "load"}, {"do": "send", "requests": [[1, 8, 99]]}], "breaks its register's contract"),
    ],
)
def test_an_unfair_case_is_refused_and_not_blamed_on_the_hardware(stand, actions, cause):
    with pytest.raises(InputError, match=cause):
        stand.play(case_of(*actions))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 40) | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=5), inner, max_size=2),
    max_leaves=5,
)


@given(st.data())
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
def test_any_damage_to_a_case_gives_a_verdict_or_our_own_error(stand, tmp_path, data):
    case = msgspec.to_builtins(TEMPERON.draw("ties", 0))
    del case["actions"][3:]
    part = data.draw(st.sampled_from([case, case["design"], *case["actions"]]))
    part[data.draw(st.sampled_from([*part, "reset_at", "bias", "turtle"]))] = data.draw(JSON)
    text = json.dumps(case).encode()
    (tmp_path / "a.json").write_bytes(data.draw(st.sampled_from([text] * 5 + [text[:-9], b"\xff" + text])))
    with contextlib.suppress(InputError):
        saved = saved_job(tmp_path / "a.json").saved
        assert stand.play(saved, limit=20_000).problem in ("", "hang")


@given(st.lists(st.integers(0, 999), max_size=12), st.integers(100, 999), st.integers(0, 12))
def test_shrinking_finds_the_least_value_that_fails(others, culprit, place):
    value = [{"keep": [*others[:place], culprit, *others[place:]], "drop": 7}, {"drop": [1]}]

    def fails(value):
        return any(number >= 100 for part in value for number in part.get("keep", []))

    while value != (value := simplest(value, fails)):
        assert fails(value)
    assert value == [{"keep": [100]}]
