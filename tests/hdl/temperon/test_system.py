"""The whole processor in lock-step, against the model by step."""

import contextlib

import numpy as np
import pytest

from aplysia import InputError, Temperon, TemperonParams, read_weights
from aplysia.boards import catalog
from aplysia.boards.designs import choose, design_of
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.bus import reads, writes
from aplysia.golden.host import new_host
from aplysia.golden.temperon import spec
from aplysia.golden.temperon.formats import RESCALE_LIMIT, WEIGHT_STEP
from aplysia.golden.temperon.registers import Register, record_words
from aplysia.golden.temperon.state import Record, State, random_weights
from aplysia.golden.temperon.timing import step_cycles
from aplysia.sim.board import SimulatedBoard
from aplysia.sim.lockstep import lock_step


def assert_same_as_the_model(engine, steps, **design):
    with Temperon(engine=engine, **design) as hardware, Temperon(**design) as model:
        for ours, theirs in zip(hardware.run(steps), model.run(steps), strict=True):
            np.testing.assert_array_equal(ours, theirs)
        assert hardware.state == model.state
        assert hardware.cycles_checked > 10 * steps


@pytest.mark.parametrize("engine", ["golden", "verilator", pytest.param("icarus", marks=pytest.mark.signoff)])
def test_the_thesis_runs_come_out_exactly(thesis_run, engine):
    recorded = np.load(thesis_run / "run.npz")
    weights = read_weights(thesis_run / "weights1.dat")
    with Temperon(
        weights=weights, engine=engine, forced_oscillation=bool(recorded["forced_oscillation"])
    ) as network:
        run = network.run(senses=recorded["senses"])
    np.testing.assert_array_equal(run.outputs, recorded["outputs"])
    np.testing.assert_array_equal(
        np.rint(run.final_weights * 10240), np.rint(recorded["final_weights"] * 10240)
    )
    np.testing.assert_allclose(run.final_weights, recorded["final_weights"], atol=1e-9)


@pytest.mark.parametrize(
    ("engine", "cells", "lanes", "steps"),
    [
        ("verilator", 16, 16, 20_000),
        ("icarus", 16, 16, 100),
        ("icarus", 11, 1, 30),
        ("icarus", 11, 4, 60),
        ("icarus", 2, 2, 100),
        ("icarus", 35, 18, 30),
        ("amaranth", 5, 2, 30),
    ],
)
def test_every_engine_and_lane_count_gives_the_same_bits(engine, cells, lanes, steps):
    assert_same_as_the_model(engine, steps, cells=cells, lanes=lanes, seed=27)


@pytest.mark.signoff
@pytest.mark.parametrize(("cells", "lanes", "steps"), [(256, 256, 2000), (2048, 48, 20)])
def test_large_networks(cells, lanes, steps):
    assert_same_as_the_model("verilator", steps, cells=cells, lanes=lanes)


@pytest.mark.parametrize("count", [0, 1, 40])
def test_a_network_without_the_turtle_takes_any_number_of_senses(count):
    senses = np.random.default_rng(count).random((40, count)) < 0.8
    with Temperon(cells=3, turtle=False, senses=count, weight_bits=19, engine="icarus") as hardware:
        model = Temperon(cells=3, turtle=False, senses=count)
        np.testing.assert_array_equal(hardware.run(senses=senses).outputs, model.run(senses=senses).outputs)
        assert hardware.state == model.state


@pytest.mark.parametrize("weight", [-3, 3])
def test_extreme_weights_with_every_source_active(weight):
    design = {"weights": weight * (1 - np.eye(11, 16)), "forced_oscillation": False}
    with Temperon(engine="verilator", **design) as network:
        state = network.state
        state.outputs[:] = True
        network.state = state
        assert (network.run(senses=np.ones((1, 5))).outputs == (weight > 0)).all()


def test_nothing_fires_without_input():
    with Temperon(weights=3 * (1 - np.eye(16, 21)), engine="verilator") as network:
        assert not network.run(senses=np.zeros((20, 5))).outputs.any()


def test_a_long_silence_does_not_bring_a_level_back():
    for silence in (254, 255, 256, 511, 512, 1024):
        senses = np.zeros((silence + 8, 5))
        senses[:5] = senses[-3:] = 1
        with Temperon(engine="verilator") as network:
            before = network.weights[:, 16:]
            np.testing.assert_array_equal(network.run(senses=senses).final_weights[:, 16:], before)


def test_a_step_takes_the_stated_cycles():
    params = TemperonParams(cells=28)
    with contextlib.closing(lock_step("verilator", design_of(params))) as bus:
        driver, record = TemperonDriver(params, bus), Record.empty(params, 500)
        driver.load(State.start(random_weights(params, 3)))
        driver.run(record, replay=False)
        (cycles,) = bus.transact(reads(Register.CYCLES))
    active = np.append(0, record.outputs[:-1].sum(1)) + record.senses.sum(1)
    *others, last = map(int, active)
    assert cycles == sum(step_cycles(params, count) for count in others) + last + 10


def test_any_order_of_requests_with_idling_stalls_and_resets():
    params, random = TemperonParams(), np.random.default_rng(5)
    limits = {
        Register.FETCH: params.rows,
        Register.STORE: params.rows,
        Register.HEADING: 180,
        Register.WEIGHT: 30720,
    }
    words = 0
    with contextlib.closing(lock_step("verilator", design_of(params))) as bus:
        for _ in range(60):
            requests = []
            for register in map(Register, random.choice(list(Register), 80)):
                address = register + (
                    random.integers(params.sources) if register == Register.LIKELIHOOD else 0
                )
                requests.append(writes(address, 1 + random.integers(limits.get(register, 9) - 1)))
                requests.append(reads(address, random.choice([0, 1, 2 * record_words(params), 20])))
            idle, stall = (random.random(256) < random.choice([0, 0.3, 0.9]) for _ in range(2))
            words += len(
                bus.serve(
                    new_host(np.concatenate(requests), idle=idle, stall=stall, reset_at=random.integers(4000))
                )
            )
    assert words > 5000


