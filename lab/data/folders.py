"""Folders of pictures or recordings as examples."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from aplysia.golden.errors import InputError, whole_number
from aplysia.lab.data import media
from aplysia.lab.data.recipe import SPLITS, TOP_HERTZ, Examples, Recipe, check_size, natural_order

_NOTES = {"", ".txt", ".md", ".csv", ".json", ".xml", ".db", ".ini"}


def kind_of(path: Path) -> Literal["table", "image", "sound"]:
    """By the suffix of its name, or else by its content."""
    suffix = path.suffix.lower()
    if suffix in media.PICTURES or suffix in media.RECORDINGS:
        return "image" if suffix in media.PICTURES else "sound"
    if (suffix and suffix in _NOTES) or not path.is_file():
        return "table"
    return "image" if media.is_picture(path) else "sound" if media.is_recording(path) else "table"


def media_files(folder: Path, left_out: dict[str, str] | None = None) -> list[Path]:
    """The pictures and recordings under a folder. Hidden files are passed over, and notes are `left_out`."""
    files = list(_walk(folder, True, {} if left_out is None else left_out))
    if not files:
        raise InputError(f"{folder}: it holds no pictures or recordings")
    return files


def _walk(folder: Path, top: bool, left_out: dict[str, str]) -> Iterator[Path]:
    """In natural order. Other kinds of file may lie at the top, but among examples they would be lost."""
    for entry in sorted(folder.iterdir(), key=lambda entry: natural_order(entry.name)):
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if entry.is_dir():
            if top or not entry.is_symlink():  # a link further down could lead round in a circle
                yield from (files := list(_walk(entry, False, left_out)))
                if not files:
                    left_out[str(entry)] = "it holds no pictures or recordings"
        elif kind_of(entry) != "table":
            yield entry
        elif not top and entry.suffix.lower() not in _NOTES:
            raise InputError(f"{entry}: not a kind of picture or recording that can be read")
        else:
            left_out[str(entry)] = "it is no picture or recording"


def subfolders(folder: Path, files: list[Path]) -> list[str] | None:
    """The subfolder that each of a folder's files lies in, if they all lie in one."""
    depth = len(folder.parts)
    return [file.parts[depth] for file in files] if all(len(f.parts) > depth + 1 for f in files) else None


def labelled_files(folder: Path) -> tuple[list[Path], list[str], dict[str, str]]:
    """The files under a folder, the subfolder that each lies in, and what was left out."""
    left_out: dict[str, str] = {}
    files = media_files(folder, left_out)
    places = [file.parts[len(folder.parts) :] for file in files]
    for file, place in zip(files, places, strict=True):
        if len(place) == 1:
            raise InputError(f"{file}: it has no label; put each file in a subfolder named after its label")
        if len(place) > 2 and place[0].casefold() in SPLITS:
            raise InputError(
                f"{folder}: {place[0]!r} looks like a split, not a label; give {folder / place[0]}"
            )
    return files, [place[0] for place in places], left_out


def media_recipe(folder: Path, files: list[Path], side: int, spectrum: tuple[int, int]) -> Recipe:
    """Size the inputs to fit the training files."""
    if len(set(map(kind_of, files))) > 1:
        raise InputError(f"{folder}: it mixes pictures and recordings")
    if kind_of(files[0]) == "sound":
        shape = whole_number("segments", spectrum[0], 1, 256), whole_number("bands", spectrum[1], 1, 4096)
        return Recipe(
            kind="sound", shape=shape, top_hertz=min(TOP_HERTZ, min(map(media.sample_rate, files)) / 2)
        )
    usual = Counter(map(media.picture_shape, files[:: 1 + len(files) // 100])).most_common(1)[0][0]
    scale = min(1, whole_number("side", side, 1, 256) / max(usual))
    rows, columns = (max(1, round(length * scale)) for length in usual)
    return Recipe(kind="image", shape=(3 * rows, columns), colour=True)


def read_media(recipe: Recipe, files: list[Path], labels: list[str] | None) -> Examples:
    check_size(files[0].parent, len(files), recipe.size)
    values = np.empty((len(files), recipe.size))
    rows, columns = recipe.shape
    for file, row in zip(files, values, strict=True):
        if kind_of(file) != recipe.kind:
            wanted = {"table": "rows of a CSV table", "image": "pictures", "sound": "recordings"}[recipe.kind]
            raise InputError(f"{file}: the net takes {wanted}")
        if recipe.kind == "sound":
            row[:] = media.read_spectrum(file, recipe.shape, recipe.top_hertz).ravel()
        elif recipe.colour:
            row[:] = media.read_picture(file, (rows // 3, columns)).ravel()
        else:
            row[:] = (media.GREY @ media.read_picture(file, recipe.shape).reshape(3, -1)).round(12)
    return Examples(values, labels, list(map(str, files)), recipe)


def without_needless_colour(examples: Examples) -> Examples:
    """Keep one plane of pictures that are all grey."""
    recipe = examples.recipe
    if not recipe.colour or np.ptp(planes := examples.values.reshape(-1, 3, recipe.size // 3), axis=1).any():
        return examples
    grey = replace(recipe, shape=(recipe.shape[0] // 3, recipe.shape[1]), colour=False)
    return replace(examples, values=planes[:, 0].round(12), recipe=grey)
