"""A design behind the memory bus of a soft CPU."""

from amaranth import Module
from amaranth.lib import wiring

from aplysia.hdl.bus import Processor
from aplysia.hdl.buses import Bridge
from aplysia.hdl.buses.axi_lite import AxiLite
from aplysia.hdl.buses.wishbone import Wishbone

BRIDGES = {"axi-lite": AxiLite, "wishbone": Wishbone}


class Bridged(wiring.Component):
    """A processor and a bridge, with only the bus's ports showing."""

    def __init__(self, processor: Processor, bridge: Bridge) -> None:
        self._processor, self._bridge = processor, bridge
        super().__init__({name: port for name, port in bridge.signature.members.items() if port.is_port})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.processor = processor = self._processor
        m.submodules.bridge = bridge = self._bridge
        wiring.connect(m, bridge.requests, processor.i)
        wiring.connect(m, processor.o, bridge.words)
        for name, port in self.signature.members.items():
            outer, inner = getattr(self, name), getattr(bridge, name)
            m.d.comb += inner.eq(outer) if port.flow == wiring.In else outer.eq(inner)
        return m
