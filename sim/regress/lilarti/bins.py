"""LILARTI's coverage bins. They look at what the model did, never at what a test meant to do."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.host import Trace
from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti import rule
from aplysia.golden.lilarti.cycles.chip import MARGIN_ZERO
from aplysia.golden.lilarti.fast import PassModel
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import MAX_OUTPUT, WEIGHT_ONE
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, Op, Stage
from aplysia.golden.lilarti.registers import INDEX_BITS, MAX_ATTEMPTS, Region
from aplysia.hdl.lilarti.buses import FLAGS
from aplysia.sim.regress.bus_bins import BUS_BINS, on
from aplysia.sim.regress.session import Bins

DESIGN_BINS: Bins = {
    "lanes.one": lambda p: p.lanes == 1,
    "lanes.a_power_of_two": lambda p: p.lanes > 1 and p.lanes.bit_count() == 1,
    "lanes.more_than_a_block": lambda p: p.lanes > BLOCK,
    "lanes.in_two_banks": lambda p: p.lanes > 2 * BLOCK,
    "capacity.not_a_power_of_two": lambda p: p.rows.bit_count() > 1 and p.instructions.bit_count() > 1,
}


def _reads(trace: Trace, region: Region) -> NDArray[np.bool_]:
    return np.asarray(on(trace, "i_valid", "~i_write") & (trace["i_address"] >> INDEX_BITS == region))


def _from_limit(trace: Trace, limit: str) -> Ints:
    """How far each altered weight is above its link's `lowest` or `highest`."""
    later = Stage.STORE - Stage.PUSH
    apart = trace["weight"][later:].astype(int) - trace[f"source_{limit}"][:-later, np.newaxis]
    return np.asarray(apart[trace["catalyst"][later:] > 0])


def _flagged(trace: Trace, flag: str) -> NDArray[np.bool_]:
    return np.asarray(trace["step_flags"] >> FLAGS.index(flag) & 1 != 0)


def _hidden_notes(trace: Trace) -> Ints:
    later = Stage.HIDDEN_NOTE - Stage.STEP
    return np.asarray(trace["source_note"][later:][trace["step_op"][:-later] == Op.DITHER])


CYCLE_BINS: Bins = {
    **BUS_BINS,
    **{f"op.{op.name.lower()}": lambda t, op=op: t["step_op"] == op for op in Op if op > Op.REPEAT},
    "op.repeat": lambda t: on(t, "teaching") & (t["entries"]["op"][t["line"]] == Op.REPEAT),
    "step.names_no_neuron": lambda t: (t["step_op"] != 0) & ~_flagged(t, "named"),
    "step.keeps_its_sums": lambda t: _flagged(t, "closes") & _flagged(t, "keeps"),
    "step.calls_the_second_bank": lambda t: (t["step_op"] >= Op.FEED) & (t["step_lane"] >= 2 * BLOCK),
    "input.saturates_high": lambda t: t["return_input"] == f.MAX_INPUT,
    "input.saturates_low": lambda t: t["return_input"] == -f.MAX_INPUT - 1,
    "gain.saturates_high": lambda t: t["source_note"] == f.MAX_GAIN,
    "gain.saturates_low": lambda t: t["source_note"] == -f.MAX_GAIN,
    "gain.scaled_by_activity": lambda t: t["return_scale"] >= 4,
    "demand.saturates": lambda t: abs(t["return_demand"]) > f.MAX_DEMAND,
    "hidden_error.positive": lambda t: _hidden_notes(t) > 0,
    "hidden_error.negative": lambda t: _hidden_notes(t) < 0,
    "hidden_error.saturates_high": lambda t: _hidden_notes(t) == rule.gain(f.MAX_ERROR, f.ERROR_NOTE_BITS),
    "hidden_error.saturates_low": lambda t: _hidden_notes(t) == rule.gain(-f.MAX_ERROR, f.ERROR_NOTE_BITS),
    "weight.beyond_one": lambda t: abs(t["weight"].astype(int)) > WEIGHT_ONE,
    "weight.just_above_its_lowest": lambda t: _from_limit(t, "lowest") == 1,
    "weight.just_below_its_highest": lambda t: _from_limit(t, "highest") == -1,
    "dither.work_equals_the_gain": lambda t: t["margin"] == MARGIN_ZERO,
    "dither.work_is_one_less": lambda t: t["margin"] == MARGIN_ZERO - 1,
    "reset.in_a_presentation": lambda t: on(t, "rst", "teaching", "~passes"),
    "reset.in_a_pass": lambda t: on(t, "rst", "teaching", "passes"),
    "reset.as_weights_change": lambda t: on(t, "rst") & (t["step_op"] == Op.ALTER),
    "host.reads_a_neuron": lambda t: _reads(t, Region.NEURON),
    "host.reads_what_is_only_written": lambda t: _reads(t, Region.SIGMOIDS),
    "host.writes_what_is_only_read": lambda t: (
        on(t, "i_valid", "i_write") & (t["i_address"] >> INDEX_BITS < Region.CONNECTION)
    ),
    "host.uses_an_unknown_region": lambda t: t["i_address"] >> INDEX_BITS > max(Region),
}
"""These look at a block of cycles, and at the `entries` that the chip holds after it."""


RUN_BINS: Bins = {
    "count.every_attempt": lambda chip: chip.registers["passes"] == MAX_ATTEMPTS,
    "count.millions_of_cycles": lambda chip: chip.registers["cycles"] > 2_000_000,
    "program.ends_on_the_last_line": lambda chip: chip.entries["last"][0] == len(chip.entries) - 1,
    "sum.sets_its_top_bit": lambda chip: 2 * chip.activities > len(chip.weight) * MAX_OUTPUT,
    "output.i0_sets_its_top_bit": lambda chip: 2 * chip.registers["most"] > f.MAX_INPUT,
}
"""These look at the model's `Chip` after a `Program`."""


