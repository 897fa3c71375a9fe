"""A run of the cycle model, from which each component's part can be played by itself."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from amaranth.lib import data

from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.golden.host import Trace
from aplysia.golden.lilarti.cycles.processor import DitherCycles
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import Op, Stage
from aplysia.golden.lilarti.registers import INDEX_BITS, WORDS, Region
from aplysia.hdl.lilarti.buses import FLAGS, VISITS, step_layout
from aplysia.hdl.lilarti.ram import LOAD
from aplysia.sim.lilarti import Numbers, later
from aplysia.sim.lilarti.cases import random_case, small_case
from aplysia.sim.model_bus import ModelBus

PARAMS = LilartiParams(
    lanes=1,
    groups=64,
    links=16,
    instructions=1024,
    sigmoid_entries=8192,
    inverse_entries=4096,
    example_values=256,
)
"""With one lane, the return bus shows just what that lane offers."""

_IDLE, _STALL = np.array([0, 0, 0, 0, 0, 0, 1, 0], np.bool_), np.array([0, 1, 1, 0], np.bool_)


def packed(layout: data.StructLayout, fields: Mapping[str, Any]) -> Numbers:
    """Each cycle's fields as the one number that a port of that layout takes."""
    parts = [np.asarray(fields[name], np.int64) % 2**field.width << field.offset for name, field in layout]
    return np.asarray(sum(parts))


class Recording:
    """Two nets, one of them wild, are loaded, taught and read back. `signals` has the model's trace."""

    def __init__(self, random: np.random.Generator) -> None:
        self._model = DitherCycles(PARAMS)
        self._traces: list[Trace] = []
        bus = ModelBus(self._model, idle=_IDLE, stall=_STALL)
        bus.watch = self._record
        driver = LilartiDriver(PARAMS, bus)
        cases = small_case(), random_case(int(random.integers(2**32)), side=2, hidden=2, wild=True)
        for criterion, (net, examples) in zip(Criterion, cases, strict=True):
            driver.load(net)
            driver.store(examples)
            driver.teach(np.arange(len(examples)), 2, criterion)
            driver.present(np.arange(2))
            driver.read()
        whole = {name: np.concatenate([trace[name] for trace in self._traces]) for name in self._traces[0]}
        self.signals = {name: values.ravel().astype(np.int64) for name, values in whole.items()}
        flags = self.signals["source_flags"]
        self.signals |= {f"source_{name}": flags >> place & 1 for place, name in enumerate(FLAGS)}
        self._step = {name: self.signals[f"source_{name}"] for name in step_layout(PARAMS).members}
        self._step["note"] = flags >> len(FLAGS)

    def _record(self, trace: Trace) -> None:
        sheets = self._model.chip.sheets.records[trace["source_sheet"]]
        self._traces.append(trace | {f"sheet_{name}": sheets[name] for name in WORDS[Region.SHEET_RANGES]})

    def __getitem__(self, name: str) -> Numbers:
        return self.signals[name]

    def step(self, stage: int, name: str) -> Numbers:
        """A field of the step that is in a stage."""
        return later(self._step[name], stage - Stage.STEP)

    def does(self, stage: int, *ops: Op) -> Numbers:
        """Whether the step in a stage is one of these."""
        return np.isin(self.step(stage, "op"), ops).astype(np.int64)

    def sheet(self, stage: int, name: str) -> Numbers:
        """A field of `SHEET_RANGES` for the step in a stage."""
        return later(self[f"sheet_{name}"], stage - Stage.STEP)

    @property
    def steps(self) -> Numbers:
        """The steps on the source bus."""
        return packed(step_layout(PARAMS), self._step)

    @property
    def load(self) -> Numbers:
        """The host's writes, as the components hear them."""
        address, valid = self["i_address"], self["i_valid"] & self["i_ready"] & self["i_write"]
        fields = {"valid": valid, "region": address >> INDEX_BITS, "index": address, "word": self["i_data"]}
        return later(packed(LOAD, fields), 1)

    @property
    def asked(self) -> Numbers:
        """The host's own steps, as the sequencer hears them."""
        return later(self.steps * self.does(Stage.STEP, Op.LOAD, Op.PEEK), -1)

    def reads(self, region: Region) -> Numbers:
        """Whether a read of a region is taken."""
        taken = self["i_valid"] & self["i_ready"] & ~self["i_write"]
        return np.asarray(taken & (self["i_address"] >> INDEX_BITS == region))

    @property
    def done(self) -> Numbers:
        """Whether it is the last cycle of teaching an example."""
        return self["teaching"] & ~later(self["teaching"], -1)

    @property
    def clamped(self) -> Numbers:
        """The input of the neuron in stage 7, clamped to its sheet's range."""
        return later(self["input"], 1).clip(self.sheet(7, "onset"), self.sheet(7, "saturation"))

    @property
    def fired(self) -> Numbers:
        """The new output of the neuron in stage 8."""
        return later(self["source_output"], -1) * self.does(8, *VISITS)
