"""Tables as examples: the one to train on, and later ones that must match it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.lab.data import roles
from aplysia.lab.data.encoding import by_name, column_names, encode, fitted, named_inputs, width
from aplysia.lab.data.recipe import Choices, Examples, Recipe, listed
from aplysia.lab.data.table import Table
from aplysia.lab.data.table.cells import is_missing
from aplysia.lab.data.table.column import Column


def read_training_table(path: Path, choices: Choices, most_rows: int | None = None) -> Examples:
    """Choose the label and the inputs among a table's columns, and encode them."""
    table = Table(path, choices, [choices.label] if choices.label and not choices.label.isdecimal() else [])
    headed, left_out = table.header is not None, dict(table.left_out)
    columns = _without(table.columns(most_rows), None, left_out)
    names = column_names(columns)

    def place(wanted: str) -> int:
        (column,) = by_name(columns, [wanted])
        if column is None and not (wanted.isdecimal() and 1 <= float(wanted) <= len(names)):
            have = listed(list(map(repr, names)), 30) if headed else f"numbered 1 to {len(names)}"
            raise InputError(f"{path}: there is no column {wanted!r}; the columns are {have}")
        return int(wanted) if column is None else column.place

    ignored, kept = set(map(place, choices.ignore)), set(map(place, choices.keep))
    free = [column for column in columns if column.place not in ignored | kept]
    if not (free or choices.label):
        raise InputError(f"{path}: no column is left for the label")
    label = place(choices.label) if choices.label else roles.find_label(free, headed).place
    columns, labels = _labelled(columns, columns[label - 1], left_out)
    if not labels:
        raise InputError(f"{path}: {columns[label - 1]} has no labels in it")
    inputs = []
    for column in columns:
        if column.place in kept - {label}:
            inputs.append(column)
        elif column.place == label:
            continue
        elif why := "--ignore names it" if column.place in ignored else roles.no_input(column, headed):
            left_out[str(column)] = why
        elif doubt := roles.doubt(column, columns[label - 1]):
            raise InputError(
                f"{path}: {column} {doubt}, which can give the label away; "
                f"give --keep {column.place} or --ignore {column.place}"
            )
        else:
            inputs.append(column)
    if not inputs:
        why = "".join(
            f"; {column}: {left_out[str(column)]}" for column in columns[:4] if str(column) in left_out
        )
        raise InputError(
            f"{path}: it needs a column of inputs beside the label{why and why + ' (see --keep)'}"
        )
    encodings = tuple(map(fitted, inputs))
    recipe = Recipe(
        kind="table",
        shape=(width(encodings), 1),
        columns=tuple(names),
        named=headed,
        inputs=tuple(names[column.place - 1] for column in inputs),
        encodings=encodings,
        missing=tuple(choices.missing),
        label=names[label - 1],
    )
    return _examples(inputs, labels, recipe, left_out, recipe.label)


def read_table_like(recipe: Recipe, path: Path, labelled: bool, choices: Choices) -> Examples:
    """With `labelled`, rows without a label are left out. Otherwise labels count if every row has one."""
    table = _table_like(recipe, path, choices)
    left_out = dict(table.left_out)
    columns = _without(table.columns(), recipe, left_out)
    layout = _layout(columns, recipe, table.header is not None)
    examples = _matched(columns, layout, recipe, labelled, left_out)
    if not examples.origins:
        raise InputError(f"{path}: column {examples.label!r} has no labels in it")
    return examples


def blocks_like(recipe: Recipe, path: Path, choices: Choices) -> Iterator[Examples]:
    """The labelled rows of a table of any length, a few thousand at a time. A block may have none."""
    table, layout = _table_like(recipe, path, choices), None
    for block in table.blocks():
        left_out: dict[str, str] = {}
        columns = _without(block, recipe, left_out)
        layout = layout or _layout(columns, recipe, table.header is not None)
        yield (examples := _matched(columns, layout, recipe, True, left_out))
        # A new label keeps the spelling in which it first came.
        recipe = replace(recipe, classes=tuple(dict.fromkeys([*recipe.classes, *(examples.labels or [])])))


def _known(recipe: Recipe) -> set[str]:
    return {*recipe.classes, *(word for how in recipe.encodings for word in how.categories)}


def _table_like(recipe: Recipe, path: Path, choices: Choices) -> Table:
    choices = replace(choices, missing=(*recipe.missing, *choices.missing))
    return Table(path, choices, recipe.inputs if recipe.named else (), _known(recipe))


def _without(columns: list[Column], recipe: Recipe | None, left_out: dict[str, str]) -> list[Column]:
    """Without the rows that close the table, which are added to `left_out`."""
    closing = roles.closing_rows(columns, _known(recipe) if recipe else ())
    left_out |= {f"row {columns[0].rows[row]}": closing[row] for row in sorted(closing)}
    chosen = ~np.isin(np.arange(len(columns[0])), list(closing))
    if not chosen.any():
        raise InputError(f"{columns[0].source}: it has no rows of data")
    return [column.take(chosen) for column in columns]


