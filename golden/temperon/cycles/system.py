"""The whole Temperon processor behind its register bus, one clock cycle at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.host import PORTS, Host, Trace, columns, drive, observe
from aplysia.golden.jit import inline, jit
from aplysia.golden.temperon.cycles import network as network_cycles
from aplysia.golden.temperon.cycles import turtle as turtle_cycles
from aplysia.golden.temperon.cycles.network import Network, bit, new_network
from aplysia.golden.temperon.formats import HEADING_BITS
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.registers import POSE_WORDS, Register, record_words, words_for
from aplysia.golden.temperon.timing import REPLY_DEPTH, REPLY_LATENCY, WRITE_STAGE

_WORD = (1 << WORD_BITS) - 1
PROBES = np.dtype(network_cycles.PROBES + turtle_cycles.PROBES, align=True)
_REGISTERS = np.dtype(
    [(name, np.int64) for name in ("has_turtle", "holding", "write", "address", "data")]
    + [(name, np.int64) for name in ("steps", "recorded", "replayed", "cycles", "record_left")]
    + [(name, np.int64) for name in ("asked", "answered", "delivered", "local_at")]
)


class System(NamedTuple):
    """The whole processor's state between two cycles."""

    registers: NDArray[Any]
    network: Network
    turtles: turtle_cycles.Turtles
    given_senses: NDArray[np.uint32]
    senses: NDArray[np.uint32]
    record: NDArray[np.uint32]
    replies: NDArray[np.int64]
    """A ring of answers: each word, and the cycle from which the host can see it."""


class TemperonCycles:
    """The `CycleModel` of `hdl.temperon.system.Temperon`."""

    def __init__(self, params: TemperonParams, weights: NDArray[Any] | None = None) -> None:
        params.check_hardware()
        self._params = params
        self.system = System(
            np.zeros(1, _REGISTERS),
            new_network(params, weights),
            turtle_cycles.new_turtles(params),
            np.zeros(words_for(params.inputs), np.uint32),
            np.zeros(words_for(params.inputs), np.uint32),
            np.zeros(record_words(params), np.uint32),
            np.zeros((REPLY_DEPTH, 2), np.int64),
        )
        self.system.registers["has_turtle"] = params.turtle
        _reset(self.system)

    def run(self, host: Host, cycles: int) -> Trace:
        """Run until `host` has finished, or for `cycles` cycles."""
        ports, probes = np.zeros(cycles, PORTS), np.zeros(cycles, PROBES)
        sums = np.zeros((cycles, self._params.lanes), np.int64)
        weights = np.zeros((cycles, self._params.lanes), np.int32)
        outputs = np.zeros((cycles, words_for(self._params.cells)), np.uint32)
        pose = np.zeros((cycles, self._params.turtles, 3), np.int32)
        done = run_cycles(self.system, host, ports, probes, sums, outputs, weights, pose.reshape(cycles, -1))
        trace = {**columns(ports), **columns(probes), "sums": sums, "outputs": outputs, "weights": weights}
        trace |= {"x": pose[..., 0], "y": pose[..., 1], "heading": pose[..., 2]}
        return {name: values[:done] for name, values in trace.items()}

    def place(self, trace: Trace, cycle: int) -> str:
        """The step that the network was on, counted from reset."""
        return f"{'step' if trace['busy'][cycle] else 'before step'} {trace['step'][cycle]}"


@jit
def run_cycles(
    system: System,
    host: Host,
    ports: NDArray[Any],
    probes: NDArray[Any],
    sums: NDArray[np.int64],
    outputs: NDArray[np.uint32],
    weights: NDArray[np.int32],
    pose: NDArray[np.int32],
) -> int:
    """Fill in a row of each array for each cycle, until the host has finished. Returns the cycles."""
    network, turtles = system.network, system.turtles
    for cycle in range(len(ports)):
        drive(host, ports[cycle])
        network_cycles.begin_cycle(network)
        network_cycles.probe(network, probes[cycle], sums[cycle], outputs[cycle], weights[cycle])
        turtle_cycles.probe(turtles, probes[cycle], pose[cycle])
        _control(system, ports[cycle])
        network_cycles.end_cycle(network, True)
        turtle_cycles.end_cycle(turtles)
        if ports[cycle]["rst"]:
            _reset(system)
        if observe(host, ports[cycle]):
            return cycle + 1
    return len(ports)


@jit
def _reset(system: System) -> None:
    r = system.registers[0]
    r["holding"] = r["steps"] = r["recorded"] = r["replayed"] = r["cycles"] = r["record_left"] = 0
    r["asked"] = r["answered"] = r["delivered"] = r["local_at"] = 0
    system.given_senses[:] = 0
    network_cycles.reset(system.network)
    turtle_cycles.reset(system.turtles)


