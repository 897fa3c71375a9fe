"""Each design's cycle model, and its lock-step bus."""

from pathlib import Path

from aplysia.golden.design import Design
from aplysia.golden.host import CycleModel
from aplysia.golden.lilarti.cycles.processor import DitherCycles
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.temperon.cycles.system import TemperonCycles
from aplysia.hdl.designs import hardware
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.player import Options
from aplysia.sim.lockstep import LockStep, processor_rig


def cycle_model(params: Design) -> CycleModel:
    """The model that predicts every cycle of `hardware(params)`."""
    return DitherCycles(params) if isinstance(params, LilartiParams) else TemperonCycles(params)


def lock_step(
    simulator: str, params: Design, *, waves: bool = False, command: str = "", out: Path | None = None
) -> LockStep:
    """The design in a simulator, checked on every cycle. Waveforms go to `out`."""
    model = cycle_model(params)
    options = Options(key=params, waves=(out or Path()) / "waves" if waves else None)
    return LockStep(
        Bench(simulator, lambda: processor_rig(hardware(params)), options, command=command, out=out), model
    )
