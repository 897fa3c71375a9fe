"""A workbench on loopback, and a plain client for it."""

import http.client
import json
from contextlib import ExitStack, closing
from urllib.parse import quote, urlsplit

import pytest

from aplysia.lab.lilarti.study import Source
from aplysia.lab.workbench import frames
from aplysia.lab.workbench.course import Setup
from aplysia.lab.workbench.lilarti import LilartiView
from aplysia.lab.workbench.server import Workbench
from aplysia.lab.workbench.temperon import Start, TemperonView


class Client:
    def __init__(self, workbench, view):
        self.workbench, self.view = workbench, view
        self.pacer, self.place = workbench.pacers[view], urlsplit(workbench.url)

    def request(self, method, path, body=None, headers=()):
        with closing(http.client.HTTPConnection(self.place.netloc, timeout=240)) as connection:
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.read()

    def api(self, method, path, body=None):
        return self.request(method, f"/api/{self.view}/{path}", body)

    def act(self, do, **fields):
        assert self.api("POST", "act", json.dumps({"do": do, **fields})) == (204, b"")

    def refusal(self, do, **fields):
        status, cause = self.api("POST", "act", json.dumps({"do": do, **fields}))
        assert status == 400
        return cause.decode()

    def frame(self, after=-1):
        status, body = self.api("GET", f"frame?after={after}")
        assert status == 200
        return frames.unpack(body)

    def run(self, count=None):
        """Run flat out, and return the frame in which the run has stopped."""
        self.act("speed", rate=None)
        self.act("run", count=count)
        frame = self.frame()
        while frame["running"]:
            frame = self.frame(frame["version"])
        return frame

    def save(self, path):
        status, body = self.api("GET", "save")
        assert status == 200
        path.write_bytes(body)
        return path

    def load(self, path):
        return self.api("POST", f"load?name={quote(path.name)}", path.read_bytes())


@pytest.fixture
def serve(tmp_path):
    def start(view):
        workbench = Workbench([view], tmp_path / "out", again="aplysia workbench {} --load FILE".format)
        return Client(stack.enter_context(workbench), view.name)

    with ExitStack() as stack:
        yield start


@pytest.fixture
def temperon(serve):
    def start(engine="golden", seed=1, **design):
        return serve(TemperonView(Start.of(None, seed, **design), engine))

    return start


@pytest.fixture
def lilarti(serve):
    def start(engine="golden", data="figures", examples=None):
        return serve(LilartiView(Setup(Source(data=str(data), examples=examples)), engine=engine))

    return start
