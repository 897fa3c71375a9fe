import itertools

import numpy as np
import pytest

from aplysia import Failure, example_genome, load_network
from aplysia.golden.lilarti.fast import PassModel
from aplysia.lab.lilarti.study import Source


def same_weights(first, second):
    return np.array_equal(load_network(first).net.wiring.weight, load_network(second).net.wiring.weight)


def test_stepping_running_and_drawing_train_the_net_of_aplysia_train(lilarti, aplysia, tmp_path):
    trained = aplysia("train", "--examples", 12, "--out", "whole", "--json").figures
    client = lilarti(examples=12)
    client.act("step")
    client.act("draw", ink=[1] * 121)
    client.run(20)
    frame = client.run()
    assert (frame["ending"], frame["count"], frame["curve"][-1, 1]) == ("learned", trained["passes"], 1)
    assert same_weights(client.save(tmp_path / "saved.npz"), trained["network"])


@pytest.mark.parametrize("mode", ["train", "tutor"])
def test_an_unfinished_course_is_loaded_and_finished(lilarti, aplysia, tmp_path, mode):
    options = "--examples", 12, "--mode", mode, "--seed", 3
    aplysia("train", *options, "--out", "whole")
    aplysia("train", *options, "--passes", 15, "--out", "half")
    client = lilarti(examples=12)
    assert client.load(tmp_path / "half/network.npz") == (204, b"")
    assert client.run()["ending"] == "learned"
    assert same_weights(client.save(tmp_path / "saved.npz"), "whole/network.npz")

    status, cause = lilarti(examples=10).load(tmp_path / "half/network.npz")
    assert status == 400
    assert b"network.npz: these are not the examples" in cause


def test_a_lost_engine_loses_no_pass(lilarti, aplysia, monkeypatch, tmp_path):
    def dying(*given):
        if next(calls) == 7:
            raise Failure("the simulator has stopped")
        return teach(*given)

    aplysia("train", "--examples", 12, "--out", "whole")
    client, calls, teach = lilarti(examples=12), itertools.count(), PassModel.teach
    monkeypatch.setattr(PassModel, "teach", dying)
    frame = client.run()
    assert frame["fault"] == "the simulator has stopped" and frame["count"] > 0
    assert client.run()["ending"] == "learned"
    assert same_weights(client.save(tmp_path / "saved.npz"), "whole/network.npz")


def test_the_waves_are_those_of_the_step(lilarti, tmp_path):
    client = lilarti()
    client.run(100)
    before = load_network(client.save(tmp_path / "before.npz"))
    client.act("step")
    after, frame = load_network(client.save(tmp_path / "after.npz")), client.frame()
    wiring = before.net.wiring
    change = after.net.wiring.weight - wiring.weight
    changed = {(wiring.source[c], wiring.target[c], np.sign(change[c])) for c in np.flatnonzero(change)}
    assert frame["weights_changed"] == len(changed) > 0
    assert {
        (source, target, np.sign(amount)) for source, target, amount in frame["forward"].tolist()
    } == changed
    assert frame["lesson"]["passes"] == after.record.passes - before.record.passes
    assert len(frame["backward"])
    assert frame["error_before"][frame["backward"][:, 1].astype(int)].all()


def test_examples_that_need_no_pass_are_not_each_read_back(lilarti, monkeypatch):
    client, reads, read = lilarti(), [], PassModel.read
    before = client.run(1400)
    monkeypatch.setattr(PassModel, "read", lambda model: reads.append(model) or read(model))
    for _ in range(5):
        client.act("step")
    assert (client.frame()["epochs"] - before["epochs"]) * 81 > 3 * len(reads) > 0


