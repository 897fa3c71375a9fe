"""One driver per design. Each works over any `Bus`: a simulator's or a board's."""

import numpy as np

from aplysia.golden.bus import Bus, Requests
from aplysia.golden.runner import Runner


class Driver(Runner):
    """A runner that is the hardware behind `bus`. Every result is read back from that hardware."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    @property
    def cycles_checked(self) -> int:
        return self._bus.cycles_checked

    def close(self) -> None:
        self._bus.close()


def side_by_side(times: int, *parts: Requests) -> Requests:
    """Cut each part into `times` equal pieces, and take one piece of each in turn."""
    return np.hstack([part.reshape(times, len(part) // max(times, 1)) for part in parts]).ravel()
