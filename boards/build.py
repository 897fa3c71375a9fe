"""From a design and a board to a bitstream that meets its clock, or to a Vivado project."""

from pathlib import Path
from typing import Any

from aplysia.boards import flow
from aplysia.boards.board import Board
from aplysia.boards.core import board_core, check_baud
from aplysia.boards.designs import AnyDesign
from aplysia.boards.families import TOP, OpenFamily, Pll, Resources
from aplysia.boards.families.xilinx import REFUSE_NEGATIVE_SLACK
from aplysia.boards.shell import Shell
from aplysia.golden.errors import Failure
from aplysia.hdl.elaborating import elaborating

VIVADO_FILES = tuple(f"{TOP}.{suffix}" for suffix in ("v", "xdc", "tcl"))


def clocking(board: Board, mhz: float, baud: int | None) -> tuple[Pll, int]:
    """The PLL's fastest setting up to `mhz`, and the link's rate: `baud`, or the board's own."""
    pll = board.family.pll(board.platform().default_clk_frequency / 1e6, mhz)
    baud = board.baud if baud is None else baud
    check_baud(baud, pll.mhz)
    return pll, baud


class Build:
    """A design on a board, clocked as `clocking` says."""

    @elaborating()
    def __init__(
        self,
        design: AnyDesign,
        board: Board,
        mhz: float,
        baud: int | None = None,
    ) -> None:
        pll, self.baud = clocking(board, mhz, baud)
        self.board, self.mhz = board, pll.mhz
        self._platform: Any = board.platform()
        family = board.family
        core = board_core(
            design, board=board.name, mhz=pll.mhz, baud=self.baud, buffer_bytes=family.block_ram_bytes
        )
        shell = Shell(core, board, pll)
        plan = self._platform.prepare(shell, TOP, emit_src=False, script_after_route=REFUSE_NEGATIVE_SLACK)
        self._files: dict[str, str] = plan.files

    def vivado_project(self) -> dict[str, str]:
        """The text of each file, for a board that only Vivado can build for."""
        return {name: self._files[name] for name in VIVADO_FILES}

    def count(self) -> Resources:
        """Synthesise and pack the design, and return what it uses."""
        return flow.count(*self._synthesised())

    def route(self, seed: int = 1) -> flow.Layout:
        """Place and route the design. Raises `Failure` if it does not fit."""
        synthesised = self._synthesised()
        try:
            return flow.route(*synthesised, self.mhz, seed)
        except Failure:
            used = self.count()
            if lacking := self.board.shortfall(used):
                raise Failure(f"the design does not fit: {lacking}", **used._asdict()) from None
            raise

    def bitstream(self, layout: flow.Layout) -> Path:
        """The bitstream, in the cache. Raises `Failure` if the layout misses the clock."""
        if layout.fmax_mhz < self.mhz:
            raise Failure(
                f"the design misses timing: it reaches {layout.fmax_mhz:.2f} MHz of {self.mhz:.2f}, from "
                f"{layout.critical_path}; lower --mhz or try another --placement-seed "
                f"(see {layout.folder / flow.ROUTE_LOG})",
                fmax_mhz=layout.fmax_mhz,
                **layout.used._asdict(),
            )
        return flow.pack(layout, self._family, self._platform)

    @property
    def _family(self) -> OpenFamily:
        assert isinstance(self.board.family, OpenFamily)
        return self.board.family

    def _synthesised(self) -> tuple[Path, str, OpenFamily, Any]:
        netlist = flow.synthesise(self._files[flow.SOURCE], self._family)
        return netlist, self._files[self._family.constraints], self._family, self._platform
