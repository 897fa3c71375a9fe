"""The web server: loopback only, and only for its own page.

A page asks for each frame when it is ready to draw one. Nothing is pushed, so nothing can pile up.
"""

import asyncio
import functools
import re
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

from tornado import httpserver, locks, netutil, web

from aplysia.golden.errors import Failure, InputError, whole_number
from aplysia.lab.workbench import actions
from aplysia.lab.workbench.pacer import Pacer
from aplysia.lab.workbench.view import View
from aplysia.sim.interrupts import abandonable

ADDRESS = "127.0.0.1"
MAX_FILE_BYTES = 64 << 20
MAX_ACTION_BYTES = 1 << 20

_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_PATIENCE = timedelta(seconds=10)
"""How long a request waits for a change before it gets the same frame again."""
_GRACE_SECONDS = 2
"""A run that takes longer than this to pause is waiting for hardware, and so leaves its model alone."""


class Workbench:
    """Serves the views, from its own thread, at `url`. A `port` of 0 takes any that is free.

    Networks that are replaced go to `folder`. Given a view's name, `again` is the command that goes on there.
    """

    def __init__(
        self, views: Sequence[View], folder: Path, port: int = 0, again: Callable[[str], str] = lambda _: ""
    ) -> None:
        try:
            self._sockets = netutil.bind_sockets(whole_number("the port", port, 0, 65535), ADDRESS)
        except OSError as error:
            raise InputError(f"cannot listen on port {port}: {error.strerror}") from None
        self.url = f"http://{ADDRESS}:{self._sockets[0].getsockname()[1]}/"
        self.pacers = {view.name: Pacer(view, folder, functools.partial(again, view.name)) for view in views}
        self.changes = {name: locks.Condition() for name in self.pacers}
        self.frames_sent = 0
        self._stop, ready = asyncio.Event(), threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(ready)], daemon=True)
        self._thread.start()
        ready.wait()

    async def _serve(self, ready: threading.Event) -> None:
        self._loop = asyncio.get_running_loop()
        for name, pacer in self.pacers.items():
            pacer.on_change = functools.partial(
                self._loop.call_soon_threadsafe, self.changes[name].notify_all
            )
        application = web.Application(
            [
                (r"/api/([^/]+)/frame", _Frame),
                (r"/api/([^/]+)/act", _Act),
                (r"/api/([^/]+)/save", _Save),
                (r"/api/([^/]+)/load", _Load),
                (r"/(.*)", _File),
            ],
            default_handler_class=_Handler,
            log_function=lambda _: None,
            workbench=self,
        )
        server = httpserver.HTTPServer(application, max_body_size=MAX_FILE_BYTES, body_timeout=60)
        server.add_sockets(self._sockets)
        ready.set()
        await self._stop.wait()
        server.stop()
        for name, pacer in self.pacers.items():
            pacer.on_change = lambda: None
            self.changes[name].notify_all()
        await server.close_all_connections()
        # A request that is cancelled halfway would be logged as an error.
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    def close(self) -> None:
        """Stop serving and running, and end the engines. The views can still be saved.

        That is also so after a second interrupt, which gives up waiting for hardware that has hung.
        """
        pauses = [pacer.act(actions.Pause()) for pacer in self.pacers.values()]
        try:
            with abandonable():
                self._loop.call_soon_threadsafe(self._stop.set)
                self._thread.join()
                for pacer in self.pacers.values():
                    pacer.close()
        except KeyboardInterrupt:
            wait(pauses, _GRACE_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Refusal(Exception):
    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


@web.stream_request_body  # so that a request is refused before its body is read
class _Handler(web.RequestHandler):
    most_bytes = 0

    @property
    def workbench(self) -> Workbench:
        workbench: Workbench = self.settings["workbench"]
        return workbench

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def compute_etag(self) -> None:
        """Nothing is cached, so hashing each frame would be wasted."""

    def prepare(self) -> None:
        self.body = bytearray()
        host, origin = self.request.headers.get("Host", ""), self.request.headers.get("Origin")
        # Any port will do, since a tunnel may have another. It is the name that a stranger's page cannot use.
        if not re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", host, re.IGNORECASE):
            raise _Refusal(403, f"the Host header must name {ADDRESS} or localhost, not {host!r}")
        if origin not in (None, f"http://{host}"):
            raise _Refusal(403, f"the Origin header must be http://{host}, not {origin!r}")
        if "Transfer-Encoding" in self.request.headers:
            raise _Refusal(411, "a request's body needs a Content-Length")
        length = self.request.headers.get("Content-Length", "")
        if length.isdecimal() and float(length) > self.most_bytes:
            raise _Refusal(413, f"this request may hold {self.most_bytes:,} bytes, not {float(length):,.0f}")

    def data_received(self, chunk: bytes) -> None:
        self.body += chunk

    def pacer(self, view: str) -> Pacer:
        # A browser sends no Origin when another site embeds one of our addresses as an image or a script.
        if self.request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            raise _Refusal(403, "only the workbench's own page may ask for this")
        if view not in self.workbench.pacers:
            served = " and ".join(self.workbench.pacers)
            raise _Refusal(404, f"there is no view {view!r}; this workbench has {served}")
        return self.workbench.pacers[view]

    async def carry_out(self, job: Future[None]) -> None:
        await asyncio.wrap_future(job)
        self.set_status(204)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs["exc_info"][1] if "exc_info" in kwargs else self._reason
        if status_code == 405:
            error = f"{self.request.path} does not take {self.request.method}"
        if isinstance(error, _Refusal | InputError):
            self.set_status(error.status if isinstance(error, _Refusal) else 400)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(f"{error}\n")

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        if not isinstance(value, _Refusal | InputError | Failure | web.HTTPError):
            super().log_exception(typ, value, tb)


class _File(_Handler):
    def get(self, name: str) -> None:
        path = {path.name: path for path in _PAGE.iterdir()}.get(name or "index.html")
        if path is None or path.suffix not in _TYPES:
            raise _Refusal(404, f"there is nothing at {self.request.path}")
        self.set_header("Content-Type", f"{_TYPES[path.suffix]}; charset=utf-8")
        self.write(path.read_bytes())


class _Frame(_Handler):
    async def get(self, view: str) -> None:
        pacer, after = self.pacer(view), self.get_query_argument("after", "-1")
        if not re.fullmatch(r"-?[0-9]{1,18}", after):
            raise InputError(f"`after` must be a frame's version, not {after!r}")
        if pacer.version == int(after):
            await self.workbench.changes[view].wait(_PATIENCE)
        self.set_header("Content-Type", "application/octet-stream")
        self.write(await asyncio.wrap_future(pacer.frame()))
        self.workbench.frames_sent += 1


class _Act(_Handler):
    most_bytes = MAX_ACTION_BYTES

    async def post(self, view: str) -> None:
        await self.carry_out(self.pacer(view).act(actions.parse(bytes(self.body))))


class _Save(_Handler):
    async def get(self, view: str) -> None:
        with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
            await asyncio.wrap_future(self.pacer(view).save(path := Path(folder, "saved.npz")))
            self.set_header("Content-Type", "application/octet-stream")
            self.set_header("Content-Disposition", f'attachment; filename="{view}.npz"')
            self.write(path.read_bytes())


class _Load(_Handler):
    most_bytes = MAX_FILE_BYTES

    async def post(self, view: str) -> None:
        pacer, name = self.pacer(view), self.get_query_argument("name", "saved.npz")
        suffix = re.search(r"\.[A-Za-z]{1,8}\Z|\Z", name)  # all of the name that reaches the disk
        with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
            path = Path(folder, f"upload{suffix[0] if suffix else ''}")
            path.write_bytes(self.body)
            self.body.clear()
            try:
                await self.carry_out(pacer.load(path))
            except InputError as error:
                raise InputError(str(error).replace(str(path), name)) from None
