"""LILARTI's dither processor: lanes, and a hub that they reach by two buses.

port -> fetcher -> sequencer -> broadcaster ==== source bus ====> lane, lane, ...
           ^                     ^   ^   ^                          |     |
           +------ examples -----+   |   +-- soma <== return bus == collector
           |                         |        |                     |
        verdict <--------------- comparator <-+---- dither <========+
"""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.utils import exact_log2

from aplysia.golden.bus import Requests
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti import registers
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, CALLS, SUMS, Op, Stage
from aplysia.hdl.bus import Probes, Processor
from aplysia.hdl.lib.pipeline import Staged, copied, delayed
from aplysia.hdl.lilarti.broadcaster import Broadcaster
from aplysia.hdl.lilarti.buses import FLAGS, does
from aplysia.hdl.lilarti.collector import Collector
from aplysia.hdl.lilarti.comparator import Comparator
from aplysia.hdl.lilarti.dither import Dither
from aplysia.hdl.lilarti.examples import Examples
from aplysia.hdl.lilarti.fetcher import Fetcher
from aplysia.hdl.lilarti.lane import Lane
from aplysia.hdl.lilarti.port import Port
from aplysia.hdl.lilarti.sequencer import Sequencer
from aplysia.hdl.lilarti.soma import Soma
from aplysia.hdl.lilarti.verdict import Verdict

_NEIGHBOURS = 4
"""This many lanes share one registered copy of the source bus, which takes most of a cycle to cross a chip.
"""
_SENSE_WIDTHS = (0, 1, 2, 4, 8)


