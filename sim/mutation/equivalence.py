"""Showing that no test could catch a mutant: by the shape of the netlist, or by a proof."""

import collections
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aplysia.golden.errors import Failure
from aplysia.sim.mutation.miter import Logic, State
from aplysia.sim.mutation.netlist import Mutant, Netlist
from aplysia.sim.yowasp import call

_PROOF = {
    # YoWASP has ABC only as a pass of Yosys, which wants some logic to go in and come out again.
    "gate.v": "module gate(input a, b, output y); assign y = a & b; endmodule",
    "proof.ys": "read_verilog gate.v; simplemap; abc -script proof.abc",
}
_BITWISE = {"$dff": "D", "$dffe": "D", "$sdff": "D", "$sdffe": "D", "$sdffce": "D", "$mux": "AB"}
"""The inputs of these cells of which each bit reaches only the same bit of the output."""


class Effort(NamedTuple):
    """How hard to try for one mutant's proof."""

    seconds: int = 20
    """The CPU time in all."""
    patience: int = 20
    """That of each search. State that it cannot settle is set apart too, which is always safe."""
    search: str = "pdr -t"
    """ABC's commands."""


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
        for name, text in _PROOF.items():
            (folder / name).write_text(f"{text}\n")

    def proves(self, mutant: Mutant, effort: Effort) -> bool:
        """False if ABC finds that a port or a probe may differ, or if the time runs out."""
        proof = f"read_aiger miter.aig; scleanup; {effort.search}; write_status status.txt"
        (self._folder / "proof.abc").write_text(f"&get -n; {proof}; &put\n")
        apart, deadline = set[State](), _cpu_time() + effort.seconds
        while (left := math.ceil(deadline - _cpu_time())) > 0:
            aiger, compared = self._logic.miter(mutant, apart)
            if not compared:
                return True
            verdict, *details = self._check(aiger, min(left, effort.patience))
            if verdict == "snl_UNSAT":
                return True
            suspects = [compared[int(details[2])]] if verdict == "snl_SAT" else compared
            if not any(suspects):
                break
            apart = self._logic.with_copies(apart.union(*suspects))
        return False

    def _check(self, aiger: bytes, seconds: int) -> list[str]:
        """Whether an output can rise, then the cycle, the engine and that output's number."""
        status = self._folder / "status.txt"
        status.write_text("snl_UNK")
        (self._folder / "miter.aig").write_bytes(aiger)
        # ABC's own limit goes by the clock, so a busy machine would prove less.
        done = call(self._folder, "sh", "-c", f"ulimit -t {seconds}; exec yowasp-yosys proof.ys")
        if done.returncode > 0:
            raise Failure(f"ABC failed: {done.stdout.strip().splitlines()[-1]}")
        return status.read_text().split() or ["snl_UNK"]


def _cpu_time() -> float:
    return sum(os.times()[:4])
