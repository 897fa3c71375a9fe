"""The same checks on local processes and on a real Dask scheduler with two workers, all on loopback."""

import functools
import itertools
import math
import os
import signal
import socket
import subprocess
import sys
import time

import distributed
import psutil
import pytest

from aplysia.golden.errors import Failure, InputError, whole_number
from aplysia.lab.sweeps.running import run_sweep
from aplysia.lab.sweeps.sweep_file import make_sweep
from aplysia.sim import executor as executors
from aplysia.sim.executor import Executor

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
}


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as started:
        yield started


@pytest.fixture(params=["local", "dask"])
def executor(request):
    cluster = request.getfixturevalue("cluster") if request.param == "dask" else None
    with Executor(scheduler=cluster.scheduler_address) if cluster else Executor(2) as opened:
        yield opened


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(file):
    try:
        return psutil.Process(int(file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_item_comes_back_once_with_its_value_or_its_error(executor):
    outcomes = dict(executor.map(math.isqrt, range(-1, 20)))
    assert outcomes.pop(-1).message == "ValueError: isqrt() argument must be nonnegative"
    assert {n: outcome.value for n, outcome in outcomes.items()} == {n: int(n**0.5) for n in range(20)}
    ((_, refused),) = executor.map(functools.partial(whole_number, "n", low=0, high=1), [2])
    assert (refused.problem, refused.message) == ("refused", "n must be a whole number from 0 to 1, not 2")


def test_a_crash_is_reported_and_spares_the_other_tasks(executor):
    crash = "import os; os.write(2, b'last words'); os._exit(3)"
    outcomes = dict(executor.map(exec, [crash, "1", "2", "3"]))
    assert outcomes.pop(crash)[1:3] == ("crashed", "its process died (exit status 3): last words")
    assert [outcome.problem for outcome in outcomes.values()] == [""] * 3


def test_a_task_whose_process_is_killed_once_runs_again(executor, tmp_path):
    code = (
        f"import os\ntry: os.mkdir({str(tmp_path / 'seen')!r}); os.kill(os.getpid(), 9)\nexcept OSError: pass"
    )
    assert [outcome.problem for _, outcome in executor.map(exec, [code])] == [""]
    assert (tmp_path / "seen").exists()


def test_a_slow_task_that_makes_progress_is_not_hung(executor):
    list(executor.map(time.sleep, [0.2, 0.2]))
    code = "import time, aplysia.sim.executor.worker as w\n"
    code += "for _ in range(15): time.sleep(0.2); w.made_progress()"
    ((_, outcome),) = executor.map(exec, [code], timeout=2)
    assert not outcome.problem and outcome.seconds > 2


def test_a_hung_task_is_ended_with_what_it_started(executor, tmp_path):
    list(executor.map(time.sleep, [0.2, 0.2]))  # so that no time goes on starting workers
    ((_, outcome),) = executor.map(os.system, [f"echo $$ > {tmp_path}/pid; sleep 600"], timeout=2)
    assert outcome.problem == "hung"
    wait_until(lambda: has_ended(tmp_path / "pid"))


def test_items_are_drawn_only_as_workers_come_free():
    items = itertools.count()
    with Executor(1) as executor:
        next(executor.map(abs, items))
    assert next(items) == 2


def test_workers_die_with_a_killed_parent(tmp_path):
    task = f"echo $$ > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; sleep 600"
    code = f"import os, aplysia.sim.executor as e; list(e.Executor(1).map(os.system, [{task!r}]))"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        wait_until((tmp_path / "pid").exists)
        parent.kill()
    wait_until(lambda: has_ended(tmp_path / "pid"))


def test_a_cluster_that_loses_a_worker_gives_the_same_table_as_one_process(cluster, tmp_path):
    sweep = make_sweep({"processor": "temperon", "cells": [4, 5, 6], "steps": [400, 500], "seeds": 5})
    with Executor(1) as local:
        expected = run_sweep(sweep, tmp_path / "local", local).table.read_bytes()

    class Unlucky(Executor):
        def map(self, function, items, timeout=None):
            def tasks():
                for number, item in enumerate(items):
                    if number == 3:
                        wait_until(lambda: all(w.processing for w in cluster.scheduler.workers.values()))
                        os.kill(cluster.workers[0].pid, signal.SIGKILL)
                    yield item

            return super().map(function, tasks(), timeout)

    before = set(cluster.scheduler.workers)
    with Unlucky(scheduler=cluster.scheduler_address) as executor:
        result = run_sweep(sweep, tmp_path / "dask", executor)
    assert len(before - set(cluster.scheduler.workers)) == 1
    assert (result.rows, result.problems, result.table.read_bytes()) == (30, [], expected)


def test_a_cluster_with_no_workers_or_no_scheduler_is_reported(monkeypatch):
    monkeypatch.setattr(executors, "PATIENCE", 0.2)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty:
        with Executor(scheduler=empty.scheduler_address) as executor:
            with pytest.raises(Failure, match="no workers"):
                list(executor.map(abs, [1]))
            empty.close()
            with pytest.raises(Failure, match="scheduler is gone"):
                list(executor.map(abs, [1]))

    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            Executor(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
