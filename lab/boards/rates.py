"""How much work a design does in a clock cycle, counted on a real run with learning on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.bus import reads, writes
from aplysia.golden.host import Trace
from aplysia.golden.lilarti.compiler import Image
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import Register
from aplysia.golden.temperon.state import Record, State
from aplysia.golden.temperon.timing import step_cycles
from aplysia.lab.boards.tasks import lilarti_task
from aplysia.lab.lilarti.workload import ATTEMPTS
from aplysia.sim.designs import cycle_model
from aplysia.sim.model_bus import ModelBus

WARM_UP_STEPS, COUNTED_STEPS = 10_000, 100_000
MOST_CYCLES = 20_000_000
"""A design with few lanes for its cells is counted over fewer steps, to stay within about this."""
_FEEDS = 2
"""The bit of LILARTI's `source_flags` that marks a step which adds a row of weights to the sums."""


class Work(NamedTuple):
    """What a run did, in how many cycles. `done` counts `unit`: steps or passes."""

    run: str
    unit: str
    done: int
    synapse_ops: int
    cycles: int

    def rates(self, mhz: float) -> dict[str, float]:
        """The rates at a clock, under their names in `aplysia build --json`."""
        seconds = self.cycles / (mhz * 1e6)
        return {
            f"{self.unit}_per_second": self.done / seconds,
            "synapse_ops_per_second": self.synapse_ops / seconds,
        }


def temperon_work(params: TemperonParams, weights: NDArray[np.int16]) -> Work:
    """The steps after the warm-up, from these weights. Without a turtle, every sense is off."""
    model = Model(params)
    model.load(State.start(weights.astype(params.weight_type), params))

    def advance(steps: int) -> Record:
        record = Record.empty(params, steps)
        record.senses[:] = 0
        model.run(record, replay=not params.turtle)
        return record

    advance(WARM_UP_STEPS)
    start = model.state().copy()
    steps = min(COUNTED_STEPS, MOST_CYCLES // step_cycles(params, params.sources // 2))
    record = advance(steps)
    active = int(start.outputs.sum()) + int(record.outputs[:-1].sum()) + int(record.senses.sum())

    bus = ModelBus(cycle_model(params))
    TemperonDriver(params, bus).load(start)
    [cycles] = bus.transact(writes(Register.RUN, steps), reads(Register.CYCLES)).tolist()
    run = f"steps {WARM_UP_STEPS:,} to {WARM_UP_STEPS + steps:,}"
    return Work(run, "steps", steps, active * params.cells, cycles)


def lilarti_work(params: LilartiParams) -> Work:
    """TRAIN by the window, presentations included. Each weight that feeds a sum is an operation."""
    name, net, examples, orders = lilarti_task(params)
    image = Image(net, params.lanes)
    run = f"{len(orders)} epochs of TRAIN on {name}"
    if len(examples) * image.example_blocks * BLOCK > params.example_values:
        run += " (without the link's time: not all examples fit on the chip)"
    connections, ops = np.bincount(image.placement.row, minlength=params.rows), 0

    def count(trace: Trace) -> None:
        nonlocal ops
        ops += int(connections[trace["source_row"][trace["source_flags"] & _FEEDS != 0]].sum())

    driver = LilartiDriver(params, bus := ModelBus(cycle_model(params)))
    driver.load(net)
    driver.store(examples)
    bus.watch = count
    passes = sum(int(driver.teach(order, ATTEMPTS, Criterion.WINDOW).sum()) for order in orders)
    return Work(run, "passes", passes, ops, driver.cycles)
