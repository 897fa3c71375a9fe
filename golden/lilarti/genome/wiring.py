"""Growing a genome's connections."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import whole_number
from aplysia.golden.lilarti.genome import WEIGHT_ONE, Bundle, Genome, Layout, Link, Sheet, Subsheet

Ints = NDArray[np.int64]


class Kind(IntEnum):
    """What a connection does at its target."""

    I0 = 0
    """It says what the target's input should be."""
    INPUT = 1
    """It drives the target from another sheet."""
    LATERAL = 2
    """It drives the target from the target's own sheet."""


@dataclass(frozen=True, eq=False)
class Wiring:
    """One entry per connection, in order of target, then kind, then source.

    Two bundles may join the same two neurons; each connection is then kept.
    """

    target: NDArray[np.int32]
    kind: NDArray[np.int32]
    source: NDArray[np.int32]
    weight: NDArray[np.int32]
    """`WEIGHT_ONE` is 1."""
    catalyst: NDArray[np.int32]
    """Above 0 on a connection that can learn."""
    link: NDArray[np.int32]
    """An index into `Genome.links`."""

    def __len__(self) -> int:
        return len(self.target)


def wire(genome: Genome, seed: int = 0) -> Wiring:
    """Grow a genome's connections, and return them as arrays with an entry for each connection.

    The seed matters only to bundles that draw their sources at random.
    """
    seed = whole_number("seed", seed, 0, 2**64 - 1)
    columns = [np.zeros((6, 0), np.int32)]
    for index, link in enumerate(genome.links):
        for number, bundle in enumerate(link.bundles):
            target, source, weight = _grow(genome, link, bundle, np.random.default_rng([seed, index, number]))
            drives = Kind.LATERAL if link.source == link.target else Kind.INPUT
            kind = Kind.I0 if bundle.terminal == "i0" else drives
            fields = np.broadcast_arrays(target, kind, source, weight, link.catalyst(bundle), index)
            columns.append(np.array(fields, np.int32))
    table = np.concatenate(columns, axis=1)
    order = np.lexsort(table[2::-1])
    return Wiring(*(row[order] for row in table))


def _grow(genome: Genome, link: Link, bundle: Bundle, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """One bundle's targets, sources and weights. Positions are 2 x n arrays, within their subsheets."""
    layout = genome.layout(link, bundle)
    source_sheet, target_sheet = genome.sheet(link.source), genome.sheet(link.target)
    shape, reach, period = _column(layout.source.shape), _column(layout.reach), _column(bundle.period)

    targets = np.indices(layout.target.shape).reshape(2, -1)
    margin = np.minimum(reach, (shape - 1) // 2) * bundle.inset
    centres = np.where(_column(layout.follow), _project(targets, layout, margin), shape // 2)
    centres += _column(bundle.offset)

    # What the source's edges leave of each region is a grid of `sides` positions that starts at `first`.
    first = centres - reach
    first = np.where(first < 0, first % period, first)
    sides = np.maximum(0, (np.minimum(centres + reach, shape - 1) - first) // period + 1)
    sites = sides[0] * sides[1]

    barred = sites  # a site that a target may not take; past the end unless it is the target itself
    if link.source == link.target and not bundle.self_links:
        steps, off_grid = np.divmod(
            targets + _column(layout.target.corner) - _column(layout.source.corner) - first, period
        )
        inside = ((steps >= 0) & (steps < sides) & (off_grid == 0)).all(axis=0)
        barred = np.where(inside, steps[0] * sides[1] + steps[1], sites)
        sites = sites - inside

    owner, site = _every(sites) if layout.draws is None else _draw(sites, layout.draws, rng)
    site += site >= barred[owner]
    sources = first[:, owner] + period * np.array(np.divmod(site, sides[1, owner]))

    middle = (shape - 1) / 2
    source_out, target_out = sources - middle, _project(targets, layout, 0 * margin)[:, owner] - middle
    height = abs(target_sheet.at[0] - source_sheet.at[0])
    weight = _weights(link, bundle, sources - centres[:, owner], source_out, target_out, height)
    inner = (source_out**2).sum(axis=0) < (target_out**2).sum(axis=0)
    keep = slice(None) if bundle.side == "both" else inner == (bundle.side == "inner")
    return (
        _numbers(genome, target_sheet, layout.target, targets)[owner][keep],
        _numbers(genome, source_sheet, layout.source, sources)[keep],
        weight[keep],
    )


def _column(pair: tuple[int, int]) -> Ints:
    return np.array(pair, np.int64)[:, None]


def _project(targets: Ints, layout: Layout, margin: Ints) -> Ints:
    """The source position in proportion to each target's, to the nearest, `margin` from the edges."""
    shape, gaps = _column(layout.source.shape), _column(layout.target.shape) - 1
    scaled = margin + (2 * targets * (shape - 1 - 2 * margin) + gaps) // np.maximum(2 * gaps, 1)
    return np.where(gaps > 0, scaled, shape // 2)


def _numbers(genome: Genome, sheet: Sheet, part: Subsheet, positions: Ints) -> Ints:
    """The neurons at `positions` of a subsheet."""
    row, column = positions + _column(part.corner)
    numbers: Ints = genome.span(sheet.name).start + row * sheet.shape[1] + column
    return numbers


def _every(sites: Ints) -> tuple[Ints, Ints]:
    """Each target's index, paired with each of its sites."""
    owner = np.repeat(np.arange(len(sites)), sites)
    return owner, np.arange(len(owner)) - (np.cumsum(sites) - sites)[owner]


def _draw(sites: Ints, draws: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """As `_every`, but `draws` different sites for each target, in time that does not grow with `sites`."""
    crowded = sites <= 4 * draws
    # Where sites are few, shuffle them all and keep the first.
    owner, site = _every(sites * crowded)
    shuffled = site[np.argsort(owner + rng.random(len(owner)) / 2)]
    few = owner[site < draws], shuffled[site < draws]
    # Where they are many, a repeat is rare, so draw it again.
    owner = np.repeat(np.flatnonzero(~crowded), draws)
    site = rng.integers(sites[owner])
    rows = site.reshape(-1, draws)
    while True:
        rows.sort()
        row, column = np.nonzero(rows[:, 1:] == rows[:, :-1])
        if not len(row):
            return np.concatenate([few[0], owner]), np.concatenate([few[1], site])
        rows[row, column] = rng.integers(sites[~crowded][row])


def _weights(
    link: Link,
    bundle: Bundle,
    from_centre: Ints,
    source_out: NDArray[np.float64],
    target_out: NDArray[np.float64],
    height: int,
) -> Ints:
    """Starting weights. `source_out` and `target_out` lead from the middle of the source subsheet."""
    exponent = bundle.local_radial * np.hypot(*from_centre)
    if bundle.global_radial:
        exponent += bundle.global_radial * np.hypot(*source_out)
    if bundle.local_azimuthal:
        inward, to_source = -target_out, source_out - target_out
        across = np.abs(inward[0] * to_source[1] - inward[1] * to_source[0])
        along = (inward * to_source).sum(axis=0) + 0.0  # -0.0 would make a half turn of no direction at all
        exponent += bundle.local_azimuthal * np.arctan2(across, along)
    if bundle.global_azimuthal:
        exponent += bundle.global_azimuthal * np.arctan2(np.hypot(*target_out), height)
    fraction = np.clip(bundle.weight * np.exp(np.clip(exponent, -700, 700)), -1, 1)
    largest = link.max_excitation if bundle.weight > 0 else link.max_inhibition
    weights: Ints = np.rint(fraction * largest * WEIGHT_ONE).astype(np.int64)
    return weights
