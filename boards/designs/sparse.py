"""The sparse, event-driven Temperon as a design."""

from typing import TYPE_CHECKING

import numpy as np

from aplysia.boards import designs
from aplysia.boards.designs import CountingBus, Design, Work
from aplysia.boards.drivers.sparse import SparseDriver
from aplysia.golden.bus import Bus, reads, writes
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.registers import DESCRIPTIONS, Register
from aplysia.golden.sparse.state import EMPTY, SparseRunner, SparseState, Wiring, seeded_wiring
from aplysia.golden.temperon.state import Record

if TYPE_CHECKING:
    from aplysia.golden.host import CycleModel
    from aplysia.hdl.bus import Processor

EXERCISE_STEPS = 40
WARM_UP_STEPS, COUNTED_STEPS = 10_000, 2000


class SparseDesign(Design[SparseParams, SparseRunner]):
    """It powers up with no connections."""

    name = "sparse"
    params_type = SparseParams
    sizes = ("cells", "fan_out")
    takes_bursts = False
    samples = (
        {"cells": 5, "fan_out": 2, "turtle": False, "senses": 2},
        {"cells": 14, "fan_out": 4},
        {"cells": 40, "fan_out": 12, "swapped": True, "zero_diagonal": False},
        {"cells": 200, "fan_out": 3, "turtle": False, "senses": 9, "fire_on_tie": True},
        {"cells": 8, "fan_out": 8, "turtle": False, "forced_oscillation": False, "sign_aware": False},
    )

    def hardware(self) -> "Processor":
        from aplysia.hdl.sparse.system import SparseTemperon

        return SparseTemperon(self.params)

    def cycle_model(self) -> "CycleModel":
        from aplysia.golden.sparse.cycles import SparseCycles

        return SparseCycles(self.params)

    def model(self) -> SparseRunner:
        from aplysia.golden.sparse.model import Model

        return Model(self.params)

    def driver(self, bus: Bus) -> SparseRunner:
        return SparseDriver(self.params, bus)

    def exercise(self, runner: SparseRunner, rng: np.random.Generator) -> tuple[int, str]:
        """Learn from weights over their whole range, with and without the turtle, and cut some on the way."""
        params = self.params
        wiring = seeded_wiring(params, int(rng.integers(2**31)))
        wiring.weights[:] = (3.3 * wiring.weights).clip(-params.weight_limit, params.weight_limit)
        state = SparseState.wired(params, wiring)
        state.outputs[:] = rng.random(params.cells) < 0.5
        runner.load(state)
        for replay in (True, not params.turtle):
            for source in rng.integers(params.sources, size=4).tolist():
                (targets, weights), kept = runner.row(source), rng.random(params.fan_out) < 0.5
                runner.rewire(source, Wiring(np.where(kept, targets, EMPTY), weights * kept).in_order())
            record = Record.empty(params, EXERCISE_STEPS)
            record.senses[:] = rng.random(record.senses.shape) < 0.7
            runner.run(record, replay)
        steps = runner.state().step
        return steps, f"{steps} steps and {wiring.weights.size:,} connections"

    def registers(self) -> list[designs.Register]:
        return [designs.Register(address, address.name, *about) for address, about in DESCRIPTIONS.items()]

    def features(self) -> dict[str, float]:
        return {"fixed": 1, "turtles": self.params.turtle, "bits_in_lanes": self.largest_memory()[0]}

    def largest_memory(self) -> tuple[int, int]:
        return self.params.fan_out * self.params.word_bits, self.params.cells

    def work(self, bus: CountingBus) -> Work:
        """The steps after a warm-up from seed 0, with learning on. Without a turtle, every sense is on."""
        params, model = self.params, self.model()
        model.load(SparseState.wired(params, seeded_wiring(params, 0)))
        record = Record.empty(params, WARM_UP_STEPS)
        record.senses[:] = 1
        model.run(record, replay=not params.turtle)
        start, record = model.state().copy(), record.rows(0, COUNTED_STEPS)
        model.run(record, replay=not params.turtle)
        assert isinstance(start, SparseState)
        visits = np.concatenate([start.outputs + record.outputs[:-1].sum(axis=0), record.senses.sum(axis=0)])
        self.driver(bus).load(start)
        bus.transact(writes(Register.SENSES, -1))
        before = bus.cycles
        bus.transact(writes(Register.RUN, COUNTED_STEPS), reads(Register.OUTPUTS))
        events = int(visits @ (start.targets != EMPTY).sum(axis=1))
        run = f"steps {WARM_UP_STEPS:,} to {WARM_UP_STEPS + COUNTED_STEPS:,}"
        return Work(run, self.unit, COUNTED_STEPS, events, bus.cycles - before)
