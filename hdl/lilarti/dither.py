"""The backward wave at a hidden neuron, which finds the output that it should have given, and its error."""

from typing import Any

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti import formats as f
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Op, Stage, is_slim
from aplysia.golden.lilarti.registers import INVERSE_BITS, Contents, Region
from aplysia.hdl.lib.arithmetic import clamp, limit_size, rounded, saturate
from aplysia.hdl.lib.pipeline import Held, Staged
from aplysia.hdl.lib.ram import Ram
from aplysia.hdl.lilarti.buses import INPUT, OUTPUT, SUM, does, return_bus, step_layout
from aplysia.hdl.lilarti.comparator import finding_layout
from aplysia.hdl.lilarti.tables import ACCESS, Tables

_PROBE_BITS = OUTPUT.width + f.PROBE_SHIFT


class Dither(wiring.Component):
    """Adds up the demands of a hidden neuron's targets, and decides whether the neuron should change.

    It takes a `step` in every cycle, and adds up each `demand` until a `DITHER` step closes the sum. The
    neuron's `sum` comes in stage `RETURN`, and `clamped`, `output` and `demand` in the stages of those names.
    It gives the `desired` output in stage `DESIRE`, and the error on `found` in the stage before
    `HIDDEN_ERROR`.

    A design of one or two lanes saves logic by holding only one neuron here. In such a design, the next
    neuron must not reach `RETURN` until this one's error has been found.
    """

    def __init__(self, params: LilartiParams, contents: Contents) -> None:
        self._params, self._contents = params, contents
        super().__init__(
            {
                "access": In(ACCESS),
                "step": In(step_layout(params)),
                "sum": In(SUM),
                "clamped": In(OUTPUT),
                "output": In(OUTPUT),
                "demand": In(return_bus(params)["demand"].shape),
                "desired": Out(OUTPUT),
                "found": Out(finding_layout(params)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        params, step = self._params, Staged(m, "step", Stage.STEP, self.step)
        tables = Tables(m, params, self._contents, self.access)
        closes = Staged(
            m, "closes", Stage.RETURN, does(step[Stage.RETURN], Op.DITHER) & step[Stage.RETURN].closes
        )

        def kept(name: str, stage: int, value: Any) -> Staged:
            if is_slim(params.lanes):
                return Held(m, name, stage, value, closes[stage])
            return Staged(m, name, stage, value)

        def sheet(stage: int, region: Region, *names: str) -> Any:
            return tables.entry(region, params.sheets, who[stage - 1].constants, *names)

        who, total = kept("who", Stage.RETURN, step[Stage.RETURN]), kept("sum", Stage.RETURN, self.sum)
        output = kept("output", Stage.OUTPUT, self.output)
        beyond = total[Stage.CLAMPED].input - self.clamped
        work = kept("work", Stage.CLAMPED, abs(beyond)[: INPUT.width])

        # A neuron dithers furthest in mid-range.
        at = Stage.DEMANDED - 1
        probing = sheet(at, Region.SHEET_PROBES)
        limit = kept("limit", at, probing.limit)
        room = Staged(m, "room", at, (probing.limit - output[at])[: OUTPUT.width])
        least = Staged(m, "least", at, probing.dither << f.PROBE_SHIFT - 1)

        at = Stage.DEMANDED
        probe = Staged(
            m, "probe", at, (least[at] + Mux(output[at] < room[at], output[at], room[at]))[:_PROBE_BITS]
        )
        demanded = saturate(self._add_up(m, step[Stage.DEMAND])[at], f.MAX_DEMAND.bit_length() + 1)
        strength = Staged(m, "strength", at, saturate(abs(demanded), f.MAX_DEMAND.bit_length()))
        falls = Staged(m, "falls", at, demanded[-1])

        # One outer probe lowers the targets' errors by as much as the other raises them.
        product = Staged(m, "product", Stage.PROBE, strength[Stage.PROBE] * probe[Stage.PROBE])
        at = Stage.RECEIVED
        received = product[at].shift_right(f.RECEIVED_DROP)
        worthwhile, benefit = received > work[at], received.shift_left(1)
        move = saturate(benefit.shift_left(f.DESIRE_SHIFT), OUTPUT.width)
        move = Staged(m, "move", at, Mux(worthwhile, move, 0))
        size = Staged(m, "size", at, saturate(benefit.shift_right(f.SHARE_DROP), f.MAX_SHARE.bit_length()))

        at = Stage.BENEFIT
        wish = Staged(m, "wish", at, Mux(falls[at], output[at] - move[at], output[at] + move[at]))
        capped = kept("capped", at, clamp(size[at], 0, f.MAX_SHARE))

        at = Stage.WISH
        desired = Staged(m, "desired", at, clamp(wish[at], 0, limit[at])[: OUTPUT.width])

        at = Stage.DESIRE
        share = kept("share", at, Mux(desired[at] == output[at], 0, capped[at]))
        entry = sheet(at, Region.SHEET_TABLES, "inverse").inverse + desired[at].shift_right(f.DESIRE_SHIFT)
        word = tables.words(Region.INVERSES, signed(INVERSE_BITS), params.inverse_entries, entry)
        inverse = Staged(m, "inverse", at + Ram.LATENCY, word)

        at = Stage.INVERSE
        way = Staged(m, "way", at, limit_size(inverse[at] - total[at].input, f.MAX_ERROR))
        shared = Staged(m, "shared", Stage.WAY, way[Stage.WAY] * share[Stage.WAY])
        error = limit_size(rounded(shared[Stage.SHARED], f.SHARE_SHIFT), f.MAX_ERROR)

        at = Stage.HIDDEN_ERROR - 1
        m.d.comb += [self.found[name].eq(who[at][name]) for name in ("note", "neuron", "lane", "slot")]
        m.d.comb += [
            self.found.dithered.eq(closes[at]),
            self.found.scale.eq(total[at].scale),
            self.found.error.eq(Staged(m, "error", Stage.SHARED, error)[at]),
            self.desired.eq(desired[Stage.DESIRE]),
        ]
        return m

    def _add_up(self, m: Module, step: Any) -> Staged:
        """The sum of the demands so far, which has room for one from every row."""
        so_far = Signal(signed(len(self.demand) + self._params.field_bits["row"]), reset_less=True)
        within = Signal(reset_less=True)
        with m.If(does(step, Op.DITHER)):
            m.d.sync += [so_far.eq(Mux(within, so_far, 0) + self.demand), within.eq(~step.closes)]
        with m.If(step.idle):
            m.d.sync += within.eq(0)
        return Staged(m, "demanded", Stage.DEMAND + 1, so_far)
