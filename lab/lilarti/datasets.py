"""Labelled data to learn: the report's figures, scikit-learn's digits, arrays, and users' files."""

import functools
import numbers
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.ports import UNKNOWN as UNKNOWN
from aplysia.lab.data.arrays import checked_values, class_names, is_frame, table_of
from aplysia.lab.data.folders import kind_of
from aplysia.lab.data.reading import Reading
from aplysia.lab.data.recipe import Examples, Recipe
from aplysia.lab.extras import need
from aplysia.lab.lilarti import figures
from aplysia.lab.lilarti.user_data import Column, read_examples, read_like

BUILT_IN = ("figures", "digits")


@dataclass(frozen=True)
class Form:
    """What examples look like, and the questions that a net answers about them."""

    recipe: Recipe
    classes: tuple[tuple[str, ...], ...]
    """The possible answers to each question. Each question has an output sheet."""
    white: float | None = None
    """Images that came as numbers, not files: the value of a white pixel."""

    @property
    def pixels(self) -> bool:
        return self.recipe.kind == "image" or self.white is not None

    def name(self, answer: Iterable[int]) -> str:
        """One example's classes in words."""
        words = ["?" if n == UNKNOWN else names[n] for names, n in zip(self.classes, answer, strict=True)]
        return "I don't know" if all(n == UNKNOWN for n in answer) else " ".join(words)

    def names(self, answers: Ints) -> list[str]:
        """The same for each row."""
        return list(map(functools.cache(self.name), map(tuple, answers.tolist())))


