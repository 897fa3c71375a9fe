"""A table's columns as inputs and a label."""

import warnings
from array import array
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.lab.data.recipe import Examples, Recipe, check_size
from aplysia.lab.data.table import Table
from aplysia.lab.data.table.header import LABEL_NAMES

_ROW_NUMBERS = {"", "id", "index", "unnamed: 0"}
_FEWEST_COUNTED = 20
_NO_LABEL = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"}
"""Fewer than a missing number's spellings, since `none`, `Na` and `-` are fair names for a class."""


def _column_names(table: Table) -> list[str]:
    """The header, with a column's number in place of a name that is absent or repeated."""
    header = table.header or [""] * table.width
    counts = Counter(name.casefold() for name in header)
    return [
        name if name and counts[name.casefold()] == 1 else f"{name}#{n}" for n, name in enumerate(header, 1)
    ]


def table_recipe(table: Table, label: str | None, ignore: Sequence[str]) -> Recipe:
    """Choose the label and the inputs among a training table's columns."""
    names = _column_names(table)

    def find(wanted: str) -> str:
        matches = [name for name in names if name.casefold() == wanted.strip().casefold()]
        if not matches and wanted.isdecimal() and 1 <= float(wanted) <= len(names):
            return names[int(wanted) - 1]
        if not matches:
            have = ", ".join(map(repr, names[:30])) if table.header else f"numbered 1 to {len(names)}"
            raise InputError(f"{table.path}: there is no column {wanted!r}; the columns are {have}")
        return matches[0]

    ignored = set(map(find, ignore))
    label = find(label) if label else _evident_label(table, [name for name in names if name not in ignored])
    left_out = {label, *ignored}
    if table.header and table.header[0].casefold() in _ROW_NUMBERS:
        left_out.add(names[0])  # in a table sorted by label, row numbers would give the answer away
    inputs = tuple(name for name in names if name not in left_out)
    if not inputs:
        raise InputError(f"{table.path}: it needs a column of numbers beside the label")
    shape, named = (len(inputs), 1), table.header is not None
    return Recipe(kind="table", shape=shape, columns=tuple(names), named=named, inputs=inputs, label=label)


def _evident_label(table: Table, names: list[str]) -> str:
    """The last column, unless another is headed as the label. `class` is too often an input to count."""
    if not names:
        raise InputError(f"{table.path}: every column is ignored")
    headed = [name for name in names if name.casefold() in ("label", "target")]
    if len(headed) != 1 or names[-1].casefold() in LABEL_NAMES:
        return names[-1]
    warnings.warn(
        f"{table.path}: the labels are from column {headed[0]!r}; --label names another", stacklevel=5
    )
    return headed[0]


def warn_of_row_numbers(path: Path, examples: Examples) -> None:
    """Note an input that counts the rows under a name of its own. It may be meant, so it is kept."""
    values = examples.values
    if len(values) < _FEWEST_COUNTED:
        return
    for column in np.flatnonzero(values[-1] - values[0] == len(values) - 1):
        if np.all(np.diff(values[:, column]) == 1):
            warnings.warn(
                f"{path}: column {examples.recipe.inputs[column][:40]!r} counts the rows, which in a sorted "
                "table gives the label away; to leave it out, use --ignore",
                stacklevel=4,
            )


def _match_columns(table: Table, recipe: Recipe) -> tuple[list[int], int | None]:
    """Where the inputs and the label are: by name if both tables have headers, or else by position."""
    inputs = recipe.inputs or tuple(f"#{n + 1}" for n in range(recipe.size))
    if table.header and recipe.named:
        names: Sequence[str] = _column_names(table)
    else:
        unlabelled = [name for name in recipe.columns if name != recipe.label]
        layouts = (recipe.columns, inputs, unlabelled, (*inputs, recipe.label))
        names = next((layout for layout in layouts if len(layout) == table.width), ())
        if not names:
            raise InputError(
                f"{table.path}: it has {table.width:,} columns, but the net takes {len(inputs):,}"
            )
    places = {name.casefold(): index for index, name in enumerate(names)}
    for name in inputs:
        if name.casefold() not in places:
            raise InputError(f"{table.path}: it has no column {name!r}, which the training data had")
    return [places[name.casefold()] for name in inputs], places.get(recipe.label.casefold())


def read_table(table: Table, recipe: Recipe, labelled: bool) -> Examples:
    inputs, label = _match_columns(table, recipe)
    if labelled and label is None:
        raise InputError(
            f"{table.path}: it has no column of labels, such as the training data's {recipe.label!r}"
        )
    values, labels, origins = array("d"), list[str](), list[str]()
    for row in table.rows():
        check_size(table.path, len(origins) + 1, len(inputs))
        values.extend(table.numbers(row, inputs))
        origins.append(f"{table.path}, row {row[0]}")
        if label is not None and ("\n" in row[1][label] or "\r" in row[1][label]):
            raise table.complaint(row, label, "the label spans lines; is a quotation mark left open?")
        if label is not None and row[1][label] not in _NO_LABEL:
            labels.append(row[1][label])
        elif label is not None and labelled:
            raise table.complaint(row, label, "the label is missing; fill it in or remove the row")
    found = labels if len(labels) == len(origins) else None
    return Examples(np.frombuffer(values).reshape(-1, len(inputs)), found, origins, recipe)
