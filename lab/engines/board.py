"""The `board` engine: a port, and the check that the board on it holds the right design."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

from aplysia.boards.designs import AnyDesign, choose
from aplysia.boards.link import Link
from aplysia.boards.ports import connect, ports_here
from aplysia.golden.errors import Failure, InputError
from aplysia.lab.engines import Engine, EngineOptions

SIMULATED = "sim://"
"""By itself, a port with a simulated board that holds whichever design is asked for.

Followed by a design's name and no parameters, it holds whichever design of that name is asked for.
"""


@dataclass(unsafe_hash=True)
class OnBoard(Engine):
    """An FPGA board on a serial port, such as `OnBoard("/dev/ttyUSB1")`. Give it as any `engine`.

    The port `sim://` is a simulated board. Without a `baud`, the usual rates are tried.
    """

    port: str
    baud: int | None = None
    _reserved: Link | None = field(default=None, init=False, repr=False, compare=False)

    name, pace, is_shared = "board", 1 << 21, True

    def __post_init__(self) -> None:
        if not self.port:
            raise InputError(f"a board needs --port: {ports_here()}, and {SIMULATED} is a simulated board")

    def bus(self, design: AnyDesign, options: EngineOptions) -> Link:
        with ExitStack() as on_failure:
            link = on_failure.enter_context(closing(self.attach(design)))
            link.reset()
            on_failure.pop_all()
        return link

    @property
    def _made_to_order(self) -> bool:
        return self.port.startswith(SIMULATED) and "?" not in self.port

    def sizes(self, kind: type[AnyDesign], chosen: Mapping[str, Any]) -> dict[str, Any]:
        with self.reserved():
            if (link := self._reserved) is None:
                return dict(chosen)
            if not isinstance(held := held_design(link), kind):
                raise _wrong_design(link, f"it holds {held}, not a {kind.name}")
            own = {name: getattr(held.params, name) for name in kind.sizes}
            for name, size in own.items():
                if chosen.get(name, size) not in (size, [size]):  # a sweep gives lists
                    raise _wrong_design(link, f"it holds {held}, not one with {name}={chosen[name]}")
        return own | dict(chosen)

    def holds(self, kind: type[AnyDesign]) -> bool:
        with self.reserved():
            link = self._reserved
            return kind.name == (link.identity.processor if link else self.port.removeprefix(SIMULATED))

    @contextmanager
    def reserved(self) -> Iterator[None]:
        if self._reserved or self._made_to_order:
            yield
            return
        self._reserved = self.attach()
        try:
            yield
        finally:
            if self._reserved:
                self._reserved.close()
            self._reserved = None

    def attach(self, design: AnyDesign | None = None) -> Link:
        """Open the link to the board without resetting it. A board that lacks `design` is refused."""
        port = self.port
        if port.startswith(SIMULATED):
            from aplysia.sim.protocol_sim import url

            if port == SIMULATED or (design and port == SIMULATED + design.name):
                port = url(design or choose("temperon", {}))
        link, self._reserved = self._reserved or connect(port, self.baud), None
        with ExitStack() as on_failure:
            on_failure.callback(link.close)
            if design and (held := held_design(link)).params != design.params:
                raise _wrong_design(link, f"it holds {held}, not {design}")
            on_failure.pop_all()
        return link


def held_design(link: Link) -> AnyDesign:
    """The design that a board says it holds."""
    try:
        design = choose(link.identity.processor, link.identity.params)
    except InputError as error:
        raise _wrong_design(link, f"another release of aplysia built it ({error})") from None
    if (
        design.revision != link.identity.revision
        or not vars(design.params).items() >= link.identity.params.items()
    ):
        raise _wrong_design(link, "another release of aplysia built it")
    return design


def _wrong_design(link: Link, cause: str) -> Failure:
    message = (
        f"{link.port.name}: wrong design: {cause}; `aplysia build` and `aplysia flash` put another there"
    )
    return Failure(message, diagnosis="wrong design")
