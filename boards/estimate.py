"""Whether a design fits a board, without synthesis."""

import json
import math
from importlib import resources
from typing import NamedTuple

from aplysia.boards.core import board_core, contents
from aplysia.boards.designs import processor_name
from aplysia.boards.families import Family, Resources
from aplysia.boards.memories import mapping, memories
from aplysia.golden.design import Design
from aplysia.golden.temperon.params import TemperonParams
from aplysia.hdl.elaborating import elaborating

COSTS = "costs.json"
"""For each family and processor, the LUTs and multipliers that each of `features` costs.
`python -m aplysia.lab.boards.calibrate` fits them."""

_HOPELESS_BLOCK_RAMS = 208
"""A Temperon whose weights alone need more than this, and than the board has, would be slow to elaborate."""


class Estimate(NamedTuple):
    """What a design uses. If it is far too large, its block RAMs are only `at_least` that many."""

    used: Resources
    at_least: bool = False


def features(params: Design) -> dict[str, float]:
    """The amounts with which a processor's logic grows."""
    if isinstance(params, TemperonParams):
        return {
            "fixed": 1,
            "turtles": params.turtle * params.turtles,
            "pairs_of_turtles": math.comb(params.turtles, 2),
            "sources": params.sources,
            "bits_in_lanes": params.lanes * params.word_bits,
            "lanes_that_do_not_learn": params.lanes * (not params.learning),
            "lanes_that_rescale": params.lanes * params.rescale,
            "lanes_with_random_increments": params.lanes * params.random_increment,
        }
    return {"fixed": 1, "lanes": params.lanes}


@elaborating()
def in_memories(params: Design, family: Family) -> Resources:
    """What the memories of the processor and the link take."""
    core = board_core(contents(params), board="", mhz=1, baud=9600, buffer_bytes=family.block_ram_bytes)
    ways = [mapping(memory, family) for memory in memories(core)]
    return Resources(round(sum(way.luts for way in ways)), sum(way.block_rams for way in ways), 0)


def estimate(params: Design, family: Family, block_rams: int) -> Estimate:
    """What a design would use of a chip that has that many block RAMs."""
    costs = json.loads(resources.files(__package__).joinpath(COSTS).read_text())
    luts, multipliers = (
        round(sum(cost[name] * amount for name, amount in features(params).items()))
        for cost in map(
            costs[family.costs_like or family.name][processor_name(params)].get, ("luts", "multipliers")
        )
    )
    if isinstance(params, TemperonParams):
        width = params.lanes * params.word_bits
        fewest = min(
            math.ceil(width * math.ceil(params.rows / deep) / wide)
            for wide, deep, _ in family.block_ram_shapes
        )
        if fewest > max(block_rams, _HOPELESS_BLOCK_RAMS):
            return Estimate(Resources(luts, fewest, multipliers), at_least=True)
    stored = in_memories(params, family)
    return Estimate(Resources(luts + stored.luts, stored.block_rams, multipliers))
