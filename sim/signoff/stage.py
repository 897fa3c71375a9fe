"""What a stage gives, and how it resumes: each piece of work is kept under a name drawn from the sources."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aplysia.golden import cache
from aplysia.golden.errors import InputError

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
    return cache.digest(files=[file for file in files if file.parent.name != "signoff"])


def is_remembered(*key: object) -> bool:
    """Whether a piece of work has been done. Any edit to the model, the hardware or the checker undoes it."""
    return cache.find("signoff", _sources(), *key) is not None


def remembered(work: Callable[[], Any], *key: object) -> Any:
    """The JSON value that `work` gives, or gave before for this key and these sources."""
    return cache.remembered(work, "signoff", _sources(), *key)


def fill(page: Path, name: str, markdown: str | None = None) -> None:
    """Put text between `<!-- NAME -->` and `<!-- /NAME -->` in a page, or with none, look for those."""
    text = page.read_text("utf-8")
    marks = re.search(f"<!-- {name} -->(.*)<!-- /{name} -->", text, re.DOTALL)
    if marks is None:
        raise InputError(f"{page} has no marks for `{name}`")
    if markdown is not None:
        page.write_text(f"{text[: marks.start(1)]}\n{markdown.strip()}\n{text[marks.end(1) :]}", "utf-8")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{cell:,}" if type(cell) is int else str(cell) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
