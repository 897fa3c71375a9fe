"""Fits the costs that `aplysia estimate` uses. Run it after a change to the hardware:

    python -m aplysia.lab.boards.calibrate [PROCESSOR ...]

It synthesises a few small designs for each family, and routes none.
"""

import itertools
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aplysia.boards import catalog, designs, estimate
from aplysia.boards.board import Board
from aplysia.boards.build import Build
from aplysia.boards.designs import AnyDesign, choose, find
from aplysia.lab.files import replacing

BOARDS = {"ice40": "icebreaker", "ecp5": "ulx3s-85f", "gowin": "tang-nano-9k"}


def fit(samples: Sequence[AnyDesign], board: Board) -> dict[str, dict[str, float]]:
    """The costs that best explain what the samples use beside their memories, by least relative error."""
    logic, totals = [], []
    for design in samples:
        used = Build(design, board, board.preset(design.name).mhz).count()
        stored = estimate.in_memories(design, board.family)
        print(f"{board.name}: {design}: {used}, in memories {stored}", file=sys.stderr)
        others = np.sum([stored, *(estimate.logic(part, board.family) for part in design.within())], axis=0)
        logic.append(np.subtract(used, others)[::2])
        totals.append(used.luts)
    amounts = np.array([list(design.features().values()) for design in samples], float)
    weights = 1 / np.array(totals)[:, np.newaxis]
    costs = np.linalg.lstsq(amounts * weights, logic * weights)[0].round(3) + 0.0  # no negative zero
    names = samples[0].features()
    return {
        kind: dict(zip(names, column, strict=True))
        for kind, column in zip(("luts", "multipliers"), costs.T.tolist(), strict=True)
    }


def main(processors: Sequence[str]) -> None:
    """Fit these processors again, and rewrite the file of costs."""
    path = Path(estimate.__file__).with_name(estimate.COSTS)
    for processor, (family, board) in itertools.product(processors, BOARDS.items()):
        fitted = fit([choose(processor, chosen) for chosen in find(processor).samples], catalog.find(board))
        costs = json.loads(path.read_text())
        costs[family][processor] = fitted
        with replacing(path) as temporary:
            temporary.write_text(json.dumps(costs, indent=2) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:] or sorted(designs.names(), key=lambda name: bool(choose(name, {}).within())))
