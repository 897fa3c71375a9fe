"""Users' own data: a table, a file of arrays, or a folder of pictures or recordings."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.lab.data.arrays import is_array_file, read_arrays
from aplysia.lab.data.folders import (
    kind_of,
    labelled_files,
    media_files,
    media_recipe,
    read_media,
    subfolders,
    without_needless_colour,
)
from aplysia.lab.data.recipe import MAX_CLASSES, Choices, Examples, Recipe, listed, natural_order
from aplysia.lab.data.roles import FEW
from aplysia.lab.data.table.cells import is_number, spelt_alike
from aplysia.lab.data.tabular import read_table_like, read_training_table
from aplysia.lab.lilarti.images import suit_windows
from aplysia.lab.lilarti.scaling import Scaling

Column = str | int
"""A column of a table, given by its name or by its number from 1."""

PICTURE_SIDE, WINDOWED_SIDE = 16, 32
"""The longer side, in pixels, to which a larger picture is scaled down.

`WINDOWED_SIDE` is for pictures that get local wiring, since such a net can use more pixels.
"""


def choices_of(label: Column | None = None, **given: Any) -> Choices:
    """Turn keywords into `Choices`. For `ignore`, `keep` and `missing`, one value may stand for a list."""
    for name in given.keys() & {"ignore", "keep", "missing"}:
        several = [given[name]] if isinstance(given[name], str | int | float) else given[name]
        given[name] = tuple(map(str, several))
    return Choices(label=None if label is None else str(label), **given)


def read_examples(
    path: str | Path,
    label: Column | None = None,
    ignore: Column | Sequence[Column] = (),
    decimal: str | None = None,
    *,
    side: int | None = None,
    spectrum: tuple[int, int] = (1, 24),
    most_rows: int | None = None,
    **more: Any,
) -> Examples:
    """Read labelled examples to train on, from a table, a file of arrays or a folder.

    `label`, `ignore` and `decimal` are as in `load_data`, and the other options for reading tables, such as
    `keep`, are keywords too. Pictures are scaled down to at most `side` pixels a side, or by default to as
    many as the net can use. Each recording becomes a spectrum, and `spectrum` gives its number of segments in
    time and its number of frequency bands. With `most_rows`, only the start of a table is read.
    """
    path, choices = Path(path), choices_of(label, ignore=ignore, decimal=decimal, **more)
    if not path.is_dir() and kind_of(path) != "table":
        raise InputError(f"{path}: to train on such files, give a folder with one subfolder per label")
    if not path.is_dir() and not is_array_file(path):
        examples = read_training_table(path, choices, most_rows)
    elif choices.label or choices.ignore or choices.keep:
        raise InputError(f"{path} is no table, so it has no columns for --label, --ignore or --keep")
    elif path.is_dir():
        files, labels, left_out = labelled_files(path)
        examples = read_media(
            media_recipe(path, files, _usable_side(path, files) if side is None else side, spectrum),
            files,
            labels,
        )
        examples = replace(without_needless_colour(examples), left_out=left_out)
    else:
        examples = read_arrays(path, labelled=True)
    labels = spelt_alike(examples.labels or [])
    counts = Counter(labels)
    if len(counts) < 2 and not (most_rows and examples.recipe.encodings):  # a stream's others may come later
        raise InputError(f"{path}: every example has the label {labels[0]!r}; learning needs two or more")
    measured = len(counts) > max(FEW, len(labels) / 2) and all(map(is_number, counts))
    if len(counts) > MAX_CLASSES or (measured and examples.recipe.encodings):
        raise InputError(
            f"{path}: {len(counts):,} different labels among {len(labels):,} examples (the limit is "
            f"{MAX_CLASSES:,}); labels must be classes, not measurements"
            + "; name their column with --label"
            * (not path.is_dir() and not is_array_file(path))
        )
    lone = [
        f"{name!r} ({at})" for name, at in zip(labels, examples.origins, strict=True) if counts[name] == 1
    ]
    notes = [*examples.notes, *([f"classes of a single example: {listed(lone, 5)}"] if lone else [])]
    recipe = replace(examples.recipe, classes=tuple(sorted(counts, key=natural_order)))
    return replace(examples, labels=labels, recipe=recipe, notes=notes)


def _usable_side(folder: Path, files: list[Path]) -> int:
    """It is judged from a sample of the files."""
    recipe = media_recipe(folder, files, WINDOWED_SIDE, (1, 1))
    if recipe.kind != "image":
        return PICTURE_SIDE
    some = without_needless_colour(read_media(recipe, files[:: 1 + len(files) // 100], None))
    suit = suit_windows(some.recipe, Scaling.fitted(some.values, pixels=True))
    return WINDOWED_SIDE if suit else PICTURE_SIDE


def read_like(
    recipe: Recipe,
    paths: Iterable[str | Path],
    labelled: bool = False,
    decimal: str | None = None,
    **more: Any,
) -> Examples:
    """Read files or folders as the training data was read. With `labelled`, each example needs a label."""
    choices = choices_of(decimal=decimal, **more)
    parts = [_read_one(recipe, Path(path), labelled, choices) for path in paths]
    if not parts:
        raise InputError("there is no input to read")
    labels = [label for part in parts for label in part.labels or []]
    origins = [origin for part in parts for origin in part.origins]
    return Examples(
        np.concatenate([part.values for part in parts]) if parts[1:] else parts[0].values,
        spelt_alike(labels, recipe.classes) if len(labels) == len(origins) else None,
        origins,
        recipe,
        {what: why for part in parts for what, why in part.left_out.items()},
        [note for part in parts for note in part.notes],
        parts[0].white,
        parts[0].label,
    )


def _read_one(recipe: Recipe, path: Path, labelled: bool, choices: Choices) -> Examples:
    if not path.is_dir() and kind_of(path) == "table":
        if is_array_file(path):
            examples = read_arrays(path, labelled, recipe)
            in_bytes = recipe.kind == "image" and (examples.white or 0) > 1  # pictures run from 0 to 1
            return replace(examples, values=examples.values / 255) if in_bytes else examples
        if recipe.kind == "table":
            return read_table_like(recipe, path, labelled, choices)
    if labelled:
        files, labels, left_out = labelled_files(path)
        return replace(read_media(recipe, files, labels), left_out=left_out)
    files = media_files(path) if path.is_dir() else [path]
    return read_media(recipe, files, subfolders(path, files))
