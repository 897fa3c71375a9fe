"""A testbench: it plays inputs into a rig, and compares every probe with a model on every cycle."""

import collections
import copy
import dataclasses
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from amaranth import ResetSignal
from amaranth.lib import wiring

from aplysia.golden.errors import InputError, whole_number
from aplysia.sim.checker.mismatch import Mismatch, first_difference, write_waveform
from aplysia.sim.checker.player import Options, open_player
from aplysia.sim.checker.rig import Rig, field_of, ports
from aplysia.sim.checker.traces import Field, Signals, Trace, joined, length, split

WAVEFORM = "mismatch.vcd"
_AROUND = 64
"""How many cycles before and after a mismatch its waveform shows."""


class _Part:
    """A component inside the design. Its model is given the inputs that the hardware gave it."""

    def __init__(self, name: str, component: Any, model: Any) -> None:
        inputs, outputs = {"rst": ResetSignal(), **ports(component, wiring.In)}, ports(component, wiring.Out)
        if not outputs:
            raise InputError(f"the part {name} has no outputs in a signature, so nothing could be checked")
        self._prefix, self._model = f"{name}.", model
        self._signals = Signals(*([field_of(*port) for port in side.items()] for side in (inputs, outputs)))
        self.probes = {self._prefix + port: value for port, value in (inputs | outputs).items()}

    def expected(self, hardware: Trace, first: int) -> Trace:
        """A value for each of its probes. Those of its inputs are masked, since nothing predicts them."""
        inputs = {name: np.ma.filled(hardware[self._prefix + name], 0) for name in self._signals.inputs}
        outputs = self._signals.modelled(self._model, inputs, {}, length(hardware), first)
        free: Trace = {name: np.ma.array(values, mask=True) for name, values in inputs.items()}
        return {self._prefix + name: values for name, values in self._signals.complete(free, outputs).items()}


