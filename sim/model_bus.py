"""A cycle model as a `Bus`. Alone, it counts cycles and gives answers that need no simulator."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.host import CycleModel, Host, Trace, new_host


class ModelBus:
    """The regression holds the model to the hardware on every cycle, so `cycles` is the hardware's too.

    `pace` has the `idle` and `stall` of `golden.host.new_host`.
    """

    _block = 1024

    def __init__(self, model: CycleModel, **pace: Any) -> None:
        self.model, self.cycles, self._pace = model, 0, pace
        self.watch: Callable[[Trace], object] = lambda trace: None
        """Is shown each block of cycles."""

    @property
    def cycles_checked(self) -> int:
        """How many clock cycles have been compared with a simulator so far."""
        return 0

    def transact(self, *requests: Requests) -> NDArray[np.uint32]:
        """Carry out the requests, and return one word for each read."""
        return self.serve(new_host(np.concatenate(requests), **self._pace))

    def serve(self, host: Host) -> NDArray[np.uint32]:
        """The same for a host with a pace of its own, which may also reset."""
        blocks = self._blocks(host)
        words = [ports["o_data"][(ports["o_valid"] & ports["o_ready"]) != 0] for ports in blocks]
        return np.concatenate([np.zeros(0, np.uint32), *words])

    def _blocks(self, host: Host) -> Iterator[Trace]:
        while not host.finished:
            trace = self.model.run(host, self._block)
            self.cycles += len(trace["rst"])
            self.watch(trace)
            yield trace

    def close(self) -> None:
        """There is nothing to release."""
