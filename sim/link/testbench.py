"""cocotb tests of a ledger's board core, with cocotbext-uart on its pins and the real host driver above."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, Timer
from cocotbext.uart import UartSink, UartSource

from aplysia.boards.core import board_core
from aplysia.boards.link import Link
from aplysia.boards.verilog import convert
from aplysia.golden.bus import Requests, reads, writes
from aplysia.golden.errors import Failure
from aplysia.golden.link import VERSION, WORD_BYTES, Frame, FrameReader, Reply, Request, batches
from aplysia.sim.checker.build import build
from aplysia.sim.checker.launch import run_tests
from aplysia.sim.link.ledger import BALANCE, LEDGER, WAIT, audit, random_requests

SEED = "APLYSIA_LINK_SEED"
CLOCK_NS, BIT_NS = 100, 840  # close to the fewest cycles a bit, and not a whole number of them
BYTE_NS = 10 * BIT_NS
BUFFER_BYTES = 128
SILENCE_BYTES = 12


def run(simulator: str, folder: Path, seed: int = 0) -> int:
    """Run every test here in `folder`, and return how many there were. Raises `Failure` if one fails."""
    core = board_core(
        LEDGER, board="bench", mhz=1e3 / CLOCK_NS, baud=Line.baudrate, buffer_bytes=BUFFER_BYTES
    )
    flags = ["--public-flat-rw"] if simulator == "verilator" else []
    compiled = build(simulator, "core", {"core.v": convert(core, "core")}, flags)
    return run_tests(compiled, __name__, folder, {SEED: str(seed)})


class Line:
    """A serial port on the core's pins, whose rate is out by `error`. `damage` may alter what passes."""

    name: str | None = "bench"
    baudrate = round(1e9 / BIT_NS)
    timeout: float | None = None
    in_waiting = 0

    def __init__(self, core: Any, error: float = 0) -> None:
        self.core, self.rng = core, np.random.default_rng(int(os.environ[SEED]))
        self.damage: Callable[[bytes], bytes] = bytes
        for pin in (core.rx, core.tx):
            logging.getLogger(f"cocotb.{pin._path}").setLevel(logging.WARNING)
        self.source = UartSource(core.rx, baud=self.baudrate * (1 + error))
        self.sink = UartSink(core.tx, baud=self.baudrate * (1 + error))

    async def start(self) -> Link:
        """Reset the board, and claim it."""
        self.core.rst.value, self.core.rx.value = 0, 1
        Clock(self.core.clk, CLOCK_NS, "ns", impl="gpi").start(start_high=False)
        await self.reset_board()
        self.sink.clear()
        link: Link = await bridge(Link)(self)
        await bridge(link.reset)()
        return link

    async def reset_board(self, after_ns: int = 1) -> None:
        """Pulse the reset pin."""
        await Timer(after_ns, "ns")
        await ClockCycles(self.core.clk, 1, rising=False)
        self.core.rst.value = 1
        await ClockCycles(self.core.clk, 1, rising=False)
        self.core.rst.value = 0

    async def listen(self) -> bytes:
        """What the board sends once our own bytes are out, until it falls silent."""
        await self.source.wait()
        await self.sink.wait(SILENCE_BYTES * BYTE_NS)
        heard = b""
        while not self.sink.empty():
            heard += self.sink.read_nowait()
            await Timer(2 * BYTE_NS, "ns")
        return heard

    async def ask(self, *frames: Frame) -> list[Frame]:
        """Send frames back to back, without the driver, and return the replies."""
        self.source.write_nowait(b"".join(frame.encode() for frame in frames))
        return FrameReader().feed(await self.listen())

    def now(self) -> float:
        """No reply is overdue, however slow the simulator."""
        return 0.0

    def read(self, size: int = 1) -> bytes:
        """For the driver's thread."""
        while heard := resume(self.listen)():
            if heard := self.damage(heard):
                break
        return heard

    def write(self, data: bytes, /) -> None:
        """For the driver's thread."""
        resume(self.source.write)(self.damage(data))

    def close(self) -> None:
        """There is nothing to release."""


async def balance(link: Link) -> int:
    """The ledger's word."""
    return int((await bridge(link.transact)(reads(BALANCE)))[0])


async def check(link: Link, requests: Requests) -> None:
    """The requests must each be carried out once, in order."""
    expected, _ = audit(requests, await balance(link))
    assert (await bridge(link.transact)(requests)).tolist() == expected


def body(*requests: Requests) -> bytes:
    """The bursts for some requests, however long."""
    return next(batches(np.concatenate(requests), 1 << 12, 1 << 12)).body


@cocotb.test()
@cocotb.parametrize(error=[0, 0.02, -0.02])
async def gapless_bytes_need_no_retry(core: Any, error: float) -> None:
    """Frames as long as the buffers pass both ways at the first try."""
    line = Line(core, error)
    link = await line.start()
    await check(link, np.concatenate([writes(5, np.arange(22) * 0x7E7D_8001), reads(0x7E, 32)]))
    await check(link, random_requests(line.rng, 20))
    assert link.repeats == 0


