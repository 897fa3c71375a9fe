"""A cycle model alone as a `Bus`, for counting cycles and for answers that need no simulator."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.host import CycleModel, Trace, new_host

_BLOCK = 1024


class ModelBus:
    """The regression holds the model to the hardware on every cycle, so `cycles` is the hardware's too."""

    cycles_checked = 0

    def __init__(self, model: CycleModel) -> None:
        self._model, self.cycles = model, 0
        self.watch: Callable[[Trace], object] = lambda trace: None
        """Is shown each block of cycles."""

    def transact(self, *requests: Requests) -> NDArray[np.uint32]:
        """Carry out the requests as fast as the processor takes them, and return one word for each read."""
        host, words = new_host(np.concatenate(requests)), [np.zeros(0, np.uint32)]
        while not host.finished:
            trace = self._model.run(host, _BLOCK)
            self.cycles += len(trace["rst"])
            self.watch(trace)
            words.append(trace["o_data"][trace["o_valid"] != 0])
        return np.concatenate(words)

    def close(self) -> None:
        """There is nothing to release."""
