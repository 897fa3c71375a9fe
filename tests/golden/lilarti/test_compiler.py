"""The compiler and the model by cycle, against the model by pass."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.strategies import booleans, integers

from aplysia.boards.designs.lilarti import ATTEMPTS
from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.compiler import Image, design_for, smallest_design
from aplysia.golden.lilarti.cycles.processor import DitherCycles
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.genome import Bundle, Genome, Link, Sheet
from aplysia.golden.lilarti.genome.sizing import sized_genome
from aplysia.golden.lilarti.params import LIMITS, LilartiParams
from aplysia.golden.lilarti.registers import STRUCTURE, WORDS, Region
from aplysia.golden.lilarti.start import grow
from aplysia.lab.lilarti.workload import figures_workload
from aplysia.sim.lilarti.cases import random_case, story
from aplysia.sim.model_bus import ModelBus

TEACHER = [Bundle(reach=(0, 0), terminal="i0", weight=0.52)]


def modelled(params):
    return LilartiDriver(params, ModelBus(DitherCycles(params)))


def chain(*sizes):
    sheets = [Sheet(name=f"s{n}", at=(n + 1, 1), shape=size) for n, size in enumerate(sizes)]
    links = [Link(source=f"s{n}", target=f"s{n + 1}") for n in range(len(sizes) - 1)]
    key = Sheet(name="key", at=(1, 2), shape=sizes[-1])
    return grow(
        Genome(
            sheets=[*sheets, key], links=[*links, Link(source="key", target=sheets[-1].name, bundles=TEACHER)]
        )
    )


@pytest.fixture(scope="module")
def example():
    return figures_workload(0)


@settings(max_examples=120)
@given(integers(0, 10**6), integers(1, 40), integers(1, 6), booleans())
def test_any_net_on_any_number_of_lanes_gives_the_bits_of_the_model_by_pass(seed, lanes, side, wild):
    net, examples = random_case(seed, side=side, hidden=4, wild=wild)
    params = design_for(net, LilartiParams(lanes=lanes))
    assert story(modelled(params), net, examples) == story(PassModel(), net, examples)


def test_a_net_of_any_depth():
    net = chain(*[(2, 2)] * 14)
    examples = np.random.default_rng(0).integers(0, 1024, (8, 8))
    told = story(modelled(design_for(net)), net, examples)
    assert told == story(PassModel(), net, examples)
    assert told["weight"] != net.wiring.weight.tolist()


def test_a_net_loads_over_another_as_into_an_empty_chip():
    cases = [random_case(seed) for seed in range(12)]
    params = LilartiParams(lanes=3)
    for net, _ in cases:
        params = design_for(net, params)
    driver = modelled(params)
    for net, examples in cases:
        assert story(driver, net, examples) == story(PassModel(), net, examples)


@pytest.mark.parametrize("room", [1, 2, 5, 6])
def test_examples_that_do_not_fit_are_streamed(example, room):
    net, examples, _ = example
    driver = modelled(LilartiParams(example_values=160 * room))
    assert story(driver, net, examples[:6]) == story(PassModel(), net, examples[:6])


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_take_at_most_400_cycles_a_pass(seed):
    net, examples, orders = figures_workload(seed)
    bus, cycles = ModelBus(DitherCycles(LilartiParams())), []
    driver = LilartiDriver(LilartiParams(), bus)
    driver.load(net)
    driver.store(examples)
    bus.watch = lambda trace: cycles.append(len(trace["rst"]))
    passes = sum(driver.teach(order, ATTEMPTS, Criterion.WINDOW).sum() for order in orders)
    # The chip's own count leaves out only the setting of the effort and the two reads of the count.
    assert sum(cycles) == driver.cycles + 17 * len(orders)
    assert sum(cycles) / passes <= 400


def test_a_silent_source_takes_no_cycle():
    net = chain((8, 8), (4, 1))
    driver = modelled(LilartiParams())
    driver.load(net)
    every_fourth = np.r_[np.arange(64) % 4 == 0, np.ones(4, int)]
    driver.store(np.array([np.ones(68, int), every_fourth]) * 500)
    driver.present([0])
    full = driver.cycles
    driver.present([1])
    assert driver.cycles - full == full - 48


@pytest.mark.parametrize("name", [name for name in LIMITS if name != "lanes"])
def test_a_net_that_does_not_fit_is_refused_with_the_figure_that_is_too_big(name):
    net, _ = random_case(61, side=8, hidden=4)
    needs, exact = Image(net, 4).needs(), smallest_design(net, 4, examples=1)
    step = 16 if name == "example_values" else 1
    modelled(exact).load(net)
    less = getattr(exact, name) - step
    with pytest.raises(InputError, match=f"needs {name} = {needs[name]:,}, and the design has {less:,}"):
        modelled(replace(exact, **{name: less})).load(net)


def test_a_refusal_names_every_shortfall(example):
    with pytest.raises(InputError, match=r"rows = 1,179, .* 512; groups = 57, .* 16; instructions = 5\d\d, "):
        Image(example[0], 1).check(LilartiParams(lanes=1))


@pytest.mark.parametrize("lanes", [1, 2, 3, 8])
def test_repeats_keep_a_dense_nets_program_short_and_its_bits_the_same(lanes):
    net = grow(sized_genome((8, 8), [10], 96))
    examples = np.random.default_rng(0).integers(-300, 500, (4, 75)).clip(0)
    params = smallest_design(net, lanes)
    assert params.instructions < 200
    assert story(modelled(params), net, examples) == story(PassModel(), net, examples)


def test_the_default_design_holds_the_example_and_its_figures(example):
    net, examples, _ = example
    assert design_for(net) == LilartiParams()
    assert Image(net, 18).sensor_outputs(examples).size <= LilartiParams().example_values
    assert design_for(net, LilartiParams(lanes=1)).rows == 1280


def test_a_net_too_big_for_any_design_is_refused():
    with pytest.raises(InputError, match=r"needs rows = 9,[0-9]+, and the most is 8,192"):
        design_for(chain((30, 30), (10, 1)), LilartiParams(lanes=1))


@pytest.mark.parametrize("bad", [{"lanes": 0}, {"lanes": 65}, {"rows": 1.5}, {"example_values": 40}])
def test_a_bad_design_is_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        LilartiParams(**bad)


def test_more_attempts_than_the_chip_counts_are_refused(example):
    driver = modelled(LilartiParams())
    driver.load(example[0])
    driver.store(example[1])
    with pytest.raises(InputError, match="65,535"):
        driver.teach([0], 65536, Criterion.WINDOW)


def test_the_model_by_cycle_gives_the_same_bits_without_numba():
    code = """if True:
        import hashlib, json
        from aplysia.boards.drivers.lilarti import LilartiDriver
        from aplysia.golden.lilarti.compiler import LilartiParams, design_for
        from aplysia.golden.lilarti.cycles.processor import DitherCycles
        from aplysia.sim.model_bus import ModelBus
        from aplysia.sim.lilarti.cases import random_case, story
        net, examples = random_case(5, side=2, wild=True)
        params, probes = design_for(net, LilartiParams(lanes=3)), hashlib.sha256()
        bus = ModelBus(DitherCycles(params))
        bus.watch = lambda trace: probes.update(b"".join(values.tobytes() for values in trace.values()))
        print(json.dumps([story(LilartiDriver(params, bus), net, examples), probes.hexdigest()]))
    """
    compiled, plain = (
        json.loads(
            subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": off})
        )
        for off in "01"
    )
    assert any(compiled[0]["WINDOW"])
    assert plain == compiled


def test_the_manual_has_the_registers_and_capacities_as_they_are():
    manual = (Path(__file__).parents[3] / "docs" / "dither-processor.md").read_text()
    for region in set(Region) - set(STRUCTURE):
        row = re.search(rf"^\| {region.value} \| `{region.name}` .*", manual, re.MULTILINE).group()
        fields = ", ".join(f"{name} {bits}" for name, bits in WORDS.get(region, {}).items())
        assert fields in row.replace("`", "")
    for name, (_, most) in LIMITS.items():
        assert f"| `{name}` | {getattr(LilartiParams(), name):,} | {most:,} |" in manual