@inline
def _control(system: System, ports: Any) -> None:
    """Start a step if one is due, carry out the request at hand if it can go, and move the bus on."""
    r, network = system.registers[0], system.network
    now = network.registers[0]["cycle"]
    turtle_ready = turtle_cycles.is_ready(system.turtles) or not r["has_turtle"]
    at_rest = r["steps"] == 0 and turtle_ready and network_cycles.can_access(network)
    has_record = r["record_left"] > 0
    if r["steps"] or network.registers[0]["busy"]:
        r["cycles"] += 1

    word = network_cycles.reply(network)
    if word >= 0:
        _answer(system, word, now)
    if r["holding"]:
        r["holding"] = not _carry_out(system, now, at_rest)
    # A run that was only just asked for starts next cycle.
    held_up = at_rest or (r["recorded"] and has_record)
    if r["steps"] and turtle_ready and network_cycles.can_step(network) and not held_up:
        _step(system)

    head = r["delivered"] % REPLY_DEPTH
    if r["delivered"] < r["answered"] and system.replies[head, 1] <= now:
        ports["o_valid"], ports["o_data"] = 1, system.replies[head, 0]
        r["delivered"] += ports["o_ready"]
    if not r["holding"]:
        ports["i_ready"], r["holding"] = 1, ports["i_valid"]
        r["write"], r["address"], r["data"] = ports["i_write"], ports["i_address"], ports["i_data"]


@inline
def _step(system: System) -> None:
    r = system.registers[0]
    r["steps"] -= 1
    _choose_senses(system)
    if r["recorded"]:
        _take_record(system)
    outputs = system.network.outputs
    for turtle, motor in enumerate(system.turtles.world.motors):
        system.turtles.actions[turtle] = bit(outputs, motor) | bit(outputs, motor + 1) << 1
    turtle_cycles.start_moving(system.turtles)
    network_cycles.start_step(system.network, system.senses)


@inline
def _choose_senses(system: System) -> None:
    r = system.registers[0]
    sensed = int(system.turtles.registers[0]["senses"])
    for word in range(len(system.senses)):
        from_turtles = r["has_turtle"] and not r["replayed"]
        system.senses[word] = (
            sensed >> WORD_BITS * word & _WORD if from_turtles else int(system.given_senses[word])
        )


@inline
def _take_record(system: System) -> None:
    r, network, pose, record = system.registers[0], system.network, system.turtles.pose, system.record
    record[:] = 0
    first = POSE_WORDS * len(system.turtles.actions)
    for turtle in range(len(system.turtles.actions) if r["has_turtle"] else 0):
        x, y, heading = int(pose[3 * turtle]), int(pose[3 * turtle + 1]), int(pose[3 * turtle + 2])
        record[POSE_WORDS * turtle] = (x << HEADING_BITS | heading) & _WORD
        record[POSE_WORDS * turtle + 1] = y << HEADING_BITS & _WORD
    for word in range(len(network.outputs)):
        record[first + word] = network.outputs[word]
    cells = network.params.cells
    for source in range(cells, cells + network.params.inputs):
        record[first + source // WORD_BITS] |= bit(system.senses, source - cells) << source % WORD_BITS
    r["record_left"] = len(record)


@inline
def _carry_out(system: System, now: int, at_rest: bool) -> bool:
    """Carry out the request at hand. Returns False if it has to wait."""
    r = system.registers[0]
    write, address, data = bool(r["write"]), int(r["address"]), int(r["data"])
    kind = _access_kind(write, address)
    blocked = not write and (r["asked"] - r["delivered"] == REPLY_DEPTH or (not kind and now < r["local_at"]))

    if address == Register.RECORD and not write:
        if r["record_left"] and not blocked:
            _answer(system, int(system.record[-r["record_left"]]), now + 1)
            r["asked"], r["record_left"] = r["asked"] + 1, r["record_left"] - 1
            return True
        if at_rest and not r["record_left"]:
            _choose_senses(system)
            _take_record(system)
        return False

    r["record_left"] = 0
    if blocked or not at_rest:
        return False
    r["asked"] += not write
    if kind:
        by_row = kind in (network_cycles.FETCH, network_cycles.STORE)
        index = data if by_row else address % Register.LIKELIHOOD.value
        network_cycles.access(system.network, kind, index, data)
        if not write:
            r["local_at"] = now + WRITE_STAGE
    elif not write:
        _answer(system, int(r["cycles"]) & _WORD if address == Register.CYCLES else 0, now + 1)
    elif address <= Register.REPLAY:
        r["steps"], r["cycles"] = data, 0
        r["recorded"], r["replayed"] = address != Register.RUN, address == Register.REPLAY
    elif address == Register.SENSES:
        for word in range(len(system.given_senses) - 1):
            system.given_senses[word] = system.given_senses[word + 1]
        system.given_senses[-1] = data
    elif address == Register.KEY:
        system.network.registers[0]["key"] = data
    else:
        turtle_cycles.place(system.turtles, address, data)
    return True


@inline
def _access_kind(write: bool, address: int) -> int:
    """The token that a request sends into the network, if any."""
    if address // Register.LIKELIHOOD.value == 1:
        return network_cycles.WRITE_LIKELIHOOD if write else network_cycles.READ_LIKELIHOOD
    if address == Register.WEIGHT:
        return network_cycles.PUSH if write else network_cycles.ROTATE
    if write and address == Register.FETCH:
        return network_cycles.FETCH
    if write and address == Register.STORE:
        return network_cycles.STORE
    if write and address == Register.OUTPUTS:
        return network_cycles.OUTPUTS
    return network_cycles.NOTHING


@inline
def _answer(system: System, word: int, cycle: int) -> None:
    r = system.registers[0]
    slot = r["answered"] % REPLY_DEPTH
    system.replies[slot, 0], system.replies[slot, 1] = word, cycle + REPLY_LATENCY
    r["answered"] += 1
