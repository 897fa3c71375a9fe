"""The cache, damaged and unwritable, and the tools on a machine with spaces and settings of its own."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from aplysia import Failure
from aplysia.golden import cache


@pytest.fixture
def entry(tmp_path, monkeypatch):
    """Gives the folder of one entry, and notes in `made` each time that it has to be made."""
    monkeypatch.setenv("APLYSIA_CACHE", str(tmp_path / "cache"))

    def fill(folder):
        get.made.append(folder)
        (folder / "program").write_text("whole")
        (folder / "program").chmod(0o755)

    def get(*_):
        folder = cache.cached(fill, "kind", "key")
        assert (folder / "program").read_text() == "whole" and os.access(folder / "program", os.X_OK)
        return folder

    get.made = []
    return get


def test_runs_that_share_an_entry_make_it_once(entry):
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(entry, range(8)))) == 1
    assert len(entry.made) == 1 and not entry.made[0].exists()


@pytest.mark.parametrize("name", ["program", "seal"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(file.read_bytes()[:3]),
        lambda file: file.write_bytes(b"\xff" + file.read_bytes()[1:]),
        lambda file: file.unlink(),
        lambda file: file.unlink() or file.mkdir(),
        lambda file: file.with_name("program").chmod(0o644),
    ],
)
def test_a_damaged_entry_is_made_again_once(entry, name, damage):
    folder = entry()
    damage(folder / name)
    assert entry() == entry() == folder and len(entry.made) == 2


def test_a_cache_that_cannot_be_written_costs_each_process_one_making(entry, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert entry() == entry() and len(entry.made) == 1


def test_a_failure_leaves_its_log_but_no_entry(entry):
    def fail(folder):
        (folder / "log").write_text("why")
        raise Failure(folder / "log")

    with pytest.raises(Failure) as caught:
        cache.cached(fail, "kind", "key")
    assert caught.value.args[0].read_text() == "why" and not cache.find("kind", "key")


def test_runs_that_start_together_compile_a_tool_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    tool, compiled = tmp_path / "yowasp-tool", tmp_path / "compiled"
    tool.write_text(f"#!/bin/sh\ntest -e '{compiled}' || (sleep 0.3; echo code >> '{compiled}')\n")
    tool.chmod(0o755)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(cache.compile_once, [str(tool)] * 4))
    assert compiled.read_text() == "code\n"


def doctor(**environment):
    command = [sys.executable, "-m", "aplysia", "doctor"]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.signoff
def test_every_engine_works_with_no_cache_at_all(tmp_path):
    (tmp_path / "home").write_text("not a folder")
    status, said = doctor(HOME=str(tmp_path / "home"), XDG_CACHE_HOME="", APLYSIA_CACHE="")
    assert status == 0 and said.count(" works ") == 4 and "not writable" in said, said
