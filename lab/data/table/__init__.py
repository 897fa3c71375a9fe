"""Reading a table of numbers from a CSV file, and naming the row and column of whatever is wrong with it.

The `csv` module splits the rows. The separator is the one that yields the most numbers, because
`csv.Sniffer` and other general detectors take a decimal comma for it, or are misled by a title.
"""

import csv
import itertools
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from aplysia.golden.errors import InputError
from aplysia.lab.data.table.cells import evident_mark, is_missing, is_number, number
from aplysia.lab.data.table.header import find_data, usual

MAX_LINE = 4_000_000
"""The most characters in one line."""

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

_MARKS = {"point": ".", "comma": ","}
_SEPARATORS = "\t;|, "
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 50_000
_LARGEST = 1e150
"""Scaling squares the values."""


class Table:
    """A CSV file, read row by row. Its form is worked out from the first rows.

    `names` are columns that the caller expects; a row that holds them all is the header. `decimal` is
    "point" or "comma", for a file that does not show which it uses.
    """

    def __init__(
        self,
        path: Path,
        names: Collection[str] = (),
        decimal: str | None = None,
        text_hint: str = "; for a column of text, use --label or --ignore",
    ) -> None:
        if decimal not in (None, *_MARKS):
            raise InputError(f"decimal must be 'point' or 'comma', not {decimal!r}")
        self.path, self._text_hint = path, text_hint
        lines = self._first_lines()
        self._separator = max(_SEPARATORS, key=lambda separator: self._fit(lines, separator))
        sample = list(self._split(lines, self._separator))
        start, header = find_data([cells for _, cells in sample], names)
        if all(cells == header for _, cells in sample[start:]):
            raise InputError(f"{path}: it has no rows of data")
        self._first_row, self._header = sample[start][0], header
        body = [cells for _, cells in sample[start:]]

        usual_end = usual(max(i for i, cell in enumerate(cells) if cell) for cells in body)
        filled = [i for cells in [header or [], *body] for i, cell in enumerate(cells) if cell]
        last_named = max((i for i, cell in enumerate(header or []) if cell), default=0)
        self._left, self._right = min(filled), max(usual_end, last_named) + 1
        self.header = None if header is None else self._fitted(header)
        """The columns' names, if the file gives them."""
        self.width = self._right - self._left
        self._mark = _MARKS[decimal] if decimal else evident_mark(body, self._separator)

    def rows(self) -> Iterator[Row]:
        """Every row of data, with exactly `width` cells."""
        for row, cells in self._split(self._lines(), self._separator):
            if row < self._first_row or cells == self._header:
                continue
            if any(cells[: self._left]) or any(cells[self._right :]):
                raise InputError(f"{self.path}, row {row}: it has more than the table's {self.width} columns")
            yield row, self._fitted(cells)

    def numbers(self, row: Row, columns: list[int]) -> list[float]:
        """Some of a row's cells as numbers. One that is not is refused with its row and column."""
        cells = [row[1][column] for column in columns]
        text = "".join(cells)
        if "_" not in text and (self._mark == "." or "." not in text):
            with suppress(ValueError):  # the quick way, for cells that are all plain
                plain = [cell.replace(",", ".") for cell in cells] if self._mark == "," else cells
                values = list(map(float, plain))
                if sum(map(abs, values)) < _LARGEST:
                    return values
        return [self._number(row, column) for column in columns]

    def complaint(self, row: Row, column: int, cause: str) -> InputError:
        name = f" ({self.header[column][:40]!r})" if self.header and self.header[column] else ""
        return InputError(f"{self.path}, row {row[0]}, column {column + 1}{name}: {cause}")

    def _number(self, row: Row, column: int) -> float:
        cell = row[1][column]
        readings = {number(cell, mark) for mark in self._mark or ".,"}
        value = max((reading for reading in readings if reading is not None), default=None)
        if is_missing(cell):
            cause = "the value is missing; fill it in or remove the row"
        elif len(readings - {None}) > 1:
            cause = f"{cell} can be read in two ways; give --decimal point or --decimal comma"
        elif value is None and is_number(cell):
            cause = f"{cell} has another decimal mark than the rest of the table"
        elif value is None:
            cause = f"{cell[:40]!r} is not a number{self._text_hint}"
        elif not abs(value) < _LARGEST:
            cause = f"{cell[:40]} is larger than the limit of {_LARGEST:g}"
        else:
            return value
        raise self.complaint(row, column, cause)

    def _fitted(self, cells: list[str]) -> list[str]:
        return cells[self._left : self._right] + [""] * (self._right - max(len(cells), self._left))

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
            while line := file.readline(MAX_LINE + 1):
                if "\0" in line:
                    raise InputError(f"{self.path}: not UTF-8 text; save the table as CSV in UTF-8")
                if len(line) > MAX_LINE:
                    raise InputError(
                        f"{self.path}: a line is longer than the limit of {MAX_LINE:,} characters"
                    )
                yield unicodedata.normalize("NFC", line)

    def _first_lines(self) -> list[str]:
        lines, filled, characters = [], 0, 0
        for line in self._lines():
            lines.append(line)
            filled, characters = filled + bool(line.strip(_SEPARATORS + "\r\n")), characters + len(line)
            if filled >= _SAMPLE_LINES or (characters > _SAMPLE_CHARACTERS and filled >= 20):
                break
        return lines

    def _split(self, lines: Iterable[str], separator: str) -> Iterator[Row]:
        """The rows that are not empty."""
        row = 0
        try:
            for row, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
                if any(stripped := list(map(str.strip, cells))):
                    yield row, stripped
        except csv.Error as error:
            raise InputError(f"{self.path}, row {row + 1}: {error}; is a quotation mark left open?") from None

    def _fit(self, lines: list[str], separator: str) -> tuple[int, bool]:
        """How many numbers a usual row has with this separator, and whether it parts the row at all."""
        try:
            rows = [cells for _, cells in itertools.islice(self._split(lines, separator), 50)]
        except InputError:
            return -1, False
        return usual(sum(map(is_number, cells)) for cells in rows), usual(map(len, rows)) > 1
