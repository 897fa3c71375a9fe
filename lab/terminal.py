"""A table as lines for a terminal."""

from collections.abc import Iterable


def aligned(rows: Iterable[Iterable[object]], left: int) -> str:
    """Columns of which the first `left` are set left, and the rest right. Whole numbers get their commas."""
    lines = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    formats = [f"{'<' if index < left else '>'}{width}" for index, width in enumerate(widths)]
    return "\n".join("  ".join(map(format, line, formats)).rstrip() for line in lines)
