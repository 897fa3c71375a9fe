"""The processor time of each Python call that grows with its input, at a usual size and at ten times it."""

import contextlib
import tempfile
import timeit
from collections.abc import Iterator

from aplysia.lab.bench import Figure, cpu_seconds

NEEDS = ["verilator", "icarus", "sklearn", "river", "gymnasium"]

_IMPORTS = """
import math, pathlib, gymnasium, numpy as np, aplysia as a
from aplysia.lab.bench._inputs import blobs, table
from aplysia.lab.bench.checker import crc_model, crc_rig
from aplysia.lab.bench.lilarti import large_genome
board, rng, side = a.OnBoard("sim://"), np.random.default_rng(0), math.isqrt(N)
"""
_DATA = "data = a.Data.of(*blobs(N)); net = a.Network.for_data(a.Data.of(*blobs(200)))"
_RECORD = "a.record(a.Temperon(), 'run.npz', N, force=True)"
_WIRED = "t = a.Temperon(cells=N, fan_out=50); reached = t.weights[:, [0]].indices"
_TRACES = "traces = rng.normal(size=(N, 2, 200)).view(complex).cumsum(2)"
_STREAM = "o = a.OnlineLilarti(); rows = [(dict(enumerate(x.tolist())), int(y)) for x, y in zip(*blobs(N))]"
_CYCLES = "inputs = {'valid': np.ones(N, int), 'data': rng.integers(256, size=N), 'start': 0, 'rst': 0}"
_ON_ENGINES = {
    "run": (
        {"golden": 1_000_000, "verilator": 10_000, "icarus": 100, "amaranth": 10, "board": 100},
        "",
        "with a.Temperon(engine=ENGINE) as t: t.run(N)",
    ),
    "reward": (
        {"golden": 100_000, "verilator": 2000, "icarus": 10, "amaranth": 1, "board": 100},
        "",
        "with a.Temperon(reward=True, engine=ENGINE) as t: t.run(N)",
    ),
    "sparse": (
        {"golden": 100_000, "verilator": 2000, "icarus": 10, "amaranth": 1, "board": 50},
        "",
        "with a.Temperon(cells=64, fan_out=8, engine=ENGINE) as t: t.run(N)",
    ),
    "step": (
        {"golden": 1000, "verilator": 50},
        "",
        "with a.Temperon(engine=ENGINE) as t: [t.step() for _ in range(N)]",
    ),
    "steering": (
        {"golden": 10_000, "verilator": 200},
        "",
        "with a.Steering(engine=ENGINE) as s: s.listen_to(a.to_the_dot); s.run(N)",
    ),
    "train": ({"golden": 5000, "verilator": 100}, _DATA, "net.train(data, ENGINE, False, epochs=1)"),
    "recognize": ({"golden": 5000, "verilator": 200}, _DATA, "net.recognize(data.values, ENGINE)"),
    "core": ({"golden": 5000, "verilator": 50}, _DATA, "with a.Core(net, ENGINE) as c: c.teach(data)"),
    "check": (
        {"verilator": 100_000, "icarus": 1000, "amaranth": 1000},
        _CYCLES,
        "with a.Bench(ENGINE, crc_rig) as b: b.check(inputs, crc_model())",
    ),
}
CASES = {
    f"{key}_{engine}": (usual, setup, call.replace("ENGINE", engine if engine == "board" else repr(engine)))
    for key, (sizes, setup, call) in _ON_ENGINES.items()
    for engine, usual in sizes.items()
} | {
    "record": (1_000_000, "", _RECORD),
    "plot": (1_000_000, _RECORD, "a.plot_trail('run.npz', 'trail.png')"),
    "save": (2**20, "t = a.Temperon(cells=side)", "t.save('t.npz', True); a.Temperon.load('t.npz')"),
    "weights": (2**16, "np.savetxt('w.csv', rng.random((side, side)), '%.4f')", "a.read_weights('w.csv')"),
    "cut": (2**16, "t = a.Temperon(cells=side, growth=True)", "t.cut(0, 1)"),
    "wire": (10_000, "", "a.Temperon(cells=N, fan_out=50)"),
    "cut_sparse": (10_000, _WIRED, "for cell in reached: t.cut(0, cell)"),
    "agent": (10, "task = gymnasium.make('CartPole-v1')", "a.Agent(task).play(N)"),
    "load_data": (5000, "path = table(pathlib.Path(), N)", "a.load_data(path)"),
    "data_of": (5000, "x, y = blobs(N)", "a.Data.of(x, y)"),
    "fit": (2000, "x, y = blobs(N)", "a.LilartiClassifier().fit(x, y)"),
    "online": (5000, _STREAM, "for x, y in rows: o.predict_one(x); o.learn_one(x, y)"),
    "grow": (5000, "genome = large_genome(N // 500)", "a.wire(genome, 0)"),
    "retinas": (200, _TRACES, "a.retinas(traces, abs(traces).max())"),
}
"""Each call's usual N, its setup, which is not timed, and the call itself, as `timeit` takes them."""


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group. Starting a simulator is part of each call that needs one."""
    for key, (usual, setup, call) in CASES.items():
        seconds(setup, call, usual)  # fills the caches
        for size, n in [("usual", usual), *[("large", 10 * usual)] * (not quick)]:
            about = f"CPU milliseconds for `{call}` at N = {n:,}"
            yield Figure(f"call_{key}_{size}_milliseconds", 1000 * seconds(setup, call, n), about)


def seconds(setup: str, call: str, n: int) -> float:
    """The time of one of `CASES` at a size, in an empty folder."""
    with tempfile.TemporaryDirectory(prefix="aplysia-") as folder, contextlib.chdir(folder):
        return timeit.timeit(call, f"import gc; gc.enable(){_IMPORTS}{setup}", cpu_seconds, 1, {"N": n})
