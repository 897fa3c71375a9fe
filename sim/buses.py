"""A cocotb test of a package behind a memory bus, with cocotbext's master for that bus as the CPU."""

import itertools
from collections.abc import Awaitable, Callable
from typing import Any

import cocotb
import numpy as np
from cocotb.triggers import with_timeout
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from cocotbext.wishbone.driver import WBOp, WishboneMaster

from aplysia.boards.package.streams import BEAT
from aplysia.hdl.buses import BYTE_LANES
from aplysia.sim.axis import PATIENCE_NS, Setting

Access = Callable[[int, bytes | None], Awaitable[bytes | None]]
"""Writes some bytes of a register, or with None reads it. The result is None if the bus reports an error."""

_WISHBONE_ACK = 1
_WISHBONE_PORTS = {"cyc": "cyc_i", "stb": "stb_i", "we": "we_i", "adr": "adr_i", "sel": "sel_i"}
_WISHBONE_PORTS |= {"datwr": "dat_i", "datrd": "dat_o", "ack": "ack_o", "err": "err_o"}


def _axi_lite(setting: Setting) -> Access:
    wrapper = setting.wrapper
    master = AxiLiteMaster(AxiLiteBus.from_prefix(wrapper, "s_axi"), wrapper.clk, *setting.reset)
    writer, reader = master.write_if, master.read_if
    for channel in (writer.aw_channel, writer.w_channel, reader.ar_channel):
        channel.set_pause_generator(setting.pauses(setting.idle))
    for channel in (writer.b_channel, reader.r_channel):
        channel.set_pause_generator(setting.pauses(setting.stall))

    async def access(address: int, data: bytes | None) -> bytes | None:
        at = address * BYTE_LANES
        done = await (master.read(at, BYTE_LANES) if data is None else master.write(at, data))
        return None if done.resp != AxiResp.OKAY else done.data if data is None else b""

    return access


def _wishbone(setting: Setting) -> Access:
    master = WishboneMaster(setting.wrapper, "wb", setting.wrapper.clk, signals_dict=_WISHBONE_PORTS)
    pauses = setting.pauses(setting.idle)

    async def access(address: int, data: bytes | None) -> bytes | None:
        word, lanes = (None, BYTE_LANES) if data is None else (int.from_bytes(data, "little"), len(data))
        [done] = await master.send_cycle([WBOp(address, word, idle=int(next(pauses)), sel=2**lanes - 1)])
        if done.ack != _WISHBONE_ACK:
            return None
        return int(done.datrd).to_bytes(BYTE_LANES, "little") if data is None else b""

    return access


@cocotb.test()
async def reads_the_models_words_and_refuses_part_of_one(wrapper: Any) -> None:
    """Some writes come twice, first with too few bytes. The model sees only the second."""
    setting = Setting(wrapper)
    access = {"axi-lite": _axi_lite, "wishbone": _wishbone}[setting.package.bus](setting)
    await setting.start()
    expected, shortened = iter(setting.beats("outputs")), itertools.cycle([0, 1, 0, 0, 2, 0, 0, 3])
    for number, beat in enumerate(setting.beats("inputs")):
        request = BEAT.from_bits(int.from_bytes(beat, "little"))
        data = np.array(request.data, "<u4").tobytes() if request.write else None
        if data and (kept := next(shortened)):
            seen = await with_timeout(access(request.address, data[:kept]), PATIENCE_NS, "ns")
            assert seen is None, f"request {number} was taken with {kept} bytes"
        seen = await with_timeout(access(request.address, data), PATIENCE_NS, "ns")
        assert seen == (b"" if data else next(expected)), f"request {number} gave {seen!r}"
    assert next(expected, None) is None
