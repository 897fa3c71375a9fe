"""Fixes where the block RAMs and multipliers of a large ECP5 design go.

Left alone, nextpnr pulls all the logic towards the controller and scatters the RAMs around it, so
that each lane ends up far from its weights. Pinned side by side, the RAMs draw their lanes to them.
"""

import re
from collections import defaultdict
from typing import Any

_GROUPS = (4, 13, 22, 31, 40, 49, 58, 69, 78, 87, 96, 105, 114)
_COLUMNS = [first + 2 * number for first in _GROUPS for number in range(4)]
_ROWS = (22, 46, 70, 82)
"""Where the LFE5U-85F has its block RAMs."""
_CLEARING = 4
"""How many on each side of the middle of the inner rows are left to the controller."""
_WIDE = 4
"""A memory of this many block RAMs or more belongs to lanes."""
_FEWEST = 112
_BANDS = ((34, 22), (58, 70))
"""A row of multipliers, and the row of block RAMs on its far side from the middle."""
_FEWEST_LANES = 16

_PLACER = {"placerHeap/beta": "0.7", "placerHeap/timingWeight": "20", "router/tmg_ripup": "1"}
"""Less dense than nextpnr's default, since there is room, and keener on timing. The router goes over any wire
that misses the clock again."""


def pin_block_rams(module: dict[str, Any]) -> None:
    """Edit a module of Yosys's JSON netlist, if it has that many RAMs in lanes or wide memories.

    They go in the order of their names along a loop that starts and ends by the controller, because
    each lane passes words to the next, and the last to the first.
    """
    memories = defaultdict(list)
    for name, cell in module["cells"].items():
        if cell["type"] == "DP16KD":
            memories[re.sub(r"(\.\d+)+$", "", name)].append(name)
    names = [name for parts in memories.values() if len(parts) >= _WIDE for name in parts]
    # Lanes that hold their own RAMs have only a few each, and those must stay together too.
    names = [
        name for parts in memories.values() for name in parts if re.search(r"\.lane\d+\.", name)
    ] or names
    middle, reach = len(_COLUMNS) // 2, -(-(len(names) + 4 * _CLEARING) // (2 * len(_ROWS)))
    if len(names) < _FEWEST or reach > middle:
        return
    across = range(middle - reach, middle + reach)
    left, right = across[: reach - _CLEARING], across[reach + _CLEARING :]
    top, upper, lower, bottom = _ROWS
    loop = [(upper, left[::-1]), (top, across), (upper, right[::-1])]
    loop += [(lower, right), (bottom, across[::-1]), (lower, left)]
    places = [f"X{_COLUMNS[column]}/Y{row}/EBR{column % 4}" for row, columns in loop for column in columns]
    for name, place in zip(sorted(names, key=_natural), places, strict=False):
        module["cells"][name]["attributes"]["BEL"] = place
    module["settings"] = _PLACER


def pin_lanes(module: dict[str, Any]) -> None:
    """Edit a module for an LFE5U-85F, if it has many lanes with two multipliers each.

    A lane gets two neighbouring multipliers, and the two block RAMs that face them. The lanes fill a band
    above the middle of the chip and one below it, from the middle outwards, which leaves the centre to the
    hub.
    """
    lanes: dict[int, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for name, cell in sorted(module["cells"].items()):
        if cell["type"] in ("MULT18X18D", "DP16KD") and (lane := re.search(r"\.lane_(\d+)\.", name)):
            lanes[int(lane[1])][cell["type"]].append(cell["attributes"])
    middle = len(_GROUPS) // 2
    # Four lanes in a row share a register of their bus, so they take two groups side by side.
    places = [
        (_GROUPS[middle + side * (outwards + step)], *band, half)
        for outwards in range(1, middle, 2)
        for band in _BANDS
        for side in (-1, 1)
        for step in (0, 1)
        for half in (0, 1)
    ]
    if not _FEWEST_LANES <= len(lanes) <= len(places) or any(
        len(own["MULT18X18D"]) != 2 for own in lanes.values()
    ):
        return
    for number, (column, multipliers, rams, half) in zip(sorted(lanes), places, strict=False):
        for place, cell in enumerate(lanes[number]["MULT18X18D"], 4 * half):
            cell["BEL"] = f"X{column + place}/Y{multipliers}/MULT18_{place}"
        for place, cell in enumerate(lanes[number]["DP16KD"][:2], 2 * half):
            cell["BEL"] = f"X{column + 2 * place}/Y{rams}/EBR{place}"
    module["settings"] = {"placerHeap/beta": "0.6", "placerHeap/timingWeight": "20"}


def _natural(name: str) -> list[str]:
    return [part.zfill(8) for part in re.split(r"(\d+)", name)]
