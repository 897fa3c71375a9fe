"""Tang Nano 9K: a GW1NR-9 behind a BL702."""

from amaranth_boards.tang_nano_9k import TangNano9kPlatform

from aplysia.boards.board import Board, Preset
from aplysia.boards.families import Resources
from aplysia.boards.families.gowin import Gowin

BOARD = Board(
    name="tang-nano-9k",
    platform=TangNano9kPlatform,
    family=Gowin(),
    capacity=Resources(luts=8640, block_rams=26, multipliers=20),
    baud=115_200,
    programmer=("openFPGALoader", "-b", "tangnano9k", "-f"),
    flashed=r"CRC check ?: Success",
    presets={
        "temperon": Preset(
            {"cells": 16, "lanes": 16},
            mhz=54,
            variants=[("reward", Preset({"cells": 32, "lanes": 4}, mhz=27))],
        ),
        "lilarti": Preset(
            {
                "lanes": 2,
                "rows": 1024,
                "groups": 32,
                "sheets": 6,
                "links": 2,
                "inverse_entries": 512,
                "example_values": 6144,
            },
            mhz=54,
        ),
    },
)
