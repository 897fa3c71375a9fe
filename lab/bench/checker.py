"""The checker on two designs that are not ours: the CRC and the FIFO of `amaranth.lib`."""

import collections
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from amaranth.lib.crc.catalog import CRC32_ETHERNET
from amaranth.lib.fifo import SyncFIFO

from aplysia.lab.bench import Figure, timed
from aplysia.lab.bench._lockstep import lockstep_figures, plain_loop, verilator_alone
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.rig import Rig
from aplysia.sim.checker.traces import Trace

NEEDS = ["verilator"]
_PERIOD, _DEPTH = 50_000, 16
"""The stimulus is this many random cycles, of which the last resets the design, over and over."""


def crc_rig() -> Rig:
    crc = CRC32_ETHERNET(data_width=8).create()
    return Rig(crc, [crc.start, crc.valid, crc.data], [crc.crc, crc.match_detected])


def crc_model() -> Callable[..., Any]:
    total = 0

    def cycle(rst: int, start: int, valid: int, data: int) -> dict[str, int]:
        nonlocal total
        shown, total = total, 0 if start else total
        total = 0 if rst else zlib.crc32(bytes([data]), total) if valid else total
        return {"crc": shown, "match_detected": shown == 0x2144DF1C}

    return cycle


def _fifo_rig() -> Rig:
    fifo = SyncFIFO(width=32, depth=_DEPTH)
    return Rig(fifo, [fifo.w_en, fifo.w_data, fifo.r_en], [fifo.w_rdy, fifo.r_rdy, fifo.r_data, fifo.level])


def _fifo_model() -> Callable[..., Any]:
    queue = collections.deque[int]()

    def cycle(rst: int, w_en: int, w_data: int, r_en: int) -> dict[str, int | None]:
        level, head = len(queue), queue[0] if queue else None
        if r_en and level:
            queue.popleft()
        if w_en and level < _DEPTH:
            queue.append(w_data)
        if rst:
            queue.clear()
        return {"w_rdy": level < _DEPTH, "r_rdy": level > 0, "r_data": head, "level": level}

    return cycle


def measure(quick: bool) -> Iterator[Figure]:
    """Every figure of the group."""
    random = np.random.default_rng(0)

    def often(share: float) -> Any:
        return random.random(_PERIOD) < share

    reset = {"rst": np.arange(_PERIOD) == _PERIOD - 1}
    crc = {"start": often(0.01), "valid": often(0.9), "data": random.integers(1 << 8, size=_PERIOD)}
    fifo = {"w_en": often(0.5), "r_en": often(0.5), "w_data": random.integers(1 << 32, size=_PERIOD)}
    yield from _figures("crc", crc_rig, crc_model, crc | reset, quick)
    yield from _figures("fifo", _fifo_rig, _fifo_model, fifo | reset, quick)


def _figures(
    key: str, rig: Callable[[], Rig], model: Callable[[], Callable[..., Any]], inputs: Trace, quick: bool
) -> Iterator[Figure]:
    """With arrays, the model's work is done beforehand. With a function, it is part of the time."""
    cycle, name, repeats = model(), f"amaranth.lib's {key.upper()}", 4 if quick else 100
    rows = [cycle(**{port: int(values[row]) for port, values in inputs.items()}) for row in range(_PERIOD)]
    period = dict(inputs)
    for probe in rows[0]:
        values, free = np.array([[row[probe] or 0, row[probe] is None] for row in rows]).T
        period[probe] = np.ma.array(values, mask=free) if free.any() else values
    whole = {port: np.tile(values, repeats) for port, values in period.items()}

    def rate(signals: Trace, function: Callable[..., Any] | None = None) -> float:
        with Bench("verilator", rig) as bench:
            return 1 / timed(lambda: bench.check(signals, function)) * bench.cycles_checked

    opening = {port: values[: 2_000 if quick else 20_000] for port, values in period.items()}
    baselines = plain_loop(rig(), opening), verilator_alone(rig(), whole)
    yield from lockstep_figures(f"{key}_", name, lambda: rate(whole), *baselines, quick)
    by_function = rate({port: whole[port][: repeats * _PERIOD // 10] for port in inputs}, model())
    yield Figure(
        f"{key}_function_cycles_per_second", by_function, f"{name}: cycles checked a second by a function"
    )
