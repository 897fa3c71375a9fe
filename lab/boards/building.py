"""`aplysia build` from Python: a design for a board, into a folder, with its figures."""

import json
import logging
from pathlib import Path
from typing import Any

from aplysia.boards import catalog, flow
from aplysia.boards.board import Board
from aplysia.boards.build import VIVADO_FILES, Build, clocking
from aplysia.boards.core import MIN_BAUD
from aplysia.boards.designs import AnyDesign
from aplysia.boards.estimate import estimate
from aplysia.boards.families import OpenFamily, Resources
from aplysia.boards.ports import BAUD_RATES
from aplysia.golden.errors import Failure, InputError, whole_number
from aplysia.hdl.link.uart import MIN_CYCLES_PER_BIT
from aplysia.lab.files import refuse_to_replace, results_folder, write_together
from aplysia.sim.model_bus import ModelBus

RECORD, RECORD_VERSION = "build.json", 1
OWN_BOARD = "aplysia_board.py"
"""A copy of the file of a user's own board."""
_MARGIN = 0.92
_log = logging.getLogger(__name__)


def build(
    design: AnyDesign,
    board: Board,
    *,
    mhz: float | None = None,
    baud: int | None = None,
    placement_seed: int = 1,
    out: Path | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Write a bitstream or a Vivado project, and `RECORD`, which holds the figures returned.

    Raises `Failure`, and leaves no bitstream, if the design does not fit or misses its clock. One with
    neither a preset nor `mhz`, such as a network's core, first gets a second try at a slower clock.
    """
    routable = isinstance(board.family, OpenFamily)
    names = [board.family.bitstream, RECORD, *([flow.ROUTE_LOG] if routable else VIVADO_FILES)]
    own = {OWN_BOARD: board.source} if board.source else {}
    earlier = [out / name for name in names] if out else []
    refuse_to_replace(earlier, force)
    whole_number("the placement seed", placement_seed, 1, 2**31 - 1)
    untried = mhz is None and design.name not in board.presets
    mhz = board.preset(design.name, vars(design.params)).mhz if mhz is None else mhz
    clocking(board, mhz, baud)  # refuses before any hardware is made, which Amaranth would warn is unused
    guess = estimate(design, board.family, board.capacity.block_rams)
    for path in earlier:  # or a failed build would leave the last one's bitstream to be flashed
        path.unlink(missing_ok=True)
    if (routable or guess.at_least) and (lacking := board.shortfall(Resources(0, guess.used.block_rams, 0))):
        raise Failure(f"the design does not fit: {lacking}", block_rams=guess.used.block_rams)
    _log.info("elaborating the design")
    job = Build(design, board, mhz, baud)
    layout = job.route(placement_seed) if routable else None
    if layout and untried and layout.fmax_mhz < job.mhz:
        _log.info("it reaches %.1f MHz, so it is routed again with a slower clock", layout.fmax_mhz)
        job = Build(design, board, *_slower(board, layout.fmax_mhz, baud))
        layout = job.route(placement_seed)
    figures: dict[str, Any] = {"version": RECORD_VERSION, "processor": design.name}
    figures["params"] = vars(design.params)
    figures |= {"board": board.name, "clock_mhz": job.mhz, "baud": job.baud, "own_board": bool(own)}
    if layout:
        bitstream = job.bitstream(layout)
        _log.info("counting cycles")
        done = design.work(ModelBus(design.cycle_model()))
        figures |= {"placement_seed": placement_seed, "fmax_mhz": layout.fmax_mhz, **layout.used._asdict()}
        figures |= {"critical_path": layout.critical_path, "counted": done._asdict()}
        figures |= {**done.rates(layout.fmax_mhz), "at_clock": done.rates(job.mhz)}
        files = {
            bitstream.name: bitstream.read_bytes(),
            flow.ROUTE_LOG: (layout.folder / flow.ROUTE_LOG).read_bytes(),
        }
    else:  # nothing is routed, so there is nothing to report
        figures |= dict.fromkeys(("fmax_mhz", "luts", "block_rams", "synapse_ops_per_second"))
        figures |= dict.fromkeys(f"{unit}_per_second" for unit in (design.unit, *design.other_units))
        files = {name: text.encode() for name, text in job.vivado_project().items()}

    folder = results_folder(out, "build", names, force)
    write_together(folder, {**files, **own, RECORD: json.dumps(figures, indent=2).encode()})
    return {**figures, "out": str(folder)}


def _slower(board: Board, reached: float, baud: int | None) -> tuple[float, int]:
    """A clock that leaves room for another route's luck, and a baud rate that suits it."""
    mhz = clocking(board, _MARGIN * reached, MIN_BAUD)[0].mhz
    usual = (rate for rate in BAUD_RATES if rate <= min(board.baud, mhz * 1e6 / MIN_CYCLES_PER_BIT))
    return _MARGIN * reached, baud or max(usual)


def built(path: Path, board_name: str | None = None) -> tuple[Board, Path]:
    """The board and bitstream of a build's folder, or of a bitstream in one or for `board_name`."""
    record = (path if path.is_dir() else path.parent) / RECORD
    path.stat()
    board = None if board_name is None else catalog.find(board_name)
    if record.exists():
        try:
            saved = json.loads(record.read_bytes())
            recorded = str(saved["board"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{record}: it does not say which board it is for") from None
        if (version := saved.get("version")) != RECORD_VERSION:
            raise InputError(f"{record}: format version {version}, but this release reads {RECORD_VERSION}")
        if board is None:
            if not saved.get("own_board") and recorded not in catalog.names():
                raise InputError(f"{record}: there is no board {recorded!r}")
            board = catalog.find(str(record.with_name(OWN_BOARD)) if saved.get("own_board") else recorded)
        if board.name != recorded:
            raise InputError(f"{path} was built for {recorded}, not for {board.name}")
    if board is None:
        raise InputError(f"{path} has no {RECORD} with it, so name its board with --board")
    bitstream = path / board.family.bitstream if path.is_dir() else path
    if not bitstream.exists():
        hint = "" if isinstance(board.family, OpenFamily) else "; run Vivado on the project first"
        raise InputError(f"{bitstream} does not exist{hint}")
    if bitstream.suffix != Path(board.family.bitstream).suffix:
        raise InputError(
            f"{bitstream} is not a bitstream for {board.name}, which would be {board.family.bitstream}"
        )
    return board, bitstream
