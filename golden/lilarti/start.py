"""Starting weights. Neurons that start alike would learn alike, so the genome's weights are only a mean."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import WEIGHT_ONE, Genome
from aplysia.golden.lilarti.genome.wiring import wire
from aplysia.golden.lilarti.net import Ints, Net

SPREAD = {Role.HIDDEN: 2.2, Role.OUTPUT: 0.25}
"""The scatter of a neuron's input, in sigmoid widths, if every source fired at 1000."""
VETO = 2 / 3
"""The strength of an inhibiting weight in a decision list, beside an exciting one."""


def grow(
    genome: Genome,
    seed: int = 0,
    hidden_spread: float = SPREAD[Role.HIDDEN],
    output_spread: float = SPREAD[Role.OUTPUT],
) -> Net:
    """A new net, whose trainable weights are scattered so that each neuron's keep their sum."""
    net = Net(genome, wire(genome, seed))
    trainable = np.flatnonzero(net.wiring.catalyst)
    target = net.wiring.target[trainable]
    fan_in = np.bincount(target)[target]
    noise = np.random.default_rng([seed, 1]).uniform(-(3**0.5), 3**0.5, len(trainable))
    noise -= np.bincount(target, noise)[target] / fan_in
    spreads = {Role.HIDDEN: hidden_spread, Role.OUTPUT: output_spread}
    spread = np.array([spreads.get(role, 0.0) for role in net.sheets["role"]])
    spread *= (net.sheets["saturation"] - net.sheets["onset"]) / 1000
    weight = net.wiring.weight.astype(float)
    weight[trainable] += WEIGHT_ONE * noise * spread[net.sheet_of[target]] / np.sqrt(fan_in)
    return with_weights(net, weight)


def with_decision_lists(net: Net, aims: Mapping[int, int], seed: int = 0) -> Net:
    """Start the output sheets that choose one class each as decision lists.

    `aims` gives, for each such sheet, the input that I0 asks of the chosen neuron. An aim part-way up the
    sigmoid is a narrow mark, which a sum of graded outputs hits slowly but one saturated source hits at once.
    So each neuron gets one hidden source to itself, with the weight that meets the aim; that source vetoes
    the sheet's later neurons; and the sources left over become further vetoes. Sources near the middle of
    their sheet, which see the middle of an image, are taken first. Nothing comes from the data but the aim.
    If there are too few hidden sources, the net is returned as it is.
    """
    wiring, rng = net.wiring, np.random.default_rng([seed, 2])
    sheets = net.sheets[list(aims)]
    ranks = itertools.zip_longest(*(range(sheet["first"], sheet["stop"]) for sheet in sheets))
    targets = [neuron for rank in ranks for neuron in rank if neuron is not None]
    from_hidden = net.sheets["role"][net.sheet_of[wiring.source]] == Role.HIDDEN
    usable = np.flatnonzero((wiring.catalyst > 0) & from_hidden & np.isin(wiring.target, targets))
    inputs = dict(zip(targets, _by_target(usable, wiring.target[usable], targets), strict=True))
    free = np.ones(net.genome.neurons, bool)
    off_centre = np.concatenate([_off_centre(sheet.shape) for sheet in net.genome.sheets])
    weight = wiring.weight.astype(float)
    weight[usable] = 0

    def meeting_aim(c: Ints) -> Ints:
        limit = net.sheets["limit"][net.sheet_of[wiring.source[c]]]
        aim = [aims[sheet] for sheet in net.sheet_of[wiring.target[c]]]
        return np.asarray(WEIGHT_ONE * np.array(aim, int) // limit)

    def claim(target: int) -> Ints:
        """A neuron's connection from the most central source that is still free, or none."""
        offered = rng.permutation(inputs[target][free[wiring.source[inputs[target]]]])
        claimed = offered[np.argsort(off_centre[wiring.source[offered]], kind="stable")[:1]]
        free[wiring.source[claimed]] = False
        return claimed

    deciders: dict[int, list[int]] = {sheet: [] for sheet in aims}
    for target in targets:
        own, earlier = claim(target), deciders[int(net.sheet_of[target])]
        if not own.size:
            return net
        vetoes = inputs[target][np.isin(wiring.source[inputs[target]], earlier)]
        weight[own], weight[vetoes] = meeting_aim(own), -VETO * meeting_aim(vetoes)
        earlier.extend(wiring.source[own])
    while targets:
        spares = {target: claim(target) for target in targets}
        for spare in spares.values():
            weight[spare] = -VETO * meeting_aim(spare)
        targets = [target for target in targets if spares[target].size]
    return with_weights(net, weight)


def _off_centre(shape: tuple[int, int]) -> Ints:
    rows, columns = np.indices(shape).reshape(2, -1)
    return np.asarray((2 * rows + 1 - shape[0]) ** 2 + (2 * columns + 1 - shape[1]) ** 2)


def _by_target(connections: Ints, target: Ints, targets: list[int]) -> list[Ints]:
    starts, stops = np.searchsorted(target, targets), np.searchsorted(target, targets, "right")
    return [connections[start:stop] for start, stop in zip(starts, stops, strict=True)]


def with_weights(net: Net, weight: NDArray[Any]) -> Net:
    """The net with the nearest weights to these that its links allow."""
    links = net.links[net.wiring.link, 0]
    return net.learned(np.rint(weight).clip(links["lowest"], links["highest"]), net.wiring.catalyst)
