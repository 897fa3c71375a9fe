from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis.strategies import floats, integers

from aplysia.golden.errors import InputError
from aplysia.lab.lilarti import probing
from aplysia.lab.lilarti.datasets import UNKNOWN, Data, figure_data, load_data
from aplysia.lab.lilarti.genomes import example_genome
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import load_network, save_network
from aplysia.lab.lilarti.scaling import Scaling
from aplysia.lab.lilarti.similarity import near_duplicates, similarity

FIGURES = figure_data()


@pytest.fixture(scope="module")
def trained():
    network = Network.for_data(FIGURES, example_genome())
    network.train(FIGURES)
    return network


def test_a_lit_pixel_and_a_pressed_key_are_both_500_and_each_parameter_has_a_column_of_keys(trained):
    row = trained.examples(FIGURES.values[[5]], FIGURES.labels[[5]])[0]
    assert np.array_equal(row[:121], FIGURES.values[5]) and set(row) == {0, 500}
    assert (row[121:].reshape(3, 5) // 500).tolist() == [[1, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0]]


def test_it_names_a_figure_and_does_not_know_a_blank(trained):
    assert trained.names([FIGURES.values[5], np.zeros(121)]) == ["A=0 B=1 C=60 D=1.2", "I don't know"]


def test_a_tie_or_silence_is_no_answer(trained):
    outputs = np.array([[0, 0, 0, 7, 7, 1, 0, 1, 0, 3, 3, 9]])
    assert trained.ports.answers(outputs).tolist() == [[UNKNOWN, UNKNOWN, 1, 2]]


def test_test_data_that_lacks_a_class_or_has_a_new_one_is_scored_by_name():
    data = Data.of([[0], [1], [2]], ["a", "b", "c"])
    network = Network.for_data(data)
    network.train(data)
    assert network.accuracy(Data.of([[1], [2]], ["b", "c"])) == 1
    assert network.accuracy(Data.of([[1], [2]], ["b", "z"])) == 0.5


@pytest.mark.parametrize(
    ("values", "labels", "cause"),
    [
        (np.eye(3), [0, 1, 2], "3 inputs.*has 121"),
        (np.eye(121), np.arange(121) % 2, r"output sheets of \[2\]"),
    ],
)
def test_a_genome_that_does_not_fit_the_data_is_refused(values, labels, cause):
    with pytest.raises(InputError, match=cause):
        Network.for_data(Data.of(values, labels), example_genome())


@pytest.mark.parametrize(
    "values", [np.zeros(121), np.zeros((1, 120)), np.full((1, 121), np.nan), [["a"] * 121]]
)
def test_bad_values_are_refused(trained, values):
    with pytest.raises(InputError):
        trained.recognize(values)


def sensed(values):
    data = Data.of(values, np.arange(len(values)) % 2)
    network = Network.for_data(data)
    return network.coding, network.examples(data.values)[:, network.ports.inputs]


@given(floats(1e-6, 1e6), floats(-100, 100))
def test_the_coding_takes_no_notice_of_a_columns_units(unit, offset):
    values = np.random.default_rng(0).normal(size=(20, 3)) * [1, 1, 0]
    coding, outputs = sensed(values)
    assert np.abs(sensed((values + offset) * [1, unit, unit])[1] - outputs).max() <= 4
    assert outputs[:, 0].any() and not outputs[:, coding.ramps["sensor"][coding.ramps["input"] == 2]].any()


@pytest.mark.parametrize("paired", [True, False])
def test_a_column_that_differs_only_by_rounding_is_constant(paired):
    shares = np.random.default_rng(0).dirichlet(np.ones(5), 50)
    values = np.c_[shares.sum(axis=1), np.full(50, 0.1), 1.7e9 + np.arange(50), 1e-20 * shares[:, 0]]
    assert np.ptp(values[:, 0]) > 0
    assert np.sign(Scaling.fitted(values, False, paired).factor).tolist() == [0, 0, 1, 1]


def test_words_are_round_multiples_of_the_values_and_one_wild_value_costs_no_detail():
    rng = np.random.default_rng(0)
    values = np.c_[
        rng.integers(4096, size=400), rng.random(400), 1e6 + rng.integers(9, size=400), rng.random(400)
    ]
    values[0, 3] = -9e9
    coding, _ = sensed(values)
    assert coding.step == pytest.approx([1, 1e-4, 1, 1e-4]) and coding.offset.tolist() == [0, 0, 1e6, 0]


@pytest.mark.parametrize(("white", "bits"), [(1, 8), (16, 8), (255, 8), (500, 16), (0.01, 16)])
def test_a_plain_background_is_silent_whether_dark_or_light(white, bits):
    dark = FIGURES.values.reshape(81, 11, 11) / 500 * white
    for coding, outputs in sensed(dark), sensed(white - dark):
        assert coding.uniform and coding.bits == bits and np.abs(outputs - FIGURES.values).max() <= 2
    assert sensed(np.random.default_rng(0).random((9, 3, 3)))[0].sensors == 18


def test_a_network_of_the_last_release_is_nearly_the_same_in_whole_numbers(tmp_path):
    released = Path(__file__).parents[2] / "released"
    old, values = load_network(released / "wine-network.npz"), load_data(released / "wine.csv").values
    save_network(old, tmp_path / "again.npz")
    assert np.array_equal(load_network(tmp_path / "again.npz").examples(values), old.examples(values))
    new = old.for_core()
    assert np.array_equal(new.ports.examples(new.coding.outputs(new.words(values))), new.examples(values))
    assert np.abs(new.outputs(values) - old.outputs(values)).max() < 30
    assert new.names(values) == old.names(values)


@given(integers(3, 100), integers(0, 100))
def test_a_split_keeps_every_example_once_and_each_label_in_proportion(count, seed):
    data = Data.of(np.arange(100)[:, None], [0] * 70 + [1] * 29 + [2])
    training, unseen = data.split(count, seed)
    assert len(training) == count and sorted([*training.values[:, 0], *unseen.values[:, 0]]) == list(
        range(100)
    )
    drawn = np.bincount(training.labels[:, 0], minlength=3)
    assert drawn.all() and np.abs(drawn - count * np.array([0.7, 0.29, 0.01])).max() < 2


def test_a_saved_network_answers_alike_and_is_not_replaced_unasked(trained, tmp_path):
    save_network(trained, tmp_path / "a.npz")
    again = load_network(tmp_path / "a.npz")
    assert (again.form, again.record) == (trained.form, trained.record)
    assert np.array_equal(again.outputs(FIGURES.values), trained.outputs(FIGURES.values))
    with pytest.raises(InputError, match="already exists"):
        save_network(trained, tmp_path / "a.npz")


@pytest.mark.parametrize("name", ["target", "kind", "source", "weight", "catalyst", "link"])
@pytest.mark.parametrize("value", [-20_000, 40_000])
def test_a_damaged_network_is_refused(trained, tmp_path, name, value):
    save_network(trained, tmp_path / "a.npz")
    arrays = dict(np.load(tmp_path / "a.npz"))
    arrays[name][500] = value
    np.savez(tmp_path / "b.npz", **arrays)
    with pytest.raises(InputError, match=rf"b\.npz: its `{name}` array"):
        load_network(tmp_path / "b.npz")


def test_forcing_a_key_sets_i0_and_starts_a_backward_wave(trained):
    row = trained.examples(FIGURES.values[:1])[0]
    top, hidden = (trained.net.genome.span(name) for name in ("6,9", "4,1"))
    assert not probing.terminals(trained.net, row)["error"].any()
    found = probing.terminals(trained.net, row, forced={("keyboard", 3, 1): 500})
    assert found["i0"][top].tolist() == [0, 0, 261]
    assert found["error"][top[0]] < 0 < found["error"][top[2]] and found["error"][hidden].any()


def test_a_weight_that_is_set_carries_a_forced_output(trained):
    source, target = ("retina", 1, 1), ("4,1", 1, 1)
    net = probing.with_weight(trained.net, source, target, -0.25)
    found = probing.terminals(net, np.zeros(136, int), forced={source: 1000})
    assert found["input"][net.genome.neuron(*target)] == -250
    with pytest.raises(InputError, match="weight must be from"):
        probing.with_weight(net, source, target, 1.5)
    with pytest.raises(InputError, match="no connection"):
        probing.with_weight(net, ("retina", 11, 11), target, 0.5)


def test_resetting_catalysts_refills_just_the_trainable_ones(trained):
    reset = replace(trained, net=probing.with_full_catalysts(trained.net)).net.wiring
    assert trained.net.wiring.catalyst.sum() < reset.catalyst.sum() == 990 * 32000
    assert np.array_equal(reset.weight, trained.net.wiring.weight)


def test_similarity_is_the_normalised_inverse_radius_sum_over_agreeing_pixels():
    a, b = FIGURES.values[:2].reshape(2, 11, 11)
    places = np.argwhere(np.ones((11, 11)))
    nearness = 1 / (1 + np.linalg.norm(places[:, None] - places, axis=2))
    agree = (a == b).ravel()
    assert similarity(a, b) == pytest.approx(nearness[agree][:, agree].sum() / nearness.sum())
    assert (similarity(a, a), similarity(a, 500 - a)) == (1, 0)


def test_only_a_near_duplicate_with_another_label_is_left_out():
    images = FIGURES.values.reshape(81, 11, 11)
    assert near_duplicates(images, FIGURES.labels, 0.95) == {}
    copies = images[[0, 40, 0, 0, 40]]
    copies[3, 0, 0] = 500 - copies[3, 0, 0]
    labels = np.array([[0], [1], [0], [2], [2]])
    assert near_duplicates(copies, labels, 0.95) == {3: 0, 4: 1}
    assert near_duplicates(copies, labels, 1) == {4: 1}


def test_a_class_is_the_same_as_a_whole_number_or_a_real_one():
    network = Network.for_data(Data.of([[0], [1]], [3, 5]))
    assert network.labels(Data.of([[0], [1]], [5.0, 3.0])).tolist() == [[1], [0]]


@pytest.mark.parametrize("labels", [[1, np.nan], ["a", None], ["a", np.nan]])
def test_a_missing_label_is_not_a_class(labels):
    with pytest.raises(InputError, match=r"label at \[1\] is missing"):
        Data.of([[0], [1]], labels)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (np.float32([0.1, 0.2, 0.1]), ("0.1", "0.2")),
        (np.array([b"a", b"b", b"a"]), ("a", "b")),
        ([1, 1.0, "a"], ("1", "a")),
    ],
)
def test_labels_are_named_as_they_were_typed(labels, classes):
    assert Data.of(np.eye(3), labels).form.classes == (classes,)


