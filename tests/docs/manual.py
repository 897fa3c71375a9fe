"""Reads the manual: its pages, their fenced blocks, links, anchors and inline code."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


class Step(NamedTuple):
    """One line of an `sh` block, or the whole of any other."""

    language: str
    text: str
    line: int


class Page:
    def __init__(self, path):
        self.path, self.text = path, path.read_text(encoding="utf-8")
        self._tokens = MarkdownIt("commonmark").enable("table").parse(self.text)

    def __repr__(self):
        return self.path.name

    def _inline(self, kind):
        return [child for token in self._tokens for child in token.children or () if child.type == kind]

    @property
    def steps(self):
        steps = []
        for fence in (token for token in self._tokens if token.type == "fence"):
            parts = fence.content.splitlines() if fence.info == "sh" else [fence.content]
            first = fence.map[0] + 2
            steps += [Step(fence.info, text, line) for line, text in enumerate(parts, first) if text.strip()]
        return steps

    @property
    def code(self):
        return [token.content for token in self._inline("code_inline")]

    @property
    def links(self):
        written = [token.attrs["href"] for token in self._inline("link_open")]
        pictures = [token.attrs["src"] for token in self._inline("image")]
        return [*written, *pictures, *re.findall(r'<img src="(.*?)"', self.text)]

    @property
    def anchors(self):
        """As GitHub makes them from the headings."""
        pairs = zip(self._tokens, self._tokens[1:], strict=False)
        titles = [title.content for opening, title in pairs if opening.type == "heading_open"]
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    def section(self, title):
        return self.text.split(f"\n## {title}\n")[1].split("\n## ")[0]


STAND_INS = ("index.md", "changelog.md")
"""In the site these take their text from README.md and CHANGELOG.md."""
PATHS = (path for path in sorted((ROOT / "docs").glob("*.md")) if path.name not in STAND_INS)
PAGES = [Page(path) for path in (ROOT / "README.md", *PATHS)]
