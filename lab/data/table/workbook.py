"""Excel and OpenDocument workbooks. A formula gives the result that was saved with it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from aplysia.golden.errors import InputError
from aplysia.lab.data.recipe import check_size, listed
from aplysia.lab.data.table.header import Row, extent, usual

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def read_sheet(
    path: Path, wanted: str | None, names: Collection[str], mark: str
) -> tuple[str, list[Row], list[str]]:
    """The name and rows of the sheet with the data, and the names of the others that are not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            if wanted is None:
                chosen = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
            elif not (chosen := [s.name for s in found if s.name.casefold() == wanted.casefold()]):
                raise InputError(f"{path}: it has no sheet {wanted!r}, only {listed(book.sheet_names)}")
            merges = path.suffix.lower() != ".ods"
            sheets = {
                n: _rows(path, book.get_sheet_by_name(n, load_merged_cells=merges), mark) for n in chosen
            }
    except CalamineError as error:
        raise InputError(f"{path}: not a whole workbook that can be read ({error})") from None
    sheets = {name: rows for name, rows in sheets.items() if rows}
    if not sheets:
        raise InputError(f"{path}: it has no rows of data")
    headed = [n for n, rows in sheets.items() if names and any(set(names) <= set(r) for _, r in rows[:60])]
    widths = {name: usual(extent(cells) for _, cells in sheets[name][:200]) for name in headed or sheets}
    sizes = {name: len(sheets[name]) * (width - 1) for name, width in widths.items()}
    best = max(sizes, key=lambda name: sizes[name])
    header = next((cells for _, cells in sheets[best] if extent(cells) == widths[best]), None)
    # Notes and summaries are far smaller than the data, and have other columns.
    rivals = [n for n in sizes if 3 * sizes[n] >= sizes[best] or any(r == header for _, r in sheets[n][:60])]
    if len(rivals) > 1:
        raise InputError(
            f"{path}: the sheets {listed(list(map(repr, rivals)))} each hold a table; name one with "
            "--worksheet, or for --test with --test-worksheet"
        )
    return best, sheets[best], [name for name in sheets if name != best]


def _rows(path: Path, sheet: Any, mark: str) -> list[Row]:
    check_size(path, sheet.total_height, sheet.total_width)
    grid = [[_text(cell, mark) for cell in cells] for cells in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < len(grid) and left < len(grid[top]):
            for cells in grid[top + 1 : bottom + 1]:  # a label that is merged down holds for each row
                cells[left] = grid[top][left]
    return [(row, cells) for row, cells in enumerate(grid, 1) if any(cells)]


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return str(cell).upper() if isinstance(cell, bool) else str(cell).strip()
