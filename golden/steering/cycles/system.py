"""Both processors and their pilot behind one register bus, one clock cycle at a time.

Each processor's own cycle model is run for one cycle at a time, with the switch as its host.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import REQUEST
from aplysia.golden.host import PORTS, Host, Trace, columns, drive, new_host, observe
from aplysia.golden.jit import inline, jit
from aplysia.golden.lilarti.cycles import processor as lilarti_cycles
from aplysia.golden.lilarti.cycles.chip import Chip, Records, Seen
from aplysia.golden.steering.cycles import pilot as pilot_cycles
from aplysia.golden.steering.cycles.pilot import Pilot
from aplysia.golden.steering.params import WORLD, SteeringParams
from aplysia.golden.steering.registers import PILOT, TEMPERON, Line, Phase
from aplysia.golden.temperon.cycles import system as temperon_cycles
from aplysia.golden.temperon.cycles import turtle as turtle_cycles
from aplysia.golden.temperon.registers import words_for

_SWITCH = np.dtype([(name, np.int64) for name in ("phase", "write", "address", "data", "word")])


class _Own(NamedTuple):
    """What the checker sees of the switch, the pilot and the world, a row for each cycle."""

    ports: Records
    switch: Records
    pilot: Records
    senses: Records
    pose: NDArray[np.int32]


class _Temperon(NamedTuple):
    """What the checker sees of the Temperon, in the order in which its model takes the arrays."""

    ports: Records
    probes: Records
    sums: NDArray[np.int64]
    outputs: NDArray[np.uint32]
    weights: NDArray[np.int32]
    pose: NDArray[np.int32]


class SteeringCycles:
    """The `CycleModel` of `hdl.steering.system.SteeringSystem`."""

    def __init__(self, params: SteeringParams) -> None:
        self._params = params.temperon
        self._lilarti = lilarti_cycles.DitherCycles(params.lilarti)
        self._temperon = temperon_cycles.TemperonCycles(params.temperon)
        self._switch, self._pilot = np.zeros(1, _SWITCH), pilot_cycles.new_pilot()
        self._inner = new_host(np.zeros(1, REQUEST))
        _reset(self._switch, self._pilot)

    def run(self, host: Host, cycles: int) -> Trace:
        """Run until `host` has finished, or for `cycles` cycles."""

        def rows(kind: Any, *shape: int) -> NDArray[Any]:
            return np.zeros((cycles, *shape), kind)

        lanes, words = self._params.lanes, words_for(self._params.cells)
        records = map(rows, (PORTS, _SWITCH, pilot_cycles.REGISTERS, turtle_cycles.PROBES))
        own = _Own._make([*records, rows(np.int32, 3 * WORLD.turtles)])
        wide = rows(np.int64, lanes), rows(np.uint32, words), rows(np.int32, lanes), rows(np.int32, 3)
        temperon = _Temperon(rows(PORTS), rows(temperon_cycles.PROBES), *wide)
        ports, seen = rows(PORTS), self._lilarti.begin(cycles)

        parts = self._lilarti.chip, ports, seen, self._temperon.system, temperon
        done = _run(host, self._switch, self._pilot, own, self._inner, *parts)
        traces = {
            "": columns(own.ports) | columns(own.senses) | columns(own.switch) | columns(own.pilot),
            "lilarti_": columns(ports) | self._lilarti.end(seen, done),
            "temperon_": columns(temperon.ports) | columns(temperon.probes) | temperon._asdict(),
        }
        traces[""] |= {name: own.pose[:, axis::3] for axis, name in enumerate(("x", "y", "heading"))}
        return {
            prefix + name: values[:done]
            for prefix, trace in traces.items()
            for name, values in trace.items()
            if not values.dtype.names
        }

    def place(self, trace: Trace, cycle: int) -> str:
        """The step, counted from reset, and the request that the pilot was on."""
        if not trace["steps"][cycle]:
            return f"after step {trace['temperon_step'][cycle]}"
        line = max(line for line in Line if line <= trace["line"][cycle])
        return f"step {trace['temperon_step'][cycle]}, {line.name.lower()}"


@jit
def _run(
    host: Host,
    switch: Records,
    pilot: Pilot,
    own: _Own,
    inner: Host,
    chip: Chip,
    ports: Records,
    seen: Seen,
    system: temperon_cycles.System,
    t: _Temperon,
) -> int:
    r = switch[0]
    for now in range(len(own.ports)):
        bus, cycle = own.ports[now], slice(now, now + 1)
        drive(host, bus)
        own.switch[now], own.pilot[now] = r, pilot.registers[0]
        turtle_cycles.probe(pilot.turtles, own.senses[now], own.pose[now])

        _offer(inner, r, 0, TEMPERON, bus["rst"])
        drive(inner, ports[now])
        lilarti_cycles.tick(chip, ports[now], seen, now)
        _offer(inner, r, TEMPERON, PILOT, bus["rst"])
        wide = t.sums[cycle], t.outputs[cycle], t.weights[cycle], t.pose[cycle]
        temperon_cycles.run_cycles(system, inner, t.ports[cycle], t.probes[cycle], *wide)

        _tick(r, pilot, bus, ports[now] if r["address"] < TEMPERON else t.ports[now])
        turtle_cycles.end_cycle(pilot.turtles)
        if bus["rst"]:
            _reset(switch, pilot)
        if observe(host, bus):
            return now + 1
    return len(own.ports)


@jit
def _reset(switch: Records, pilot: Pilot) -> None:
    r = switch[0]
    r["phase"] = r["write"] = r["address"] = r["data"] = r["word"] = 0
    pilot_cycles.reset(pilot)


@inline
def _offer(inner: Host, r: Any, first: int, stop: int, rst: int) -> None:
    """Make `inner` this cycle's host of the processor that has the addresses from `first` to `stop`."""
    request, progress = inner.requests[0], inner.progress[0]
    offering = r["phase"] == Phase.SENDING and first <= r["address"] < stop
    if offering:
        request["write"], request["address"], request["data"] = r["write"], r["address"] - first, r["data"]
    progress["sent"], progress["offering"] = not offering, offering
    progress["reset_at"] = progress["cycle"] if rst else -1