def _joins(net: Net, source: Role, target: Role) -> NDArray[np.bool_]:
    role, wiring = net.sheets["role"][net.sheet_of], net.wiring
    return np.asarray(
        (wiring.kind == Kind.INPUT) & (role[wiring.source] == source) & (role[wiring.target] == target)
    )


NET_BINS: Bins = {
    "net.without_a_hidden_sheet": lambda net: not net.names(Role.HIDDEN),
    "net.hidden_over_hidden": lambda net: _joins(net, Role.HIDDEN, Role.HIDDEN),
    "net.fixed_over_hidden": lambda net: _joins(net, Role.HIDDEN, Role.FIXED),
    "net.output_over_output": lambda net: _joins(net, Role.OUTPUT, Role.OUTPUT),
    "net.links_within_a_sheet": lambda net: net.sheets["lateral"],
    "net.a_sheet_of_several_blocks": lambda net: np.bincount(net.sheet_of)[net.sheets["role"] > 0] > BLOCK,
}


@dataclass
class Lesson:
    """A `Teach` on the model by pass, which still holds the state that the last example left."""

    params: LilartiParams
    before: Net
    model: PassModel
    examples: Ints
    order: Ints
    action: Any
    passes: Ints

    @cached_property
    def after(self) -> Net:
        return self.model.read()

    @cached_property
    def changed(self) -> NDArray[np.bool_]:
        """The connections whose weight has changed."""
        return np.asarray(self.after.wiring.weight != self.before.wiring.weight)

    @property
    def wore(self) -> NDArray[np.bool_]:
        """Those whose catalyst has fallen."""
        return np.asarray(self.after.wiring.catalyst < self.before.wiring.catalyst)

    @property
    def ends_surprised(self) -> bool:
        return rule.surprised(*self.after.success)

    def reached(self, limit: str) -> NDArray[np.bool_]:
        """Those that now have their link's `lowest` or `highest` weight."""
        return np.asarray(
            self.changed & (self.after.wiring.weight == self.before.links[self.before.wiring.link, 0][limit])
        )

    def of(self, role: Role, terminal: str) -> Ints:
        """A terminal of the neurons with that role, if a pass has set it."""
        return np.asarray(
            getattr(self.model.state, terminal)[self.before.neurons(role)][
                : None if self.passes[-1:].any() else 0
            ]
        )

    @property
    def ended_early(self) -> NDArray[np.bool_]:
        """The examples that were learned with attempts to spare."""
        return np.asarray((self.passes > 0) & (self.passes < self.action.attempts))


def _tied(values: Ints) -> bool:
    return bool(values.any() and np.count_nonzero(values == values.max()) > 1)


LESSON_BINS: Bins = {
    "teach.needs_no_pass": lambda s: (s.passes == 0) & (s.action.attempts > 0),
    "teach.meets_the_window": lambda s: s.ended_early & (not s.action.recognize),
    "teach.recognizes": lambda s: s.ended_early & s.action.recognize,
    "teach.uses_every_attempt": lambda s: (s.passes == s.action.attempts) & (s.passes > 0),
    "teach.takes_hundreds_of_passes": lambda s: s.passes > 255,
    "example.silent": lambda s: ~s.examples[s.order].any(1),
    "example.all_active": lambda s: (s.examples[s.order] == s.examples.max(initial=1000)).all(1),
    "example.not_held_on_the_chip": lambda s: s.order * s.examples.shape[1] > s.params.example_values,
    "output.ties": lambda s: s.action.recognize and _tied(s.of(Role.OUTPUT, "output")),
    "output.i0_ties": lambda s: s.action.recognize and _tied(s.of(Role.OUTPUT, "i0")),
    "output.error_saturates": lambda s: abs(s.of(Role.OUTPUT, "error")) == f.MAX_ERROR,
    "desire.silence": lambda s: (s.of(Role.HIDDEN, "desired") == 0) & (s.of(Role.HIDDEN, "error") != 0),
    "desire.the_limit": lambda s: (s.of(Role.HIDDEN, "desired") >= 1000) & (s.of(Role.HIDDEN, "error") != 0),
    "desire.no_change": lambda s: s.of(Role.HIDDEN, "error") == 0,
    "weight.reaches_its_highest": lambda s: s.reached("highest"),
    "weight.reaches_its_lowest": lambda s: s.reached("lowest"),
    "weight.leaves_zero": lambda s: s.changed & (s.before.wiring.weight == 0),
    "weight.crosses_zero": lambda s: np.sign(s.after.wiring.weight) * np.sign(s.before.wiring.weight) < 0,
    "catalyst.wears": lambda s: s.wore,
    "catalyst.does_not_wear": lambda s: s.changed & (s.after.wiring.catalyst == s.before.wiring.catalyst),
    "catalyst.reaches_the_least": lambda s: s.wore & (s.after.wiring.catalyst == f.LEAST_CATALYST),
    "catalyst.recovers": lambda s: s.after.wiring.catalyst > s.before.wiring.catalyst,
    "catalyst.recovers_in_full": lambda s: (
        s.changed & s.ends_surprised & (s.after.wiring.catalyst == f.FULL_CATALYST)
    ),
    "surprise.begins": lambda s: s.ends_surprised > rule.surprised(*s.before.success),
    "surprise.ends": lambda s: s.ends_surprised < rule.surprised(*s.before.success),
}
