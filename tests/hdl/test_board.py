"""The board core without a host, and its reset."""

import contextlib
import json

import numpy as np
import pytest
from amaranth import ClockSignal, Instance, ResetSignal
from amaranth.back import rtlil

from aplysia.boards import flow
from aplysia.boards.core import BEATS_PER_SECOND, board_core
from aplysia.boards.families import TOP
from aplysia.boards.families.ice40 import Ice40
from aplysia.boards.link import Link
from aplysia.golden.bus import reads, writes
from aplysia.hdl.board import PowerOnReset
from aplysia.sim import netlist
from aplysia.sim.board import SimulatedBoard
from aplysia.sim.checker.player import open_player
from aplysia.sim.checker.rig import Rig
from aplysia.sim.link.ledger import BALANCE, LEDGER, ROUTINE, audit, random_requests

BAUD = 9600
BEAT = 8 * BAUD // BEATS_PER_SECOND


def test_reset_lasts_until_the_lock_has_been_steady_and_returns_if_it_is_lost():
    start = PowerOnReset(cycles=20)
    locked = np.repeat([0, 1, 0, 1, 0, 1], [50, 19, 1, 100, 1, 20])
    with contextlib.closing(
        open_player("amaranth", lambda: Rig(start, {"locked": start.locked}, {"reset": start.reset}))
    ) as player:
        reset = player.play({"locked": locked})["reset"]
    assert reset[: 70 + 20].all() and not reset[70 + 45 : 170].any() and reset[170 + 5 :].all()


def test_the_routine_plays_until_a_host_claims_the_board_and_again_after_a_reset():
    with contextlib.closing(SimulatedBoard("icarus", LEDGER, baud=BAUD)) as board:
        leds = board.run(3 * BEAT)["leds"]
        changes = np.flatnonzero(np.diff(leds)) + 1
        assert leds[changes].tolist() == audit(np.tile(ROUTINE, 3))[0]
        assert np.allclose(np.diff(changes), BEAT, atol=20)

        link = Link(board)
        link.reset()
        [word] = link.transact(writes(np.arange(20), 5), reads(BALANCE)).tolist()
        board.run(2 * BEAT)
        assert link.transact(reads(BALANCE)).tolist() == [word]

        board.run(1, reset=True)
        leds = board.run(BEAT + 200)["leds"]
        assert leds[leds != 0][0] == audit(ROUTINE, word)[1] % 256


def synthesised():
    core = board_core(LEDGER, board="", mhz=8e-6 * BAUD, baud=BAUD, buffer_bytes=Ice40.block_ram_bytes)
    file = flow.synthesise(rtlil.convert(core, TOP, emit_src=False), Ice40())
    cells = netlist.Netlist(json.loads(file.read_text())["modules"][TOP], "ice40")
    sources = {"cells.v": netlist.cell_models("ice40"), "netlist.v": cells._verilog()}
    chip = Instance(
        TOP, i_clk=ClockSignal(), i_rst=ResetSignal(), i_rx=core.rx, o_tx=core.tx, o_leds=core.leds
    )
    return Rig(chip, {"rx": core.rx}, {"tx": core.tx, "leds": core.leds}, sources)


@pytest.mark.signoff
def test_the_cores_ice40_netlist_plays_its_routine_says_what_it_is_and_carries_requests():
    with contextlib.closing(SimulatedBoard(open_player("icarus", synthesised), LEDGER, baud=BAUD)) as board:
        assert board.run(BEAT // 2)["leds"][-1] == audit(ROUTINE)[1]
        link = Link(board)
        assert (link.identity.processor, link.identity.request_bytes) == ("ledger", 476)
        link.reset()
        [word] = link.transact(reads(BALANCE)).tolist()
        requests = np.concatenate(
            [
                writes(1, np.arange(120) * 0x0101_0101),
                reads(2, 130),
                random_requests(np.random.default_rng(0), 20),
            ]
        )
        assert link.transact(requests).tolist() == audit(requests, word)[0] and link.repeats == 0
