"""Each PLL against its family's own calculator."""

import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aplysia.boards.families.ecp5 import Ecp5
from aplysia.boards.families.gowin import Gowin
from aplysia.boards.families.ice40 import Ice40
from aplysia.boards.families.xilinx import Xilinx7
from aplysia.golden.cache import compile_once
from aplysia.golden.errors import InputError
from aplysia.sim.checker.tools import find


def calculated(program, pll, folder):
    compile_once(find(program))
    command = [find(program), "-i", f"{pll.input_mhz:g}", "-o", str(pll.mhz), "-f", "pll.v"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    found = re.findall(r"\.(\w+)\((\d+'b)?(\d+)\)", (folder / "pll.v").read_text())
    return {name: int(digits, 2 if binary else 10) for name, binary, digits in found}


@pytest.mark.parametrize(
    ("family", "program", "input_mhz", "mhz"),
    [
        (Ice40(), "yowasp-icepll", 12, 24),
        (Ice40(), "yowasp-icepll", 12, 41),
        (Ecp5(), "yowasp-ecppll", 25, 113),
        (Ecp5(), "yowasp-ecppll", 25, 126),
        (Gowin(), "gowin_pll", 27, 50),
    ],
)
def test_the_dividers_are_those_of_the_familys_own_tool(family, program, input_mhz, mhz, tmp_path):
    pll = family.pll(input_mhz, mhz)
    assert 0.98 * mhz < pll.mhz <= mhz
    assert dict(pll.parameters).items() <= calculated(program, pll, tmp_path).items()


@given(st.sampled_from([12, 25, 48]), st.floats(12, 390))
def test_an_ecp5s_phase_detector_and_vco_are_within_the_data_sheet(input_mhz, mhz):
    pll = Ecp5().pll(input_mhz, mhz)
    detector = input_mhz / pll.parameters["CLKI_DIV"]
    vco = detector * pll.parameters["CLKFB_DIV"] * pll.parameters["CLKOP_DIV"]
    assert detector >= 10 and 400 <= vco <= 800 and 0.96 * mhz < pll.mhz <= mhz
    assert vco / pll.parameters.get("CLKOS_DIV", pll.parameters["CLKOP_DIV"]) == pytest.approx(pll.mhz)


def test_a_series_7_pll_divides_as_its_data_sheet_says():
    pll = Xilinx7().pll(100, 150)
    vco = 100 * pll.parameters["CLKFBOUT_MULT"] / pll.parameters["DIVCLK_DIVIDE"]
    assert 800 <= vco <= 1600 and vco / pll.parameters["CLKOUT0_DIVIDE"] == pll.mhz == 150


@pytest.mark.parametrize("mhz", [0, -5, 12, 1000, float("nan"), float("inf")])
def test_a_clock_out_of_range_is_refused_with_the_range(mhz):
    with pytest.raises(InputError, match=r"16\.\d+ to 2\d\d MHz"):
        Ice40().pll(12, mhz)
