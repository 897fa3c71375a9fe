"""The original and a mutant side by side, in a circuit whose outputs rise when the two differ."""

import collections
import json
import re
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

_SMALL_ROM = 256
"""A ROM of up to this many words becomes gates, so that a proof knows what it holds."""
_KEPT = ("$dff", "$mem_v2", "$mul")
_TO_GATES = (
    f"memory_map -rom-only t:$mem_v2 r:SIZE<={_SMALL_ROM} %i; opt_clean",
    # A word past the end of such a ROM may be anything.
    "setundef -undriven -expose; dffunmap; setundef -zero",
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
        self._greatest: dict[str, int] = {}
        """The greatest word in each RAM at power-up."""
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
        self._readers = collections.defaultdict[Net, list[Net]](list)
        sources = {net: pins["A"] + pins.get("B", []) for net, pins in self._gates.items()}
        for net, arguments in (sources | {net: list(each[0]) for net, each in self._opaque.items()}).items():
            for argument in arguments:
                self._readers[argument].append(net)
        self._build_original()

    def _build_original(self) -> None:
        """Every miter starts from this. Each register has a twin, which stays idle unless it is set apart."""
        self._stored = {held: stored for register in self._registers for held, stored in register.items()}
        bounds = sum(len(ram["WR_DATA"]) for ram in self._rams.values())
        gates = Gates(len(self._inputs) + 2 * len(self._opaque), 2 * len(self._stored) + bounds + 2)
        free, latches = iter(gates.inputs), iter(gates.latches)

        known: dict[Net, int] = {"0": 0, "1": 1, **dict.fromkeys(self._switches.values(), 0)}
        known |= {net: next(free) for net in (*self._inputs, *self._opaque)}
        known |= {net: next(latches) ^ (net in self._ones) for net in self._stored}
        greatest = [
            (ram, [next(latches) ^ self._greatest[name] >> bit & 1 for bit in range(len(ram["WR_DATA"]))])
            for name, ram in self._rams.items()
        ]
        for ram, bound in greatest:
            known |= dict(_read_within(gates, ram, bound, known))
        self._twins = {net: next(latches) ^ (net in self._ones) for net in self._stored}
        self._anything = {net: next(free) for net in self._opaque}

        original = self._copy(gates, known, known.__getitem__)
        original(list(self._gates))
        self._next_state = [known[stored] ^ (held in self._ones) for held, stored in self._stored.items()]
        for ram, bound in greatest:
            raised = _raised(gates, ram, bound, original)
            self._next_state += [bit ^ latch & 1 for bit, latch in zip(raised, bound, strict=True)]
        self._original, self._known = gates, known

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
            self._greatest[name] = max(
                int(word, 2) for word in re.findall(f".{{1,{width}}}", parameters["INIT"].replace("x", "0"))
            )

    def with_copies(self, apart: set[State]) -> set[State]:
        """That state, and the registers that only delay it. They too would turn out to differ, one by one."""
        literals = {self._known[net] for net in apart if net in self._stored}
        copies = {held for held, stored in self._stored.items() if self._known[stored] in literals}
        return apart if copies <= apart else self.with_copies(apart | copies)

    def miter(self, mutant: Mutant, apart: Collection[State]) -> Miter:
        """If no output of this can rise, the mutant has the original's ports and probes in every cycle.

        The mutant has its own copy of the state that is `apart`, and shares the rest with the original.
        That is right for as long as both store the same there, so that is compared too.

        A multiplier or a large ROM gives any bits at all, and a RAM any word up to the greatest it has held.
        The mutant gets the same if it asks the same and shares the contents, and otherwise anything.
        """
        gates, known, switched = self._original.copy(), self._known, self._switches[mutant]
        own = {held: twin for held, twin in self._twins.items() if held in apart}
        reached = [switched, *own, *(net for net, (_, store) in self._opaque.items() if store in apart)]
        changed = known.copy()
        for net in reached:
            if changed.pop(net, None) is not None:
                reached += self._readers[net]
        changed |= {switched: 1, **own}

        def opaque_in_mutant(net: Net) -> int:
            arguments, store = self._opaque[net]
            differs = 1 if store in apart else gates.differ(original(arguments), mutated(arguments))
            return gates.choice(differs, self._anything[net], known[net])

        original = self._copy(gates, known, known.__getitem__)
        mutated = self._copy(gates, changed, opaque_in_mutant)
        next_state = self._next_state + [
            mutated([stored])[0] ^ (held in self._ones) if held in own else 0
            for held, stored in self._stored.items()
        ]
        differences = [each for each in self._differences(gates, original, mutated, apart) if each[1]]
        # ABC's `pdr` declines a circuit that tidying has left bare. So a last output, which never rises,
        # needs two latches that take opposite values.
        next_state += [gates.inputs[0], gates.inputs[0] ^ 1]
        outputs = [*(differs for _, differs in differences), gates.both(*gates.latches[-2:])]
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
    """A bound on a RAM's words after this cycle's write. A bit that is not written may be 1."""
    enables, data = copy(ram["WR_EN"]), copy(ram["WR_DATA"])
    word = [gates.any([bit, enable ^ 1]) for bit, enable in zip(data, enables, strict=True)]
    raises = gates.both(gates.any(enables), gates.above(word, bound))
    return [gates.choice(raises, *bits) for bits in zip(word, bound, strict=True)]
