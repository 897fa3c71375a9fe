"""Numbers as people and spreadsheets write them: either decimal mark, grouped thousands, percentages."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable

_SAMPLE_CELLS = 5000
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"}
_FLAGS = {"true": 1.0, "false": 0.0}
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}%?")
"""1,234 and 1.234 may each be a thousand or about one."""
_NUMBER = {
    mark: re.compile(
        rf"[+-]?([1-9]\d{{0,2}}([{group}' \u00a0\u202f]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"([{mark}]\d*)?(e[+-]?\d+)?\s?%?"
    )
    for mark, group in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def number(cell: str, mark: str) -> float | None:
    """The value of a cell whose decimal mark is `mark`, or None if it is not a number."""
    cell = cell.lower().replace("\N{MINUS SIGN}", "-")
    if not _NUMBER[mark].fullmatch(cell):
        return _FLAGS.get(cell)
    value = float(re.sub(rf"[^\d{mark}e+-]", "", cell).replace(mark, "."))
    return value / 100 if cell.endswith("%") else value


def is_number(cell: str) -> bool:
    return bool(_NUMBER["."].fullmatch(cell)) or any(number(cell, mark) is not None for mark in ".,")


def evident_mark(rows: Iterable[list[str]], separator: str) -> str | None:
    """The decimal mark that the cells show, or else that the separator suggests."""
    marked = (cell for cells in rows for cell in cells if "." in cell or "," in cell)
    cells = set(itertools.islice(marked, _SAMPLE_CELLS))
    readable = ([mark for mark in ".," if number(cell, mark) is not None] for cell in cells)
    if votes := Counter(marks[0] for marks in readable if len(marks) == 1):
        return max(".,", key=lambda mark: votes[mark])
    seen = {"," if "," in cell else "." for cell in cells if _EITHER_MARK.fullmatch(cell)}
    suggested = "," if separator == ";" else "."
    return suggested if seen == {suggested} or (not seen and separator == ",") else None
