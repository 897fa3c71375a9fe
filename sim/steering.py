"""The steering design in lock-step."""

from aplysia.golden.steering.cycles.system import SteeringCycles
from aplysia.golden.steering.params import SteeringParams
from aplysia.hdl.steering.system import SteeringSystem
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.player import Options
from aplysia.sim.lockstep import LockStep, processor_rig


def lock_step(simulator: str, params: SteeringParams) -> LockStep:
    """Both processors, the pilot and the world in one simulator, checked on every cycle."""
    model = SteeringCycles(params)
    bench = Bench(simulator, lambda: processor_rig(SteeringSystem(params)), Options(key=params))
    return LockStep(bench, model)
