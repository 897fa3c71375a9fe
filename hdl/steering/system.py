"""Both processors in one design, with the loop through their turtles closed on chip.

host --+             +--> LILARTI
       +-- switch ---+--> Temperon
pilot -+             +--> the pilot's registers
"""

from amaranth import Module, Mux, Signal

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.lilarti.registers import INDEX_BITS
from aplysia.golden.steering.params import SteeringParams
from aplysia.golden.steering.registers import PILOT, TEMPERON, Phase
from aplysia.hdl.bus import REQUEST, Probes, Processor
from aplysia.hdl.lilarti.processor import DitherProcessor
from aplysia.hdl.steering.pilot import Pilot
from aplysia.hdl.temperon.system import Temperon


class SteeringSystem(Processor):
    """Both processors and the pilot, joined by a switch that passes each request to one of them.

    `golden.steering.registers` has the addresses. The switch holds one request at a time, so answers keep
    their order. It takes none from the host while the pilot has steps left or the turtles are sensing.
    Otherwise a write takes 2 cycles and a read 3, plus any for which a processor keeps it waiting. A reset
    reaches both processors and the pilot.
    """

    def __init__(self, params: SteeringParams) -> None:
        super().__init__()
        self.lilarti, self.temperon = DitherProcessor(params.lilarti), Temperon(params.temperon)
        self.pilot = Pilot()
        self.phase, self.request, self.word = Signal(Phase), Signal(REQUEST), Signal(WORD_BITS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.lilarti = lilarti = self.lilarti
        m.submodules.temperon = temperon = self.temperon
        m.submodules.pilot = pilot = self.pilot
        request, phase = self.request, self.phase
        m.d.comb += [port.payload.eq(request) for port in (lilarti.i, temperon.i, pilot.access)]
        m.d.comb += temperon.i.payload.address.eq(request.address[:INDEX_BITS])
        m.d.comb += [lilarti.o.ready.eq(1), temperon.o.ready.eq(1)]
        m.d.comb += [self.o.payload.eq(self.word), pilot.i.payload.eq(self.word)]

        with m.Switch(phase):
            with m.Case(Phase.TAKING):
                m.d.comb += [pilot.o.ready.eq(1), self.i.ready.eq(pilot.at_rest)]
                for source in pilot.o, self.i:
                    with m.If(source.valid & source.ready):
                        m.d.sync += [request.eq(source.payload), phase.eq(Phase.SENDING)]
            with m.Case(Phase.SENDING):
                with m.If(request.address >= PILOT):
                    m.d.comb += pilot.access.valid.eq(1)
                    with m.If(request.write):
                        m.d.sync += phase.eq(Phase.TAKING)
                    with m.Else():
                        m.d.sync += [self.word.eq(pilot.word), phase.eq(Phase.ANSWERING)]
                with m.Elif(request.address >= TEMPERON):
                    m.d.comb += temperon.i.valid.eq(1)
                with m.Else():
                    m.d.comb += lilarti.i.valid.eq(1)
                with m.If(lilarti.i.valid & lilarti.i.ready | temperon.i.valid & temperon.i.ready):
                    m.d.sync += phase.eq(Mux(request.write, Phase.TAKING, Phase.WAITING))
            with m.Case(Phase.WAITING):
                for source in lilarti.o, temperon.o:
                    with m.If(source.valid):
                        m.d.sync += [self.word.eq(source.payload), phase.eq(Phase.ANSWERING)]
            with m.Case(Phase.ANSWERING):
                m.d.comb += [pilot.i.valid.eq(pilot.running), self.o.valid.eq(~pilot.running)]
                with m.If(pilot.running | self.o.ready):
                    m.d.sync += phase.eq(Phase.TAKING)
        return m

    def probes(self) -> Probes:
        """Those of the switch and the pilot, and each processor's own with its handshakes."""
        probes = {"phase": self.phase, "word": self.word, **self.pilot.probes()}
        probes |= {name: self.request[name] for name in ("write", "address", "data")}
        for prefix, part in ("lilarti", self.lilarti), ("temperon", self.temperon):
            handshakes = {"i_valid": part.i.valid, "i_ready": part.i.ready, "o_valid": part.o.valid}
            probes |= {f"{prefix}_{name}": value for name, value in {**handshakes, **part.probes()}.items()}
        return probes
