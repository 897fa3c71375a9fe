"""The sensors, the width, the averaging and the stopping that a table gets."""

import signal

import numpy as np
import pytest

from aplysia import Data, InputError, Network, load_network, save_network
from aplysia.lab.lilarti import averaging
from aplysia.lab.lilarti.choice import best_that_fits, smallest
from aplysia.lab.lilarti.engine import running
from aplysia.lab.lilarti.tables import hidden_for, table_coding

RNG = np.random.default_rng(0)
POINTS, CODES = RNG.normal(size=(1200, 4)), RNG.integers(9, size=1200)
NOISY = Data.of(POINTS[:400], POINTS[:400, 0] + 2 * RNG.normal(size=400) > 0)


def weights(network):
    return network.net.wiring.weight.tolist()


def test_each_of_a_columns_few_values_has_a_sensor_to_itself():
    coding = table_coding(Data.of(CODES[:, None] ** 2, CODES % 2))
    bumps = coding.outputs(np.arange(9)[:, None] ** 2)[:, 2:]
    assert bumps[0, 0] > 100 and np.array_equal(bumps, bumps[0, 0] * np.eye(9))


def test_a_column_that_tells_the_label_is_heard_above_one_that_does_not():
    coding = table_coding(Data.of(POINTS, POINTS[:, 2] > 0), bumpy_columns=1)
    assert np.bincount(coding.ramps["input"]).tolist() == [2, 2, 10, 2]
    straight = coding.outputs(coding.words(np.ones((1, 4))))[0, [0, 4]]
    assert straight[1] > 2 * straight[0] > 0


def test_categories_that_come_as_numbers_are_learned():
    training, unseen = Data.of(np.c_[POINTS, CODES], (CODES % 2 == 0) == (POINTS[:, 0] > 0)).split()
    network = Network.for_data(training)
    network.train(training)
    assert network.accuracy(unseen) > 0.93


def test_a_handful_of_rows_is_learned_by_three_neurons():
    xor = Data.of([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    endings = [Network.for_data(xor, hidden=3, seed=seed).train(xor, seed=seed).ending for seed in range(20)]
    assert endings.count("learned") >= 15


def test_data_that_is_refused_leaves_a_course_that_can_be_resumed():
    network = Network.for_data(NOISY)
    record = network.train(NOISY, epochs=1)
    with pytest.raises(InputError, match="no output"):
        network.train(Data.of(POINTS, CODES))
    assert network.record is record


def test_more_rows_get_more_neurons_within_bounds():
    assert [hidden_for(rows, 10, [2]) for rows in (10, 1000, 10**7)] == [32, 80, 256]
    assert (hidden_for(10**4, 5000, [2]), hidden_for(10, 100, [128])) == (32, 320)


def test_the_net_kept_is_the_mean_of_its_readings_and_the_later_ones_count_more():
    plain, mean = Network.for_data(NOISY), Network.for_data(NOISY)
    mean.train(NOISY, epochs=1)
    examples, order = (
        plain.examples(NOISY.values, NOISY.labels),
        np.random.default_rng([0, 3]).permutation(400),
    )
    with running("golden", plain.net) as runner:
        runner.store(examples)
        readings = [(runner.teach(part, 1, 0), runner.read().wiring.weight)[1] for part in np.split(order, 4)]
    assert weights(mean) == np.rint(np.average(readings, 0, [1, 2, 3, 4])).tolist() != readings[-1].tolist()


def test_noisy_labels_get_fewer_epochs_than_clean_ones():
    clean = Data.of(POINTS[:400], np.hypot(*POINTS[:400, :2].T) > 1)
    noisy, clean = (Network.for_data(data).train(data).plan.epochs for data in (NOISY, clean))
    assert noisy <= 16 < clean


@pytest.mark.parametrize("limit", [{"passes": 50}, {"passes": 777}, {"epochs": 2}])
def test_a_mean_that_is_saved_midway_ends_with_the_same_bits(tmp_path, limit):
    whole, part = Network.for_data(NOISY), Network.for_data(NOISY)
    whole.train(NOISY)
    part.train(NOISY, **limit)
    save_network(part, tmp_path / "part.npz")
    part = load_network(tmp_path / "part.npz")
    assert weights(part) != weights(whole)
    part.resume(NOISY, passes=None, epochs=whole.record.plan.epochs)
    assert weights(part) == weights(whole) and part.record == whole.record


def test_ctrl_c_in_the_trial_loses_nothing(monkeypatch, tmp_path):
    whole, part = Network.for_data(NOISY), Network.for_data(NOISY)
    whole.train(NOISY)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(averaging, "squared_error", lambda *_: signal.raise_signal(signal.SIGINT) or 0)
        part.train(NOISY)
    save_network(part, tmp_path / "part.npz")
    part = load_network(tmp_path / "part.npz")
    part.resume(NOISY)
    assert weights(part) == weights(whole)


def test_the_best_net_that_fits_keeps_the_bumps_that_the_data_needs():
    data = Data.of(np.c_[np.tile(POINTS, 2), CODES][:300], CODES[:300] % 2)
    network = best_that_fits(data, lambda network: len(network.net.wiring) <= 600)
    assert 400 < len(network.net.wiring) <= 600 and network.record is None
    assert np.count_nonzero(network.coding.ramps["input"] == 8) == 11
    assert weights(best_that_fits(data, bool)) == weights(Network.for_data(data))
    with pytest.raises(InputError, match="smallest"):
        best_that_fits(data, lambda network: len(network.net.wiring) < len(smallest(data).net.wiring))


def test_a_simulator_keeps_the_same_mean():
    model, checked = Network.for_data(NOISY, hidden=4), Network.for_data(NOISY, hidden=4)
    model.train(NOISY, epochs=1)
    checked.train(NOISY, "verilator", epochs=1)
    assert weights(checked) == weights(model)
