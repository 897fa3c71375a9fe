"""Any Verilog with a package's ports as a rig: an exported design, a user's edit of one, or a netlist."""

from collections.abc import Mapping

from amaranth import ClockSignal, Instance, Module, ResetSignal, Signal

from aplysia.boards.package import RESET_PORTS
from aplysia.boards.package.streams import BEAT
from aplysia.hdl.bus import REQUEST, Probes, Processor
from aplysia.sim.checker.rig import Rig
from aplysia.sim.lockstep import processor_rig


class External(Processor):
    """The Verilog module `top`, whose reset is active `high` or `low`. Only its ports can be seen."""

    def __init__(self, top: str, reset: str = "high") -> None:
        self._top, self._reset = top, reset
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beat = Signal(BEAT)
        m.d.comb += [beat[name].eq(self.i.payload[name]) for name in REQUEST.members]
        reset = ResetSignal() if self._reset == "high" else ~ResetSignal()
        m.submodules.external = Instance(
            self._top,
            ("i", RESET_PORTS[self._reset], reset),
            i_clk=ClockSignal(),
            i_s_axis_tvalid=self.i.valid,
            o_s_axis_tready=self.i.ready,
            i_s_axis_tdata=beat,
            o_m_axis_tvalid=self.o.valid,
            i_m_axis_tready=self.o.ready,
            o_m_axis_tdata=self.o.payload,
        )
        return m

    def probes(self) -> Probes:
        """None beyond the ports."""
        return {}


def external_rig(top: str, sources: Mapping[str, str], reset: str = "high") -> Rig:
    """A rig for `LockStep`, given the text of each file by its name. Give its `Options` no `key`."""
    return processor_rig(External(top, reset), sources)
