"""Real impedance-plane traces, from CSV files."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.errors import InputError
from aplysia.lab.data.recipe import Choices, listed
from aplysia.lab.data.table import Table

MAX_POINTS = 1_000_000


def read_trace(path: str | Path, decimal: str | None = None) -> NDArray[np.complex128]:
    """Read an eddy-current trace from a table, as complex numbers R + jX that start at 0.

    It takes the columns named R and X, or else the last two of two or three columns. The first reading is
    subtracted from them all.
    """
    table = Table(Path(path), Choices(decimal=decimal))
    names = [name.casefold() for name in table.header or ()]
    if "r" in names and "x" in names:
        places = [names.index("r"), names.index("x")]
    elif table.width in (2, 3) and not any(
        re.match(r"(t|time|timestamp)(\b|_)", name) for name in names[-2:]
    ):
        places = [table.width - 2, table.width - 1]
    else:
        has = listed(table.header) if table.header else table.width
        raise InputError(f"{path}: a trace has the columns time, R and X, or R and X; this has {has}")
    columns = table.columns(most_rows=MAX_POINTS + 1)
    if len(columns[0]) > MAX_POINTS:
        raise InputError(f"{path}: longer than the limit of {MAX_POINTS:,} readings; cut it into pieces")
    trace = columns[places[0]].checked() + 1j * columns[places[1]].checked()
    return np.asarray(trace - trace[0])
