"""LilartiClassifier, as scikit-learn and its users expect it."""

import subprocess

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from aplysia import Data, InputError, LilartiClassifier, Network, OnBoard

IRIS = load_iris()
X, Y = IRIS.data, IRIS.target_names[IRIS.target]


def weights(classifier):
    return classifier.network_.net.wiring.weight.tolist()


@pytest.mark.parametrize("epochs", [10, pytest.param(None, marks=pytest.mark.signoff)])
def test_scikit_learns_own_checks(epochs):
    results = check_estimator(LilartiClassifier(epochs=epochs), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_it_trains_the_same_net_as_the_one_training_path():
    data = Data.of(X, Y)
    network = Network.for_data(data, hidden=8, seed=5)
    network.train(data, seed=5, epochs=7)
    classifier = LilartiClassifier(8, epochs=7, random_state=5).fit(X, Y)
    assert weights(classifier) == network.net.wiring.weight.tolist()
    assert classifier.n_iter_ == 7


def test_a_grid_search_over_a_pipeline():
    grid = {"lilarticlassifier__hidden": [1, 16]}
    search = GridSearchCV(make_pipeline(PCA(3), LilartiClassifier(epochs=20)), grid, cv=3).fit(X, Y)
    assert search.best_params_ == {"lilarticlassifier__hidden": 16}
    assert search.best_score_ > 0.9


def test_a_stream_that_starts_with_one_row_is_learned():
    values, unseen, labels, truth = train_test_split(*load_wine(return_X_y=True), random_state=0)
    classifier = LilartiClassifier().partial_fit(values[:1], labels[:1], classes=[2, 0, 1])
    for rows in np.array_split(np.tile(np.arange(len(values)), 5), 35):
        classifier.partial_fit(values[rows], labels[rows])
    assert classifier.score(unseen, truth) > 0.93


def test_a_column_that_never_varied_in_a_stream_is_ignored():
    classifier = LilartiClassifier()
    for _ in range(3):
        classifier.partial_fit(np.c_[X, np.full(len(X), 0.1)], Y, classes=IRIS.target_names)
    usual, odd = (classifier.predict_proba(np.c_[X, np.full(len(X), value)]) for value in (0.1, 9))
    assert np.array_equal(usual, odd)


def test_partial_fit_refuses_labels_that_it_was_not_told_of():
    with pytest.raises(InputError, match="first call"):
        LilartiClassifier().partial_fit(X, Y)
    classifier = LilartiClassifier().partial_fit(X[:60], Y[:60], classes=["setosa", "versicolor"])
    with pytest.raises(InputError, match="label virginica"):
        classifier.partial_fit(X, Y)
    with pytest.raises(InputError, match="as in the first call"):
        classifier.partial_fit(X, Y, classes=IRIS.target_names)


def test_a_silent_net_answers_with_the_commonest_class():
    classifier = LilartiClassifier(epochs=1).fit(X[40:120], Y[40:120])
    net = classifier.network_.net
    classifier.network_.net = net.learned(0 * net.wiring.weight, net.wiring.catalyst)
    assert classifier.predict_proba(X[:1])[0] == pytest.approx([10 / 80, 50 / 80, 20 / 80])
    assert set(classifier.predict(X)) == {"versicolor"}


def test_a_saved_one_answers_on_the_command_line(aplysia):
    classifier = LilartiClassifier(epochs=20).fit(X, Y)
    classifier.save("iris.npz")
    np.savetxt("rows.csv", X[::50], delimiter=",", fmt="%.1f")
    printed = aplysia("recognize", "iris.npz", "rows.csv").out
    assert [line.split()[-1] for line in printed.splitlines()[:3]] == list(IRIS.target_names)


def test_a_simulator_fits_the_same_bits():
    model, checked = (
        LilartiClassifier(epochs=2, engine=e).fit(X[::5], Y[::5]) for e in ("golden", "verilator")
    )
    assert weights(checked) == weights(model)
    assert weights(checked.partial_fit(X[::9], Y[::9])) == weights(model.partial_fit(X[::9], Y[::9]))
    assert checked.cycles_checked_ > 0 == model.cycles_checked_


@pytest.mark.signoff
def test_a_simulated_board_takes_the_weights_and_gives_the_same_answers():
    classifier = LilartiClassifier(4, epochs=20).fit(X, Y)
    expected = classifier.predict_proba(X[::30])
    assert np.array_equal(classifier.set_params(engine=OnBoard("sim://")).predict_proba(X[::30]), expected)


def test_its_verilog_passes_its_own_testbench(tmp_path):
    written = LilartiClassifier(4, epochs=5).fit(X, Y).write_verilog(tmp_path, prefix="iris")
    sources = [name for name in written.files if name.endswith(".v")]
    subprocess.run(["iverilog", "-g2005", "-o", "bench", *sources], cwd=tmp_path, check=True)
    ran = subprocess.run(["vvp", "bench"], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert "PASS" in ran.stdout
    assert any('"versicolor"' in (tmp_path / name).read_text() for name in written.files)


@pytest.mark.parametrize("as_frame", [False, True])
def test_rows_one_at_a_time_get_the_answers_of_a_batch(as_frame):
    rows = load_iris(as_frame=as_frame).data
    classifier = LilartiClassifier(epochs=3).fit(rows, Y)
    for row in range(0, 150, 10):
        classifier.partial_fit(rows[row : row + 1], Y[row : row + 1])
    singly = [classifier.predict_proba(rows[row : row + 1])[0] for row in range(150)]
    assert np.array_equal(singly, classifier.predict_proba(rows))
    assert weights(classifier) != weights(LilartiClassifier(epochs=3).fit(rows, Y))


def test_a_gap_in_the_first_row_of_a_stream_does_not_spoil_its_column():
    values = np.random.default_rng(0).normal(1000, size=(400, 2))
    labels, gappy, classifier = values[:, 0] > 1000, values.copy(), LilartiClassifier()
    gappy[::10, 0] = np.nan
    for row in range(400):
        classifier.partial_fit(gappy[row : row + 1], labels[row : row + 1], classes=[False, True])
    assert classifier.score(values, labels) > 0.9
    assert classifier.network_.form.recipe.encodings[0].fill == pytest.approx(np.nanmean(gappy[:, 0]))


@pytest.mark.filterwarnings("error")
def test_batches_of_a_frame_draw_no_warning():
    frame, classifier = load_iris(as_frame=True).data, LilartiClassifier()
    for _ in range(2):
        classifier.partial_fit(frame, Y, classes=IRIS.target_names)
    assert classifier.feature_names_in_.tolist() == IRIS.feature_names
    with pytest.raises(ValueError, match="NaN"):
        classifier.fit(frame, np.array([np.nan, *Y[1:]], object))
