"""The whole dither processor in lock-step with the model by cycle, and against the model by pass."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from amaranth import Cat

from aplysia.boards.designs import design_of
from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.golden.host import PORTS, columns, new_host
from aplysia.golden.lilarti.compiler import Image, design_for, example_requests, schedule, smallest_design
from aplysia.golden.lilarti.cycles.processor import DitherCycles, is_ready, sense, tick
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import FULL_CATALYST, SURPRISE, Criterion
from aplysia.golden.lilarti.genome import Bundle, Genome, Link, Sheet
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.golden.lilarti.net import Net, Success
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.registers import Region, field, read, write, write_fields
from aplysia.hdl.lilarti import alter, comparator, dither, lane, sequencer
from aplysia.hdl.lilarti.processor import DitherProcessor
from aplysia.lab.lilarti.workload import figures_workload
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.mismatch import Mismatch
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lilarti.cases import random_case, small_case, story
from aplysia.sim.lockstep import LockStep, lock_step, processor_rig

ROOMY = LilartiParams(
    lanes=3,
    rows=1024,
    groups=64,
    neurons=128,
    links=32,
    instructions=2048,
    sigmoid_entries=8192,
    inverse_entries=4096,
    example_values=1024,
)
"""One Verilator build serves most tests."""


def on(simulator, params):
    return contextlib.closing(LilartiDriver(params, lock_step(simulator, design_of(params))))


def assert_same_as_the_model(driver, net, examples, attempts=3):
    told = story(driver, net, examples, attempts)
    assert told == story(PassModel(), net, examples, attempts)
    return sum(told["RECOGNIZE"] + told["WINDOW"])


def test_the_figures_are_learned_in_rtl_and_then_named(aplysia):
    rtl = aplysia("train", "--data", "figures", "--engine", "verilator", "--out", "rtl", "--json").figures
    model = aplysia("train", "--data", "figures", "--out", "model", "--json").figures
    assert (rtl["train_accuracy"], rtl["mismatches"], rtl["passes"]) == (1, 0, model["passes"])
    assert rtl["cycles_checked"] > 200 * rtl["passes"]
    named = aplysia("recognize", "rtl/network.npz", "figures", "--engine", "verilator", "--json").figures
    assert named["accuracy"] == 1
    assert named["cycles_checked"] > 81 * 100


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 2000), marks=pytest.mark.signoff)])
def test_one_design_runs_random_nets_as_the_model_does(seeds):
    with on("verilator", ROOMY) as driver:
        passes = [assert_same_as_the_model(driver, *random_case(seed, wild=seed % 2)) for seed in seeds]
    assert np.count_nonzero(passes) > 0.8 * len(seeds)


@pytest.mark.parametrize(("simulator", "lanes"), [("icarus", 1), ("icarus", 4), ("amaranth", 2)])
def test_every_simulator_and_lane_count_gives_the_same_bits(simulator, lanes):
    net, examples = random_case(1, side=3, hidden=2) if lanes == 1 else small_case()
    with on(simulator, smallest_design(net, lanes)) as driver:
        assert assert_same_as_the_model(driver, net, examples[-3:], attempts=1)


@pytest.mark.signoff
@pytest.mark.parametrize(
    ("simulator", "lanes"), [("verilator", 1), ("verilator", 9), ("verilator", 64), ("icarus", 18)]
)
def test_the_example_on_other_lane_counts(simulator, lanes):
    net, examples, _ = figures_workload(1)
    with on(simulator, design_for(net, LilartiParams(lanes=lanes))) as driver:
        assert assert_same_as_the_model(driver, net, examples[: 6 if simulator == "icarus" else 81])


@pytest.mark.parametrize("weight", [-1, 1])
def test_extreme_weights_with_every_source_at_full_strength(weight):
    sheets = [
        ("eye", (1, 1), (30, 30)),
        ("key", (1, 2), (3, 1)),
        ("mid", (2, 1), (3, 1)),
        ("out", (3, 1), (3, 1)),
    ]
    genome = Genome(
        sheets=[Sheet(name=name, at=at, shape=shape, limit=1023) for name, at, shape in sheets],
        links=[
            Link(source="eye", target="mid", rate=1, bundles=[Bundle(weight=weight)]),
            Link(source="mid", target="out", rate=1, bundles=[Bundle(weight=-1)]),
            Link(source="key", target="out", bundles=[Bundle(terminal="i0", weight=1)]),
        ],
    )
    net, examples = Net(genome, wire(genome)), np.full((1, 903), 1023)
    with contextlib.closing(lock_step("verilator", design_of(ROOMY))) as bus:
        inputs = set()
        bus.watch = lambda trace: inputs.update(trace["return_input"].tolist())
        assert assert_same_as_the_model(LilartiDriver(ROOMY, bus), net, examples)
    assert (32767 if weight > 0 else -32768) in inputs


def test_surprise_begins_just_past_its_threshold():
    net, examples = small_case()
    half_worn, recovers = np.minimum(net.wiring.catalyst, FULL_CATALYST // 2), {}
    with on("verilator", ROOMY) as driver:
        for recent in range(720, 840):
            driver.load(net.learned(net.wiring.weight, half_worn, Success(recent, 2**15)))
            driver.store(examples)
            assert driver.teach(np.array([0]), 1, Criterion.WINDOW).tolist() == [1]
            after = driver.read()
            lag = after.success.usual // 32 - after.success.recent
            recovers[lag] = (after.wiring.catalyst > half_worn).any()
    assert {SURPRISE, SURPRISE + 1} < set(recovers)
    assert recovers == {lag: lag > SURPRISE for lag in recovers}


def test_any_order_of_requests_with_idling_stalls_and_resets():
    random, passes = np.random.default_rng(2), 0
    with contextlib.closing(lock_step("verilator", design_of(ROOMY))) as bus:
        for seed in range(6):
            net, examples = random_case(seed, wild=True)
            image = Image(net, ROOMY.lanes)
            bus.transact(image.requests(), example_requests(image.sensor_outputs(examples), 0))
            for _ in range(40):
                choices = [
                    read(Region.TEACH, random.integers(6) * image.example_blocks),
                    read(Region.TEACH, random.integers(6) * image.example_blocks),
                    read(Region.NEURON, random.integers(ROOMY.neurons)),
                    read(Region.CONNECTION, random.choice(image.connections, 2)),
                    read(random.choice([Region.CYCLES, Region.SUCCESS, Region.LOOP, 31])),
                    write(
                        Region.CONNECTION, random.choice(image.connections, 3), random.integers(2**32, size=3)
                    ),
                    write(random.choice([Region.CYCLES, Region.TEACH, Region.NEURON, 31]), 0, 1),
                    write_fields(
                        Region.EFFORT, 0, {"attempts": random.integers(4), "recognize": random.integers(2)}
                    ),
                    example_requests(image.sensor_outputs(random.permutation(examples)[:1]), 0),
                ]
                requests = np.concatenate([choices[n] for n in random.permutation(len(choices))])
                idle, stall = (random.random(64) < random.choice([0, 0.3, 0.9]) for _ in range(2))
                bus.serve(new_host(requests, idle=idle, stall=stall, reset_at=random.integers(1500)))
                passes += field(Region.TEACH, "passes", bus.transact(choices[0]))[0]
    assert passes > 100


def test_a_reset_in_any_cycle_leaves_a_net_that_works_as_the_model_would():
    net, examples = small_case()
    with contextlib.closing(lock_step("verilator", design_of(ROOMY))) as bus:
        driver = LilartiDriver(ROOMY, bus)
        driver.load(net)
        driver.store(examples)
        driver.teach([0], 1, Criterion.WINDOW)
        model, cycles = PassModel(), driver.cycles
        for cycle in range(cycles):
            bus.serve(new_host(read(Region.TEACH, cycle % 3), reset_at=cycle))
            model.load(driver.read())
            model.store(examples)
            assert driver.teach([cycle % 2], 1, Criterion.WINDOW) == model.teach(
                [cycle % 2], 1, Criterion.WINDOW
            )
            assert driver.read().wiring.weight.tolist() == model.read().wiring.weight.tolist()
    assert cycles > 200


FAULTS = {
    "catalyst": (alter, "clamp", lambda value, low, high: value - 1),
    "return_input": (lane, "saturate", lambda value, bits: value + 1),
    "desired": (dither, "clamp", lambda value, low, high: Cat(value, 0)),
    "source_note": (comparator, "limit_size", lambda value, most: value - (value != 0)),
    "source_row": (sequencer, "_count_ones", lambda bits: bits.any()),
}


@pytest.mark.parametrize("signal", FAULTS)
def test_a_planted_fault_is_caught_where_it_first_shows(signal, monkeypatch, tmp_path):
    monkeypatch.setattr(*FAULTS[signal])
    net, examples = small_case()
    params = smallest_design(net, 1)
    bench = Bench("icarus", lambda: processor_rig(DitherProcessor(params)), out=tmp_path)
    with contextlib.closing(LockStep(bench, DitherCycles(params))) as bus, pytest.raises(Mismatch) as caught:
        story(LilartiDriver(params, bus), net, examples)
    assert caught.value.difference.signal.startswith(signal)
    assert ", line " in str(caught.value)


def test_a_program_whose_pauses_are_a_cycle_short_is_caught(monkeypatch):
    """The model has no hazards, so a program that hurries must part it from the hardware."""
    careful = schedule.with_pauses

    def hurried(lines, slim):
        return [line._replace(pause=max(line.pause - 1, 0)) for line in careful(lines, slim)]

    monkeypatch.setattr(schedule, "with_pauses", hurried)
    with on("verilator", ROOMY) as driver, pytest.raises(Mismatch):
        story(driver, *small_case())


@pytest.mark.parametrize(("lanes", "width", "sealed"), [(1, 1, True), (17, 4, False)])
def test_it_powers_up_with_a_net_and_takes_the_next_example_as_it_works(lanes, width, sealed):
    net, examples = small_case()
    image, params = Image(net, lanes), smallest_design(net, lanes)
    loaded = np.concatenate(
        [image.requests(), write_fields(Region.EFFORT, 0, {"attempts": 1, "recognize": 0})]
    )
    words = image.sensor_outputs(examples).reshape(len(examples), -1, width)
    model, processor = (
        DitherCycles(params, loaded, width, sealed),
        DitherProcessor(params, loaded, width, sealed),
    )

    # Each example streams into one half of the RAM while the one before is taught from the other.
    ports, seen = np.zeros(4000, PORTS), model.begin(4000)
    sensed, now = np.zeros((4000, 2 + width), int), 0
    for turn in range(len(examples) + 1):
        stream = [] if turn == len(examples) else list(enumerate(words[turn], turn % 2 * len(words[turn])))
        asking = turn > 0
        while stream or asking or not is_ready(model.chip):
            if stream:
                sensed[now] = 1, stream[0][0], *stream[0][1]
                sense(model.chip, *stream.pop(0))
            address = read(Region.TEACH, (turn - 1) % 2 * image.example_blocks)["address"][0]
            ports[["i_valid", "i_address", "o_ready"]][now] = asking, address, 1
            tick(model.chip, ports[now], seen, now)
            asking, now = asking and not ports["i_ready"][now], now + 1

    rig = processor_rig(processor)
    sense_port = {
        "sense": processor.sense.valid,
        "word": processor.sense.word,
        "outputs": list(processor.sense.outputs),
    }
    trace = columns(ports[:now]) | model.end(seen, now)
    trace |= {"sense": sensed[:now, 0], "word": sensed[:now, 1], "outputs": sensed[:now, 2:]}
    with Bench("icarus", Rig(processor, {**rig.inputs, **sense_port}, rig.probes)) as bench:
        shown = bench.check({name: trace[name] for name in (*bench.inputs, *bench.probes)})

    expected, reference = [], PassModel()
    reference.load(net)
    reference.store(examples)
    for turn in range(len(examples)):
        expected += reference.present([turn])[0].tolist()
        assert reference.teach([turn], 1, Criterion.WINDOW)
    assert shown["judged_output"][shown["judged_valid"] != 0].tolist() == expected
    assert any(expected)


@pytest.mark.signoff
def test_a_longer_stage_is_one_edit(tmp_path):
    """The hardware, the compiler and the cycle model all follow it."""
    sources = tmp_path / "aplysia"
    shutil.copytree(Path(__file__).parents[3] / ".mypy" / "aplysia", sources)
    program = sources / "golden" / "lilarti" / "program.py"
    text = program.read_text()
    for old in ("RETURN = OFFER + 2", "PUSH = PULL + 1", "PROBE = DEMANDED + 1"):
        assert old in text
        text = text.replace(old, f"{old} + 1")
    program.write_text(text)
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "every_simulator and icarus"]
    subprocess.check_call(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, cwd=tmp_path)
