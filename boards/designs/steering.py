"""Both processors and their two turtles as one design."""

import dataclasses
import functools
from typing import TYPE_CHECKING

import numpy as np

from aplysia.boards.designs import AnyDesign, Design, Register, choose, design_of
from aplysia.golden.bus import Bus
from aplysia.golden.lilarti.genome import MAX_NEURONS
from aplysia.golden.params import Params, parameter
from aplysia.golden.steering import registers
from aplysia.golden.steering.params import PATTERNS, SMALL_LILARTI, SteeringParams
from aplysia.golden.temperon.formats import FORWARD, HEADINGS, STOP, WORLD_ONE
from aplysia.golden.temperon.params import MAX_HARDWARE_CELLS
from aplysia.golden.temperon.state import State, random_weights

if TYPE_CHECKING:
    from aplysia.golden.host import CycleModel
    from aplysia.golden.steering.model import SteeringRunner
    from aplysia.hdl.bus import Processor

_LESSONS, _STEPS = 3, 3


@dataclasses.dataclass(frozen=True, kw_only=True)
class SteeringSizes(Params):
    """What a user chooses. The size of the dither processor follows from it."""

    cells: int = parameter(16, "cells in the Temperon", 2, MAX_HARDWARE_CELLS)
    hidden: int = parameter(8, "hidden neurons in the net that is taught to steer", 1, MAX_NEURONS)


class SteeringDesign(Design[SteeringSizes, "SteeringRunner"]):
    """It powers up empty."""

    name = "steering"
    revision = 3
    params_type = SteeringSizes
    takes_bursts = False
    samples = ({"cells": 4}, {"cells": 16})

    @functools.cached_property
    def parts(self) -> SteeringParams:
        """The two processors. The small dither processor is enlarged if the pupil needs it."""
        from aplysia.golden.lilarti.compiler import design_for
        from aplysia.golden.steering.pupil import new_pupil

        lilarti = design_for(new_pupil(self.params.hidden, 0), SMALL_LILARTI)
        return SteeringParams(lilarti=lilarti, cells=self.params.cells)

    def hardware(self) -> "Processor":
        from aplysia.hdl.steering.system import SteeringSystem

        return SteeringSystem(self.parts)

    def cycle_model(self) -> "CycleModel":
        from aplysia.golden.steering.cycles.system import SteeringCycles

        return SteeringCycles(self.parts)

    def model(self) -> "SteeringRunner":
        from aplysia.golden.steering.model import Model

        return Model(SteeringParams(cells=self.params.cells))

    def driver(self, bus: Bus) -> "SteeringRunner":
        from aplysia.boards.drivers.steering import SteeringDriver

        return SteeringDriver(self.parts, bus)

    def exercise(self, runner: "SteeringRunner", rng: np.random.Generator) -> tuple[int, str]:
        """Steer from a few places, some at an edge, each time under a teacher that is drawn at random."""
        from aplysia.golden.steering.pupil import new_pupil

        seed, temperon = int(rng.integers(2**31)), self.parts.temperon
        runner.load(new_pupil(self.params.hidden, seed), State.start(random_weights(temperon, seed)))
        passes = 0
        for _ in range(_LESSONS):
            places = (rng.uniform(-1.2, 1.2, (3, 2)).clip(-1, 1) * WORLD_ONE).astype(int)
            runner.place(
                np.column_stack([places[:2], rng.integers(HEADINGS, size=2)]), tuple(places[2].tolist())
            )
            runner.advise(rng.integers(STOP, FORWARD, PATTERNS, endpoint=True))
            passes += int(runner.run(_STEPS).passes.sum())
        runner.read()
        return _LESSONS * _STEPS, f"{_LESSONS * _STEPS} steps with {passes} passes"

    def registers(self) -> list[Register]:
        temperon = (
            row._replace(address=registers.TEMPERON + row.address, name=f"TEMPERON_{row.name}")
            for row in design_of(self.parts.temperon).registers()
        )
        pilot = (
            Register(registers.PILOT + address, f"PILOT_{address.name}", *about)
            for address, about in registers.DESCRIPTIONS.items()
        )
        return [*design_of(self.parts.lilarti).registers(), *temperon, *pilot]

    def within(self) -> list[AnyDesign]:
        """The pilot's two turtles are counted as the Temperon's own."""
        cells = max(self.params.cells + self.params.cells % 2, 4)
        return [design_of(self.parts.lilarti), choose("temperon", {"cells": cells, "turtles": 2})]
