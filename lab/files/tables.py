"""Writing a table of results as CSV or Parquet, in constant memory."""

import csv
import itertools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from aplysia.lab.files import replacing

Rows = Iterable[Sequence[Any]]

_FORMULA = tuple("=+-@\t\r")
_GROUP_ROWS = 65_536


def write_table(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """Write CSV. None is an empty cell, and text that a spreadsheet would run gets a leading apostrophe."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA) else cell for cell in row]
            for row in itertools.chain([columns], rows)
        )


def write_parquet(path: Path, columns: Mapping[str, type], rows: Rows) -> None:
    """Write Parquet, with columns of type bool, int, float or str."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}
    schema, waiting = pa.schema({name: kinds[kind] for name, kind in columns.items()}), iter(rows)
    with replacing(path) as temporary, pq.ParquetWriter(temporary, schema) as writer:
        while group := list(itertools.islice(waiting, _GROUP_ROWS)):
            writer.write_table(pa.table(list(zip(*group, strict=True)), schema=schema))
