"""What a sweep needs of a processor."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, get_args, get_origin, get_type_hints

from aplysia.golden.errors import InputError
from aplysia.lab.engines import Engine


class Batch(NamedTuple):
    """A row of measures for each of some seeds."""

    rows: list[tuple[Any, ...]]
    cycles_checked: int


class Trial(Protocol):
    """One combination of settings, checked when it is made. It pickles, so that workers can run it."""

    @property
    def measures(self) -> Mapping[str, type]:
        """The name and type of each value in a row."""

    @property
    def identity(self) -> str:
        """The same for two trials only if they give the same rows."""

    @property
    def edition(self) -> int:
        """It goes up when the learning rule changes, so that no table mixes the rows of two rules."""

    def batch_size(self, engine: str | Engine) -> int:
        """How many seeds are worth sending to a worker at once."""

    def run(self, seeds: Sequence[int], engine: str | Engine) -> Batch: ...


def kind_of(name: str, kinds: Mapping[str, type]) -> type:
    """The type of a setting."""
    if name not in kinds:
        near = difflib.get_close_matches(name[:64], kinds, n=1)
        hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(kinds)}"
        raise InputError(f"there is no setting {name[:64]!r}; {hint}")
    return kinds[name]


def plain_fields(dataclass: type) -> dict[str, type]:
    """Those fields of a dataclass that a sweep file can set, with their types."""
    kinds: dict[str, type] = {}
    for name, hint in get_type_hints(dataclass).items():
        hint = type(get_args(hint)[0]) if get_origin(hint) is Literal else hint
        for kind in (bool, int, float, str):
            if hint in (kind, kind | None):
                kinds[name] = kind
    return kinds