class DitherProcessor(Processor):
    """LILARTI's processor, for use in a design of your own. It runs any net that fits `params`.

    Requests come in on the stream `i`, and each read gives a word on the stream `o`. The manual's page on the
    dither processor lists the registers. A reset stops the work between two steps and clears the register
    `CYCLES`. All that has been written or learned stays.

    - `loaded` is a list of writes, such as those that load a net. The processor powers up as if they had been
      made.
    - `sense_width` may be 1, 2, 4 or 8. It adds the port `sense`, through which logic on the same chip writes
      that many sensors of an example in a cycle. `aplysia.hdl.lilarti.examples.Examples` gives its timing.
    - `sealed` fixes the net's structure at what it powers up with, which saves logic. The weights can still
      be written.

    The port `judged` gives each output neuron's output for an example, before any learning.
    `aplysia.hdl.lilarti.verdict.Verdict` gives its timing.
    """

    def __init__(
        self,
        params: LilartiParams,
        loaded: Requests | None = None,
        sense_width: int = 0,
        sealed: bool = False,
    ) -> None:
        if sense_width not in _SENSE_WIDTHS:
            raise InputError(f"sense_width must be one of {_SENSE_WIDTHS}, not {sense_width!r}")
        super().__init__()
        contents = registers.Contents(loaded, sealed)
        self.port, self.examples = Port(), Examples(params, contents, sense_width)
        self.fetcher, self.sequencer = Fetcher(params, contents), Sequencer(params)
        self.broadcaster, self.collector = Broadcaster(params, contents), Collector(params)
        self.lanes = [Lane(params, contents, number) for number in range(params.lanes)]
        self.soma, self.dither = Soma(params, contents), Dither(params, contents)
        self.comparator, self.verdict = Comparator(params, contents), Verdict(params, contents)
        self.sense, self.judged = self.examples.sense, self.verdict.judged
        self._watching = Module()
        self._probes = self._watch(self._watching)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        hub = (
            "port",
            "examples",
            "fetcher",
            "sequencer",
            "broadcaster",
            "soma",
            "dither",
            "comparator",
            "verdict",
        )
        for name in (*hub, "collector"):
            m.submodules[name] = getattr(self, name)
        m.submodules.watching = self._watching
        port, examples, fetcher, sequencer, broadcaster, soma, dither, comparator, verdict = (
            getattr(self, name) for name in hub
        )

        heard: list[Any] = []
        for number, (lane, offer) in enumerate(zip(self.lanes, self.collector.offers, strict=True)):
            if number % _NEIGHBOURS == 0:
                register: Any = copied if len(self.lanes) > _NEIGHBOURS else delayed
                heard.append(register(m, broadcaster.bus, name=f"source_bus_{len(heard)}"))
            m.submodules[f"lane_{number}"] = lane
            m.d.comb += [lane.bus.eq(heard[-1]), offer.eq(lane.offer)]

        wiring.connect(m, wiring.flipped(self.i), port.i)
        wiring.connect(m, port.o, wiring.flipped(self.o))
        returned, stepping = self.collector.bus, (broadcaster, soma, dither, comparator, verdict)
        for source, sinks in (
            (port.access, [part.access for part in (examples, fetcher, *stepping)]),
            (port.start, [fetcher.start, verdict.start]),
            (self.i.payload.address.shift_left(exact_log2(BLOCK)), [fetcher.example]),
            (examples.active, [fetcher.active]),
            (examples.output, [broadcaster.sensed]),
            (fetcher.first, [examples.first]),
            *(
                (getattr(fetcher, name), [getattr(sequencer, name)])
                for name in ("running", "valid", "line", "live")
            ),
            (sequencer.advance, [fetcher.advance, examples.advance]),
            (sequencer.deciding, [verdict.deciding]),
            (sequencer.step, [part.step for part in stepping]),
            (sequencer.step.neuron, [examples.sensor]),
            (sequencer.row, [broadcaster.row]),
            (broadcaster.output, [dither.output, verdict.output]),
            (broadcaster.peeked, [port.neuron]),
            (delayed(m, broadcaster.bus.closes, name="closes"), [fetcher.close]),
            (delayed(m, broadcaster.bus.into, name="into"), [fetcher.slot]),
            (returned.asleep, [fetcher.asleep]),
            (returned.called.sum, [comparator.sum, dither.sum]),
            (returned.called.sum.input, [soma.input]),
            (returned.called.connection, [port.connection]),
            (returned.demand, [dither.demand]),
            (soma.clamped, [comparator.clamped, dither.clamped]),
            (soma.output, [broadcaster.fired]),
            (dither.found, [comparator.found]),
            (comparator.note, [broadcaster.note]),
            *((getattr(comparator, name), [getattr(verdict, name)]) for name in ("leads", "taught", "error")),
            (verdict.done, [port.done, fetcher.stop, sequencer.stop]),
            (verdict.answer, [port.answer]),
            (verdict.success, [port.success]),
            (verdict.surprised, [broadcaster.surprised]),
        ):
            m.d.comb += [sink.eq(source) for sink in sinks]
        return m

    def probes(self) -> Probes:
        """The signals that the checker compares with the model: each step, both buses and each new weight."""
        return self._probes

    def _watch(self, m: Module) -> Probes:
        step = Staged(m, "step", Stage.STEP, self.sequencer.step)
        source, returned, answer = self.lanes[0].bus, self.collector.bus, self.verdict.answer
        alters = Staged(m, "alters", Stage.NOTES, source.alters)

        def when(stage: Stage, *ops: Op) -> Any:
            return does(step[stage], *ops) & step[stage].named

        gated = {
            "source_row": (when(Stage.ROW, *SUMS, Op.DITHER), source.row),
            "source_drives": (alters[Stage.DRIVE], Value.cast(source.drives)),
            "source_lowest": (alters[Stage.PUSH], source.lowest),
            "source_highest": (alters[Stage.PUSH], source.highest),
            "source_wears": (alters[Stage.PUSH], Value.cast(source.wears)),
            "source_note": (source.note.valid, source.note.value),
            "return_input": (when(Stage.RETURN, *CALLS), returned.called.sum.input),
            "return_scale": (when(Stage.RETURN, *CALLS), returned.called.sum.scale),
            "return_demand": (when(Stage.DEMAND, Op.DITHER), returned.demand),
            "desired": (when(Stage.DESIRE, Op.DITHER) & step[Stage.DESIRE].closes, self.dither.desired),
            "verdict": (
                self.sequencer.deciding,
                Cat(Const(1), answer.missed, answer.wrong, self.verdict.heard),
            ),
        }
        first, changes = step[Stage.STEP], [lane.alter for lane in self.lanes]
        return {
            **{f"step_{name}": first[name] for name in ("op", "neuron", "lane", "slot", "into", "constants")},
            "step_flags": Cat(*(first[name] for name in FLAGS), first.note),
            "source_output": source.output,
            **{name: Mux(valid, value, 0) for name, (valid, value) in gated.items()},
            **{f"judged_{name}": self.judged[name] for name in ("valid", "last", "output")},
            "weight": [Mux(alter.moves, alter.altered.weight, 0) for alter in changes],
            "catalyst": [Mux(alter.moves, alter.altered.catalyst, 0) for alter in changes],
        }
