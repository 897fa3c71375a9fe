"""A routed design's longest path, with the delays that nextpnr leaves out.

nextpnr ignores any path through a pin for which it has no figure, so the clock that it reports can be one at
which the design computes wrongly. It does write every wire's delay, and the cells' that it knows, to an SDF
file. A family adds the rest, and the paths are added up again here.
"""

import graphlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

CLOCK = "CLK"
"""As an arc's start it makes a register's output delay, and as its end a set-up time."""

_IS_CLOCK = re.compile(r"[RW]?CLK[AB]?|CLOCK")
_SLOWEST = r" \([\d.]+:[\d.]+:([\d.]+)\)"
_WIRE = re.compile(rf"\(INTERCONNECT (\S+)/(\S+) (\S+)/(\S+){_SLOWEST}")
_ARC = re.compile(rf"\(IOPATH (\S+) (\S+){_SLOWEST}")
_SETUP = re.compile(rf"\(SETUPHOLD \(posedge (\S+)\) \(posedge (\S+)\){_SLOWEST}")
_CELL = re.compile(r'(\w+)"\)\s*\(INSTANCE (\S*)\)')

Pin = tuple[str, str]
"""A cell's name and the name of one of its pins."""


class Arc(NamedTuple):
    """A delay inside a cell, from each pin that one pattern matches to each that another does."""

    start: str
    end: str
    ns: float


class TimedPath(NamedTuple):
    """A path between two registers, by their cells."""

    ns: float
    first: str
    last: str


def longest_path(sdf: str, missing: Callable[[str, str], Iterable[Arc]]) -> TimedPath:
    """The longest path in nextpnr's SDF, with the arcs that `missing` gives for each cell's kind and name.

    There must be one clock. It is taken to reach every cell at once, as on these chips' global wires.
    """
    wires, *cells = sdf.replace("\\", "").split('(CELLTYPE "')[1:]
    into: dict[Pin, list[tuple[Pin, float]]] = defaultdict(list)
    pins: dict[str, set[str]] = defaultdict(lambda: {CLOCK})
    for driver, output, reader, pin, ps in _WIRE.findall(wires):
        if not _IS_CLOCK.fullmatch(pin):
            into[reader, pin].append(((driver, output), float(ps) / 1000))
            pins[driver].add(output)
            pins[reader].add(pin)

    setups: list[tuple[Pin, float]] = []
    for text in cells:
        kind, cell = _CELL.findall(text)[0]
        arcs = [
            (start, end, float(ps) / 1000) for start, end, ps in _ARC.findall(text) + _SETUP.findall(text)
        ]
        for arc in missing(kind, cell):
            starts, ends = ([pin for pin in pins[cell] if re.fullmatch(side, pin)] for side in arc[:2])
            arcs += [(start, end, arc.ns) for start in starts for end in ends]
        for start, end, ns in arcs:
            if _IS_CLOCK.fullmatch(end):
                setups.append(((cell, start), ns))
            else:
                into[cell, end].append(((cell, start), ns))

    arrivals: dict[Pin, tuple[float, str]] = {}
    order = graphlib.TopologicalSorter({pin: [source for source, _ in arcs] for pin, arcs in into.items()})
    for cell, pin in order.static_order():
        timed = [(arrivals[source], ns) for source, ns in into.get((cell, pin), ()) if source in arrivals]
        if _IS_CLOCK.fullmatch(pin):
            arrivals[cell, pin] = 0, cell
        elif timed:
            arrivals[cell, pin] = max((time + ns, first) for (time, first), ns in timed)
    return max(
        TimedPath(arrivals[pin][0] + ns, arrivals[pin][1], pin[0]) for pin, ns in setups if pin in arrivals
    )
