import gc
import math

import numpy as np
import pytest
from amaranth.sim import Simulator

from aplysia import InputError, TemperonParams
from aplysia.golden.temperon.formats import FORWARD, STRIDE
from aplysia.hdl.temperon.cell import Cell
from aplysia.hdl.temperon.network import Network
from aplysia.hdl.temperon.system import Temperon
from aplysia.hdl.temperon.turtle import Coordinate, Turtle
from aplysia.sim.checker.bench import Bench
from aplysia.sim.temperon.benches import BENCHES


@pytest.mark.parametrize("simulator", ["icarus", "verilator"])
@pytest.mark.parametrize("tested", BENCHES)
def test_a_component_keeps_its_contract(tested, simulator):
    component, trace = tested(np.random.default_rng(1))
    with Bench(simulator, component) as bench:
        seen = bench.check(trace)
    assert bench.cycles_checked > 300
    assert all(values.min() < values.max() for values in seen.values()), "a probe never changed"


def test_a_turtle_is_paid_to_the_bit_when_its_distance_is_a_whole_number():
    """The last two bits under the square root matter only at an odd square, which a walk seldom meets."""
    turtle, distances, paid = Turtle(rewarded=True), [1, 3, 48, 63, 1023, 12_799], []

    async def step_past_the_dot(ctx):
        for distance in distances:
            for coordinate, value in (Coordinate.Y, 0), (Coordinate.DOT_Y, 0), (Coordinate.DOT_X, distance):
                ctx.set(turtle.place.payload, {"coordinate": coordinate, "value": value * STRIDE // 64})
                ctx.set(turtle.place.valid, 1)
                await ctx.tick().until(turtle.place.ready)
            ctx.set(turtle.place.valid, 0)
            ctx.set(turtle.action, FORWARD)
            ctx.set(turtle.o.ready, 1)
            await ctx.tick().until(turtle.o.valid)
            ctx.set(turtle.o.ready, 0)
            paid.extend(await ctx.tick().sample(turtle.reward).until(turtle.o.valid))

    simulator = Simulator(turtle)
    simulator.add_clock(1e-6)
    simulator.add_testbench(step_past_the_dot)
    simulator.run()
    assert paid == [distance - math.isqrt(distance**2 + 64**2) for distance in distances]


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
@pytest.mark.parametrize("part", [Network, Temperon])
@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        (0.5 * (1 - np.eye(7, 2)), "whole numbers from -30,720 to 30,720.*1.0 is 10,240"),
        (30_721 * (1 - np.eye(7, 2, dtype=int)), "whole numbers"),
        (np.zeros((2, 7), int), r"shape \(2, 7\).*sources x cells"),
        ([[0, 1], [1]], "unequal length"),
        (np.ones((7, 2), int), "from itself"),
    ],
)
def test_a_network_refuses_weights_that_it_cannot_hold(part, weights, cause):
    with pytest.raises(InputError, match=cause):
        part(TemperonParams(cells=2), weights)
    gc.collect(0)


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
@pytest.mark.parametrize("weights", [[0.5, 1.0], [0, -30_721], np.zeros((2, 2), int), []])
def test_a_cell_refuses_them_too(weights):
    with pytest.raises(InputError, match="weights"):
        Cell(weights)
    gc.collect(0)
