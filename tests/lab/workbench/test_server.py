import json
import socket
import time
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from aplysia import InputError
from aplysia.lab.workbench import actions, frames
from aplysia.lab.workbench.server import MAX_FILE_BYTES, Workbench

ACT, STEP = "/api/temperon/act", b'{"do": "step"}'


def test_it_listens_on_loopback_only(temperon):
    assert [listener.getsockname()[0] for listener in temperon().workbench._sockets] == ["127.0.0.1"]


def test_a_port_in_use_is_named(temperon, tmp_path):
    port = temperon().place.port
    with pytest.raises(InputError, match=f"port {port}: Address already in use"):
        Workbench([], tmp_path, port)


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "status", "cause"),
    [
        ("POST", ACT, STEP, {"Host": "site.test"}, 403, "Host header"),
        ("GET", "/", None, {"Host": "localhost.site.test"}, 403, "Host header"),
        ("POST", ACT, STEP, {"Origin": "http://site.test"}, 403, "Origin header"),
        ("POST", ACT, STEP, {"Origin": "null"}, 403, "Origin header"),
        ("POST", ACT, STEP, {"Origin": "http://127.0.0.1:1"}, 403, "Origin header"),
        ("GET", "/api/temperon/save", None, {"Sec-Fetch-Site": "cross-site"}, 403, "own page"),
        ("GET", "/../server.py", None, {}, 404, "nothing at /../server.py"),
        ("GET", "/api/snail/frame", None, {}, 404, "no view 'snail'; this workbench has temperon"),
        ("GET", ACT, None, {}, 405, "does not take GET"),
        ("GET", "/api/temperon/frame?after=soon", None, {}, 400, "not 'soon'"),
        ("GET", "/api/temperon/frame?after=%ff", None, {}, 400, "Invalid unicode in after"),
        ("POST", ACT, b"step", {}, 400, "JSON is malformed"),
        ("POST", ACT, b'{"do": "fly"}', {}, 400, "'fly'"),
        ("POST", ACT, b'{"do": "dot", "x": 0}', {}, 400, "missing required field `y`"),
        ("POST", ACT, b'{"do": "step", "twice": 1}', {}, 400, "unknown field `twice`"),
        ("POST", ACT, b'{"do": "speed", "rate": 0}', {}, 400, "the speed must be from 0.1 to"),
        (
            "POST",
            ACT,
            b'{"do": "run", "count": 1%s}' % (b"0" * 400),
            {},
            400,
            "the count must be a whole number",
        ),
        ("POST", ACT, b'{"do": "undo"}', {}, 400, "nothing to undo"),
        ("POST", ACT, b'{"do": "sample"}', {}, 400, "the temperon view has no `sample` action"),
        ("POST", ACT, None, {"Transfer-Encoding": "chunked"}, 411, "Content-Length"),
        ("POST", "/api/temperon/load", None, {"Content-Length": MAX_FILE_BYTES + 1}, 413, "67,108,864 bytes"),
    ],
)
def test_a_bad_request_gets_its_cause_and_changes_nothing(
    temperon, method, path, body, headers, status, cause
):
    client = temperon()
    answer = client.request(method, path, body, headers)
    assert answer[0] == status
    assert cause in answer[1].decode()
    assert client.pacer.version == 0


def test_a_tunnel_may_have_its_own_port(temperon):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert temperon().request("POST", ACT, STEP, headers) == (204, b"")


def test_a_run_keeps_to_its_speed(temperon):
    client = temperon()
    client.frame()
    client.act("speed", rate=200)
    began = time.monotonic()
    client.act("run")
    while (frame := client.frame())["count"] < 40:
        time.sleep(0.02)
    assert frame["count"] <= 1 + 200 * (time.monotonic() - began)


def test_stalled_and_closed_pages_neither_stop_the_run_nor_grow_its_memory(temperon):
    client = temperon(cells=256)
    frame_bytes = len(client.api("GET", "frame")[1])
    client.act("speed", rate=None)
    client.act("run")

    def page(requests):
        connection = socket.create_connection((client.place.hostname, client.place.port))
        connection.sendall(b"GET /api/temperon/frame HTTP/1.1\r\nHost: localhost\r\n\r\n" * requests)
        return connection

    def run_on(slices):
        until, deadline = client.pacer.version + slices, time.monotonic() + 120
        while client.pacer.version < until:
            assert time.monotonic() < deadline, "the run has stalled"
            time.sleep(0.01)

    tracemalloc.start()
    try:
        with page(500):  # it never reads
            for _ in range(60):
                page(1).close()
                run_on(1)
            run_on(60)
            held = tracemalloc.get_traced_memory()[0]
            assert client.workbench.frames_sent < 200, "the page did not stall"
            assert client.frame()["running"]
    finally:
        tracemalloc.stop()
    assert held < 25 * frame_bytes  # a frame kept for each slice or each page would make 60 or more


@given(
    st.dictionaries(
        st.sampled_from("abcd"),
        st.text()
        | st_numpy.arrays(
            st.sampled_from([np.uint8, np.int8, np.float32]), st_numpy.array_shapes(max_dims=2, min_side=0)
        ),
    )
)
def test_a_frame_keeps_its_values_and_aligns_its_arrays(values):
    packed = frames.pack(values)
    np.testing.assert_equal(frames.unpack(packed), values)
    start = 4 + int.from_bytes(packed[:4], "little")
    assert all((start + offset) % 4 == 0 for _, _, offset in json.loads(packed[4:start])["arrays"].values())


@given(st.binary() | st.binary().map(lambda tail: b'{"do": "' + tail))
def test_any_bytes_are_refused_in_words(body):
    with pytest.raises(InputError, match="not an action"):
        actions.parse(body)
