"""The model of record against the thesis's own program, and the tuned model against it."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aplysia import Temperon, TemperonParams, read_weights
from aplysia.golden.temperon import spec
from aplysia.golden.temperon.compiled import is_plain
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.formats import WEIGHT_ONE
from aplysia.golden.temperon.state import Record, State
from aplysia.sim.regress.temperon.tests import DESIGNS

SWITCHES = [name for name, value in vars(TemperonParams()).items() if isinstance(value, bool)]


def test_the_model_of_record_gives_the_thesis_runs(thesis_run):
    recorded = np.load(thesis_run / "run.npz")
    forced = bool(recorded["forced_oscillation"])
    network = Temperon(weights=read_weights(thesis_run / "weights1.dat"), forced_oscillation=forced)
    state, record = network.state, Record.empty(network.params, len(recorded["senses"]))
    record.senses[:] = recorded["senses"]
    spec.run(network.params, state, record, replay=True)
    np.testing.assert_array_equal(record.outputs, recorded["outputs"])
    np.testing.assert_array_equal(state.weights.T, np.rint(recorded["final_weights"] * WEIGHT_ONE))


def test_it_runs_where_numba_cannot_be_imported():
    code = """
import sys; sys.modules["numba"] = None
from aplysia.golden.temperon import params, spec, state
p = params.TemperonParams()
start, record = state.State.start(state.random_weights(p, 27)), state.Record.empty(p, 200)
spec.run(p, start, record, replay=False)
print(record.outputs.sum())
"""
    assert (
        int(subprocess.check_output([sys.executable, "-c", code])) == Temperon(seed=27).run(200).outputs.sum()
    )


def assert_the_models_agree(params, seed):
    random, limit = np.random.default_rng(seed), params.weight_limit
    weights = random.choice([900 - limit, -5000, 0, 5000, limit - 900], (params.sources, params.cells))
    if params.zero_diagonal:
        np.fill_diagonal(weights, 0)
    state, model = State.start(weights.astype(params.weight_type), params, seed), Model(params)
    if params.growth:
        state.connected &= random.random(weights.shape) < 0.8
        state.weights *= state.connected
    model.load(state.copy())
    for replay in (True, not params.turtle):
        plain, tuned = Record.empty(params, 50), Record.empty(params, 50)
        plain.senses[:] = tuned.senses[:] = random.random(plain.senses.shape) < 0.8
        plain.rewards[:] = tuned.rewards[:] = random.integers(-1024, 1025, len(plain.rewards))
        spec.run(params, state, plain, replay)
        model.run(tuned, replay)
        np.testing.assert_equal(tuned._asdict(), plain._asdict())
        assert model.state() == state


@pytest.mark.parametrize("design", DESIGNS, ids=range(1, len(DESIGNS) + 1))
def test_the_tuned_model_agrees_on_the_regressions_designs(design):
    assert_the_models_agree(TemperonParams(**design), 1)


@pytest.mark.parametrize("name", SWITCHES)
def test_and_with_any_one_switch_thrown(name):
    assert_the_models_agree(TemperonParams(cells=5, **{name: not getattr(TemperonParams(), name)}), 2)


@given(
    st.fixed_dictionaries({name: st.booleans() for name in SWITCHES if name != "reward"}),
    st.sampled_from([0, 0.5, -0.5]),
    st.integers(0, 99),
)
def test_any_mix_of_learning_rules(switches, bias, seed):
    assert_the_models_agree(TemperonParams(cells=5, bias=bias, **switches), seed)


def test_the_default_design_takes_the_quickest_loop():
    assert is_plain(TemperonParams(cells=256, lanes=3, turtle=False, senses=9))
