"""A testbench for each of the Temperon's components, against the model's rules and the stated timing.

Each takes a random generator, and returns a component or a rig, and a trace for `Bench.check`.
"""

import bisect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from amaranth import Mux
from amaranth.lib import wiring

from aplysia.golden.host import Trace
from aplysia.golden.temperon import formats as f
from aplysia.golden.temperon import rules, timing
from aplysia.golden.temperon.fast import Model
from aplysia.golden.temperon.params import TemperonParams
from aplysia.golden.temperon.state import Record, State, random_weights
from aplysia.golden.temperon.world import move, sense
from aplysia.hdl.temperon.cell import Cell
from aplysia.hdl.temperon.likelihood import Likelihood
from aplysia.hdl.temperon.network import Network
from aplysia.hdl.temperon.oscillation import Oscillation
from aplysia.hdl.temperon.scanner import Scanner
from aplysia.hdl.temperon.threshold import Threshold
from aplysia.hdl.temperon.turtle import Turtle
from aplysia.hdl.temperon.update import Update
from aplysia.sim.checker.rig import Rig
from aplysia.sim.parts import CellModel

Rng = np.random.Generator
Tested = tuple[wiring.Component | Rig, Trace]
Cycles = list[dict[str, Any]]

_THESIS = TemperonParams()
Op: Any = Likelihood.Op


def _trace(cycles: Sequence[Mapping[str, Any]]) -> Trace:
    """A trace from the signals of each cycle. A signal is 0 in any cycle that leaves it out."""
    names = {name for cycle in cycles for name in cycle}
    return {name: np.array([cycle.get(name, 0) for cycle in cycles], np.int64) for name in names}


def _word(bits: Any) -> int:
    return sum(int(bit) << place for place, bit in enumerate(bits))


def threshold(random: Rng) -> Tested:
    """Sums that land on and next to the threshold, and the largest of either sign."""
    terms, low, high = 32, -(2**15), 2**15 - 1
    cycles, total = [], 0
    for values in ([low], [high], [-1, 0, 1], [low, -1, 0, 1, high], range(low, high + 1)) * 4:
        busy = 1 if len(values) == 1 else 0.7
        for number, weight in enumerate(random.choice(values, terms + 1)):
            add, clear, excited = random.random() < busy, number == terms, rules.exceeds(_THESIS, total)
            cycles.append({"weight": weight, "add": add, "clear": clear, "total": total, "excited": excited})
            total = 0 if clear else total + int(weight) * add
    return Threshold(sources=terms), _trace(cycles)


def oscillation(random: Rng) -> Tested:
    """Three cells that take turns, under every mix of controls."""
    chances = {"excited": 0.7, "fire": 0.7, "value": 0.5, "load": 0.2, "wipe": 0.03}
    cycles, outputs = [], [False] * 3
    for _ in range(400):
        given = {name: bool(random.random() < chance) for name, chance in chances.items()}
        cycles.append({**given, "was_on": outputs[0], "outputs": _word(outputs)})
        if given["wipe"]:
            outputs = [False] * 3
        elif given["fire"]:
            outputs = [*outputs[1:], rules.oscillate(_THESIS, given["excited"], outputs[0])]
        elif given["load"]:
            outputs = [*outputs[1:], given["value"]]
    return Oscillation(cells=3), _trace(cycles)


