"""ULX3S with an ECP5 LFE5U-85F, behind an FT231X."""

from amaranth.build import Attrs, Pins, Resource
from amaranth_boards.ulx3s import ULX3S_85F_Platform

from aplysia.boards.board import Board, Preset
from aplysia.boards.families import Resources
from aplysia.boards.families.ecp5 import Ecp5

REWARD = ("reward", Preset({"cells": 64, "lanes": 16}, mhz=50))

BOARD = Board(
    name="ulx3s-85f",
    platform=ULX3S_85F_Platform,
    family=Ecp5(),
    capacity=Resources(luts=83640, block_rams=208, multipliers=156),
    baud=3_000_000,
    programmer=("openFPGALoader", "-b", "ulx3s", "-f", "--verify"),
    after_bootloader=0x200000,
    # The ESP32's first firmware loads a bitstream of its own if its GPIO0 stays low. That pin is L2 up to
    # the board's version 3.0, and F1 from 3.1.6.
    pulled=tuple(
        Resource("esp32_gpio0", number, Pins(pin, dir="i"), Attrs(IO_TYPE="LVCMOS33", PULLMODE="UP"))
        for number, pin in enumerate(("L2", "F1"))
    ),
    presets={
        "temperon": Preset({"cells": 256, "lanes": 256}, mhz=125, variants=[REWARD]),
        "lilarti": Preset({"lanes": 18}, mhz=80),
        "sparse": Preset({"cells": 2048, "fan_out": 32}, mhz=100),
    },
)
