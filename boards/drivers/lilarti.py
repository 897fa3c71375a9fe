"""Runs a dither processor through its registers, in a simulator or on a board."""

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.drivers import Driver
from aplysia.golden.bus import WORD_BITS, Bus, Requests
from aplysia.golden.errors import whole_number
from aplysia.golden.lilarti.compiler import compiled, example_requests
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK
from aplysia.golden.lilarti.registers import MAX_ATTEMPTS, Region, field, read, write_fields

_BATCH = 1024
"""Presentations in one transaction, which bounds the memory that streamed examples take."""


class LilartiDriver(Driver):
    """The `LilartiRunner` for a dither processor.

    Examples stay on the chip if they all fit. Otherwise as many stay as leave room for one more, and
    each of the rest is sent to that place when its turn comes.
    """

    def __init__(self, params: LilartiParams, bus: Bus) -> None:
        super().__init__(bus)
        self._params = params
        self.cycles = 0
        """The clock cycles that the processor has counted while presenting and learning."""

    def load(self, net: Net) -> None:
        """Compile a net and write it to the RAMs, or refuse it if it does not fit."""
        image = compiled(net, self._params.lanes)
        image.check(self._params)
        self._bus.transact(image.requests())
        self._image = image
        self._examples, self._held = np.zeros((0, image.example_blocks * BLOCK), np.int16), 0

    def store(self, examples: Ints) -> None:
        """Take rows of EXT, and write those that stay on the chip."""
        self._examples = self._image.sensor_outputs(examples)
        room = self._params.example_values // self._examples.shape[1]
        self._held = len(examples) if len(examples) <= room else room - 1
        self._bus.transact(example_requests(self._examples[: self._held], 0))

    def teach(self, order: Ints, attempts: int, criterion: Criterion) -> Ints:
        """Present these examples in turn, each for at most `attempts` passes. Returns the passes."""
        words = self._run(order, attempts, criterion, read(Region.NEURON, np.zeros(0, int)))
        return field(Region.TEACH, "passes", words[:, 0])

    def present(self, order: Ints) -> Ints:
        """Present these examples, allowing no pass. Returns a row of the output neurons' N for each."""
        outputs = self._image.numbers[self._image.net.neurons(Role.OUTPUT)]
        words = self._run(order, 0, Criterion.WINDOW, read(Region.NEURON, outputs))
        return field(Region.NEURON, "output", words[:, 1:]).astype(np.int16)

    def read(self) -> Net:
        """The net, with the weights and catalysts that the chip now holds."""
        return self._image.learned(self._bus.transact(self._image.state_requests()))

    def _run(self, order: Ints, attempts: int, criterion: Criterion, after: Requests) -> NDArray[np.uint32]:
        """For each turn, the answer and then the words that `after` reads."""
        turns = np.array(order, np.int64)
        if turns.size and not 0 <= turns.min() <= turns.max() < len(self._examples):
            raise IndexError(f"only {len(self._examples):,} examples are stored")
        attempts = whole_number("attempts", attempts, 0, MAX_ATTEMPTS)
        effort = write_fields(
            Region.EFFORT, 0, {"attempts": attempts, "recognize": criterion == Criterion.RECOGNIZE}
        )
        parts = [np.zeros(0, np.uint32)]
        for first in range(0, len(turns), _BATCH):
            work = self._turns(turns[first : first + _BATCH], after)
            words = self._bus.transact(effort, read(Region.CYCLES), work, read(Region.CYCLES))
            self.cycles += (int(words[-1]) - int(words[0])) % 2**WORD_BITS
            parts.append(words[1:-1])
        return np.concatenate(parts).reshape(len(turns), 1 + len(after))

    def _turns(self, turns: Ints, after: Requests) -> Requests:
        blocks = self._image.example_blocks
        teach = read(Region.TEACH, np.minimum(turns, self._held) * blocks)
        requests = np.hstack([teach[:, np.newaxis], np.tile(after, (len(turns), 1))])
        streamed = np.flatnonzero(turns >= self._held)
        first, *rest = np.split(requests, streamed)
        parts = [first.ravel()]
        for turn, part in zip(turns[streamed], rest, strict=True):
            parts += [example_requests(self._examples[turn], self._held * blocks), part.ravel()]
        return np.concatenate(parts)
