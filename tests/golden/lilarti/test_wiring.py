"""Wiring, against the worked examples of the report's appendices and against plain loops."""

import itertools
import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aplysia.golden.lilarti.genome import WEIGHT_ONE, Bundle, Genome, Link, Sheet, Subsheet
from aplysia.golden.lilarti.genome.random import random_genome
from aplysia.golden.lilarti.genome.wiring import Kind, wire
from aplysia.lab.lilarti.genomes import dat, example_genome


def inputs(genome, wiring, sheet, row, column, source, kind=Kind.INPUT):
    """{(row, column): weight} of one neuron's sources on one sheet, counted from 1."""
    target = genome.span(sheet)[(row - 1) * genome.sheet(sheet).shape[1] + column - 1]
    span, width = genome.span(source), genome.sheet(source).shape[1]
    chosen = (wiring.target == target) & (wiring.kind == kind) & np.isin(wiring.source, span)
    found = {
        (int(s - span.start) // width + 1, int(s - span.start) % width + 1): w / WEIGHT_ONE
        for s, w in zip(wiring.source[chosen], wiring.weight[chosen], strict=True)
    }
    assert len(found) == chosen.sum()
    return found


def block(rows, columns):
    return set(itertools.product(range(rows[0], rows[1] + 1), range(columns[0], columns[1] + 1)))


def close(weights):
    return pytest.approx(weights, abs=0.5 / WEIGHT_ONE)


def from_report(sheets, classes):
    """A genome from CONNPARM records as the report prints them; the last five values are all zero."""
    pairs = dict.fromkeys(header.split(maxsplit=1)[1] for header in classes)
    sections = {
        "LEVELPARM": [f"{at} 1000 {shape}" for at, shape in sheets.items()],
        "CORTPARM": [f"{pair} 1 1 0 0 0 0 0 0 0" for pair in pairs],
        "CONNPARM": [f"{header} {values} 0 0 0 0 0" for header, values in classes.items()],
        "SIGPARM": [f"{at} 128 0.015 0.985 0 0" for at in sheets],
    }
    genome = dat.parse("".join(f"{name} {' CONNTINUE '.join(r)}\n" for name, r in sections.items()) + "END")
    return genome, wire(genome)


def two_sheets(source, target, **bundle):
    return Genome(
        sheets=[Sheet(name="a", at=(1, 1), shape=source), Sheet(name="b", at=(3, 1), shape=target)],
        links=[Link(source="a", target="b", bundles=[Bundle(**bundle)])],
    )


def test_the_example_has_the_counts_of_the_reports_sample_run():
    genome = example_genome()
    wiring = wire(genome)
    assert (genome.neurons, len(np.unique(wiring.target))) == (181, 45)
    assert (len(wiring), np.count_nonzero(wiring.catalyst)) == (1179, 990)
    assert set(wiring.catalyst) == {0, 32000}


def test_the_example_is_wired_as_appendix_a1_describes():
    genome = example_genome()
    wiring = wire(genome)
    corner = inputs(genome, wiring, "4,1", 1, 3, "retina")
    assert set(corner) == block((1, 7), (5, 11))
    assert [corner[4, 8], corner[7, 8]] == close([0.04534, 0.04534 * math.exp(-0.00283 * 3)])
    assert set(inputs(genome, wiring, "4,2", 2, 2, "retina")) == block((3, 9), (3, 9))
    assert inputs(genome, wiring, "2,10", 3, 4, "keyboard") == close({(3, 4): 0.99706})
    assert inputs(genome, wiring, "6,11", 2, 1, "2,10", Kind.I0) == close({(2, 3): 0.52374})
    assert set(inputs(genome, wiring, "6,11", 1, 1, "4,2")) == block((1, 3), (1, 3))
    lateral = dict.fromkeys(block((1, 3), (1, 3)), -0.02291) | {(1, 2): 0.01014}
    assert inputs(genome, wiring, "4,1", 1, 2, "4,1", Kind.LATERAL) == close(lateral)


def test_subsheets_of_appendix_a2_1():
    genome, wiring = from_report(
        {"2 1": "25 25", "3 1": "20 20"},
        {
            "1 2 1 3 1": " 1 1 1 0 0 0 0 0 0 0 0 1 0  7 5 18 12  7 5  9  4  0.99914 0",
            "2 2 1 3 1": "35 0 0 3 2 1 1 0 0 0 0 1 0  7 5 18 12  5 5 11 16  0.98814 -0.00283",
            "3 2 1 3 1": " 1 1 1 0 0 0 0 0 0 0 0 0 0  5 5 17 12  5 5 11 16  0.97714 0",
        },
    )
    assert len(wiring) == 35 + 25 * 35 + 25
    for row, column in block((6, 12), (2, 6)):
        assert inputs(genome, wiring, "3,1", row, column, "2,1") == close({(row + 9, column + 8): 0.99914})
    for row, column in block((9, 13), (14, 18)):
        assert set(inputs(genome, wiring, "3,1", row, column, "2,1")) == block((15, 21), (10, 14))
        i0 = inputs(genome, wiring, "3,1", row, column, "2,1", Kind.I0)
        assert i0 == close({(row + 6, column - 4): 0.97714})


def test_periodic_wiring_of_appendix_a2_2():
    genome, wiring = from_report(
        {"1 1": "15 3", "2 1": "15 3"},
        {
            "1 1 1 2 1": "5 1 1 4 0 2 0 0 0 0 0 1 0  0 0 0 0 0 0 0 0   0.99914 0",
            "2 1 1 2 1": "5 1 1 4 0 2 0 1 0 0 0 1 0  0 0 0 0 0 0 0 0  -0.99914 0",
        },
    )
    for row in range(1, 16):
        comb = {(row + k, 2): 0.99914 * (-1) ** k for k in range(-4, 6) if 1 <= row + k <= 15}
        assert inputs(genome, wiring, "2,1", row, 2, "retina") == close(comb)


@pytest.fixture(scope="module")
def edge_finder():
    return from_report(
        {"1 1": "11 4", "2 1": "11 4"},
        {
            "1 2 1 2 1": "1 1 1 0 0 0 0  0 0 0 0 1 1  0 0 0 0 0 0 0 0   0.09017 0",
            "2 2 1 2 1": "2 1 1 1 0 1 0  0 0 0 0 1 0  0 0 0 0 0 0 0 0  -0.39024 0",
            "1 1 1 2 1": "1 1 1 0 0 0 0  1 0 0 0 1 0  0 0 0 0 0 0 0 0   0.50013 0",
            "2 1 1 2 1": "1 1 1 0 0 0 0 -1 0 0 0 1 0  0 0 0 0 0 0 0 0  -0.50013 0",
            "3 1 1 2 1": "1 1 1 0 0 0 0  2 0 0 0 1 0  0 0 0 0 0 0 0 0   0.25001 0",
            "4 1 1 2 1": "1 1 1 0 0 0 0 -2 0 0 0 1 0  0 0 0 0 0 0 0 0  -0.25001 0",
        },
    )


def test_edge_finder_of_appendix_a2_3(edge_finder):
    feed = {(4, 2): -0.25001, (5, 2): -0.50013, (7, 2): 0.50013, (8, 2): 0.25001}
    assert inputs(*edge_finder, "2,1", 6, 2, "retina") == close(feed)
    lateral = {(5, 2): -0.39024, (6, 2): 0.09017, (7, 2): -0.39024}
    assert inputs(*edge_finder, "2,1", 6, 2, "2,1", Kind.LATERAL) == close(lateral)


def test_the_edge_finder_answers_to_a_rising_edge_alone(edge_finder):
    _, wiring = edge_finder
    feed = wiring.kind == Kind.INPUT

    def drive(profile):
        signal = np.repeat(profile, 4)[wiring.source[feed]] * wiring.weight[feed] / WEIGHT_ONE
        return np.bincount(wiring.target[feed] - 44, signal).round().reshape(11, 4)[2:-2, 0].tolist()

    assert drive([300] * 11) == [0] * 7
    assert drive(np.arange(11) * 100) == [200] * 7  # 100 from each pair of sources, as the report works out
    assert drive([0] * 5 + [200] + [400] * 5) == [0, 50, 200, 300, 200, 50, 0]
    assert max(drive([400] * 5 + [200] + [0] * 5)) == 0


@pytest.mark.parametrize(("fan_in", "expected"), [(25, 25), (24, 25), (23, 23), (5, 5), (1, 1)])
def test_wiring_is_random_when_two_or_more_short_of_the_region_as_in_appendix_a2_4(fan_in, expected):
    genome = two_sheets((15, 15), (4, 4), reach=(2, 4), period=(1, 2), inset=True, fan_in=fan_in)
    first, again, other = wire(genome, 1), wire(genome, 1), wire(genome, 2)
    assert np.array_equal(first.source, again.source)
    assert np.array_equal(first.source, other.source) == (expected == 25)
    assert len(first) == 16 * expected
    sources = inputs(genome, first, "b", 1, 4, "a")
    assert len(sources) == expected
    assert set(sources) <= set(itertools.product(range(1, 6), range(7, 16, 2)))


@pytest.mark.parametrize("fan_in", [3, 20])
def test_random_sources_are_equally_likely(fan_in):
    wiring = wire(two_sheets((5, 5), (100, 100), fan_in=fan_in), 7)
    assert len(np.unique(wiring.target * 25 + wiring.source)) == 10_000 * fan_in
    share = fan_in / 25
    assert np.abs(np.bincount(wiring.source) - 10_000 * share).max() < 4 * math.sqrt(
        1e4 * share * (1 - share)
    )


@pytest.mark.parametrize(
    ("field", "distances"),
    [
        ("local_radial", {(3, 5): 0, (3, 3): 2, (1, 5): 2, (5, 4): math.sqrt(5)}),
        ("global_radial", {(3, 3): 0, (3, 5): 2, (1, 5): math.sqrt(8)}),
        ("local_azimuthal", {(3, 3): 0, (3, 5): 0, (1, 5): math.pi / 2, (4, 4): math.pi / 4}),
        ("global_azimuthal", {(3, 3): math.pi / 4, (1, 5): math.pi / 4}),
    ],
)
def test_weightings(field, distances):
    genome = two_sheets((5, 5), (5, 5), reach=(2, 2), weight=0.8, **{field: -0.5})
    weights = inputs(genome, wire(genome), "b", 3, 5, "a")
    assert [weights[at] for at in distances] == close([0.8 * math.exp(-d / 2) for d in distances.values()])


def test_a_target_in_the_middle_has_no_azimuth():
    genome = two_sheets((3, 3), (3, 3), weight=0.5, local_azimuthal=-1, global_azimuthal=-1)
    assert set(inputs(genome, wire(genome), "b", 2, 2, "a").values()) == {0.5}


def test_sides_split_the_sources_at_the_targets_own_distance():
    inner, outer = (two_sheets((5, 5), (5, 5), side=side) for side in ("inner", "outer"))
    nearer = {(3, 3), (2, 3), (4, 3), (3, 2), (3, 4)}
    assert set(inputs(inner, wire(inner), "b", 2, 2, "a")) == nearer
    assert set(inputs(outer, wire(outer), "b", 2, 2, "a")) == block((1, 5), (1, 5)) - nearer


def test_weights_are_fractions_of_the_links_largest_and_never_pass_it():
    bundles = [Bundle(weight=0.5, local_radial=100), Bundle(weight=-0.5, local_radial=100)]
    link = Link(source="a", target="b", max_excitation=0.5, max_inhibition=0.25, bundles=bundles)
    wiring = wire(Genome(sheets=two_sheets((41, 1), (1, 1)).sheets, links=[link]))
    assert set(wiring.weight / WEIGHT_ONE) == {0.25, 0.5, -0.125, -0.25}


def candidates(genome, link, bundle):
    """For each target, the sources that its region holds, found one at a time."""
    sheets = genome.sheet(link.source), genome.sheet(link.target)
    parts = [
        p or Subsheet.all_of(s) for p, s in zip((bundle.source_part, bundle.target_part), sheets, strict=True)
    ]

    def number(end, at):
        row, column = (parts[end].corner[axis] + at[axis] for axis in (0, 1))
        return genome.span(sheets[end].name)[row * sheets[end].shape[1] + column]

    def along(axis, position):
        size, targets = parts[0].shape[axis], parts[1].shape[axis]
        reach, centre = bundle.reach[axis] if bundle.reach else size // 2, size // 2
        if bundle.reach and bundle.follow[axis] and targets > 1:
            margin = min(reach, (size - 1) // 2) if bundle.inset else 0
            centre = margin + int(Fraction(position * (size - 1 - 2 * margin), targets - 1) + Fraction(1, 2))
        centre += bundle.offset[axis]
        return [x for x in range(centre - reach, centre + reach + 1, bundle.period[axis]) if 0 <= x < size]

    for at in np.ndindex(parts[1].shape):
        sources = {number(0, source) for source in itertools.product(along(0, at[0]), along(1, at[1]))}
        yield number(1, at), sources if bundle.self_links else sources - {number(1, at)}


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_every_bundle_agrees_with_plain_loops(seed):
    genome = random_genome(seed)
    for link in genome.links:
        for bundle in link.bundles:
            alone = Link(source=link.source, target=link.target, bundles=[bundle])
            wiring = wire(Genome(sheets=genome.sheets, links=[alone]), seed)
            layout, seen = genome.layout(link, bundle), 0
            for target, allowed in candidates(genome, link, bundle):
                found = wiring.source[wiring.target == target].tolist()
                assert found == sorted(allowed.intersection(found))
                if bundle.side == "both":
                    assert len(found) == min(len(allowed), layout.draws or len(allowed))
                seen += len(found)
            assert seen == len(wiring) <= layout.most


@given(st.integers(0, 2**32))
def test_connections_are_in_order_and_only_inputs_from_other_sheets_learn(seed):
    wiring = wire(random_genome(seed), seed)
    keys = list(zip(wiring.target, wiring.kind, wiring.source, strict=True))
    assert keys == sorted(keys)
    assert set(wiring.kind[wiring.catalyst > 0]) == {Kind.INPUT}
    assert np.abs(wiring.weight).max() <= WEIGHT_ONE


def test_the_reports_largest_size_needs_little_memory_even_when_regions_are_whole_sheets():
    genome = two_sheets((100, 250), (100, 250), fan_in=12)
    tracemalloc.start()
    wiring = wire(genome)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (genome.neurons, len(wiring)) == (50_000, 300_000)
    assert peak < 100e6
