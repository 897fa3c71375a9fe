"""The return bus: the sum of what the lanes offer."""

import math
import operator

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti.params import LilartiParams
from aplysia.hdl.lib.pipeline import delayed, tree
from aplysia.hdl.lilarti.buses import return_bus


class Collector(wiring.Component):
    """`bus` is the sum of the `offers` of two cycles ago, field by field. It cannot overflow."""

    def __init__(self, params: LilartiParams) -> None:
        bus = return_bus(params)
        super().__init__({"offers": In(bus).array(params.lanes), "bus": Out(bus)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        neighbours = math.isqrt(len(self.offers))
        for name, field in self.bus.shape():
            parts = []
            for first in range(0, len(self.offers), neighbours):
                near = tree(operator.add, [offer[name] for offer in self.offers[first : first + neighbours]])
                parts.append(delayed(m, near[: field.width], name=f"{name}_part"))
            m.d.comb += self.bus[name].eq(delayed(m, tree(operator.add, parts)[: field.width], name=name))
        return m
