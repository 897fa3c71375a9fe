"""`aplysia build` and `estimate`."""

import json
import re
import sys
from pathlib import Path

import pytest
from amaranth import Module
from amaranth.lib.memory import Memory

from aplysia.boards import catalog
from aplysia.boards.designs import choose
from aplysia.boards.designs.temperon import TemperonDesign
from aplysia.golden.temperon.timing import step_cycles
from aplysia.sim.link.ledger import Ledger
from aplysia.sim.yowasp import yosys

SMALL = ("temperon", "--board", "ulx3s-25f", "--cells", 4, "--lanes", 2, "--no-turtle")


def test_a_small_design_gives_a_bitstream_that_the_estimate_foretold(aplysia):
    built = aplysia("build", *SMALL, "--mhz", 61, "--out", "here", "--json")
    figures, estimate = built.figures, aplysia("estimate", *SMALL, "--json").figures
    assert built.status == 0 and figures["fmax_mhz"] >= figures["clock_mhz"] == pytest.approx(60.9, abs=0.1)
    assert b"LFE5U-25F" in Path("here/aplysia.bit").read_bytes()[:64]
    assert "Derived frequency constraint of 60.9 MHz" in Path("here/nextpnr.log").read_text()
    assert json.loads(Path("here/build.json").read_text()).items() < figures.items()
    assert (
        estimate["block_rams"] == figures["block_rams"] and estimate["multipliers"] == figures["multipliers"]
    )
    assert estimate["luts"] == pytest.approx(figures["luts"], rel=0.15)

    params, cycles = (
        choose("temperon", figures["params"]).params,
        1e6 * figures["fmax_mhz"] / figures["steps_per_second"],
    )
    active = figures["synapse_ops_per_second"] / figures["steps_per_second"] / params.cells
    assert cycles == pytest.approx(step_cycles(params, active), rel=0.01)
    assert aplysia("build", *SMALL, "--out", "here").status == 2


def test_a_design_that_misses_timing_leaves_no_bitstream_not_even_an_earlier_one(aplysia, monkeypatch):
    monkeypatch.setattr(TemperonDesign, "hardware", lambda _: Ledger())
    Path("here").mkdir()
    Path("here/aplysia.bin").write_text("earlier")
    failed = aplysia(
        "build", "temperon", "--board", "icebreaker", "--mhz", 150, "--out", "here", "--force", "--json"
    )
    assert failed.status == 1 and "misses timing" in failed.err and failed.figures["fmax_mhz"] < 150
    assert not list(Path("here").iterdir())


class Hoarder(Ledger):
    def elaborate(self, platform):
        m = Module()
        m.submodules.ram = ram = Memory(shape=32, depth=4096, init=[], attrs={"no_rw_check": 1})
        read, write, request = ram.read_port(), ram.write_port(), self.i.payload
        m.d.comb += [
            read.addr.eq(request.address),
            write.addr.eq(request.address),
            write.en.eq(request.write),
        ]
        m.d.comb += [
            write.data.eq(request.data),
            self.o.payload.eq(read.data),
            self.o.valid.eq(1),
            self.i.ready.eq(1),
        ]
        return m


def test_a_design_that_the_router_finds_too_large_is_refused_with_the_figures(aplysia, monkeypatch):
    monkeypatch.setattr(TemperonDesign, "hardware", lambda _: Hoarder())
    failed = aplysia("build", "temperon", "--board", "icebreaker")
    assert failed.status == 1 and "it needs 35 block RAMs, and icebreaker has 30" in failed.err
    assert not Path("runs").exists()


@pytest.mark.parametrize("cells", [200, 4096])
def test_too_many_weights_are_refused_before_synthesis(aplysia, cells):
    failed = aplysia("build", "temperon", "--board", "icebreaker", "--cells", cells)
    assert failed.status == 1 and failed.err.startswith("aplysia: the design does not fit")
    estimate = aplysia("estimate", "temperon", "--board", "icebreaker", "--cells", cells, "--json")
    assert estimate.status == 1 and not estimate.figures["fits"]
    assert estimate.figures["block_rams"] * 4096 >= cells * (cells + 5) * 16


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["temperon", "--mhz", "5"], "PLL gives"),
        (["temperon", "--mhz", "20"], "the baud rate must be a whole number from 9,600 to 2,4"),
        (["temperon", "--rows", "8"], "temperon has no parameter `rows`"),
        (["temperon", "--placement-seed", "0"], "placement seed"),
        (["temperon", "--uart-pins", "3,4; exit"], "as RX,TX"),
        (["temperon", "--uart-pins", "3,35"], "pin 35 of icebreaker is taken by clk12"),
        (["temperon", "--uart-pins", "3,3"], "taken by RX"),
        (["lilarti", "--seed", "1"], "is for temperon"),
        (["lilarti", "--sigmoid-entries", "2"], "too small"),
    ],
)
def test_bad_options_get_one_line(aplysia, options, cause):
    failed = aplysia("build", *options, "--board", "icebreaker")
    assert failed.status == 2 and cause in failed.err and failed.err.count("\n") == 1


def test_missing_tools_get_one_line(aplysia, monkeypatch):
    monkeypatch.delitem(sys.modules, "aplysia.boards.catalog.icebreaker", raising=False)
    monkeypatch.setitem(sys.modules, "amaranth_boards.icebreaker", None)
    failed = aplysia("build", "temperon", "--board", "icebreaker")
    assert (
        failed.status == 2 and "pip install 'aplysia[boards]'" in failed.err and failed.err.count("\n") == 1
    )


