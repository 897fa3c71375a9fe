"""Where a table's data starts, below any titles, header and units. The header is unlike the rows below it."""

import itertools
import statistics
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.lab.data.table.cells import is_number, is_word, number, value_of

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

_MOST_ABOVE = 60
"""Rows above the data."""


def usual(counts: Iterable[int]) -> int:
    """The commonest count, or the largest of several as common."""
    return max(statistics.multimode(counts), default=0)


def extent(cells: list[str]) -> int:
    """How many cells there are, up to the last that is filled."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1]), 0)


class Top:
    """The first rows of a table. `known` are words that the caller knows for data."""

    def __init__(self, rows: list[Row], known: Collection[str]) -> None:
        self._rows, self._known = rows, {word.casefold() for word in known}
        width = usual(extent(cells) for _, cells in rows)
        self._filled = usual(sum(map(bool, cells)) for _, cells in rows[-200:])
        self._grid = [(cells + [""] * width)[:width] for _, cells in rows]
        later = self._grid[len(rows) // 2 :][:50] if len(rows) > 100 else self._grid[len(rows) // 3 :]
        kinds = [(sum(map(is_number, c)), sum(map(is_word, c))) for c in zip(*later, strict=True)]
        self._numeric = [n for n, (numbers, words) in enumerate(kinds) if numbers >= max(1, words)]
        self._texts = [n for n, (numbers, words) in enumerate(kinds) if numbers < words]
        self._repeating = [n for n in self._texts if len({cells[n] for cells in later}) < len(later)]

    def find(self, names: Collection[str], headed: bool | None) -> tuple[int, list[str] | None]:
        """The index of the first row of data, and the header. A row that has all `names` is the header."""
        rows, wanted = [cells for _, cells in self._rows[:_MOST_ABOVE]], {n.strip().casefold() for n in names}
        wide = [n for n, cells in enumerate(rows) if sum(map(bool, cells)) > self._filled // 2]
        wide = [n for n in wide if not rows[n][0].lower().startswith("@attribute")] or [0]  # as Weka writes
        first = next((n for n in wide if self._like_data(n)), None)
        above = [n for n in wide if first is None or n < first] if self._numeric else []
        worded = [n for n in above if self._words(n) > self._numbers(n) and not self._recurs(n)]
        header = next(
            (n for n, row in enumerate(rows) if wanted and wanted <= set(map(str.casefold, row))), None
        )
        if header is None and worded:
            header = max(worded, key=self._fitness)
        if header is None:
            full = [n for n in wide if sum(map(bool, rows[n])) >= self._filled - 1] or wide
            fuller = [n for n in full[:3] if first is None or n <= first] or [first or 0]
            top = max(fuller, key=lambda n: min(extent(rows[n]), self._filled))
            if headed is None:
                headed = self._names_like_data(top)
            if not headed:
                sparse = (
                    n for n in range(top) if (self._numbers(n) or self._recurs(n)) and not self._words(n)
                )
                return next(sparse, top), None
            header = top
        if headed is False:
            return header, None
        start = header + 1
        while start < (first or 0) and not (self._numbers(start) or self._recurs(start)):
            start += 1  # units, or a ruled line
        return start, rows[header]

    def _words(self, row: int) -> int:
        """In columns of numbers."""
        return sum(is_word(self._grid[row][n]) for n in self._numeric)

    def _numbers(self, row: int) -> int:
        return sum(is_number(self._grid[row][n]) for n in self._numeric)

    def _like_data(self, row: int) -> bool:
        return 2 * self._numbers(row) >= len(self._numeric) and not self._words(row)

    def _fitness(self, row: int) -> tuple[bool, int, bool]:
        """As a header, beside titles and units: it is no comment, names most, and has no gap below it."""
        number, cells = self._rows[row]
        touches = any(below == number + 1 for below, _ in self._rows[row + 1 : row + 2])
        return not cells[0].startswith("# "), len(set(cells) - {""}), touches

    def _below(self, row: int) -> list[list[str]]:
        """Without repeats of it, as when files are joined."""
        return [cells for cells in self._grid[row + 1 :] if cells != self._grid[row]]

    def _recurs(self, row: int) -> bool:
        """Whether it is like the data in its columns of text: half its words there are met again."""
        cells, below = self._grid[row], self._below(row)
        again = [
            cells[n].casefold() in self._known or any(other[n] == cells[n] for other in below)
            for n in self._repeating or self._texts
            if cells[n]
        ]
        return 2 * sum(again) >= max(1, len(again))

    def _names_like_data(self, row: int) -> bool:
        """Whether a row such as 2019,2020,2021,outcome is a header. That takes two signs of it."""
        cells, below = self._grid[row], self._below(row)
        if self._recurs(row) or (self._numeric and len(below) < 2):
            return False
        if not self._numeric:
            return True
        word = bool(self._words(row)) or any(is_word(cells[n]) for n in self._repeating)
        columns = [n for n in self._numeric if is_number(cells[n])]
        mark = (
            "," if any(number(r[n], ".") is None and "," in r[n] for r in below[:9] for n in columns) else "."
        )
        values = np.array([[value_of(r[n], mark) for n in columns] for r in [cells, *below[:50]]])
        values[np.isinf(values)] = np.nan
        ours, theirs = values[0], values[1:]
        low, high = np.fmin.reduce(theirs), np.fmax.reduce(theirs)
        far = (ours < 2 * low - high) | (ours > 2 * high - low)
        plain = [cells[n].isdecimal() and not any(r[n].isdecimal() for r in below[:50]) for n in columns]
        unlike = 2 * far.sum() >= max(1, len(columns)) or 2 * sum(plain) > len(columns)
        steady = _steadiness(ours) * (2 * sum(_steadiness(other) > 0 for other in theirs) < len(theirs))
        if word and not (unlike or steady) and len(below) >= 20:
            raise InputError(
                f"row {self._rows[row][0]} may be a header or an example; give --header or --no-header"
            )
        return word + int(unlike) + steady >= 2


def _steadiness(values: NDArray[np.float64]) -> int:
    """As years or wavelengths go: 1 for a short run that could be chance, and 2 for one that could not."""
    steps = [round(later - earlier, 6) for earlier, later in itertools.pairwise(values)]
    if len(steps) < 2 or not (all(step > 0 for step in steps) or all(step < 0 for step in steps)):
        return 0
    even = len(set(steps)) == 1
    fewest = 3 if even and (values[0], steps[0]) == (0, 1) else 6 if even else 9  # pandas counts from 0
    return 2 if len(steps) >= fewest and not (values % 1).any() else int(even or len(steps) >= 4)
