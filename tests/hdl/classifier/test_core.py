"""The classifier core's rules, one at a time. The regression holds its RTL to the cycle model used here."""

import dataclasses
from contextlib import closing

import numpy as np
import pytest

from aplysia.boards.designs import choose
from aplysia.boards.designs.classifier import ClassifierDesign
from aplysia.golden.bus import reads, writes
from aplysia.golden.classifier.formats import FAULT_AT, Fault, Register
from aplysia.golden.host import new_host
from aplysia.golden.lilarti.formats import Role
from aplysia.golden.lilarti.ports import UNKNOWN
from aplysia.golden.runner import agree
from aplysia.sim.lockstep import lock_step
from aplysia.sim.model_bus import ModelBus
from aplysia.sim.twin import Twin

TABLE, PIXELS = (choose("classifier", sample) for sample in ClassifierDesign.samples[:2])
each_design = pytest.mark.parametrize("design", [TABLE, PIXELS], ids=["table", "pixels"])


def powered_up(design):
    return design.driver(bus := ModelBus(design.cycle_model())), bus


def samples(design, count=1):
    return design.trained.random_samples(np.random.default_rng(0), count)


def requests_of(design, words, labels=None):
    class Recorder:
        def transact(self, *requests):
            self.requests = np.concatenate(requests)

    driver = design.driver(recorder := Recorder())
    driver.send(driver.beats(words, labels))
    return recorder.requests


@pytest.mark.parametrize(
    "simulator", [None, *(pytest.param(name, marks=pytest.mark.signoff) for name in ("icarus", "amaranth"))]
)
def test_a_tie_and_silence_are_i_dont_know(simulator):
    """Each output follows the bias alone: two of the first question's alike, and none of the second's."""
    net, wiring = PIXELS.trained.net, PIXELS.trained.net.wiring
    first, bias = net.neurons(Role.OUTPUT)[:2], net.genome.span("bias").start
    weight = np.where(
        wiring.catalyst > 0, 4000 * (np.isin(wiring.target, first) & (wiring.source == bias)), wiring.weight
    )
    trained = dataclasses.replace(PIXELS.trained, net=net.learned(weight, wiring.catalyst))
    design = ClassifierDesign(PIXELS.params, trained)
    bus = lock_step(simulator, design) if simulator else ModelBus(design.cycle_model())
    with closing(Twin(design.model(), design.driver(bus))) as core:
        classes, [[tied, silent]], faults = core.answer(*samples(design))
        assert (classes.tolist(), tied > 0, silent, faults.any()) == ([[UNKNOWN, UNKNOWN]], True, 0, False)
        assert core.answer(samples(design).words).classes[0, 0] == samples(design).labels[0, 0]


@each_design
@pytest.mark.parametrize(
    ("beats", "beyond", "fault"),
    [(-1, 0, Fault.SHORT), (1, 0, Fault.LONG), (0, 4, Fault.LABEL), (0, 256, Fault.LABEL)],
)
def test_a_faulty_sample_teaches_nothing_and_the_next_is_right(design, beats, beyond, fault):
    (core, _), (words, labels) = powered_up(design), samples(design)
    right = design.model().answer(words)
    length = words.shape[1] + beats * design.params.width
    found = core.answer(np.resize(words, (1, length)), labels + beyond)
    assert (found.faults == fault).all()
    assert np.array_equal(found.classes, np.full_like(right.classes, UNKNOWN) if beats else right.classes)
    agree("the net", design.trained.net, core.read())
    agree("the next", right, core.answer(words))
    core.answer(words, labels)
    assert not np.array_equal(design.trained.net.wiring.weight, core.read().wiring.weight)


@each_design
def test_a_reset_in_any_cycle_leaves_a_lesson_whole_or_not_begun(design):
    words, labels = samples(design)
    lesson, taught = requests_of(design, words, labels), design.model()
    taught.answer(words, labels)
    outcomes = []
    for cycle in range(500):
        (core, bus), offered = powered_up(design), []
        bus.watch = lambda trace, offered=offered: offered.extend(trace["full"])
        bus.serve(new_host(np.concatenate([lesson, reads(0, 100)]), reset_at=cycle))
        outcomes.append(any(offered))
        model = taught if outcomes[-1] else design.model()
        agree(f"the next after cycle {cycle}", model.answer(words), core.answer(words))
        agree(f"the net after cycle {cycle}", model.read(), core.read())
    assert 50 < outcomes.index(True) < 300


def test_the_next_sample_streams_in_while_this_one_is_worked_on():
    (core, bus), (words, _) = powered_up(PIXELS), samples(PIXELS, 20)
    traces = []
    bus.watch = traces.append
    core.answer(words)
    taken = np.concatenate([trace["lilarti_i_valid"] & trace["lilarti_i_ready"] for trace in traces])
    given = np.concatenate([trace["lilarti_o_valid"] & trace["lilarti_o_ready"] for trace in traces])
    assert max(np.flatnonzero(taken)[1:] - np.flatnonzero(given)[:19]) <= 5


def test_no_order_of_requests_hangs_it():
    (_, bus), (words, _) = powered_up(TABLE), samples(TABLE, 3)
    sent = requests_of(TABLE, words)
    answers = bus.transact(sent)
    *kept, none = bus.transact(sent[sent["write"] == 1], reads(Register.ANSWER, 3))
    assert (kept, none >> FAULT_AT) == (answers[1:].tolist(), Fault.NO_SAMPLE)
    _, none = bus.transact(
        writes(Register.DUMP, 0), reads(TABLE.layout.saved_addresses[0]), reads(Register.ANSWER)
    )
    assert none >> FAULT_AT == Fault.NO_SAMPLE


@each_design
def test_a_dump_written_back_restores_what_was_learned(design):
    (core, _), (fresh, bus) = powered_up(design), powered_up(design)
    core.answer(*samples(design, 8))
    bus.transact(writes(design.layout.saved_addresses, core.send(core.dump_beat())[2:]))
    agree("the net", core.read(), fresh.read())
    assert not np.array_equal(design.trained.net.wiring.weight, fresh.read().wiring.weight)
    fresh.forget()
    agree("the first net", design.trained.net, fresh.read())
