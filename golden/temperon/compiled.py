"""Lets code that Numba compiles call the plain rules, and read a design's parameters."""

import collections
from typing import cast

import numpy as np

from aplysia.golden.jit import inline_all
from aplysia.golden.temperon import reward, rules, world
from aplysia.golden.temperon.params import TemperonParams

inline_all(rules)
inline_all(reward)
inline_all(world)

_DEFAULT = TemperonParams()
_MEMBERS = {name: getattr(_DEFAULT, name) for name in dir(_DEFAULT) if not name.startswith("_")}
_NAMES = [name for name, value in _MEMBERS.items() if isinstance(value, int | float)]
Params = collections.namedtuple("Params", _NAMES)  # type: ignore[misc]


def readable(params: TemperonParams) -> TemperonParams:
    """The parameters as a named tuple, which Numba can read. It has every numeric field and property."""
    values = {name: getattr(params, name) for name in _NAMES}
    values["threshold"] = np.int32(params.threshold)  # as narrow as a sum, for wider vectors
    return cast(TemperonParams, Params(**values))


THESIS = readable(_DEFAULT)
"""The thesis's own parameters. They are constant, so Numba compiles a rule for them without its variants."""

_BESIDE_THE_UPDATE = (
    *("cells", "lanes", "weight_bits", "forced_oscillation", "fire_on_tie", "bias", "learning"),
    *("zero_diagonal", "turtle", "senses", "cone", "has_dot", "sight"),
)


def is_plain(params: TemperonParams) -> bool:
    """Whether a design updates its weights as `THESIS` does. A new parameter is assumed to change that."""
    return all(
        value == getattr(_DEFAULT, name) or name in _BESIDE_THE_UPDATE for name, value in vars(params).items()
    )
