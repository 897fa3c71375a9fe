"""Columns as plain numbers: text becomes a 1 or 0 for each category, and a gap is filled and flagged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.lab.data.recipe import Encoding, Recipe, check_size, listed, natural_order
from aplysia.lab.data.roles import MOST_CATEGORIES, holds_numbers
from aplysia.lab.data.table.cells import is_missing
from aplysia.lab.data.table.column import Column

_HINT = "; correct it, name it with --missing, or leave the column out with --ignore"


def fitted(column: Column) -> Encoding:
    """The encoding of a training column. Gaps are filled with its median, the lower if there are two."""
    if not holds_numbers(column):
        common = [word for word, _ in Counter(column.words()).most_common(MOST_CATEGORIES)]
        return Encoding(categories=tuple(sorted(common, key=natural_order)))
    column.checked(gaps=True, hint=_HINT)
    values = column.present
    middle = (len(values) - 1) // 2
    fill = float(np.partition(values, middle)[middle]) if len(values) else 0.0
    return Encoding(fill=fill, flagged=len(values) < len(column))


def width(encodings: Sequence[Encoding]) -> int:
    return sum(len(how.categories) or 1 + how.flagged for how in encodings)


def with_fills(recipe: Recipe, fills: Sequence[float]) -> Recipe:
    """The recipe with other stand-ins for missing values. `fills` has one for each of its `size` numbers."""
    firsts = np.cumsum([0, *(width([how]) for how in recipe.encodings)])
    pairs = zip(recipe.encodings, firsts, strict=False)
    return replace(recipe, encodings=tuple(replace(how, fill=fills[first]) for how, first in pairs))


def encode(columns: Sequence[Column], recipe: Recipe) -> tuple[NDArray[np.float64], list[str]]:
    """A row of numbers for each row of the recipe's input columns, and notes on what had to be made good."""
    if not recipe.encodings:
        return np.column_stack([column.checked() for column in columns]), []
    check_size(columns[0].source, len(columns[0]), recipe.size)
    values, first = np.zeros((len(columns[0]), recipe.size)), 0
    filled, unknown = [], []
    for column, name, how in zip(columns, recipe.input_names, recipe.encodings, strict=True):
        if how.categories:
            words = column.words(how.categories)
            gap = next((n for n, word in enumerate(how.categories) if is_missing(word)), -1)
            numbers = {word: gap if is_missing(word) else -1 for word in dict.fromkeys(words)}
            numbers |= {word: n for n, word in enumerate(how.categories)}
            chosen = np.array([numbers[word] for word in words], int)
            values[chosen >= 0, first + chosen[chosen >= 0]] = 1
            unknown += [f"{name}={word}" for word, n in numbers.items() if n < 0]
        else:
            gaps = np.isnan(given := column.checked(gaps=True, hint=_HINT))
            values[:, first] = np.where(gaps, how.fill, given)
            if how.flagged:
                values[:, first + 1] = gaps
            filled += [f"{name} ({gaps.sum():,})"] if gaps.any() else []
        first += width([how])
    notes = [f"missing values take the training data's usual value: {listed(filled)}"] if filled else []
    notes += [f"new or rare categories count as none of the others: {listed(unknown)}"] if unknown else []
    return values, notes


def column_names(columns: Sequence[Column]) -> list[str]:
    """The headings, with a column's number added to one that is absent or repeated."""
    counts = Counter(column.heading for column in columns)
    return [c.heading if c.heading and counts[c.heading] == 1 else f"{c.heading}#{c.place}" for c in columns]


def by_name(columns: Sequence[Column], names: Sequence[str]) -> list[Column | None]:
    """The column of each name, as we or pandas would call it, or else as it is but for letter case."""
    exact: dict[str, Column] = {}
    seen = Counter[str]()
    for column in columns:
        again = f"{column.heading}.{seen[column.heading]}" if seen[column.heading] else column.heading
        exact |= {f"{column.heading}#{column.place}": column, again or f"Unnamed: {column.place - 1}": column}
        seen[column.heading] += 1
    taken = {exact.get(name.strip()) for name in names}
    loose = {name.casefold(): column for name, column in exact.items() if column not in taken}
    return [exact.get(name.strip(), loose.get(name.strip().casefold())) for name in names]


def named_inputs(columns: Sequence[Column], recipe: Recipe) -> list[Column]:
    """The recipe's inputs among columns in any order."""
    found = by_name(columns, recipe.inputs)
    for name, column in zip(recipe.inputs, found, strict=True):
        if column is None:
            raise InputError(f"{columns[0].source}: it has no column {name!r}, which the training data had")
    return [column for column in found if column is not None]
