"""The one object that fixes a Temperon design, for the model and the hardware alike."""

import dataclasses
from typing import Any

import numpy as np

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.errors import InputError, whole_number
from aplysia.golden.params import Params, parameter
from aplysia.golden.temperon import formats
from aplysia.golden.temperon.formats import SENSES, WEIGHT_ONE

MAX_CELLS = 20_000
MAX_SENSES = 4096
MAX_TURTLES = 8
MAX_HARDWARE_CELLS = 4096
DEFAULT_LANES = 256
_WITH_REWARD = (
    *("reward", "cells", "lanes", "forced_oscillation", "learning", "zero_diagonal"),
    *("turtle", "senses", "cone", "has_dot"),
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TemperonParams(Params):
    """The size and the learning rule of a fully connected Temperon.

    The defaults are those of the thesis's program. Each field is also a keyword of `Temperon`, and an option
    of `aplysia verilog`, whose `--help` explains it. The manual's page on the Temperon lists the variants of
    the rule.
    """

    cells: int = parameter(16, "cells in the network", 2, MAX_CELLS)
    lanes: int = parameter(
        0,
        "cells that the hardware works on at once, which sets only its speed (default: all, up to 256)",
        0,
        MAX_CELLS,
    )
    weight_bits: int = parameter(
        16, "bits in a weight; rescale raises the default to the 19 that it needs", 16, WORD_BITS - 1
    )

    forced_oscillation: bool = parameter(True, "a cell that was on is off in the next step")
    fire_on_tie: bool = parameter(False, "a cell also fires if its sum equals the bias")
    bias: float = parameter(0.0, "what a cell's sum has to exceed", -100, 100)
    learning: bool = parameter(True, "the weights change as it runs")
    swapped: bool = parameter(False, "reinforce the cells that were off, and suppress those that were on")
    sign_aware: bool = parameter(True, "move weights away from or towards zero, not up or down")
    rescale: bool = parameter(
        False, "divide a cell's weights by 20 once one passes 20, and do not stop them at 3"
    )
    random_increment: bool = parameter(False, "move weights by up to 0.2, drawn from the seed")
    zero_diagonal: bool = parameter(True, "no cell listens to itself")
    growth: bool = parameter(False, "connections can be cut and made, and cells added, between steps")
    reward: bool = parameter(False, "learn from a reward, by our rule in place of the thesis's")

    turtle: bool = parameter(True, "put the turtle on the chip; without it, you supply the senses")
    senses: int = parameter(len(SENSES), "senses: 3 or 5 with a turtle, or any number without", 0, MAX_SENSES)
    """The number of senses. With several turtles, give the number for one, and read back the total."""
    cone: int = parameter(45, "the full angle, in degrees, within which a turtle points at the dot", 1, 179)
    has_dot: bool = parameter(True, "the world has a dot")
    turtles: int = parameter(1, "turtles, each with an equal share of the cells to itself", 1, MAX_TURTLES)
    sight: float = parameter(0.2, "the distance within which turtles sense each other", 0, 2)

    def __post_init__(self) -> None:
        super().__post_init__()
        least_bits = (self.weight_limit + formats.MAX_INCREMENT * self.rescale).bit_length() + 1
        bits = least_bits if self.weight_bits == 16 else self.weight_bits
        self._set("weight_bits", whole_number("weight_bits", bits, least_bits, WORD_BITS - 1))
        self._set("lanes", whole_number("lanes", self.lanes or min(self.cells, DEFAULT_LANES), 1, self.cells))
        if self.turtle:
            self._settle_turtles()
        else:
            whole_number("turtles", self.turtles, 1, 1)
        if self.reward:
            self._settle_reward()

    def _settle_reward(self) -> None:
        """Chance takes the place of forced oscillation, and the thesis's other variants have no meaning."""
        self._set("forced_oscillation", False)
        for field in dataclasses.fields(self):
            if field.name not in _WITH_REWARD and getattr(self, field.name) != field.default:
                raise InputError(f"`{field.name}` is for the thesis's rule, and does not go with `reward`")
        if not self.senses:
            raise InputError("a network that learns from reward needs at least one sense")

    def _settle_turtles(self) -> None:
        totals = {each: self.turtles * (each + (self.turtles > 1)) for each in formats.SENSE_SETS}
        self._set("senses", totals.get(self.senses, self.senses))
        if self.senses not in totals.values():
            raise InputError(f"a turtle has 3 or 5 senses, not {self.senses}; leave it out for other counts")
        if self.cells % self.turtles or self.cells < 2 * self.turtles:
            raise InputError(
                f"{self.turtles} turtles cannot share {self.cells} cells equally, with 2 or more each"
            )

    @property
    def sources(self) -> int:
        """How many sources each cell listens to. The cells are numbered first, and then the senses."""
        return self.cells + self.senses

    @property
    def inputs(self) -> int:
        """How many bits the hardware takes for a step: the senses, and above them any reward."""
        return self.senses + formats.REWARD_BITS * self.reward

    @property
    def cell_shift(self) -> int:
        """With `reward`, weights from cells learn `2 ** cell_shift` times as slowly as those from senses."""
        return (self.cells - 1).bit_length()

    @property
    def groups(self) -> int:
        """How many groups of cells the lanes serve in turn. Cell `c` is in group `c // lanes`."""
        return -(-self.cells // self.lanes)

    @property
    def rows(self) -> int:
        """The depth of the weight RAM. Row `group * sources + source` holds one word for each lane."""
        return self.groups * self.sources

    @property
    def masked(self) -> bool:
        """Whether connections can be cut."""
        return self.growth or self.turtles > 1

    @property
    def word_bits(self) -> int:
        """The width of a word of the weight RAM.

        From the lowest bit, a word has a flag if connections can be cut, the weight, and with `reward` a
        trace.
        """
        return self.weight_bits + self.masked + formats.TRACE_BITS * self.reward

    @property
    def weight_limit(self) -> int:
        """The largest size that a weight can have between steps, with 10240 standing for 1.0."""
        return formats.RESCALE_LIMIT if self.rescale else formats.WEIGHT_LIMIT

    @property
    def weight_type(self) -> type[np.signedinteger[Any]]:
        """The NumPy type in which the model keeps the weights."""
        return np.int32 if self.rescale else np.int16

    @property
    def threshold(self) -> int:
        """The sum, in the weights' units, that a cell must exceed in order to fire."""
        return round(self.bias * WEIGHT_ONE) - self.fire_on_tie

    @property
    def dot_senses(self) -> tuple[int, ...]:
        """Which senses of the dot each turtle has, as places in (ahead, right, pointing, near, left)."""
        return formats.SENSE_SETS[self.senses // self.turtles - (self.turtles > 1)] if self.turtle else ()

    @property
    def first_xs(self) -> tuple[int, ...]:
        """Where each turtle starts: evenly spaced along the x axis, so one alone is at the origin."""
        count = self.turtles
        return tuple(formats.WORLD_ONE * (2 * turtle + 1 - count) // count for turtle in range(count))

    @property
    def sense_names(self) -> tuple[str, ...]:
        """A name for each sense."""
        if not self.turtle:
            return tuple(map(str, range(self.senses)))
        names = tuple(SENSES[number] for number in self.dot_senses)
        if self.turtles == 1:
            return names
        return tuple(f"{name} {turtle}" for turtle in range(self.turtles) for name in (*names, "company"))

    def check_hardware(self) -> None:
        """Raise `InputError` if the network is too large for the hardware."""
        if self.cells > MAX_HARDWARE_CELLS:
            raise InputError(f"the hardware holds at most {MAX_HARDWARE_CELLS:,} cells, not {self.cells:,}")