@pytest.mark.parametrize(
    "variant",
    [
        {"cells": 7, "lanes": 3, "random_increment": True, "senses": 3, "bias": -0.3, "swapped": True},
        {
            "cells": 6,
            "lanes": 4,
            "turtles": 3,
            "sight": 0.7,
            "sign_aware": False,
            "zero_diagonal": False,
            "cone": 30,
        },
        {"cells": 4, "learning": False, "has_dot": False, "fire_on_tie": True},
    ],
    ids=lambda variant: "-".join(list(variant)[2:]),
)
def test_variants_give_the_same_bits(variant):
    assert_same_as_the_model("icarus", 50, seed=27, **variant)


def test_several_turtles_run_from_power_up_as_the_model_does():
    design = choose("temperon", {"cells": 6, "lanes": 2, "turtles": 3}).as_built()
    seen, expected = (Record.empty(design.params, 20) for _ in range(2))
    spec.run(design.params, State.start(design.weights.copy(), design.params), expected, replay=False)
    with contextlib.closing(design.driver(lock_step("icarus", design))) as driver:
        driver._step = 0  # nothing is loaded, as on a board with no host
        driver.run(seen, replay=False)
    np.testing.assert_equal(seen, expected)
    assert len(set(seen.pose[0, ::3])) == 3


@pytest.mark.parametrize(
    "design", [{"cells": 5, "lanes": 2}, {"cells": 2, "senses": 3, "zero_diagonal": False}], ids=str
)
def test_rewarded_nets_give_the_same_bits(design):
    assert_same_as_the_model("icarus", 40, reward=True, seed=3, **design)


def test_a_reward_comes_with_the_senses():
    random, design = np.random.default_rng(1), {"cells": 3, "turtle": False, "senses": 30, "reward": True}
    given = {"senses": random.random((20, 30)) < 0.5, "rewards": random.uniform(-1, 1, 20)}
    with Temperon(engine="icarus", **design) as hardware, Temperon(**design) as model:
        before = model.weights
        np.testing.assert_equal(hardware.run(**given), model.run(**given))
        assert (model.weights != before).mean() > 0.9


def test_rescaling_gives_the_same_bits():
    weights = np.random.default_rng(1).choice([-19.9, -7, 0.3, 19.9], (5, 10)) * (1 - np.eye(5, 10))
    assert np.abs(Temperon(weights=weights, rescale=True).run(40).final_weights).max(axis=1).min() < 2
    assert_same_as_the_model("icarus", 40, weights=weights, lanes=2, rescale=True)


def test_no_reset_cuts_a_rescaling_short():
    params = TemperonParams(cells=5, lanes=2, turtle=False, senses=2, rescale=True)
    start = State.start(random_weights(params, 1))
    start.weights[5], start.levels[5] = (
        [RESCALE_LIMIT, 9, RESCALE_LIMIT, RESCALE_LIMIT, RESCALE_LIMIT],
        2**23 - 1,
    )
    start.outputs[:] = True
    learned = start.weights.copy()
    learned[5] += WEIGHT_STEP
    rescaled = np.where([1, 0, 1, 1, 1], np.floor(learned / 20 + 0.5), learned)
    groups_done = set()
    with contextlib.closing(lock_step("icarus", design_of(params))) as bus:
        driver = TemperonDriver(params, bus)
        for cycle in range(8, 80):
            driver.load(start.copy())
            step = np.concatenate([writes([Register.SENSES, Register.REPLAY], 1), reads(Register.CYCLES)])
            bus.serve(new_host(step, reset_at=cycle))
            bus.serve(new_host(reads(Register.CYCLES), reset_at=14 + cycle % 23))
            weights = driver.state().weights
            # A reset may come before a cell has learned, but one that has is rescaled, whole and once.
            done = (weights == rescaled).all(axis=0)
            assert (done | (weights == start.weights).all(axis=0)).all()
            groups_done.add(int(done[::2].sum()))
    assert groups_done == {0, 1, 2, 3}


def test_hardware_grows_up_to_its_size():
    design = {"cells": 5, "lanes": 2, "growth": True, "spare": 1, "seed": 3}
    with Temperon(engine="icarus", **design) as hardware, Temperon(**design) as model:
        for network in (hardware, model):
            network.run(15)
            network.cut(6, 0)
            assert network.add_cell() == 4
            network.run(25)
        assert hardware.state == model.state
        with pytest.raises(InputError, match="all 5 cells"):
            hardware.add_cell()


@pytest.mark.signoff
def test_a_rewarded_board_with_no_host_finds_the_dot_from_power_up():
    preset = catalog.find("icebreaker").preset("temperon", {"reward": True})
    design, beats, beat = choose("temperon", {"reward": True}, preset.params).as_built(), 300, 12_000
    with contextlib.closing(SimulatedBoard("verilator", design, baud=beat)) as board:
        leds = [board.run(beat)["leds"][-1] for _ in range(beats)]
    run = Temperon(**vars(design.params)).run(16 * beats)
    # Each beat shows the outputs from before its last step, so the turtle has been where the model's has.
    assert leds == np.packbits(run.outputs[14::16, :8], axis=1, bitorder="little").ravel().tolist()
    assert design.params.cells == 32 and np.hypot(*(run.pose[-500:, :2] - 0.5).T).max() < 0.2
