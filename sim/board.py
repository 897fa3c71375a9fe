"""A board in a simulator, behind a pyserial port: the real core, driven through its UART pins."""

import math

import numpy as np
from numpy.typing import NDArray

from aplysia.boards.core import board_core
from aplysia.boards.designs import AnyDesign
from aplysia.golden.host import Trace
from aplysia.golden.link import BITS_PER_BYTE
from aplysia.hdl.link.uart import MIN_CYCLES_PER_BIT
from aplysia.sim.checker.player import Options, Player, open_player
from aplysia.sim.checker.rig import Rig

BAUD = 3_000_000
BUFFER_BYTES = 2048
_SILENCE = 200_000
"""The cycles of silence that stand for a read's timeout, whose true length would be slow to simulate."""
_SHORTEST_BLOCK, _LONGEST_BLOCK = 512, 16_384


def board_rig(design: AnyDesign, baud: int) -> Rig:
    """The core at its pins, with the slowest clock that allows `baud`."""
    mhz = baud * MIN_CYCLES_PER_BIT / 1e6
    core = board_core(design, board="simulated", mhz=mhz, baud=baud, buffer_bytes=BUFFER_BYTES)
    return Rig(core, {"rx": core.rx}, {"tx": core.tx, "leds": core.leds})


class SimulatedBoard:
    """A `boards.link.Port`. Time passes only in `read` and `run`.

    The board listens at `baud`, with the slowest clock that allows it. The host's end has `baudrate`, and if
    that differs, each end hears what it would on a wire.
    In place of a simulator's name, it takes a player that already runs `board_rig`.
    """

    def __init__(self, simulator: str | Player, design: AnyDesign, *, baud: int = BAUD) -> None:
        self.name: str | None = "the simulated board"
        self.baudrate = baud
        self.timeout: float | None = None
        self.cycles = 0
        self._hertz = baud * MIN_CYCLES_PER_BIT
        if isinstance(simulator, str):
            options = Options(key=("board", design.key, baud))
            simulator = open_player(simulator, lambda: board_rig(design, baud), options)
        self._player = simulator
        self._to_send = np.ones(0, np.uint8)
        self._undecoded = np.ones(1, np.uint8)
        self._received = bytearray()

    @property
    def in_waiting(self) -> int:
        """How many bytes have arrived."""
        return len(self._received)

    def now(self) -> float:
        """The simulated time, in seconds."""
        return self.cycles / self._hertz

    def write(self, data: bytes, /) -> int:
        """Queue bytes for the pin `rx`, without gaps."""
        bits = np.ones((len(data), BITS_PER_BYTE), np.uint8)
        bits[:, 0] = 0
        bits[:, 1:-1] = np.unpackbits(np.frombuffer(data, np.uint8)[:, None], axis=1, bitorder="little")
        cycles = np.arange(math.ceil(bits.size * self._hertz / self.baudrate))
        self._to_send = np.append(self._to_send, bits.ravel()[cycles * self.baudrate // self._hertz])
        return len(data)

    def read(self, size: int = 1) -> bytes:
        """Run until `size` bytes have come from the pin `tx`, or both pins have long been idle."""
        waited = 0
        while len(self._received) < size and waited < _SILENCE:
            sending = len(self._to_send)
            block = min(max(sending, waited, _SHORTEST_BLOCK), _LONGEST_BLOCK)
            self.run(block)
            waited += 0 if sending else block
        data = bytes(self._received[:size])
        del self._received[:size]
        return data

    def run(self, cycles: int, *, reset: bool = False) -> Trace:
        """Let time pass, and return the pins `tx` and `leds` in each cycle."""
        rx = np.ones(cycles, np.uint8)
        sent, self._to_send = self._to_send[:cycles], self._to_send[cycles:]
        rx[: len(sent)] = sent
        pins = self._player.play({"rx": rx, "rst": np.full(cycles, reset)})
        self._decode(np.append(self._undecoded, np.asarray(pins["tx"])))
        self.cycles += cycles
        return pins

    def close(self) -> None:
        """End the simulation."""
        self._player.close()

    def _decode(self, levels: NDArray[np.uint8]) -> None:
        middles = ((np.arange(BITS_PER_BYTE) + 0.5) * self._hertz / self.baudrate).astype(int)
        starts, free, keep = [], 0, len(levels) - 1
        for edge in (np.flatnonzero(levels[:-1] > levels[1:]) + 1).tolist():
            if edge < free:
                continue
            free = edge + int(middles[-1])
            if free >= len(levels):
                keep = edge - 1
                break
            starts.append(edge)
        bits = levels[np.array(starts, int)[:, None] + middles[1:-1]]
        self._received += np.packbits(bits, axis=1, bitorder="little").tobytes()
        self._undecoded = levels[keep:]
