"""Reads the program ahead of the sequencer, unrolls its repeats, and strikes out the silent neurons."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import REPEAT_BITS, START, STRIDES, Op, is_slim
from aplysia.golden.lilarti.registers import LINE, WORDS, Contents, Region
from aplysia.hdl.lib.ram import QuickRam, written
from aplysia.hdl.lilarti.tables import ACCESS, Tables


def line_layout(params: LilartiParams) -> data.StructLayout:
    """An `Instruction`, with as much of each field as the design needs."""
    kept = params.field_bits
    return data.StructLayout(
        {name: min(bits, kept.get(name, bits)) for region in LINE for name, bits in WORDS[region].items()}
    )


class Fetcher(wiring.Component):
    """Gives the sequencer the program's lines, each with a mask of the neurons that need a step.

    It is `running` from `start` until `stop`. The first `line` is `valid` `START - 1` cycles after `start`. A
    cycle with `advance` set takes a line, and the next one is there a cycle later. After the last line it
    goes straight on to the next pass, so a decision to make that pass costs no cycles.

    `live` is the line's mask without the neurons that are skipped. To find the silent sensors, it gives
    `first` to `Examples`, which answers on `active`. To find the silent hidden neurons, it notes from
    `asleep` which lanes' sums are below 0, whenever sums `close` into a `slot`.
    """

    def __init__(self, params: LilartiParams, contents: Contents) -> None:
        self._params, self._contents, bits = params, contents, params.field_bits
        super().__init__(
            {
                "access": In(ACCESS),
                "start": In(1),
                "example": In(bits["neuron"]),
                "stop": In(1),
                "advance": In(1),
                "first": Out(bits["neuron"]),
                "active": In(bits["mask"]),
                "close": In(1),
                "slot": In(bits["slot"]),
                "asleep": In(params.lanes),
                "running": Out(1),
                "valid": Out(1),
                "line": Out(line_layout(params)),
                "live": Out(bits["mask"]),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        params, advance = self._params, self.advance
        tables = Tables(m, params, self._contents, self.access)
        filled = Signal(START - 1)
        with m.If(self.stop):
            m.d.sync += filled.eq(0)
        with m.Elif(advance):
            m.d.sync += filled.eq(Cat(filled[0] | self.start, filled[:-1]))
        m.d.comb += [self.running.eq(filled[0]), self.valid.eq(filled[-1])]

        example = Signal.like(self.example, reset_less=True)
        with m.If(~self.running):
            m.d.sync += example.eq(self.example)

        # A slim design leaves out the registers before `fetched` and `ready`, and starts that much later.
        slim = is_slim(params.lanes)
        counting, fetching = (2, 1) if slim else (0, 2)

        def following(name: str, value: Any, registered: bool = True) -> Any:
            signal = Signal.like(value, name=name, reset_less=True)
            with m.If(advance if registered else 1):
                m.d["sync" if registered else "comb"] += signal.eq(value)
            return signal

        counter = Signal(range(params.instructions), reset_less=True)
        words = Cat(tables.entry(region, params.instructions, counter, enable=advance) for region in LINE)
        fetched = following("fetched", self.line.shape()(words), not slim)
        repeats = filled[counting + fetching] & (fetched.op == Op.REPEAT)
        strode = self._count(
            m, counter, filled[counting], tables.setting(Region.LOOP), fetched, fetching, repeats
        )

        moved = Signal.like(fetched)
        m.d.comb += self.first.eq(fetched.neuron + Mux(fetched.example, example, strode["neuron"]))
        m.d.comb += [moved.eq(fetched), *(moved[name].eq(fetched[name] + strode[name]) for name in STRIDES)]
        m.d.comb += [moved.neuron.eq(self.first), moved.mask.eq(Mux(repeats, 0, fetched.mask))]
        placed = following("placed", moved)
        unsilent = following(
            "unsilent", Mux(placed.example, placed.mask & self.active, placed.mask), not slim
        )
        m.d.comb += [self.line.eq(following("ready", placed, not slim)), self.live.eq(unsilent)]
        if not slim:
            self._skip(m, Mux(advance, placed.slot, self.line.slot), unsilent)
        return m

    def _count(
        self, m: Module, counter: Signal, counts: Value, loop: Any, fetched: Any, behind: int, repeats: Value
    ) -> dict[str, Signal]:
        """Choose the next line. Returns what a repeat adds to `fetched`, which is some lines `behind`."""
        back, place, times = (
            Signal(REPEAT_BITS, name=n, reset_less=True) for n in ("back", "place", "times")
        )
        repeating = Signal(reset_less=True)
        ends = repeating & (place == back)
        again = ends & times.any()
        # These two go with the last of the repeated lines, as far as `fetched`.
        ended, returned = Signal(behind, reset_less=True), Signal(behind, reset_less=True)
        strode = {
            name: Signal.like(fetched[name], name=f"{name}_strode", reset_less=True) for name in STRIDES
        }
        stride = {
            name: Signal.like(fetched[name], name=f"{name}_stride", reset_less=True) for name in STRIDES
        }
        with m.If(self.advance):
            m.d.sync += counter.eq(Mux(counter == loop.last, loop.first, counter + Mux(again, -back, 1)))
            m.d.sync += [ended.eq(Cat(ends, ended)), returned.eq(Cat(again, returned)), place.eq(place + 1)]
            with m.If(ends):
                m.d.sync += [place.eq(0), times.eq(times - 1), repeating.eq(again)]
            with m.If(ended[-1]):
                m.d.sync += [strode[n].eq(Mux(returned[-1], strode[n] + stride[n], 0)) for n in STRIDES]
            with m.If(repeats):
                m.d.sync += [Cat(back, times).eq(fetched.mask), place.eq(behind), repeating.eq(1)]
                m.d.sync += [stride[name].eq(fetched[name]) for name in STRIDES]
        with m.If(~counts):
            m.d.sync += [register.eq(0) for register in (counter, repeating, ended, *strode.values())]
        return strode

    def _skip(self, m: Module, slot: Value, unsilent: Value) -> None:
        """The sums change as the program runs, so a line that waits looks at them again in every cycle."""
        m.submodules.asleep = ram = QuickRam(self._params.lanes, self._params.groups)
        m.d.comb += [ram.read_address.eq(slot), *written(ram, self.slot, self.asleep, self.close)]
        awake = Cat(~ram.read_data, Const(0, len(unsilent))).word_select(self.line.bank, len(unsilent))
        with m.If(self.line.skips):
            m.d.comb += self.live.eq(unsilent & awake)
