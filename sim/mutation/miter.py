"""The original and a mutant side by side, in a circuit whose outputs rise when the two differ."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from aplysia.sim.mutation.gates import Gates
from aplysia.sim.mutation.netlist import TOP, Mutant, Netlist, initial_ones, switch

Net = int | str
State = Net
"""A bit of a register, by the net out of it, or one bit of all a RAM's words, as `RAM[BIT]`."""
Pins = dict[str, list[Net]]
Copy = Callable[[Sequence[Net]], list[int]]
"""Gives the literals of some nets, in the original or in the mutant."""

_KEPT = ("$dff", "$mem_v2", "$mul")
_TO_GATES = (
    "dffunmap; setundef -zero",
    f"techmap {' '.join(f'-dont_map {kind}' for kind in _KEPT)}; setundef -zero; aigmap; opt_clean -purge",
)


class _Opaque(NamedTuple):
    """A bit out of a multiplier or a memory: some function of `arguments` and of what `store` holds."""

    arguments: Sequence[Net]
    store: str = ""


class Miter(NamedTuple):
    """An AIGER file, and the state that each output compares: none, if it is the ports and probes."""

    aiger: bytes
    compared: list[list[State]]


class Logic:
    """A netlist as gates, registers and RAMs, with each mutant behind its switch."""

    def __init__(self, netlist: Netlist, mutants: Sequence[Mutant], folder: Path) -> None:
        netlist.plant(folder, mutants, *_TO_GATES, "write_json gates.json")
        module = json.loads((folder / "gates.json").read_text())["modules"][TOP]
        ports = module["ports"]
        self._switches = {each: ports.pop(switch(number))["bits"][0] for number, each in enumerate(mutants)}
        self._inputs, self._shown = (
            [net for port in ports.values() if port["direction"] == way for net in port["bits"]]
            for way in ("input", "output")
        )
        self._ones = initial_ones(module)
        self._gates: dict[Net, Pins] = {}
        self._opaque: dict[Net, _Opaque] = {}
        self._registers: list[dict[Net, Net]] = []
        """For each net out of a register, the net into it."""
        self._rams: dict[str, Pins] = {}
        for name, cell in module["cells"].items():
            pins = cell["connections"]
            if cell["type"] in ("$_AND_", "$_NOT_"):
                self._gates[pins["Y"][0]] = pins
            elif cell["type"] == "$dff":
                self._registers.append(dict(zip(pins["Q"], pins["D"], strict=True)))
            elif cell["type"] == "$mul":
                for bits, net in enumerate(pins["Y"], 1):
                    self._opaque[net] = _Opaque(pins["A"][:bits] + pins["B"][:bits])
            elif cell["type"] == "$mem_v2":
                self._add_memory(name, pins, cell["parameters"])

    def _add_memory(self, name: str, pins: Pins, parameters: dict[str, str]) -> None:
        assert len(pins["WR_CLK"]) <= 1 and "1" not in parameters["RD_CLK_ENABLE"]
        width, address_bits = int(parameters["WIDTH"], 2), int(parameters["ABITS"], 2)
        for number, net in enumerate(pins["RD_DATA"]):
            reader, bit = divmod(number, width)
            self._opaque[net] = _Opaque(
                pins["RD_ADDR"][reader * address_bits :][:address_bits], f"{name}[{bit}]"
            )
        if pins["WR_CLK"]:
            self._rams[name] = pins

    def miter(self, mutant: Mutant, apart: Collection[State]) -> Miter:
        """If no output of this can rise, the mutant has the original's ports and probes in every cycle.

        The mutant has its own copy of the state that is `apart`, and shares the rest with the original.
        That is right for as long as both store the same there, so that is compared too.

        A multiplier or a ROM gives any bits at all, and a RAM any word up to the greatest that was written.
        The mutant gets the same if it asks the same and shares the contents, and otherwise anything.
        """
        shared = {held: stored for register in self._registers for held, stored in register.items()}
        own = {held: stored for held, stored in shared.items() if held in apart}
        widths = [len(ram["WR_DATA"]) for ram in self._rams.values()]
        gates = Gates(len(self._inputs) + 2 * len(self._opaque), len(shared) + len(own) + sum(widths) + 2)
        free, latches = iter(gates.inputs), iter(gates.latches)

        known: dict[Net, int] = {"0": 0, "1": 1, **dict.fromkeys(self._switches.values(), 0)}
        known |= {net: next(free) for net in self._inputs}
        known |= {net: next(latches) ^ (net in self._ones) for net in shared}
        changed = known | {net: next(latches) ^ (net in self._ones) for net in own}
        changed[self._switches[mutant]] = 1
        known |= {net: next(free) for net in self._opaque}
        greatest = [(ram, [next(latches) for _ in ram["WR_DATA"]]) for ram in self._rams.values()]
        for ram, bound in greatest:
            known |= dict(_read_within(gates, ram, bound, known))

        def opaque_in_mutant(net: Net) -> int:
            arguments, store = self._opaque[net]
            differs = 1 if store in apart else gates.differ(original(arguments), mutated(arguments))
            return gates.choice(differs, next(free), known[net])

        original = self._copy(gates, known, known.__getitem__)
        mutated = self._copy(gates, changed, opaque_in_mutant)
        next_state = [
            literal ^ (net in self._ones)
            for copy, bits in ((original, shared), (mutated, own))
            for net, literal in zip(bits, copy(list(bits.values())), strict=True)
        ]
        next_state += [bit for ram, bound in greatest for bit in _raised(gates, ram, bound, original)]
        differences = [each for each in self._differences(gates, original, mutated, apart) if each[1]]
        # ABC's `pdr` declines a circuit that tidying has left bare. So a last output, which never rises,
        # needs two latches that take opposite values.
        next_state += [gates.inputs[0], gates.inputs[0] ^ 1]
        outputs = [*(differs for _, differs in differences), gates.both(*latches)]
        return Miter(gates.aiger(next_state, outputs), [state for state, _ in differences])

    def _copy(self, gates: Gates, made: dict[Net, int], read: Callable[[Net], int]) -> Copy:
        def literal(net: Net) -> int:
            if net not in made:
                if (pins := self._gates.get(net)) is None:
                    made[net] = read(net)
                elif "B" in pins:
                    made[net] = gates.both(literal(pins["A"][0]), literal(pins["B"][0]))
                else:
                    made[net] = literal(pins["A"][0]) ^ 1
            return made[net]

        return lambda nets: [literal(net) for net in nets]

    def _differences(
        self, gates: Gates, original: Copy, mutated: Copy, apart: Collection[State]
    ) -> Iterator[tuple[list[State], int]]:
        def differ(*nets: Net) -> int:
            return gates.differ(original(nets), mutated(nets))

        yield [], differ(*self._shown)
        for register in self._registers:
            bits = {held: stored for held, stored in register.items() if held not in apart and differ(stored)}
            yield list(bits), differ(*bits.values())
        for name, pins in self._rams.items():
            elsewhere, wrong = differ(*pins["WR_ADDR"]), dict[State, int]()
            for bit, (enable, data) in enumerate(zip(pins["WR_EN"], pins["WR_DATA"], strict=True)):
                written = gates.both(original([enable])[0], gates.any([elsewhere, differ(data)]))
                if (differs := gates.any([written, differ(enable)])) and f"{name}[{bit}]" not in apart:
                    wrong[f"{name}[{bit}]"] = differs
            yield list(wrong), gates.any(wrong.values())


def _read_within(
    gates: Gates, ram: Pins, bound: list[int], free: dict[Net, int]
) -> Iterator[tuple[Net, int]]:
    """The nets out of a RAM: each free word, or 0 if that is above `bound`."""
    for low in range(0, len(ram["RD_DATA"]), len(bound)):
        word = {net: free[net] for net in ram["RD_DATA"][low : low + len(bound)]}
        fits = gates.above(word.values(), bound) ^ 1
        yield from ((net, gates.both(bit, fits)) for net, bit in word.items())


def _raised(gates: Gates, ram: Pins, bound: list[int], copy: Copy) -> list[int]:
    """A bound on a RAM's words after this cycle's write. They start at 0, and a bit not written may be 1."""
    enables, data = copy(ram["WR_EN"]), copy(ram["WR_DATA"])
    word = [gates.any([bit, enable ^ 1]) for bit, enable in zip(data, enables, strict=True)]
    raises = gates.both(gates.any(enables), gates.above(word, bound))
    return [gates.choice(raises, *bits) for bits in zip(word, bound, strict=True)]