def test_the_arty_gets_a_whole_vivado_project_and_no_invented_figure(aplysia):
    Path("weights.csv").write_text("0,1,0,0,0,0,0\n-3,0,0,0,0,0,0\n")
    built = aplysia(
        "build", "temperon", "--board", "arty-a7", "--weights", "weights.csv", "--out", "here", "--json"
    )
    assert built.status == 0 and built.figures["params"]["lanes"] == 2
    assert built.figures["fmax_mhz"] is built.figures["steps_per_second"] is None
    verilog, pins, script = (Path(f"here/aplysia.{suffix}").read_text() for suffix in ("v", "xdc", "tcl"))
    assert f"32'd{(-3 * 10240) % 2**16 << 16}" in verilog and ".py" not in verilog
    assert all(f"LOC {pin} " in pins for pin in ("E3", "A9", "D10", "H5")) and "-period 10.0 " in pins
    assert script.index("misses $check timing") < script.index("write_bitstream")
    check = "read_verilog -lib +/xilinx/cells_sim.v +/xilinx/cells_xtra.v; read_verilog aplysia.v"
    yosys(Path("here"), check, "hierarchy -check -top aplysia")
    assert "run Vivado" in aplysia("flash", "here").err


@pytest.mark.parametrize("board", catalog.names())
@pytest.mark.parametrize("processor", ["temperon", "lilarti"])
def test_every_preset_is_estimated_to_fit(aplysia, board, processor):
    assert catalog.find(board).name == board
    assert aplysia("estimate", processor, "--board", board).status == 0


def test_a_design_within_the_estimates_error_may_not_fit(aplysia, own_board):
    def estimated(luts):
        Path("sized.py").write_text(own_board.read_text().replace("43848", str(round(luts))))
        outcome = aplysia("estimate", "temperon", "--board", "sized.py", "--cells", 4, "--json")
        return outcome.figures["luts"], (outcome.status, outcome.figures["verdict"])

    needed, _ = estimated(10**6)
    verdicts = [estimated(share * needed)[1] for share in (1.15, 1.05, 0.9, 0.85)]
    assert verdicts == [(0, "fits"), (0, "may not fit"), (0, "may not fit"), (1, "does not fit")]


def test_the_basys_3_has_the_pins_of_digilents_xdc_and_its_uart_can_move(aplysia):
    def pins(*more):
        words = ["temperon", "--board", "basys3", "--cells", 2, "--no-turtle", "--out", "here", "--force"]
        assert aplysia("build", *words, *more).status == 0
        found = re.findall(r"LOC (\w+) \[get_ports \W?([a-z]\w+?)__io", Path("here/aplysia.xdc").read_text())
        return {port: pin for pin, port in found}

    leds = {f"led_{n}": pin for n, pin in enumerate(["U16", "E19", "U19", "V19", "W18", "U15", "U14", "V14"])}
    assert pins() == {"clk100_0": "W5", "uart_0__rx": "B18", "uart_0__tx": "A18", **leds}
    assert "xc7a35tcpg236-1" in Path("here/aplysia.tcl").read_text()
    assert pins("--uart-pins", "j1,L2") == {"clk100_0": "W5", "uart_0__rx": "J1", "uart_0__tx": "L2", **leds}


@pytest.fixture
def own_board(tmp_path):
    """The manual's example."""
    page = (Path(__file__).parents[2] / "docs" / "boards.md").read_text()
    (tmp_path / "my board.py").write_text(page.split("```python\n")[-1].split("```")[0])
    return tmp_path / "my board.py"


def test_a_users_own_board_is_estimated_for(aplysia, own_board):
    figures = aplysia("estimate", "temperon", "--board", own_board, "--json").figures
    assert (figures["board"], figures["capacity"]["luts"], figures["fits"]) == ("ulx3s-45f", 43848, True)


def test_flash_finds_a_users_own_board_in_the_builds_folder(aplysia):
    Path("mine.py").write_text(
        "from dataclasses import replace\nfrom aplysia.boards.catalog import basys3\n"
        "BOARD = replace(basys3.BOARD, name='mine', programmer=('echo', 'my programmer'))\n"
    )
    assert (
        aplysia("build", "temperon", "--board", "mine.py", "--cells", 2, "--no-turtle", "--out", "a").status
        == 0
    )
    Path("mine.py").unlink()
    Path("a").rename("b")
    Path("b/aplysia.bit").touch()
    flashed = aplysia("flash", "b")
    assert flashed.status == 0 and flashed.err.startswith("my programmer")
    assert "was built for mine" in aplysia("flash", "b", "--board", "basys3").err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("BOARD = ", "PLATE = ", "must set BOARD"),
        ("luts=", "gates=", "my board.py, line 1"),
        ("BOARD = ", "BOARD == = ", "SyntaxError"),
        ("platform=ULX3S_45F_Platform", "platform=None", "TypeError"),
    ],
)
def test_a_fault_in_a_boards_file_gets_one_line(aplysia, own_board, old, new, cause):
    own_board.write_text(own_board.read_text().replace(old, new))
    failed = aplysia("estimate", "temperon", "--board", own_board)
    assert failed.status == 2 and cause in failed.err and failed.err.count("\n") == 1


def test_the_steering_design_costs_more_than_either_processor_in_it(aplysia):
    def luts(*words):
        return aplysia("estimate", *words, "--board", "ulx3s-85f", "--json").figures["luts"]

    assert luts("steering") > max(luts("temperon", "--cells", 16), luts("lilarti", "--lanes", 4))
