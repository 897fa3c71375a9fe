"""Exported memories under tools that we do not drive."""

import re
import subprocess

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.lib.memory import Memory

from aplysia.boards.verilog import convert, exported
from aplysia.sim.checker.tools import find
from aplysia.sim.netlist import cell_models
from aplysia.sim.yowasp import yosys

ADDRESS_BITS = 13


def random_memories(seed, count):
    """ROMs, RAMs, and RAMs that nothing writes, some with constant columns, all read at one address."""
    rng, m, address, write = np.random.default_rng(seed), Module(), Signal(ADDRESS_BITS), Signal()
    ports, contents = {"address": address, "write": write}, []
    for number in range(count):
        width = int(rng.integers(1, 40))
        depth = int(
            rng.choice([2 ** rng.uniform(2, 11.5), 2 ** rng.integers(5, 13), 256 * rng.integers(3, 8)])
        )
        varying, ones = (int(bits) for bits in rng.integers(2**width, size=2))
        varying, ones = [(2**width - 1, 0), (varying, ones & ~varying), (0, 0)][rng.choice([0, 1, 1, 1, 2])]
        contents.append([int(word) & varying | ones for word in rng.integers(2**width, size=depth)])
        attrs = {"no_rw_check": 1} | ({"ram_style": "block"} if rng.integers(3) else {})
        m.submodules[f"ram{number}"] = ram = Memory(shape=width, depth=depth, init=contents[-1], attrs=attrs)
        read, ports[f"data{number}"] = ram.read_port(), Signal(width)
        m.d.comb += [read.addr.eq(address), ports[f"data{number}"].eq(read.data)]
        if number % 3:
            port, enable = ram.write_port(), Signal()
            m.d.comb += [port.addr.eq(~address), port.data.eq(~read.data), port.en.eq(enable)]
            m.d.comb += enable.eq(write if number % 3 == 1 else 0)
    return m, ports, contents


def spoilt(write_verilog, seed, count, folder):
    """How many of the memories read otherwise after a plain synthesis for the iCE40."""
    m, ports, contents = random_memories(seed, count)
    (folder / "top.v").write_text(write_verilog(m, "top", ports))
    yosys(
        folder, "read_verilog top.v", "synth_ice40 -top top", "splitnets", "write_verilog -noattr netlist.v"
    )
    shown = ", ".join(f"dut.data{number}" for number in range(count))
    (folder / "tb.v").write_text(
        f"{cell_models('ice40')}\nmodule tb; reg clk = 0; reg [{ADDRESS_BITS - 1}:0] address;\n"
        "top dut(.clk(clk), .rst(1'b0), .write(1'b0), .address(address));\n"
        f"initial for (address = 0; address < {max(map(len, contents))}; address = address + 1)\n"
        f'begin #1 clk = 1; #1 clk = 0; $display("{"%0d " * count}", {shown}); end endmodule\n'
    )
    subprocess.run([find("iverilog"), "-g2012", "-s", "tb", "tb.v", "netlist.v"], cwd=folder, check=True)
    said = subprocess.run([find("vvp"), "a.out"], cwd=folder, check=True, capture_output=True, text=True)
    columns = zip(*map(str.split, said.stdout.splitlines()), strict=True)
    pairs = zip(columns, contents, strict=True)
    return sum(list(read[: len(words)]) != list(map(str, words)) for read, words in pairs)


@pytest.mark.signoff
@pytest.mark.parametrize("seed", range(4))
def test_every_memory_keeps_its_contents_under_a_plain_synthesis(seed, tmp_path):
    assert spoilt(exported, seed, 15, tmp_path) == 0


@pytest.mark.signoff
def test_they_would_not_without_the_padding(tmp_path):
    """When this fails, Yosys has been mended."""
    assert spoilt(convert, 0, 6, tmp_path) > 0


def test_no_loop_is_longer_than_quartus_unrolls():
    m = Module()
    m.submodules.ram = ram = Memory(shape=16, depth=70_000, init=[])
    read, write = ram.read_port(), ram.write_port()
    ports = {"r": read.addr, "q": read.data, "w": write.addr, "d": write.data, "e": write.en}
    loops = re.findall(r"for \(\w+ = (\d+); \w+ < (\d+);", exported(m, "top", ports))
    turns = [range(int(start), int(end)) for start, end in loops]
    assert max(map(len, turns)) <= 5000 and [row for rows in turns for row in rows] == list(range(70_000))
