"""Running many tasks at once, in local processes or on a Dask cluster.

Either way a thread hands each task to a `worker` process, so crashes and hangs are met alike.
"""

import concurrent.futures
import contextlib
import functools
import itertools
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from aplysia.golden.errors import Failure, InputError, whole_number
from aplysia.sim.executor.worker import Outcome, attempt, end_idle_workers

Item = TypeVar("Item")

MAX_WORKERS = 1024
CONNECT_SECONDS = 10.0
PATIENCE = 60.0
"""Seconds to wait for a cluster that has no workers."""


class _Local:
    def __init__(self, workers: int | None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._workers = whole_number("workers", (cores or 1) if workers is None else workers, 1, MAX_WORKERS)
        self._threads, self._closed = ThreadPoolExecutor(self._workers), threading.Event()

    def workers(self) -> int:
        return self._workers

    def submit(self, task: Callable[[], Any], timeout: float | None) -> Future[Outcome]:
        return self._threads.submit(attempt, task, timeout, self._closed.is_set)

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        end_idle_workers()


class _Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("a cluster needs Dask: pip install 'aplysia[dask]'") from None
        try:
            self._client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    def workers(self) -> int:
        deadline = time.monotonic() + PATIENCE
        while not (threads := self._threads()):
            if time.monotonic() > deadline:
                raise Failure(f"the cluster has had no workers for {PATIENCE:g} s")
            time.sleep(0.1)
        return threads

    def _threads(self) -> int:
        with contextlib.suppress(OSError):
            if self._client.status == "running":
                return int(sum(self._client.nthreads().values()))
        raise Failure("the Dask scheduler is gone")

    def submit(self, task: Callable[[], Any], timeout: float | None) -> Future[Outcome]:
        future: Future[Outcome] = self._executor.submit(attempt, task, timeout)
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        if self._client.status == "running":
            with contextlib.suppress(OSError):
                self._client.run(end_idle_workers, on_error="ignore")
        self._client.close()


class Executor:
    """Runs tasks side by side, as `run_sweep` needs. Use it in a `with` block.

    It starts `workers` local processes, by default one for each core. Given the address of a `scheduler`, it
    uses that Dask cluster, whose machines need aplysia installed.
    """

    def __init__(self, workers: int | None = None, scheduler: str | None = None) -> None:
        if scheduler is not None and workers is not None:
            raise InputError("a cluster has its own workers; give a scheduler or a number of workers")
        self._place = _Local(workers) if scheduler is None else _Cluster(scheduler)

    @property
    def workers(self) -> int:
        """How many tasks can run at once."""
        return self._place.workers()

    def map(
        self, function: Callable[[Item], Any], items: Iterable[Item], timeout: float | None = None
    ) -> Iterator[tuple[Item, Outcome]]:
        """Call `function` on each item, and yield the item with its outcome as each ends.

        Items are drawn as workers come free. Function, item and value must pickle. A task whose worker is
        lost runs again; one that goes `timeout` seconds without `worker.made_progress` is ended, with what it
        started.
        """
        waiting, running = iter(items), dict[Future[Outcome], Item]()
        while True:
            for item in itertools.islice(waiting, max(0, 2 * self.workers - len(running))):
                running[self._place.submit(functools.partial(function, item), timeout)] = item
            if not running:
                return
            for future in concurrent.futures.wait(running, 1, FIRST_COMPLETED).done:
                if future.cancelled():
                    raise Failure("the Dask scheduler is gone, or has cancelled the work")
                error = future.exception()
                outcome = Outcome(None, "crashed", str(error)) if error else future.result()
                yield running.pop(future), outcome

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._place.close()
