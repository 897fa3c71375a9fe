"""The soma, or cell body, which all neurons share. It turns a neuron's input into its output."""

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Stage
from aplysia.golden.lilarti.registers import Contents, Region
from aplysia.hdl.lib.arithmetic import clamp
from aplysia.hdl.lib.pipeline import Staged
from aplysia.hdl.lib.ram import Ram
from aplysia.hdl.lilarti.buses import INPUT, OUTPUT, step_layout
from aplysia.hdl.lilarti.tables import ACCESS, Tables


class Soma(wiring.Component):
    """Looks up a neuron's output in its sheet's sigmoid table.

    It takes a `step` in every cycle, and that neuron's `input` in stage `RETURN`. It gives the input
    `clamped` to the sheet's range in stage `CLAMPED`, and the `output` in stage `FIRED`.
    """

    def __init__(self, params: LilartiParams, contents: Contents) -> None:
        self._params, self._contents = params, contents
        super().__init__(
            {
                "access": In(ACCESS),
                "step": In(step_layout(params)),
                "input": In(INPUT),
                "clamped": Out(OUTPUT),
                "output": Out(OUTPUT),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        params, sheet = self._params, Staged(m, "sheet", Stage.STEP, self.step.constants)
        tables = Tables(m, params, self._contents, self.access)

        ends = tables.entry(
            Region.SHEET_RANGES, params.sheets, sheet[Stage.RETURN - 1], "onset", "saturation"
        )
        clamped = Staged(
            m, "clamped", Stage.RETURN, clamp(self.input, ends.onset, ends.saturation)[: OUTPUT.width]
        )
        m.d.comb += self.clamped.eq(clamped[Stage.CLAMPED])

        table = tables.entry(Region.SHEET_TABLES, params.sheets, sheet[Stage.CLAMPED - 1], "sigmoid")
        output = tables.words(Region.SIGMOIDS, OUTPUT, params.sigmoid_entries, table.sigmoid + self.clamped)
        m.d.comb += self.output.eq(Staged(m, "output", Stage.CLAMPED + Ram.LATENCY, output)[Stage.FIRED])
        return m
