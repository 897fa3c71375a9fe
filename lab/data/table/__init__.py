"""Finding the table in a text file or a workbook, and giving it as columns.

The `csv` module splits the rows. The separator is the one that yields the most numbers, because
`csv.Sniffer` and other general detectors take a decimal comma for it, or are misled by a title.
"""

import csv
import io
import itertools
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.lab.data.recipe import Choices, check_size
from aplysia.lab.data.table.cells import evident_mark, is_number
from aplysia.lab.data.table.column import TEXT, Column, plain_numbers
from aplysia.lab.data.table.header import Row, Top, extent, usual
from aplysia.lab.data.table.workbook import WORKBOOKS, read_sheet
from aplysia.lab.files import named, open_text

MAX_LINE = 4_000_000
"""The most characters in one line."""

_MARKS = {"point": ".", "comma": ","}
_SEPARATORS = "\t;|, "
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 500, 100_000
_BLOCK_CELLS = _CHUNK = 1 << 16


class _Block(NamedTuple):
    """Some rows: their numbers, their text, and each column's `plain_numbers`."""

    rows: list[int]
    cells: NDArray[Any]
    numbers: list[Any]


class Table:
    """A table whose layout is worked out from its first rows.

    `names` are columns that the caller expects, and `known` are words that it expects among the data.
    """

    def __init__(
        self, path: Path, choices: Choices, names: Collection[str] = (), known: Collection[str] = ()
    ) -> None:
        if choices.decimal not in (None, *_MARKS):
            raise InputError(f"decimal must be 'point' or 'comma', not {choices.decimal!r}")
        if path.is_fifo():  # each opening would take rows that the next one then lacks
            raise InputError(f"{path}: it is a pipe, but a table is read more than once; save it to a file")
        self.path, self.source, self._missing = path, str(path), choices.missing
        self.left_out: dict[str, str] = {}
        """Other sheets, and the rows above the data, each with the reason."""
        mark, self._separator, self._sheet = _MARKS.get(choices.decimal or ""), ",", None
        if path.suffix.lower() in WORKBOOKS:
            name, self._sheet, others = read_sheet(path, choices.worksheet, names, mark or ".")
            self.left_out |= {f"sheet {other!r}": f"the table is in {name!r}" for other in others}
            sample = self._sheet[:_SAMPLE_LINES]
        else:
            lines = self._first_lines()
            self._separator = max(_SEPARATORS, key=lambda separator: self._fit(lines, separator))
            sample = list(self._split(lines, self._separator))
        with named(path):
            start, header = Top(sample, known).find(names, choices.header) if sample else (0, None)
        body = [cells for _, cells in sample[start:] if cells != header]
        if not body:
            raise InputError(f"{path}: it has no rows of data")
        self._first_row, self._repeat = sample[start][0], header
        self.left_out |= {f"row {n}": "a title or units" for n, cells in sample[:start] if cells != header}

        self._right = usual(map(extent, body))
        if header and header[0] == "#" and extent(header) == self._right + 1:
            header = header[1:]  # NumPy writes it as a comment
        if header and len(header) == self._right - 1 and _row_names(body):
            header = ["", *header]  # R gives its row names no heading
        self._left = min(
            next(n for n, cell in enumerate(cells) if cell) for cells in [header or body[0], *body]
        )
        fuller = [
            n for n, count in enumerate(np.bincount(list(map(extent, body)))) if 10 * count > len(body) + 9
        ]
        self._right = max(self._right, extent(header) if header else max(fuller, default=0))
        self.width = self._right - self._left
        self.header = None if header is None else self._fitted(header)
        """The columns' names, if the file gives them."""
        self._mark = mark or evident_mark(body, self._separator)

    def columns(self, most_rows: int | None = None) -> list[Column]:
        """The whole table, or that many of its rows."""
        blocks, rows = [], 0
        for block in self._blocks(most_rows):
            blocks.append(block)
            check_size(self.path, rows := rows + len(block.rows), self.width - 1 or 1)
        return self._columns(blocks)

    def blocks(self) -> Iterator[list[Column]]:
        """The same a few rows at a time, which for a text file takes constant memory.

        A short last block joins the one before, so that totals at the foot have rows above them.
        """
        held: list[_Block] = []
        for block in self._blocks(None):
            if held and len(block.rows) == len(held[0].rows):
                yield self._columns([held.pop()])
            held.append(block)
        yield self._columns(held)

    def _columns(self, blocks: list[_Block]) -> list[Column]:
        rows, columns = np.concatenate([block.rows for block in blocks]), []
        for n, heading in enumerate(self.header or [""] * self.width):
            cells, parts = np.concatenate([b.cells[:, n] for b in blocks]), [b.numbers[n] for b in blocks]
            numbers = None if any(part is None for part in parts) else np.concatenate(parts)
            columns.append(
                Column.of(heading, n + 1, self.source, rows, cells, self._mark, self._missing, numbers)
            )
        return columns

    def _blocks(self, most_rows: int | None) -> Iterator[_Block]:
        rows, width = itertools.islice(self._rows(), most_rows), self.width
        while True:
            # One flat list, since a list for each row would keep the garbage collector busy.
            places, texts = [], []
            for row, cells in itertools.islice(rows, max(64, _BLOCK_CELLS // width)):
                places.append(row)
                texts += cells
            if not places:
                return
            numbers = [plain_numbers(texts[n::width], self._mark) for n in range(width)]
            yield _Block(places, np.array(texts, TEXT).reshape(-1, width), numbers)

    def _rows(self) -> Iterator[Row]:
        """Every row of data, with exactly `width` cells."""
        for row, cells in self._sheet or self._split(self._lines(), self._separator):
            if row < self._first_row or cells == self._repeat:
                continue
            if self._left or len(cells) != self._right:
                if any(cells[: self._left]) or any(cells[self._right :]):
                    raise InputError(
                        f"{self.path}, row {row}: it has more than the table's {self.width} columns"
                    )
                cells = self._fitted(cells)
            yield row, cells

    def _fitted(self, cells: list[str]) -> list[str]:
        return cells[self._left : self._right] + [""] * (self._right - max(len(cells), self._left))

    def _lines(self) -> Iterator[str]:
        """They are checked many at a time, which is far quicker for short ones."""
        with open_text(self.path, newline="") as file:
            while text := file.read(_CHUNK) + file.readline(MAX_LINE + 1):
                if "\0" in text:
                    raise InputError(f"{self.path}: not text, a workbook, an .npz file or an IDX file")
                lines = io.StringIO(unicodedata.normalize("NFC", text), newline="").readlines()
                if len(lines[-1]) > MAX_LINE or len(text) > _CHUNK + MAX_LINE:
                    raise InputError(
                        f"{self.path}: a line is longer than the limit of {MAX_LINE:,} characters"
                    )
                yield from lines

    def _first_lines(self) -> list[str]:
        lines, filled, characters = [], 0, 0
        for line in self._lines():
            lines.append(line)
            filled, characters = filled + bool(line.strip(_SEPARATORS + "\r\n")), characters + len(line)
            if filled >= _SAMPLE_LINES or (characters > _SAMPLE_CHARACTERS and filled >= 30):
                break
        return lines

    def _split(self, lines: Iterable[str], separator: str) -> Iterator[Row]:
        """The rows that are not empty."""
        row = 0
        try:
            for row, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
                if words := (text := "".join(cells)).split(maxsplit=1):
                    yield row, cells if words[0] == text else list(map(str.strip, cells))
        except csv.Error as error:
            raise InputError(f"{self.path}, row {row + 1}: {error}; is a quotation mark left open?") from None

    def _fit(self, lines: list[str], separator: str) -> tuple[bool, int]:
        """Whether this parts a usual row; and its numbers, less the cells that hold another separator."""
        try:
            rows = [cells for _, cells in itertools.islice(self._split(lines, separator), 100)][-50:]
        except InputError:
            return False, -MAX_LINE
        others = set(_SEPARATORS) - {separator, " "}
        scores = (sum(is_number(cell) or -bool(others & set(cell)) for cell in cells) for cells in rows)
        return usual(map(len, rows)) > 1, usual(scores)


def _row_names(body: list[list[str]]) -> bool:
    """Whether the first cells all differ, and are words or whole numbers."""
    firsts = {cells[0] for cells in body}
    return len(firsts) == len(body) and all(cell.isdecimal() or not is_number(cell) for cell in firsts)
