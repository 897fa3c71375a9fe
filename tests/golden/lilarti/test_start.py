import numpy as np

from aplysia.golden.lilarti.genome.sizing import sized_genome
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.golden.lilarti.start import grow, with_decision_lists
from aplysia.lab.lilarti.genomes import example_genome


def test_scatter_keeps_each_neurons_sum_and_leaves_fixed_weights_alone():
    plain, grown = wire(example_genome()), grow(example_genome(), 1).wiring
    change = grown.weight - plain.weight
    assert not change[plain.catalyst == 0].any() and np.mean(change[plain.catalyst > 0] != 0) > 0.99
    assert np.abs(np.bincount(plain.target, change)).max() <= 49 / 2
    assert np.array_equal(grown.weight, grow(example_genome(), 1).wiring.weight)
    assert not np.array_equal(grown.weight, grow(example_genome(), 2).wiring.weight)


def test_in_a_decision_list_each_output_has_a_source_that_vetoes_the_later_outputs():
    genome = example_genome()
    wiring = with_decision_lists(grow(genome), dict.fromkeys(range(5, 9), 261)).wiring
    weights = np.zeros((genome.neurons, genome.neurons))
    weights[wiring.target, wiring.source] = wiring.weight / 16384
    top = weights[np.ix_([*genome.span("6,9"), *genome.span("6,10")], genome.span("4,1"))].round(3)
    own = top.argmax(axis=1)
    assert own[0] == 4 and len(set(own)) == 6
    assert top[:3, own[:3]].tolist() == [[0.261, 0, 0], [-0.174, 0.261, 0], [-0.174, -0.174, 0.261]]
    assert np.count_nonzero(np.delete(top, own, axis=1), axis=0).tolist() == [1, 1, 1]


def test_too_few_hidden_neurons_for_a_decision_list_leave_the_net_as_it_is():
    net = grow(sized_genome((2, 2), [5], hidden=4))
    assert with_decision_lists(net, {4: 100}) is net