def likelihood(random: Rng) -> Tested:
    """Sources that are active on every step, every second, every third, at random, and after long silences.

    Some steps also set a level on or next to the edge of a mark.
    """
    sources, silence = 6, 513  # a stamp has 9 bits here, so one that wrapped would look like the next step's
    cycles: Cycles = [{"op": Op.IDLE.value, "ready": 1} for _ in range(30 * silence)]
    for now in range(sources):
        cycles[now]["ready"], cycles[now + 1]["written"] = 0, f.LEVEL_STEP
    now, levels, ages = sources + 2, [f.LEVEL_STEP] * sources, [1] * sources

    for step in range(silence + 8):
        if step % 4 == 0:
            ages[4] = int(random.choice([1, 2, 3, f.MAX_AGE]))
            edge = bisect.bisect_left(range(f.LEVEL_MARK), True, key=lambda n: rules.stimulate(n, ages[4])[1])
            levels[4] = min(edge - int(random.integers(2)), f.LEVEL_MARK - 1)
            cycles[now] |= {"op": Op.WRITE.value, "source": 4, "new_age": ages[4], "new_level": levels[4]}
            cycles[now + 1]["written"] = levels[4]
            now += 2
        active = [True, step % 2 == 0, step % 3 == 0, random.random() < 0.6, True, not 4 < step < 4 + silence]
        for source in np.flatnonzero(active).tolist():
            op = Op.PEEK if source == 3 and random.random() < 0.2 else Op.STIMULATE
            level, cycles[now + timing.LANE_STAGE]["marked"] = rules.stimulate(levels[source], ages[source])
            cycles[now] |= {"op": op.value, "source": source}
            if op is Op.STIMULATE:
                cycles[now + timing.LEVEL_STAGE]["written"], levels[source], ages[source] = level, level, 0
            now += 1
        cycles[now]["op"], ages = Op.TICK.value, [age + 1 for age in ages]
        now += timing.LEVEL_STAGE

    part = Likelihood(sources=sources)
    inputs = {"op": part.op, "source": part.source}
    inputs |= {"new_age": part.new_entry.age, "new_level": part.new_entry.level}
    written = Mux(part.levels.write, part.levels.write_data, 0)
    probes = {"ready": part.ready, "marked": part.marked, "written": written}
    return Rig(part, inputs, probes), _trace(cycles[:now])


def update(random: Rng) -> Tested:
    """Every whole tenth, its two neighbours and a random weight beyond it, with the cell on and off."""
    tenths = range(-f.WEIGHT_LIMIT, f.WEIGHT_LIMIT + 1, f.WEIGHT_STEP)
    weights = [tenth + more for tenth in tenths for more in (-1, 0, 1, int(random.integers(f.WEIGHT_STEP)))]
    cycles = [
        {"weight": weight, "was_on": was_on, "updated": rules.update(_THESIS, weight, was_on)}
        for weight in weights
        for was_on in (False, True)
        if abs(weight) <= f.WEIGHT_LIMIT
    ]
    return Update(_THESIS), _trace(cycles)


def cell(random: Rng) -> Tested:
    """A single cell that learns for some 170 steps, with idling and backpressure."""
    weights = (0, 3000, -2000, f.WEIGHT_LIMIT - 1, -f.WEIGHT_LIMIT + 1)
    part, model, cycles = Cell(weights), CellModel(weights), []
    for _ in range(3000):
        offer = {"i_valid": int(random.integers(2)), "i_payload": _word(random.random(len(weights)) < 0.8)}
        inputs, total = offer | {"o_ready": int(random.integers(2))}, model.total
        cycles.append(inputs | model(**inputs) | {"total": total})
    return Rig(part, probes=Rig(part).probes | {"total": part.threshold.total}), _trace(cycles)


def scanner(random: Rng) -> Tested:
    """No bit set, every bit set, and every density between, over three rounds."""
    bits, rounds = 48, 3
    cycles: Cycles = []
    for density in (0, 1, 0.02, 0.05, 0.1, 0.3, 0.6, 0.9) * 2:
        active = random.random(bits) < density
        cycles += [{"start": 1, "active": _word(active)}, *[{}] * (timing.SCAN_LATENCY - 1)]
        for number in range(rounds):
            last = {"last_round": number == rounds - 1}
            cycles += [last | {"valid": 1, "source": source} for source in np.flatnonzero(active)]
            cycles += [last | {"end": 1}]
    noisy = [{"active": random.integers(1 << bits)} | cycle for cycle in cycles]

    part = Scanner(sources=bits, rounds=rounds)
    probes = {"valid": part.valid, "end": part.end, "source": Mux(part.valid, part.source, 0)}
    return Rig(part, probes=probes | {"last_round": part.last_round & (part.valid | part.end)}), _trace(noisy)


