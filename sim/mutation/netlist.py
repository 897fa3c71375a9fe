"""A design's netlist, the mutants that Yosys offers for it, and a rig that holds many of them at once."""

import collections
import functools
import json
import random
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from amaranth import ClockSignal, Instance, Module, ResetSignal, Signal
from amaranth.back import rtlil

from aplysia.boards.flow import PREPARATION
from aplysia.golden.cache import digest
from aplysia.sim.checker.rig import Rig, Wrapper
from aplysia.sim.yowasp import yosys

TOP = "mutated"
_WORD = 64
"""How many mutants' switches make one input of the rig."""

_OPTIMISE = (
    PREPARATION,
    "flatten; memory_collect; opt_clean; setundef -zero -init",
    "opt -fine; wreduce; pmuxtree; opt -fine; wreduce; opt",
    # Finding the registers' enables leaves multiplexers behind that have nothing to choose between.
    "opt -mux_undef",
    "setattr -mod -unset keep_hierarchy; flatten; opt_clean",
)
_EMPTY_RAM = re.compile(r"(?<=parameter \\INIT )\d+'0+$", re.MULTILINE)
"""Verilator clears a RAM by itself, where Yosys would write out a line for each word."""
_PROCESSOR = "w:probe_i_ready w:probe_o_valid w:probe_o_data %u %u %ci* w:probe_o_data %ci1 %d"
"""What the ports depend on. That leaves out the logic of the probes, which is the testbench's."""
_NOT_LOGIC = ("CLK", "RD_CLK", "WR_CLK", "RD_EN", "RD_ARST", "RD_SRST")
"""Clocks, and a RAM's pins that are unused because its read register is a cell of its own."""
_NEW_OUTPUT = "t:$*dff* %co1:+[Q] w:$auto$mutate* %i a:init %d"
"""The wire that `mutate` has just put after a register. It leaves the initial value behind on the old one."""
_LISTED = re.compile(r"-mode (\w+) -module \S+ -cell (\S+) -port (\w+) -portbit (\d+)(?: -ctrlbit (\d+))?")


def switch(number: int) -> str:
    """The input of the netlist that turns a mutant on."""
    return f"mutant_{number}"


def switched_on(numbers: Iterable[int]) -> dict[str, int]:
    """The inputs of the rig that turn those mutants on."""
    words = collections.Counter[str]()
    for number in numbers:
        words[f"mutants_{number // _WORD}"] |= 1 << number % _WORD
    return dict(words)


def initial_ones(module: dict[str, Any]) -> set[int]:
    """The nets of a module in Yosys's JSON that are 1 at power-up."""
    return {
        net
        for named in module["netnames"].values()
        for net, value in zip(named["bits"], named["attributes"].get("init", "")[::-1], strict=False)
        if value == "1"
    }


def _is_plain(name: str) -> bool:
    """Whether a signal inside a part of the processor has a name that someone gave it."""
    return bool(re.fullmatch(r"hardware(\.[a-z]\w*)+(\$\d+)?", name)) and ".port__" not in name


class Mutant(NamedTuple):
    """One bit of a cell's port is inverted, stuck, or inverted whenever the bit `other` is 0 or 1."""

    mode: str
    cell: str
    port: str
    bit: int
    other: int | None

    def command(self, number: int) -> str:
        """What plants it, to act while the input `switch(number)` is 1."""
        place = f"-module {TOP} -cell {self.cell} -port {self.port} -portbit {self.bit}"
        other = "" if self.other is None else f" -ctrlbit {self.other}"
        return f"mutate -ctrl {switch(number)} 1 1 -mode {self.mode} {place}{other}"


