"""Data that comes as arrays: data frames and NumPy's arrays in Python, and `.npz` and IDX files."""

import gzip
import math
import unicodedata
import warnings
import zlib
from collections.abc import Iterable
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.lab.data import media, roles
from aplysia.lab.data.encoding import column_names, encode, fitted, named_inputs, width
from aplysia.lab.data.recipe import Examples, Recipe, check_size
from aplysia.lab.data.table.column import LARGEST, TEXT, Column
from aplysia.lab.files import Archive, named

Reals = NDArray[np.float64]

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def checked_values(values: Any, gaps: bool = False) -> Reals:
    """As an array of numbers that can be scaled. With `gaps`, NaN is let through."""
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"values must be an array of numbers ({error})") from None
    if array.size and not -LARGEST <= array.min() <= array.max() <= LARGEST:
        sizes = np.abs(np.atleast_1d(array))
        if len(bad := np.argwhere(sizes > LARGEST if gaps else ~(sizes <= LARGEST))):
            raise InputError(f"the value at {bad[0].tolist()} is not a number within {LARGEST:g} of 0")
    return array


def class_names(labels: Iterable[object]) -> tuple[str, ...]:
    """Labels as text, with 1.0 as 1, so that a class has one name in any array or table."""

    def name(label: object) -> str:
        if isinstance(label, float | np.floating) and label.is_integer():
            return str(int(label))
        return label.decode(errors="replace") if isinstance(label, bytes) else str(label)

    return tuple(map(name, labels))


def is_frame(values: object) -> bool:
    return hasattr(values, "columns")


def table_of(values: Any, label: str = "") -> tuple[Reals, Recipe]:
    """A data frame or rows of numbers as training inputs. Every column of numbers is taken."""
    columns = _columns(values)
    names, inputs = column_names(columns), []
    for column in columns:
        if column.wordy.any() and (why := roles.no_input(column, headed=False)):
            warnings.warn(f"{column} is left out: {why}", stacklevel=3)
        else:
            inputs.append(column)
    if not inputs:
        raise InputError("the data has no column of numbers or categories")
    encodings = tuple(map(fitted, inputs))
    recipe = Recipe(
        kind="table",
        shape=(1, width(encodings)),
        columns=tuple(names),
        named=any(column.heading for column in columns),
        inputs=tuple(names[column.place - 1] for column in inputs),
        encodings=encodings,
        label="" if label in names else label,
    )
    plain = not is_frame(values) and not any(recipe.flags)
    return checked_values(values) if plain else encode(inputs, recipe)[0], recipe


def values_like(recipe: Recipe, values: Any) -> Reals:
    """Later values as the net takes them. A data frame is matched by name, and an array by position."""
    if not is_frame(values):
        array = checked_values(values, gaps=bool(recipe.encodings))
        if not recipe.encodings or array.ndim != 2 or array.shape[1] != len(recipe.inputs):
            return checked_values(array)  # it is encoded already, as the values of `Data` are
        if recipe.size == len(recipe.inputs) and not np.isnan(array).any():
            return array
    return _encoded(_columns(values, recipe.missing), recipe)


def recoded(values: Reals, theirs: Recipe, ours: Recipe) -> Reals:
    """A table that was encoded on its own, with our order of columns, our categories and our medians."""
    alike = (theirs.inputs, theirs.encodings) == (ours.inputs, ours.encodings)
    if alike or not (theirs.encodings and ours.inputs and (theirs.named or any(theirs.flags))):
        return values
    columns, first, rows = [], 0, np.arange(1, len(values) + 1)
    for place, (name, how) in enumerate(zip(theirs.inputs, theirs.encodings, strict=True), 1):
        part = values[:, first : (first := first + width([how]))]
        if how.categories:
            cells = np.array([*how.categories, "(rare)"], TEXT)[np.c_[part, ~part.any(axis=1)].argmax(axis=1)]
        else:
            cells = np.where(part[:, 1:].any(axis=1), np.nan, part[:, 0])
        columns.append(Column.of(name * theirs.named, place, "the data", rows, cells, missing=ours.missing))
    return _encoded(columns, ours)