def network(random: Rng) -> Tested:
    """A network alone on its streams, with idling and backpressure, against the model by step."""
    params = TemperonParams(cells=7, lanes=3, turtle=False, senses=12)
    record, model = Record.empty(params, 60), Model(params)
    record.senses[:] = random.random(record.senses.shape) < 0.7
    model.load(State.start(random_weights(params, 1)))
    model.run(record, replay=True)

    cycles: Cycles = [{}] * (params.sources + timing.REST)
    taking: dict[str, Any] = {}
    were_on = 0
    for senses, outputs in zip(record.senses, record.outputs, strict=True):
        if random.random() < 0.5:  # or else this step starts in the cycle that takes the last one's outputs
            cycles += [taking | {"i_ready": 1}, {"i_ready": 1}]
            taking = {}
        cycles += [taking | {"i_ready": 1, "i_valid": 1, "i_payload": _word(senses)}]
        cycles += [{}] * (timing.step_cycles(params, were_on + int(senses.sum())) - 1)
        offer = {"o_valid": 1, "outputs": _word(outputs)}
        cycles += [offer] * int(random.integers(3))
        taking, were_on = offer | {"o_ready": 1}, int(outputs.sum())

    part = Network(params, random_weights(params, 1))
    probes = {"i_ready": part.i.ready, "o_valid": part.o.valid}
    return Rig(part, probes=probes | {"outputs": Mux(part.o.valid, part.o.payload, 0)}), _trace(cycles)


def turtle(random: Rng) -> Tested:
    """A turtle that walks off every edge and turns through every heading, with the dot put all around it."""
    cycles: Cycles = []
    edge, world = f.WORLD_ONE, [0, 0, 0, f.WORLD_ONE // 2, f.WORLD_ONE // 2]

    def wait(count: Any, valid: bool = False, **inputs: int) -> None:
        x, y, heading, dot_x, dot_y = world
        senses = sense(dot_x - x, dot_y - y, heading) if valid else 0
        probes = {"valid": valid, "senses": senses, "x": x, "y": y, "heading": heading}
        cycles.extend([inputs | probes] * count)

    def finish(action: int) -> None:
        wait(timing.POSE_LATENCY - 1)
        world[:3] = move(world[0], world[1], world[2], action)
        wait(timing.TURTLE_LATENCY - timing.POSE_LATENCY)
        wait(random.integers(2), valid=True)

    finish(f.STOP)
    for _ in range(60):
        x, y = random.choice([-edge, edge, edge - f.STRIDE, f.STRIDE - edge, random.integers(-edge, edge)], 2)
        anyhow = int(random.integers(f.HEADINGS))
        heading = random.choice([0, f.HEADINGS - 1, f.HEADINGS // 4, f.HEADINGS // 2, anyhow])
        offsets = [0, 1, -1, f.NEAR, -f.NEAR, f.NEAR // 2, -f.NEAR // 2, 2 * edge, -2 * edge]
        dot = np.clip(np.add([x, y], random.choice(offsets, 2)), -edge, edge)
        for coordinate, value in enumerate(map(int, (x, y, heading, *dot))):
            wait(1, valid=True, place_valid=1, place_payload_coordinate=coordinate, place_payload_value=value)
            world[coordinate] = value
            finish(f.STOP)
        for action in (f.FORWARD, *map(int, random.integers(4, size=2))):
            wait(1, valid=True, o_ready=1, action=action)
            finish(action)

    part = Turtle()
    probes = {"valid": part.o.valid, "senses": Mux(part.o.valid, part.o.payload, 0)}
    probes |= {name: part.pose[name] for name in ("x", "y", "heading")}
    return Rig(part, probes=probes), _trace(cycles)


BENCHES = (threshold, oscillation, likelihood, update, cell, scanner, network, turtle)
