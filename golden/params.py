"""What the parameters of all designs share. Each is declared once, and its checks and option follow."""

import dataclasses
import numbers
from typing import Any, TypeVar, cast

from aplysia.golden.errors import InputError, whole_number

Value = TypeVar("Value", bool, int, float)


def parameter(default: Value, about: str, low: float = 0, high: float = 1) -> Value:
    """A field of a `Params` class. `about` is its help, and a number must be from `low` to `high`."""
    return dataclasses.field(default=default, metadata={"about": about, "range": (low, high)})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Params:
    """The frozen values that fix a design. They are checked when the object is made."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            name, value, (low, high) = field.name, getattr(self, field.name), field.metadata["range"]
            if field.type is int:
                whole_number(name, value, low, high)
            elif field.type is bool and value not in (False, True):
                raise InputError(f"{name} must be true or false, not {value!r}")
            elif field.type is float and not (isinstance(value, numbers.Real) and low <= value <= high):
                raise InputError(f"{name} must be a number from {low} to {high}, not {value!r}")
            self._set(name, cast(type, field.type)(value))

    def check_hardware(self) -> None:
        """Refuse values for which there is a model but no hardware."""

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)
