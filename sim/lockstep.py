"""A processor in a simulator as a `Bus`, with every clock cycle checked against its cycle model."""

import functools
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.host import CycleModel, Host, Trace, new_host
from aplysia.sim.checker.bench import Bench

_BLOCK_BYTES = 1 << 21
"""The size of a block's probes: large enough to make the hand-over cheap, yet small enough for the cache."""


class LockStep:
    """Joins a cycle model to a bench whose rig is `Rig.of_processor`. It returns the hardware's words."""

    def __init__(self, bench: Bench, model: CycleModel) -> None:
        self.bench, self.model = bench, model
        self._block = max(64, _BLOCK_BYTES // bench.player.probe_type.itemsize)

    @property
    def cycles_checked(self) -> int:
        """How many clock cycles have been compared with the model so far."""
        return self.bench.cycles_checked

    def transact(self, *requests: Requests) -> NDArray[np.uint32]:
        """Carry out the requests as fast as the processor takes them, and return one word for each read."""
        return self.serve(new_host(np.concatenate(requests)))

    def serve(self, host: Host) -> NDArray[np.uint32]:
        """The same for a host that may also idle, stall or reset."""
        words = [np.zeros(0, np.uint32)]
        with ThreadPoolExecutor(1) as thread:
            for expected, seen in self._blocks(host, thread):
                self.bench.compare(expected, seen, functools.partial(self.model.place, expected))
                words.append(seen["o_data"][(seen["o_valid"] & expected["o_ready"]) != 0])
        return np.concatenate(words)

    def _blocks(self, host: Host, thread: ThreadPoolExecutor) -> Iterator[tuple[Trace, Trace]]:
        """Each block's two traces. The simulator plays one while we compare the last and model the next."""
        playing: list[tuple[Trace, Future[Trace]]] = []
        while not host.finished:
            expected = self.model.run(host, self._block)
            if host.finished and not playing:  # a single block would only lose time to the thread
                yield expected, self.bench.player.play(expected)
                return
            playing.append((expected, thread.submit(self.bench.player.play, expected)))
            while len(playing) > (not host.finished):
                expected, seen = playing.pop(0)
                yield expected, seen.result()

    def close(self) -> None:
        """End the simulation."""
        self.bench.close()
