"""The bare classifier core."""

from amaranth import Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.classifier.blueprint import Blueprint
from aplysia.hdl.bus import REQUEST, Probes
from aplysia.hdl.classifier import layouts
from aplysia.hdl.classifier.front_end import FrontEnd
from aplysia.hdl.lib.reset import OwnReset
from aplysia.hdl.lilarti.processor import DitherProcessor


class Classifier(wiring.Component):
    """A `FrontEnd` joined to a dither processor that powers up with the network.

    Its ports `i`, `o` and `host` are those of the front end, and keep the same contract. `host` reaches the
    processor's registers, and may be left unconnected. The net's weights can be written, but its structure
    cannot.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        self.front = FrontEnd(blueprint)
        self.processor = DitherProcessor(blueprint.processor, blueprint.loaded, blueprint.width, sealed=True)
        super().__init__(
            {
                "i": In(stream.Signature(layouts.beat(blueprint))),
                "o": Out(stream.Signature(layouts.WORD)),
                "host": In(stream.Signature(REQUEST)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.front = front = self.front
        m.submodules.lilarti = OwnReset(processor := self.processor, front.stop)
        for name in self.signature.members:
            wiring.connect(m, wiring.flipped(getattr(self, name)), getattr(front, name))
        wiring.connect(m, front.requests, processor.i)
        wiring.connect(m, processor.o, front.replies)
        m.d.comb += [processor.sense[name].eq(front.sensed[name]) for name in ("valid", "word", "outputs")]
        m.d.comb += [front.judged[name].eq(processor.judged[name]) for name in layouts.JUDGED.members]
        return m

    def probes(self) -> Probes:
        """The handshakes, the front end's control registers, the sensors and the processor's own."""
        front, processor, sensed = self.front, self.processor, self.front.sensed
        streams = {"sample": self.i, "ticket": front.framer.ticket, "answer": self.o}
        streams |= {"lilarti_i": processor.i, "lilarti_o": processor.o}
        return {
            **{
                f"{name}_{end}": getattr(its, end)
                for name, its in streams.items()
                for end in ("valid", "ready")
            },
            **{f"answer_{name}": Mux(self.o.valid, self.o.payload[name], 0) for name in ("data", "last")},
            **{name: getattr(front, name) for name in ("conducting", "settled", "slot", "learning")},
            "framing": front.framer.framing,
            "row": front.framer.row,
            "coding": front.coder.coding,
            "full": front.chooser.o.valid,
            "sense_word": Mux(sensed.valid, sensed.word, 0),
            "sense_outputs": [Mux(sensed.valid, output, 0) for output in sensed.outputs],
            **{f"lilarti_{name}": value for name, value in processor.probes().items()},
        }
