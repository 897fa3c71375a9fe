"""The paths that nextpnr leaves untimed."""

import json

import pytest
from amaranth import ClockDomain, Elaboratable, Module, Signal
from amaranth.lib import io
from amaranth.lib.memory import Memory

from aplysia.boards import catalog, flow
from aplysia.boards.families import TOP
from aplysia.boards.timing import CLOCK, Arc, longest_path

SDF = r"""
(CELL (CELLTYPE "top") (INSTANCE ) (DELAY (ABSOLUTE
  (INTERCONNECT pll/CLKOUT a/CLK (9000:9000:9000) (9000:9000:9000))
  (INTERCONNECT a/Q b/D (1:2:1000) (1:2:1000))
  (INTERCONNECT a/Q times\$1/A0 (1:2:2000) (1:2:2000))
  (INTERCONNECT times\$1/DOUT3 c/D (1:2:3000) (1:2:3000)))))
(CELL (CELLTYPE "DFF") (INSTANCE a) (DELAY (ABSOLUTE (IOPATH CLK Q (1:2:500) (1:2:500)))))
(CELL (CELLTYPE "DFF") (INSTANCE b) (TIMINGCHECK (SETUPHOLD (posedge D) (posedge CLK) (1:2:250) (0:0:0))))
(CELL (CELLTYPE "DFF") (INSTANCE c) (TIMINGCHECK (SETUPHOLD (posedge D) (posedge CLK) (1:2:250) (0:0:0))))
(CELL (CELLTYPE "MULT") (INSTANCE times\$1) )
"""


@pytest.mark.parametrize(
    ("arcs", "path"),
    [
        ([], (1.75, "a", "b")),
        ([Arc("A0", "DOUT.", 6)], (11.75, "a", "c")),
        ([Arc(CLOCK, "DOUT.", 4)], (7.25, "times$1", "c")),
        ([Arc("A0", CLOCK, 1)], (3.5, "a", "times$1")),
    ],
)
def test_a_missing_arc_joins_the_paths_on_each_side_of_it(arcs, path):
    assert longest_path(SDF, lambda kind, _: arcs if kind == "MULT" else []) == path


class Chain(Elaboratable):
    """A RAM's word goes through two multipliers in one cycle."""

    def elaborate(self, platform):
        m, count, product = Module(), Signal(16), Signal(32)
        m.domains.sync = sync = ClockDomain(reset_less=True)
        m.submodules.oscillator = oscillator = io.Buffer("i", platform.request(platform.default_clk, dir="-"))
        m.d.comb += sync.clk.eq(oscillator.i)
        m.submodules.led = led = io.Buffer("o", platform.request("led", 0, dir="-"))
        m.submodules.ram = ram = Memory(shape=16, depth=1024, init=[], attrs={"no_rw_check": 1})
        read, write = ram.read_port(), ram.write_port()
        m.d.comb += [read.addr.eq(count), write.addr.eq(~count), write.data.eq(count), write.en.eq(count[15])]
        m.d.sync += [
            count.eq(count + 1),
            product.eq((read.data * count)[8:24] * count),
            led.o.eq(product.xor()),
        ]
        return m


@pytest.mark.signoff
@pytest.mark.parametrize(("name", "least_ns"), [("tang-nano-9k", 3.46 + 2 * 6), ("icebreaker", 2 * 9.05)])
def test_a_routed_clock_allows_for_what_nextpnr_does_not_time(name, least_ns):
    board = catalog.find(name)
    family, platform = board.family, board.platform()
    files = platform.prepare(Chain(), TOP, emit_src=False).files
    netlist = flow.synthesise(files[flow.SOURCE], family)
    layout = flow.route(netlist, files[family.constraints], family, platform, 12, 1)
    theirs = min(
        clock["achieved"] for clock in json.loads((layout.folder / flow.REPORT).read_text())["fmax"].values()
    )
    delays = (layout.folder / flow.DELAYS).read_text()
    assert 1000 / longest_path(delays, lambda *_: []).ns == pytest.approx(theirs, rel=0.02)
    assert 1000 / theirs < least_ns < 1000 / layout.fmax_mhz
    assert not any(f'"LUT{inputs}"' in delays for inputs in (1, 2, 3))


def test_no_path_runs_through_an_sprams_clock():
    delays = """(CELLTYPE "top") (INSTANCE )
    (INTERCONNECT a/O ram/ADDRESS_0 (1000:1000:1000)) (INTERCONNECT ram/DATAOUT_0 b/I0 (2000:2000:2000))
    (CELLTYPE "LC") (INSTANCE a) (IOPATH CLK O (1000:1000:1000))
    (CELLTYPE "SPRAM") (INSTANCE ram) (IOPATH CLOCK DATAOUT_0 (2000:2000:2000))
    (SETUPHOLD (posedge ADDRESS_0) (posedge CLOCK) (100:100:100))
    (CELLTYPE "LC") (INSTANCE b) (SETUPHOLD (posedge I0) (posedge CLK) (500:500:500))"""
    assert longest_path(delays, lambda *_: []) == (4.5, "ram", "b")
