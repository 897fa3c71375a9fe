"""Checks on the fields of a genome's records. Each takes a name and a value, and returns the value."""

import numbers
from collections.abc import Callable
from typing import Any

from aplysia.golden.errors import InputError, whole_number

Check = Callable[[str, Any], Any]


class GenomeError(InputError):
    """A bad genome. `path` leads to the field at fault, as in ("links", 2, "bundles", 0, "fan_in")."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


def whole(low: int, high: int) -> Check:
    return lambda name, value: whole_number(name, value, low, high)


def real(low: float, high: float) -> Check:
    def check(name: str, value: Any) -> float:
        if not isinstance(value, numbers.Real) or value < low or not value <= high:
            raise InputError(f"{name} must be a number from {low:,g} to {high:,g}, not {value!r}")
        return float(value)

    return check


def one_of(*choices: Any) -> Check:
    def check(name: str, value: Any) -> Any:
        meant = value.lower() if isinstance(value, str) else value
        if meant not in choices:
            raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
        return choices[choices.index(meant)]

    return check


def pair(each: Check) -> Check:
    def check(name: str, value: Any) -> tuple[Any, Any]:
        if not isinstance(value, tuple | list) or len(value) != 2:
            raise InputError(f"{name} must be a pair of values, not {value!r}")
        return each(name, value[0]), each(name, value[1])

    return check


def optional(given: Check) -> Check:
    return lambda name, value: None if value is None else given(name, value)


def instance(kind: type) -> Check:
    def check(name: str, value: Any) -> Any:
        if not isinstance(value, kind):
            raise InputError(f"{name} must be a {kind.__name__}, not {value!r}")
        return value

    return check


def several(kind: type, low: int, high: int) -> Check:
    def check(name: str, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, tuple | list):
            raise InputError(f"{name} must be a list, not {value!r}")
        whole_number(f"the number of {name}", len(value), low, high)
        return tuple(instance(kind)(f"each of {name}", item) for item in value)

    return check


def text(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value.isprintable() or not 1 <= len(value) <= 64:
        raise InputError(f"{name} must be text of 1 to 64 printable characters, not {value!r}")
    return value


def validate(record: object, **checks: Check) -> None:
    """Check the fields of a frozen record, and store each in its plain form (tuples, ints, floats)."""
    for name, check in checks.items():
        try:
            object.__setattr__(record, name, check(name, getattr(record, name)))
        except InputError as error:
            raise GenomeError(str(error), name) from None


FLAG = one_of(False, True)
FRACTION = real(0, 1)
UNUSED = real(-1e9, 1e9)