def test_a_drawing_gets_its_answer_and_teaches_nothing(lilarti, tmp_path):
    client = lilarti(examples=12)
    passes = client.run()["count"]
    training, _, _ = Source(data="figures", examples=12).load(example_genome(), 0)
    for values, label in zip(training.values, training.labels, strict=True):
        client.act("draw", ink=(values / values.max()).tolist())
        frame = client.frame()
        assert (frame["answer"], frame["count"]) == (training.form.name(label), passes)
    assert "takes 121 values of ink, not 2" in client.refusal("draw", ink=[0, 1])
    assert "numbers from 0 to 1" in client.refusal("draw", ink=[2])


def test_a_correction_changes_one_answer_and_can_be_undone(lilarti, tmp_path):
    client = lilarti(examples=12)
    client.run()
    training, _, _ = Source(data="figures", examples=12).load(example_genome(), 0)
    client.act("draw", ink=(training.values[0] > 0).astype(float).tolist())
    before, curve = client.save(tmp_path / "before.npz"), client.frame()["curve"]
    chosen = training.labels[0].tolist()
    assert "already answers" in client.refusal("teach", question=2, answer=chosen[2])
    assert "from 0 to 2, not 3" in client.refusal("teach", answer=3)
    chosen[2] = (chosen[2] + 1) % 3
    client.act("teach", question=2, answer=chosen[2])
    frame = client.frame()
    assert [question["chosen"] for question in frame["questions"]] == chosen
    assert frame["weights_changed"] and frame["curve"][-1, 1] < 1
    np.testing.assert_array_equal(frame["curve"][:-1], curve)
    client.act("undo")
    assert same_weights(client.save(tmp_path / "after.npz"), before)
    np.testing.assert_array_equal(client.frame()["curve"], curve)


def test_a_correction_before_any_training_can_be_undone(lilarti, tmp_path):
    client = lilarti(examples=12)
    before = client.save(tmp_path / "before.npz")
    client.act("teach", answer=(client.frame()["questions"][0]["chosen"] + 1) % 3)
    assert not same_weights(client.save(tmp_path / "taught.npz"), before)
    client.act("undo")
    assert same_weights(client.save(tmp_path / "after.npz"), before)


def test_a_table_is_trained_as_aplysia_train_does_it(lilarti, aplysia, tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"{x:.2f},{y:.2f},{'ab'[int(x + noise > y)]}" for x, y, noise in rng.normal(size=(40, 3))]
    (table := tmp_path / "table.csv").write_text("\n".join(["x,y,label", *rows]))
    trained = aplysia("train", "--data", table, "--out", "whole", "--json").figures
    client = lilarti(data=table)
    client.run(30)
    client.act("randomise", seed=1)
    client.act("undo")
    frame = client.run()
    assert same_weights(client.save(tmp_path / "saved.npz"), trained["network"])
    assert frame["version"] < frame["count"] / 4, "the slices of a long course have not grown"
    assert frame["curve"][0, 0] == 0 and len(frame["curve"]) < 300
    assert frame["curve"][-1, 1:] == pytest.approx([trained["train_accuracy"], trained["test_accuracy"]])

    client.act("randomise", seed=0)
    wrong = 1 - client.run(60)["questions"][0]["chosen"]
    client.act("teach", answer=wrong)
    taught = load_network(client.save(tmp_path / "taught.npz"))
    assert client.frame()["questions"][0]["chosen"] == wrong
    assert np.abs(taught.record.average.mean(taught.net).wiring.weight - taught.net.wiring.weight).max() <= 1


def test_hardware_shows_the_same_frames_as_the_model(lilarti):
    shown = []
    for engine in ("golden", "verilator"):
        client = lilarti(engine, examples=12)
        for action in ("step", "sample", "step", "step"):
            client.act(action)
        client.act("teach", answer=(client.frame()["questions"][0]["chosen"] + 1) % 3)
        shown.append(client.frame())
    model, hardware = shown
    assert hardware["cycles_checked"] > 0
    np.testing.assert_equal(
        hardware | {"engine": "golden", "cycles_checked": 0, "undo": model["undo"]}, model
    )
