"""What the readers of users' data return, and what a network must remember of them."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError

MAX_VALUES = 50_000_000
"""Examples times inputs."""
TOP_HERTZ = 8000
"""Where a spectrum ends, unless a recording's sample rate ends it sooner."""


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
    label: str = ""
    colour: bool = False
    top_hertz: float = TOP_HERTZ

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]


@dataclass(frozen=True, eq=False)
class Examples:
    """Inputs in the data's own units, one row per example."""

    values: NDArray[np.float64]
    labels: list[str] | None
    origins: list[str]
    """The file, and in a table the row, that each came from."""
    recipe: Recipe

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
