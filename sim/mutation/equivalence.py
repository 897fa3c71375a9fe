"""Showing that no test could catch a mutant: by the shape of the netlist, or by a proof."""

import collections
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from aplysia.sim.mutation.miter import Logic, State
from aplysia.sim.mutation.netlist import Mutant, Netlist
from aplysia.sim.yowasp import yosys

SECONDS = 60
"""How long the patient search for one mutant's proof may take. A hasty one of half as long comes first."""
_HASTY = 4
_BITWISE = {"$dff": "D", "$dffe": "D", "$sdff": "D", "$sdffe": "D", "$sdffce": "D", "$mux": "AB"}
"""The inputs of these cells of which each bit reaches only the same bit of the output."""


def harmless(netlist: Netlist, mutants: Sequence[Mutant]) -> list[Mutant]:
    """Those that force a constant to the value that it has, or whose bit has no path to a port or a probe."""
    cells = netlist.module["cells"]
    pins = [
        (name, port, bit)
        for name, cell in cells.items()
        for port, nets in cell["connections"].items()
        for bit in range(len(nets))
    ]
    feeding = collections.defaultdict(list)
    for name, port, bit in pins:
        if cells[name]["port_directions"][port] == "input":
            for net in _reached(cells[name], port, bit):
                feeding[net].append(cells[name]["connections"][port][bit])
    ports = netlist.module["ports"].values()
    front = live = {net for port in ports if port["direction"] == "output" for net in port["bits"]}
    while front := {source for net in front for source in feeding[net]} - live:
        live = live | front

    def is_harmless(mutant: Mutant) -> bool:
        cell = cells[mutant.cell]
        net = cell["connections"][mutant.port][mutant.bit]
        stays = isinstance(net, str) and mutant.mode == f"const{net}"
        return stays or live.isdisjoint(_reached(cell, mutant.port, mutant.bit))

    return [mutant for mutant in mutants if is_harmless(mutant)]


def _reached(cell: dict[str, Any], port: str, bit: int) -> list[Any]:
    """The nets out of a cell that one bit of a port can change."""
    pins, directions = cell["connections"], cell["port_directions"]
    if directions[port] == "output":
        return [pins[port][bit]]
    outputs = [net for pin, nets in pins.items() if directions[pin] == "output" for net in nets]
    return [outputs[bit]] if port in tuple(_BITWISE.get(cell["type"], "")) else outputs


class Prover:
    """Proves with ABC that a mutant gives the original's ports and probes on any inputs, from power-up on.

    Most equivalent mutants store just what the original does, which takes one copy of the state to prove.
    So the mutant gets a register of its own only once ABC has found inputs that set the two apart there.
    """

    def __init__(self, netlist: Netlist, mutants: Sequence[Mutant], folder: Path) -> None:
        self._logic, self._folder = Logic(netlist, mutants, folder), folder
        (folder / "gate.v").write_text("module gate(input a, b, output y); assign y = a & b; endmodule\n")

    def proves(self, mutant: Mutant) -> bool:
        """False if ABC finds that a port or a probe may differ, or if the time runs out."""
        return self._search(mutant, SECONDS // 2, _HASTY) or self._search(mutant, SECONDS, SECONDS)

    def _search(self, mutant: Mutant, seconds: int, patience: int) -> bool:
        """State that ABC cannot settle within `patience` seconds is set apart too, which is always safe."""
        apart, deadline = set[State](), time.monotonic() + seconds
        while (left := math.ceil(deadline - time.monotonic())) > 0:
            aiger, compared = self._logic.miter(mutant, apart)
            if not compared:
                return True
            verdict, *details = self._check(aiger, min(left, patience))
            if verdict == "snl_UNSAT":
                return True
            suspects = [compared[int(details[2])]] if verdict == "snl_SAT" else compared
            if not any(suspects):
                break
            apart.update(*suspects)
        return False

    def _check(self, aiger: bytes, seconds: int) -> list[str]:
        """Whether an output can rise, then the cycle, the engine and that output's number."""
        status = self._folder / "status.txt"
        status.unlink(missing_ok=True)
        (self._folder / "miter.aig").write_bytes(aiger)
        proof = f"read_aiger miter.aig; scleanup; pdr -t -T {seconds}; write_status {status.name}"
        # YoWASP has ABC only as a pass of Yosys, which wants some logic to go in and come out again.
        (self._folder / "proof.abc").write_text(f"&get -n; {proof}; &put\n")
        yosys(self._folder, "read_verilog gate.v; simplemap; abc -script proof.abc")
        return status.read_text().split()