@dataclass(frozen=True, eq=False)
class Data:
    """Examples and their labels, as `load_data` or `Data.of` makes them.

    `values` has a row for each example, in the data's own units. `labels` has its class numbers, with a
    column for each question. A question is one thing to be named, and most data has only one.
    """

    form: Form
    values: NDArray[np.float64]
    labels: Ints | None
    origins: Sequence[str]
    """A name for each example."""
    reading: Reading | None = None
    """What was taken from the user's file, if they came from one."""

    @classmethod
    def of(cls, values: ArrayLike, labels: ArrayLike) -> "Data":
        """Make data from a data frame, rows of numbers, or a stack of images.

        `labels` has one label for each example, or a row of them if there are several questions.
        """
        given, recipe = _checked_labels(labels), None
        array = values if is_frame(values) else checked_values(values, gaps=True)
        if np.ndim(array) == 2 and np.size(array):
            array, recipe = table_of(array, str(getattr(labels, "name", None) or ""))
        array = checked_values(array)
        if array.ndim not in (2, 3) or not array.size:
            raise InputError(
                f"values must be rows of numbers or a stack of images, not of shape {array.shape}"
            )
        if given.ndim not in (1, 2) or len(given) != len(array) or not given.size:
            raise InputError(
                f"{len(array):,} examples need as many labels, not an array of shape {given.shape}"
            )
        found = [np.unique(column, return_inverse=True) for column in given.reshape(len(given), -1).T]
        classes = tuple(class_names(names) for names, _ in found)
        images = Recipe(kind="table", shape=(array.shape[1], array.shape[-1]))
        form = Form(recipe or images, classes, None if recipe else float(array.max()))
        origins = [f"example {number}" for number in range(1, len(array) + 1)]
        return cls(form, array.reshape(len(array), -1), np.column_stack([n for _, n in found]), origins)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def known_labels(self) -> Ints:
        if self.labels is None:
            raise InputError("these examples have no labels")
        return self.labels

    def take(self, rows: Ints) -> "Data":
        labels = None if self.labels is None else self.labels[rows]
        return Data(self.form, self.values[rows], labels, [self.origins[row] for row in rows], self.reading)

    def split(self, examples: int | None = None, seed: int = 0) -> tuple["Data", "Data"]:
        """Return examples to train on, and the rest to test on.

        The first part has that many `examples`, or else three quarters. It is drawn by `seed`, with each
        label in proportion.
        """
        count = (
            -(-3 * len(self) // 4) if examples is None else whole_number("examples", examples, 1, len(self))
        )
        rng = np.random.default_rng([whole_number("seed", seed, 0, 2**63 - 1), 4])
        rows = rng.permutation(len(self))
        _, label, sizes = np.unique(self.known_labels[rows], axis=0, return_inverse=True, return_counts=True)
        rank = np.argsort(np.argsort(label, kind="stable")) - (np.cumsum(sizes) - sizes)[label]
        rows = rows[np.argsort(rank / sizes[label], kind="stable")]
        return self.take(rng.permutation(rows[:count])), self.take(np.sort(rows[count:]))


def _checked_labels(labels: ArrayLike) -> NDArray[Any]:
    """The labels as an array of one kind: all numbers, or else all text."""
    given = np.asarray(labels, object)
    for place, label in np.ndenumerate(given):
        if not isinstance(label, str | bytes | numbers.Real | np.bool_) or label != label:
            raise InputError(f"the label at {list(place)} is missing, or is neither text nor a number")
    if any(isinstance(label, str | bytes) for label in given.flat):
        return np.reshape(class_names(given.flat), given.shape)
    typed = np.asarray(labels)
    return np.array(given.tolist()) if typed.dtype == object else typed


def figure_data(shape: tuple[int, int] = (11, 11)) -> Data:
    """The report's 81 figures, each described by its A, B, C and D."""
    classes = tuple(
        tuple(f"{name}={value}" for value in values) for name, values in figures.PARAMETERS.items()
    )
    data = Data.of(figures.figures(shape), figures.LABELS)
    origins = [f"figure {number}" for number in range(1, len(data) + 1)]
    return replace(data, form=replace(data.form, classes=classes), origins=origins)


def digit_data() -> Data:
    """The 1,797 handwritten 8 x 8 digits that come with scikit-learn, by E. Alpaydin and C. Kaynak."""
    need("sklearn")
    from sklearn.datasets import load_digits

    digits = load_digits()
    return Data.of(digits.images, digits.target)


def load_data(
    source: str | Path,
    label: Column | None = None,
    ignore: Column | Sequence[Column] = (),
    decimal: str | None = None,
    **more: Any,
) -> Data:
    """Read labelled examples from a table, a file of arrays, or a folder of pictures or recordings.

    `source` is a path, or "figures" for the LILARTI report's 81 figures, or "digits" for scikit-learn's. In a
    table, `label` names the column of classes, and `ignore` the columns that are not inputs. `decimal` is
    "point" or "comma". Other keywords are those of `read_examples`.
    """
    if _built_in(source):
        if label or ignore:
            raise InputError(f"the {source} have no columns for --label or --ignore")
        return figure_data() if source == "figures" else digit_data()
    examples = read_examples(source, label, ignore, decimal, **more)
    return _as_data(Form(examples.recipe, (examples.classes,), examples.white), examples, source)


def load_like(form: Form, source: str | Path, labelled: bool = False, **choices: Any) -> Data:
    """More data for a net that learned examples of that form. A label that it never met is `UNKNOWN`."""
    if _built_in(source):
        data = figure_data(form.recipe.shape) if source == "figures" else digit_data()
        if data.form.classes != form.classes or data.form.recipe.size != form.recipe.size:
            raise InputError(f"the network was not trained on data like the {source}")
        return data
    path = Path(source)
    recipe = replace(form.recipe, classes=form.classes[0] if len(form.classes) == 1 else ())
    if form.white is not None and (path.is_dir() or kind_of(path) == "image"):
        examples = read_like(replace(recipe, kind="image"), [path], labelled)
        examples = replace(examples, values=examples.values * form.white)
    else:
        examples = read_like(recipe, [path], labelled, **choices)
        if form.white and (white := examples.values.max()) and not 1 / 8 < white / form.white < 8:
            raise InputError(
                f"{path}: its pixels run to {white:g}, but those that the net learned to {form.white:g}"
            )
    return _as_data(form, examples, source)


def _built_in(source: str | Path) -> bool:
    """Whether this names data that comes with aplysia. A folder that only holds results hides no data."""
    if source in BUILT_IN and any(Path(source).glob("*/*")):
        warnings.warn(
            f"using the built-in {source}; for the folder of that name, write ./{source}", stacklevel=3
        )
    return source in BUILT_IN


def _as_data(form: Form, examples: Examples, source: str | Path) -> Data:
    numberings = [{name: number for number, name in enumerate(names)} for names in form.classes]

    @functools.cache
    def numbered(label: str) -> list[int]:
        words = [label] if len(numberings) == 1 else [*label.split(), *[""] * len(numberings)]
        return [known.get(word, UNKNOWN) for known, word in zip(numberings, words, strict=False)]

    labels = np.array(list(map(numbered, examples.labels))) if examples.labels else None
    return Data(form, checked_values(examples.values), labels, examples.origins, Reading.of(source, examples))
