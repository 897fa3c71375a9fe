"""Cells as people and spreadsheets write them: numbers with either decimal mark, gaps, and words."""

import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

NO_WORD = {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"}
"""A missing word. A missing number has more spellings, since `none`, `Na` and `-` are fair names."""
_NO_NUMBER = re.compile(
    r"|[-\u2013\u2014.?*_/]+|[#<]?n[./]?[ad][.>]?|-?nan|nat|null|nil|none|missing|unknown|\\n|#[a-z/0]+[!?]"
)
_SAMPLE_CELLS, _VOTES = 5000, 500
_FLAGS = {"true": 1.0, "false": 0.0}
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}%?")
"""1,234 and 1.234 may each be a thousand or about one."""
_NUMBER = {
    mark: re.compile(
        rf"[+-]?([$€£¥]\s?-?)?([1-9]\d{{0,2}}([{group}'\u2019 \u00a0\u202f]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"([{mark}]\d*)?(e[+-]?\d+)?\s?[%$€£¥]?"
    )
    for mark, group in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    return bool(_NO_NUMBER.fullmatch(cell.casefold()))


def _signed(cell: str) -> str:
    """In lower case, with a plain minus for a typeset one or for an accountant's brackets."""
    cell = cell.lower().replace("\N{MINUS SIGN}", "-")
    return f"-{cell[1:-1]}" if cell.startswith("(") and cell.endswith(")") else cell


def number(cell: str, mark: str) -> float | None:
    """The value of a cell whose decimal mark is `mark`, or None if it is not a number."""
    if not _NUMBER[mark].fullmatch(cell := _signed(cell)):
        return _FLAGS.get(cell)
    value = float(re.sub(r"^[+-]-", "-", re.sub(rf"[^\d{mark}e+-]", "", cell)).replace(mark, "."))
    return value / 100 if cell.endswith("%") else value


def is_number(cell: str) -> bool:
    return bool(_NUMBER["."].fullmatch(cell)) or any(number(cell, mark) is not None for mark in ".,")


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def value_of(cell: str, mark: str | None) -> float:
    """NaN for a word or a gap, and infinity for a number that has two readings or the wrong decimal mark."""
    if "_" not in cell and (mark == "." or "." not in cell):
        try:
            return float(cell.replace(",", ".") if mark == "," else cell)
        except ValueError:
            pass
    readings = {value for each in mark or ".," if (value := number(cell, each)) is not None}
    return readings.pop() if len(readings) == 1 else math.inf if is_number(cell) else math.nan


def evident_mark(rows: Iterable[list[str]], separator: str) -> str | None:
    """The decimal mark that the cells show, or else that the separator suggests."""
    marked = (cell for cells in rows for cell in cells if "." in cell or "," in cell)
    cells = dict.fromkeys(itertools.islice(marked, _SAMPLE_CELLS))
    readable = ([mark for mark in ".," if _NUMBER[mark].fullmatch(cell)] for cell in map(_signed, cells))
    if votes := Counter(itertools.islice((marks[0] for marks in readable if len(marks) == 1), _VOTES)):
        return max(".,", key=lambda mark: votes[mark])
    seen = {"," if "," in cell else "." for cell in cells if _EITHER_MARK.fullmatch(cell)}
    suggested = "," if separator == ";" else "."
    return suggested if seen == {suggested} or (not seen and separator == ",") else None


def spelt_alike(words: Sequence[str], known: Sequence[str] = ()) -> list[str]:
    """One spelling for 1 and 1.0, or Setosa and setosa. Short words, such as A and a, stay apart."""
    spellings: dict[str, str] = {}
    meant = {}
    for word in [*known, *(word for word, _ in Counter(words).most_common())]:
        plain = re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(unicodedata.normalize("NFC", word).split()))
        plain = (
            f"{float(plain):.15g}" if re.fullmatch(r"-?\d\.\d+e\+0\d", plain) else plain
        )  # from np.savetxt
        key = unicodedata.normalize("NFKC", plain)
        key = key.casefold().removesuffix(".") if len(key) > 2 or key.casefold() == "no" else key
        spellings.setdefault(key, word if word in known else plain)
        meant[word] = word if word in known else spellings[key]
    return [meant[word] for word in words]
