"""The `board` engine: a port, and the check that the board on it holds the right design."""

import contextlib
from collections.abc import Mapping
from typing import Any, Self, TypeVar

from aplysia.boards.designs import describe, design, processor_name
from aplysia.boards.link import Link
from aplysia.boards.ports import connect, ports_here
from aplysia.golden.design import Design
from aplysia.golden.errors import Failure, InputError
from aplysia.golden.temperon.params import TemperonParams

Params = TypeVar("Params", bound=Design)

SIMULATED = "sim://"
"""By itself, a port with a simulated board that holds whichever design is asked for."""


class OnBoard(str):
    """The engine name `board`, with the port to use. Give it wherever an engine's name is taken."""

    port: str
    baud: int | None

    def __new__(cls, port: str | None, baud: int | None = None) -> Self:
        if not port:
            raise InputError(f"a board needs --port: {ports_here()}, and {SIMULATED} is a simulated board")
        engine = super().__new__(cls, "board")
        engine.port, engine.baud = port, baud
        return engine

    def __getnewargs__(self) -> tuple[str, int | None]:  # type: ignore[override]
        return self.port, self.baud


def attach(engine: str, params: Design | None = None) -> Link:
    """The link to the engine's board, which is left undisturbed. A design other than `params` is refused."""
    board = engine if isinstance(engine, OnBoard) else OnBoard(None)
    port = board.port
    if port.startswith(SIMULATED):
        from aplysia.sim.protocol_sim import url

        if port == SIMULATED:
            port = url(params or design("temperon", {}))
    with contextlib.ExitStack() as on_failure:
        link = on_failure.enter_context(contextlib.closing(connect(port, board.baud)))
        if params is not None and (held := held_design(link)) != params:
            raise _wrong_design(link, f"it holds {describe(held)}, not {describe(params)}")
        on_failure.pop_all()
    return link


def open_board(engine: str, params: Design) -> Link:
    """A `Bus` to the engine's board, which must hold `params`, with its processor freshly reset."""
    link = attach(engine, params)
    try:
        link.reset()
    except BaseException:
        link.close()
        raise
    return link


def held_design(link: Link) -> Design:
    """The design that a board says it holds."""
    try:
        params = design(link.identity.processor, link.identity.params)
    except InputError as error:
        raise _wrong_design(link, f"another release of aplysia built it ({error})") from None
    if vars(params) != link.identity.params:
        raise _wrong_design(link, "another release of aplysia built it")
    return params


def design_on(engine: str, default: Params) -> Params:
    """The design to work with: the board's own if the engine is a board, and otherwise `default`."""
    if engine != "board" or getattr(engine, "port", None) == SIMULATED:
        return default
    with contextlib.closing(attach(engine)) as link:
        held = held_design(link)
        if not isinstance(held, type(default)):
            raise _wrong_design(link, f"it holds {describe(held)}, not a {processor_name(default)}")
    return held


def with_board_sizes(engine: str, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """A Temperon's `chosen` settings, and the sizes of the engine's board for any that they leave open.

    Only sizes are taken over. A rule that differs must be refused, not adopted.
    """
    default = TemperonParams()
    held = design_on(engine, default)
    if held is default or chosen.get("cells", held.cells) not in (held.cells, [held.cells]):
        return dict(chosen)
    return {name: getattr(held, name) for name in ("cells", "lanes", "weight_bits")} | dict(chosen)


def _wrong_design(link: Link, cause: str) -> Failure:
    message = (
        f"{link.port.name}: wrong design: {cause}; `aplysia build` and `aplysia flash` put another there"
    )
    return Failure(message, diagnosis="wrong design")
