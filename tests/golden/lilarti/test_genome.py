"""The Python form of a genome, and the generator of random ones."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import (
    Bundle,
    Genome,
    Link,
    Response,
    Sheet,
    Sigmoid,
    Subsheet,
)
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.genome.sheet import GENTLE, STEEP
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.golden.lilarti.net import Net
from aplysia.lab.lilarti.genomes import example_genome

A = Sheet(name="a", at=(1, 1), shape=(3, 3))
B = Sheet(name="b", at=(2, 1), shape=(2, 2))


def linked(source=A, target=B, **bundle):
    return Genome(sheets=[target, source], links=[Link(source="a", target="b", bundles=[Bundle(**bundle)])])


def test_sheets_and_neurons_lie_in_settling_order():
    genome = linked()
    assert genome.sheets == (A, B)
    assert (genome.span("a"), genome.span("b"), genome.neurons) == (range(9), range(9, 13), 13)


def test_lists_and_numpy_numbers_make_the_same_hashable_genome():
    assert {linked(reach=[np.int64(1), 1], weight=np.float32(0.5)), linked(reach=(1, 1), weight=0.5)} == {
        linked(reach=(1, 1), weight=0.5)
    }


def test_a_sheet_that_learns_defaults_to_the_steep_sigmoid():
    assert (linked().sigmoid("a"), linked().sigmoid("b")) == (GENTLE, STEEP)
    assert linked(catalyst=0).sigmoid("b") == GENTLE
    assert linked(terminal="i0").sigmoid("b") == STEEP


def test_the_examples_hidden_sheets_have_the_reports_onset_and_saturation():
    assert example_genome().response("4,1") == Response(1000, 100, 400, tolerance=29, dither=97)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Bundle(weight=1.5), "weight must be a number from -1 to 1, not 1.5"),
        (lambda: Bundle(weight=float("nan")), "weight must be"),
        (lambda: Bundle(weight=10**400), "weight must be"),
        (lambda: Bundle(reach=3), "reach must be a pair"),
        (lambda: Bundle(terminal="out"), "'input' or 'i0'"),
        (lambda: Sigmoid(onset=0.5), "must be above onset"),
        (lambda: dataclasses.replace(A, limit=2000), "limit must be a whole number from 1 to 1,023"),
        (lambda: Genome(sheets=[]), "the number of sheets"),
        (lambda: Genome(sheets=[A, dataclasses.replace(A, name="b")]), r"two sheets have at = \(1, 1\)"),
        (lambda: Genome(sheets=[A], links=[Link(source="a", target="c")]), "no sheet 'c'"),
        (lambda: Genome(sheets=[A], links=[Link(source="a", target="a")] * 2), "already linked"),
        (lambda: linked(target=dataclasses.replace(B, limit=1)), "onset and saturation are both 0"),
        (lambda: linked(reach=(1, 0), fan_in=4), "holds only 3"),
        (lambda: linked(source_part=Subsheet(shape=(3, 1), centre=(1, 1))), "does not fit in sheet 'a'"),
        (lambda: linked(dataclasses.replace(A, shape=(1000, 1000))), "the limit is 1,000,000"),
        (lambda: linked(*(dataclasses.replace(s, shape=(600, 600)) for s in (A, B))), "limit is 5,000,000"),
    ],
)
def test_a_bad_genome_is_refused_with_the_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_random_genomes_repeat_by_seed_and_use_every_field_that_has_an_effect():
    genomes = [random_genome(seed) for seed in range(20)]
    assert genomes[3] == random_genome(3) != genomes[4]
    links = [link for genome in genomes for link in genome.links]
    sheets = [sheet for genome in genomes for sheet in genome.sheets]
    records = [*sheets, *links, *(bundle for link in links for bundle in link.bundles)]
    constant = {
        field.name
        for kind in (Sheet, Link, Bundle)
        for field in dataclasses.fields(kind)
        if len({getattr(record, field.name) for record in records if isinstance(record, kind)}) == 1
    }
    assert constant == {"dummy", "decanting", "algorithmic", "mediating"}


@given(st.integers(0, 2**32))
def test_every_random_genome_makes_a_net_that_engines_take(seed):
    genome = random_genome(seed)
    assert Net(genome, wire(genome, seed)).sheets["role"][-1] == Role.OUTPUT
