"""The UART's contract at rates that the link's own bench does not use."""

import contextlib

import numpy as np
import pytest

from aplysia.hdl.link.uart import Receiver, Transmitter
from aplysia.sim.checker.player import open_player
from aplysia.sim.checker.rig import Rig

MESSAGE = [0x00, 0xFF, 0x55, 0xAA, 0x80, 0x01, 0x7F, 0xFE] * 3


def levels(message):
    return np.array([bit for byte in message for bit in (0, *(byte >> n & 1 for n in range(8)), 1)])


def stretched(bits, cycles_per_bit):
    return bits[(np.arange(int(len(bits) * cycles_per_bit)) / cycles_per_bit).astype(int)]


def received(cycles_per_bit, line):
    uart = Receiver(cycles_per_bit=cycles_per_bit)
    rig = Rig(uart, {"rx": uart.rx}, {"valid": uart.o.valid, "byte": uart.o.payload})
    with contextlib.closing(open_player("amaranth", lambda: rig)) as player:
        seen = player.play({"rx": np.pad(line, 20, constant_values=1)})
    return seen["byte"][seen["valid"] == 1].tolist()


@pytest.mark.parametrize("cycles_per_bit", [8, 13.25])
@pytest.mark.parametrize("error", [-0.03, 0.03])
def test_gapless_bytes_may_be_three_per_cent_out(cycles_per_bit, error):
    assert received(cycles_per_bit, stretched(levels(MESSAGE), cycles_per_bit * (1 + error))) == MESSAGE


def test_a_glitch_and_a_low_stop_bit_give_no_byte():
    glitch, idle, broken = [0] * 3, [1] * 100, stretched(np.append(levels([0x12])[:-1], 0), 8)
    assert received(8, np.concatenate([glitch, idle, broken, idle, stretched(levels([0x34]), 8)])) == [0x34]


@pytest.mark.parametrize("cycles_per_bit", [8, 13.25])
def test_bytes_leave_without_gaps_at_the_right_rate(cycles_per_bit):
    uart = Transmitter(cycles_per_bit=cycles_per_bit)
    rig = Rig(uart, {"valid": uart.i.valid, "byte": uart.i.payload}, {"tx": uart.tx})
    with contextlib.closing(open_player("amaranth", lambda: rig)) as player:
        tx = player.play({"valid": np.ones(2000), "byte": np.full(2000, 0x55)})["tx"]
    bits = np.diff(np.flatnonzero(np.diff(tx)))  # 0x55 changes level at every bit, start and stop included
    assert np.abs(bits - cycles_per_bit).max() < 1
    assert bits.mean() == pytest.approx(cycles_per_bit, rel=0.003)
