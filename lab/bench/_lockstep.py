"""Lock-step on Verilator beside a plain cocotb loop, for either processor."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from aplysia.golden.bus import Bus
from aplysia.golden.design import Design
from aplysia.golden.errors import Failure
from aplysia.golden.host import Trace, columns
from aplysia.hdl.designs import hardware
from aplysia.lab.bench import Figure, side_by_side, timed
from aplysia.sim.checker import plain_loop
from aplysia.sim.checker.build import build
from aplysia.sim.checker.harness import rig_verilog
from aplysia.sim.checker.launch import run_tests
from aplysia.sim.checker.mismatch import first_difference
from aplysia.sim.checker.rig import Rig, Wrapper, record_type
from aplysia.sim.designs import cycle_model, lock_step
from aplysia.sim.model_bus import ModelBus

Workload = Callable[[Bus], object]


def lockstep_figures(
    prefix: str, name: str, params: Design, workload: Workload, quick: bool
) -> Iterator[Figure]:
    """Checked cycles a second on `workload`, and the plain loop's rate on its first cycles.

    Lock-step's time includes the model, the comparison and the driver. The plain loop only reads.
    """
    wrapper = Wrapper(Rig.of_processor(hardware(params)))
    plain = build("verilator", "rig", {"rig.v": rig_verilog(wrapper)}, ["--public-flat-rw"])
    trace = _opening(params, workload, 2_000 if quick else 20_000)

    def plain_rate() -> float:

        with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
            inputs = {
                port: trace[field.name]
                for port, field in zip(wrapper.inputs, wrapper.input_fields, strict=True)
            }
            np.savez(
                Path(folder, plain_loop.INPUTS), allow_pickle=False, probes=list(wrapper.probes), **inputs
            )
            run_tests(plain, plain_loop.__name__, Path(folder))
            with np.load(Path(folder, plain_loop.PROBES)) as result:
                records, seconds = result["records"], float(result["seconds"])
        kind = record_type(wrapper.probe_fields)
        seen = columns(np.pad(records, ((0, 0), (0, kind.itemsize - records.shape[1]))).view(kind).ravel())
        if difference := first_difference(trace, seen):
            raise Failure(f"the plain loop read something other than the model's values: {difference}")
        return len(records) / seconds

    def lockstep_rate() -> float:
        with contextlib.closing(lock_step("verilator", params)) as bus:
            return 1 / timed(lambda: workload(bus)) * bus.cycles_checked

    checked, baseline = side_by_side(1 if quick else 3, lockstep_rate, plain_rate)
    yield Figure(
        f"{prefix}lockstep_cycles_per_second", checked, f"{name}: cycles checked a second on Verilator"
    )
    yield Figure(
        f"{prefix}plain_loop_cycles_per_second", baseline, f"{name}: cycles a second in a plain cocotb loop"
    )
    yield Figure(
        f"{prefix}lockstep_speedup", checked / baseline, f"{name}: lock-step over that loop", at_least=20
    )


class _Enough(Exception):
    pass


def _opening(params: Design, workload: Workload, cycles: int) -> Trace:
    """The model's trace of the workload's first cycles."""
    bus, traces = ModelBus(cycle_model(params)), []

    def watch(trace: Trace) -> None:
        traces.append(trace)
        if bus.cycles >= cycles:
            raise _Enough

    bus.watch = watch
    with contextlib.suppress(_Enough):
        workload(bus)
    return {name: np.concatenate([trace[name] for trace in traces])[:cycles] for name in traces[0]}
