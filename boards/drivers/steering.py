"""Runs the steering design through its registers, with each processor's own driver to load it."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.drivers import Driver
from aplysia.boards.drivers.lilarti import LilartiDriver
from aplysia.boards.drivers.temperon import TemperonDriver
from aplysia.golden.bus import WORD_BITS, Bus, Requests, reads, writes
from aplysia.golden.lilarti.compiler import compiled
from aplysia.golden.lilarti.formats import Criterion, Role
from aplysia.golden.lilarti.net import Ints, Net
from aplysia.golden.lilarti.registers import Region, write_fields
from aplysia.golden.steering import pupil
from aplysia.golden.steering.model import Steps
from aplysia.golden.steering.params import PATTERNS, SteeringParams
from aplysia.golden.steering.registers import COORDINATES, PILOT, POSES, TEMPERON, Register
from aplysia.golden.temperon.formats import STOP
from aplysia.golden.temperon.state import State


class SteeringDriver(Driver):
    """Both processors in hardware. During a run the host only starts steps and watches."""

    def __init__(self, params: SteeringParams, bus: Bus) -> None:
        super().__init__(bus)
        self._params = params
        self._lilarti = LilartiDriver(params.lilarti, bus)
        self._temperon = TemperonDriver(params.temperon, _Window(bus, TEMPERON))

    def load(self, net: Net, state: State) -> None:
        """Load both processors, and silence the teacher."""
        self._lilarti.load(net)
        self._lilarti.store(pupil.all_on(net)[np.newaxis])
        self._temperon.load(state)
        self._step = state.step
        effort = {"attempts": pupil.ATTEMPTS, "recognize": pupil.CRITERION == Criterion.RECOGNIZE}
        first = compiled(net, self._params.lilarti.lanes).numbers[net.neurons(Role.OUTPUT)[0]]
        self._bus.transact(
            write_fields(Region.EFFORT, 0, effort), writes(PILOT + Register.FIRST_OUTPUT, first)
        )
        self.advise(np.full(PATTERNS, STOP))

    def place(self, pose: Ints, dot: tuple[int, int]) -> None:
        """Write each turtle's pose, and its copy of the dot."""
        self._bus.transact(writes(np.add(PILOT, COORDINATES), np.ravel([[*row, *dot] for row in pose])))

    def advise(self, teacher: Ints) -> None:
        """Write the teacher's table."""
        self._bus.transact(writes(PILOT + Register.TEACHER + np.arange(PATTERNS), teacher))

    def run(self, steps: int) -> Steps:
        """Take steps one by one, reading the senses before each, and the poses and passes after it."""
        passes = reads(PILOT + Register.PASSES)
        step = reads(PILOT + Register.SENSES), writes(PILOT + Register.RUN, 1), reads(np.add(PILOT, POSES))
        words = self._bus.transact(passes, np.tile(np.concatenate([*step, passes]), steps))
        rows = words[1:].view(np.int32).astype(np.int64).reshape(steps, len(POSES) + 2)
        self._step += steps
        return Steps(
            pose=rows[:, 1:-1].reshape(steps, 2, 3),
            senses=np.column_stack([rows[:, 0] % PATTERNS, rows[:, 0] // PATTERNS]),
            passes=np.diff(rows[:, -1], prepend=int(words[0])) % 2**WORD_BITS,
        )

    def read(self) -> tuple[Net, State]:
        """Read both processors back."""
        return self._lilarti.read(), dataclasses.replace(self._temperon.state(), step=self._step)


@dataclasses.dataclass(frozen=True)
class _Window:
    """The part of a `Bus` that starts at an address."""

    bus: Bus
    base: int

    @property
    def cycles_checked(self) -> int:
        return self.bus.cycles_checked

    def transact(self, *requests: Requests) -> NDArray[np.uint32]:
        moved = np.concatenate(requests)
        moved["address"] += self.base
        return self.bus.transact(moved)

    def close(self) -> None:
        self.bus.close()
