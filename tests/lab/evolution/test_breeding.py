import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aplysia import Data, Network, wire
from aplysia.golden.lilarti.formats import Role
from aplysia.lab.evolution.breeding import Contest, breed, front
from aplysia.lab.evolution.genes import SHAPE, Body
from aplysia.lab.lilarti.genomes.toml import format_genome, parse


def images(count, rows, columns):
    return Data.of(np.random.default_rng(0).random((count, rows, columns)) < 0.3, np.arange(count) % 2)


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(1, 6), st.integers(1, 6), st.sampled_from([1, 5, 1000]))
def test_any_genes_give_a_genome_that_can_be_saved_and_trained(seed, rows, columns, extremes):
    genes = (0.5 + extremes * np.random.default_rng(seed).uniform(-0.5, 0.5, SHAPE)).clip(0, 1)
    genome = Body((rows, columns), [2], 20).genome(genes)
    assert parse(format_genome(genome)) == genome
    net = Network.for_data(images(8, rows, columns), genome).net
    assert net.names(Role.SENSOR) == ["input", "bias", "keyboard 1"]
    assert all(name.startswith("hidden") for name in net.names(Role.HIDDEN) + net.names(Role.FIXED))


def nearness(genomes):
    """A smooth stand-in for accuracy, which is best for one setting of four fields."""
    return [
        -abs(np.log(g.sigmoid("hidden 1").saturation / 0.1))
        - abs(np.log(g.sigmoid("output 1").saturation / 0.7))
        - abs(np.log(g.sigmoid("output 1").window / 0.1))
        - abs(np.log(g.links[-2].rate / 0.02))
        for g in genomes
    ]


def test_breeding_climbs_within_its_limits_and_its_front_is_unbeaten():
    beings = breed(Contest.on(images(20, 5, 5), 0), nearness, 10, 8, 300)
    assert len({being.genome for being in beings}) == 80
    assert all(len(wire(b.genome)) == b.connections <= 300 for b in beings)
    assert np.median([b.accuracy for b in beings[-10:]]) > max(b.accuracy for b in beings[:10])
    points = {(b.connections, b.accuracy) for b in beings}
    unbeaten = [p for p in points if not any(q[0] <= p[0] and q[1] >= p[1] for q in points - {p})]
    assert [(b.connections, b.accuracy) for b in front(beings)] == sorted(unbeaten)


def test_a_trial_scores_only_rows_that_it_was_not_taught():
    noise = images(100, 8, 8)
    contest = Contest.on(noise, 0)
    assert contest.trained(None, noise).accuracy(noise) == 1
    assert contest.accuracy(None) == pytest.approx(0.5, abs=0.15)
