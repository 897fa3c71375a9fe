"""The signoff's verdicts and tables, on made-up results."""

from pathlib import Path

import pytest

from aplysia.boards import catalog
from aplysia.boards.designs import Work, choose
from aplysia.boards.families import Resources
from aplysia.golden.errors import InputError
from aplysia.lab.boards.signoff import Result, faults, presets, write_tables

USED = Resources(1000, 20, 8)
GOOD = Result(
    "ulx3s-85f",
    "temperon",
    choose("temperon", {}),
    90,
    [90, 200, 120],
    USED,
    USED,
    Work("", "steps", 10, 5000, 800),
)


def test_a_target_is_judged_at_the_median_clock():
    assert not list(faults([GOOD]))
    [fault] = faults([GOOD._replace(fmax_mhz=[90, 200, 119])])
    assert "1,487,500 of 1,500,000" in fault


def test_every_placement_seed_must_meet_the_clock():
    [fault] = faults([GOOD._replace(fmax_mhz=[200, 89.9, 200])])
    assert "seed 2 reaches 89.9 MHz of 90.0" in fault


def test_a_variants_preset_is_built_too():
    designs = {label: design.params for label, design, _ in presets(catalog.find("icebreaker"))}
    assert designs["temperon --reward"].reward and designs["temperon --reward"].cells == 32


@pytest.mark.parametrize("estimated", [Resources(1160, 20, 8), Resources(840, 20, 8), Resources(1000, 21, 8)])
def test_a_poor_estimate_is_a_fault(estimated):
    [fault] = faults([GOOD._replace(estimated=estimated)])
    assert "estimate" in fault


def test_only_the_tables_of_the_page_are_rewritten(tmp_path):
    before = (Path(__file__).parents[3] / "docs" / "boards.md").read_text()
    (page := tmp_path / "boards.md").write_text(before)
    write_tables(page, [GOOD])
    filled = page.read_text()
    assert "| 120.0 | 1,500,000 steps | 750 |" in filled and "| 90.0, 200.0, 120.0 |" in filled
    assert filled.startswith(before.partition("<!--")[0]) and filled.endswith(before.rpartition("-->")[2])
    page.write_text("")
    with pytest.raises(InputError, match="no marks"):
        write_tables(page, [GOOD])
