"""LILARTI's raw programs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aplysia import InputError
from aplysia.golden.lilarti.genome import WEIGHT_ONE
from aplysia.golden.lilarti.program import Instruction, Note, Op, Stage
from aplysia.golden.lilarti.registers import Region, field
from aplysia.sim.regress.case import Case, plain
from aplysia.sim.regress.lilarti.programs import Contents, Program, as_fields, field_ranges
from aplysia.sim.regress.stand import Stand
from aplysia.sim.regress.suites import SUITES

LILARTI = SUITES["lilarti"]
PARAMS = LILARTI.params(LILARTI.designs[0])


def case_of(*actions):
    return Case(suite="lilarti", design=LILARTI.designs[0], actions=plain(actions))


@pytest.fixture(scope="module")
def stand():
    with Stand("verilator", case_of()) as stand:
        yield stand


NUMBERS = st.lists(st.integers(-2, 9) | st.integers(-(2**16), 2**16), max_size=5)
RUNS = st.builds(
    Program,
    fields=st.fixed_dictionaries(dict.fromkeys(field_ranges(PARAMS), NUMBERS)),
    presentation=st.integers(0, 40),
    waves=st.integers(0, 600),
    period=st.integers(0, 5),
    attempts=st.integers(0, 2),
    reset_at=st.none() | st.integers(9000, 12_000),
)


@given(RUNS, RUNS)
@settings(max_examples=12)
def test_any_numbers_make_a_fair_program(stand, first, second):
    """So the shrinker can never turn a real mismatch into a false one."""
    assert stand.play(case_of(first, second))[:2] == ("", "")


def test_a_misspelt_field_is_refused(stand):
    with pytest.raises(InputError, match=r"action 1 .program.: there is no field 'wieght'"):
        stand.play(case_of(Program(fields={"wieght": [1]})))


def test_a_lesson_that_cannot_be_learned_counts_every_pass_and_cycle(stand):
    def counts(attempts):
        [run] = LILARTI.parse(LILARTI.draw("patience", 0))
        run.attempts, session = attempts, LILARTI.session(PARAMS, stand.bench, 10**6)
        stand.bench.restart()
        session.play(Program())
        _, answer, cycles, *_ = session.transact(*Contents(run, PARAMS).requests())
        return int(field(Region.TEACH, "passes", answer)), int(cycles)

    (few, early), (many, late) = counts(1), counts(5001)
    assert (few, many) == (1, 5001)
    assert late - early == 5000 * (
        Stage.NOTE + 1
    )  # a step, the cycles until its note is written, and no more


@pytest.mark.parametrize(
    ("work", "hit"), [(98, []), (99, ["is_one_less"]), (100, ["equals_the_gain"]), (101, [])]
)
def test_the_bins_of_work_are_hit_only_at_the_threshold(stand, work, hit):
    """One target, whose error is 100, is nudged by a half, which takes 2 x 100 x 0.5 from its square."""
    lines = [
        Instruction(Op.SWEEP, mask=1, example=True, closes=True),
        Instruction(Op.AIM, mask=1, closes=True),
        Instruction(Op.FIRE, mask=1, slot=1, closes=True, note=Note.ERROR),
        Instruction(Op.DITHER, mask=1, slot=2, into=1, closes=True),
    ]
    constants = {
        "weight": [WEIGHT_ONE] + [0] * (2 * PARAMS.rows),
        "sensor": [100],
        "dither": [1],
        "sheet": [0, 1],
        "page": [0, 0, 0, 1],
        "compares": [1, 0],
        "onset": [0, work],
        "saturation": [1000],
    }
    verdict = stand.play(case_of(Program(fields=as_fields(lines) | constants, presentation=len(lines))))
    assert [name.removeprefix("dither.work_") for name in verdict.hits if name.startswith("dither.")] == hit
