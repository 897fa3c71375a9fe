"""Runs the same work on a board and on the model, and compares all that can be read back."""

import contextlib
from typing import Any

import numpy as np

from aplysia.boards.designs import AnyDesign
from aplysia.golden.errors import whole_number
from aplysia.golden.runner import Disagreement
from aplysia.lab.designs import requested
from aplysia.lab.engines.board import OnBoard, held_design
from aplysia.sim.twin import Twin


def selftest(board: OnBoard, design: AnyDesign | None = None, seed: int = 0) -> dict[str, Any]:
    """Test a board, which must hold `design` if that is given. A `Failure` has a `diagnosis` figure."""
    rng = np.random.default_rng(whole_number("seed", seed, 0, 2**64 - 1))
    with contextlib.closing(board.attach(design)) as link:
        held = held_design(link)
        held = requested(held.name, vars(held.params))
        link.reset()
        try:
            _, checked = held.exercise(Twin(held.model(), held.driver(link)), rng)
        except Disagreement as found:
            cure = "build it again from these sources, or with a lower --mhz"
            raise Disagreement(
                f"the board differs from the model: {found}; {cure}", **found.figures
            ) from None
        figures: dict[str, Any] = {
            "port": link.port.name,
            "baud": link.port.baudrate,
            "repeats": link.repeats,
        }
        figures |= {"checked": checked, "board": link.identity.board, "mhz": link.identity.mhz}
        return {**figures, "design": str(held)}
