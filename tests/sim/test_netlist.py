"""Synthesised netlists against the model, on every cycle at the ports."""

import copy
import itertools
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_wine

from aplysia import Data
from aplysia.boards import catalog
from aplysia.boards.designs import design_of
from aplysia.boards.designs.lilarti import LilartiDesign, Task
from aplysia.golden.host import new_host
from aplysia.golden.lilarti import start
from aplysia.golden.lilarti.compiler import Image
from aplysia.golden.lilarti.cycles.processor import DitherCycles
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import MAX_OUTPUT
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.temperon.params import TemperonParams
from aplysia.lab.classifier.sizing import network_for
from aplysia.lab.designs import requested
from aplysia.sim.checker.mismatch import Mismatch
from aplysia.sim.netlist import Netlist
from aplysia.sim.twin import Twin

SMALL = TemperonParams(cells=4, lanes=2, turtle=False, senses=2)
# Verilator would take many minutes to compile multipliers and RAMs that are made of the ECP5's logic.
SIMULATORS = [("ice40", "verilator"), ("ecp5", "icarus")]
BLOCKS = {"SB_RAM40_4K", "SB_MAC16"}


def kinds(netlist):
    return {cell["type"] for cell in netlist.module["cells"].values()}


def host(requests, rng, **more):
    return new_host(requests, idle=rng.random(256) < 0.2, stall=rng.random(256) < 0.3, **more)


class Restless:
    """A bus whose host idles and stalls, and first cuts each transaction off with a reset."""

    def __init__(self, bus, rng):
        self.bus, self.rng = bus, rng

    def transact(self, *requests):
        self.bus.serve(host(np.concatenate(requests), self.rng, reset_at=300))
        return self.bus.serve(host(np.concatenate(requests), self.rng))


def run_small(netlist, out=None):
    design = design_of(SMALL).as_built()
    with closing(netlist.lock_step("icarus", design.cycle_model(), out)) as bus:
        design.trial(bus, np.random.default_rng(0))
        return bus.cycles_checked


def nets_at_full_range(params):
    """Random nets with a hidden sheet that fit the design, and whose weights may go from -1 to 1."""
    for seed in range(1000):
        genome = random_genome(seed, side=2, hidden=1)
        links = [replace(link, max_excitation=1, max_inhibition=1) for link in genome.links]
        image = Image(start.grow(replace(genome, links=links), seed), params.lanes)
        fits = all(need <= getattr(params, name) for name, need in image.needs().items())
        if fits and image.net.names(Role.HIDDEN):
            yield image


@pytest.fixture(scope="module")
def small():
    return Netlist.of(design_of(SMALL).as_built(), "ice40")


def test_a_small_temperon_matches_on_the_ice40_with_no_x(small):
    assert kinds(small) >= BLOCKS
    assert run_small(small) > 3000


@pytest.mark.signoff
@pytest.mark.parametrize(("kind", "setting"), [("SB_MAC16", "A_REG"), ("SB_RAM40_4K", "INIT_0")])
def test_a_fault_in_a_block_is_found(small, tmp_path, kind, setting):
    faulty = copy.deepcopy(small)
    for cell in faulty.module["cells"].values():
        if cell["type"] == kind:
            cell["parameters"][setting] = "0" * len(cell["parameters"][setting])
    with pytest.raises(Mismatch):
        run_small(faulty, tmp_path)


@pytest.mark.signoff
@pytest.mark.parametrize(("family", "simulator"), SIMULATORS)
def test_lilarti_matches(family, simulator):
    params = LilartiParams(
        lanes=2, rows=64, groups=8, neurons=32, sheets=4, links=4, instructions=64,
        sigmoid_entries=1024, inverse_entries=512, example_values=32,
    )  # fmt: skip
    chosen = list(itertools.islice(nets_at_full_range(params), 4 if simulator == "verilator" else 1))
    assert chosen
    rng, netlist = np.random.default_rng(0), Netlist.of(design_of(params), family)
    assert family != "ice40" or kinds(netlist) >= {*BLOCKS, "SB_SPRAM256KA"}
    with closing(netlist.lock_step(simulator, DitherCycles(params))) as bus:
        for image in chosen:
            examples = rng.integers(MAX_OUTPUT + 1, size=(3, len(image.net.neurons(Role.SENSOR))))
            LilartiDesign(params, [Task("", image.net, examples, [range(3)])]).trial(Restless(bus, rng), rng)
        print(f"{bus.cycles_checked:,} cycles")


@pytest.mark.signoff
@pytest.mark.parametrize(("family", "simulator"), SIMULATORS)
def test_the_temperon_matches(family, simulator):
    """Its weights are wider than a block RAM's word and no multiple of it, and its last group is not full."""
    params, rng = TemperonParams(cells=7, lanes=3, weight_bits=18), np.random.default_rng(0)
    design = design_of(params).as_built()
    netlist = Netlist.of(design, family)
    assert family != "ice40" or kinds(netlist) >= BLOCKS
    with closing(netlist.lock_step(simulator, design.cycle_model())) as bus:
        design.trial(Restless(bus, rng), rng)
        if simulator == "verilator":
            design.exercise(Twin(design.model(), design.driver(bus)), rng)
        print(f"{bus.cycles_checked:,} cycles")


@pytest.mark.signoff
def test_a_classifier_answers_from_power_up_and_learns_as_the_model_does():
    training, unseen = Data.of(*load_wine(return_X_y=True)).split()
    network = network_for(training, icebreaker := catalog.find("icebreaker"))
    network.train(training)
    design = requested("lilarti", {}, icebreaker, network)
    netlist = Netlist.of(design, "ice40")
    assert kinds(netlist) >= BLOCKS
    with closing(
        Twin(design.model(), design.driver(netlist.lock_step("verilator", design.cycle_model())))
    ) as core:
        words = network.words(unseen.values)
        assert np.array_equal(core.answer(words).classes, network.recognize(unseen.values))
        core.answer(words, np.roll(unseen.labels, 1))
        assert not np.array_equal(core.read().wiring.weight, network.net.wiring.weight)
        print(f"{core.cycles_checked:,} cycles")
