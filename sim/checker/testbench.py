"""The cocotb test that runs inside the simulator: it plays each block of cycles that the checker sends."""

import ctypes
import itertools
import mmap
import os
import select
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import cocotb
from cocotb.triggers import Timer

from aplysia.sim.checker import CHANNEL, RESTARTABLE, SHARED

_RESTART = 77


@cocotb.test()
async def play_blocks(harness: Any) -> None:
    """Run as many cycles as each message asks for, until the checker hangs up.

    The message's second number says where in the shared memory the block lies.
    """
    shared = mmap.mmap(int(os.environ[SHARED]), 0) if SHARED in os.environ else None
    await Timer(1, "ns")  # after the harness has set its initial values
    if RESTARTABLE in os.environ:
        _stay_at_power_up()
    with Connection(int(os.environ[CHANNEL])) as checker, suppress(EOFError, ConnectionError):
        for start in itertools.cycle((1, 0)):
            checker.send_bytes(b"")
            cycles, offset = map(int, checker.recv_bytes().split())
            if not cycles:
                os._exit(_RESTART)
            if shared is not None:
                harness.address.value = ctypes.addressof(ctypes.c_char.from_buffer(shared, offset))
            harness.cycles.value, harness.start.value = cycles, start
            await harness.done.value_change


def _stay_at_power_up() -> None:
    """Leave the work to one copy of this process after another: forking is far quicker than starting anew.

    A copy may be stuck in a loop of the design's, so it is killed when the checker hangs up.
    """
    while True:
        copy_ended, held_by_copy = os.pipe()
        if not os.fork():
            return
        os.close(held_by_copy)
        hang_ups = select.poll()
        for descriptor in (copy_ended, int(os.environ[CHANNEL])):
            hang_ups.register(descriptor, select.POLLHUP)
        if hang_ups.poll()[0][0] != copy_ended or os.waitstatus_to_exitcode(os.wait()[1]) != _RESTART:
            os.killpg(0, signal.SIGKILL)
        os.close(copy_ended)
