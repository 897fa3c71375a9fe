"""LILARTI's dither processor as a design."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aplysia.boards.designs import CountingBus, Design, Field, Register, Work, spread
from aplysia.golden.bus import Bus, Requests
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti import registers
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.genome import MAX_OUTPUT
from aplysia.golden.lilarti.net import Ints, LilartiRunner, Net
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, is_slim
from aplysia.golden.lilarti.registers import Region, read, write_fields

if TYPE_CHECKING:
    from aplysia.boards.drivers.lilarti import LilartiDriver
    from aplysia.golden.host import CycleModel, Trace
    from aplysia.golden.lilarti.compiler import Image
    from aplysia.hdl.bus import Processor

ATTEMPTS = 3
_EXERCISE_EXAMPLES, _TRIAL_EXAMPLES, _TRIAL_WEIGHTS = 24, 3, 400
_ADDRESSES = ("neuron", "row", "slot", "constants")
"""The fields whose widths every stage of the pipeline carries."""

_REGIONS = {
    Region.CYCLES: ("read", "The cycles spent on TEACH since reset, modulo 2^32."),
    Region.TEACH: (
        "read",
        "Plus an example's first block: present that example, and learn it as far as EFFORT allows.",
    ),
    Region.NEURON: ("read", "Plus an output neuron's number, in which sensors do not count: its output."),
    Region.CONNECTION: ("both", f"Plus lane x {1 << registers.ROW_BITS} + row: a connection."),
    Region.EFFORT: (
        "write",
        "The most passes for one TEACH, and whether it stops once the right output dominates, "
        "and not only once every output is in its window.",
    ),
    Region.SUCCESS: (
        "both",
        "Two fading counts of right answers. Save and restore them with the connections.",
    ),
    Region.EXAMPLES: ("write", "Plus 16 x an example's first block + a sensor's number: its output."),
    Region.ACTIVITY: ("write", "Plus a block: a bit for each of its 16 sensors, set if its output is not 0."),
}


class Task(NamedTuple):
    """A net, its examples, and the order of each epoch."""

    name: str
    net: Net
    examples: Ints
    orders: Sequence[Ints]


@dataclasses.dataclass(frozen=True, eq=False)
class LilartiDesign(Design[LilartiParams, LilartiRunner]):
    """It is timed and tested on the first of `tasks` that it can hold, or else on a synthetic one."""

    tasks: Sequence[Task] = ()

    name = "lilarti"
    revision = 2
    params_type = LilartiParams
    unit = "passes"
    sizes = tuple(field.name for field in dataclasses.fields(LilartiParams))
    samples = (
        {"lanes": 1, "rows": 1024, "groups": 64, "sheets": 4, "links": 2},
        {
            "lanes": 1,
            "rows": 128,
            "groups": 8,
            "sheets": 2,
            "links": 2,
            "instructions": 128,
            "example_values": 64,
        },
        {"lanes": 2, "rows": 256, "sheets": 2, "links": 2, "example_values": 1024},
        {"lanes": 3, "rows": 256, "sheets": 4, "links": 2},
    )

    def hardware(self) -> "Processor":
        from aplysia.hdl.lilarti.processor import DitherProcessor

        return DitherProcessor(self.params)

    def cycle_model(self) -> "CycleModel":
        from aplysia.golden.lilarti.cycles.processor import DitherCycles

        return DitherCycles(self.params)

    def model(self) -> LilartiRunner:
        from aplysia.golden.lilarti.fast import PassModel

        return PassModel()

    def driver(self, bus: Bus) -> "LilartiDriver":
        from aplysia.boards.drivers.lilarti import LilartiDriver

        return LilartiDriver(self.params, bus)

    def exercise(self, runner: LilartiRunner, rng: np.random.Generator) -> tuple[int, str]:
        """Teach a net some examples, then read back its answers, weights and catalysts."""
        task, _ = self.task()
        examples = rng.permutation(task.examples)[:_EXERCISE_EXAMPLES]
        runner.load(task.net)
        runner.store(examples)
        passes = int(runner.teach(np.arange(len(examples)), ATTEMPTS, Criterion.WINDOW).sum())
        runner.present(np.arange(len(examples)))
        return passes, f"{passes} passes and {len(runner.read().wiring):,} weights"

    def bare(self) -> None:
        raise InputError("LILARTI's bare form is a classifier core, so it needs --network")

    def registers(self) -> list[Register]:
        return [_described(region) for region in Region]

    def features(self) -> dict[str, float]:
        lanes, bits = self.params.lanes, sum(self.params.field_bits[name] for name in _ADDRESSES)
        return {"fixed": 1, "lanes": lanes, "not_slim": not is_slim(lanes), "address_bits": bits}

    def work(self, bus: CountingBus) -> Work:
        """TRAIN by the window, presentations included. Each weight that feeds a sum is an operation."""
        (name, net, examples, orders), image = self.task()
        run = f"{len(orders)} epochs of TRAIN on {name}"
        if len(examples) * image.example_blocks * BLOCK > self.params.example_values:
            run += " (without the link's time: not all examples fit on the chip)"
        connections, ops = np.bincount(image.placement.row + 1, minlength=self.params.rows + 1), 0

        def count(trace: "Trace") -> None:
            nonlocal ops
            ops += int(connections[trace["fed"]].sum())

        driver = self.driver(bus)
        driver.load(net)
        driver.store(examples)
        bus.watch = count
        passes = sum(int(driver.teach(order, ATTEMPTS, Criterion.WINDOW).sum()) for order in orders)
        return Work(run, self.unit, passes, ops, driver.cycles)

    def trial(self, bus: Bus, rng: np.random.Generator) -> None:
        """Load the net, present and learn a few examples, and do so again with weights at their extremes."""
        from aplysia.golden.lilarti.compiler import example_requests

        task, image = self.task()
        net, wiring, examples = task.net, task.net.wiring, task.examples[task.orders[0][:_TRIAL_EXAMPLES]]
        chosen = spread(len(wiring), _TRIAL_WEIGHTS)
        look = read(Region.CONNECTION, image.connections[chosen])
        neurons = read(Region.NEURON, image.numbers[net.neurons(Role.OUTPUT)])

        def teach(example: Ints, attempts: int) -> list[Requests]:
            effort = {"attempts": attempts, "recognize": rng.integers(2)}
            stored = example_requests(image.sensor_outputs(example[np.newaxis]), 0)
            return [stored, write_fields(Region.EFFORT, 0, effort), read(Region.TEACH), neurons]

        parts = [part for example in examples for attempts in (0, 2) for part in teach(example, attempts)]
        parts.append(look)
        lowest, highest = (net.links[wiring.link[chosen], 0][name] for name in ("lowest", "highest"))
        for weight in (lowest, highest, np.where(rng.integers(2, size=len(chosen)), lowest, highest)):
            fields = {"weight": weight, "catalyst": wiring.catalyst[chosen]}
            parts.append(write_fields(Region.CONNECTION, image.connections[chosen], fields))
            parts += [*teach(np.full_like(examples[0], MAX_OUTPUT), 1), *teach(examples[0], 1)]
        bus.transact(image.requests(), *parts, look, read(Region.CYCLES))

    def task(self) -> tuple[Task, "Image"]:
        """The task on which it is timed and tested, with its net compiled."""
        from aplysia.golden.lilarti.compiler import compiled

        for task in (*self.tasks, _synthetic_task()):
            try:
                (image := compiled(task.net, self.params.lanes)).check(self.params)
            except InputError as error:
                cause = error
            else:
                return task, image
        raise InputError(f"the design is too small even for a net of five neurons: {cause}")


def _synthetic_task() -> Task:
    """To say which of two inputs is the greater. The sensors are those two, a bias, and two keys."""
    from aplysia.golden.lilarti import start
    from aplysia.golden.lilarti.genome.sizing import HELD, sized_genome

    rng, net = np.random.default_rng(0), start.grow(sized_genome((2, 1), [2], 3), 0)
    x, y = rng.random((2, _EXERCISE_EXAMPLES))
    sheet = net.sheet_of[net.neurons(Role.SENSOR)]
    outputs = HELD * np.column_stack([x, y, np.ones_like(x), x > y, x <= y]) * net.sheets["limit"][sheet]
    examples = net.inverses[sheet, np.rint(outputs).astype(int)].clip(0, MAX_OUTPUT)
    return Task(f"{len(x)} synthetic points", net, examples, [rng.permutation(len(x)) for _ in range(15)])


def _described(region: Region) -> Register:
    access, meaning = _REGIONS.get(region, ("write", "Part of the compiled network."))
    word = registers.WORDS.get(region, {}) if region in _REGIONS else {}
    fields = [
        Field(name, registers.offsets(region)[name], word[name], name in registers.SIGNED) for name in word
    ]
    return Register(region << registers.INDEX_BITS, region.name, access, meaning, fields)
