"""A saved network that has been damaged in any way loads and works, or is refused by name."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, scalar_dtypes

from aplysia import InputError
from aplysia.lab.files import ABOUT
from aplysia.lab.lilarti.datasets import figure_data
from aplysia.lab.lilarti.genomes import example_genome
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import load_network, save_network

FIGURES = figure_data()
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 200) | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    network = Network.for_data(FIGURES, example_genome())
    network.train(FIGURES)
    save_network(network, path := tmp_path_factory.mktemp("saved") / "good.npz")
    return path


def loads_or_is_refused(path, bounded):
    try:
        with bounded():
            network = load_network(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        assert len(network.names(FIGURES.values[:2])) == 2


@given(st.data())
def test_damaged_bytes(saved, bounded, data):
    content = saved.read_bytes()
    at = data.draw(
        st.integers(0, 200) | st.integers(0, len(content)) | st.integers(len(content) - 500, len(content))
    )
    patch, rest = data.draw(st.binary(max_size=4)), data.draw(st.booleans())
    (bad := saved.with_name("bad.npz")).write_bytes(content[:at] + patch + content[at + len(patch) :] * rest)
    loads_or_is_refused(bad, bounded)


@given(st.data())
def test_another_array(saved, bounded, data):
    entries = dict(np.load(saved))
    name = data.draw(st.sampled_from(sorted(entries)))
    entries[name] = data.draw(arrays(scalar_dtypes(), array_shapes(min_dims=0, min_side=0, max_side=3)))
    np.savez(bad := saved.with_name("bad.npz"), **entries)
    loads_or_is_refused(bad, bounded)


@given(st.data())
@settings(max_examples=150)
def test_another_value_in_its_description(saved, bounded, data):
    entries = dict(np.load(saved))
    part = about = json.loads(str(entries[ABOUT]))
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (part[key] and isinstance(part[key], dict | list) and data.draw(st.integers(0, 3))):
            break
        part = part[key]
    part[key] = data.draw(VALUES)
    np.savez(bad := saved.with_name("bad.npz"), **entries | {ABOUT: np.array(json.dumps(about))})
    loads_or_is_refused(bad, bounded)
