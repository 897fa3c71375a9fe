"""Registers move into the ECP5's blocks only where no cycle changes, and synthesis heeds our attributes."""

import json

import pytest
from amaranth import Cat, Module, Signal
from amaranth.back import rtlil
from amaranth.lib.memory import Memory

from aplysia.boards import flow
from aplysia.boards.families import TOP
from aplysia.boards.families.ecp5 import Ecp5
from aplysia.boards.families.ecp5_floorplan import pin_lanes

PLAIN = ["narrow", "wide"]
OTHERS = ["enabled", "reset", "starts_high", "also_used_early", "paused"]


@pytest.fixture(scope="module")
def cells():
    m, ports = Module(), []

    def port(width):
        ports.append(Signal(width, name=f"port{len(ports)}"))
        return ports[-1]

    def register(case, value):
        held = Signal(len(value), reset_less=case != "reset", init=case == "starts_high", name=f"{case}_held")
        with m.If(port(1) if case == "enabled" else 1):
            m.d.sync += held.eq(value)
        m.d.comb += port(len(value) + 1).eq(Cat(held, value[0] if case == "also_used_early" else 0))

    for case in PLAIN + OTHERS:
        width = 32 if case == "wide" else 8
        m.submodules[case] = ram = Memory(shape=width, depth=512, init=[], attrs={"no_rw_check": 1})
        read, write = ram.read_port(), ram.write_port()
        m.d.comb += [read.addr.eq(port(9)), read.en.eq(port(1) if case == "paused" else 1)]
        m.d.comb += [write.addr.eq(port(9)), write.data.eq(port(width)), write.en.eq(port(1))]
        register(case, read.data)
    for case in ("narrow", "reset"):
        register(case, port(12).as_signed() * port(12))
    source = port(1)
    for _ in range(2):
        copy = Signal(attrs={"keep": 1}, reset_less=True)
        m.d.sync += copy.eq(source)
        m.d.comb += port(1).eq(copy)

    netlist = flow.synthesise(rtlil.convert(m, TOP, ports=ports, emit_src=False), Ecp5())
    module = json.loads(netlist.read_text())["modules"][TOP]
    Ecp5().refine(module)
    driven = {
        net for cell in module["cells"].values() for nets in cell["connections"].values() for net in nets
    }
    assert all(set(port["bits"]) <= driven | {"0"} for port in module["ports"].values())
    return module["cells"]


def of_type(cells, kind):
    return [cell for cell in cells.values() if cell["type"] == kind]


@pytest.mark.parametrize("case", PLAIN + OTHERS)
def test_only_a_plain_register_moves_into_a_ram(cells, case):
    settings = cells[f"{case}.0.0"]["parameters"]
    assert (settings["REGMODE_B"] == "OUTREG") == (case in PLAIN)
    assert (settings["REGMODE_A"] == "OUTREG") == (case == "wide")


def test_only_a_plain_register_moves_into_a_multiplier(cells):
    clocked = [cell["parameters"].get("REG_OUTPUT_CLK", "") for cell in of_type(cells, "MULT18X18D")]
    assert sorted(clocked) == ["", "CLK0"]


def test_no_other_register_comes_or_goes(cells):
    """Collision logic would add some, and merging the two copies would take one away."""
    assert len(of_type(cells, "TRELLIS_FF")) == 8 * len(OTHERS) + 24 + 2


def test_each_lane_of_a_wide_processor_gets_neighbouring_multipliers_and_rams():
    def places(lanes):
        kinds = ["MULT18X18D"] * 2 + ["DP16KD"] * 2
        cells = {
            f"core.lane_{lane}.part_{n}": {"type": kind, "attributes": {}}
            for lane in range(lanes)
            for n, kind in enumerate(kinds)
        }
        pin_lanes({"cells": cells})
        return [cell["attributes"].get("BEL") for cell in cells.values()]

    assert set(places(9)) == set(places(64)) == {None}
    assert len(set(pinned := places(48))) == 4 * 48
    assert pinned[4:8] == ["X53/Y34/MULT18_4", "X54/Y34/MULT18_5", "X53/Y22/EBR2", "X55/Y22/EBR3"]
