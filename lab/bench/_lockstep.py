"""Lock-step on Verilator beside two baselines: a plain cocotb loop, and Verilator running alone."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from aplysia.boards.designs import AnyDesign
from aplysia.golden.bus import Bus
from aplysia.golden.errors import Failure
from aplysia.lab.bench import Figure, _plain_loop, side_by_side, timed
from aplysia.sim.checker.build import build
from aplysia.sim.checker.harness import RIG, rig_verilog
from aplysia.sim.checker.launch import run_tests
from aplysia.sim.checker.mismatch import first_difference
from aplysia.sim.checker.rig import Rig, Wrapper
from aplysia.sim.checker.traces import Trace, joined, length, record_type
from aplysia.sim.lockstep import OUTPUTS, lock_step, processor_rig
from aplysia.sim.model_bus import ModelBus

_ALONE = """\
#include <chrono>
#include <fstream>
#include <vector>
#include "Vtop.h"
struct __attribute__((packed, aligned(4))) Row {{ {members} }};
int main(int, char** words) {{
  std::vector<Row> rows(atol(words[2]));
  std::ifstream(words[1]).read((char*)rows.data(), rows.size() * sizeof(Row));
  Vtop* top = new Vtop;
  auto started = std::chrono::steady_clock::now();
  for (const Row& row : rows) {{ {inputs} top->clk = 0; top->eval(); top->clk = 1; top->eval(); }}
  printf("%f", std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
}}
"""


def lockstep_figures(
    prefix: str,
    name: str,
    rate: Callable[[], float],
    plain: Callable[[], float],
    alone: Callable[[], float],
    quick: bool,
) -> Iterator[Figure]:
    """Checked cycles a second, as `rate` measures them, beside a `plain_loop` and `verilator_alone`."""
    checked, slow, fast = side_by_side(1 if quick else 3, rate, plain, alone)
    for key, value, about, target in (
        ("lockstep_cycles_per_second", checked, "cycles checked a second on Verilator", None),
        ("plain_loop_cycles_per_second", slow, "cycles a second in a plain cocotb loop", None),
        ("lockstep_speedup", checked / slow, "lock-step over that loop", 100),
        ("verilator_alone_cycles_per_second", fast, "cycles a second in Verilator alone", None),
        ("lockstep_share", checked / fast, "lock-step as a share of that", 0.7),
    ):
        yield Figure(prefix + key, value, f"{name}: {about}", at_least=target)


def plain_loop(rig: Rig, trace: Trace) -> Callable[[], float]:
    """Measures a cocotb loop that reads every probe in every cycle of the trace, and compares nothing."""
    wrapper = Wrapper(rig)
    compiled = build("verilator", RIG, {"rig.v": rig_verilog(wrapper)}, ["--public-flat-rw"])
    rows = np.column_stack([trace.get(f.name, np.zeros(length(trace), int)) for f in wrapper.input_fields])
    asked = {"inputs": list(wrapper.inputs), "probes": list(wrapper.probes), "rows": rows.tolist()}
    kind, sizes = record_type(wrapper.probe_fields), [len(port) // 8 for port in wrapper.probes.values()]

    def rate() -> float:
        with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
            Path(folder, _plain_loop.ASKED).write_text(json.dumps(asked))
            run_tests(compiled, _plain_loop.__name__, Path(folder))
            seen = json.loads(Path(folder, _plain_loop.SEEN).read_text())
        parts = (
            [n.to_bytes(size, "little") for n, size in zip(row, sizes, strict=True)] for row in seen["rows"]
        )
        records = np.frombuffer(b"".join(b"".join(part).ljust(kind.itemsize) for part in parts), kind)
        expected, read = ({name: side[name] for name in rig.probes} for side in (trace, records))
        if difference := first_difference(expected, read):
            raise Failure(f"the plain loop read something other than the model's values: {difference}")
        return len(records) / float(seen["seconds"])

    return rate


def verilator_alone(rig: Rig, inputs: Trace) -> Callable[[], float]:
    """Measures a C++ loop that sets the inputs and turns the clock, and reads nothing.

    It is compiled with the checker's own flags. Give it a rig whose only probes are the design's ports.
    """
    wrapper = Wrapper(rig)
    main = _ALONE.format(
        members=" ".join(f"uint{len(port)}_t {name};" for name, port in wrapper.inputs.items()),
        inputs=" ".join(f"top->{name} = row.{name};" for name in wrapper.inputs),
    )
    compiled = build("verilator", RIG, {"rig.v": rig_verilog(wrapper), "main.cpp": main})
    records = np.zeros(length(inputs), record_type(wrapper.input_fields))
    for field in wrapper.input_fields:
        records[field.name] = inputs.get(field.name, 0)

    def rate() -> float:
        command = [str(compiled.program), "/dev/stdin", str(len(records))]
        seconds = subprocess.run(command, input=records.tobytes(), capture_output=True, check=True).stdout
        return len(records) / float(seconds)

    return rate


def processor_figures(
    prefix: str, name: str, design: AnyDesign, workload: Callable[[Bus], object], quick: bool
) -> Iterator[Figure]:
    """The figures of one of our designs. Lock-step's time includes the model and the driver."""
    probed, bare = (processor_rig(design.hardware()) for _ in range(2))
    bare.probes = {port: bare.probes[port] for port in OUTPUTS}
    bus, opening, inputs = ModelBus(design.cycle_model()), list[Trace](), list[Trace]()

    def watch(trace: Trace) -> None:
        inputs.append({port: trace[port].copy() for port in bare.inputs})
        if bus.cycles - length(trace) < (2_000 if quick else 20_000):
            opening.append(trace)

    def rate() -> float:
        with contextlib.closing(lock_step("verilator", design)) as checked:
            return 1 / timed(lambda: workload(checked)) * checked.cycles_checked

    bus.watch = watch
    workload(bus)
    baselines = plain_loop(probed, joined(opening)), verilator_alone(bare, joined(inputs))
    return lockstep_figures(prefix, name, rate, *baselines, quick)
