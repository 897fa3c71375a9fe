"""Users' own data: a CSV table, or a folder with one subfolder of pictures or recordings per label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.lab.data.columns import read_table, table_recipe, warn_of_row_numbers
from aplysia.lab.data.folders import (
    kind_of,
    labelled_files,
    media_files,
    media_recipe,
    read_media,
    subfolders,
    without_needless_colour,
)
from aplysia.lab.data.recipe import Examples, Recipe, natural_order
from aplysia.lab.data.table import Table
from aplysia.lab.data.table.cells import number

Column = str | int
"""Its name, or its number from 1."""

MAX_CLASSES = 1000
PICTURE_SIDE = 16
"""Larger pictures are scaled down to this, along their longer side."""


def read_examples(
    path: str | Path,
    label: Column | None = None,
    ignore: Column | Sequence[Column] = (),
    decimal: str | None = None,
    *,
    side: int = PICTURE_SIDE,
    spectrum: tuple[int, int] = (1, 24),
) -> Examples:
    """Read labelled data to train on.

    A table's `label` is by default the column headed `label` or `target`, or else the last.
    Pictures are scaled down to at most `side`. A `spectrum` has that many segments of time, and bands.
    """
    path, label = Path(path), None if label is None else str(label)
    ignored = [str(ignore)] if isinstance(ignore, Column) else list(map(str, ignore))
    if path.is_dir():
        if label or ignored:
            raise InputError(f"{path} is a folder, so it has no columns for --label or --ignore")
        files, labels = labelled_files(path)
        examples = read_media(media_recipe(path, files, side, spectrum), files, labels)
        examples = without_needless_colour(examples)
    elif kind_of(path) != "table":
        raise InputError(f"{path}: to train on such files, give a folder with one subfolder per label")
    else:
        table = Table(path, [label] if label and not label.isdecimal() else [], decimal)
        examples = read_table(table, table_recipe(table, label, ignored), labelled=True)
    labels = _spelt_alike(examples.labels or [], known=())
    classes = tuple(sorted(set(labels), key=natural_order))
    if len(classes) < 2:
        raise InputError(f"{path}: every example has the label {classes[0]!r}; learning needs two or more")
    measured = len(classes) > max(20, len(labels) / 2) and all(number(c, ".") is not None for c in classes)
    if len(classes) > MAX_CLASSES or (measured and not all(name.isdecimal() for name in classes)):
        raise InputError(
            f"{path}: {len(classes):,} different labels among {len(labels):,} examples (the limit is "
            f"{MAX_CLASSES:,}); labels must be classes, not measurements; name their column with --label"
        )
    if examples.recipe.kind == "table":
        warn_of_row_numbers(path, examples)
    return replace(examples, labels=labels, recipe=replace(examples.recipe, classes=classes))


def read_like(
    recipe: Recipe, paths: Iterable[str | Path], labelled: bool = False, decimal: str | None = None
) -> Examples:
    """Read files or folders as the training data was read. With `labelled`, each example needs a label."""
    parts = []
    for path in map(Path, paths):
        if recipe.kind == "table" and not path.is_dir() and kind_of(path) == "table":
            table = Table(path, recipe.inputs if recipe.named else (), decimal)
            parts.append(read_table(table, recipe, labelled))
        elif labelled:
            parts.append(read_media(recipe, *labelled_files(path)))
        else:
            files = media_files(path) if path.is_dir() else [path]
            parts.append(read_media(recipe, files, subfolders(path, files)))
    if not parts:
        raise InputError("there is no input to read")
    labels = [label for part in parts for label in part.labels or []]
    origins = [origin for part in parts for origin in part.origins]
    values = np.concatenate([part.values for part in parts])
    return Examples(
        values, _spelt_alike(labels, recipe.classes) if len(labels) == len(values) else None, origins, recipe
    )


def _spelt_alike(labels: list[str], known: Sequence[str]) -> list[str]:
    """One spelling for 1 and 1.0, or Setosa and setosa. Short labels, such as A and a, stay apart."""

    def plain(label: str) -> str:
        return re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(unicodedata.normalize("NFC", label).split()))

    def key(label: str) -> str:
        return plain(label).casefold() if len(label) > 2 or label.casefold() == "no" else plain(label)

    spellings: dict[str, str] = {}
    counts = Counter(labels)
    for label in [*known, *(label for label, _ in counts.most_common())]:
        spellings.setdefault(key(label), plain(label))
    meant = {label: spellings[key(label)] for label in counts}
    return [meant[label] for label in labels]
