import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.strategies import integers

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti import sigmoid
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome import Bundle, Genome, Link, Sheet
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.genome.sizing import sized_genome
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Success
from aplysia.golden.lilarti.spec import Spec
from aplysia.golden.lilarti.start import grow

TEACHER = [Bundle(reach=(0, 0), terminal="i0", weight=0.52)]


def loaded(net, examples):
    model = PassModel()
    model.load(net)
    model.store(np.asarray(examples))
    return model


def random_model(seed):
    net = grow(random_genome(seed), seed)
    rng, shape = np.random.default_rng(seed), (6, len(net.neurons(Role.SENSOR)))
    examples = rng.integers(0, 1024, shape) * rng.integers(0, 2, shape)
    return loaded(net, examples), examples


@settings(max_examples=40)
@given(integers(0, 10**6))
def test_the_fast_model_gives_the_bits_of_the_spec(seed):
    model, examples = random_model(seed)
    net, criterion = model.read(), Criterion(seed % 2)
    worn = np.ceil(net.wiring.catalyst * np.random.default_rng(seed).random(len(net.wiring)) ** 2)
    net = net.learned(net.wiring.weight, worn, Success(seed % 500, 16000))
    model, spec = loaded(net, examples), Spec(net)
    for index, example in enumerate(examples.tolist()):
        assert model.teach([index], 3, criterion)[0] == spec.teach(example, 3, criterion)
        assert model.state.output[: len(spec.neurons)].tolist() == [neuron.output for neuron in spec.neurons]
    wiring = model.read().wiring
    assert wiring.weight.tolist() == [c.weight for c in spec.connections]
    assert wiring.catalyst.tolist() == [c.catalyst for c in spec.connections]
    assert model.read().success == spec.success


def by_matrices(net, example):
    """Every neuron's output, from dense matrices."""
    genome, wiring = net.genome, net.wiring
    weights = np.zeros((3, genome.neurons, genome.neurons))
    np.add.at(weights, (wiring.kind, wiring.target, wiring.source), wiring.weight / 16384)
    external, outputs = np.zeros((2, genome.neurons), int)
    external[net.neurons(Role.SENSOR)] = example
    for sheet in genome.sheets:
        own, response = genome.span(sheet.name), genome.response(sheet.name)
        value = external[own]
        for kind in Kind.INPUT, Kind.LATERAL:
            value = value + np.floor(weights[kind, own] @ outputs + 0.5).astype(int)
            outputs[own] = sigmoid.table(response)[
                value.clip(response.onset, response.saturation) - response.onset
            ]
    return outputs


@settings(max_examples=25)
@given(integers(0, 10**6))
def test_after_any_pass_the_net_is_settled_as_matrices_would_settle_it(seed):
    model, examples = random_model(seed)
    for index, example in enumerate(examples):
        model.teach([index], 2, Criterion.WINDOW)
        assert np.array_equal(
            model.state.output[: model.read().genome.neurons], by_matrices(model.read(), example)
        )


@settings(max_examples=25)
@given(integers(0, 10**6))
def test_only_trainable_weights_change_and_only_within_their_limits(seed):
    model, _ = random_model(seed)
    before = model.read().wiring
    model.teach(np.arange(30) % 6, 3, Criterion.WINDOW)
    net = model.read()
    fixed, limits = before.catalyst == 0, net.links[before.link, 0]
    assert np.array_equal(net.wiring.weight[fixed], before.weight[fixed])
    assert np.array_equal(net.wiring.catalyst == 0, fixed) and np.all(net.wiring.catalyst <= before.catalyst)
    assert np.all((limits["lowest"] <= net.wiring.weight) & (net.wiring.weight <= limits["highest"]))


@settings(max_examples=15)
@given(integers(0, 10**6))
def test_weights_catalysts_and_success_are_all_that_a_net_remembers(seed):
    model, examples = random_model(seed)
    model.teach([0, 1, 2], 3, Criterion.WINDOW)
    fresh = loaded(model.read(), examples)
    assert np.array_equal(*(each.teach([3, 4, 5], 3, Criterion.RECOGNIZE) for each in (model, fresh)))
    assert np.array_equal(model.read().wiring.weight, fresh.read().wiring.weight)


