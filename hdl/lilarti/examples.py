"""The examples that the processor holds: each sensor's output, and which sensors are not silent."""

from typing import Any

from amaranth import Array, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, Stage
from aplysia.golden.lilarti.registers import Contents, Region
from aplysia.hdl.lib.pipeline import Staged, delayed
from aplysia.hdl.lib.ram import QuickRam, written
from aplysia.hdl.lilarti.buses import OUTPUT
from aplysia.hdl.lilarti.tables import ACCESS, writes

_SPRAM_WORDS = 16384


class Examples(wiring.Component):
    """Stores examples, each as the outputs of its sensors and a mask of those that are not silent.

    Name a `sensor` in stage `STEP`, and its `output` comes in stage `STORED`. The fetcher names the `first`
    sensor of a program line, in a cycle with `advance` set. From the next cycle, `active` has a bit for each
    of that line's sensors.

    The host writes examples through `access`. Logic on the same chip may also write them through `sense`,
    even while another example is being worked on, but not in the same cycle as the host. Each write carries
    the `outputs` of `sense_width` neighbouring sensors, and `word` is the number of the first of them divided
    by `sense_width`. Within a block of 16 sensors, the words must be written in order from the first, zeros
    included. The sensors after the last word written count as silent.
    """

    def __init__(self, params: LilartiParams, contents: Contents, sense_width: int) -> None:
        self._params, self._contents, self._width = params, contents, sense_width
        bits, words = params.field_bits, params.example_values // max(sense_width, 1)
        sense = {"valid": 1, "word": range(words), "outputs": data.ArrayLayout(OUTPUT, sense_width)}
        super().__init__(
            {
                "access": In(ACCESS),
                "sense": In(data.StructLayout(sense)),
                "sensor": In(bits["neuron"]),
                "output": Out(OUTPUT),
                "first": In(bits["neuron"]),
                "advance": In(1),
                "active": Out(bits["mask"]),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        values, width, line = self._params.example_values, max(self._width, 1), len(self.active)
        outputs = self._banks(
            m, Region.EXAMPLES, OUTPUT.width, values, width, self.sensor[exact_log2(width) :], 1
        )
        masks = self._banks(
            m,
            Region.ACTIVITY,
            BLOCK,
            values // BLOCK,
            line // BLOCK,
            self.first[exact_log2(line) :],
            self.advance,
        )
        bank = Staged(m, "bank", Stage.STEP, self.sensor[: exact_log2(width)])[Stage.STORED]
        words = Array(Staged(m, "word", Stage.STEP + 1, ram.read_data)[Stage.STORED] for ram in outputs)
        m.d.comb += [self.output.eq(words[bank]), self.active.eq(Cat(ram.read_data for ram in masks))]
        if self._width:
            self._sense(m, outputs, masks)
        return m

    def _banks(
        self, m: Module, region: Region, bits: int, count: int, banks: int, address: Value, enable: Any
    ) -> list[QuickRam]:
        """Make `banks` RAMs, among which `count` of the host's words are dealt. All are read together."""
        access, words, depth = self.access, self._contents[region] % (1 << bits), -(-count // banks)
        alone = not self._width and not len(words) and depth <= _SPRAM_WORDS
        rams = [QuickRam(bits, depth, words[bank::banks].tolist(), alone) for bank in range(banks)]
        low = exact_log2(banks)
        for bank, ram in enumerate(rams):
            m.submodules[f"{region.name.lower()}_{bank}"] = ram
            place, loading = access.index[low:], writes(access, region) & (access.index[:low] == bank)
            shared = Mux(loading, place, address)
            m.d.comb += written(ram, shared if alone else place, access.word, loading)
            m.d.comb += ram.read_address.eq(shared if alone else address)
            m.d.comb += ram.read.eq(enable & ~loading if alone else enable)
        return rams

    def _sense(self, m: Module, outputs: list[QuickRam], masks: list[QuickRam]) -> None:
        sense, low = delayed(m, self.sense, name="sense"), exact_log2(BLOCK // self._width)
        place, block, banked = sense.word[:low], sense.word[low:], exact_log2(len(masks))
        so_far = Signal(BLOCK, reset_less=True)
        mask = Mux(place.any(), so_far, 0) | Cat(n.any() for n in sense.outputs) << place.shift_left(
            exact_log2(self._width)
        )
        with m.If(sense.valid):
            m.d.sync += so_far.eq(mask)
            for ram, output in zip(outputs, sense.outputs, strict=True):
                m.d.comb += written(ram, sense.word, output, 1)
            for bank, ram in enumerate(masks):
                m.d.comb += written(ram, block[banked:], mask, block[:banked] == bank)
