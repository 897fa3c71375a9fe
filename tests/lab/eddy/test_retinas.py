"""Line-crossing images of paths whose crossings can be counted by eye, and the trace reader."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aplysia import InputError, read_trace, retinas


def through(*corners):
    """A path that rests at each corner, so that smoothing does not cut it."""
    return np.repeat(corners, 8)[None, None]


def squares(path, **options):
    return np.hsplit(retinas(path, 1, **options)[0] / 500, 3)


def test_a_pixel_lights_in_the_square_for_its_number_of_crossings():
    once, twice, more = squares(through(-1, 1, 0))
    assert once[5].tolist() == [1] * 5 + [0] * 5 + [1]  # the turning point is entered only once
    assert twice[5].tolist() == [0] * 5 + [1] * 5 + [0]
    assert once.sum() + twice.sum() == 11 and not more.any()
    assert squares(through(-1, 1, -1, 1, -1))[2][5].tolist() == [1] * 10 + [0]


def test_x_is_upwards_and_a_quarter_of_full_scale_reaches_half_way():
    once = squares(through(0, 0.25j), side=21)[0]
    assert np.argwhere(once).tolist() == [[row, 10] for row in range(5, 11)]


def test_framing_spreads_the_training_traces_over_the_square():
    training = through(0.04, 0, 0.04j)
    once = squares(training, framing=training)[0]
    assert once[10].all() and once[:, 0].all() and once.sum() == 21
    beyond = squares(through(0, 1), framing=training)[0]
    assert beyond[10].all() and beyond.sum() == 11


def test_grey_shows_a_change_of_less_than_a_pixel():
    short, long = through(0, 0.5), through(0, 0.55)
    assert np.array_equal(retinas(short, 1), retinas(long, 1))
    assert retinas(short, 1, grey=True)[0, 5, 9] < retinas(long, 1, grey=True)[0, 5, 9]
    assert squares(through(-1, 1), grey=True)[0][5, 1:-1] == pytest.approx(1, abs=0.01)


@given(st.integers(0, 2**32), st.booleans(), st.integers(3, 19))
def test_each_frequency_has_its_own_row_and_scale_and_a_pixel_lights_once_in_all(seed, grey, side):
    path = np.random.default_rng(seed).normal(size=(30, 2)).view(complex)[:, 0]
    upper, lower = np.vsplit(retinas([[path, 4 * path]], [1, 4], grey, side)[0], 2)
    assert np.array_equal(upper, lower)
    assert 0 < sum(np.hsplit(upper, 3)).max() <= 501


@pytest.mark.parametrize(
    ("traces", "scale"), [(np.ones((1, 1, 3)), 1), (np.ones(9), 1), (through(np.nan), 1), (through(1), 0)]
)
def test_bad_traces_are_refused(traces, scale):
    with pytest.raises(InputError, match="must be"):
        retinas(traces, scale)


@pytest.mark.parametrize(
    "text", ["0,1.5,2\n1,2.5,4\n2,1.5,1\n", "\ufeffScan 7\r\n\r\nR;X\r\n1,5;2\r\n2,5;4\r\n1,5;1\r\n"]
)
def test_a_trace_is_read_from_its_first_reading(tmp_path, text):
    (tmp_path / "trace.csv").write_bytes(text.encode())
    assert read_trace(tmp_path / "trace.csv").tolist() == [0, 1 + 2j, -1j]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3,4\n5,6,7,8\n", "this has 4"),
        ("0,1,2\n1,,3\n2,3,4\n", "row 2, column 2"),
        ("time,R\n0,1\n1,3\n", "this has time, R"),
    ],
)
def test_a_bad_trace_gets_its_cause(tmp_path, text, cause):
    (tmp_path / "trace.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_trace(tmp_path / "trace.csv")


def test_named_columns_are_found_wherever_they_stand(tmp_path):
    (tmp_path / "trace.csv").write_text("x,R,time,remarks\n0,0,1,a\n2,1,2,b\n-1,0,3,c\n")
    assert read_trace(tmp_path / "trace.csv").tolist() == [0, 1 + 2j, -1j]