def _encoded(columns: list[Column], recipe: Recipe) -> Reals:
    if recipe.named and any(column.heading for column in columns):
        columns = named_inputs(columns, recipe)
    elif len(columns) != len(recipe.input_names):
        names = [name for name in recipe.columns if name != recipe.label]
        if len(columns) != len(names):
            raise InputError(
                f"the data has {len(columns):,} columns, but the net takes {len(recipe.input_names):,}"
            )
        columns = [columns[names.index(name)] for name in recipe.inputs]
    return encode(columns, recipe)[0]


def _columns(values: Any, missing: tuple[str, ...] = ()) -> list[Column]:
    if is_frame(values):
        names = list(values.columns)
        arrays = [
            np.asarray(values.iloc[:, n] if hasattr(values, "iloc") else values[name])
            for n, name in enumerate(names)
        ]
    else:
        arrays = list(checked_values(values, gaps=True).T)
        names = list(range(len(arrays)))
    if not arrays:
        raise InputError("the data has no columns")
    named, rows, columns = names != list(range(len(names))), np.arange(1, len(arrays[0]) + 1), []
    for place, (name, array) in enumerate(zip(names, arrays, strict=True), 1):
        if array.dtype.kind in "biuf":
            cells = array.astype(np.float64)
        else:
            cells = np.array(["" if cell is None else str(cell).strip() for cell in array], TEXT)
        heading = unicodedata.normalize("NFC", str(name).strip()) if named else ""
        columns.append(Column.of(heading, place, "the data", rows, cells, missing=missing))
    return columns


def is_array_file(path: Path) -> bool:
    if path.suffix.lower() == ".npz":
        return True
    with path.open("rb") as file:
        start = file.read(3)
    return start[:2] == b"\x1f\x8b" or (len(start) == 3 and start[:2] == b"\0\0" and start[2] in _IDX_TYPES)


def read_arrays(path: Path, labelled: bool, like: Recipe | None = None) -> Examples:
    """An `.npz` file's `x` and `y`, or an IDX file and the labels beside it. Images stay images."""
    x, y, label = (_npz if path.suffix.lower() == ".npz" else _idx_pair)(path, labelled)
    notes = []
    if x.ndim not in (2, 3, 4) or not x.size or x.dtype.kind not in "biuf":
        raise InputError(
            f"{path}: it must hold rows of numbers or a stack of images, not {x.dtype} of {x.shape}"
        )
    labels = None if y is None else _label_names(path, y, len(x))
    origins = [f"{path}, example {number}" for number in range(1, len(x) + 1)]
    with named(path):
        if x.ndim == 2 and (like is None or like.kind != "image"):
            values, recipe = table_of(x, label) if like is None else (values_like(like, x), like)
            if values.shape[1] != recipe.size:
                raise InputError(f"its rows have {x.shape[1]:,} values, but the net takes {recipe.size:,}")
            return Examples(values, labels, origins, recipe, label=label)
        images = _planes(x, like)
        white, (_, planes, rows, columns) = float(images.max()), images.shape
        recipe = like or Recipe(kind="table", shape=(planes * rows, columns), colour=planes == 3, label=label)
        flat = like and 1 in like.shape and like.size == planes * rows * columns
        if like and not flat and (planes * rows, columns) != like.shape:
            if like.encodings or like.kind == "sound":
                raise InputError("it holds images, and the net takes none")
            images = media.fitted_planes(images, like.shape, like.colour)
            notes = [f"its pictures of {rows} x {columns} pixels are resized"]
    return Examples(
        images.reshape(len(x), -1), labels, origins, recipe, notes=notes, white=white, label=label
    )


