"""Users' CSV files, as people and spreadsheets save them."""

import csv
import dataclasses
import json
import os
import re

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aplysia.golden.errors import InputError
from aplysia.lab.data import recipe
from aplysia.lab.data.recipe import Recipe
from aplysia.lab.lilarti.user_data import read_examples, read_like

BODY = "5.1,1400.5,setosa\n-4.9,12,setosa\n7.0,0.25,virginica\n6.4,1500,virginica\n6.5,3,virginica\n"
CLEAN = "length,mass,species\n" + BODY
VALUES = [[5.1, 1400.5], [-4.9, 12], [7, 0.25], [6.4, 1500], [6.5, 3]]
LABELS = ["setosa"] * 2 + ["virginica"] * 3


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "data.csv"

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def each_line(text, form):
    return "".join(form.format(line=line, n=n or "") + "\n" for n, line in enumerate(text.splitlines()))


GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "no header": BODY,
    "excel": "\ufeff" + CLEAN.replace("\n", "\r\n") + ",,\r\n",
    "carriage returns": CLEAN.replace("\n", "\r"),
    "windows-1252": CLEAN.replace("length", "länge").encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "R": '"length" "mass" "species"\n' + each_line(BODY.replace(",", " "), '"r{n}" {line}'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": each_line(CLEAN.replace(",", "   "), "  {line} "),
    "decimal commas": "sep=;\n" + GERMAN,
    "grouped with points": GERMAN.replace("1400", "1.400").replace("1500", "1.500"),
    "grouped with commas": CLEAN.replace("1400.5", '"1,400.5"').replace("1500", '"1,500"'),
    "quoted decimal commas": each_line(GERMAN.replace(";", '","'), '"{line}"'),
    "titles": "Irises,,\nMeasured in,2024,\n,,\n" + CLEAN,
    "title and no header": "Irises\n\n" + BODY,
    "units": "length,mass,species\ncm,mg,\n" + BODY,
    "empty rows": CLEAN.replace("\n", "\n\n , ,\n"),
    "empty margins": each_line(CLEAN, ",{line},,"),
    "row numbers": each_line(CLEAN, "{n},{line}"),
    "id column": "Id" + each_line(CLEAN, "{n},{line}"),
    "numbers as names": "400,410,Class\n" + BODY,
    "joined files": CLEAN.replace("7.0", "length,mass,species\n7.0"),
    "spellings": CLEAN.replace("0.25", "25%").replace("-", "\N{MINUS SIGN}").replace("1500", "1.5E+03"),
    "brackets": CLEAN.replace("-4.9", "(4.9)"),
    "label case": CLEAN.replace("3,virginica", "3, Virginica "),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_is_read_as_meant(saved, form):
    examples = read_examples(saved(SAVED_AS[form]))
    assert (examples.values.tolist(), examples.labels) == (VALUES, LABELS)


@pytest.mark.parametrize("label", ["MASS", "2", 2])
def test_the_label_and_ignored_columns_go_by_name_or_number(saved, label):
    examples = read_examples(saved(CLEAN), label, ignore="species")
    assert examples.values.tolist() == [row[:1] for row in VALUES]
    assert examples.labels == ["1400.5", "12", "0.25", "1500", "3"]


def test_a_column_headed_label_is_the_label_wherever_it_stands(saved):
    examples = read_examples(saved("Label,a,b\n7,0,1\n3,1,0\n"))
    assert (examples.labels, examples.values.tolist()) == (["7", "3"], [[0, 1], [1, 0]])
    assert read_examples(saved("target,a,class\n7,0,1\n3,1,0\n")).labels == ["1", "0"]


@pytest.mark.parametrize("header", ["target,a,ok", "a,target,ok", "a,ok,target"])
def test_an_ignored_column_is_never_the_label(saved, header):
    rows = [{"target": "7", "a": "0.5", "ok": ok} for ok in ("yes", "no")]
    table = saved("\n".join([header, *(",".join(map(row.get, header.split(","))) for row in rows)]))
    examples = read_examples(table, ignore=["target"])
    assert (examples.labels, examples.values.tolist()) == (["yes", "no"], [[0.5], [0.5]])


def test_classes_are_in_numeric_order_and_single_letters_keep_their_case(saved):
    assert read_examples(saved("1,10\n2,2\n3,2.0\n4,-1\n")).classes == ("-1", "2", "10")
    assert read_examples(saved("1,a\n2,A\nTRUE,a\n")).classes == ("A", "a")


def test_an_accent_is_the_same_composed_or_not(saved):
    examples = read_examples(saved("cafe\u0301,x\nros\xe9,1\nrose\u0301,2\nred,3\n"), label="caf\xe9")
    assert examples.classes == ("red", "ros\xe9")


def test_a_first_row_is_not_taken_for_a_header_because_its_label_is_rare(saved):
    assert read_examples(saved("1,2,lily\n" + BODY)).labels == ["lily", *LABELS]


def test_a_first_row_is_not_taken_for_a_header_because_it_happens_to_rise(saved):
    assert len(read_examples(saved("1,2,3,4\n" + "3,1,2,4\n2,5,1,3\n" * 3)).values) == 7


def test_a_number_that_reads_two_ways_needs_the_option(saved):
    path = saved("x\ty\n1,234\ta\n5\tb\n")
    with pytest.raises(InputError, match=r"row 2, column 1 \('x'\): 1,234 can be read in two ways"):
        read_examples(path)
    assert read_examples(path, decimal="comma").values[0, 0] == 1.234
    assert read_examples(path, decimal="point").values[0, 0] == 1234


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BODY.replace("5.1", "5.l"), "row 1, column 1: '5.l' is not a number"),
        ("Title\n\n" + CLEAN.replace("12", "heavy"), r"row 5, column 2 \('mass'\): 'heavy' is not a number"),
        (CLEAN.replace("12", "inf"), "row 3, column 2 .* not a number"),
        (CLEAN.replace("12", "1_2"), "row 3, column 2 .* not a number"),
        (CLEAN.replace("12", "1e999"), "row 3, column 2 .* larger than the limit"),
        (GERMAN.replace("6,5", "6.5"), "row 6, column 1 .* another decimal mark"),
        (CLEAN.replace("12", "1,2"), "row 3: it has more than the table's 3 columns"),
        (CLEAN.replace("1500,", '1500,"'), "row 5, column 3 .* quotation mark"),
        (CLEAN.replace("setosa", "virginica"), "learning needs two or more"),
        ("".join(f"{n},{n}.5\n" for n in range(30)), "classes, not measurements"),
        ("1\n2\n", "a column of inputs beside the label"),
        ("length,mass,species\n", "no rows of data"),
        ("", "no rows of data"),
        ("a,b\na,b\n", "no rows of data"),
        (CLEAN.encode() + bytes(9), "not text"),
    ],
    ids=range(15),
)
def test_a_bad_table_gets_its_place_and_cause(saved, content, cause):
    with pytest.raises(InputError, match=rf"data\.csv.*{cause}"):
        read_examples(saved(content))


