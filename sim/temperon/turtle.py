"""A testbench for the turtle."""

from typing import Any

import numpy as np
from amaranth import Mux

from aplysia.golden.host import Trace
from aplysia.golden.temperon.formats import FORWARD, HEADINGS, NEAR, STOP, STRIDE, WORLD_ONE
from aplysia.golden.temperon.timing import POSE_LATENCY, TURTLE_LATENCY
from aplysia.golden.temperon.world import move, sense
from aplysia.hdl.temperon.turtle import Turtle
from aplysia.sim.checker.rig import Rig
from aplysia.sim.temperon import trace_of


def turtle_rig() -> Rig:
    turtle = Turtle()
    place, pose = turtle.place, turtle.pose
    inputs = {"ready": turtle.o.ready, "action": turtle.action, "place": place.valid}
    inputs |= {"coordinate": place.payload.coordinate, "value": place.payload.value}
    probes = {"valid": turtle.o.valid, "senses": Mux(turtle.o.valid, turtle.o.payload, 0)}
    return Rig(turtle, inputs, probes | {"x": pose.x, "y": pose.y, "heading": pose.heading})


def turtle_trace(random: np.random.Generator) -> Trace:
    """A turtle that walks off every edge and turns through every heading, with the dot put all around it."""
    cycles: list[dict[str, Any]] = []
    world = [0, 0, 0, WORLD_ONE // 2, WORLD_ONE // 2]

    def wait(count: Any, valid: bool = False, **inputs: int) -> None:
        x, y, heading, dot_x, dot_y = world
        idle = dict.fromkeys(("ready", "action", "place", "coordinate", "value"), 0)
        senses = sense(dot_x - x, dot_y - y, heading) if valid else 0
        cycles.extend(
            [idle | inputs | {"valid": valid, "senses": senses, "x": x, "y": y, "heading": heading}] * count
        )

    def finish(action: int) -> None:
        wait(POSE_LATENCY - 1)
        world[:3] = move(world[0], world[1], world[2], action)
        wait(TURTLE_LATENCY - POSE_LATENCY)
        wait(random.integers(2), valid=True)

    finish(STOP)
    for _ in range(60):
        edges = [
            -WORLD_ONE,
            WORLD_ONE,
            WORLD_ONE - STRIDE,
            STRIDE - WORLD_ONE,
            random.integers(-WORLD_ONE, WORLD_ONE),
        ]
        x, y = random.choice(edges, 2)
        heading = random.choice([0, HEADINGS - 1, HEADINGS // 4, HEADINGS // 2, random.integers(HEADINGS)])
        offsets = [0, 1, -1, NEAR, -NEAR, NEAR // 2, -NEAR // 2, 2 * WORLD_ONE, -2 * WORLD_ONE]
        dot = np.clip(np.add([x, y], random.choice(offsets, 2)), -WORLD_ONE, WORLD_ONE)
        for coordinate, value in enumerate(map(int, (x, y, heading, *dot))):
            wait(1, valid=True, place=1, coordinate=coordinate, value=value)
            world[coordinate] = value
            finish(STOP)
        for action in (FORWARD, *map(int, random.integers(4, size=2))):
            wait(1, valid=True, ready=1, action=action)
            finish(action)
    return trace_of(cycles)
