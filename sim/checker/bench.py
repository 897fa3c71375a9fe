"""A testbench: it plays the model's inputs into a rig, and compares every probe on every cycle."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np

from aplysia.golden.host import Trace
from aplysia.sim.checker.mismatch import Mismatch, first_difference, write_waveform
from aplysia.sim.checker.player import Options, open_player
from aplysia.sim.checker.rig import Rig

WAVEFORM = "mismatch.vcd"
_AROUND = 64
"""How many cycles before and after a mismatch its waveform shows."""


class Bench:
    """A rig in a simulator. A mismatch quotes `command`, and its waveform goes to the folder `out`."""

    def __init__(
        self,
        simulator: str,
        rig: Callable[[], Rig],
        options: Options | None = None,
        *,
        command: str = "",
        out: Path | None = None,
    ) -> None:
        self.player = open_player(simulator, rig, options)
        self.cycles_checked = 0
        self._command, self._out = command, out
        self._before: list[tuple[Trace, Trace]] = []

    def check(self, model: Trace, place: Callable[[int], str] = lambda cycle: "") -> Trace:
        """Run the next cycles, given each one's inputs and expected probes, and return the hardware's.

        Raises `Mismatch` at the first difference; `place` describes a row of the trace for its message.
        """
        return self.compare(model, self.player.play(model), place)

    def compare(self, model: Trace, hardware: Trace, place: Callable[[int], str]) -> Trace:
        """The second half of `check`, for probes that the player has given."""
        cycles = len(next(iter(hardware.values())))
        difference = first_difference(model, hardware)
        if difference is None:
            self.cycles_checked += cycles
            self._before = [(model, hardware)]
            return hardware
        waveform = self._draw(model, hardware, difference.cycle)
        overall = difference._replace(cycle=self.cycles_checked + difference.cycle)
        raise Mismatch(overall, place(difference.cycle), self._command, waveform)

    def _draw(self, model: Trace, hardware: Trace, row: int) -> Path:
        start = max(row - _AROUND, 0)
        parts = [(block, slice(row - _AROUND, None)) for block in self._before if row < _AROUND]
        parts.append(((model, hardware), slice(start, row + _AROUND + 1)))
        expected, seen = (
            {name: np.ma.concatenate([block[side][name][rows] for block, rows in parts]) for name in names}
            for side, names in enumerate(
                [set(model).intersection(*(block[0] for block, _ in parts)), hardware]
            )
        )
        any_probe = next(iter(hardware))
        earlier = sum(len(block[1][any_probe][rows]) for block, rows in parts[:-1])
        path = (self._out or Path(tempfile.mkdtemp(prefix="aplysia-"))) / WAVEFORM
        scopes = {
            "inputs": ([field for field in self.player.input_fields if field.name in expected], expected),
            "model": (self.player.probe_fields, expected),
            "hardware": (self.player.probe_fields, seen),
        }
        write_waveform(path, self.cycles_checked + start - earlier, scopes)
        return path

    def restart(self) -> None:
        """Go back to power-up, if the options said `restartable`."""
        self.player.restart()
        self.cycles_checked, self._before = 0, []

    def close(self) -> None:
        """End the simulation."""
        self.player.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
