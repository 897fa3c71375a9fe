"""Follows each page's examples in order, in a folder of its own. `rules.py` has the exceptions."""

import os
import re
import shlex
import signal
import subprocess
import threading
import urllib.request
import webbrowser
from pathlib import Path

import pytest

from aplysia import read_genome, read_sweep
from aplysia.cli import make_parser
from aplysia.sim.checker.tools import search_path
from aplysia.sim.regress.case import Case

from . import rules
from .manual import PAGES


def matches(patterns, step):
    return any(re.search(pattern, step.text) for pattern in patterns)


def to_run(page, signoff):
    """The page's steps, as the rules leave them."""
    skipped = rules.NOT_RUN if signoff else rules.NOT_RUN | rules.SIGNOFF_ONLY
    steps = [step for step in page.steps if step.language and not matches(skipped, step)]
    for pattern, replacement in (rules.ALWAYS if signoff else rules.ALWAYS | rules.QUICK).items():
        steps = [step._replace(text=re.sub(pattern, replacement, step.text)) for step in steps]
    return steps


def runs():
    for page in PAGES:
        quick, whole = to_run(page, signoff=False), to_run(page, signoff=True)
        if quick:
            yield pytest.param(page, quick, id=repr(page))
        if whole != quick:
            yield pytest.param(page, whole, id=f"{page}-whole", marks=pytest.mark.signoff)


@pytest.fixture
def pages_seen(monkeypatch):
    """In place of a browser, fetches the workbench's page and then stops the command."""
    seen = []

    def visit(url):
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
                seen.append(answer.read())
        finally:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)

    monkeypatch.setattr(webbrowser, "open", visit)
    return seen


@pytest.mark.parametrize(("page", "steps"), list(runs()))
def test_a_reader_can_follow_the_page(page, steps, aplysia, readers_files, pages_seen):
    names = {"__name__": "__main__"}
    for step in steps:
        place = f"{page}, line {step.line}"
        words = shlex.split(step.text, comments=True) if step.language == "sh" else []
        match step.language, *words:
            case "sh", "cd", folder:
                os.chdir(folder)
            case "sh", "aplysia", *arguments if not re.search(r"[|&<>;]", shlex.join(arguments)):
                outcome = aplysia(*arguments)
                assert outcome.status == 0, f"{place}: {outcome.out}{outcome.err}"
                if arguments[0] == "workbench":
                    assert b"<canvas" in pages_seen.pop(), place
            case "sh", *_:
                shell, tools = ["bash", "-eo", "pipefail", "-c"], os.environ | {"PATH": search_path()}
                done = subprocess.run([*shell, step.text], env=tools, capture_output=True, text=True)
                assert done.returncode == 0, f"{place}: {done.stdout}{done.stderr}"
            case ("python",):
                exec(compile("\n" * (step.line - 1) + step.text, page.path, "exec"), names)
            case ("toml",):
                named = re.match(r"# (\S+\.toml)\n", step.text)
                path = Path(named[1] if named else "example.toml")
                path.write_text(step.text, encoding="utf-8")
                (read_sweep if "processor =" in step.text else read_genome)(path)
            case ("json",):
                Path("example.json").write_text(step.text, encoding="utf-8")
                Case.read(Path("example.json"))
            case _:
                pytest.fail(f"{place}: nothing runs a block of {step.language}")


@pytest.mark.parametrize("page", PAGES, ids=repr)
def test_every_command_parses_and_is_in_a_block_that_is_run(page):
    for step in page.steps:
        if step.language == "sh" and step.text.startswith("aplysia "):
            make_parser().parse_args(shlex.split(re.split(r"[|&<>;]", step.text)[0], comments=True)[1:])
        elif not step.language:
            assert not re.search(r"^(aplysia|import|from) ", step.text, re.MULTILINE), f"line {step.line}"
