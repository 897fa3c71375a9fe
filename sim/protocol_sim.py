"""The pyserial URL `sim://PROCESSOR?NAME=VALUE&...`, which opens a simulated board.

The names are the design's parameters, `baud` and `simulator`. pyserial finds this file by its name.
"""

import urllib.parse
import weakref
from collections.abc import MutableMapping
from typing import Any

import serial

from aplysia.boards.core import MIN_BAUD
from aplysia.boards.designs import AnyDesign, choose
from aplysia.golden.errors import InputError, whole_number
from aplysia.sim.board import BAUD, SimulatedBoard
from aplysia.sim.checker import tools

serial.protocol_handler_packages.append(__package__)

_SWITCHES = {"true": True, "false": False}
_designs: MutableMapping[object, AnyDesign] = weakref.WeakValueDictionary()
"""Those that have a URL. A design may power up with more than its parameters say, such as a network."""


def url(design: AnyDesign) -> str:
    """The URL of a simulated board that holds a design."""
    values = {name: str(value).lower() for name, value in vars(design.params).items()}
    _designs[design.params] = design
    return f"sim://{design.name}?{urllib.parse.urlencode(values)}"


def _value(text: str) -> float:
    if text in _SWITCHES:
        return _SWITCHES[text]
    return int(text) if text.isdecimal() else float(text)


class Serial(serial.SerialBase):
    """A `SimulatedBoard` as one of pyserial's ports. It powers up when the port opens."""

    def open(self) -> None:
        """Start the simulator."""
        parts = urllib.parse.urlsplit(str(self.port).lower())
        settings = dict(urllib.parse.parse_qsl(parts.query, keep_blank_values=True))
        simulator = settings.pop("simulator", None) or tools.fastest()
        if simulator not in tools.SIMULATORS:
            raise InputError(f"{self.port}: the simulator must be one of {', '.join(tools.SIMULATORS)}")
        try:
            values = {name: _value(text) for name, text in settings.items()}
        except ValueError:
            raise InputError(f"{self.port}: each value must be a number, true or false") from None
        baud = whole_number("baud", values.pop("baud", BAUD), MIN_BAUD, 10**8)
        design = _designs.get((named := choose(parts.netloc, values)).params, named)
        self.board = SimulatedBoard(simulator, design.as_built(), baud=baud)
        self.name = f"sim://{parts.netloc}"
        self.now = self.board.now
        self.is_open = True
        self._reconfigure_port()

    def _reconfigure_port(self) -> None:
        self.board.baudrate = self.baudrate

    @property
    def in_waiting(self) -> int:
        """How many bytes have arrived."""
        return self.board.in_waiting

    def read(self, size: int = 1) -> bytes:
        """Simulate until that many bytes have come, or the line has long been idle."""
        return self.board.read(size)

    def write(self, data: Any, /) -> int:
        """Queue bytes for the board."""
        return self.board.write(bytes(data))

    def close(self) -> None:
        """End the simulation."""
        if self.is_open:
            self.is_open = False
            self.board.close()
