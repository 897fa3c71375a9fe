"""The Temperon's coverage bins. They look at what the model did; only `margin` looks at the stimulus."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import ADDRESS_BITS
from aplysia.golden.host import Trace
from aplysia.golden.temperon import formats as f
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import Register
from aplysia.golden.temperon.state import Record, State
from aplysia.hdl.temperon.bank import BANK_LANES
from aplysia.sim.regress.bus_bins import BUS_BINS, longest, on
from aplysia.sim.regress.session import Bins
from aplysia.sim.regress.temperon.places import Margins, Place

_SAMPLED_STEPS = 2000
_RIPE = (f.LEVEL_MARK - f.LEVEL_STEP << f.LEVEL_FRACTION) // int(f.DECAY[1])
"""About the least level that earns a mark at age 1."""

DESIGN_BINS: Bins = {
    "lanes.one": lambda p: p.lanes == 1,
    "lanes.one_for_each_cell": lambda p: p.lanes == p.cells,
    "lanes.some_without_a_cell": lambda p: p.cells % p.lanes,
    "lanes.in_several_banks": lambda p: p.lanes > BANK_LANES,
    "sources.a_power_of_two": lambda p: p.sources.bit_count() == 1,
    "sources.more_than_a_word_of_cells": lambda p: p.cells > 32,
    "sources.more_than_a_word_of_senses": lambda p: p.senses > 32,
    # So a new parameter is a hole until a design in the pool sets it.
    **{
        f"variant.{field.name}": lambda p, name=field.name: (
            getattr(p, name) != getattr(TemperonParams(), name)
        )
        for field in dataclasses.fields(TemperonParams)
        if field.name not in ("cells", "lanes")
    },
}


def _asks(trace: Trace, write: bool, register: Register) -> NDArray[np.bool_]:
    return np.asarray(on(trace, "i_valid") & (trace["i_write"] == write) & (trace["i_address"] == register))


def _is_a_power_of_two(numbers: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((numbers > 1) & (np.bitwise_count(numbers) == 1))


def _past_a_wall(trace: Trace) -> NDArray[np.int64]:
    """How far past a side wall a step forward led, for each of the first turtle's changes of x."""
    x, sin = trace["x"][:, 0], f.DIRECTIONS[trace["heading"][:-1, 0], 0]
    past = abs(x[:-1] + sin) - f.WORLD_ONE
    return np.asarray(
        past[(sin != 0) & (x[1:] == np.where(past > 0, -np.sign(sin) * f.WORLD_ONE, x[:-1] + sin))]
    )


def _misses_by_a_bit(trace: Trace, write: bool) -> bool:
    """Whether every register was asked for with the top bit of its address set."""
    asked = trace["i_address"][on(trace, "i_valid") & (trace["i_write"] == write)]
    return bool(np.isin(np.array(list(Register)) | 1 << ADDRESS_BITS - 1, asked).all())


