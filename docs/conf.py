"""Settings for `make docs`. The README is the first page of the site, and its list of pages is the menu."""

import re
from pathlib import Path

project = "aplysia"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
html_theme = "furo"
html_title = "aplysia"
html_show_copyright = False
html_extra_path = [str(picture) for picture in Path(__file__).parent.glob("*.png")]
myst_heading_anchors = 3
default_role = "code"
highlight_language = "text"
autodoc_default_options = {"members": True, "exclude-members": "set_partial_fit_request, set_score_request"}
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True


def from_the_top(app, page, source):
    """Give the pages that stand for README.md and CHANGELOG.md their text."""
    if name := {"index": "README.md", "changelog": "CHANGELOG.md"}.get(page):
        text = (Path(__file__).parents[1] / name).read_text("utf-8")
        text = text.replace("(CHANGELOG.md)", "(changelog.md)").replace(
            "[MIT licence](LICENSE)", "MIT licence"
        )
        source[0] = re.sub(r'(?<=[("])docs/', "", text)
        for group in source[0].partition("\n## Manual\n")[2].split("\n### ")[1:]:
            pages = "\n".join(dict.fromkeys(re.findall(r"\]\(([\w-]+)\.md\)", group)))
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {group.splitlines()[0]}\n\n{pages}\n```\n"


def setup(app):
    app.connect("source-read", from_the_top)