class Netlist:
    """A rig as one flat, optimised module of word-wide cells: adders, multiplexers, registers, RAMs.

    `held` names submodules, such as `pilot.world`, that are simulated but offer no mutants.
    """

    def __init__(self, rig: Rig, held: Sequence[str] = ()) -> None:
        self._wrapper = wrapper = Wrapper(rig)
        ports = {"clk": wrapper.domain.clk, **wrapper.inputs, **wrapper.probes}
        source = rtlil.convert(wrapper, TOP, ports={name: (port, None) for name, port in ports.items()})
        with tempfile.TemporaryDirectory(prefix="aplysia-") as name:
            folder = Path(name)
            (folder / "source.il").write_text(source)
            yosys(
                folder,
                "read_rtlil source.il",
                *(f"setattr -mod -set keep_hierarchy 1 {TOP}.hardware.{part}" for part in held),
                f"hierarchy -top {TOP}",
                *_OPTIMISE,
                "write_json netlist.json; attrmap -remove src; attrmap -modattr -remove src",
                "write_rtlil netlist.il",
                f"mutate -list 0 -o mutants.txt {_PROCESSOR if 'o_data' in rig.probes else TOP}",
            )
            self.rtlil = _EMPTY_RAM.sub("1'x", (folder / "netlist.il").read_text())
            self.module: dict[str, Any] = json.loads((folder / "netlist.json").read_text())["modules"][TOP]
            listed = _LISTED.findall((folder / "mutants.txt").read_text())
        self.digest = digest(self.rtlil)
        """It changes with the logic, and not with comments or the numbers of lines."""
        within = tuple(f"{start}hardware.{part}." for part in held for start in ("", "$flatten\\"))
        self.mutants = [
            Mutant(mode, cell, port, int(bit), int(other) if other else None)
            for mode, cell, port, bit, other in listed
            if port not in _NOT_LOGIC and not cell.startswith(within)
        ]

    @functools.cached_property
    def readers(self) -> dict[int | str, list[str]]:
        """For each net, the cells that read it."""
        readers = collections.defaultdict(list)
        for name, cell in self.module["cells"].items():
            for port, nets in cell["connections"].items():
                for net in nets if cell["port_directions"][port] == "input" else ():
                    readers[net].append(name)
        return readers

    def describe(self, mutant: Mutant) -> str:
        """Where a mutant is, by the nearest signal after it that has a name, and what it does."""
        cells, names = self.module["cells"], self.module["netnames"]
        named = {
            net: name
            for name in sorted(names, key=len, reverse=True)
            if _is_plain(name)
            for net in names[name]["bits"]
        }
        following, signal = [mutant.cell], "a port"
        for name in following:
            cell = cells[name]
            outputs = [pin for pin, way in cell["port_directions"].items() if way == "output"]
            nets = [net for pin in outputs for net in cell["connections"][pin]]
            if signals := [named[net] for net in nets if net in named]:
                signal = signals[0].removeprefix("hardware.").partition("$")[0]
                break
            following += sorted({reader for net in nets for reader in self.readers[net]} - set(following))
        cell = cells[mutant.cell]
        lines = re.findall(r"hdl/([a-z][\w/]+\.py:\d+)", cell["attributes"].get("src", ""))
        line = f" ({lines[0]})" if lines and "pipeline" not in lines[0] else ""
        other = "" if mutant.other is None else f" by bit {mutant.other}"
        return f"`{signal}`{line}: `{cell['type']}` {mutant.port}[{mutant.bit}] {mutant.mode}{other}"

    def draw(self, count: int, seed: int = 0) -> list[Mutant]:
        """Mutants at random, each as likely as any other."""
        return random.Random(seed).sample(self.mutants, count)

    def plant(self, folder: Path, mutants: Sequence[Mutant], *script: str) -> None:
        """Run Yosys's commands on the netlist with those mutants in it."""
        (folder / "netlist.il").write_text(self.rtlil)
        planting, ones = [], initial_ones(self.module)
        for number, mutant in enumerate(mutants):
            planting.append(mutant.command(number))
            if mutant.port == "Q":
                net = self.module["cells"][mutant.cell]["connections"]["Q"][mutant.bit]
                planting.append(f"setattr -set init 1'{int(net in ones)} {_NEW_OUTPUT}")
        yosys(folder, "read_rtlil netlist.il", *planting, *script)

    def rig(self, mutants: Sequence[Mutant]) -> Rig:
        """The original rig with those mutants in it, and the inputs of `switched_on`."""
        with tempfile.TemporaryDirectory(prefix="aplysia-") as folder:
            self.plant(Path(folder), mutants, "opt_clean -purge", "write_verilog -noattr mutated.v")
            verilog = Path(folder, "mutated.v").read_text()
        wrapper = self._wrapper
        words = [Signal(_WORD) for _ in range(0, len(mutants), _WORD)]
        switches = {switch(n): words[n // _WORD][n % _WORD] for n in range(len(mutants))}
        inputs = {name: Signal.like(port) for name, port in wrapper.inputs.items() if name != "in_rst"}
        outputs = {name: Signal.like(port) for name, port in wrapper.probes.items()}
        m = Module()
        m.submodules.mutated = Instance(
            TOP,
            *(("i", name, port) for name, port in {**inputs, **switches}.items()),
            *(("o", name, port) for name, port in outputs.items()),
            i_clk=ClockSignal(),
            i_in_rst=ResetSignal()[0].replicate(len(wrapper.inputs["in_rst"])),
        )
        probes = {}
        for field in wrapper.probe_fields:
            port = outputs[f"probe_{field.name}"]
            values = [port.word_select(lane, 8 * field.size) for lane in range(field.lanes or 1)]
            values = [value.as_signed() if field.signed else value for value in values]
            probes[field.name] = values if field.lanes else values[0]
        named = {name.removeprefix("in_"): port for name, port in inputs.items()}
        return Rig(
            m, named | {f"mutants_{n}": word for n, word in enumerate(words)}, probes, {"mutated.v": verilog}
        )
