"""One driver per design. Each works over any `Bus`: a simulator's or a board's."""

from aplysia.golden.bus import Bus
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
