"""iCEBreaker: an iCE40UP5K behind an FT2232H."""

from amaranth_boards.icebreaker import ICEBreakerPlatform

from aplysia.boards.board import Board, Preset
from aplysia.boards.families import Resources
from aplysia.boards.families.ice40 import Ice40

BOARD = Board(
    name="icebreaker",
    platform=ICEBreakerPlatform,
    family=Ice40(),
    capacity=Resources(luts=5280, block_rams=30, multipliers=8),
    baud=3_000_000,
    programmer=("iceprog",),
    presets={
        "temperon": Preset(
            {"cells": 48, "lanes": 16},
            mhz=33,
            variants=[("reward", Preset({"cells": 32, "lanes": 4}, mhz=24))],
        ),
        "lilarti": Preset(
            {"lanes": 1, "rows": 1536, "groups": 48, "sheets": 4, "links": 2, "instructions": 256}
            | {"sigmoid_entries": 1024, "inverse_entries": 512},
            mhz=24,
        ),
    },
)
