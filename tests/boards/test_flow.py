"""Traps in synthesis."""

import json

import pytest
from amaranth import ClockSignal, Instance, Module, Signal
from amaranth.back import rtlil
from amaranth.lib.memory import Memory

from aplysia.boards import flow
from aplysia.boards.families import TOP
from aplysia.boards.families.ice40 import Ice40
from aplysia.golden.errors import Failure


def kept_copies():
    m, source, copies = Module(), Signal(), Signal(2)
    for number in range(2):
        copy = Signal(init=1, attrs={"keep": 1})
        m.d.sync += copy.eq(source)
        m.d.comb += copies[number].eq(copy)
    return rtlil.convert(m, TOP, ports=[source, copies], emit_src=False)


def test_kept_registers_that_start_high_survive_on_an_ice40():
    module = json.loads(flow.synthesise(kept_copies(), Ice40()).read_text())["modules"][TOP]
    assert sum("DFF" in cell["type"] for cell in module["cells"].values()) == 2
    assert len(set(module["ports"]["copies"]["bits"]) - {"x"}) == 2


def test_a_netlist_with_undefined_logic_is_refused():
    m, pin = Module(), Signal()
    m.submodules.broken = Instance("SB_DFF", i_C=ClockSignal(), i_D=1, o_Q=pin)
    lost = rtlil.convert(m, TOP, ports=[pin], emit_src=False).replace("\\D 1'1", "\\D 1'x")
    with pytest.raises(Failure, match="input of broken undefined"):
        flow.synthesise(lost, Ice40())


def test_a_ram_of_an_odd_width_keeps_all_its_contents_on_an_ice40():
    m, words = Module(), [number * 0x9E3779 % 2**23 for number in range(256)]
    m.submodules.rom = rom = Memory(shape=23, depth=256, init=words, attrs={"ram_style": "block"})
    read = rom.read_port()
    netlist = flow.synthesise(rtlil.convert(m, TOP, ports=[read.addr, read.data], emit_src=False), Ice40())
    cells = json.loads(netlist.read_text())["modules"][TOP]["cells"].values()
    contents = "".join(value for cell in cells for key, value in cell["parameters"].items() if "INIT_" in key)
    assert contents.count("1") == sum(word.bit_count() for word in words)