def _labels(column: Column, known: Sequence[str] = ()) -> list[str]:
    """Empty where one is missing."""
    if (broken := np.maximum(*(np.strings.find(column.cells, end) for end in "\r\n")) >= 0).any():
        raise column.complaint(int(broken.argmax()), "the label spans lines; is a quotation mark left open?")
    words = column.words(known)
    gaps = {word for word in set(words) if column.numeric and is_missing(word)}
    return ["" if word in gaps else word for word in words]


def _labelled(
    columns: list[Column], label: Column, left_out: dict[str, str], known: Sequence[str] = ()
) -> tuple[list[Column], list[str]]:
    """The rows that have a label, and their labels. The others are added to `left_out`."""
    labels = _labels(label, known)
    chosen = np.array(list(map(bool, labels)))
    left_out |= {f"row {row}": "it has no label" for row in label.rows[~chosen]}
    return [column.take(chosen) for column in columns], list(filter(None, labels))


def _layout(columns: list[Column], recipe: Recipe, headed: bool) -> tuple[list[int], int | None]:
    """The indices of the inputs and the label: by name if both tables have headers, or else by position."""
    if headed and recipe.named:
        inputs = named_inputs(columns, recipe)
        others = [column for column in columns if column not in inputs]
        (label,) = by_name(others, [recipe.label]) if recipe.label else [None]
        if not recipe.label:  # it was fitted in Python, to labels that had no name
            label = next((c for c in others if set(c.words(recipe.classes)) <= set(recipe.classes)), None)
        return [column.place - 1 for column in inputs], None if label is None else label.place - 1

    def fits(layout: Sequence[str | None]) -> bool:
        """Its width must match, and its labels, if they are numbers, must be mostly among the classes."""
        if len(layout) != len(columns) or recipe.label not in layout:
            return len(layout) == len(columns)
        label = columns[layout.index(recipe.label)]
        words = label.words(recipe.classes)
        strange = sum(bool(word) and word not in recipe.classes for word in words)
        return not (label.numeric and recipe.classes) or 2 * strange <= len(words)

    names, source = recipe.input_names, columns[0].source
    unlabelled = [name for name in recipe.columns if name != recipe.label]
    layouts: list[Sequence[str | None]] = [recipe.columns, names, unlabelled, (*names, recipe.label)]
    if roles.headed_label(columns[0]) or _label_leads_pixels(columns, recipe):
        layouts.insert(0, (recipe.label, *names))
    plain = next(filter(fits, layouts), None)
    if (plain is None or plain[0] in names) and (
        roles.numbering(columns[0]) or (headed and not columns[0].heading)
    ):
        numbered = next(filter(fits, ([None, *layout] for layout in layouts)), None)
        if plain and numbered:
            raise InputError(f"{source}: column 1 may be an input or only number the rows; remove it if so")
        plain = plain or numbered
    if plain is None:
        raise InputError(
            f"{source}: it has {len(columns):,} columns, but the net takes {len(names):,} inputs"
            + (", and the extra column does not hold its classes" if len(columns) == len(names) + 1 else "")
        )
    places = {name: index for index, name in enumerate(plain)}
    return [places[name] for name in names], places.get(recipe.label)


def _label_leads_pixels(columns: list[Column], recipe: Recipe) -> bool:
    """Tables of pixels often start with the label, and the blank corner at their end passes for class 0."""
    if recipe.columns or 1 in recipe.shape or roles.numbering(columns[0]):
        return False
    first, last = (set(columns[end].words(recipe.classes)) - {""} for end in (0, -1))
    return first <= set(recipe.classes) and len(first) > len(last)


def _matched(
    columns: list[Column],
    layout: tuple[list[int], int | None],
    recipe: Recipe,
    labelled: bool,
    left_out: dict[str, str],
) -> Examples:
    (inputs, label), labels = layout, None
    if label is None and labelled:
        raise InputError(
            f"{columns[0].source}: it has no column of labels, such as the training data's {recipe.label!r}"
        )
    if label is not None and labelled:
        columns, labels = _labelled(columns, columns[label], left_out, recipe.classes)
    elif label is not None and not all(labels := _labels(columns[label], recipe.classes)):
        labels = None
    used = {*inputs, label}
    left_out |= {
        str(column): "the net has no such input" for n, column in enumerate(columns) if n not in used
    }
    name = "" if label is None else column_names(columns)[label]
    return _examples([columns[index] for index in inputs], labels, recipe, left_out, name)


def _examples(
    inputs: list[Column], labels: list[str] | None, recipe: Recipe, left_out: dict[str, str], label: str
) -> Examples:
    values, notes = encode(inputs, recipe)
    origins = [f"{inputs[0].source}, row {row}" for row in inputs[0].rows.tolist()]
    return Examples(values, labels, origins, recipe, left_out, notes, label=label)
