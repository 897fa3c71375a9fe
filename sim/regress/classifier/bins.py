"""The classifier core's coverage bins."""

from typing import NamedTuple

import numpy as np

from aplysia.golden.classifier.formats import FAULT_AT, Conducting, Fault, Framing, Register
from aplysia.golden.classifier.model import Answers
from aplysia.golden.classifier.trained import Trained
from aplysia.golden.lilarti.coding import STEEP_SHIFT
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.ports import UNKNOWN
from aplysia.sim.regress.bus_bins import BUS_BINS, on
from aplysia.sim.regress.session import Bins


class Seen(NamedTuple):
    """Samples of the right length, and their answers."""

    trained: Trained
    words: Ints
    answers: Answers

    def ramps(self, name: str) -> Ints:
        return np.asarray(self.trained.coding.ramps[name])

    @property
    def sensed(self) -> Ints:
        """In the order of the ramps."""
        return self.trained.coding.outputs(self.words)[:, self.ramps("sensor")]

    @property
    def rising(self) -> Ints:
        return np.asarray((self.sensed > 0) & (self.sensed < self.ramps("top")))


DESIGN_BINS: Bins = {f"width.{width}": lambda p, width=width: p.width == width for width in (1, 2, 4)}

SAMPLE_BINS: Bins = {
    "input.lowest": lambda s: s.words == s.trained.coding.lowest,
    "input.highest": lambda s: s.words == s.trained.coding.highest,
    "ramp.silent": lambda s: s.sensed == 0,
    "ramp.at_its_top": lambda s: s.sensed == s.ramps("top"),
    "ramp.steep": lambda s: s.rising & (s.ramps("shift") == STEEP_SHIFT),
    "ramp.gentle": lambda s: s.rising & (s.ramps("shift") != STEEP_SHIFT),
    "ramp.falling": lambda s: s.rising & s.ramps("falling"),
    "ramp.bump": lambda s: s.rising & s.ramps("less"),
    "answer.first_class": lambda s: s.answers.classes == 0,
    "answer.last_class": lambda s: s.answers.classes + 1 == [len(names) for names in s.trained.classes],
    "answer.unknown": lambda s: s.answers.classes == UNKNOWN,
    "answer.two_questions": lambda s: len(s.trained.classes) == 2,
}

CYCLE_BINS: Bins = {
    **BUS_BINS,
    **{
        f"fault.{fault.name.lower()}": lambda t, fault=fault: (
            on(t, "o_valid") & (on(t, "full") | on(t, "~owed")) & (t["o_data"] >> FAULT_AT == fault)
        )
        for fault in list(Fault)[1:]
    },
    "overlap.coding_while_presenting": lambda t: on(t, "coding") & (t["conducting"] == Conducting.PRESENTING),
    "overlap.coding_while_learning": lambda t: on(t, "coding", "learning"),
    "overlap.waits_for_a_lesson": lambda t: on(t, "ticket_valid", "learning", "~full"),
    "overlap.waits_for_an_answer_to_go": lambda t: on(t, "ticket_valid", "full", "~learning"),
    "dump.ends": lambda t: (
        on(t, "dumping", "answer_last", "answer_ready") & (t["conducting"] == Conducting.GIVING)
    ),
    "dump.stalled": lambda t: on(t, "dumping", "answer_valid", "reading", "~o_ready", "~full"),
    "host.reads_the_processor": lambda t: on(t, "host_valid", "i_ready", "~i_write"),
    "host.drops_an_answer_with_a_third_sample": lambda t: (
        on(t, "answer_valid", "answer_ready", "~reading") & (t["i_address"] >= Register.SAMPLE)
    ),
    "host.drops_an_answer_to_reach_the_processor": lambda t: (
        on(t, "answer_valid", "answer_ready", "~reading") & (t["i_address"] < Register.SAMPLE)
    ),
    "reset.in_mid_sample": lambda t: on(t, "rst", "row") & (t["framing"] == Framing.CODING),
    "reset.while_draining": lambda t: on(t, "rst") & (t["framing"] == Framing.DRAINING),
    "reset.while_presenting": lambda t: on(t, "rst") & (t["conducting"] == Conducting.PRESENTING),
    "reset.while_learning": lambda t: on(t, "rst", "learning"),
    "reset.in_a_dump": lambda t: on(t, "rst", "dumping", "conducting"),
}
