"""The sparse Temperon processor, one clock cycle at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.bus import WORD_BITS
from aplysia.golden.host import PORTS, Host, Trace, columns, drive, observe
from aplysia.golden.jit import inline, jit
from aplysia.golden.sparse.params import SparseParams
from aplysia.golden.sparse.registers import (
    INDEX_BITS,
    MARK_STAGE,
    REST,
    SOURCE_STAGE,
    SUM_STAGE,
    WRITE_STAGE,
    Op,
    Register,
    likelihood_entries,
)
from aplysia.golden.temperon.compiled import readable
from aplysia.golden.temperon.cycles import turtle
from aplysia.golden.temperon.cycles.network import signed
from aplysia.golden.temperon.formats import AGE_BITS, LEVEL_BITS, LEVEL_STEP, MAX_AGE
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.rules import exceeds, oscillate, stimulate, update

_WIPING, _RESTING, _READY, _SCANNING, _FIRING, _DECODING, _ACCESSING = range(7)
_STAGES = 16
_NAMES = ("op", "index", "likelihood", "marked", "writing", "step")
_PROBES = np.dtype([(name, np.int64) for name in _NAMES] + turtle.PROBES, align=True)
_TOKEN = np.dtype([(name, np.int64) for name in ("op", "index", "data", "likelihood", "marked")])
_REGISTERS = np.dtype(
    [(name, np.int64) for name in ("cycle", "age", "state", "timer", "place", "word", "first_source", "step")]
    + [(name, np.int64) for name in ("write", "address", "data", "steps", "given", "owed", "valid", "answer")]
)


class System(NamedTuple):
    """The processor's state between two cycles."""

    params: TemperonParams
    place_bits: int
    registers: NDArray[Any]
    pipeline: NDArray[Any]
    turtles: turtle.Turtles
    connections: NDArray[np.int64]
    """Sources x lanes, as words. A last row is the row buffer."""
    cells: NDArray[np.int64]
    """Places x lanes: twice the sum, plus the output. A last row has those that were just touched."""
    levels: NDArray[np.int64]
    stimulated: NDArray[np.int64]


class SparseCycles:
    """The `CycleModel` of `hdl.sparse.system.SparseTemperon`."""

    def __init__(self, params: SparseParams) -> None:
        params.check_hardware()
        self._lanes = params.fan_out
        self._system = System(
            readable(params),
            params.place_bits,
            np.zeros(1, _REGISTERS),
            np.zeros(_STAGES, _TOKEN),
            turtle.new_turtles(params),
            np.zeros((params.sources + 1, params.fan_out), np.int64),
            np.zeros((2**params.place_bits + 1, params.fan_out), np.int64),
            *np.zeros((2, likelihood_entries(params)), np.int64),
        )

    def run(self, host: Host, cycles: int) -> Trace:
        """Run until `host` has finished, or for `cycles` cycles."""
        ports, probes = np.zeros(cycles, PORTS), np.zeros(cycles, _PROBES)
        (cells, buffer), pose = np.zeros((2, cycles, self._lanes), np.int64), np.zeros((cycles, 3), np.int32)
        done = _run(self._system, host, ports, probes, cells, buffer, pose)
        trace = {**columns(ports), **columns(probes), "cells": cells, "buffer": buffer}
        trace |= dict(zip(("x", "y", "heading"), pose.T, strict=True))
        return {name: values[:done] for name, values in trace.items()}

    def place(self, trace: Trace, cycle: int) -> str:
        """The steps that had ended their visits, counted from reset."""
        return f"after the visits of step {trace['step'][cycle]}"


@jit
def _run(
    system: System,
    host: Host,
    ports: NDArray[Any],
    probes: NDArray[Any],
    cells: NDArray[np.int64],
    buffer: NDArray[np.int64],
    pose: NDArray[np.int32],
) -> int:
    """Fill in a row of each array for each cycle, until the host has finished. Returns the cycles."""
    r, lanes = system.registers[0], system.params.lanes
    for cycle in range(len(ports)):
        if not r["age"]:
            _reset(system)
        drive(host, ports[cycle])
        probe, sent, looked = probes[cycle], _token(system, SOURCE_STAGE), _token(system, MARK_STAGE)
        probe["op"], probe["index"] = sent["op"], sent["index"] if Op.VISIT <= sent["op"] <= Op.FIRE else 0
        probe["likelihood"], probe["marked"] = looked["likelihood"], looked["marked"]
        probe["step"] = r["step"]
        probe["writing"] = (1 << lanes) - 1 if _writes(system, _token(system, WRITE_STAGE)) else 0
        for lane in range(lanes):
            cells[cycle, lane], buffer[cycle, lane] = system.cells[-1, lane], system.connections[-1, lane]
        turtle.probe(system.turtles, probe, pose[cycle])

        _control(system, ports[cycle])
        _work_buffer(system, _token(system, SUM_STAGE))
        _work_cells(system, _token(system, SUM_STAGE - 1))
        _work_likelihood(system, sent)
        turtle.end_cycle(system.turtles)
        r["cycle"], r["age"] = r["cycle"] + 1, 0 if ports[cycle]["rst"] else r["age"] + 1
        if observe(host, ports[cycle]):
            return cycle + 1
    return len(ports)


