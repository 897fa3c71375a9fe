"""Which parts of a table are the label, the inputs, and neither. The tables are synthetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aplysia import Data, InputError, Network, load_data
from aplysia.lab.data.arrays import recoded
from aplysia.lab.data.recipe import Choices
from aplysia.lab.data.tabular import blocks_like
from aplysia.lab.lilarti.user_data import read_examples, read_like

RNG, ROWS = np.random.default_rng(0), np.arange(60)
KINDS = np.repeat(["ash", "elm", "oak"], 20)
A, B = (RNG.normal([[0], [9]], 1, (2, 60)) + 3 * (ROWS // 20)).round(2)
TREES = pd.DataFrame({"a": A, "b": B, "tree": KINDS})
CODED = TREES.assign(tree=ROWS // 20)
GAPS = 1000 + np.cumsum(RNG.integers(1, 9, 60))
COLOURS = RNG.choice(["red", "green", "blue"], 60)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(table, name="data.csv"):
    Path(name).write_text(table if isinstance(table, str) else csv(table))
    return name


def csv(frame, **options):
    return frame.to_csv(**{"index": False, **options})


def first(frame=TREES, **columns):
    return pd.concat([pd.DataFrame(columns), frame], axis=1)


SAME = {
    "pandas' index": csv(TREES, index=True),
    "an index saved twice": csv(first(**{"Unnamed: 0": RNG.permutation(GAPS)}), index=True),
    "R's write.table": csv(TREES, index=True, index_label=False, sep=" ", quoting=2),
    "R's write.csv2": csv(TREES.set_axis(ROWS + 1), index=True, sep=";", decimal=",", quoting=2),
    "a count under any name": first(specimen=ROWS + 1),
    "a count with no header": csv(first(n=ROWS + 1), header=False),
    "a shuffled count": first(n=RNG.permutation(ROWS) + 500),
    "ids with gaps": first(PatientID=GAPS),
    "ids that repeat": first(subject_id=GAPS[ROWS // 2]),
    "ids last": TREES.assign(ID=RNG.permutation(GAPS)),
    "ids in text": first(tag=[f"T-{n:03}" for n in ROWS]).assign(code=[f"{n}x" + "ab"[n % 2] for n in GAPS]),
    "dates": first(day=pd.date_range("2024-01-01", periods=3).repeat(20)),
    "other dates": TREES.assign(seen=[f"{n % 9 + 1}/3/2024 10:15" for n in ROWS]),
    "free text": TREES.assign(remarks=[f"seen {n} times; 2 or 3 m, by the road" for n in ROWS]),
    "a split": TREES.assign(part=np.repeat(["train", "test"], [50, 10])),
    "few remarks": TREES.assign(remarks=["recheck", "bent", *[""] * 58], empty=""),
    "years": TREES.set_axis([2019, 2020, "tree"], axis=1),
    "label first": TREES[["tree", "a", "b"]].rename(columns={"tree": "Species"}),
    "label between": TREES[["a", "tree", "b"]].rename(columns={"tree": "class"}),
    "two rows of headings": "size,,name\n" + csv(TREES),
    "NumPy's header": "# " + csv(TREES, sep=" "),
    "Weka's header": "@attribute b real\n@attribute tree {ash,elm,oak}\n@data\n" + csv(TREES, header=False),
    "a ruled line": csv(TREES, sep="|").replace("tree\n", "tree\n---|---|---\n"),
    "units": csv(TREES).replace("tree\n", "tree\ncm,cm,-\n"),
    "comments": "# Trees\n# a, b, and the kind\n" + csv(TREES) + "# end\n",
    "two columns of names": csv(first(tag=[f"T{n}" for n in ROWS], by=[f"N{n}" for n in ROWS]), header=False),
    "a title with commas": "Trees, by Ann, 2024\n\n" + csv(TREES),
    "totals": csv(TREES) + f"{A.sum():.2f},{B.sum():.2f},Total\n1.2,3.4,Std\n\nSource: our survey\n",
    "means in any language": csv(TREES) + f"{A.mean():.1f},{B.mean():.1f},Keskiarvo\n",
    "a total under the ids": csv(first(id=ROWS)) + "Total,1,2,\nMade on 3 May, by Ann\n",
    "subtotals": csv(TREES).replace(f"{A[20]},{B[20]}", f"7,8,ash Total\n{A[20]},{B[20]}"),
    "rows with no label": csv(TREES) + "1,2,\n3,4,NA\n",
}


@pytest.mark.parametrize("form", SAME)
def test_only_the_measurements_are_inputs(form):
    examples = read_examples(saved(SAME[form]))
    assert (examples.values.tolist(), examples.labels) == (np.c_[A, B].tolist(), list(KINDS))
    again = read_like(examples.recipe, ["data.csv"], labelled=True)
    assert (again.values.tolist(), again.labels) == (examples.values.tolist(), examples.labels)


@pytest.mark.parametrize(
    "table",
    [
        csv(CODED.set_axis(range(3), axis=1)),
        csv(CODED.set_axis([400, 410, "kind"], axis=1)),
        csv(CODED) + f"{A.sum():.2f},{B.sum():.2f},60\n",
        csv(CODED.astype(float), float_format="%.18e"),
    ],
    ids=["pandas' numbers", "wavelengths", "sums", "exponents"],
)
def test_a_table_of_numbers_alone_has_its_header_and_footer_found(table):
    examples = read_examples(saved(table))
    assert (len(examples.values), examples.classes) == (60, ("0", "1", "2"))


@pytest.mark.parametrize(
    "column",
    [
        {"Index": 1.5 + A / 100},
        {"index": ROWS % 5},
        {"salary": RNG.integers(20_000, 90_000, 60)},
        {"x": np.sort(A)},
        {"NO": (10 * A).round()},
        {"version": np.tile(["1.2.3", "2.0.1"], 30)},
        {"screen": np.tile(["16:10", "16:10", "4:3"], 20)},
    ],
    ids=["refractive index", "small index", "whole numbers", "sorted", "nitric oxide", "no date", "no time"],
)
def test_a_measurement_is_an_input_whatever_its_heading(column):
    assert read_examples(saved(first(**column))).recipe.inputs == (*column, "a", "b")


@pytest.mark.parametrize(
    ("table", "question", "answer", "inputs"),
    [
        (first(ticket=GAPS), "--keep 1 or --ignore 1", {"ignore": 1}, 2),
        (first(kelvin=ROWS + 273), "--keep 1 or --ignore 1", {"keep": "kelvin"}, 3),
        (first(ticket=GAPS).sample(frac=1, random_state=0), "--keep 1 or --ignore 1", {"ignore": 1}, 2),
        (TREES.assign(site=COLOURS), "column 'tree' or column 'site'", {"label": "tree"}, 5),
        (first(time=ROWS / 10), "--keep 1 or --ignore 1", {"keep": 1}, 3),
        (first(time=ROWS / 10 + A % 0.03), "--keep 1 or --ignore 1", {"ignore": 1}, 2),
        (first(ID=ROWS * 7 % 31), "--keep 1 or --ignore 1", {"keep": 1}, 3),
        (first(code=ROWS // 20), "label in other words.* --ignore 1", {"ignore": 1}, 2),
        (first(label=[f"T{n}" for n in ROWS]), "column 'label' or column 'tree'", {"label": "tree"}, 2),
        (TREES.assign(y=ROWS % 30), "column 'tree' or column 'y'", {"label": "tree"}, 3),
        (TREES[["tree", "a", "b"]], "though column 'tree' may be; .* --label", {"label": "tree"}, 2),
        (CODED.assign(age=20 + ROWS % 9), "column 'tree' or column 'age'; .* --label", {"label": 3}, 3),
        (TREES.assign(tree=COLOURS, age=ROWS % 9), "column 'tree' or column 'age'", {"label": 3}, 3),
        (TREES.rename(columns={"tree": "class"}).assign(c=COLOURS), "--label", {"label": "class"}, 5),
        (TREES.set_axis([2, 11.5, "tree"], axis=1), "--header or --no-header", {"header": True}, 2),
        (TREES.assign(a=["<0.1", *A[1:]]), "row 2, column 1 .* --missing", {"missing": "<0.1"}, 3),
        (TREES.assign(a=[f"{a} cm" for a in A]), "cm' is not a number", {"ignore": "a"}, 1),
    ],
    ids=range(17),
)
def test_two_plausible_readings_stop_and_the_named_option_settles_them(table, question, answer, inputs):
    with pytest.raises(InputError, match=question):
        read_examples(saved(table))
    assert read_examples("data.csv", **answer).values.shape == (60, inputs)


def test_a_count_of_a_few_rows_is_no_input():
    few = first(n=ROWS + 1).head(6).assign(tree=["ash"] * 3 + ["elm"] * 3)
    assert read_examples(saved(few)).left_out == {"column 'n'": "it numbers the rows"}


@pytest.mark.parametrize("label", [None, "tree"])
@pytest.mark.parametrize("prices", [GAPS, RNG.permutation(GAPS), A])
def test_measurements_are_no_label(prices, label):
    with pytest.raises(InputError, match="classes, not measurements"):
        read_examples(saved(TREES.assign(tree=prices)), label)


@pytest.mark.parametrize("gap", ["", "NA", "N/A", "nan", "?", "-", ".", "NULL", "None", "#DIV/0!", "-999.0"])
def test_a_missing_number_takes_the_median_and_is_flagged(gap):
    examples = read_examples(saved(f"x,y,kind\n{gap},5,a\n1,6,b\n2,7,a\n9,8,b\n"), missing=-999)
    assert examples.values.tolist() == [[2, 1, 5], [1, 0, 6], [2, 0, 7], [9, 0, 8]]
    assert (examples.recipe.features, examples.recipe.flags) == (
        ("x", "x missing", "y"),
        (False, True, False),
    )
    assert read_like(examples.recipe, [saved(f"y,x\n{gap},3\n")]).values.tolist() == [[3, 0, 6]]


def test_words_for_a_missing_number_are_fair_names_among_words():
    examples = read_examples(saved("pain,kind\n" + "none,None\nunknown,Mild\nnone,mild.\nnone,Mild\n" * 5))
    assert (examples.recipe.features, examples.classes) == (("pain=none", "pain=unknown"), ("Mild", "None"))


@pytest.mark.parametrize("header", [True, False])
def test_a_table_of_words_alone_is_read(header):
    words = pd.DataFrame({"colour": COLOURS, "doors": np.tile(["2", "4", "5more"], 20), "tree": KINDS})
    examples = read_examples(saved(csv(words, header=header)))
    assert (examples.recipe.named, examples.labels) == (header, list(KINDS))
    assert examples.values.tolist() == pd.get_dummies(words[["colour", "doors"]]).to_numpy(float).tolist()
    later = read_like(examples.recipe, [saved("RED,4\npink,2.0\n")])
    assert later.values.tolist() == [[0, 0, 1, 0, 1, 0], [0, 0, 0, 1, 0, 0]] and "=pink" in later.notes[0]


@pytest.mark.parametrize("table", [TREES, CODED], ids=["words", "codes"])
def test_a_later_table_with_no_header_never_has_its_columns_shifted(table):
    recipe = read_examples(saved(table)).recipe
    numbered = read_like(recipe, [saved(csv(table[["a", "b"]], index=True, header=False))])
    assert (numbered.values.tolist(), numbered.labels) == (np.c_[A, B].tolist(), None)
    with pytest.raises(InputError, match="extra column"):
        read_like(recipe, [saved(csv(first(table[["a", "b"]], n=GAPS), header=False))])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_accent_far_down_a_file_is_read_in_any_encoding(encoding):
    Path("data.csv").write_text("x,kind\n" + "1.5,a\n2.5,b\n" * 7000 + "3.5,Größe €\n", encoding)
    assert load_data("data.csv").form.classes == (("Größe €", "a", "b"),)


def test_data_that_was_encoded_on_its_own_is_matched_by_name_and_category():
    frame = first(TREES[["a", "b"]], colour=COLOURS).assign(b=np.where(ROWS % 4, B, np.nan))
    network = Network.for_data(data := Data.of(frame, KINDS), hidden=8)
    network.train(data, epochs=5)
    some = (COLOURS != "blue") & (ROWS > 15)
    later = Data.of(frame[some][["b", "colour", "a"]], KINDS[some])
    assert np.array_equal(recoded(later.values, later.form.recipe, data.form.recipe), data.values[some])
    assert network.accuracy(Data.of(frame.iloc[:, ::-1], KINDS)) == network.accuracy(data) > 0.8


def test_blocks_give_the_same_as_the_whole():
    whole = read_examples(saved(pd.concat([first(colour=COLOURS)] * 600)))
    blocks = list(blocks_like(whole.recipe, Path("data.csv"), Choices()))
    assert len(blocks) > 1 and np.array_equal(np.vstack([block.values for block in blocks]), whole.values)


def test_each_command_says_what_it_took(aplysia):
    saved(first(id=ROWS, colour=COLOURS))
    saved(first(colour=COLOURS).replace("oak", "yew"), "test.csv")
    trained = aplysia("train", "--data", "data.csv", "--test", "test.csv", "--epochs", 2, "--out", "run")
    account = [
        "Read 60 examples from data.csv",
        "  label     tree",
        "  inputs    colour (3 categories), a, b",
        "  left out  column 'id': it numbers the rows",
        "  classes   ash (20), elm (20), oak (20)",
    ]
    assert trained.out.splitlines()[:5] == account and "count as wrong: 'yew'" in trained.out
    Path("s.toml").write_text('processor = "lilarti"\ndata = "data.csv"\nepochs = 1\nseeds = 1')
    for words in (
        "recognize run/network.npz data.csv",
        "inspect run/network.npz --input data.csv",
        "sweep s.toml --workers 1",
    ):
        assert "\n".join(account[1:3]) in aplysia(*words.split()).out
        (read,) = aplysia(*words.split(), "--json").figures["read"]
        assert (read["label"], list(read["left_out"])) == ("tree", ["column 'id'"])
