"""What the readers of users' data are told, what they return, and what a network must remember of them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError

MAX_VALUES = 50_000_000
"""Examples times inputs."""
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}
MAX_CLASSES = 1000
TOP_HERTZ = 8000
"""Where a spectrum ends, unless a recording's sample rate ends it sooner."""


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What a user says of a table, where its content leaves a doubt. Each is an option of `aplysia train`."""

    label: str | None = None
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    missing: Sequence[str] = ()
    header: bool | None = None
    decimal: str | None = None
    worksheet: str | None = None


@dataclass(frozen=True)
class Encoding:
    """How one column of a table becomes numbers."""

    categories: tuple[str, ...] = ()
    """Text: each of these has a number, which is 1 or 0. The empty one stands for a missing value."""
    fill: float = 0
    """Numbers: what stands in for a missing one."""
    flagged: bool = False
    """Numbers: whether a second number is 1 where the first was missing."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How the training data became inputs. It is saved with a network, to treat later files alike."""

    kind: Literal["table", "image", "sound"]
    shape: tuple[int, int]
    """The inputs as a sheet. A colour picture's three planes lie one below another."""
    classes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """A table's columns, by name, or by number from 1 if it has no header."""
    named: bool = False
    """Whether it has a header."""
    inputs: tuple[str, ...] = ()
    encodings: tuple[Encoding, ...] = ()
    """One for each of `inputs`. Without them, every value must be a number."""
    missing: tuple[str, ...] = ()
    """The user's own spellings of a missing value."""
    label: str = ""
    colour: bool = False
    top_hertz: float = TOP_HERTZ

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def input_names(self) -> tuple[str, ...]:
        return self.inputs or tuple(f"#{n + 1}" for n in range(self.size))

    @property
    def features(self) -> tuple[str, ...]:
        """A name for each of the `size` numbers, such as `age`, `age missing` and `colour=red`."""
        names: list[str] = []
        for name, how in zip(self.inputs, self.encodings, strict=False):
            names += [f"{name}={word}" if word else f"{name} missing" for word in how.categories] or [name]
            names += [f"{name} missing"] * how.flagged
        return tuple(names) or self.input_names

    @property
    def flags(self) -> tuple[bool, ...]:
        """For each of those numbers, whether it only marks a category or a missing value, with 1 or 0."""
        flags: list[bool] = []
        for how in self.encodings:
            flags += [True] * len(how.categories) or [False, *[True] * how.flagged]
        return tuple(flags) or (False,) * self.size


@dataclass(frozen=True, eq=False)
class Examples:
    """Inputs in the data's own units, one row per example."""

    values: NDArray[np.float64]
    labels: list[str] | None
    origins: list[str]
    """The file, and in a table the row, that each came from."""
    recipe: Recipe
    left_out: dict[str, str] = field(default_factory=dict)
    """Columns, rows, sheets and files, each with the reason."""
    notes: list[str] = field(default_factory=list)
    white: float | None = None
    """Images that came as arrays: the value of a white pixel."""
    label: str = "each subfolder's name"
    """Where the labels were found."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The training data's labels, with numbers in numeric order."""
        return self.recipe.classes


def check_size(place: object, examples: int, inputs: int) -> None:
    if examples * inputs > MAX_VALUES:
        raise InputError(f"{place}: more than the limit of {MAX_VALUES:,} values (examples times inputs)")


def natural_order(text: str) -> list[tuple[float, str]]:
    """A key under which 2 comes before 10, in labels and in file names."""
    parts = re.split(r"((?:^-)?\d+)", text)
    return [(float(part) if index % 2 else 0, part) for index, part in enumerate(parts)]


def listed(items: Collection[object], most: int = 12) -> str:
    """The first few, on one line."""
    shown = ", ".join(" ".join(str(item)[:70].split()) for item, _ in zip(items, range(most), strict=False))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