def test_there_is_no_accuracy_on_labels_that_are_all_new():
    network = Network.for_data(Data.of(np.eye(2), ["a", "b"]))
    with pytest.raises(InputError, match="none of these examples' labels"):
        network.accuracy(Data.of(np.eye(2), ["A.", "B."]))


def test_a_label_with_no_output_is_not_called_learned():
    network = Network.for_data(Data.of([[0], [1]], ["a", "b"]))
    with pytest.raises(InputError, match="example 2 has a label for which the network has no output"):
        network.train(Data.of([[0], [1]], ["a", "c"]))


def test_examples_are_the_same_in_blocks_of_any_size(monkeypatch):
    data = Data.of(np.random.default_rng(0).normal(size=(50, 5)), np.arange(50) % 3)
    network = Network.for_data(data)
    whole = network.examples(data.values, data.labels)
    monkeypatch.setattr("aplysia.lab.lilarti.network.BLOCK_VALUES", 32)
    assert np.array_equal(network.examples(data.values, data.labels), whole)


def test_on_a_table_of_many_inputs_a_hidden_neuron_starts_with_a_nearly_flat_border():
    data = Data.of(np.random.default_rng(0).normal(size=(20, 5)), np.arange(20) % 2)
    network = Network.for_data(data)
    hidden, mean = network.net.genome.span("hidden"), data.values.mean(axis=0)
    below, middle, above = (
        probing.terminals(network.net, network.examples([mean + step]))["input"][hidden]
        for step in (-1, 0, 1)
    )
    assert np.abs(above - below).mean() > 40 > 2 * np.abs(above + below - 2 * middle).mean()
