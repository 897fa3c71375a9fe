"""What each part of a table is for: the label, the inputs, and the rows and columns that are neither.

Content decides. A heading only chooses between readings that the content allows, and where it does not,
the reading stops and names the option that does.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np

from aplysia.golden.errors import InputError
from aplysia.lab.data.recipe import MAX_CLASSES, SPLITS, listed
from aplysia.lab.data.table.column import Column

MOST_CATEGORIES = 64
FEW = 20
"""Among fewer rows than this, a value that never repeats proves little."""

_SURE_LABEL = {"label", "labels", "target"}
_LABEL = {"class", "classes", "category", "species", "outcome", "diagnosis", "survived", "churn"}
_LABEL |= _SURE_LABEL
_LAST_LABEL = _LABEL | {"y", "kind", "type", "result", "group", "grade", "quality", "digit"}
_ID = re.compile(
    r"|unnamed \d+|id .*|.* n[or]|(.* )?((user|patient|sample|customer|row|u)?id|serial|rownames?)"
)
_PERHAPS_ID = re.compile(
    r"(.* )?([a-z]id|index|idx|number|num|n[or]|key|code|row|sample|record|case|subject|patient|obs)"
)
_DATE = re.compile(
    r"(\d{4}[-/.]\w{1,3}[-/.]\d\d?|\d\d?[-/.](\d\d?|[a-z]{3})[-/.]\d{2,4}|\d{4}-\d\d"
    r"|(\d\d? )?[a-z]{3,9}\.? (\d\d?,? )?(19|20)\d\d|\d\d?:\d\d)"
    r"([ t,:].*)?",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(r"[-+<>~]?\d[\d.,]*\s?[^\d\s]{1,6}")
_SUMMARY = re.compile(
    r"(\w+ )?(totals?|sum|summe|gesamt|average|avg|mean|mittelwert|moyenne|media|median|std|sd|stdev"
    r"|deviation|variance|min|max|minimum|maximum|count)\W*",
    re.IGNORECASE,
)
_LAST_ROWS = 12
_FEWEST_COUNTED = 5
"""So many rows that run 1, 2, 3 are numbered, not measured."""
_MOST_PLAIN_CODES = 5
"""A last column of more small numbers than this is as likely to count something as to name classes."""


def _heading(column: Column) -> str:
    """In plain words: PatientID and patient_id are both `patient id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.heading))).casefold()


def closing_rows(columns: Sequence[Column], known: Collection[str] = ()) -> dict[int, str]:
    """The last rows, by index, that sum up the table or remark on it, and any subtotals. `known` is data."""
    found: dict[int, str] = {}
    for column in columns:
        for word in column.counts if column.wordy.any() else ():
            once = column.counts[word] == 1 and word.casefold().removesuffix(" total") != word.casefold()
            if (once and word[:-6] in column.counts) or word.casefold() in ("subtotal", "sub-total"):
                found |= dict.fromkeys(np.flatnonzero(column.cells == word).tolist(), "it sums up other rows")
    numeric = [column for column in columns if column.numeric]
    for row in range(len(columns[0]) - 1, max(1, len(columns[0]) - 1 - _LAST_ROWS), -1):
        worded = [
            c for c in columns if c.wordy[row] and c.counts[c.cells[row]] == 1 and c.cells[row] not in known
        ]
        odd = [c.cells[row] for c in worded if c.numeric or 2 * _singles(c) <= len(c)]
        filled = sum(bool(column.cells[row]) for column in columns)
        figures = [column for column in numeric if np.isfinite(column.numbers[row])]
        if any(map(_SUMMARY.fullmatch, odd)) or _sums_up(figures, row, bool(odd)):
            found[row] = "it sums up other rows"
        elif worded and (filled == 1 < len(columns) or (not figures and any(c.numeric for c in worded))):
            found[row] = "a remark below the table"
        elif row not in found:
            break
    return found


def _singles(column: Column) -> int:
    return sum(count == 1 for count in column.counts.values())


def _sums_up(columns: list[Column], row: int, odd: bool) -> bool:
    """Whether each number of this row is the sum, or each the mean, of those above, to its own digits."""
    if row < 5 or len(columns) < 2:
        return False
    sums, means = [], []
    for column in columns:
        value, above = float(column.numbers[row]), column.numbers[:row]
        above = above[np.abs(above) < 1e150]
        digits = len(f"{value:.6f}".rstrip("0").partition(".")[2])
        is_sum, is_mean = (abs(value - above.sum() / n) <= 0.51 * 10**-digits for n in (1, len(above) or 1))
        if not (above.size and (is_sum or is_mean)):
            return False
        sums.append(is_sum and value > above.max())
        means.append(is_mean and (odd or (digits > 0 and not (above % 1).any())))
    return bool(sum(sums) > 1 or any(means))


def numbering(column: Column) -> bool | None:
    """Whether a column numbers the rows, or None if that and a measurement are both plausible."""
    values, heading = column.present, _heading(column)
    if column.wordy.any() or len(values) < 2 or not np.isfinite(values).all():
        return False
    steps, enough = np.diff(values), len(values) >= FEW // 2
    if not column.whole:  # a clock ticks far more evenly than sorted measurements rise
        return None if enough and np.abs(steps - steps.mean()).mean() < steps.mean() / 3 else False
    ordered = max(np.mean(steps > 0), np.mean(steps < 0)) >= 0.9
    different = len(np.unique(values))
    distinct = different >= 0.9 * len(values)
    counts = different == len(values) == np.ptp(values) + 1
    if column.heading and _ID.fullmatch(heading) and (distinct or different > max(FEW, len(values) / 10)):
        return True if distinct or (steps >= 0).all() else None
    if _PERHAPS_ID.fullmatch(heading) and distinct:
        return True if ordered or counts else None if enough else False
    if counts and values[0] in (0, 1) and (steps == 1).all() and len(values) >= _FEWEST_COUNTED:
        return True
    shuffled = len(values) >= 2 * FEW and not ordered
    if counts and enough and (values.min() in (0, 1) or not column.heading or shuffled):
        return True
    # Measurements that lay so close together would have coincided several times.
    crowded = different == len(values) >= 10 * np.median(np.diff(np.sort(values)))
    return None if enough and ((distinct and ordered) or crowded) else False


def doubt(column: Column, label: Column) -> str | None:
    """What else a column may be than an input, if that would give the label away."""
    if numbering(column) is None:
        return "may be a measurement, or may only number the rows"
    if len(column) >= FEW and column.whole and (count := _classes(column)) and count == _classes(label):
        pairs = set(zip(column.words(), label.words(), strict=True))
        return "may be an input, or the label in other words" if len(pairs) == count else None
    return None


def no_input(column: Column, headed: bool) -> str | None:
    """Why a column can be no input, if that is certain. `headed` says whether the table has a header."""
    if headed and not column.heading and column.place == 1 and column.whole:
        return "it names the rows"
    if not column.wordy.any():
        if not len(column.present):
            return "it is empty"
        return "it numbers the rows" if numbering(column) else None
    counts = column.counts
    if 2 * sum(bool(_DATE.fullmatch(word)) for word in counts) > len(counts):
        return "it holds dates or times"
    if len(counts) == 1 and counts.total() == len(column):
        return "it never varies"
    if set(map(str.casefold, counts)) <= SPLITS:
        return "it marks rows for training or testing"
    common = sum(n for _, n in counts.most_common(MOST_CATEGORIES) if n > 1)
    if 2 * common < counts.total() and not holds_numbers(column):
        return "it holds names or free text"
    return None


def holds_numbers(column: Column) -> bool:
    """Whether a column is meant as numbers, so that a word in it is a slip and not a category."""
    if not column.wordy.any():
        return True
    counts = column.counts
    if len(counts) <= 12 and 4 * _singles(column) < len(column):  # such as 2, 3, 4 and `more`
        return False
    words = set(column.cells[column.wordy].tolist())
    units = {re.sub(r"[-+<>~\d.,\s]", "", word) if _WITH_UNIT.fullmatch(word) else word for word in words}
    measured = len(units) == 1 and units != words
    signs = len(column.present) > 0 and not any(map(str.isalpha, "".join(words)))  # such as 1.5* or <0.1
    return measured or signs or bool(column.numeric and (len(words) <= 3 or column.wordy.mean() < 0.1))


def _classes(column: Column) -> int:
    """How many classes a column would give as the label, or 0 if its values are not like classes."""
    if column.numeric:
        values = column.present
        count, filled = len(np.unique(values)), len(values)
        if count > 10 and np.mean(values != np.round(values)) > 0.1:
            return 0
    else:
        count, filled = len(column.counts), column.counts.total()
    return count if 2 <= count <= min(MAX_CLASSES, filled / 2) else 0


def _names_classes(column: Column) -> bool:
    """Whether its classes are words, a pair, or a few codes from 0 or 1, where others may be amounts."""
    count = _classes(column)
    if not (count > 2 and column.numeric):
        return count > 0
    return count <= 10 and set(column.present.tolist()) <= set(range(-1, count + 1))


def _sorts(column: Column) -> bool:
    """Whether the rows are grouped by this column's classes, as they often are by the label."""
    changes = int(np.count_nonzero(column.cells[1:] != column.cells[:-1]))
    return changes < MAX_CLASSES and changes < _classes(column) and _names_classes(column)


def headed_label(column: Column) -> bool:
    """Whether its heading leaves no doubt that it is the label."""
    return _heading(column) in _SURE_LABEL


def find_label(columns: Sequence[Column], headed: bool) -> Column:
    """The column of classes: one headed as such, or else the last that could be an input."""
    source, rows = columns[0].source, len(columns[0])
    few = rows < FEW  # too few for the content to show much
    usable = [
        column
        for column in columns
        if headed_label(column)
        or (_heading(column) in _LAST_LABEL and _classes(column))
        or (few and column.wordy.any())
        or (not no_input(column, headed) and 2 * np.count_nonzero(column.cells) >= rows)
    ]
    last = (usable or columns)[-1]
    count, values = _classes(last), last.present
    sure = list(filter(headed_label, usable))
    if _heading(last) in _LABEL or (_heading(last) in _LAST_LABEL and not sure and 0 < count <= FEW):
        return last
    if len(sure) == 1 and (few or _classes(sure[0]) or not count):
        return sure[0]
    rivals = sure or [column for column in usable if _heading(column) in _LABEL and _classes(column)]
    if len(rivals) == 1 and not count:
        return rivals[0]
    if not rivals and not few and not _sorts(last):
        rivals = list(filter(_sorts, usable))
        if not rivals and last.numeric and count > _MOST_PLAIN_CODES:
            rivals = [column for column in usable if not column.numeric and _classes(column)]
    if not rivals and (few or _names_classes(last)):
        return last
    rivals = rivals or [column for column in usable if _names_classes(column)]
    if not rivals and count and (count <= 10 or (values.min() in (0, 1) and np.ptp(values) == count - 1)):
        return last
    if count and rivals:
        cause = f"the label may be {listed(rivals, 5)} or {last}"
    else:
        cause = f"{last} has {len(last.counts):,} different values in {rows:,} rows, so it is no label"
        cause += (
            f", though {listed(rivals, 5)} may be" if rivals else ": labels are classes, not measurements"
        )
    raise InputError(f"{source}: {cause}; name the column of classes with --label")
