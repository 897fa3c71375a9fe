"""LILARTI's sheets laid out on a page, and one example's two waves on them."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.lab.lilarti.probing import terminals

MOST_LINES = 300
"""Of each wave, only the strongest connections are drawn."""
_BESIDE, _ABOVE = 2.5, 4.0
"""The gaps between sheets, in neurons."""


def layout(net: Net) -> dict[str, Any]:
    """Each sheet's left, top, columns and rows, with the first level at the bottom. A neuron is 1 wide."""
    sheets = net.genome.sheets
    # A single column lies on its side, where its connections do not hide it.
    shapes = {sheet.name: sheet.shape[::-1] if sheet.shape[1] == 1 else sheet.shape for sheet in sheets}
    levels = [
        {sheet.name: shapes[sheet.name] for sheet in level}
        for _, level in itertools.groupby(sheets, lambda sheet: sheet.at[0])
    ]
    width = max(sum(columns + _BESIDE for _, columns in level.values()) for level in levels)
    boxes, top = {}, 0.0
    for level in reversed(levels):
        height = max(rows for rows, _ in level.values())
        left = (gap := (width - sum(columns for _, columns in level.values())) / len(level)) / 2
        for name, (rows, columns) in level.items():
            boxes[name] = left, top + (height - rows) / 2, columns, rows
            left += columns + gap
        top += height + _ABOVE
    roles = [Role(role).name.lower() for role in net.sheets["role"]]
    index = {sheet.name: number for number, sheet in enumerate(sheets)}
    return {
        "extent": (width, top - _ABOVE),
        "sheets": [
            {"name": sheet.name, "role": role, "box": boxes[sheet.name]}
            for sheet, role in zip(sheets, roles, strict=True)
        ],
        "links": sorted(
            {(index[k.source], index[k.target]) for k in net.genome.links if k.source != k.target}
        ),
    }


def waves(before: Net, after: Net, example: Ints) -> dict[str, Any]:
    """What a row of EXT met in the net `before`, and what it left behind in the net `after`.

    A processor keeps no record of a wave, so the model works it out from the weights that were read back.
    """
    met, left, wiring = terminals(before, example), terminals(after, example), before.wiring
    limit = before.sheets["limit"][before.sheet_of]
    dithers = before.sheets["role"][before.sheet_of[wiring.source]] == Role.HIDDEN
    blame = (
        wiring.weight.astype(np.int64) * met["error"][wiring.target] * (dithers & (wiring.kind == Kind.INPUT))
    )
    return {
        "output_before": (met["output"] / limit).astype(np.float32),
        "output_after": (left["output"] / limit).astype(np.float32),
        "error_before": np.sign(met["error"]).astype(np.int8),
        "backward": _lines(before, blame),
        "forward": _lines(before, after.wiring.weight - wiring.weight),
        "weights_changed": int(np.count_nonzero(after.wiring.weight != wiring.weight)),
    }


def _lines(net: Net, amounts: Ints) -> NDArray[np.float32]:
    """Rows of source, target and amount, the last from -1 to 1, with the strongest last."""
    chosen = np.flatnonzero(amounts)
    chosen = chosen[np.argsort(np.abs(amounts[chosen]), kind="stable")[-MOST_LINES:]]
    shares = amounts[chosen] / np.abs(amounts).max(initial=1)
    return np.column_stack([net.wiring.source[chosen], net.wiring.target[chosen], shares]).astype(np.float32)
