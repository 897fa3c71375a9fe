"""LILARTI's sheets laid out on a page, and one example's two waves on them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.genome import Sheet
from aplysia.golden.lilarti.genome.wiring import Kind
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.lab.lilarti.probing import terminals

MOST_LINES = 300
"""Of each wave, only the strongest connections are drawn."""
_LONGEST_ROW, _FLATTEST = 12, 4
"""A long, thin sheet is folded into a block that is this many times as wide as it is high."""


def layout(net: Net, titles: Sequence[str]) -> dict[str, Any]:
    """The sheets with their levels, from 0 for the first, and the pairs of them that are linked."""
    sheets = net.genome.sheets
    places, index = sorted({sheet.at[0] for sheet in sheets}), {s.name: n for n, s in enumerate(sheets)}
    return {
        "sheets": [
            {"title": title, "level": places.index(s.at[0]), "size": s.size, "columns": _columns(s)}
            for s, title in zip(sheets, titles, strict=True)
        ],
        "links": sorted(
            {(index[k.source], index[k.target]) for k in net.genome.links if k.source != k.target}
        ),
    }


def _columns(sheet: Sheet) -> int:
    if min(sheet.shape) > 1 and max(sheet.shape) <= _FLATTEST * min(sheet.shape):
        return sheet.shape[1]
    return sheet.size if sheet.size <= _LONGEST_ROW else math.ceil(math.sqrt(_FLATTEST * sheet.size))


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