CYCLE_BINS: Bins = {
    **BUS_BINS,
    "mark.in_a_burst": lambda t: longest(on(t, "marked")) >= 4,
    "mark.missed_narrowly": lambda t: on(t, "busy") & (t["level"] > f.LEVEL_MARK - f.LEVEL_STEP // 100),
    "reset.in_a_step": lambda t: on(t, "rst", "busy"),
    "reset.as_weights_change": lambda t: on(t, "rst", "marked"),
    "reset.in_the_sweep_after_a_reset": lambda t: on(t, "rst", "level_write", "~busy") & (t["step"] == 1),
    "host.sends_a_weight_in_a_step": lambda t: _asks(t, True, Register.WEIGHT) & on(t, "busy"),
    "host.runs_without_records": lambda t: _asks(t, True, Register.RUN) & (t["i_data"] > 0),
    "host.runs_no_steps": lambda t: _asks(t, True, Register.RUN_RECORDED) & (t["i_data"] == 0),
    "host.reads_the_cycles": lambda t: _asks(t, False, Register.CYCLES),
    "host.uses_an_unknown_address": lambda t: t["i_address"] >= 2 * Register.LIKELIHOOD,
    "host.reads_a_bit_away_from_every_register": lambda t: _misses_by_a_bit(t, False),
    "host.writes_a_bit_away_from_every_register": lambda t: _misses_by_a_bit(t, True),
    "count.is_a_high_bit_alone": lambda t: (
        _asks(t, True, Register.RUN) & _is_a_power_of_two(t["i_data"] >> 24)
    ),
    "count.is_a_high_bit_and_a_few": lambda t: (
        _asks(t, True, Register.RUN) & (t["i_data"] % 4 > 0) & _is_a_power_of_two(t["i_data"] >> 24)
    ),
    "count.of_thousands_runs_out": lambda t: on(t, "o_valid") & (t["step"] > 2048),
    "edge.met_exactly": lambda t: _past_a_wall(t) == 0,
    "edge.passed_by_the_least": lambda t: _past_a_wall(t) == 1,
    "edge.passed_by_one_bit": lambda t: _is_a_power_of_two(_past_a_wall(t)),
}


class Dots(NamedTuple):
    """Dots that the first turtle has sensed."""

    distances: NDArray[np.float64]
    margins: NDArray[np.int64]
    """Dots x the fields of `Margins`."""

    @classmethod
    def at(cls, places: Sequence[Place], cone: int) -> "Dots":
        """Those of some places."""
        ways = [(dot_x - x, dot_y - y, heading) for x, y, heading, dot_x, dot_y in places]
        margins = np.array([Margins.at(*way, cone) for way in ways], np.int64).reshape(
            -1, len(Margins._fields)
        )
        return cls(np.array([math.hypot(dx, dy) for dx, dy, _ in ways]), margins)

    def with_margin(self, sense: str, wanted: Callable[[Any], Any]) -> NDArray[np.float64]:
        """The distances of those for which a sense had such a margin."""
        return np.asarray(self.distances[wanted(self.margins[:, Margins._fields.index(sense)])])


_MARGINS = {
    "ties": lambda margins: margins == 0,
    "just_above": lambda margins: margins == 1,
    "just_below": lambda margins: margins == -1,
    "by_one_bit": _is_a_power_of_two,
}
PLACE_BINS: Bins = {
    **{
        f"margin.{sense}_{name}": lambda d, sense=sense, wanted=wanted: d.with_margin(sense, wanted) > 0
        for sense in Margins._fields
        for name, wanted in _MARGINS.items()
    },
    "margin.pointing_ties_from_corner_to_corner": lambda d: (
        d.with_margin("pointing", _MARGINS["ties"]) > 2.75 * f.WORLD_ONE
    ),
}


@dataclasses.dataclass
class Steps:
    """A run on the step model."""

    params: TemperonParams
    before: State
    after: State
    record: Record
    replay: bool

    @cached_property
    def active(self) -> NDArray[np.bool_]:
        """Steps x sources."""
        record = self.record.rows(0, _SAMPLED_STEPS)
        was_on = np.vstack([self.before.outputs, record.outputs])[:-1]
        return np.asarray(np.hstack([was_on, record.senses]) != 0)

    @cached_property
    def ages(self) -> NDArray[np.int64]:
        """The age that each stimulus met, had ages no limit; 0 where there was no stimulus."""
        step = np.arange(len(self.active))[:, np.newaxis]
        last = np.maximum.accumulate(
            np.vstack([-self.before.ages, np.where(self.active, step, -self.before.ages)])
        )
        return np.asarray((step - last[:-1]) * self.active)

    @cached_property
    def moves(self) -> NDArray[np.int32]:
        """The change of the first turtle's x, y and heading in each step."""
        return np.diff(self.record.pose[:_SAMPLED_STEPS, :3], axis=0)

    @cached_property
    def margins(self) -> NDArray[np.int64]:
        """How far above the threshold the first step's sums lay, for the cells that heard anything."""
        heard = self.before.weights[self.active[:1].any(0)]
        return np.asarray(heard.sum(0, np.int64)[heard.any(0)] - self.params.threshold)

    @cached_property
    def changed(self) -> NDArray[np.bool_]:
        """The weights that have changed."""
        return np.asarray(self.before.weights != self.after.weights)

    def sensed(self, name: str, value: int) -> bool:
        """Whether a turtle's own sense took that value."""
        senses = [sense.split()[0] == name for sense in self.params.sense_names]
        return not self.replay and value in self.record.senses[:_SAMPLED_STEPS, senses]

    def heard_only(self, sign: int) -> bool:
        """Whether every source was active, and a cell's weights from the others all lay at one limit."""
        alike = (self.before.weights == sign * self.params.weight_limit).sum(0) >= self.params.sources - 1
        return bool(self.active[:1].all(1).any() and alike.any())

    def dot_at(self, place: Callable[[Any, Any], Any]) -> NDArray[np.bool_]:
        """The steps in which the first turtle sensed, heading up, a dot at such an offset in x and y."""
        x, y, heading = self.record.pose[:_SAMPLED_STEPS, :3].T
        sensing = self.params.has_dot and not self.replay
        return np.asarray(sensing & (heading == 0) & place(self.before.dot[0] - x, self.before.dot[1] - y))


RUN_BINS: Bins = {
    "active.none": lambda s: ~s.active.any(1),
    "active.all": lambda s: s.active.all(1),
    "sum.ties": lambda s: not s.params.fire_on_tie and s.margins == 0,
    "sum.ties_and_fires": lambda s: s.params.fire_on_tie and s.margins == 1,
    "sum.just_above": lambda s: not s.params.fire_on_tie and s.margins == 1,
    "sum.just_below": lambda s: s.margins == -1,
    "sum.is_one_bit": lambda s: _is_a_power_of_two(s.margins),
    "sum.greatest": lambda s: s.heard_only(1),
    "sum.least": lambda s: s.heard_only(-1),
    "cell.on_twice_running": lambda s: s.record.outputs[1:] & s.record.outputs[:-1],
    "cell.held_off": lambda s: s.params.forced_oscillation and s.heard_only(1),
    "cell.fires_without_input": lambda s: s.record.outputs[: len(s.active)][~s.active.any(1)],
    "weight.reaches_the_upper_limit": lambda s: s.changed & (s.after.weights == f.WEIGHT_LIMIT),
    "weight.reaches_the_lower_limit": lambda s: s.changed & (s.after.weights == -f.WEIGHT_LIMIT),
    "weight.is_rescaled": lambda s: (
        (abs(s.before.weights) > f.RESCALE_LIMIT // 2) & (abs(s.after.weights) < f.WEIGHT_LIMIT)
    ),
    "weight.is_cut_in_a_marked_row": lambda s: (
        s.params.masked and s.changed.any(1) & ~s.before.connected.all(1)
    ),
    "weight.on_the_diagonal_learns": lambda s: s.changed.diagonal(),
    "weight.leaves_zero": lambda s: (s.before.weights == 0) & (s.after.weights != 0),
    "weight.reaches_zero": lambda s: (s.before.weights != 0) & (s.after.weights == 0),
    "weight.crosses_zero": lambda s: np.sign(s.before.weights) * np.sign(s.after.weights) < 0,
    "mark.hangs_on_a_middle_bit": lambda s: (
        (s.ages[:1] == 1) & (abs(s.before.levels - _RIPE) > 64) & (abs(s.before.levels - _RIPE) < 1024)
    ),
    "age.one": lambda s: s.ages == 1,
    "age.two": lambda s: s.ages == 2,
    "age.at_its_limit": lambda s: s.ages == f.MAX_AGE,
    "age.just_past_its_limit": lambda s: s.ages == f.MAX_AGE + 1,
    "age.long_past_its_limit": lambda s: s.ages > 4 * f.MAX_AGE,
    "reward.is_the_most": lambda s: s.record.rewards == f.REWARD_ONE,
    "reward.is_the_least": lambda s: s.record.rewards == -f.REWARD_ONE,
    "reward.is_one_bit": lambda s: abs(s.record.rewards) == 1,
    "reward.across_an_edge": lambda s: not s.replay and abs(s.record.rewards) == f.REWARD_ONE,
    "reward.moves_a_weight_to_its_limit": lambda s: (
        s.params.reward and s.changed & (abs(s.after.weights) == f.WEIGHT_LIMIT)
    ),
    "reward.meets_the_greatest_trace": lambda s: s.before.traces == 2**15 - 1,
    "reward.meets_the_least_trace": lambda s: s.before.traces == -(2**15),
    "reward.draws_are_kept": lambda s: s.after.still > f.PATIENCE,
    "turtle.goes_forward": lambda s: s.moves[:, :2] != 0,
    "turtle.turns_left": lambda s: s.moves[:, 2] == -1,
    "turtle.turns_right": lambda s: s.moves[:, 2] == 1,
    "turtle.stops": lambda s: s.params.turtle & ~s.moves.any(1),
    "turtle.turns_left_through_up": lambda s: s.moves[:, 2] > 1,
    "turtle.turns_right_through_up": lambda s: s.moves[:, 2] < -1,
    "edge.left": lambda s: s.moves[:, 0] > f.WORLD_ONE,
    "edge.right": lambda s: s.moves[:, 0] < -f.WORLD_ONE,
    "edge.top": lambda s: s.moves[:, 1] > f.WORLD_ONE,
    "edge.bottom": lambda s: s.moves[:, 1] < -f.WORLD_ONE,
    "dot.under_the_turtle": lambda s: s.dot_at(lambda dx, dy: (dx == 0) & (dy == 0)),
    "dot.dead_ahead": lambda s: s.dot_at(lambda dx, dy: (dx == 0) & (dy < 0)),
    "dot.dead_abeam": lambda s: s.dot_at(lambda dx, dy: (dx != 0) & (dy == 0)),
    "dot.on_the_rim_of_near": lambda s: s.dot_at(lambda dx, dy: abs(dx) + abs(dy) == f.NEAR),
    **{
        f"sense.{'' if value else 'not_'}{name}": lambda s, name=name, value=value: s.sensed(name, value)
        for name in (*f.SENSES, "company")
        for value in (1, 0)
    },
}
