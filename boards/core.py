"""Puts a design behind the host link, for a bitstream or for the simulated board."""

import dataclasses

from aplysia.boards.designs import AnyDesign
from aplysia.golden.errors import whole_number
from aplysia.golden.link import Identity, batches
from aplysia.hdl.board import BoardCore
from aplysia.hdl.link.link import ROUTINE_BYTES, Link, request_bytes
from aplysia.hdl.link.uart import MIN_CYCLES_PER_BIT

BEATS_PER_SECOND = 8
MIN_BAUD = 9600


def check_baud(baud: int, mhz: float) -> None:
    """Refuse a rate that the link cannot keep at that clock."""
    most = int(mhz * 1e6 / MIN_CYCLES_PER_BIT)
    whole_number(f"at {mhz:.4g} MHz, the baud rate", baud, MIN_BAUD, most)


def board_core(design: AnyDesign, *, board: str, mhz: float, baud: int, buffer_bytes: int) -> BoardCore:
    """The core for a clock of `mhz`, and a rate that `check_baud` allows."""
    hertz = mhz * 1e6
    identity = Identity(
        processor=design.name,
        params=dataclasses.asdict(design.params),
        revision=design.revision,
        board=board,
        mhz=mhz,
        request_bytes=request_bytes(buffer_bytes),
        reply_bytes=buffer_bytes,
    )
    routine = b"".join(batch.body for batch in batches(design.routine(), ROUTINE_BYTES, buffer_bytes))
    link = Link(cycles_per_bit=hertz / baud, depth=buffer_bytes, identity=identity.encode(), routine=routine)
    return BoardCore(design.hardware(), link, cycles_per_beat=round(hertz / BEATS_PER_SECOND))
