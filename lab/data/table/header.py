"""Where a table's data starts, below any titles, header and units."""

import itertools
import statistics
from collections.abc import Collection, Iterable

from aplysia.lab.data.table.cells import is_missing, is_number, number

LABEL_NAMES = {"label", "class", "target", "category"}


def usual(counts: Iterable[int]) -> int:
    """The commonest count, or the largest of several as common."""
    return max(statistics.multimode(counts), default=0)


def find_data(rows: list[list[str]], names: Collection[str]) -> tuple[int, list[str] | None]:
    """The first of these rows that is data, and the header, if any. A row with all `names` is the header."""
    start, header = _find_header(rows, {name.casefold() for name in names})
    return start + bool(header and _is_units(rows[start:])), header


def _find_header(rows: list[list[str]], names: set[str]) -> tuple[int, list[str] | None]:
    for index, cells in enumerate(rows):
        if names and names <= {cell.casefold() for cell in cells}:
            return index + 1, cells
    numbers = [sum(map(is_number, cells)) for cells in rows]
    filled = [sum(not is_missing(cell) for cell in cells) for cells in rows]
    if not any(numbers):
        return (1, rows[0]) if rows else (0, None)
    width = usual(count for count, some in zip(filled, numbers, strict=True) if some)
    enough = usual(filter(None, numbers))
    if _names_in_numbers(rows[0], rows[1:]):
        return 1, rows[0]
    first = next((i for i in range(len(rows)) if numbers[i] >= enough and filled[i] >= width), 0)
    labels = {rows[index][-1] for index in range(first, len(rows)) if numbers[index]} - {""}
    for index in reversed(range(first)):
        wide = filled[index] >= max(min(2, width), width - 1)
        if wide and 2 * numbers[index] < filled[index] and rows[index][-1] not in labels:
            return index + 1, rows[index]
    if _names_in_numbers(rows[first], rows[first + 1 :]):
        return first + 1, rows[first]
    return next(index for index, count in enumerate(numbers) if count), None


def _is_units(rows: list[list[str]]) -> bool:
    """Whether the first of the rows under a header is one of words, such as cm or kg, above numbers."""
    if len(rows) < 2 or any(map(is_number, rows[0])) or not any(map(is_number, rows[1])):
        return False
    return not any(rows[0][-1] == cells[-1] != "" for cells in rows[1:]) and not all(
        map(is_missing, rows[0][:-1])
    )


def _names_in_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row that looks like data is a header, such as 0,1,2,3 or 400,410,420,class."""
    if len(below) < 2:
        return False
    numbered = cells if cells[0] else cells[1:]  # pandas leaves the corner above its index empty
    if len(numbered) > 3 and numbered == [str(column) for column in range(len(numbered))]:
        return True
    last, labels = cells[-1], {row[-1] for row in below}
    if last in labels or is_number(last) or is_missing(last):
        return False
    values = [number(cell, ".") for cell in cells[:-1] if cell]
    rising = all(a is not None and b is not None and a < b for a, b in itertools.pairwise(values))
    return last.casefold() in LABEL_NAMES or (rising and (len(values) >= 8 or all(map(is_number, labels))))
