"""The Temperon as a design."""

import dataclasses
import hashlib
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from aplysia.boards import designs
from aplysia.boards.designs import CountingBus, Design, Work, spread
from aplysia.boards.drivers.temperon import TemperonDriver, input_bits
from aplysia.golden.bus import WORD_BITS, Bus, Requests, reads, writes
from aplysia.golden.errors import InputError
from aplysia.golden.temperon.formats import REWARD_ONE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import (
    DESCRIPTIONS,
    POSE_WORDS,
    REWARD_DESCRIPTIONS,
    Register,
    record_words,
    shared_words,
    words_for,
)
from aplysia.golden.temperon.state import Record, State, TemperonRunner, random_weights
from aplysia.golden.temperon.timing import step_cycles

if TYPE_CHECKING:
    from aplysia.boards.package.streams import Vectors
    from aplysia.golden.host import CycleModel
    from aplysia.hdl.bus import Processor

EXERCISE_STEPS = 200
WARM_UP_STEPS, COUNTED_STEPS = 10_000, 100_000
MOST_COUNTED_CYCLES = 20_000_000
"""A design with few lanes for its cells is counted over fewer steps, to stay within about this."""
_TRIAL_WEIGHTS, _TRIAL_CYCLES = 400, 2000
"""About how many weights a testbench reads back, and how long each of its runs is, so that it stays quick."""
_STEPS_A_BEAT = 16
"""A rewarded net needs thousands of steps to learn, so a board with no host takes this many at once."""


