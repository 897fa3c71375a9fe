"""Whether a design fits a board, without synthesis."""

import functools
import json
import math
from importlib import resources
from typing import Literal, NamedTuple

from aplysia.boards.board import Board
from aplysia.boards.core import board_core
from aplysia.boards.designs import AnyDesign
from aplysia.boards.families import Family, Resources
from aplysia.boards.memories import mapping, memories
from aplysia.hdl.elaborating import elaborating

COSTS = "costs.json"
"""For each family and design, the LUTs and multipliers that each of its `features` costs.
`python -m aplysia.lab.boards.calibrate` fits them."""

Verdict = Literal["fits", "may not fit", "does not fit"]

_HOPELESS_BLOCK_RAMS = 208
"""A design whose largest RAM alone needs more than this, and than the board has, is slow to elaborate."""


_ERROR, _BORROWED_ERROR = 0.12, 0.4
"""How far the LUTs may be out. The first covers every preset; the second is a guess, for six-input LUTs."""


class Estimate(NamedTuple):
    """What a design uses. If it is far too large, its block RAMs are only `at_least` that many."""

    used: Resources
    error: int
    """The LUTs may be this many more or fewer."""
    luts_in_memories: int = 0
    at_least: bool = False

    def verdict(self, board: Board) -> Verdict:
        """Whether the design fits. Only a build can tell when the board's LUTs are within the error."""
        least, most = (self.used._replace(luts=self.used.luts + way) for way in (-self.error, self.error))
        return (
            "does not fit" if board.shortfall(least) else "may not fit" if board.shortfall(most) else "fits"
        )


@functools.lru_cache(maxsize=4)
@elaborating()
def in_memories(design: AnyDesign, family: Family) -> Resources:
    """What the memories of the processor and the link take."""
    core = board_core(design, board="", mhz=1, baud=9600, buffer_bytes=family.block_ram_bytes)
    ways = [mapping(memory, family) for memory in memories(core)]
    return Resources(round(sum(way.luts for way in ways)), sum(way.block_rams for way in ways), 0)


def logic(design: AnyDesign, family: Family) -> Resources:
    """What the processor and the link take beside their memories. It needs no elaboration."""
    costs = json.loads(resources.files(__package__).joinpath(COSTS).read_text())
    fitted = costs[family.costs_like or family.name].get(design.name, {})  # a new design has none at first
    luts, multipliers = (
        round(sum(fitted[kind][name] * amount for name, amount in design.features().items())) if fitted else 0
        for kind in ("luts", "multipliers")
    )
    parts = [Resources(luts, 0, multipliers), *(logic(part, family) for part in design.within())]
    return Resources(*map(sum, zip(*parts, strict=True)))


def estimate(design: AnyDesign, family: Family, block_rams: int) -> Estimate:
    """What a design would use of a chip that has that many block RAMs."""
    luts, _, multipliers = logic(design, family)
    width, depth = design.largest_memory()
    fewest = min(
        math.ceil(width * math.ceil(depth / deep) / wide) for wide, deep, _ in family.block_ram_shapes
    )
    hopeless = fewest > max(block_rams, _HOPELESS_BLOCK_RAMS)
    stored = Resources(0, fewest, 0) if hopeless else in_memories(design, family)
    used = Resources(luts + stored.luts, stored.block_rams, multipliers)
    error = round(
        used.luts * (_BORROWED_ERROR if family.costs_like else design.lut_errors.get(family.name, _ERROR))
    )
    return Estimate(used, error, stored.luts, hopeless)
