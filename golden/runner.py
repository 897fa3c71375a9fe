"""A runner is a design at work: its model, or the driver of its hardware. All give the same bits."""

import dataclasses
from typing import Any, Protocol

import numpy as np

from aplysia.golden.errors import Failure


class Runner(Protocol):
    """What the runners of all designs share. The defaults are a model's, which has no clock."""

    pace: int = 1 << 30
    """How many weights it gets through in well under a second. Work is cut into pieces of this size."""

    @property
    def cycles_checked(self) -> int:
        """How many clock cycles have been compared with the model so far."""
        return 0

    def close(self) -> None:
        """End the simulator, or release the port."""
        return


class Disagreement(Failure):
    """A result that the hardware gave is not the model's."""


def agree(name: str, model: Any, hardware: Any) -> None:
    """Raise `Disagreement` at the first place where two results differ: arrays, or records of them."""
    if model is hardware:
        return
    if dataclasses.is_dataclass(model) or hasattr(model, "_fields"):
        for field in getattr(model, "_fields", None) or (field.name for field in dataclasses.fields(model)):
            agree(f"{name}.{field}", getattr(model, field), getattr(hardware, field))
    elif isinstance(model, tuple):
        for number, (expected, seen) in enumerate(zip(model, hardware, strict=True)):
            agree(f"{name}[{number}]", expected, seen)
    elif not np.array_equal(model, hardware):
        model, hardware = np.atleast_1d(model, hardware)
        if model.shape != hardware.shape:
            found = f"{name} has shape {hardware.shape} in the hardware and {model.shape} in the model"
        else:
            at = tuple(np.argwhere(model != hardware)[0].tolist())
            found = f"{name}{list(at)} is {hardware[at]} in the hardware and {model[at]} in the model"
        raise Disagreement(found, mismatches=1, diagnosis="mismatch")
