"""A rewarded network on Gymnasium's tasks, and the two experiments that measure it."""

import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from aplysia import Agent, InputError, Temperon
from aplysia.lab.experiments import reward, reward_tasks


def test_it_learns_to_balance_the_pole_from_falls_alone(monkeypatch):
    agent, heard = Agent(gymnasium.make("CartPole-v1")), []
    step = agent.network.step
    monkeypatch.setattr(agent.network, "step", lambda *given: heard.append(given[1]) or step(*given))
    lengths = agent.play(100)
    assert lengths[:5].mean() < 60 and lengths[-20:].mean() > 150
    assert set(heard) == {None, -1}


def test_a_discrete_observation_gets_a_sense_for_each_value():
    agent = Agent(gymnasium.make("FrozenLake-v1"))
    np.testing.assert_array_equal(agent.senses(5), np.arange(16) == 5)


def test_continuous_actions_are_refused():
    with pytest.raises(InputError, match="Discrete"):
        Agent(gymnasium.make("Pendulum-v1"))


def test_too_many_readings_are_refused_as_readings():
    wide = gymnasium.spaces.Box(-np.inf, np.inf, (400,))
    task = gymnasium.wrappers.TransformObservation(
        gymnasium.make("CartPole-v1"), lambda o: o.repeat(100), wide
    )
    with pytest.raises(InputError, match="400 readings need 6,400 senses"):
        Agent(task)


def test_the_pages_agent_is_saved_and_plays_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, ran = Path(__file__).parents[3] / "docs/reward.md", {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(block, ran)
    assert ran["trained"].play(5).mean() > 150
    np.testing.assert_array_equal(ran["trained"].network.weights, ran["agent"].network.weights)


@pytest.mark.parametrize("rows", [0, 2])
def test_a_step_drops_no_row_of_senses(rows):
    with pytest.raises(InputError, match=f"one row of senses, not {rows}"):
        Temperon(turtle=False, senses=2).step(np.ones((rows, 2)))


def test_the_rewarded_turtle_makes_half_the_pilots_catches_and_the_others_do_not():
    found = {arm: reward._measure("golden", 2000, 20_000, (arm, 1)).catches for arm in list(reward.ARMS)[:4]}
    assert (
        found["reward"] > found[reward.PILOT] / 2 > 3 * max(found["learning off"], found["the thesis's rule"])
    )


@pytest.mark.parametrize("name", ["reward", pytest.param("reward-tasks", marks=pytest.mark.signoff)])
def test_the_experiments_run(aplysia, name):
    table = aplysia("reproduce", name, "--small", "--workers", 1, "--json").figures["table"]
    assert {"reward", "learning off", "the thesis's rule"} <= {row["arm"] for row in table}


@pytest.mark.signoff
def test_a_whole_course_runs_in_rtl():
    totals, cycles = reward_tasks.course("verilator", "CartPole-v1", {}, 600, 0)
    assert totals[-100:].mean() >= 475 and cycles > 100 * totals.sum()
