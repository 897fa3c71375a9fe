"""One column of a table, a worksheet or a data frame."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.lab.data.table.cells import NO_WORD, is_missing, is_number, number, spelt_alike, value_of

LARGEST = 1e150
"""Beyond this, a sum of squares could overflow."""
TEXT = np.dtypes.StringDType()


@dataclass(frozen=True, eq=False)
class Column:
    """Each cell is a number, a word or a gap."""

    heading: str
    place: int
    """Counted from 1."""
    source: str
    rows: NDArray[np.int_]
    """Numbered as a spreadsheet shows them."""
    cells: NDArray[Any]
    numbers: NDArray[np.float64]
    """NaN for words and gaps."""
    wordy: NDArray[np.bool_]
    mark: str | None

    @classmethod
    def of(
        cls,
        heading: str,
        place: int,
        source: str,
        rows: NDArray[np.int_],
        cells: NDArray[Any],
        mark: str | None = ".",
        missing: Sequence[str] = (),
        numbers: NDArray[np.float64] | None = None,
    ) -> "Column":
        """From cells that are text, or else floats. `missing` has further spellings of a gap.

        A caller that has the `plain_numbers` of the text can give them as `numbers`.
        """
        wordy = np.zeros(len(cells), bool)
        if cells.dtype != TEXT:
            numbers = cells
        elif numbers is None:
            texts = cells.tolist()
            values = {text: value_of(text, mark) for text in set(texts)}
            words = {text for text, value in values.items() if value != value and not is_missing(text)}
            if len(named := values.keys() - NO_WORD) > 1 and all(map(is_missing, named)):
                words = named  # with no number beside them, `none` and `unknown` are two categories
            numbers = np.array([values[text] for text in texts])
            wordy = np.array([text in words for text in texts])
        if missing:
            gaps = np.isin(numbers, [value_of(text, ".") for text in missing])
            if cells.dtype == TEXT:
                gaps |= [text in missing for text in cells.tolist()]
                cells = np.where(gaps, "", cells)
            numbers, wordy = np.where(gaps, np.nan, numbers), wordy & ~gaps
        return cls(heading, place, source, rows, cells, numbers, wordy, mark)

    def __len__(self) -> int:
        return len(self.rows)

    def __str__(self) -> str:
        return f"column {self.heading[:40]!r}" if self.heading else f"column {self.place}"

    def take(self, chosen: NDArray[np.bool_]) -> "Column":
        arrays: dict[str, Any] = {name: getattr(self, name) for name in ("rows", "cells", "numbers", "wordy")}
        return self if chosen.all() else replace(self, **{name: a[chosen] for name, a in arrays.items()})

    @cached_property
    def numeric(self) -> bool:
        """Whether it has numbers, and no more words than numbers."""
        return bool(np.count_nonzero(~np.isnan(self.numbers)) >= max(1, int(self.wordy.sum())))

    @property
    def present(self) -> NDArray[np.float64]:
        """The numbers, without the gaps."""
        return np.asarray(self.numbers[~np.isnan(self.numbers)])

    @cached_property
    def whole(self) -> bool:
        """Whether none of its numbers has a fraction."""
        return bool(np.array_equal(self.numbers, np.rint(self.numbers), equal_nan=True))

    def words(self, known: Sequence[str] = ()) -> list[str]:
        """Every cell as text, in one spelling, which is that of `known` if it has it. A gap is empty."""
        texts = self.cells.astype(TEXT).tolist()
        return spelt_alike(["" if text in NO_WORD else text for text in texts], known)

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each text occurs, gaps apart."""
        return Counter(filter(None, self.words()))

    def checked(self, gaps: bool = False, hint: str = "") -> NDArray[np.float64]:
        """The numbers. A cell that is none is refused with its row and column, unless it is one of `gaps`."""
        bad = self.wordy | (np.abs(self.numbers) > LARGEST) | (np.isnan(self.numbers) & (not gaps))
        if not bad.any():
            return self.numbers
        cell = str(self.cells[index := int(bad.argmax())])
        if is_missing(cell):
            cause = "the value is missing; fill it in or remove the row"
        elif not is_number(cell):
            cause = f"{cell[:40]!r} is not a number{hint}"
        elif self.mark is None and len({number(cell, mark) for mark in ".,"} - {None}) > 1:
            cause = f"{cell} can be read in two ways; give --decimal point or --decimal comma"
        elif self.mark and number(cell, self.mark) is None:
            cause = f"{cell} has another decimal mark than the rest of the table"
        else:
            cause = f"{cell[:40]} is larger than the limit of {LARGEST:g}"
        raise self.complaint(index, cause)

    def complaint(self, index: int, cause: str) -> InputError:
        name = f" ({self.heading[:40]!r})" if self.heading else ""
        return InputError(f"{self.source}, row {self.rows[index]}, column {self.place}{name}: {cause}")


def plain_numbers(texts: list[str], mark: str | None) -> NDArray[np.float64] | None:
    """The quick way, for when every cell is a number as Python writes them."""
    whole = "".join(texts)
    if "_" not in whole and (mark == "." or "." not in whole):
        with suppress(ValueError):
            return np.array([text.replace(",", ".") for text in texts] if mark == "," else texts, np.float64)
    return None
