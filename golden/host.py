"""The host's end of the register bus, cycle by cycle, and what a cycle model owes the checker.

A cycle model plays both parts. The host here chooses each cycle's inputs, the processor's model
predicts its outputs, and a simulator is then given the same inputs and must show the same outputs.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import Requests
from aplysia.golden.jit import inline

Trace = dict[str, NDArray[Any]]
"""Signals by name, each with one row per cycle. A signal that every lane has gets a column per lane."""

PORTS = np.dtype(
    [(name, np.uint8) for name in ("rst", "i_valid", "i_write", "o_ready", "i_ready", "o_valid")]
    + [(name, np.uint32) for name in ("i_address", "i_data", "o_data")],
    align=True,
)
"""A processor's ports in one cycle. The model sets `i_ready`, `o_valid` and `o_data` (0 unless valid)."""

_PROGRESS = np.dtype([(name, np.int64) for name in ("cycle", "sent", "owed", "offering", "reset_at")])
_NEVER, _NO_SCRIPT = np.zeros(1, np.bool_), np.zeros(0, PORTS)


class Host(NamedTuple):
    """A list of requests on their way to a processor."""

    requests: Requests
    idle: NDArray[np.bool_]
    stall: NDArray[np.bool_]
    script: NDArray[Any]
    progress: NDArray[Any]

    @property
    def finished(self) -> bool:
        """Whether every request has been taken and every read answered, or a reset has cut them off."""
        return bool(self.progress["sent"][0] == len(self.requests) and self.progress["owed"][0] == 0)


def new_host(
    requests: Requests,
    *,
    idle: NDArray[np.bool_] = _NEVER,
    stall: NDArray[np.bool_] = _NEVER,
    reset_at: int = -1,
    script: NDArray[Any] = _NO_SCRIPT,
) -> Host:
    """A host that sends `requests`.

    `idle` and `stall` are repeating patterns, a power of two long, of the cycles in which it offers no
    new request and takes no word. In cycle `reset_at` it resets the processor and drops what is left.
    Given a `script` of `PORTS` records, it does nothing but repeat their inputs.
    """
    progress = np.zeros(1, _PROGRESS)
    progress["reset_at"] = reset_at
    return Host(requests, idle, stall, script, progress)


@inline
def drive(host: Host, ports: Any) -> None:
    """Set one cycle's inputs. A request, once offered, stays until it is taken."""
    progress = host.progress[0]
    cycle = progress["cycle"]
    if len(host.script):
        given = host.script[cycle]
        ports["rst"], ports["i_valid"], ports["o_ready"] = given["rst"], given["i_valid"], given["o_ready"]
        ports["i_write"], ports["i_address"] = given["i_write"], given["i_address"]
        ports["i_data"] = given["i_data"]
        return
    if progress["sent"] < len(host.requests) and not host.idle[cycle & (len(host.idle) - 1)]:
        progress["offering"] = 1
    if progress["offering"]:
        request = host.requests[progress["sent"]]
        ports["i_valid"] = 1
        ports["i_write"] = request["write"]
        ports["i_address"] = request["address"]
        ports["i_data"] = request["data"]
    ports["o_ready"] = not host.stall[cycle & (len(host.stall) - 1)]
    ports["rst"] = cycle == progress["reset_at"]


@inline
def observe(host: Host, ports: Any) -> bool:
    """Note one cycle's handshakes. Returns whether the host has finished."""
    progress = host.progress[0]
    progress["cycle"] += 1
    if len(host.script):
        return bool(progress["cycle"] == len(host.script))
    if ports["i_valid"] and ports["i_ready"]:
        progress["sent"] += 1
        progress["owed"] += 1 - int(ports["i_write"])
        progress["offering"] = 0
    if ports["o_valid"] and ports["o_ready"]:
        progress["owed"] -= 1
    if ports["rst"]:
        progress["sent"] = len(host.requests)
        progress["owed"] = 0
    return bool(progress["sent"] == len(host.requests) and progress["owed"] == 0)


def columns(records: NDArray[Any]) -> Trace:
    """The fields of an array of records as a trace, without copying."""
    return {name: records[name] for name in records.dtype.names or ()}


class CycleModel(Protocol):
    """A processor as it is at power-up, modelled one clock cycle at a time."""

    def run(self, host: Host, cycles: int) -> Trace:
        """Run until `host` has finished, or for `cycles` cycles, on zeroed `PORTS` records.

        The trace has the ports and each probe of the hardware, as they stand just before each clock edge.
        """

    def place(self, trace: Trace, cycle: int) -> str:
        """Where the work stood in that cycle of the trace, for a person: "step 12", say."""
