"""Large images: their local wiring, and a whole epoch of real ones in RTL."""

import contextlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image as Picture

from aplysia import Data, Network, load_data
from aplysia.golden.lilarti.compiler import Image, smallest_design
from aplysia.golden.lilarti.formats import Role
from aplysia.lab.lilarti.datasets import digit_data
from aplysia.lab.lilarti.engine import open_engine

FASHION = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")


def enlarged(rows, columns, margin=0):
    digits = digit_data()
    images = np.kron(digits.values.reshape(-1, 8, 8), np.ones((rows, columns)))
    return Data.of(np.pad(images, ((0, 0), (margin, margin), (margin, margin))), digits.known_labels)


def seen_by(network, neuron):
    wiring = network.net.wiring
    sources = wiring.source[wiring.target == network.net.neurons(Role.HIDDEN)[neuron]]
    return np.divmod(sources[:-1], network.form.recipe.shape[1])  # the last is the bias


@pytest.mark.parametrize("light", [False, True])
def test_large_images_are_learned_through_windows(light):
    data = enlarged(3, 4)
    images = data.values.reshape(-1, 24, 32)
    training, unseen = Data.of(16 - images if light else images, data.known_labels).split()
    network = Network.for_data(training)
    rows, columns = seen_by(network, 0)
    assert (np.ptp(rows), np.ptp(columns)) == (7, 9)
    assert len(set((rows + columns) % 2)) == 1
    network.train(training, epochs=8)
    assert network.accuracy(unseen) > 0.96


def test_no_window_is_spent_on_the_margins_and_no_row_on_a_missing_connection():
    network = Network.for_data(enlarged(2, 2, margin=6))
    assert min(seen_by(network, 0)[0]) == 6
    assert max(seen_by(network, -1)[0]) == 21
    into_hidden = np.isin(network.net.wiring.target, network.net.neurons(Role.HIDDEN)).sum()
    assert Image(network.net, 32).needs()["rows"] == into_hidden // 32 + 288 + 1 + 10
    assert network.plan().most_epochs(60_000) == 24


def test_small_images_and_a_given_width_are_fully_wired():
    for network in Network.for_data(enlarged(2, 2)), Network.for_data(enlarged(3, 3), hidden=8):
        assert len(seen_by(network, 0)[0]) == network.form.recipe.size
        assert network.plan().most_epochs(60_000) < 24


@pytest.mark.parametrize(("plain", "side"), [(True, 32), (False, 16)])
def test_a_folder_keeps_the_pixels_that_its_net_can_use(tmp_path, plain, side):
    rng = np.random.default_rng(0)
    for number in range(4):
        pixels = np.kron(rng.integers(256, size=(8, 8)), np.ones((8, 8)))
        pixels[: 48 * plain] = 0
        (folder := tmp_path / str(number % 2)).mkdir(exist_ok=True)
        Picture.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}.png")
    assert load_data(tmp_path).form.recipe.shape == (side, side)


@pytest.mark.signoff
def test_an_epoch_of_fashion_mnist_in_lock_step_ends_with_the_models_weights():
    data = load_data(FASHION)
    rtl, model = Network.for_data(data), Network.for_data(data)
    with contextlib.closing(open_engine("verilator", rtl.net, smallest_design(rtl.net, 32))) as engine:
        record = rtl.train(data, engine, epochs=1)
        assert engine.cycles_checked > 60_000 * 500
    assert model.train(data, epochs=1).passes == record.passes > 10_000
    assert record.presentations == 60_000
    assert np.array_equal(rtl.net.wiring.weight, model.net.wiring.weight)
    assert np.array_equal(rtl.net.wiring.catalyst, model.net.wiring.catalyst)
