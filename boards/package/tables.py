"""The rows of a package's table of ports."""

from typing import NamedTuple

from amaranth import Shape
from amaranth.lib import wiring

from aplysia.boards.package import RESET_PORTS, Package

_CHANNELS = {
    "aw": "a write's address",
    "w": "a write's word",
    "b": "a write's outcome",
    "ar": "a read's address",
    "r": "a read's word",
}
_BUS_PORTS = {
    **{f"s_axi_{channel}valid": f"offers {what}" for channel, what in _CHANNELS.items()},
    **{f"s_axi_{channel}ready": "takes the offer" for channel in _CHANNELS},
    **dict.fromkeys(("s_axi_awaddr", "s_axi_araddr"), "four times the register's address"),
    **dict.fromkeys(("s_axi_wdata", "wb_dat_i"), "the word to write"),
    **dict.fromkeys(("s_axi_rdata", "wb_dat_o"), "the word that was read"),
    **dict.fromkeys(("s_axi_wstrb", "wb_sel_i"), "the bytes to write, which must be all four"),
    "s_axi_bresp": "OKAY, or SLVERR for a write of fewer bytes",
    "s_axi_rresp": "always OKAY",
    "wb_cyc_i": "a bus cycle is under way",
    "wb_stb_i": "asks for an access",
    "wb_we_i": "1 to write, 0 to read",
    "wb_adr_i": "the register's address, which counts words",
    "wb_ack_o": "ends the access",
    "wb_err_o": "ends a write of fewer bytes, which does nothing",
}


class Port(NamedTuple):
    """A port of the wrapper."""

    name: str
    direction: str
    bits: int
    meaning: str


def ports(package: Package, signature: wiring.Signature) -> list[Port]:
    """The wrapper's ports, given the signature of its `Streams` or `Bridged`."""
    meanings = _BUS_PORTS | {
        "s_axis_tvalid": "offers a request",
        "s_axis_tready": "takes the offer",
        "s_axis_tdata": "{7'b0, write, address, data}",
        "m_axis_tvalid": "offers a read's word",
        "m_axis_tready": "takes the offer",
        "m_axis_tdata": "the word",
    }
    meanings |= package.design.bare_ports if package.bare else {}
    return [
        Port("clk", "input", 1, "the only clock, active on its rising edge"),
        Port(RESET_PORTS[package.reset], "input", 1, f"synchronous reset, active {package.reset}"),
        *(
            Port(name, f"{member.flow.name.lower()}put", Shape.cast(member.shape).width, meanings[name])
            for name, member in signature.members.items()
        ),
    ]
