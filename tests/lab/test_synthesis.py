"""Every design's package under a user's ordinary synthesis command, judged by the package's own testbench."""

import re
import subprocess

import numpy as np
import pytest

import aplysia as api
from aplysia.boards import designs
from aplysia.boards.memories import memories
from aplysia.sim.checker.tools import find
from aplysia.sim.netlist import cell_models
from aplysia.sim.yowasp import yosys

# Yosys cannot simulate the blocks that -nobram and -nodsp turn off.
MODELLED = "setattr -unset ram_style m:*; synth_{} -nobram"
COMMANDS = {
    "ice40": "synth_ice40 -dsp",
    "ecp5": MODELLED.format("ecp5") + " -nodsp",
    "gowin": MODELLED.format("gowin") + " -nodsp",
    "xilinx": MODELLED.format("xilinx") + " -flatten",
}


def smallest_sample(name):
    """The one with the least memory, which for most families becomes logic here."""

    def bits(sample):
        return sum(ram.width * ram.depth for ram in memories(designs.choose(name, sample).hardware()))

    return min(designs.find(name).samples, key=bits)


def check(folder, family, processor, **options):
    files = api.write_verilog(processor, folder, prefix="x", **options).package.files
    synthesis = f"{COMMANDS[family]} -top x_axis"
    yosys(
        folder,
        f"read_verilog {files['wrapper']} {files['core']}",
        synthesis,
        "splitnets",
        "write_verilog -noattr netlist.v",
    )
    cells = cell_models(family)
    if family == "gowin":  # Icarus crashes on the `@*` of Yosys's ALU
        cells = cells.replace("always @* begin", "always @(I0, I1, I3) begin")
    (folder / "cells.v").write_text(cells)
    command = [find("iverilog"), "-g2012", "-s", "x_tb", files["testbench"], "netlist.v", "cells.v"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    said = subprocess.run([find("vvp"), "a.out"], cwd=folder, capture_output=True, text=True).stdout
    assert re.search("^PASS", said, re.MULTILINE), said


def test_a_bare_temperon_on_the_ice40(tmp_path):
    check(tmp_path, "ice40", "temperon", cells=3, lanes=1, turtle=False, senses=2, bare=True)


@pytest.mark.signoff
def test_weights_that_never_change_and_have_constant_bits(tmp_path):
    """Yosys drops their low bits from the RAM, which then has a width of its own."""
    weights = np.random.default_rng(0).integers(-3, 4, (3, 6)) * (1 - np.eye(3, 6))
    check(tmp_path, "ice40", "temperon", weights=weights, turtle=False, learning=False, bare=True)


@pytest.mark.signoff
def test_a_bare_classifier_powers_up_trained(tmp_path):
    points = np.random.default_rng(0).random((40, 2))
    data = api.Data.of(points, points[:, 0] > points[:, 1])
    network = api.Network.for_data(data, hidden=3)
    network.train(data, epochs=3)
    check(tmp_path, "ice40", "lilarti", network=network, bare=True)


@pytest.mark.signoff
@pytest.mark.parametrize("family", COMMANDS)
@pytest.mark.parametrize("name", designs.names())
def test_every_design_on_every_family(tmp_path, name, family):
    check(tmp_path, family, name, **smallest_sample(name))
