"""The applications at a small size, held to chance and to answers worked out another way."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from aplysia.lab.experiments import Setting, eddy_currents, evolution, experiment, hopfield, speakers
from aplysia.lab.experiments._learners import Trial
from aplysia.sim.executor import Executor


@pytest.fixture(scope="module")
def executor():
    with Executor(1) as opened:
        yield opened


@pytest.fixture
def small(executor):
    def run(name, **setting):
        result = experiment(name).run(Setting(executor=executor, small=True, **setting))
        assert result.figure.axes
        return {tuple(row.values())[:-3]: row["value"] for row in result.table}

    return run


def record_voices(folder, name):
    """Three synthetic voices, each a pitch with its harmonics, in six takes."""
    rng, time = np.random.default_rng(0), np.arange(2400) / 8000
    for speaker, pitch in ("ada", 310), ("bob", 450), ("cyd", 730):
        for take in range(7, 13):
            file = folder / name.format(speaker=speaker, take=take)
            file.parent.mkdir(exist_ok=True)
            voice = np.sin(2 * np.pi * pitch * np.outer(time, (1, 2, 3, 4))).sum(axis=1)
            soundfile.write(file, (voice + rng.normal(0, 0.1, len(time))) / 8, 8000)


def test_eddy_scans_are_read_better_than_by_chance(small):
    found = small("eddy-currents")
    ours = {key[3]: share for key, share in found.items() if key[:3] == (75, "grey", "LILARTI")}
    assert ours["artifact"] > 0.9 and ours["depth"] > 0.5 and ours["distance"] > 2 / 15
    assert ours["distance"] + ours["distance one off"] + ours["distance worse"] == pytest.approx(1, abs=1e-4)


@pytest.mark.signoff
def test_ten_seeds_meet_the_eddy_targets(monkeypatch):
    """The MLP is not judged here, so it gets a short run."""
    monkeypatch.setattr(Trial, "mlp", staticmethod(Trial(0, "golden", small=True).mlp))
    found = [eddy_currents.inspect(Trial(seed, "golden", False), (75,)).scores for seed in range(10)]
    for style in eddy_currents.IMAGES:
        for measure, target in ("artifact", 1), ("depth", 0.9), ("distance", 0.4):
            assert np.mean([scores[75, style, "LILARTI", measure] for scores in found]) >= target


def test_a_folder_of_traces_becomes_retinas(aplysia):
    Path("traces").mkdir()
    sweep = np.repeat([0, 2, 0], 8)
    np.savetxt("traces/$1$.csv", np.c_[np.arange(24), 5 + sweep, 0 * sweep], delimiter=",")
    (row,) = aplysia("reproduce", "eddy-traces", "--data", "traces", "--workers", 1, "--json").figures[
        "table"
    ]
    assert list(row.values()) == ["$1$.csv", 24, 2, 1, 5, 0]


def test_a_voice_is_told_from_the_others(executor, tmp_path):
    """Twelve recordings need their full course of training, which takes only a moment."""
    record_voices(tmp_path, "{speaker}/{take}.wav")
    table = experiment("speakers").run(Setting(executor=executor, seeds=2, data=tmp_path)).table
    found = {row["measure"]: row["value"] for row in table if row["learner"] == "LILARTI, 1 x 24"}
    assert found["accepted"] == 1 and found["false accepts"] < 0.15


@pytest.mark.parametrize(
    "name", ["{speaker}/{take}.wav", "{speaker}/take {take}.wav", "0_{speaker}_{take}.wav"]
)
def test_the_last_third_of_each_speakers_takes_is_held_back(tmp_path, name):
    record_voices(tmp_path, name)
    files = speakers.media_files(tmp_path)
    names, owners, trained = speakers.takes(tmp_path, files)
    held_back = {
        (names[owner], file.stem[-2:]) for owner, file, t in zip(owners, files, trained, strict=True) if not t
    }
    assert held_back == {(speaker, take) for speaker in ("ada", "bob", "cyd") for take in ("11", "12")}


def test_recordings_that_cannot_be_sorted_get_the_cause(aplysia, tmp_path):
    assert "needs --data" in aplysia("reproduce", "speakers", "--workers", 1).err
    record_voices(tmp_path, "{speaker}{take}.wav")
    assert "WORD_SPEAKER_TAKE" in aplysia("reproduce", "speakers", "--data", tmp_path, "--workers", 1).err


def test_regions_are_learned(small):
    found = small("regions")
    assert found["XOR", "LILARTI"] > 0.8 and found["disk", "LILARTI"] > 0.8


def test_a_temperon_takes_the_steps_of_a_hopfield_net():
    rng = np.random.default_rng(0)
    patterns, cue = rng.random((15, 100)) < 0.5, rng.random(100) < 0.5
    signs, state = np.where(patterns, 1, -1), np.where(cue, 1, -1)
    for outputs in hopfield.recall(hopfield.memory(patterns, "golden"), cue):
        state = np.where((signs.T @ signs - 15 * np.eye(100)) @ state > 0, 1, -1)
        assert np.array_equal(outputs, state > 0)


def test_hopfield_recall_fails_beyond_its_capacity(small):
    found = small("hopfield")
    assert found[3, "20% flipped"] == 1 and found[18, "30% flipped"] < 0.5


def test_a_description_calls_up_more_than_the_mean_figure(small):
    found = small("two-way")
    control = found["control: pixels that the mean figure has right", "trained"]
    assert found["description to image: pixels right", "trained"] > control + 0.02


def test_a_question_with_many_answers_calls_up_their_mean(executor):
    table = experiment("questions").run(Setting(executor=executor, seeds=2)).table
    assert table[-1]["question"].endswith("most like their mean figure") and table[-1]["value"] > 0.9


def test_dots_are_counted_better_than_by_chance(small):
    assert small("counting")["all", "LILARTI"] > 1 / 8


def test_training_on_perturbed_figures_helps_with_them(small):
    found = small("perturbations")
    assert found["translation", "sized net, trained on perturbed"] > found["translation", "sized net"]
    assert found["none", "sized net"] > found["position noise", "sized net"]


def test_a_mirrors_fault_is_named_and_sized_better_than_by_chance(small):
    found = small("foucault")
    assert found["LILARTI", "fault named"] > 0.7 and found["LILARTI", "size within 0.1 wave"] > 0.35


def test_fixed_wirings_find_flaws_that_a_threshold_misses(small):
    found = {key[1]: share for key, share in small("ultrasonic").items() if key[::2] == (5, "found")}
    assert found.pop("LILARTI, fixed wirings") > max(found.values())


@pytest.mark.signoff
def test_both_searches_keep_within_a_third_of_the_sized_net(small):
    found = small("evolution")
    for task in evolution.TASKS:
        for search in evolution.SEARCHES:
            assert found[task, search, "connections"] <= found[task, "sized net", "connections"] / 3
    assert found["breast cancer", "evolution", "test"] > 0.8
