"""What differs between FPGA families: the PLL, the block RAM and the tools."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from amaranth import Module, Signal
from amaranth.lib import io

from aplysia.boards.timing import Arc
from aplysia.golden.errors import InputError

TOP = "aplysia"
"""The top module, and the stem of each file of a build."""


class Resources(NamedTuple):
    """What a design uses, or what a chip has."""

    luts: int
    block_rams: int
    multipliers: int


class Pll(NamedTuple):
    """One setting of a PLL: its input and output, and the parameters of its primitive."""

    input_mhz: float
    mhz: float
    parameters: Mapping[str, Any]


class Family(ABC):
    """A family of chips."""

    name: str
    bitstream: str
    """The name of the bitstream's file."""
    block_ram_bytes = 2048
    block_ram_shapes: Sequence[tuple[int, int, int]] = (
        (1, 16384, 1),
        (2, 8192, 2),
        (4, 4096, 4),
        (9, 2048, 9),
        (18, 1024, 9),
        (36, 512, 9),
    )
    """Each width and depth of a block RAM, with the fewest bits that can be written alone."""
    block_ram_price = 128
    """As in Yosys's library."""
    lut_ram_grain = 4
    """Yosys prices a LUT RAM's width in multiples of this. It is 0 if the family has none."""
    has_single_port_ram = False
    costs_like = ""
    """The family whose figures `aplysia estimate` gives, if this one's cannot be measured."""

    @abstractmethod
    def pll_settings(self, input_mhz: float) -> Iterator[Pll]:
        """Every setting within the data sheet's limits. Of those with one frequency, the best is first."""

    @abstractmethod
    def add_pll(self, m: Module, pll: Pll, pin: io.SingleEndedPort, clock: Signal, locked: Signal) -> None:
        """Drive `clock` and `locked` from the oscillator on `pin`."""

    def pll(self, input_mhz: float, mhz: float) -> Pll:
        """The fastest setting that does not pass `mhz`."""
        settings = list(self.pll_settings(input_mhz))
        speeds = [setting.mhz for setting in settings]
        if not min(speeds) <= mhz <= max(speeds):
            raise InputError(
                f"this board's PLL gives {min(speeds):.4g} to {max(speeds):.4g} MHz, not {mhz:g}"
            )
        return max((setting for setting in settings if setting.mhz <= mhz), key=lambda setting: setting.mhz)


class OpenFamily(Family):
    """A family that Yosys and nextpnr support."""

    synthesis: str
    """Yosys's command."""
    constraints: str
    """The name of the file of pins that Amaranth writes."""
    routed: str
    routed_option: str
    """The file that `pack` reads, and the option with which nextpnr writes it."""
    cells: Mapping[str, tuple[str, ...]]
    """For each field of `Resources`, the kinds of cell that nextpnr counts it in."""
    fully_timed = True
    """Whether nextpnr has a delay for every way through every cell."""

    def missing_arcs(self, netlist: dict[str, Any], kind: str, cell: str) -> Iterable[Arc]:
        """If it has not, the delays that it lacks for one routed cell of a netlist."""
        return ()

    def refine(self, netlist: dict[str, Any], platform: Any = None) -> None:
        """Improve the top module of Yosys's JSON netlist in place."""
        return

    @abstractmethod
    def nextpnr(self, platform: Any) -> list[str]:
        """The program, with its options for the chip and for `constraints`."""

    @abstractmethod
    def pack(self, platform: Any) -> list[str]:
        """The command that makes `bitstream` from `routed`."""


def parameters(pll: Pll) -> dict[str, Any]:
    """A PLL's parameters as the keywords of an `Instance`."""
    return {f"p_{name}": value for name, value in pll.parameters.items()}
