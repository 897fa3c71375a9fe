"""The baseline for `aplysia bench`: the usual cocotb testbench, which enters Python on every cycle."""

import time
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import RisingEdge

INPUTS, PROBES = "inputs.npz", "probes.npz"


@cocotb.test()
async def read_every_cycle(rig: Any) -> None:
    """Set the inputs that change and read every probe, cycle by cycle. Only the loop is timed."""
    with np.load(INPUTS) as given:
        probes = [getattr(rig, name) for name in given["probes"]]
        names = [name for name in given if name != "probes"]
        rows = np.column_stack([given[name] for name in names]).tolist()
    inputs = [getattr(rig, name) for name in names]
    edge = RisingEdge(rig.clk)
    Clock(rig.clk, 10, "ns").start(start_high=False)

    seen, before = [], [None] * len(inputs)
    started = time.perf_counter()
    for row in rows:
        for port, value, old in zip(inputs, row, before, strict=True):
            if value != old:
                port.value = value
        before = row
        await edge
        seen.append([int(port.value) for port in probes])
    seconds = time.perf_counter() - started

    sizes = [len(port) // 8 for port in probes]
    records = [
        b"".join(value.to_bytes(size, "little") for value, size in zip(row, sizes, strict=True))
        for row in seen
    ]
    np.savez(Path(PROBES), seconds=seconds, records=np.array([list(record) for record in records], np.uint8))