def chain(depth, **link):
    """Three sensors, the last for a bias, then `depth` hidden sheets and two outputs."""
    names = ["in", *(f"hidden {n}" for n in range(depth)), "out"]
    sizes = [3, *[9] * depth, 2]
    sheets = [Sheet(name=name, at=(n + 1, 1), shape=(sizes[n], 1)) for n, name in enumerate(names)]
    links = [
        Link(
            source=names[n],
            target=names[n + 1],
            bundles=[Bundle(weight=0.5 / sizes[n])],
            **{"rate": 0.1, **link},
        )
        for n in range(depth + 1)
    ]
    keys = Sheet(name="keys", at=(1, 2), shape=(2, 1))
    return Genome(sheets=[*sheets, keys], links=[*links, Link(source="keys", target="out", bundles=TEACHER)])


XOR = 500 * np.array([[0, 0, 1, 1, 0], [0, 1, 1, 0, 1], [1, 0, 1, 0, 1], [1, 1, 1, 1, 0]])


def learns(model, examples=4, epochs=1000):
    rng = np.random.default_rng(0)
    return any(not model.teach(rng.permutation(examples), 3, Criterion.WINDOW).any() for _ in range(epochs))


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_xor_is_learned_at_any_depth_and_every_level_takes_part(depth):
    net = grow(chain(depth))
    model = loaded(net, XOR)
    assert learns(model)
    assert model.present(np.arange(4)).argmax(axis=1).tolist() == [0, 1, 1, 0]
    changed = net.wiring.link[model.read().wiring.weight != net.wiring.weight]
    assert set(changed) == set(range(depth + 1))


def test_xor_is_beyond_a_net_with_no_hidden_sheet():
    assert not learns(loaded(grow(chain(0)), XOR))


def test_without_an_i0_signal_nothing_is_learned_however_many_passes_are_allowed():
    net = grow(chain(1))
    model = loaded(net, XOR * [1, 1, 1, 0, 0])
    assert not model.teach(np.arange(4), 100, Criterion.WINDOW).any()
    assert np.array_equal(model.read().wiring.weight, net.wiring.weight)


def test_recognize_stops_as_soon_as_the_right_output_dominates():
    window, recognize = (loaded(grow(chain(1, rate=0.01)), XOR) for _ in range(2))
    assert (
        0
        < sum(recognize.teach([n], 255, Criterion.RECOGNIZE)[0] for n in (0, 1))
        < window.teach([0, 1], 255, Criterion.WINDOW).sum()
    )
    wrong, right = recognize.present([1])[0]
    assert right > wrong


def test_asymmetry_0_keeps_negative_weights_as_they_are():
    net = grow(chain(1, asymmetry=0))
    model = loaded(net, XOR)
    model.teach(np.arange(4), 3, Criterion.WINDOW)
    changed = model.read().wiring.weight != net.wiring.weight
    assert np.any(net.wiring.weight < 0) and changed.any() and np.all(net.wiring.weight[changed] >= 0)


def test_i0_sheets_on_two_sides_learn_to_call_each_other_up():
    sheets, links = [], []
    for place, (sense, other, shape) in enumerate([("image", "word", (5, 5)), ("word", "image", (6, 1))], 1):
        sheets += [
            Sheet(name=sense, at=(1, place), shape=shape),
            Sheet(name=f"from {sense}", at=(2, place), shape=(4, 4)),
            Sheet(name=f"{sense} top", at=(3, place), shape=shape),
        ]
        links += [
            Link(
                source=sense,
                target=f"from {sense}",
                rate=0.1,
                bundles=[Bundle(weight=0.03 if place == 1 else 0.4)],
            ),
            Link(source=f"from {other}", target=f"{sense} top", rate=0.2, bundles=[Bundle(weight=0.02)]),
            Link(source=sense, target=f"{sense} top", bundles=[replace(TEACHER[0], weight=1)]),
        ]
    images, words = np.random.default_rng(0).integers(0, 2, (6, 25)), np.eye(6, dtype=int)
    model = loaded(grow(Genome(sheets=sheets, links=links)), 500 * np.hstack([images, words]))
    assert learns(model, examples=6)
    model.store(500 * np.block([[0 * images, words], [images, 0 * words]]))
    recalled = model.present(np.arange(12)) > 500
    assert np.array_equal(recalled[:6, :25], images) and np.array_equal(recalled[6:, 25:], words)


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        (Link(source="out", target="hidden 0"), "runs backwards"),
        (Link(source="in", target="in"), "within a sensor sheet"),
        (Link(source="out", target="out", bundles=TEACHER), "must come from another sheet"),
        (Link(source="in", target="out", rate=1, asymmetry=2), "rate x asymmetry above 1.996"),
    ],
)
def test_a_link_that_no_engine_could_run_is_refused(link, cause):
    genome = chain(1)
    with pytest.raises(InputError, match=cause):
        grow(replace(genome, links=[*genome.links, link]))


