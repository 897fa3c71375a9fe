"""Whatever the manual names exists, and its reference pages leave nothing out."""

import json
import pkgutil
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import aplysia as package
from aplysia.cli import make_parser

from .manual import PAGES, ROOT, Page

OTHER_PROGRAMS = ("verilator ", "vivado ", "pytest ", "ssh ", "pip ")
COMMANDS = make_parser()._subparsers._group_actions[0].choices
FORMATS = Page(ROOT / "docs/formats.md")

each_page = pytest.mark.parametrize("page", PAGES, ids=repr)


def snippets(page):
    return [*page.code, *(step.text for step in page.steps if step.language == "sh")]


@each_page
def test_links_and_anchors(page):
    for link in page.links:
        if not link.startswith("https://"):
            name, _, anchor = link.partition("#")
            target = page.path.parent / name if name else page.path
            assert target.exists(), link
            assert not anchor or anchor in Page(target).anchors, link


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert [page for page in others if f"(docs/{page})" not in readme.section("Manual")] == []


@each_page
def test_commands_and_options(page):
    for code in page.code:
        if not code.startswith(OTHER_PROGRAMS):
            first, second, *_ = *code.split(), "", ""
            command = second if first == "aplysia" and second[:1].isalpha() else first
            assert first != "aplysia" or command in (first, *COMMANDS), code
            parsers = [COMMANDS[command]] if command in COMMANDS else [make_parser(), *COMMANDS.values()]
            options = {option for parser in parsers for option in parser._option_string_actions}
            assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", code)) <= options, code


@each_page
def test_paths_and_modules(page):
    for code in snippets(page):
        for path in re.findall(
            r"(?<![\w./])(?:app|golden|hdl|boards|sim|lab|tests|docs|\.ci)/[\w./*-]*", code
        ):
            # Capitals stand for any word, and a file that the page shows in full is the reader's to add.
            assert any(ROOT.glob(re.sub(r"[A-Z]{2,}", "*", path))) or f"This is `{path}`:" in page.text, code
        for name in re.findall(r"(?<![\w/])aplysia(?:\.\w+)+", code):
            if not re.fullmatch(r"aplysia\.(bin|bit|fs|tcl)", name):
                pkgutil.resolve_name(name)


@each_page
def test_make_targets_and_extras(page):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    stages = [module.name for module in pkgutil.iter_modules([ROOT / "sim" / "signoff"])]
    targets += [f"signoff-{stage}" for stage in (*stages, "STAGE")]
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    for code in snippets(page):
        assert set(re.findall(r"^(?:sudo )?make ([\w-]+)", code)) <= set(targets), code
        assert set(re.findall(r"(?:aplysia|\.)\[(\w+)\]", code)) <= set(extras), code


@pytest.mark.parametrize("name", package.__all__)
def test_every_public_name_has_text_for_the_api_reference(name):
    found = getattr(package, name)
    assert not callable(found) or found.__doc__


def test_the_formats_page_has_the_keys_that_are_written(aplysia):
    def named(text):
        return set(re.findall(r"`(\w+)`", text))

    for words in (
        ("turtle", "--engine", "golden", "--no-pictures", "--out", "turtle"),
        ("train", "--examples", 4, "--out", "net"),
        ("recognize", "net/network.npz", "figures"),
        ("estimate", "temperon", "--board", "icebreaker"),
    ):
        (row,) = re.findall(rf"^\| `{words[0]}` \|(.*)", FORMATS.section("JSON output"), re.MULTILINE)
        assert named(row) == set(aplysia(*words, "--json").figures)
    for path, title in (("turtle/run.npz", "A Temperon run"), ("net/network.npz", "A LILARTI network")):
        with np.load(Path(path)) as archive:
            about = json.loads(str(archive["aplysia"]))
            assert {*archive, *about} - {"kind", "version"} <= named(FORMATS.section(title))
        assert f"Kind `{about['kind']}`" in FORMATS.section(title)
        assert re.search(rf"^\| \[`{Path(path).name}`.*\| {about['version']} \|$", FORMATS.text, re.MULTILINE)
