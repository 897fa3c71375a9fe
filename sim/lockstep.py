"""A processor in a simulator as a `Bus`, with every clock cycle checked against its cycle model."""

import functools
from collections.abc import Iterator, Mapping
from pathlib import Path

from amaranth import Mux

from aplysia.boards.designs import AnyDesign
from aplysia.golden.host import CycleModel, Host, Trace
from aplysia.hdl.bus import Processor
from aplysia.sim.checker.bench import Bench
from aplysia.sim.checker.player import Options
from aplysia.sim.checker.rig import Rig
from aplysia.sim.model_bus import ModelBus

OUTPUTS = ("i_ready", "o_valid", "o_data")


def processor_rig(processor: Processor, sources: Mapping[str, str] | None = None) -> Rig:
    """The register bus of a processor, under the names in `golden.host.PORTS`, and all its probes."""
    i, o = processor.i, processor.o
    inputs = {"i_valid": i.valid, "o_ready": o.ready}
    inputs |= {f"i_{name}": i.payload[name] for name in ("write", "address", "data")}
    outputs = dict(zip(OUTPUTS, (i.ready, o.valid, Mux(o.valid, o.payload, 0)), strict=True))
    return Rig(processor, inputs, {**outputs, **processor.probes()}, sources)


class LockStep(ModelBus):
    """Joins a cycle model to a bench whose rig is a `processor_rig`. It returns the hardware's words."""

    def __init__(self, bench: Bench, model: CycleModel) -> None:
        super().__init__(model)
        self.bench, self._block = bench, bench.player.block

    @property
    def cycles_checked(self) -> int:
        """How many clock cycles have been compared with the model so far."""
        return self.bench.cycles_checked

    def _blocks(self, host: Host) -> Iterator[Trace]:
        bench = self.bench
        names = {*bench.inputs, *bench.probes}
        for trace, seen in bench.player.stream(super()._blocks(host)):
            expected = {name: values for name, values in trace.items() if name in names}
            bench.compare(expected, seen, functools.partial(self.model.place, trace))
            yield trace | seen

    def close(self) -> None:
        """End the simulation."""
        self.bench.close()


def lock_step(
    simulator: str, design: AnyDesign, *, waves: bool = False, command: str = "", out: Path | None = None
) -> LockStep:
    """The design in a simulator, checked on every cycle. Waveforms go to `out`."""
    model = design.cycle_model()
    options = Options(key=design.key, waves=(out or Path()) / "waves" if waves else None)
    bench = Bench(simulator, lambda: processor_rig(design.hardware()), options, command=command, out=out)
    return LockStep(bench, model)
