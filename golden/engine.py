"""What the engines of all the designs have in common."""

from typing import Protocol


class AnyEngine(Protocol):
    """A model, or a driver of hardware. The defaults are a model's, which has no clock and holds nothing."""

    @property
    def cycles_checked(self) -> int:
        """How many clock cycles have been compared with the model so far."""
        return 0

    def close(self) -> None:
        """End the simulator, or release the port."""
        return