@inline
def _token(system: System, stage: int) -> Any:
    return system.pipeline[(system.registers[0]["cycle"] - stage) & (_STAGES - 1)]


@inline
def _reset(system: System) -> None:
    """In the first cycle after a reset. `age` counts the cycles since."""
    r = system.registers[0]
    r["state"] = _WIPING
    r["timer"] = r["place"] = r["step"] = r["data"] = r["steps"] = r["given"] = r["owed"] = r["valid"] = 0
    for stage in range(MARK_STAGE + 1):
        token = _token(system, stage)
        token["op"], token["likelihood"], token["marked"] = token["op"] if stage > SOURCE_STAGE else 0, 0, 0
    for source in range(len(system.levels)):
        system.levels[source], system.stimulated[source] = LEVEL_STEP, -1
    turtle.reset(system.turtles)


@inline
def _control(system: System, ports: Any) -> None:
    """Choose the next token, and move the bus on."""
    p, r, token = system.params, system.registers[0], _token(system, -1)
    state, op, index = r["state"], Op.NOTHING.value, r["place"]
    settled = (
        r["age"] >= len(system.levels)
        and not r["valid"]
        and (turtle.is_ready(system.turtles) or not p.turtle)
    )
    if r["valid"]:
        ports["o_valid"], ports["o_data"], r["valid"] = 1, r["answer"], not ports["o_ready"]

    if state == _WIPING or state == _FIRING:  # noqa: SIM109 (quicker in Numba)
        op, r["place"] = Op.LOAD.value if state == _WIPING else Op.FIRE.value, index + 1
        r["state"] = _RESTING if r["place"] == p.groups else state
    elif state == _RESTING:
        r["timer"] = (r["timer"] + 1) % REST
        if not r["timer"]:
            r["state"], r["valid"], r["owed"] = _READY, r["owed"], 0
            r["answer"] = _answer(system, int(r["address"])) & (1 << WORD_BITS) - 1 if r["valid"] else 0
    elif state == _READY and settled and r["steps"]:
        sensing = p.turtle and r["address"] != Register.REPLAY
        r["word"] = system.turtles.registers[0]["senses"] if sensing else r["given"]
        r["state"], r["steps"], r["place"], r["first_source"] = _SCANNING, r["steps"] - 1, 0, p.cells
        system.turtles.actions[0] = _outputs(system, 0) & 3
        turtle.start_moving(system.turtles)
    elif state == _READY and settled:
        ports["i_ready"], r["state"] = 1, _DECODING if ports["i_valid"] else _READY
        r["write"], r["address"], r["data"] = ports["i_write"], ports["i_address"], ports["i_data"]
    elif state == _SCANNING and r["word"]:
        bit = 0
        while not r["word"] >> bit & 1:
            bit += 1
        op, index, r["word"] = Op.VISIT.value, r["first_source"] + bit, r["word"] ^ 1 << bit
    elif state == _SCANNING and index < p.groups:
        r["word"], r["first_source"], r["place"] = _outputs(system, index), index * p.lanes, index + 1
    elif state == _SCANNING:
        r["state"], r["place"] = _FIRING, 0
    elif state == _DECODING:
        r["state"] = _ACCESSING
    elif state == _ACCESSING:
        op, index = _access(system, int(r["address"]), int(r["data"])), r["address"] % 2**INDEX_BITS
        r["state"], r["owed"] = _READY if op == Op.PUSH else _RESTING, not r["write"]
    token["op"], token["index"], token["data"] = op, index, r["data"]
    token["likelihood"] = token["marked"] = 0