def _planes(x: NDArray[Any], like: Recipe | None) -> Reals:
    """Images as examples x planes x rows x columns, from either order of the axes."""
    if x.ndim == 2 and like:
        if x.shape[1] != like.size:
            raise InputError(f"its rows have {x.shape[1]:,} values, but the net takes {like.size:,}")
        x = x.reshape(len(x), *like.shape)
    if x.ndim == 4 and x.shape[3] in (1, 3):
        x = np.moveaxis(x, 3, 1)
    if x.ndim == 4 and x.shape[1] not in (1, 3):
        raise InputError(f"images must have one plane or three, not the shape {x.shape[1:]}")
    return checked_values(x if x.ndim == 4 else x[:, None])


def _label_names(path: Path, y: NDArray[Any], examples: int) -> list[str]:
    if y.ndim == 2 and y.shape[1] > 1 and np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all():
        y = y.argmax(axis=1)  # one-hot
    if y.size != examples or y.shape[:1] != (examples,):
        raise InputError(
            f"{path}: {examples:,} examples need as many labels, not an array of shape {y.shape}"
        )
    names = list(class_names(y.ravel().tolist()))
    for number, name in enumerate(names, 1):
        if name in ("", "nan"):
            raise InputError(f"{path}: the label of example {number} is missing")
    return names


def _npz(path: Path, labelled: bool) -> tuple[NDArray[Any], NDArray[Any] | None, str]:
    archive = Archive(path)
    names = {name.lower(): name for name in archive.names()}
    if "x" not in names or (labelled and "y" not in names):
        raise InputError(
            f"{path}: it needs the arrays `x` and `y`, but has {', '.join(names.values())[:200]}"
        )
    for name in sorted(names.keys() & {"x", "y"}):
        with archive.entry(names[name]) as (_, shape, _, dtype):
            check_size(path, 1, math.prod(shape))
            if dtype.hasobject:
                plain = "float" if name == "x" else "str"
                raise InputError(f"{path}: `{name}` holds Python objects; save {name}.astype({plain})")
    return archive.array(names["x"]), archive.array(names["y"]) if "y" in names else None, "y"


def _idx_pair(path: Path, labelled: bool) -> tuple[NDArray[Any], NDArray[Any] | None, str]:
    """MNIST's files come in pairs, such as t10k-images-idx3-ubyte and t10k-labels-idx1-ubyte."""
    x = _idx(path)
    if x.ndim == 1:
        raise InputError(
            f"{path}: it holds labels; give the file of images, and the labels are found beside it"
        )
    name = path.name.removesuffix(".gz").replace("images", "labels").replace(f"idx{x.ndim}", "idx1")
    for other in (path.with_name(name), path.with_name(f"{name}.gz")):
        if name != path.name.removesuffix(".gz") and other.is_file():
            return x, _idx(other), other.name
    if labelled:
        raise InputError(f"{path}: its labels must lie beside it, named with `labels` for `images`: {name}")
    return x, None, ""


def _idx(path: Path) -> NDArray[Any]:
    """Two zero bytes, the type, the number of axes, their big-endian lengths, and the values."""
    with path.open("rb") as stored:
        file: BufferedIOBase = gzip.GzipFile(fileobj=stored) if stored.peek(2)[:2] == b"\x1f\x8b" else stored
        try:
            first, second, kind, axes = file.read(4)
            if first or second or kind not in _IDX_TYPES:
                raise InputError(f"{path}: not an IDX file; if it holds a table, unpack it first")
            shape, dtype = (
                np.frombuffer(file.read(4 * axes), ">u4", axes).tolist(),
                np.dtype(_IDX_TYPES[kind]),
            )
            check_size(path, 1, math.prod(shape))
            return np.frombuffer(file.read(math.prod(shape) * dtype.itemsize + 1), dtype).reshape(shape)
        except InputError:
            raise
        except (ValueError, EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(f"{path}: not a whole IDX file") from None
