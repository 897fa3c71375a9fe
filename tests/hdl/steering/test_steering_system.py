"""Both processors in one design: in lock-step with the model by cycle, and against the model by step."""

import contextlib

import numpy as np
import pytest

from aplysia.boards.designs import choose
from aplysia.boards.drivers.steering import SteeringDriver
from aplysia.golden.bus import reads, writes
from aplysia.golden.host import new_host
from aplysia.golden.lilarti.registers import Region, read
from aplysia.golden.steering.cycles.system import SteeringCycles
from aplysia.golden.steering.model import Model
from aplysia.golden.steering.params import PATTERNS
from aplysia.golden.steering.pupil import new_pupil
from aplysia.golden.steering.registers import COORDINATES, PILOT, POSES, TEMPERON, Register
from aplysia.golden.temperon import registers as temperon
from aplysia.golden.temperon.formats import FORWARD, LEFT, RIGHT, WORLD_ONE
from aplysia.golden.temperon.state import State, random_weights
from aplysia.golden.temperon.timing import TURTLE_LATENCY
from aplysia.hdl.steering import pilot
from aplysia.hdl.steering.system import SteeringSystem
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.mismatch import Mismatch
from aplysia.sim.lockstep import LockStep, lock_step, processor_rig
from aplysia.sim.model_bus import ModelBus
from aplysia.sim.twin import Twin

DESIGN = choose("steering", {})
PARAMS = DESIGN.parts
LONG = pytest.mark.signoff


def start(engine, seed=0):
    engine.load(new_pupil(8, seed), State.start(random_weights(PARAMS.temperon, seed), PARAMS.temperon, seed))
    engine.place(np.array([[0, 0, 170], [WORLD_ONE // 10, 0, 3]]), (WORLD_ONE // 3, -WORLD_ONE // 2))
    return engine


def story(engine, steps):
    """Untaught, then taught each move in turn, with the turtles together and then at an edge; then alone."""
    told = [engine.run(2)]
    for move in RIGHT, FORWARD, LEFT:
        engine.advise(np.full(PATTERNS, move))
        told.append(engine.run(steps))
        engine.place(np.array([[-WORLD_ONE, -5, 135], [WORLD_ONE, WORLD_ONE, 45]]), (0, 0))
    engine.advise(np.zeros(PATTERNS, int))
    told.append(engine.run(steps))
    net, state = engine.read()
    steps = [np.concatenate(column).tolist() for column in zip(*told, strict=True)]
    return *steps, net.wiring.weight.tolist(), net.wiring.catalyst.tolist(), state


@pytest.mark.parametrize(
    ("simulator", "steps"),
    [("icarus", 3), pytest.param("verilator", 200, marks=LONG), pytest.param("amaranth", 1, marks=LONG)],
)
def test_the_hardware_gives_the_bits_of_the_model_by_step(simulator, steps):
    with contextlib.closing(lock_step(simulator, DESIGN)) as bus:
        told = story(start(SteeringDriver(PARAMS, bus)), steps)
        assert told == story(start(Model(PARAMS)), steps)
        assert sum(told[2]) >= 3, "no pass was checked"
        assert bus.cycles_checked > 100 * len(told[0])


def test_a_lesson_that_needs_no_pass_still_counts_as_a_success():
    both = start(Twin(DESIGN.model(), DESIGN.driver(ModelBus(DESIGN.cycle_model()))))
    both.advise(np.full(PATTERNS, FORWARD))
    assert not both.run(60).passes[-10:].any()
    assert both.read()[0].success.recent > 0


def assorted(rng):
    """Requests for all three parts and for addresses that hold nothing, about a run, in any order."""
    requests = np.concatenate(
        [
            writes(PILOT + Register.RUN, [0, 1]),
            writes(PILOT + Register.TEACHER + rng.integers(-2, PATTERNS + 2, 6), rng.integers(0, 8, 6)),
            writes(PILOT + rng.choice([*COORDINATES, 0x15, 0x1F, 0x20], 3), rng.integers(0, 180, 3)),
            reads(PILOT + rng.choice([*COORDINATES, *Register, 0x10010], 6)),
            reads(TEMPERON + np.array([temperon.Register.RECORD, temperon.Register.LIKELIHOOD])),
            writes(TEMPERON + temperon.Register.RUN_RECORDED, 2),
            read(Region.CYCLES),
            reads(TEMPERON - 1),
        ]
    )
    return rng.permutation(requests)


@pytest.mark.parametrize(("simulator", "rounds"), [("icarus", 6), pytest.param("verilator", 600, marks=LONG)])
def test_a_run_needs_no_host_and_the_bus_bears_idling_stalls_and_resets(simulator, rounds):
    rng = np.random.default_rng(0)
    with contextlib.closing(lock_step(simulator, DESIGN)) as bus:
        driver, model = start(SteeringDriver(PARAMS, bus)), start(Model(PARAMS))
        for engine in driver, model:
            engine.advise(np.full(PATTERNS, FORWARD))
        expected = model.run(4)
        words = bus.transact(writes(PILOT + Register.RUN, 4), reads(np.add(PILOT, [*POSES, Register.PASSES])))
        assert words.view(np.int32).tolist() == [*expected.pose[-1].ravel(), expected.passes.sum()]
        more = model.run(2).passes.sum()
        from_the_top = writes(PILOT + Register.PASSES, 2**32 - 1), writes(PILOT + Register.RUN, 2)
        assert bus.transact(*from_the_top, reads(PILOT + Register.PASSES)).tolist() == [more - 1]

        for number in range(rounds):
            requests, reset_at = assorted(rng), int(rng.integers(250)) if number % 2 else -1
            idle, stall = rng.random((2, 64)) < 0.4
            words = bus.serve(new_host(requests, idle=idle, stall=stall, reset_at=reset_at))
            assert reset_at >= 0 or len(words) == np.sum(requests["write"] == 0)


def test_the_switch_and_the_turtles_take_the_cycles_that_they_state():
    model = SteeringCycles(PARAMS)

    def cycles(*requests):
        return len(model.run(new_host(np.concatenate(requests)), 1000)["rst"])

    look = reads(PILOT + Register.PASSES)
    cycles(look)
    assert cycles(look) == 3
    assert cycles(writes(PILOT + Register.FIRST_OUTPUT, 1), look) == 2 + 3
    assert cycles(writes(PILOT + COORDINATES[0], 1), look) == 1 + TURTLE_LATENCY + 3


@LONG
def test_a_pilot_that_mixes_up_two_keys_is_caught(monkeypatch, tmp_path):
    monkeypatch.setattr(pilot, "MOVES", (LEFT, RIGHT, FORWARD))
    bench = Bench("icarus", lambda: processor_rig(SteeringSystem(PARAMS)), out=tmp_path)
    with contextlib.closing(LockStep(bench, SteeringCycles(PARAMS))) as bus:
        driver = start(SteeringDriver(PARAMS, bus))
        driver.advise(np.full(PATTERNS, LEFT))
        with pytest.raises(Mismatch, match=r"\(step \d, teach\): data is"):
            driver.run(1)
