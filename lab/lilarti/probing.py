"""Reaching into a net: reading its terminals, forcing neurons, setting a weight and resetting catalysts."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti import fast
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import FULL_CATALYST, WEIGHT_ONE
from aplysia.golden.lilarti.net import Ints, Net

Place = tuple[str, int, int]
"""A neuron: its sheet's name, and its row and column from 1."""


def terminals(net: Net, example: ArrayLike, forced: Mapping[Place, int] | None = None) -> dict[str, Ints]:
    """Show what every neuron does on one example, without learning from it.

    `example` has an input for each sensor, like a row of `Network.examples`. The result has five arrays, with
    a value for each neuron: its `input`, its teaching signal `i0`, its `output`, the output `desired` of it,
    and its `error`.

    `forced` holds some neurons at outputs of your choice, which later sheets then see. Name each as `(sheet,
    row, column)`, counting from 1.
    """
    state, held = fast.laid_out(net)[0], np.full(net.genome.neurons, -1)
    for place, output in (forced or {}).items():
        limit = net.genome.sheet(place[0]).limit
        held[net.genome.neuron(*place)] = whole_number("a forced output", output, 0, limit)
    state.input[net.neurons(Role.SENSOR)] = net.checked_examples(np.reshape(example, (1, -1)))[0]
    for index, sheet in enumerate(net.sheets):
        own = slice(sheet["first"], sheet["stop"])
        fast.settle(state, index)
        state.output[own] = np.where(held[own] < 0, state.output[own], held[own])
        state.desired[own] = state.output[own]
        if sheet["role"] == Role.OUTPUT and state.i0[own].max() > 0:
            aims = state.i0[own].clip(sheet["onset"], sheet["saturation"])
            state.desired[own] = net.sigmoids[index, aims - sheet["onset"]]
    fast.backward_wave(state)
    return {name: getattr(state, name)[: len(held)] for name in ("input", "i0", "output", "desired", "error")}


def with_weight(net: Net, source: Place, target: Place, weight: float) -> Net:
    """Return a copy of the net with that weight on each connection from `source` to `target`.

    Name each neuron as `(sheet, row, column)`, counting from 1.
    """
    wiring = net.wiring
    chosen = (wiring.source == net.genome.neuron(*source)) & (wiring.target == net.genome.neuron(*target))
    if not chosen.any():
        raise InputError(f"there is no connection from {source} to {target}")
    link = net.genome.links[wiring.link[chosen][0]]
    if not -link.max_inhibition <= weight <= link.max_excitation:
        raise InputError(
            f"weight must be from {-link.max_inhibition:g} to {link.max_excitation:g}, not {weight!r}"
        )
    return net.learned(np.where(chosen, round(weight * WEIGHT_ONE), wiring.weight), wiring.catalyst)


def with_full_catalysts(net: Net) -> Net:
    """Return a copy of the net with its catalysts refilled, so that it learns as quickly as a new one."""
    return net.learned(net.wiring.weight, FULL_CATALYST * np.sign(net.wiring.catalyst))
