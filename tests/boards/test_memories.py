"""Our account of how memories are mapped, against Yosys's own."""

import json

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.back import rtlil
from amaranth.lib.memory import Memory

from aplysia.boards import flow
from aplysia.boards.families import TOP
from aplysia.boards.families.ecp5 import Ecp5
from aplysia.boards.families.gowin import Gowin
from aplysia.boards.families.ice40 import Ice40
from aplysia.boards.memories import mapping, memories
from aplysia.sim.yowasp import yosys

BLOCKS = ("SB_RAM40_4K", "DP16KD", "SDPB", "SDPX9B", "DPB", "DPX9B", "SP", "SPX9")


def random_memories(seed, count):
    rng, m, ports = np.random.default_rng(seed), Module(), []
    for number in range(count):
        width, depth = int(2 ** rng.uniform(0, 6.3)), int(2 ** rng.uniform(1, 12))
        attrs = {"no_rw_check": 1} | ({"ram_style": "block"} if rng.integers(2) else {})
        m.submodules[f"ram{number}"] = ram = Memory(shape=width, depth=depth, init=[], attrs=attrs)
        read, write = ram.read_port(), ram.write_port()
        for inside in (read.addr, read.data, write.addr, write.data, write.en):
            ports.append(Signal(len(inside), name=f"port{len(ports)}"))
            m.d.comb += ports[-1].eq(inside) if inside is read.data else inside.eq(ports[-1])
    return m, ports


@pytest.mark.parametrize("family", [Ice40(), Ecp5(), Gowin()], ids=lambda family: family.name)
@pytest.mark.parametrize(("seed", "count"), [(0, 6), pytest.param(1, 80, marks=pytest.mark.signoff)])
def test_each_memory_takes_as_many_block_rams_as_yosys_gives_it(family, seed, count, tmp_path):
    hardware, ports = random_memories(seed, count)
    (tmp_path / "top.il").write_text(rtlil.convert(hardware, TOP, ports=ports, emit_src=False))
    until_mapped = "map_ffram" if family.synthesis.endswith(":") else " -run :map_ffram"
    script = f"read_rtlil top.il; {flow.PREPARATION}; {family.synthesis}{until_mapped} -top {TOP}"
    yosys(tmp_path, script, f"json -o top.json {TOP}")
    cells = json.loads((tmp_path / "top.json").read_text())["modules"][TOP]["cells"]
    blocks = [name.split(".")[0] for name, cell in cells.items() if cell["type"] in BLOCKS]
    found = memories(random_memories(seed, count)[0])
    theirs = [(memory[:3], blocks.count(f"ram{number}")) for number, memory in enumerate(found)]
    assert len(found) == count and blocks
    assert [(memory[:3], mapping(memory, family).block_rams) for memory in found] == theirs
