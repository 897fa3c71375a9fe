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
    from aplysia.boards.board import Board
    from aplysia.lab.classifier.network import Saved

Values = Mapping[str, Any]


def requested(
    name: str, chosen: Values, board: "Board | None" = None, network: "Saved | None" = None, **start: Any
) -> AnyDesign:
    """The design with the `chosen` parameters, or else the board's. `start` says what it begins with.

    LILARTI with a `network` is a classifier core, which is sized for it.
    """
    if network is not None and name not in ("lilarti", "classifier"):
        raise InputError(f"--network is for lilarti, not for {name}")
    check_names(name if network is None else "classifier", chosen)
    make = _STARTS.get(name) or functools.partial(choose, name)
    given = {option: value for option, value in start.items() if value is not None}
    for option in sorted(given.keys() - inspect.signature(make).parameters.keys()):
        takers = (other for other in _STARTS if option in inspect.signature(_STARTS[other]).parameters)
        raise InputError(f"--{option} is for {' or '.join(takers)}, not for {name}")
    if network is None:
        return make(chosen, board.preset(name, chosen).params if board else {}, **given)

    from aplysia.lab.classifier.network import for_core, opened
    from aplysia.lab.classifier.sizing import sized

    return sized(for_core(opened(network)), chosen, board)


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


def _lilarti(chosen: Values, preset: Values) -> AnyDesign:
    from aplysia.boards.designs.lilarti import LilartiDesign, Task
    from aplysia.lab.lilarti.workload import figures_workload

    design = LilartiDesign(
        choose("lilarti", chosen, preset).params, [Task("the 81 figures", *figures_workload())]
    )
    design.task()
    return design


_STARTS: dict[str, Callable[..., AnyDesign]] = {"temperon": _temperon, "lilarti": _lilarti}
"""What makes each design that can start from something. Its keywords are the options that it takes."""
