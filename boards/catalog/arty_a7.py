"""Arty A7-35: an Artix-7 XC7A35T behind an FT2232H. Its block RAMs are counted in halves of 18 kbit."""

from amaranth_boards.arty_a7 import ArtyA7_35Platform

from aplysia.boards.board import Board, Preset
from aplysia.boards.families import Resources
from aplysia.boards.families.xilinx import Xilinx7

BOARD = Board(
    name="arty-a7",
    platform=ArtyA7_35Platform,
    family=Xilinx7(),
    capacity=Resources(luts=20800, block_rams=100, multipliers=90),
    baud=3_000_000,
    programmer=("openFPGALoader", "-b", "arty_a7_35t", "-f", "--verify"),
    presets={
        "temperon": Preset(
            {"cells": 64, "lanes": 64},
            mhz=100,
            variants=[("reward", Preset({"cells": 64, "lanes": 16}, mhz=50))],
        ),
        "lilarti": Preset({"lanes": 9}, mhz=75),
    },
)
