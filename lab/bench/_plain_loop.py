"""The baseline for `aplysia bench`: the usual cocotb testbench, which enters Python on every cycle."""

import json
import time
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import RisingEdge

ASKED, SEEN = "asked.json", "seen.json"


@cocotb.test()
async def read_every_cycle(rig: Any) -> None:
    """Set the inputs that change and read every probe, cycle by cycle. Only the loop is timed."""
    asked = json.loads(Path(ASKED).read_text())
    inputs, probes = ([rig[name] for name in asked[side]] for side in ("inputs", "probes"))
    edge = RisingEdge(rig.clk)
    Clock(rig.clk, 10, "ns").start(start_high=False)

    seen, before = [], [None] * len(inputs)
    started = time.perf_counter()
    for row in asked["rows"]:
        for port, value, old in zip(inputs, row, before, strict=True):
            if value != old:
                port.value = value
        before = row
        await edge
        seen.append([int(port.value) for port in probes])
    Path(SEEN).write_text(json.dumps({"seconds": time.perf_counter() - started, "rows": seen}))
