"""Whether a design fits a board, without synthesis."""

import json
import math
from importlib import resources
from typing import NamedTuple

from aplysia.boards.core import board_core
from aplysia.boards.designs import AnyDesign
from aplysia.boards.families import Family, Resources
from aplysia.boards.memories import mapping, memories
from aplysia.hdl.elaborating import elaborating

COSTS = "costs.json"
"""For each family and design, the LUTs and multipliers that each of its `features` costs.
`python -m aplysia.lab.boards.calibrate` fits them."""

_HOPELESS_BLOCK_RAMS = 208
"""A design whose largest RAM alone needs more than this, and than the board has, is slow to elaborate."""


class Estimate(NamedTuple):
    """What a design uses. If it is far too large, its block RAMs are only `at_least` that many."""

    used: Resources
    at_least: bool = False


@elaborating()
def in_memories(design: AnyDesign, family: Family) -> Resources:
    """What the memories of the processor and the link take."""
    core = board_core(design, board="", mhz=1, baud=9600, buffer_bytes=family.block_ram_bytes)
    ways = [mapping(memory, family) for memory in memories(core)]
    return Resources(round(sum(way.luts for way in ways)), sum(way.block_rams for way in ways), 0)


def estimate(design: AnyDesign, family: Family, block_rams: int) -> Estimate:
    """What a design would use of a chip that has that many block RAMs."""
    costs = json.loads(resources.files(__package__).joinpath(COSTS).read_text())
    luts, multipliers = (
        round(sum(cost[name] * amount for name, amount in design.features().items()))
        for cost in map(costs[family.costs_like or family.name][design.name].get, ("luts", "multipliers"))
    )
    width, depth = design.largest_memory()
    fewest = min(
        math.ceil(width * math.ceil(depth / deep) / wide) for wide, deep, _ in family.block_ram_shapes
    )
    if fewest > max(block_rams, _HOPELESS_BLOCK_RAMS):
        return Estimate(Resources(luts, fewest, multipliers), at_least=True)
    stored = in_memories(design, family)
    return Estimate(Resources(luts + stored.luts, stored.block_rams, multipliers))
