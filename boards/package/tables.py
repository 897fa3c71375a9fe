"""The rows of a package's table of ports."""

from typing import NamedTuple

from amaranth import Shape
from amaranth.lib import wiring

from aplysia.boards.package import RESET_PORTS, Package


class Port(NamedTuple):
    """A port of the wrapper."""

    name: str
    direction: str
    bits: int
    meaning: str


def ports(package: Package, signature: wiring.Signature) -> list[Port]:
    """The wrapper's ports, given the signature of its `Streams`."""
    taken, given = ("a step's senses", "a step's outputs") if package.bare else ("a request", "a read's word")
    meanings = {
        "s_axis_tvalid": f"offers {taken}",
        "s_axis_tready": "takes the offer",
        "s_axis_tdata": "sense 0 in bit 0, and so on" if package.bare else "{7'b0, write, address, data}",
        "m_axis_tvalid": f"offers {given}",
        "m_axis_tready": "takes the offer",
        "m_axis_tdata": "cell 0 in bit 0, and so on" if package.bare else "the word",
    }
    return [
        Port("clk", "input", 1, "the only clock, active on its rising edge"),
        Port(RESET_PORTS[package.reset], "input", 1, f"synchronous reset, active {package.reset}"),
        *(
            Port(name, f"{member.flow.name.lower()}put", Shape.cast(member.shape).width, meanings[name])
            for name, member in signature.members.items()
        ),
    ]
