"""A Temperon trial: a network drives the turtle, and its trail is measured."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aplysia.golden.errors import whole_number
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import State, random_weights
from aplysia.lab.engines import Engine
from aplysia.lab.sweeps.trial import Batch, kind_of, plain_fields
from aplysia.lab.temperon import units

MAX_STEPS = 10_000_000
"""A trail is held whole, at 17 bytes a step for one turtle."""

_RUN = {"steps": 10_000, "dot_x": 0.5, "dot_y": 0.5, "symmetric": False}
_SETTINGS = {name: type(value) for name, value in _RUN.items()} | plain_fields(TemperonParams)
del _SETTINGS["turtle"]
_FIRST_PARAMETERS = (
    *("cells", "lanes", "weight_bits", "forced_oscillation", "fire_on_tie", "bias", "learning", "swapped"),
    *("sign_aware", "rescale", "random_increment", "zero_diagonal", "growth", "turtle", "senses", "cone"),
    *("has_dot", "turtles", "sight"),
)
_MEASURES = {"near": float, "covered": float, "forward": float, "cycle_start": int, "cycle_period": int}
_BATCH_STEPS = {"golden": 2_000_000, "verilator": 200_000}
"""Steps of a small network in a batch. A simulator's batch takes longer, as it must start the simulator."""


class TemperonTrial:
    """`settings` are `steps`, `dot_x`, `dot_y`, `symmetric`, and the fields of `TemperonParams`."""

    edition = 0
    measures: Mapping[str, type] = _MEASURES

    def __init__(self, settings: Mapping[str, Any], folder: Path = Path()) -> None:
        design: dict[str, Any] = {**_RUN, **settings}
        self.steps = whole_number("steps", design.pop("steps"), 2, MAX_STEPS)
        self.dot = units.fixed_point((design.pop("dot_x"), design.pop("dot_y")), "the dot")
        self.watched = self.dot
        """The place that `near` is measured from."""
        self.symmetric = design.pop("symmetric")
        self.params = TemperonParams(**design)
        # Journals are keyed by this, so a parameter that is newer than they are shows only if it is set.
        self.identity = repr(vars(self))
        for name, default in vars(TemperonParams()).items():
            if name not in _FIRST_PARAMETERS:
                self.identity = self.identity.replace(f", {name}={default!r}", "")

    @staticmethod
    def kind(name: str) -> type:
        return kind_of(name, _SETTINGS)

    def batch_size(self, engine: str | Engine) -> int:
        work = (self.steps + 1000) * (1 + self.params.cells**2 // 2000)
        return max(1, _BATCH_STEPS.get(str(engine), 10_000) // work)

    def run(self, seeds: Sequence[int], engine: str | Engine) -> Batch:
        # Numba is slow to import, and only workers need it.
        from aplysia.lab.temperon.behaviour import Observer, Tracker

        observe = Observer(self.steps)
        with Tracker(self.params, self.steps, engine) as tracker:
            # Drawing all the weights first is quicker, as a run would push NumPy's code out of the cache.
            starts = [self.start(seed) for seed in seeds]
            rows = [tuple(observe(tracker.trail(state), self.watched)) for state in starts]
            return Batch(rows, tracker.cycles_checked)

    def start(self, seed: int) -> State:
        """The state before the first step."""
        state = State.start(random_weights(self.params, seed, self.symmetric), self.params, seed)
        state.dot = self.dot
        return state