@inline
def _access(system: System, address: int, data: int) -> int:
    """Carry out the request, and return the token that it sends."""
    p, r = system.params, system.registers[0]
    if address == Register.CONNECTION:
        return Op.PUSH.value if r["write"] else Op.ROTATE.value
    if not r["write"]:
        return Op.NOTHING.value
    if address == Register.RUN or address == Register.REPLAY:
        r["steps"] = data
    elif address == Register.SENSES:
        r["given"] = data & (1 << p.senses) - 1
    elif 0 <= address - Register.LIKELIHOOD.value < p.sources:
        return Op.SET_LIKELIHOOD.value
    elif 0 <= address - Register.FETCH.value < p.sources:
        return Op.FETCH.value
    elif 0 <= address - Register.STORE.value < p.sources:
        return Op.STORE.value
    elif 0 <= address - Register.OUTPUTS.value < p.groups:
        return Op.LOAD.value
    else:
        turtle.place(system.turtles, address, data)
    return Op.NOTHING.value


@inline
def _answer(system: System, address: int) -> int:
    p, index = system.params, address % 2**INDEX_BITS
    if address == Register.CONNECTION:
        return int(system.connections[-1, -1])
    if 0 <= address - Register.LIKELIHOOD.value < p.sources:
        return _likelihood(system, index)
    if 0 <= address - Register.OUTPUTS.value < p.groups:
        return _outputs(system, index)
    if p.turtle and Register.X <= address <= Register.HEADING:
        return int(system.turtles.pose[address - Register.X.value])
    return int(system.turtles.registers[0]["senses"]) if p.turtle and address == Register.SENSES else 0


@inline
def _outputs(system: System, place: int) -> int:
    word = 0
    for lane in range(min(system.params.lanes, system.params.cells - place * system.params.lanes)):
        word |= (int(system.cells[place, lane]) & 1) << lane
    return word


@inline
def _likelihood(system: System, source: int) -> int:
    age = min(system.registers[0]["step"] - system.stimulated[source], MAX_AGE)
    return int(system.levels[source] << AGE_BITS | age)


@inline
def _work_likelihood(system: System, token: Any) -> None:
    r, source, levels = system.registers[0], token["index"], system.levels
    if token["op"] == Op.VISIT:
        token["likelihood"] = _likelihood(system, source)
        levels[source], token["marked"] = stimulate(int(levels[source]), int(token["likelihood"]) & MAX_AGE)
        system.stimulated[source] = r["step"]
    elif token["op"] == Op.SET_LIKELIHOOD:
        levels[source] = token["data"] >> AGE_BITS & (1 << LEVEL_BITS) - 1
        system.stimulated[source] = r["step"] - (token["data"] & MAX_AGE)
    elif token["op"] == Op.FIRE and source == 0:
        r["step"] += 1


@inline
def _unpacked(system: System, word: int) -> tuple[int, int, int]:
    """A connection's weight, its cell's place, and whether it is made."""
    bits = system.params.weight_bits
    place, made = word >> bits & (1 << system.place_bits) - 1, word >> bits + system.place_bits
    return signed(word, bits), place, made


@inline
def _work_cells(system: System, token: Any) -> None:
    p, cells, op, index = system.params, system.cells, token["op"], token["index"]
    for lane in range(p.lanes):
        cell = 0
        if op == Op.VISIT:
            weight, place, is_made = _unpacked(system, int(system.connections[index, lane]))
            if is_made:
                cells[place, lane] = cell = int(cells[place, lane]) + 2 * weight
        elif op == Op.FIRE:
            total, was_on = int(cells[index, lane]) >> 1, bool(cells[index, lane] & 1)
            cells[index, lane] = cell = int(oscillate(p, exceeds(p, total), was_on))
        elif op == Op.LOAD:
            cells[index, lane] = cell = int(token["data"]) >> lane & 1
        cells[-1, lane] = cell


@inline
def _work_buffer(system: System, token: Any) -> None:
    p, op, buffer = system.params, token["op"], system.connections[-1]
    if op == Op.PUSH or op == Op.ROTATE:
        entering = token["data"] & (1 << p.word_bits) - 1 if op == Op.PUSH else buffer[0]
        for lane in range(p.lanes):
            buffer[lane] = buffer[lane + 1] if lane + 1 < p.lanes else entering
    elif op == Op.VISIT or op == Op.FETCH:
        for lane in range(p.lanes):
            buffer[lane] = word = int(system.connections[token["index"], lane])
            weight, place, is_made = _unpacked(system, word)
            if is_made and op == Op.VISIT:
                moved = update(p, weight, bool(system.cells[place, lane] & 1))
                buffer[lane] ^= (weight ^ moved) & (1 << p.weight_bits) - 1
    if _writes(system, token):
        for lane in range(p.lanes):
            system.connections[token["index"], lane] = buffer[lane]


@inline
def _writes(system: System, token: Any) -> bool:
    return bool(token["op"] == Op.STORE or (token["marked"] and system.params.learning))
