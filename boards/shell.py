"""The part of a bitstream that no simulator sees: the PLL and the pins."""

import math
from typing import Any

from amaranth import ClockDomain, Elaboratable, Module, ResetSignal
from amaranth.lib import io

from aplysia.boards.board import Board
from aplysia.boards.families import Pll
from aplysia.hdl.board import BoardCore, PowerOnReset

SETTLING_MICROSECONDS = 15
"""An iCE40's block RAM reads zeros for about 3 microseconds after configuration. Amaranth allows 15."""


class Shell(Elaboratable):
    """`core` on the board's pins, clocked by the PLL and held in reset until that is steady."""

    def __init__(self, core: BoardCore, board: Board, pll: Pll) -> None:
        self._core, self._board, self._pll = core, board, pll

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = sync = ClockDomain()
        m.submodules.core = core = self._core
        m.submodules.start = start = PowerOnReset(cycles=math.ceil(SETTLING_MICROSECONDS * self._pll.mhz))
        oscillator = platform.request(platform.default_clk, dir="-")
        self._board.family.add_pll(m, self._pll, oscillator, sync.clk, start.locked)
        m.d.comb += ResetSignal().eq(start.reset)

        uart = platform.request("uart", dir="-")
        m.submodules.rx = rx = io.Buffer("i", uart.rx)
        m.submodules.tx = tx = io.Buffer("o", uart.tx)
        m.d.comb += [core.rx.eq(rx.i), tx.o.eq(core.tx)]
        for number, lit in enumerate(core.leds):
            if ("led", number) in platform.resources:
                m.submodules[f"led_{number}"] = led = io.Buffer("o", platform.request("led", number, dir="-"))
                m.d.comb += led.o.eq(lit)
        platform.add_resources(self._board.pulled)
        for pin in self._board.pulled:
            m.submodules += io.Buffer("i", platform.request(pin.name, pin.number, dir="-"))
        return m
