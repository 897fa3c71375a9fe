"""Finding the first cycle in which hardware and model differ, and leaving a waveform around it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from vcd import VCDWriter

from aplysia.golden.errors import Failure, InputError
from aplysia.sim.checker.traces import Field, Trace, known


class Difference(NamedTuple):
    """One value that differs. `hardware` is None for an X."""

    cycle: int
    signal: str
    model: int
    hardware: int | None


class Mismatch(Failure):
    """Raised when the hardware and its model differ in some clock cycle.

    `difference` has the first such cycle, the signal and both values. `waveform` is the path of a file that
    shows the cycles around it.
    """

    def __init__(self, difference: Difference, place: str, command: str, waveform: Path) -> None:
        cycle, signal, model, hardware = difference
        message = (
            f"mismatch in cycle {cycle}{f' ({place})' if place else ''}: "
            f"{signal} is {'X' if hardware is None else hardware} in the hardware and {model} in the model\n"
            f"  waveform: {waveform}" + (f"\n  repeat with: {command}" if command else "")
        )
        super().__init__(message, mismatches=1, cycles_checked=cycle, place=place, **difference._asdict())
        self.difference, self.place, self.command, self.waveform = difference, place, command, waveform

    def __reduce__(self) -> tuple[Any, ...]:
        return Mismatch, (self.difference, self.place, self.command, self.waveform)


def first_difference(model: Trace, hardware: Trace) -> Difference | None:
    """The earliest value in `hardware` that is unknown or not the model's, unless the model's is masked.

    Both must have the same signals.
    """
    if model.keys() != hardware.keys():
        known(model, hardware, "probe for the expected signal")
        known(hardware, model, "expected signal for the probe")
    found = []
    for name, seen in hardware.items():
        expected = model[name]
        if expected.shape != seen.shape:
            raise InputError(
                f"{name} has shape {expected.shape} in the model and {seen.shape} in the hardware"
            )
        wrong = np.asarray(seen) != np.asarray(expected)
        if np.ma.isMaskedArray(seen):
            wrong |= np.ma.getmask(seen)
        if np.ma.isMaskedArray(expected):
            wrong &= ~np.ma.getmask(expected)
        if wrong.any():
            where = np.unravel_index(wrong.argmax(), wrong.shape)
            signal = name + "".join(f"[{lane}]" for lane in where[1:])
            value = None if seen[where] is np.ma.masked else int(seen[where])
            found.append(Difference(int(where[0]), signal, int(expected[where]), value))
    return min(found, key=lambda difference: difference.cycle, default=None)


def write_waveform(
    path: Path, first_cycle: int, scopes: Mapping[str, tuple[Sequence[Field], Mapping[str, Any]]]
) -> None:
    """Write traces to a VCD file, one scope each, with a cycle every 10 ns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        path.open("w", encoding="utf-8") as file,
        VCDWriter(file, timescale="1 ns", init_timestamp=10 * first_cycle) as writer,
    ):
        clock = writer.register_var("inputs", "clk", "wire", size=1)
        signals, taken = [], {("inputs", "clk")}
        for scope, (fields, trace) in scopes.items():
            for name, _, lanes, bits in fields:
                for lane in range(lanes or 1):
                    label = "_".join(name.split()) + (f"_{lane}" if lanes else "")
                    while (scope, label) in taken:
                        label += "_"
                    taken.add((scope, label))
                    variable = writer.register_var(scope, label, "wire", size=bits)
                    signals.append(
                        (variable, trace[name][:, lane] if lanes else trace[name], (1 << bits) - 1)
                    )
        for row in range(len(signals[0][1])):
            time = 10 * (first_cycle + row)
            writer.change(clock, time, 0)
            for variable, values, mask in signals:
                writer.change(variable, time, "x" if values[row] is np.ma.masked else int(values[row]) & mask)
            writer.change(clock, time + 5, 1)
