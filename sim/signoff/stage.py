"""What a stage gives, and how it resumes: each piece of work is kept under a name drawn from the sources."""

import functools
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aplysia.golden.cache import cache_folder, digest

SIM = Path(__file__).parent.parent
LAYERS = ("golden", "hdl", "boards", "sim")
"""The folders that the sign-off is of."""


class Section(NamedTuple):
    """A stage's part of the page, and whether it met its targets."""

    markdown: str
    passed: bool


@functools.cache
def _sources() -> str:
    layers = [SIM.with_name(layer) for layer in LAYERS]
    files = [file for layer in layers for file in layer.rglob("*.py")]
    return digest(files=[file for file in files if file.parent.name != "signoff"])


def place_for(*key: object) -> Path:
    """The file for a piece of work. Any edit to the model, the hardware or the checker changes it."""
    path = cache_folder() / "signoff" / _sources() / f"{digest(*key)}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def keep(path: Path, value: Any) -> None:
    """Write a piece of work as JSON, whole or not at all."""
    path.with_suffix(".part").write_text(json.dumps(value))
    path.with_suffix(".part").replace(path)


def remembered(work: Callable[[], Any], *key: object) -> Any:
    """The JSON value that `work` gives, or gave before for this key and these sources."""
    if not (path := place_for(*key)).exists():
        keep(path, work())
    return json.loads(path.read_text())


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{cell:,}" if type(cell) is int else str(cell) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
