"""Settings and fixtures for every test."""

import json
import time
import tracemalloc
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from aplysia.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def figures(self):
        return json.loads(self.out)


@pytest.fixture
def aplysia(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([str(word) for word in words])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def bounded():
    """A block in which a reader, given a small file, must neither run away nor allocate much."""

    @contextmanager
    def block():
        started = time.thread_time()
        tracemalloc.start()
        try:
            yield
        finally:
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            assert peak < 200e6 and time.thread_time() - started < 20

    return block


@pytest.fixture(
    params=sorted((Path(__file__).parent / "vectors" / "temperon").glob("run*")), ids=lambda path: path.name
)
def thesis_run(request):
    """The folder of one recorded run of the thesis's own program."""
    return request.param
