"""Basys 3: an Artix-7 XC7A35T behind an FT2232H, as on the Arty A7. The pins are those of Digilent's XDC."""

from dataclasses import replace

from amaranth.build import Attrs, Clock, Pins, Resource
from amaranth.vendor import XilinxPlatform
from amaranth_boards.resources import LEDResources, UARTResource

from aplysia.boards.catalog import arty_a7

_LEVELS = Attrs(IOSTANDARD="LVCMOS33")
_CONFIGURATION = """
set_property CONFIG_VOLTAGE 3.3 [current_design]
set_property CFGBVS VCCO [current_design]
"""


class Basys3Platform(XilinxPlatform):
    """amaranth-boards has no Basys 3, so this has the few pins that aplysia uses."""

    device, package, speed = "xc7a35t", "cpg236", "1"
    default_clk = "clk100"
    resources = (
        Resource("clk100", 0, Pins("W5", dir="i"), Clock(100e6), _LEVELS),
        *LEDResources(pins="U16 E19 U19 V19 W18 U15 U14 V14", attrs=_LEVELS),
        UARTResource(0, rx="B18", tx="A18", attrs=_LEVELS),
    )
    connectors = ()

    def toolchain_prepare(self, fragment: object, name: str, **settings: object) -> object:
        return super().toolchain_prepare(fragment, name, add_constraints=_CONFIGURATION, **settings)


BOARD = replace(
    arty_a7.BOARD,
    name="basys3",
    platform=Basys3Platform,
    programmer=("openFPGALoader", "-b", "basys3", "-f", "--verify"),
)