class Bench:
    """Simulates a design and compares it with your model on every clock cycle. `check` runs the cycles.

    `simulator` is "verilator", "icarus" or "amaranth". `rig` is an Amaranth component with a signature, or a
    `Rig`, which can also hold Verilog. `parts` names components inside the design, each with a model that
    checks it where it stands.

    `waves` is a file for the waveform of every signal in every cycle. The short waveform of a mismatch goes
    to the folder `out`, and its message quotes `command` as the way to repeat it.
    """

    def __init__(
        self,
        simulator: str,
        rig: Rig | wiring.Component | Callable[[], Rig],
        options: Options | None = None,
        *,
        parts: Mapping[str, tuple[wiring.Component, Any]] | None = None,
        waves: str | os.PathLike[str] | None = None,
        out: str | os.PathLike[str] | None = None,
        command: str = "",
    ) -> None:
        if not isinstance(simulator, str):
            raise InputError('a bench takes the simulator first, as in Bench("icarus", rig)')
        self._parts = [_Part(name, *part) for name, part in (parts or {}).items()]
        inner = {name: value for part in self._parts for name, value in part.probes.items()}

        def whole() -> Rig:
            made = rig() if callable(rig) else rig
            made = copy.copy(made) if isinstance(made, Rig) else Rig(made)
            made.probes = made.probes | inner
            return made

        options = options or Options()
        options = dataclasses.replace(options, waves=Path(waves)) if waves else options
        self.player = open_player(
            simulator, rig if callable(rig) and options.key and not inner else whole, options
        )
        self._signals = Signals(
            self.player.input_fields, (field for field in self.player.probe_fields if field.name not in inner)
        )
        self.cycles_checked = 0
        """How many clock cycles have been compared with the model so far."""
        self._command, self._out = command, out
        self._recent: collections.deque[tuple[Trace, Trace]] = collections.deque()

    @property
    def inputs(self) -> list[str]:
        """The names of the signals that a check may set."""
        return list(self._signals.inputs)

    @property
    def probes(self) -> list[str]:
        """The names of the signals that a check must predict."""
        return list(self._signals.probes)

    def check(self, signals: Mapping[str, Any], model: Any = None, *, cycles: int | None = None) -> Trace:
        """Run the next cycles, and return the probes as they stood just before each rising clock edge.

        `signals` has an array or a list for each input, with a value for each cycle, or one number for all.
        An input that is left out keeps its initial value. The expected probes stand beside the inputs, or
        come from `model`: another dict, or a function that takes one cycle's inputs by name and returns a
        dict. None, or a masked value, says that a probe does not matter.

        Raises `Mismatch` at the first difference, and `InputError` if any probe would go unchecked.
        """
        __tracebackhide__ = True
        if not isinstance(signals, Mapping):
            raise InputError(f"a check takes a dict of signals by name, not a {type(signals).__name__}")
        cycles = None if cycles is None else whole_number("cycles", cycles, 1, 2**40)
        if isinstance(model, Mapping):
            if twice := signals.keys() & model.keys():
                raise InputError(f"{min(twice)} is given twice, by the model too")
            signals, model = {**signals, **model}, None
        elif model is not None and not callable(model) and not hasattr(model, "follow"):
            raise InputError(f"a model is a dict of arrays or a function, not a {type(model).__name__}")
        first = self.cycles_checked
        given = self._signals.trace(signals, cycles, first)

        seen, compared = [], False
        for expected, hardware in self.player.stream(self._blocks(given, model, cycles or length(given))):
            for part in self._parts:
                expected = expected | part.expected(hardware, self.cycles_checked)
            compared = compared or not all(np.ma.getmaskarray(expected[name]).all() for name in hardware)
            seen.append(self.compare(expected, hardware))
        if not compared:
            raise InputError("nothing was compared: every expected value is None or masked")
        return joined(seen)

    def _blocks(self, given: Trace, model: Any, cycles: int) -> Iterator[Trace]:
        signals, first, size = self._signals, self.cycles_checked, self.player.block
        blocks = split(given, size)
        for start in range(0, cycles, size):
            traces = [next(blocks) if given else {}]
            if model is not None:
                count = min(size, cycles - start)
                traces.append(signals.modelled(model, traces[0], self.player.held, count, first + start))
            yield signals.complete(*traces)

    def compare(self, model: Trace, hardware: Trace, place: Callable[[int], str] = lambda row: "") -> Trace:
        """Compare the `hardware` values of cycles already played with the `model`, and return them.

        This is the second half of `check`. `place` describes a cycle for the message of a `Mismatch`.
        """
        __tracebackhide__ = True
        expected = {name: values for name, values in model.items() if name not in self._signals.inputs}
        difference = first_difference(expected, hardware)
        self._recent.append((model, hardware))
        if difference is not None:
            overall = difference._replace(cycle=self.cycles_checked + difference.cycle)
            raise Mismatch(overall, place(difference.cycle), self._command, self._draw(difference.cycle))
        self.cycles_checked += length(hardware)
        while len(self._recent) > (1 if length(hardware) >= _AROUND else _AROUND):
            self._recent.popleft()
        return hardware

    def _draw(self, row: int) -> Path:
        """Write the cycles around a row of the latest block."""
        earlier = sum(length(hardware) for _, hardware in list(self._recent)[:-1])
        start = max(earlier + row - _AROUND, 0)

        def column(field: Field, block: Trace) -> Any:
            held = self.player.held.get(field.name, 0)
            return block.get(field.name, np.broadcast_to(held, (length(block), *field.shape)))

        def scope(fields: list[Field], side: int) -> tuple[list[Field], Trace]:
            blocks = [{field.name: column(field, both[side]) for field in fields} for both in self._recent]
            rows = slice(start, earlier + row + _AROUND + 1)
            return fields, {name: values[rows] for name, values in joined(blocks).items()}

        path = Path(self._out or tempfile.mkdtemp(prefix="aplysia-"), WAVEFORM)
        inputs, probes = self.player.input_fields, self.player.probe_fields
        scopes = {"inputs": scope(inputs, 0), "model": scope(probes, 0), "hardware": scope(probes, 1)}
        write_waveform(path, self.cycles_checked - earlier + start, scopes)
        return path

    def restart(self) -> None:
        """Go back to the state at power-up. This needs `restartable` in the bench's `options`."""
        self.player.restart()
        self.cycles_checked = 0
        self._recent.clear()

    def close(self) -> None:
        """End the simulation."""
        self.player.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
