"""What a LILARTI net is being asked about: an example, a drawing, or values that were typed."""

import math
import re
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError, whole_number
from aplysia.lab.data.encoding import width
from aplysia.lab.data.recipe import Encoding, listed
from aplysia.lab.data.table.column import LARGEST
from aplysia.lab.workbench.course import Course
from aplysia.lab.workbench.words import Words

_PEN_PICTURES = 200


class Asking:
    """`values` is one example in the data's own units, and `origin` says where it came from."""

    def __init__(self, course: Course, words: Words) -> None:
        self._course, self._words, self._taken = course, words, 0
        form, coding, values = course.network.form, course.network.coding, course.training.values
        axis = None if form.pixels else 0
        self._low, self._high = low, high = np.asarray(values.min(axis)), np.asarray(values.max(axis))
        on_white = coding.uniform and coding.ramps["falling"][0]
        self._blank, self._contrast = (high, low - high) if on_white else (low, high - low)
        self._encodings = form.recipe.encodings or (Encoding(),) * form.recipe.size
        self._starts = np.cumsum([0, *(width([how]) for how in self._encodings)]).tolist()
        self._pen = _pen(self._ink(values[:_PEN_PICTURES])) if form.pixels else None
        self.sample()

    def sample(self) -> None:
        """Take the next example, from those held back if there are any."""
        course = self._course
        data, kind = (course.unseen, "held back") if len(course.unseen) else (course.training, "in training")
        row, self._taken = self._taken % len(data), self._taken + 1
        self.values = data.values[row].copy()
        self.origin = f"{short(data.origins[row])}, {kind}"
        self.label: list[int] | None = data.known_labels[row].tolist()

    def draw(self, ink: list[float]) -> None:
        if len(ink) != self.values.size:
            raise InputError(f"the picture takes {self.values.size:,} values of ink, not {len(ink):,}")
        self.values = self._blank + np.array(ink) * self._contrast
        self.origin, self.label = "your drawing", None

    def enter(self, number: int, value: float | str | None) -> None:
        number = whole_number("the input", number, 0, len(self._encodings) - 1)
        how, name = self._encodings[number], self._words.inputs[number]
        if how.categories and value is not None and value not in how.categories:
            raise InputError(f"{name} must be one of {listed(how.categories)}")
        if how.categories:
            encoded = [float(value == word) for word in how.categories]
        elif isinstance(value, str) or (value is None and not how.flagged):
            raise InputError(f"{name} must be a number")
        elif abs(value or 0) > LARGEST:
            raise InputError(f"{name} must be within {LARGEST:g} of 0")
        else:
            encoded = [how.fill if value is None else value, *[value is None] * how.flagged]
        self.values[self._starts[number] : self._starts[number + 1]] = encoded
        self.origin, self.label = "your values", None

    def picture(self) -> dict[str, Any]:
        shown = {"origin": self.origin, "label": self.label and self._words.answer(self.label)}
        if self._pen:
            return shown | {"ink": self._ink(self.values)[0].astype(np.float32), "pen": self._pen}
        return shown | {"fields": list(map(self._field, self._words.inputs, self._encodings, self._starts))}

    def _ink(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        ink = (values - self._blank) / (self._contrast or 1)
        return np.asarray(ink.clip(0, 1).reshape(-1, *self._course.network.form.recipe.shape))

    def _field(self, name: str, how: Encoding, start: int) -> dict[str, Any]:
        own = self.values[start : start + width([how])].tolist()
        if how.categories:
            word = how.categories[own.index(1)] if 1 in own else None
            return {"name": name, "value": word, "categories": how.categories}
        limits = float(self._low[start]), float(self._high[start])
        value = None if how.flagged and own[1] else own[0]
        return {"name": name, "value": value, "range": limits, "optional": how.flagged}


def short(origin: str) -> str:
    """A file's name without its folders, or an example's place without its file."""
    return re.sub(r".*, (?=(row|example) \d+$)", "", PurePath(origin).name)


def _pen(ink: NDArray[np.float64]) -> dict[str, Any]:
    """A pen whose lines look like those in these pictures, and the box that such a picture usually fills."""
    if not (np.any(ink % 1) and (ink > 0.5).any()):
        return {"width": 1, "grey": False, "box": None}
    padded = np.pad(ink, ((0, 0), (1, 1), (1, 1)))
    outline = np.hypot(np.diff(padded, axis=1)[:, :, 1:], np.diff(padded, axis=2)[:, 1:]).sum()
    left, top = (np.median((ink > 0.5).any(axis).argmax(1)) for axis in (1, 2))
    right, bottom = (np.median((ink > 0.5).any(axis)[:, ::-1].argmax(1)) for axis in (1, 2))
    box = [left, top, ink.shape[2] - left - right, ink.shape[1] - top - bottom]
    # A line's width is its area over its length, which is half its outline.
    return {"width": math.ceil(2 * ink.sum() / outline), "grey": True, "box": list(map(float, box))}
