"""ULX3S with an ECP5 LFE5U-25F, behind an FT231X."""

from dataclasses import replace

from amaranth_boards.ulx3s import ULX3S_25F_Platform

from aplysia.boards.board import Preset
from aplysia.boards.catalog import ulx3s_85f
from aplysia.boards.families import Resources

BOARD = replace(
    ulx3s_85f.BOARD,
    name="ulx3s-25f",
    platform=ULX3S_25F_Platform,
    capacity=Resources(luts=24288, block_rams=56, multipliers=28),
    presets={
        "temperon": Preset({"cells": 64, "lanes": 64}, mhz=100, variants=[ulx3s_85f.REWARD]),
        "lilarti": Preset({"lanes": 9, "rows": 1024, "groups": 32}, mhz=65),
    },
)