def test_a_table_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(recipe, "MAX_VALUES", 9)
    with pytest.raises(InputError, match="more than the limit of 9 values"):
        read_examples(saved(CLEAN))


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("SPECIES;Mass;note;Length\nSetosa;2,5;tall;1\n", ["setosa"]),
        ("mass,length\n2.5,1\n", None),
        ("length,mass,species\n1,2.5,\n", None),
        ("1,2.5,lily\n", ["lily"]),
        ("1,2.5\n", None),
    ],
)
def test_later_tables_are_matched_to_the_training_columns(saved, content, labels):
    stored = json.dumps(dataclasses.asdict(read_examples(saved(CLEAN)).recipe))
    examples = read_like(msgspec.json.decode(stored, type=Recipe), [saved(content)])
    assert (examples.values.tolist(), examples.labels) == ([[1, 2.5]], labels)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("length,weight,species\n1,2,a\n", "no column 'mass'"),
        ("1,2,3,4,5\n", "5 columns, but the net takes 2"),
        ("1,2\n", "no column of labels"),
    ],
)
def test_a_test_table_that_does_not_match_is_refused(saved, content, cause):
    trained = read_examples(saved(CLEAN)).recipe
    with pytest.raises(InputError, match=cause):
        read_like(trained, [saved(content)], labelled=True)


def test_a_net_without_training_columns_takes_rows_of_its_size(saved):
    path = saved("0,1,2,3\n\n4,5,6,7\n")
    examples = read_like(Recipe(kind="table", shape=(2, 2)), [path])
    assert examples.values.tolist() == [[0, 1, 2, 3], [4, 5, 6, 7]]
    assert examples.origins == [f"{path}, row 1", f"{path}, row 3"]


@given(
    rows=st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=2, max_size=6),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(["point", "comma"]),
    header=st.booleans(),
)
def test_any_numbers_come_back_exactly(saved, rows, separator, decimal, header):
    path, mark = saved(""), {"point": ".", "comma": ","}[decimal]
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerows([["a", "b", "c", "class"]] * header)
        writer.writerows([*(repr(x).replace(".", mark) for x in row), n % 2] for n, row in enumerate(rows))
    assert read_examples(path, decimal=decimal).values.tolist() == rows


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*',,,;\t "\n\n\n.-e%x0125', "1,2,a\n", "3,4,b\n", "NA", "id", "²", "٣"])))
def test_any_text_gives_examples_or_one_line(saved, pieces):
    try:
        examples = read_examples(saved("".join(pieces)))
    except InputError as error:
        assert re.fullmatch(r".*data\.csv.+", str(error))
    else:
        assert np.isfinite(examples.values).all()
        assert examples.values.shape == (len(examples.labels), examples.recipe.size)


def test_a_pipe_is_refused_and_not_read_in_part():
    out, into = os.pipe()
    with os.fdopen(out, "rb"):
        with os.fdopen(into, "w") as writer:
            writer.write(CLEAN + BODY * 400)
        with pytest.raises(InputError, match=r"it is a pipe.* save it to a file"):
            read_examples(f"/dev/fd/{out}")