@cocotb.test()
@cocotb.parametrize(fault=["flipped", "dropped", "doubled"])
async def damage_loses_nothing_and_repeats_nothing(core: Any, fault: str) -> None:
    """A byte is damaged in a third of the frames in each direction, flags and escapes included."""
    line = Line(core)
    link = await line.start()

    def damage(data: bytes) -> bytes:
        at = int(line.rng.choice([0, len(data) - 1, *line.rng.integers(len(data), size=4)]))
        flipped = bytes([data[at] ^ 1 << int(line.rng.integers(8))])
        instead = {"flipped": flipped, "dropped": b"", "doubled": data[at : at + 1] * 2}[fault]
        return data[:at] + instead + data[at + 1 :] if line.rng.random() < 1 / 3 else data

    line.damage = damage
    while link.repeats < 6:
        await check(link, random_requests(line.rng, 3))


@cocotb.test()
async def a_repeated_frame_is_answered_again_but_not_run(core: Any) -> None:
    """Nor is a frame run that is old, or that skips a number."""
    line = Line(core)
    link = await line.start()
    requests = np.concatenate([writes(3, 77), reads(4)])
    words, after = audit(requests, await balance(link))
    await line.ask(Frame(Request.RESET, 63))
    reply = Frame(Reply.DONE, 0, np.array(words, "<u4").tobytes())
    for sequence in (0, 0, 63, 2):
        assert await line.ask(Frame(Request.RUN, sequence, body(requests))) == [reply]
    [last] = await line.ask(Frame(Request.RUN, 1, body(reads(BALANCE))))
    assert last.body == after.to_bytes(4, "little")


@cocotb.test()
async def long_work_is_not_taken_for_silence(core: Any) -> None:
    """The board says that it is busy, for many more tries than a dead port gets."""
    link = await Line(core).start()
    await check(link, np.concatenate([writes(WAIT, 60_000), reads(1), reads(BALANCE)]))
    assert link.repeats > 12


@cocotb.test()
async def a_busy_board_takes_no_new_work_but_can_be_reset(core: Any) -> None:
    """It also still says what it is."""
    line = Line(core)
    link = await line.start()
    _, after = audit(writes(WAIT, 1 << 23), await balance(link))
    await line.ask(Frame(Request.RESET, 0))
    assert await line.ask(Frame(Request.RUN, 1, body(writes(WAIT, 1 << 23), writes(1, 1)))) == []
    assert await line.ask(Frame(Request.RUN, 2, body(writes(2, 2)))) == [Frame(Reply.BUSY, 1)]
    link = await bridge(Link)(line)
    await bridge(link.reset)()
    assert await balance(link) == after


@cocotb.test()
@cocotb.parametrize(during=["request", "work", "reply"])
async def a_reset_in_mid_frame_is_reported(core: Any, during: str) -> None:
    """The host is told, the retry does not run, and the board can be claimed again."""
    line = Line(core)
    link = await line.start()
    requests = np.concatenate([writes(WAIT, 400), reads(1, 4)])
    ran = {"request": 0, "work": 1, "reply": len(requests)}[during]
    _, after = audit(requests[:ran], await balance(link))
    sent = len(Frame(Request.RUN, 0, body(requests)).encode())
    moment = {
        "request": line.rng.uniform(1, sent - 2),
        "work": sent + 3,
        "reply": sent + line.rng.uniform(9, 25),
    }
    cocotb.start_soon(line.reset_board(round(moment[during] * BYTE_NS)))
    try:
        await bridge(link.transact)(requests)
    except Failure as failure:
        assert "the board was reset" in str(failure)
    else:
        raise AssertionError("the reset went unnoticed")
    await bridge(link.reset)()
    assert await balance(link) == after


@cocotb.test()
async def frames_that_no_driver_sends_do_no_harm(core: Any) -> None:
    """One too long is dropped. One cut off at any byte, or with a read too many, is refused. None is run."""
    line = Line(core)
    link = await line.start()
    before, most = await balance(link), BUFFER_BYTES // WORD_BYTES
    await line.ask(Frame(Request.RESET, 0))
    assert await line.ask(Frame(Request.RUN, 1, body(writes(1, np.arange(22)))), Frame(0, 1)) == []
    first, second = body(writes(8, 1)), body(writes(9, [1, 2]))
    torn = [first + second[:kept] for kept in (1, 4, 5, 8, 9, 12)]
    for sequence, bursts in enumerate([*torn, first + body(reads(8, most + 1))], 1):
        refusal = Frame(Reply.REFUSED, sequence, bytes([VERSION]))
        assert await line.ask(Frame(Request.RUN, sequence, bursts)) == [refusal]
    assert await line.ask(Frame(Request.RUN, sequence)) == [refusal]
    [reply] = await line.ask(Frame(Request.RUN, sequence + 1, body(reads(BALANCE, most))))
    assert reply == Frame(Reply.DONE, sequence + 1, before.to_bytes(WORD_BYTES, "little") * most)
