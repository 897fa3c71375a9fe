"""Hardware as a user asks for it: by name, with parameters, and with the files that it starts from."""

import functools
import inspect
from collections.abc import Callable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from aplysia.boards.designs import AnyDesign, check_names, choose
from aplysia.golden.errors import InputError

if TYPE_CHECKING:
    from aplysia.lab.lilarti.network import Network

Values = Mapping[str, Any]


def requested(name: str, chosen: Values, preset: Values | None = None, **start: Any) -> AnyDesign:
    """The design with the `chosen` parameters, or else the preset's. `start` says what it begins with."""
    check_names(name, chosen)
    make = _STARTS.get(name) or functools.partial(choose, name)
    given = {option: value for option, value in start.items() if value is not None}
    for option in sorted(given.keys() - inspect.signature(make).parameters.keys()):
        takers = (other for other in _STARTS if option in inspect.signature(_STARTS[other]).parameters)
        raise InputError(f"--{option} is for {' or '.join(takers)}, not for {name}")
    return make(chosen, preset or {}, **given)


def _temperon(
    chosen: Values,
    preset: Values,
    weights: ArrayLike | str | PathLike[str] | None = None,
    seed: int | None = None,
    decimal: str | None = None,
) -> AnyDesign:
    from aplysia.boards.designs.temperon import TemperonDesign
    from aplysia.lab.temperon.temperon import first_state

    if weights is None:
        chosen = vars(choose("temperon", chosen, preset).params)
    elif seed is not None:
        raise InputError("give either weights or a seed to draw them")
    found, state = first_state(weights, seed or 0, decimal, **chosen)
    if hasattr(found, "fan_out"):
        raise InputError("sparse wiring is for the design `sparse`, into which a host loads it")
    params = choose("temperon", {**chosen, "cells": found.cells, "senses": found.senses}, preset).params
    return TemperonDesign(params, state.weights)


def _lilarti(chosen: Values, preset: Values, network: "Network | None" = None) -> AnyDesign:
    from aplysia.boards.designs.lilarti import LilartiDesign, Task
    from aplysia.lab.lilarti.workload import figures_workload
    from aplysia.lab.package.network import holding

    if network is not None:
        return holding(network, chosen)
    design = LilartiDesign(
        choose("lilarti", chosen, preset).params, [Task("the 81 figures", *figures_workload())]
    )
    design.task()
    return design


_STARTS: dict[str, Callable[..., AnyDesign]] = {"temperon": _temperon, "lilarti": _lilarti}
"""What makes each design that can start from something. Its keywords are the options that it takes."""