@inline
def _tick(r: Any, pilot: Pilot, bus: Any, target: Any) -> None:
    """The switch carries one request at a time: the pilot's while it has steps left, and else the host's."""
    running = pilot.registers[0]["steps"] != 0
    if r["phase"] == Phase.TAKING:
        if turtle_cycles.is_ready(pilot.turtles):
            bus["i_ready"] = not running
            if running:
                r["write"], r["address"], r["data"] = pilot_cycles.next_request(pilot)
            elif bus["i_valid"]:
                r["write"], r["address"], r["data"] = bus["i_write"], bus["i_address"], bus["i_data"]
            if running or bus["i_valid"]:
                r["phase"] = Phase.SENDING.value
    elif r["phase"] == Phase.SENDING:
        if r["address"] < PILOT:
            if target["i_ready"]:
                r["phase"] = Phase.TAKING.value if r["write"] else Phase.WAITING.value
        elif r["write"]:
            pilot_cycles.write(pilot, int(r["address"]) - PILOT, int(r["data"]))
            r["phase"] = Phase.TAKING.value
        else:
            r["word"], r["phase"] = pilot_cycles.read(pilot, int(r["address"]) - PILOT), Phase.ANSWERING.value
    elif r["phase"] == Phase.WAITING:
        if target["o_valid"]:
            r["word"], r["phase"] = target["o_data"], Phase.ANSWERING.value
    else:
        if running:
            pilot_cycles.hear(pilot, int(r["word"]))
        else:
            bus["o_valid"], bus["o_data"] = 1, r["word"]
        if running or bus["o_ready"]:
            r["phase"] = Phase.TAKING.value
