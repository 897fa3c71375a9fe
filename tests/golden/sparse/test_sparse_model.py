"""The sparse model gives the bits of the dense model of record with a mask."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aplysia import InputError, Temperon, TemperonParams
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.state import EMPTY, seeded_wiring
from aplysia.golden.temperon import spec
from aplysia.golden.temperon.formats import WEIGHT_ONE
from aplysia.golden.temperon.state import Record, State
from aplysia.lab.temperon import growth

FLAGS = ("forced_oscillation", "fire_on_tie", "learning", "swapped", "sign_aware", "zero_diagonal", "has_dot")
VARIANTS = st.fixed_dictionaries(
    {"cells": st.integers(2, 24), "senses": st.sampled_from([3, 5])},
    optional={
        **dict.fromkeys((*FLAGS, "turtle"), st.booleans()),
        "bias": st.floats(-1, 1),
        "cone": st.integers(1, 179),
    },
)


@given(VARIANTS, st.floats(0.05, 1), st.integers(0, 2**32))
def test_it_gives_the_bits_of_the_dense_net_with_a_mask_while_connections_change(variant, density, seed):
    rng, dense = np.random.default_rng(seed), TemperonParams(growth=True, **variant)
    mask = rng.random((dense.sources, dense.cells)) < density
    if dense.zero_diagonal:
        np.fill_diagonal(mask, False)
    weights = (rng.integers(1, 3 * WEIGHT_ONE, mask.shape) * rng.choice([-1, 1], mask.shape) * mask).astype(
        "i2"
    )
    network = Temperon(weights=weights.T / WEIGHT_ONE, fan_out=dense.cells, **variant)
    state = State.start(weights, dense)
    state.connected = mask
    for replay in (True, not dense.turtle):
        record = Record.empty(dense, 30)
        record.senses[:] = rng.random(record.senses.shape) < 0.8
        [block] = network.blocks(30, [record.senses] if replay else None)
        spec.run(dense, state, record, replay)
        assert all(map(np.array_equal, block, record))
        for source, cell in rng.integers((dense.sources, dense.cells), size=(6, 2)).tolist():
            weight = rng.choice([None, 0, -2.95]) if source != cell or not dense.zero_diagonal else None
            network.cut(source, cell) if weight is None else network.connect(source, cell, weight)
            growth.connect(dense, state, source, cell, weight)
    sparse = network.state
    sparse.check(network.params)
    assert np.array_equal(network.weights.toarray().T, state.weights / WEIGHT_ONE)
    assert network.weights.nnz == state.connected.sum()
    assert np.array_equal(sparse.levels, state.levels) and np.array_equal(sparse.ages, state.ages)


@given(
    st.integers(2, 60).flatmap(lambda cells: st.tuples(st.just(cells), st.integers(1, cells))), st.booleans()
)
def test_seeded_wiring_reaches_one_cell_of_every_bank_that_has_another(size, zero_diagonal):
    cells, fan_out = size
    params = SparseParams(cells=cells, fan_out=fan_out, zero_diagonal=zero_diagonal)
    for source, row in enumerate(seeded_wiring(params, cells).targets):
        others = [cell for cell in range(cells) if cell != source or not zero_diagonal]
        assert set(row) - {EMPTY} <= set(others)
        assert sorted(row[row != EMPTY] % fan_out) == sorted({cell % fan_out for cell in others})


def test_a_cell_that_hears_very_many_does_not_overflow():
    """70,000 weights of 3 are more than 32 bits hold, and the last connections are made while it runs."""
    network = Temperon(cells=70_001, fan_out=1, turtle=False, senses=0)
    state = network.state
    state.targets[:], state.weights[:], state.outputs[1:] = EMPTY, 0, True
    state.targets[101:], state.weights[101:] = 0, 3 * WEIGHT_ONE
    network.state = state
    for source in range(1, 101):
        network.connect(source, 0, 3)
    assert np.flatnonzero(network.step()).tolist() == [0]


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"rescale": True}, "cannot have rescale=True"),
        ({"random_increment": True}, "cannot have random_increment=True"),
        ({"turtles": 2}, "cannot have turtles=2"),
        ({"symmetric": True}, "only dense weights .* can be made symmetric"),
        ({"lanes": 2}, "as many lanes"),
        ({"cells": 3}, "needs as many cells"),
        ({"cells": 10**7, "fan_out": 100}, "at most 500,000,000 connections"),
        ({"spare": 1}, "keeps its number of cells"),
        ({"cells": 5000, "engine": "amaranth"}, "holds up to 4,096 cells"),
    ],
)
def test_what_it_cannot_be_is_refused(design, cause):
    with pytest.raises(InputError, match=cause):
        Temperon(**{"fan_out": 4} | design)


def test_a_full_source_or_a_cell_itself_takes_no_connection():
    network = Temperon(cells=8, fan_out=2)
    before = network.state
    with pytest.raises(InputError, match="cut one first"):
        network.connect(8, min(set(range(8)) - set(before.targets[8])))
    with pytest.raises(InputError, match="to itself"):
        network.connect(3, 3)
    assert network.state == before
