"""The sign-aware weight update."""

from amaranth import Cat, Module, Mux, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from aplysia.golden.temperon.formats import INCREMENT_BITS, WEIGHT_LIMIT, WEIGHT_STEP
from aplysia.golden.temperon.params import TemperonParams

_LIMIT = WEIGHT_LIMIT // WEIGHT_STEP


class Update(wiring.Component):
    """Moves `weight` by 0.1: away from zero if the cell `was_on`, and towards it if not.

    It is combinational. `weight` must be within the limit of 3, and then `updated` is too.
    Its variants come from `params`; with `random_increment` it moves by `increment` instead.
    """

    def __init__(self, params: TemperonParams) -> None:
        self._params = params
        weight, increment = signed(params.weight_bits), INCREMENT_BITS * params.random_increment
        super().__init__(
            {"weight": In(weight), "was_on": In(1), "increment": In(increment), "updated": Out(weight)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        p, negative = self._params, self.weight[-1]
        reinforce = ~self.was_on if p.swapped else self.was_on
        up = reinforce ^ negative if p.sign_aware else reinforce
        outward = reinforce if p.sign_aware else reinforce ^ negative
        moved, beyond = self._by_increment(up) if len(self.increment) else self._by_a_tenth(up)
        m.d.comb += self.updated.eq(moved)
        if not p.rescale:
            with m.If(outward & beyond):
                m.d.comb += self.updated.eq(Mux(negative, -WEIGHT_LIMIT, WEIGHT_LIMIT))
        return m

    def _by_a_tenth(self, up: Value) -> tuple[Value, Value]:
        """The moved weight, and whether an outward move meets the limit.

        0.1 is a power of two in weight units, so only the count of whole tenths changes. Matching the
        few counts next to a limit is quicker and smaller than two comparators.
        """
        remainder, tenths = self.weight[: exact_log2(WEIGHT_STEP)], self.weight[exact_log2(WEIGHT_STEP) :]
        at_limit = tenths.matches(*(count % 2 ** len(tenths) for count in (-_LIMIT, _LIMIT - 1, _LIMIT)))
        return Cat(remainder, tenths + Mux(up, 1, -1)), at_limit

    def _by_increment(self, up: Value) -> tuple[Value, Value]:
        moved = self.weight + Mux(up, self.increment, -self.increment)
        return moved, abs(moved) > WEIGHT_LIMIT
