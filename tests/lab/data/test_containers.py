"""Workbooks, data frames, and files of arrays. All the data here is synthetic."""

import datetime
import gzip
import struct
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

from aplysia import Data, InputError, LilartiClassifier, Network, load_data, load_network
from aplysia.lab.lilarti.datasets import load_like

RNG = np.random.default_rng(0)
IMAGES, DIGITS = RNG.integers(0, 256, (12, 4, 6), np.uint8), np.arange(12, dtype=np.uint8) % 3
FRAME = pd.DataFrame(
    {"T": RNG.normal(size=60), "t": RNG.normal(size=60), " soil": ["clay", "sand", None] * 20}
)
FRAME.loc[::7, "t"] = np.nan
KINDS = pd.Series(np.where(FRAME[" soil"] == "clay", "wet", "dry"), name="kind")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_workbook_has_its_table_found_among_titles_notes_and_dates():
    book = openpyxl.Workbook()
    book.active.append(["Measured by", "Ann"])
    sheet = book.create_sheet("Plots")
    sheet["B1"] = "Survey"
    sheet.append([])
    sheet.append([None, "day", "mass", "wet", "twice", "kind"])
    for n in range(24):
        sheet.append(
            [None, datetime.date(2024, 1, n + 1), 1.234 * (n % 5), n % 2 == 0, "=2*C4", "ab"[n // 12]]
        )
    sheet.merge_cells("F4:F15")
    sheet.append([None, "Total", "=SUM(C4:C27)"])
    book.save("book.xlsx")
    data = load_data("book.xlsx")
    assert data.values.tolist() == [[1.234 * (n % 5), n % 2 == 0] for n in range(24)]
    assert (data.reading.classes, data.origins[0]) == ({"a": 12, "b": 12}, "book.xlsx, row 4")
    assert set(data.reading.left_out) == {
        "sheet 'Sheet'",
        "row 1",
        "row 28",
        "column 'day'",
        "column 'twice'",
    }

    book.copy_worksheet(sheet)
    book.save("book.xlsx")
    with pytest.raises(InputError, match=r"'Plots', 'Plots Copy' each hold a table; .* --worksheet"):
        load_data("book.xlsx")
    assert len(load_data("book.xlsx", worksheet="plots")) == 24


def test_a_frame_with_text_and_gaps_is_learned_and_matched_by_name(aplysia):
    classifier = LilartiClassifier(epochs=30).fit(FRAME, KINDS)
    assert list(classifier.predict(FRAME)) == list(KINDS)
    classifier.save("net.npz")
    network = load_network("net.npz")
    assert network.names(FRAME.assign(extra=1).iloc[:, ::-1]) == network.names(FRAME) == list(KINDS)
    with pytest.raises(InputError, match="no column 't'"):
        network.names(FRAME.drop(columns="t"))
    FRAME.assign(kind=KINDS).to_csv("rows.csv")
    assert aplysia("recognize", "net.npz", "rows.csv", "--json").figures["accuracy"] == 1


def test_a_frame_gives_the_same_numbers_as_its_file():
    FRAME.assign(kind=KINDS).to_csv("rows.csv")
    data = load_data("rows.csv")
    assert np.array_equal(Data.of(FRAME, KINDS).values, data.values)
    network = Network.for_data(data)
    assert np.array_equal(network.examples(FRAME.convert_dtypes()), network.examples(data.values))


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


@pytest.mark.parametrize("name", ["set.npz", "hot.npz", "t-images-idx3-ubyte", "z-images.idx3-ubyte.gz"])
def test_images_in_arrays_stay_images(name):
    np.savez("set.npz", x=IMAGES, y=DIGITS)
    np.savez_compressed("hot.npz", X=IMAGES[..., None], y=np.eye(3)[DIGITS])
    Path("t-images-idx3-ubyte").write_bytes(idx(IMAGES))
    Path("t-labels-idx1-ubyte").write_bytes(idx(DIGITS))
    Path("z-images.idx3-ubyte.gz").write_bytes(gzip.compress(idx(IMAGES)))
    Path("z-labels.idx1-ubyte.gz").write_bytes(gzip.compress(idx(DIGITS)))
    data = load_data(name)
    assert data.form.pixels and data.form.recipe.shape == (4, 6)
    Image.fromarray(IMAGES[5]).save("one.png")
    np.savez("large.npz", x=IMAGES.repeat(2, axis=1).repeat(2, axis=2))
    for read in (data, load_like(data.form, name, labelled=True)):
        assert np.array_equal(read.values, IMAGES.reshape(12, -1)) and np.array_equal(
            read.labels[:, 0], DIGITS
        )
    assert load_like(data.form, "t-images-idx3-ubyte").reading.label == "t-labels-idx1-ubyte"
    assert np.allclose(load_like(data.form, "one.png").values, data.values[5])
    assert np.allclose(load_like(data.form, "large.npz").values, data.values)
    np.savez("tall.npz", x=np.arange(0, 256, 85)[None, None].repeat(6, axis=1))
    assert not np.ptp(load_like(data.form, "tall.npz").values.reshape(4, 6), axis=0).any()
    for dim in IMAGES / 255, IMAGES.reshape(12, -1) / 255:
        np.savez("dim.npz", x=dim)
        with pytest.raises(InputError, match="its pixels run to 1,"):
            load_like(data.form, "dim.npz")


@pytest.mark.parametrize(("headed", "first"), [(True, True), (False, True), (False, False)])
def test_a_table_of_pixels_may_have_its_label_at_either_end(headed, first):
    pixels = np.c_[IMAGES.reshape(12, -1)[:, :-1], np.zeros(12, int)]  # a blank corner could pass for class 0
    pixels[:, 0] = 0
    table = pd.DataFrame(pixels)
    table.insert(0 if first else 24, "label", DIGITS)
    table.to_csv("pixels.csv", index=False, header=headed)
    read = load_like(Data.of(IMAGES, DIGITS).form, "pixels.csv")
    assert np.array_equal(read.values, pixels) and np.array_equal(read.labels[:, 0], DIGITS)


def test_a_table_of_pixels_on_another_scale_is_refused():
    np.savetxt("scaled.csv", IMAGES.reshape(12, -1) / 255, delimiter=",")
    with pytest.raises(InputError, match="its pixels run to"):
        load_like(Data.of(IMAGES, DIGITS).form, "scaled.csv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.npz", {"x": IMAGES}, "needs the arrays `x` and `y`"),
        ("a.npz", {"x": IMAGES, "y": DIGITS[1:]}, "as many labels"),
        ("a.npz", {"x": IMAGES, "y": DIGITS.astype(object)}, r"save y.astype\(str\)"),
        ("a.npz", {"x": IMAGES, "y": ["a", "b", ""] * 4}, "label of example 3 is missing"),
        ("a.xlsx", b"PK", "not a whole workbook"),
        ("a-images", idx(IMAGES), "labels must lie beside it"),
        ("a-images", idx(IMAGES)[:-1], "not a whole IDX"),
        ("a-images.gz", gzip.compress(idx(IMAGES))[:-9], "not a whole IDX"),
        ("a-images", b"\0\0\x08\x03" + b"\xff" * 12, "more than the limit"),
        ("a-labels", idx(DIGITS), "give the file of images"),
    ],
    ids=range(10),
)
def test_a_bad_file_gets_its_cause(name, content, cause):
    np.savez(name, **content) if isinstance(content, dict) else Path(name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        load_data(name)
