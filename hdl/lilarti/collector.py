"""The return bus."""

import operator

from amaranth import Cat, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Stage
from aplysia.hdl.lib.pipeline import pipelined_tree
from aplysia.hdl.lilarti.buses import OFFER, return_bus


class Collector(wiring.Component):
    """Combines the lanes' `offers` into the return `bus`, whose total of the demands cannot overflow.

    `OFFER` and `return_bus` name the stage to which each field belongs.
    """

    def __init__(self, params: LilartiParams) -> None:
        super().__init__({"offers": In(OFFER).array(params.lanes), "bus": Out(return_bus(params))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        called, demands = [offer.called.as_value() for offer in self.offers], [o.demand for o in self.offers]
        m.d.comb += [
            self.bus.called.eq(
                pipelined_tree(m, operator.or_, called, Stage.RETURN - Stage.OFFER, name="called")
            ),
            self.bus.demand.eq(
                pipelined_tree(m, operator.add, demands, Stage.DEMAND - Stage.MOVED, name="demand")
            ),
            self.bus.asleep.eq(Cat(offer.asleep for offer in self.offers)),
        ]
        return m