@pytest.mark.parametrize("examples", [XOR[:, :4], XOR * 3, -XOR, XOR / 2])
def test_examples_that_the_sensors_cannot_hold_are_refused(examples):
    with pytest.raises(InputError, match="examples must be"):
        loaded(grow(chain(1)), examples)


def test_an_example_that_is_not_stored_is_refused():
    with pytest.raises(IndexError, match="only 4 examples"):
        loaded(grow(chain(1)), XOR).present([4])


def noisy_stream(rows, seed, shift=0):
    """Four overlapping classes on 16 sensors, a bias and the keys. A fifth of the labels are random."""
    rng, centres = np.random.default_rng(seed), np.random.default_rng(0).normal(0, 250, (4, 8))
    classes = rng.integers(0, 4, rows)
    values = centres[classes] + rng.normal(0, 120, (rows, 8))
    labels = (np.where(rng.random(rows) < 0.2, rng.integers(0, 4, rows), classes) + shift) % 4
    examples = np.hstack([values, -values, np.full((rows, 1), 500), 500 * np.eye(4)[labels]])
    return examples.clip(0, 1000).astype(int), (classes + shift) % 4


def rows_to_learn(net, seed):
    """How many rows with new labels it takes to name nine in ten of some others."""
    examples, classes = noisy_stream(2500, seed, shift=1)
    model = loaded(net, examples)
    for rows in range(0, 2000, 10):
        if np.mean(model.present(np.arange(2000, 2500)).argmax(axis=1) == classes[2000:]) >= 0.9:
            return rows
        model.teach(np.arange(rows, rows + 10), 1, Criterion.WINDOW)
    return 2000


@pytest.fixture(scope="module")
def fresh_and_worn():
    fresh = grow(sized_genome((16, 1), [4], 32))
    model = loaded(fresh, noisy_stream(20_000, 1)[0])
    model.teach(np.arange(600_000) % 20_000, 1, Criterion.WINDOW)
    return fresh, model.read()


def test_a_worn_net_learns_new_labels_within_twice_the_rows_of_a_fresh_one(fresh_and_worn):
    fresh, worn = (sum(rows_to_learn(net, seed) for seed in range(5)) for net in fresh_and_worn)
    assert worn <= 2 * fresh < 2000


def test_worn_catalysts_protect_what_was_learned_from_wrong_labels(fresh_and_worn):
    worn, (examples, classes) = fresh_and_worn[1], noisy_stream(6000, 2)

    def mistakes(net):
        model, wrong = loaded(net, examples), 0
        for row in range(1000):
            model.teach([row], 1, Criterion.WINDOW)
            wrong += np.sum(model.present(np.arange(5800, 6000)).argmax(axis=1) != classes[5800:])
        return wrong

    refilled = worn.learned(worn.wiring.weight, 32000 * np.sign(worn.wiring.catalyst))
    assert 2 * mistakes(worn) < mistakes(refilled)


def test_the_spec_needs_no_numba():
    program = "import sys, aplysia.golden.lilarti.spec; sys.exit('numba' in sys.modules)"
    subprocess.check_call([sys.executable, "-c", program])
