"""Verilator's simulation as a library in this process.

A search goes back to an earlier cycle thousands of times, which here is only a copy of some memory.
"""

import ctypes
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from aplysia.golden.host import Trace
from aplysia.sim.checker import harness
from aplysia.sim.checker.build import build
from aplysia.sim.checker.player import Options, Player, elaborated
from aplysia.sim.checker.rig import Rig
from aplysia.sim.checker.traces import length

_GLUE = """\
#include "Vtop.h"
#include "Vtop__Syms.h"
static Vtop* top;
extern "C" void* begin() { top = new Vtop; top->eval(); return top->rootp->vlSymsp; }
extern "C" int size() { return sizeof(Vtop__Syms); }
extern "C" void play(long address, int cycles) {
  top->rootp->HARNESS__DOT__address = address;
  top->rootp->HARNESS__DOT__cycles = cycles;
  top->rootp->HARNESS__DOT__start ^= 1;
  top->eval();
}
""".replace("HARNESS", harness.TOP)


class LibraryPlayer(Player):
    """Only one may be in use for a rig at a time, since a process loads each library once."""

    def __init__(self, rig: Callable[[], Rig]) -> None:
        design = elaborated(rig, Options())
        super().__init__(design)
        sources = {f"{harness.TOP}.v": design["harness"]["verilator"], **design["sources"], "main.cpp": _GLUE}
        flags = (*harness.UNTIMED, "-CFLAGS", "-fPIC", "-LDFLAGS", "-shared")
        self._library = ctypes.CDLL(str(build("verilator", harness.TOP, sources, flags).program))
        fields = [*self.input_fields, *self.probe_fields]
        *offsets, size = harness.array_offsets(fields)
        self._memory = np.zeros(size, np.uint8)
        self._arrays = {
            field.name: np.ndarray(self.block, field.type, self._memory, offset)
            for field, offset in zip(fields, offsets, strict=True)
        }
        self.recording: list[Trace] | None = None
        """A list here is given the inputs and the probes of each block."""
        self._library.begin.restype = ctypes.POINTER(ctypes.c_uint8)
        self.state = np.ctypeslib.as_array(self._library.begin(), [self._library.size()])
        """All that the simulation holds. To go back to a moment, write a copy from that moment over it."""
        self._power_up_state = self.state.copy()

    def restart(self) -> None:
        self.state[:] = self._power_up_state

    def _stream(self, blocks: Iterable[Trace]) -> Iterator[tuple[Trace, Trace]]:
        for block in blocks:
            self._store(block, self._arrays)
            self._library.play(ctypes.c_long(self._memory.ctypes.data), length(block))
            seen = self._probes(self._arrays, length(block))
            if self.recording is not None:
                inputs = {field.name: block[field.name] for field in self.input_fields if field.name in block}
                self.recording.append({name: np.array(column) for name, column in (inputs | seen).items()})
            yield block, seen
