"""The exceptions for bad input and for work that fails."""

import operator
from typing import Any


class InputError(ValueError):
    """Raised for a bad option, value or file, or a missing tool. The message names the place and cause."""


class Failure(RuntimeError):
    """Raised when work fails: the hardware differs from the model, a build fails, or a board is lost.

    `figures` has the details that a command adds to the message in its JSON output.
    """

    def __init__(self, message: str, **figures: Any) -> None:
        super().__init__(message)
        self.figures = figures

    @property
    def is_mismatch(self) -> bool:
        """Whether the hardware was wrong, and not merely lost or impossible to build."""
        return bool(self.figures.get("mismatches"))


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """Return `value` as an int, refusing anything but a whole number from `low` to `high`."""
    if not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return operator.index(value)
