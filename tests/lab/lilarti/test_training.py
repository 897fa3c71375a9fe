import os
import signal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.strategies import integers, sampled_from

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.fast import PassModel
from aplysia.lab.lilarti.datasets import figure_data
from aplysia.lab.lilarti.genomes import example_genome
from aplysia.lab.lilarti.lessons import Plan, Tally, lessons
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import load_network, save_network

FIGURES = figure_data().split(12)[0]


def untrained():
    return Network.for_data(FIGURES, example_genome())


def assert_same(one, other):
    assert np.array_equal(one.net.wiring.weight, other.net.wiring.weight)
    assert np.array_equal(one.net.wiring.catalyst, other.net.wiring.catalyst)
    assert one.record == other.record


def test_tutor_rehearses_from_the_first_group_after_serious_errors():
    course = lessons(Plan(mode="tutor"), 6)
    first, second = [0, 1, 2, 3], [4, 5]
    script = [
        (first, 3, 4), (first, 2, 3), (first, 2, 0),  # however hard the first group is, the second follows
        (second, 3, 2), (second, 2, 0),
        (first, 2, 1), (first, 2, 0), (second, 2, 0),  # one error, so one more review
        (first, 2, 0), (second, 2, 0),
    ]  # fmt: skip
    tally = None
    for group, attempts, errors in script:
        lesson = course.send(tally)
        assert (sorted(lesson.order), lesson.attempts) == (group, attempts)
        tally = Tally(len(group), errors, errors)
    with pytest.raises(StopIteration):
        course.send(tally)


def test_tutor_leaves_a_group_that_bores_it():
    course = lessons(Plan(mode="tutor", bored=16), 8)
    groups = [next(course).order.min() // 4] + [
        course.send(Tally(4, 4, 8)).order.min() // 4 for _ in range(6)
    ]
    assert groups == [0, 0, 0, 1, 1, 1, 0]


@pytest.mark.parametrize("mode", ["train", "tutor"])
@pytest.mark.parametrize("criterion", ["window", "recognize"])
def test_what_ends_as_learned_needs_no_more_passes(mode, criterion):
    network = untrained()
    record = network.train(FIGURES, mode=mode, criterion=criterion)
    assert record.ending == "learned" and record.passes == sum(tally.passes for tally in record.tallies) > 12
    assert network.accuracy(FIGURES) == 1
    assert network.train(FIGURES, criterion=criterion, seed=1).passes == 0


@settings(max_examples=10)
@given(sampled_from(["train", "tutor"]), integers(1, 40))
def test_stopping_saving_and_resuming_gives_the_same_bits(tmp_path_factory, mode, limit):
    whole, part, path = untrained(), untrained(), tmp_path_factory.mktemp("resume") / "part.npz"
    whole.train(FIGURES, mode=mode)
    record = part.train(FIGURES, mode=mode, passes=limit)
    assert record.ending == "pass limit" and limit - 3 < record.passes <= limit
    save_network(part, path)
    resumed = load_network(path)
    resumed.resume(FIGURES, passes=None)
    assert_same(resumed, whole)


def test_an_epoch_limit_can_be_lifted():
    whole, part = untrained(), untrained()
    whole.train(FIGURES)
    assert part.train(FIGURES, epochs=2).ending == "epoch limit" and part.record.presentations == 24
    part.resume(FIGURES, epochs=None)
    assert_same(part, whole)


class Interrupted(PassModel):
    calls = 0

    def teach(self, *lesson):
        self.calls += 1
        if self.calls == 3:
            os.kill(os.getpid(), signal.SIGINT)
        return super().teach(*lesson)


def test_ctrl_c_keeps_what_was_learned():
    whole, part, handler = untrained(), untrained(), signal.getsignal(signal.SIGINT)
    whole.train(FIGURES, mode="tutor")
    with pytest.raises(KeyboardInterrupt):
        part.train(FIGURES, Interrupted(), mode="tutor")
    assert (part.record.ending, part.record.presentations) == ("interrupted", 12)
    assert signal.getsignal(signal.SIGINT) is handler
    part.resume(FIGURES)
    assert_same(part, whole)


def test_resuming_on_other_examples_is_refused():
    network = untrained()
    network.train(FIGURES, epochs=1)
    with pytest.raises(InputError, match="not the examples"):
        network.resume(figure_data().split(12, seed=1)[0])


@pytest.mark.parametrize(
    "plan", [{"mode": "cram"}, {"attempts": 0}, {"passes": 0}, {"seed": -1}, {"group": None}]
)
def test_a_bad_plan_is_refused_by_name(plan):
    with pytest.raises(InputError, match=f"^{next(iter(plan))} must be"):
        Plan(**plan)


def test_a_long_tutor_course_refills_the_catalysts_and_still_resumes_alike(monkeypatch):
    worn, whole, part = untrained(), untrained(), untrained()
    worn.train(FIGURES, mode="tutor")
    monkeypatch.setattr("aplysia.lab.lilarti.lessons.STAMINA", 1)
    whole.train(FIGURES, mode="tutor")
    assert whole.net.wiring.catalyst.sum() > worn.net.wiring.catalyst.sum()
    part.train(FIGURES, mode="tutor", passes=3)
    while part.record.ending != "learned":
        part.resume(FIGURES, passes=part.record.plan.passes + 1)
    part.resume(FIGURES, passes=None)
    assert_same(part, whole)