@dataclasses.dataclass(frozen=True, eq=False)
class TemperonDesign(Design[TemperonParams, TemperonRunner]):
    """It powers up with `weights`, sources x cells in fixed point, or else with zeros."""

    weights: NDArray[Any] | None = None

    name = "temperon"
    params_type = TemperonParams
    bare_ports: ClassVar = {
        "s_axis_tvalid": "offers a step's senses",
        "s_axis_tdata": "sense 0 in bit 0, and so on",
        "m_axis_tvalid": "offers a step's outputs",
        "m_axis_tdata": "cell 0 in bit 0, and so on",
    }
    sizes = ("cells", "lanes", "weight_bits")
    samples = (
        {"cells": 4, "lanes": 1},
        {"cells": 120, "lanes": 4},
        {"cells": 24, "lanes": 24},
        {"cells": 12, "lanes": 12, "weight_bits": 24, "turtle": False},
        {"cells": 40, "lanes": 6, "senses": 40, "turtle": False},
        {"cells": 6, "lanes": 2, "turtles": 3},
        {"cells": 8, "lanes": 8, "turtle": False, "learning": False},
        {"cells": 8, "lanes": 8, "turtle": False, "rescale": True},
        {"cells": 8, "lanes": 8, "turtle": False, "random_increment": True},
        {"cells": 8, "lanes": 2, "reward": True},
        {"cells": 8, "lanes": 8, "reward": True},
    )

    def hardware(self) -> "Processor":
        from aplysia.hdl.temperon.system import Temperon

        return Temperon(self.params, self.weights)

    def cycle_model(self) -> "CycleModel":
        from aplysia.golden.temperon.cycles.system import TemperonCycles

        return TemperonCycles(self.params, self.weights)

    def model(self) -> TemperonRunner:
        from aplysia.golden.temperon.fast import Model

        return Model(self.params)

    def driver(self, bus: Bus) -> TemperonRunner:
        return TemperonDriver(self.params, bus)

    def exercise(self, runner: TemperonRunner, rng: np.random.Generator) -> tuple[int, str]:
        """Load weights over their whole range, read them back, and learn with and without the turtle."""
        params = self.params
        shares = rng.uniform(-1.1, 1.1, (params.sources, params.cells)).clip(-1, 1)
        weights = (shares * params.weight_limit).astype(params.weight_type)
        np.fill_diagonal(weights, 0)
        runner.load(State.start(weights, params))
        runner.state()
        for replay in (True, False) if params.turtle else (True,):
            record = Record.empty(params, EXERCISE_STEPS)
            record.senses[:] = rng.random(record.senses.shape) < 0.7
            record.rewards[:] = rng.integers(-REWARD_ONE, REWARD_ONE, len(record.rewards))
            runner.run(record, replay)
        steps = runner.state().step
        return steps, f"{steps} steps and {weights.size:,} weights"

    def registers(self) -> list[designs.Register]:
        named = {address.value: (address.name, *about) for address, about in DESCRIPTIONS.items()}
        named |= REWARD_DESCRIPTIONS if self.params.reward else {}
        return [designs.Register(address, *about) for address, about in sorted(named.items())]

    def as_built(self) -> Self:
        return self if self.weights is not None else type(self)(self.params, random_weights(self.params, 0))

    def routine(self) -> Requests:
        """A step or a few. The last word read starts with the outputs, so those end up on the LEDs."""
        record = reads(Register.RECORD, POSE_WORDS * self.params.turtles + 1)
        hurry = [writes(Register.RUN, _STEPS_A_BEAT - 1)] * self.params.reward
        return np.concatenate([*hurry, writes(Register.RUN_RECORDED, 1), record])

    def features(self) -> dict[str, float]:
        params = self.params
        return {
            "fixed": 1,
            "turtles": params.turtle * params.turtles,
            "pairs_of_turtles": params.turtles * (params.turtles - 1) // 2,
            "sources": params.sources,
            "bits_in_lanes": params.lanes * params.word_bits,
            "lanes_that_do_not_learn": params.lanes * (not params.learning),
            "lanes_that_rescale": params.lanes * params.rescale,
            "lanes_with_random_increments": params.lanes * params.random_increment,
            "reward": params.reward,
            "lanes_with_reward": params.lanes * params.reward,
        }

    def largest_memory(self) -> tuple[int, int]:
        return self.params.lanes * self.params.word_bits, self.params.rows

    def work(self, bus: CountingBus) -> Work:
        """The steps after a warm-up, with learning on. Without a turtle, every sense is off."""
        params, model = self.params, self._started()

        def advance(steps: int) -> Record:
            record = Record.empty(params, steps)
            record.senses[:] = 0
            model.run(record, replay=not params.turtle)
            return record

        advance(WARM_UP_STEPS)
        start = model.state().copy()
        steps = min(COUNTED_STEPS, MOST_COUNTED_CYCLES // step_cycles(params, params.sources // 2))
        record = advance(steps)
        active = int(start.outputs.sum()) + int(record.outputs[:-1].sum()) + int(record.senses.sum())
        self.driver(bus).load(start)
        [cycles] = bus.transact(writes(Register.RUN, steps), reads(Register.CYCLES)).tolist()
        run = f"steps {WARM_UP_STEPS:,} to {WARM_UP_STEPS + steps:,}"
        return Work(run, self.unit, steps, active * params.cells, cycles)

    def trial(self, bus: Bus, rng: np.random.Generator) -> None:
        """Learn from the weights of power-up, and then from weights at their extremes."""
        params, steps = self.params, self._trial_steps
        record = reads(Register.RECORD, record_words(params))
        rows = spread(params.rows, max(2, _TRIAL_WEIGHTS // params.lanes))
        look = [reads(Register.LIKELIHOOD + spread(shared_words(params), _TRIAL_WEIGHTS))]
        for row in rows:
            look += [writes(Register.FETCH, row), reads(Register.WEIGHT, params.lanes)]

        def replay(count: int) -> list[Requests]:
            senses = rng.integers(2**WORD_BITS, size=(2, count, words_for(params.inputs)))
            return [
                part
                for given in senses[0] | senses[1]
                for part in (writes(Register.SENSES, given), writes(Register.REPLAY, 1), record)
            ]

        parts = [writes(Register.RUN_RECORDED, steps), np.tile(record, steps + 1), *replay(steps), *look]
        limit = params.weight_limit
        for choices in ([-limit], [limit], [-limit, -1, 0, 1, limit]):
            for row in rows:
                cells = row // params.sources * params.lanes + np.arange(params.lanes)
                connected = (cells != row % params.sources) & (cells < params.cells)
                weights = rng.choice(choices, params.lanes) * connected << params.masked
                weights %= 2**params.weight_bits if params.reward else 2**WORD_BITS
                parts += [writes(Register.WEIGHT, weights), writes(Register.STORE, row)]
            parts += [writes(Register.WEIGHT, np.ones(params.lanes, int))]
            parts += [writes([Register.OUTPUTS] * params.groups, 0), *replay(steps // 2)]
        bus.transact(*parts, record, *look)

    def bare(self) -> Any:
        """The network alone: senses in, and outputs out."""
        from aplysia.hdl.temperon.network import Network

        if self.params.turtle:
            raise InputError("only a Temperon without its turtle (--no-turtle) can be a bare network")
        if self.params.random_increment:
            raise InputError("a bare network has no register for the key of a random increment")
        return Network(self.params, self.weights)

    def bare_vectors(self, bus: CountingBus, rng: np.random.Generator) -> "Vectors":
        from aplysia.boards.package.streams import Vectors, bit_beats

        record = Record.empty(self.params, 4 * self._trial_steps)
        record.senses[:] = rng.random(record.senses.shape) < 0.6
        record.rewards[:] = rng.integers(-REWARD_ONE, REWARD_ONE, len(record.rewards))
        self._started().run(record, replay=True)
        longest_wait = 2 * step_cycles(self.params, self.params.sources)
        return Vectors(bit_beats(input_bits(self.params, record)), bit_beats(record.outputs), longest_wait)

    @property
    def revision(self) -> int:
        """In revision 1, a reset put several turtles all at the origin."""
        return 2 if self.params.turtles > 1 else 1

    @property
    def key(self) -> object:
        weights = self.weights
        return self.params, None if weights is None else hashlib.sha256(weights.tobytes()).hexdigest()

    @property
    def _trial_steps(self) -> int:
        return min(max(_TRIAL_CYCLES // step_cycles(self.params, self.params.sources // 2), 6), 48)

    def _started(self) -> TemperonRunner:
        """The model, as a bitstream powers up."""
        model, weights = self.model(), self.as_built().weights
        model.load(State.start(np.array(weights, self.params.weight_type), self.params))
        return model
