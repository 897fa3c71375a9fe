"""The sparse hardware in lock-step with its cycle model, and beside the model by step."""

import contextlib

import numpy as np
import pytest

from aplysia import InputError, Temperon
from aplysia.boards.designs import choose
from aplysia.boards.designs import sparse as sparse_design
from aplysia.golden.bus import reads, writes
from aplysia.golden.host import new_host
from aplysia.golden.sparse.registers import Register, step_cycles
from aplysia.golden.sparse.state import SparseState, seeded_wiring
from aplysia.golden.temperon.state import Record
from aplysia.sim.lockstep import lock_step
from aplysia.sim.model_bus import ModelBus
from aplysia.sim.twin import Twin

DESIGN = choose("sparse", {"cells": 14, "fan_out": 4})


def started(runner):
    state = SparseState.wired(DESIGN.params, seeded_wiring(DESIGN.params, 1))
    state.outputs[::2] = True
    runner.load(state)
    return runner


def test_sparse_hardware_gives_the_models_bits_and_a_reset_at_any_point_of_a_step_keeps_its_wiring(
    monkeypatch,
):
    monkeypatch.setattr(sparse_design, "EXERCISE_STEPS", 15)
    with contextlib.closing(lock_step("icarus", DESIGN)) as bus:
        driver = DESIGN.driver(bus)
        DESIGN.exercise(Twin(DESIGN.model(), driver), np.random.default_rng(0))
        targets, ripe = driver.state().targets, writes(Register.LIKELIHOOD + np.arange(4), 2**31 - 255)
        for cycle in range(11, 34, 2):
            bus.transact(writes(Register.OUTPUTS, 15), ripe, reads(Register.X))
            bus.serve(new_host(np.concatenate([writes(Register.RUN, 9), reads(0)]), reset_at=cycle))
        state = driver.state()
        assert np.array_equal(state.targets, targets) and not state.outputs.any()
        strays = [1, Register.FETCH + 19, Register.STORE + 32, Register.OUTPUTS + 4, Register.LIKELIHOOD + 32]
        assert not bus.transact(writes(strays, 5), reads(strays)).any()
        assert driver.state() == state


def test_a_step_takes_a_cycle_for_each_active_source():
    def cycles(steps):
        started(DESIGN.driver(bus := ModelBus(DESIGN.cycle_model())))
        bus.transact(writes(Register.RUN, steps), reads(Register.X))
        return bus.cycles

    record = Record.empty(DESIGN.params, 41)
    started(DESIGN.model()).run(record, replay=False)
    active = record.outputs[:-1].sum(axis=1) + record.senses[1:].sum(axis=1)
    assert cycles(41) - cycles(1) == sum(step_cycles(DESIGN.params, int(count)) for count in active)


def test_two_connections_into_one_bank_are_refused():
    weights = np.zeros((14, 19))
    weights[[1, 9], 3] = 1
    state = Temperon(weights=weights, fan_out=4).state
    with pytest.raises(InputError, match="source 3 reaches cells 1 and 9, which are both in bank 1"):
        DESIGN.driver(ModelBus(DESIGN.cycle_model())).load(state)
